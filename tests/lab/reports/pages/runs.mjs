// The page of a run.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { awkward, faultyNight, firstNight, many, twoFiles } from "./reports.mjs";
import { checkOf, eventually } from "./support.mjs";

const SHOWN = ".scenario:not([hidden]) > summary .name";

export default {
  async "a baseline failure opens at its worst frame, with the ghost"(reader) {
    const { card, frame, figures, bone } = checkOf(faultyNight(), "a long sway", "baseline");
    assert.ok(figures.worst_frame > frame + 4000);
    await reader.open(faultyNight().url);
    const { ink } = await reader.shows(card, { frame: figures.worst_frame, marked: bone, ghost: "baseline" });
    assert.ok(ink.red > 20 && ink.amber > 20, JSON.stringify(ink));
    assert.ok((await reader.page.$eval(`${card} [type=range]`, (slider) => slider.max)) < 4800, "every frame is kept");
  },

  async "a diff of trajectories opens at its worst frame, and its table leads to each bone's"(reader) {
    const { checks, tables } = twoFiles().json.scenarios[0];
    assert.notEqual(checks[0].figures.worst_frame, checks[0].frame);
    await reader.open(twoFiles().url);
    await reader.shows("#scenario-0", { frame: checks[0].figures.worst_frame, marked: checks[0].bone, ghost: "b.csv" });
    await reader.click("#scenario-0-table-0-row-3 button");
    await reader.shows("#scenario-0", { marked: tables[0].rows[3][0], frame: tables[0].rows[3][2] });
  },

  async "a comparison shows both runs, each with its rate"(reader) {
    const { card, id, frame } = checkOf(firstNight(), "another rate", "same_at_rate");
    await reader.open(firstNight().url + id);
    const { captions, ghost, ink } = await reader.shows(card, { frame });
    assert.match(`${captions} | ${ghost}`, /at 60 fps \| .* at 120 fps$/);
    assert.ok(ink.amber > 20);
    assert.deepEqual(
      (await reader.texts(`${card} .runs li`)).map((row) => row.match(/\d+ fps/)[0]),
      ["60 fps", "120 fps"],
    );
  },

  async "a run made elsewhere is drawn where it is compared"(reader) {
    const { card, id } = checkOf(firstNight(), "elsewhere", "same_when_moved");
    await reader.open(firstNight().url + id);
    const { ghost, ink } = await reader.shows(card, {});
    assert.ok(ghost.includes("same_when_moved") && ink.amber > 5, JSON.stringify(ink));
  },

  async "a contact check picks out its collider"(reader) {
    const { card, id, frame, bone } = checkOf(firstNight(), "a swing against a ball", "clearance");
    await reader.open(firstNight().url);
    await reader.click(`${id} [data-scene]`);
    assert.ok((await reader.shows(card, { frame, marked: bone, collider: "ball" })).ink.violet > 50);
  },

  async "a baseline that differs by less than its rounding says so"(reader) {
    const { id, bone } = checkOf(faultyNight(), "a short sway", "baseline");
    await reader.open(faultyNight().url + id);
    assert.match(await reader.text(`${id} > p`), /by less than the baseline's rounding/);
    assert.doesNotMatch(await reader.text(`${id} > summary`), /0 mm/);
    assert.ok((await reader.text(`${id} svg`)).includes(bone));
    await reader.shows(id, { marked: bone });
  },

  async "the address holds the card, check, frame and filter"(reader) {
    const { card, id, frame, bone } = checkOf(faultyNight(), "a swing against a ball", "lag");
    await reader.open(faultyNight().url);
    await reader.page.type("[name=words]", "ball");
    await reader.click(`${card} > summary`);
    await eventually(async () => assert.ok((await reader.address()).endsWith(`${card}?words=ball`)));
    await reader.click(`${id} [data-scene]`);
    await reader.shows(card, { frame, marked: bone });
    await reader.page.keyboard.press("ArrowLeft");
    await eventually(async () => assert.ok((await reader.address()).endsWith(`${id}?words=ball&frame=${frame - 1}`)));
    await reader.open(await reader.address());
    await reader.shows(card, { frame: frame - 1, marked: bone });
    assert.deepEqual(await reader.texts(SHOWN), ["a swing against a ball"]);
  },

  async "a key that follows Watch at once reaches the new player, however slowly scenes unpack"(reader) {
    const { card, id, frame, bone } = checkOf(faultyNight(), "a swing against a ball", "lag");
    await reader.open(faultyNight().url + card);
    await reader.shows(card, { frame, marked: bone });
    await reader.page.evaluate(() => {
      Response.prototype.text = () => new Promise(() => {});
    });
    await reader.click(`${id} [data-scene]`);
    await reader.page.keyboard.press("ArrowLeft");
    await reader.shows(card, { frame: frame - 1, marked: bone });
  },

  async "Back brings the filter back, and applies it"(reader) {
    const filtered = async () => {
      assert.deepEqual(await reader.texts(SHOWN), ["a short sway"]);
      assert.equal(await reader.page.$eval("[name=words]", (field) => field.value), "short");
    };
    await reader.open(faultyNight().url);
    await reader.page.type("[name=words]", "short");
    for (const elsewhere of ["#scenario-0", awkward().url]) {
      await reader.page.evaluate(
        (href) =>
          document.querySelector("header").append(Object.assign(document.createElement("a"), { href, text: "link" })),
        elsewhere,
      );
      await reader.click("header a:last-child");
      await eventually(async () => assert.equal((await reader.texts(SHOWN)).length, 6));
      await reader.page.evaluate(() => history.back());
      await eventually(filtered);
    }
  },

  async "the filter finds a failing bone and a known failure's reason, and the counts follow it"(reader) {
    const counts = () => reader.texts("#filter label");
    await reader.open(`${faultyNight().url}#?words=${checkOf(faultyNight(), "a long sway", "baseline").bone}+long`);
    assert.deepEqual(await reader.texts(SHOWN), ["a long sway"]);
    await reader.open(firstNight().url);
    assert.deepEqual(await counts(), ["FAIL 1", "KNOWN 1", "PASS 4"]);
    await reader.page.type("[name=words]", "once a step");
    assert.deepEqual([await reader.texts(SHOWN), await counts()], [["another rate"], ["FAIL 0", "KNOWN 1", "PASS 0"]]);
  },

  async "a suite with no history says that it was not compared"(reader) {
    await reader.open(firstNight().url);
    assert.match(await reader.text("#changes"), /^Not compared .* no earlier run/);
  },

  async "a long report can be filtered by status, and its last plot is unpacked"(reader) {
    await reader.open(many().url);
    await reader.click("[name=standing][value=pass]");
    assert.deepEqual(await reader.texts(SHOWN), ["case 1.", "case 2."]);
    await reader.click("[name=standing][value=pass]");
    await reader.page.type("[name=words]", "CASE 400.");
    assert.deepEqual(
      [await reader.texts(SHOWN), await reader.texts("#scenario-399 [data-packed]")],
      [["case 400."], [""]],
    );
    await reader.click("#scenario-399 > summary");
    assert.match(await reader.text("#scenario-399 svg"), /min 3/);
  },

  async "awkward names stay text"(reader) {
    const names = ["<script>", "=1+1", "../x", "a,\"b'", "髪", "</script><img src=x>"];
    await reader.open(`${awkward().url}#scenario-5`);
    await reader.shows("#scenario-5", { marked: "</script><img src=x>_1" });
    assert.deepEqual([await reader.texts(SHOWN), await reader.texts("img")], [names, []]);
    const curves = await reader.page.$$eval("[id$=plot-0] svg", (all) =>
      all.map((svg) => JSON.parse(svg.dataset.probe).curves[0].label),
    );
    assert.deepEqual(
      curves.map((label) => label.replace(/_\d$/, "")),
      names,
    );
    const cases = (xml) =>
      [...new DOMParser().parseFromString(xml, "text/xml").querySelectorAll("testcase")].map((it) =>
        it.getAttribute("name"),
      );
    assert.deepEqual(await reader.page.evaluate(cases, readFileSync("awkward/junit.xml", "utf8")), names);
  },
};
