// The pages of an avatar, a sweep, the audit and a diff.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { audit, avatar, faultyNight, sweep, twoAvatars, unchanged, worse } from "./reports.mjs";
import { checkOf, eventually } from "./support.mjs";

const INSIDE = "starts inside a collider";

/** The texts of each plot under `selector`. */
const plotTexts = (reader, selector) =>
  reader.page.$$eval(`${selector} svg`, (all) =>
    all.map((svg) => [...svg.querySelectorAll("text")].map((it) => it.textContent.trim())),
  );

export default {
  async "a chain under a trouble leads to that trouble, with its collider picked out"(reader) {
    const findings = avatar().json.scenarios[0].findings.map((it, at) => ({ ...it, id: `#finding-0-${at}` }));
    const inside = findings.filter((it) => it.trouble === INSIDE).sort((a, b) => b.measured - a.measured);
    assert.ok(inside.length > 6 && inside[0].chain !== "hair1");
    await reader.open(avatar().url);
    const row = `.troubles tr:has(th a[href="${inside[0].id}"])`;
    const places = (await reader.texts(`${row} .place`)).map((text) => text.match(/^(\S+) [\d.]+ mm$/)[1]);
    assert.deepEqual(
      places,
      inside.map((it) => it.chain),
    );
    await reader.click(`${row} summary`);
    const other = findings.find((it) => it.chain === inside[0].chain && it.trouble !== INSIDE && it.frame > 0);
    for (const { id, bone, frame, collider = "" } of [inside.at(-1), other, inside[0]]) {
      await reader.click(`.troubles td a[href="${id}"]`);
      const { ink } = await reader.shows(id, { marked: bone, frame, collider });
      assert.equal(ink.violet > 50, !!collider);
      await eventually(async () => assert.ok(await reader.sees(`.card:has(${id}) canvas`)));
    }
    assert.equal(inside[0].collider, "head");
  },

  async "a sweep's worst world is first in its table, marked on its map, watchable and replayable"(reader) {
    const { figures, frame, bone, measured } = checkOf(sweep(), "a hand at many speeds", "away");
    const [table] = sweep().json.scenarios[0].tables;
    const column = (name) => table.rows.map((row) => row[table.columns.indexOf(name)]);
    assert.deepEqual(
      column("away"),
      column("away").sort((a, b) => b - a),
    );
    await reader.open(sweep().url);
    const titles = await reader.texts("#scenario-0 .listing h4");
    assert.match(titles[0], new RegExp(`^away: the worst \\d+ of ${figures.worlds_failing} failing worlds`));
    assert.match(titles[1], /^lag, which is only mapped and fails nothing/);
    assert.ok((await reader.text("#scenario-0-plot-0 svg")).includes(`world ${figures.world}: `));
    await reader.click("#scenario-0-table-0-row-2 button");
    const third = await reader.shows("#scenario-0", { captions: [`world ${column("world")[2]}`] });
    const command = await reader.text("#scenario-0 .listing .command code");
    assert.throws(() => execSync(`${command.replace("springlab", '"$SPRINGLAB"')} --out world`), { status: 1 });
    const { runs, checks } = JSON.parse(readFileSync("world/report.json", "utf8")).scenarios[0];
    const alone = checks.find((it) => it.name === "away");
    assert.deepEqual([runs.length, alone.frame, alone.bone], [1, third.frame, third.marked]);
    assert.ok(Math.abs(alone.measured - column("away")[2]) < 1e-6 && alone.measured <= measured);
    await reader.click("#scenario-0-plot-0 circle[r='11']");
    await reader.shows("#scenario-0", { frame, marked: bone });
    assert.match(await reader.text("#scenario-0-plot-0 .command code"), new RegExp(`--world ${figures.world}$`));
  },

  async "a sweep's maps have a cell for each value, ticks in real units, and more than one colour"(reader) {
    await reader.open(`${sweep().url}#scenario-1`);
    const maps = await plotTexts(reader, "[id^=scenario-0-plot]");
    assert.equal(maps.length, 2, "`finite` is the same in every world");
    assert.ok(maps[0].join(" ").includes("1 2 3 4 6.6 12") && maps[0].includes("away (mm)"), String(maps[0]));
    assert.ok((await reader.texts("#scenario-0-table-0-row-0 td")).some((cell) => / mm$/.test(cell)));
    const { cells, worlds } = await reader.page.$eval("#scenario-0-plot-0 svg", (svg) => JSON.parse(svg.dataset.probe));
    assert.deepEqual([cells.values.length, new Set(worlds).size], [30, 30]);
    const [log] = await plotTexts(reader, "#scenario-1-plot-0");
    assert.ok(
      ["stiffness, log scale", "0.1", "1", "10"].every((text) => log.includes(text)),
      String(log),
    );
    assert.doesNotMatch(String([maps, log]), /log10/);
  },

  async "the audit's names stay pinned, and a cell opens one bone, sound and faulty"(reader) {
    const { faults, checks } = audit().json.audit;
    await reader.open(audit().url, { width: 900, height: 400 });
    const scrolled = await reader.page.$eval(".matrix", (matrix) => {
      matrix.scrollIntoView();
      matrix.scrollTo(1e4, 1e4);
      return matrix.scrollLeft;
    });
    assert.ok(
      scrolled > 0 &&
        (await reader.sees(".matrix tbody tr:last-child th")) &&
        (await reader.sees(".matrix thead th:last-child")),
    );
    const listed = JSON.parse(readFileSync("audit/audit.json", "utf8")).faults.flatMap((fault) => fault.catches);
    assert.equal((await reader.texts("#fault-0 .catch, #fault-1 .catch")).length, listed.length);
    await reader.open(audit().url);
    for (const [row, { catches }] of faults.slice(0, 2).entries()) {
      const { check, moment } = catches.find((it) => it.moment?.bone);
      const id = `#catch-${row}-${checks.indexOf(check)}`;
      await reader.click(`.matrix a[href="${id}"]`);
      await reader.shows(id, { frame: moment.frame, marked: moment.bone, ghost: "the sound run" });
      await eventually(async () => assert.deepEqual(await reader.texts(`#fault-${row} [data-packed]`), []));
    }
    const legends = (await plotTexts(reader, ":is(#fault-0, #fault-1)")).map((texts) =>
      texts.filter((it) => /^(sound|faulty): /.test(it)),
    );
    assert.ok(legends.filter((legend) => legend.length === 2).length > 2);
    for (const legend of legends)
      assert.ok(new Set(legend.map((text) => text.split(": ")[1])).size <= 1, String(legend));
  },

  async "the player draws the mesh under the chains, and the page says that it holds one"(reader) {
    const clipping = avatar().json.scenarios[0].findings.findIndex((it) => it.trouble === "goes into the body");
    const [finding, card] = [`#finding-0-${clipping}`, `[id^=chain-]:has(#finding-0-${clipping})`];
    await reader.open(avatar().url + finding);
    assert.match(await reader.text("#licence"), /holds a copy of the avatar's mesh/);
    const hasWebGl = await reader.page.evaluate(() => !!document.createElement("canvas").getContext("webgl2"));
    const dressed = await reader.shows(card, { mesh: String(hasWebGl) });
    await reader.click(`${card} [name=mesh]`);
    assert.notEqual((await reader.shows(card, { mesh: "false" })).picture, dressed.picture);
  },

  async "a diff of two nights counts what newly and still fails, with dates and faults"(reader) {
    await reader.open(worse().url);
    assert.match(await reader.text(".totals"), /^6 of 6 scenarios newly fail/);
    const [before, after] = await reader.texts(".side");
    assert.match(before, /\d{4}-\d\d-\d\d.* 1 of 6 failing; faults on: none/);
    assert.match(after, /\d{4}-\d\d-\d\d.* 6 of 6 failing; faults on: stale-root-history/);
    await reader.click(".change.fail a");
    await reader.shows("#scenario-0", { frame: checkOf(faultyNight(), "a long sway", "baseline").figures.worst_frame });

    await reader.open(unchanged().url);
    assert.deepEqual(
      [await reader.text("h1 .badge"), await reader.text(".totals")],
      ["STILL FAILING", "0 of 6 scenarios newly fail, 1 still fail"],
    );
    await reader.click(".change.still_failing ~ .change a");
    await reader.shows("#scenario-0", { collider: "ball" });
  },

  async "a diff of two checks lists the findings that came, and leads to them"(reader) {
    await reader.open(twoAvatars().url);
    assert.match(await reader.text(".totals"), /\d+ new findings/);
    const { finding } = twoAvatars().json.changes.new_findings.find((it) => it.trouble.startsWith(INSIDE));
    const id = `#finding-0-${finding}`;
    await reader.page.$$eval("#changes .more", (all) => all.map((more) => (more.open = true)));
    await reader.click(`#changes a[href="${id}"]`);
    await reader.shows(id, { frame: 0, collider: "head" });
  },
};
