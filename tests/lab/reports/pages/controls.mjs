// The player, the plots and the small buttons, by mouse, keyboard and finger.

import assert from "node:assert/strict";
import { avatar, faultyNight, firstNight, sweep } from "./reports.mjs";
import { checkOf, eventually, PHONE } from "./support.mjs";

/** Opens a failed check whose player has a collider. */
async function openLag(reader, screen) {
  const check = checkOf(firstNight(), "a swing against a ball", "lag");
  await reader.open(firstNight().url, screen);
  return { ...check, shown: await reader.shows(check.card, { frame: check.frame, marked: check.bone }) };
}

/** The camera that the address holds, once `holds` is true of it. */
const camera = (reader, holds) =>
  eventually(async () => {
    const [yaw, pitch, zoom, x, y] = (await reader.address())
      .match(/camera=([^&]*)/)[1]
      .split("_")
      .map(Number);
    assert.ok(holds({ yaw, pitch, zoom, x, y }), await reader.address());
  });

export default {
  async "on a phone every page fits, and its names and plots can be read"(reader) {
    for (const url of [faultyNight().url, `${avatar().url}#chain-0`, sweep().url]) {
      await reader.open(url, PHONE);
      const seen = await reader.page.evaluate(() => {
        const visible = (selector) =>
          [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility({ contentVisibilityAuto: true }));
        const names = visible(".name, .troubles a").filter((it) => it.textContent.length > 8);
        return {
          fits: document.documentElement.scrollWidth <= innerWidth,
          narrow: names.filter((it) => it.getBoundingClientRect().width < 50).map((it) => it.textContent),
          small: visible(".plot text").filter(
            (it) => it.getAttribute("font-size") * Math.hypot(it.getScreenCTM().a, it.getScreenCTM().b) < 11,
          ).length,
        };
      });
      assert.deepEqual(seen, { fits: true, narrow: [], small: 0 }, url);
    }
  },

  async "on a phone Watch brings the player into view, a tap names a joint, and a pinch zooms"(reader) {
    const { card } = await openLag(reader, PHONE);
    const { id, bone } = checkOf(firstNight(), "a swing against a ball", "clearance");
    const { touchscreen } = reader.page;
    await touchscreen.tap(...(await reader.spot(`${id} [data-scene]`)));
    await reader.shows(card, { collider: "ball" });
    await eventually(async () => assert.ok(await reader.sees(`${card} canvas`)));
    // This puts the marked joint in the middle.
    await touchscreen.tap(...(await reader.spot(`${card} [data-do=close]`)));
    await camera(reader, ({ zoom }) => zoom === 4);
    const [x, y] = await reader.spot(`${card} canvas`);
    await touchscreen.tap(x + 15, y);
    await reader.shows(card, { named: bone });
    const fingers = [await touchscreen.touchStart(x - 30, y), await touchscreen.touchStart(x + 30, y)];
    await fingers[0].move(x - 60, y);
    await fingers[1].move(x + 60, y);
    for (const finger of fingers) await finger.end();
    await camera(reader, ({ zoom, yaw }) => Math.abs(zoom - 8) < 0.5 && yaw === 0.9);
  },

  async "the keyboard alone steps, orbits, pans and zooms"(reader) {
    const { card, id, frame, shown } = await openLag(reader);
    const { keyboard } = reader.page;
    await reader.page.focus(`${id} [data-scene]`);
    await keyboard.press("Enter");
    await reader.page.waitForSelector("canvas:focus");
    for (const key of ["d", "s", "+"]) await keyboard.press(key);
    await keyboard.down("Shift");
    await keyboard.press("ArrowRight");
    await keyboard.up("Shift");
    await camera(reader, ({ yaw, pitch, zoom, x }) => yaw < 0.9 && pitch > 0.25 && zoom > 1 && x > 0);
    assert.notEqual((await reader.shows(card, { frame })).picture, shown.picture);
    await keyboard.press("0");
    await reader.shows(card, { picture: shown.picture });
    for (const key of ["Home", "ArrowRight", "Escape"]) await keyboard.press(key);
    await reader.shows(card, { frame: 1 });
    await reader.page.waitForSelector(`${id} [data-scene]:focus`);
  },

  async "closing a card stops its player"(reader) {
    const { card, frame } = await openLag(reader);
    await reader.click(`${card} [data-do=play]`);
    await eventually(async () => assert.notEqual((await reader.shows(card, { button: "Pause" })).frame, frame));
    await reader.click(`${card} > summary`);
    await reader.shows(card, { button: "Play" });
    await reader.click(`${card} > summary`);
    await reader.click(`${card} [data-do=play]`);
    await reader.shows(card, { button: "Pause" });
  },

  async "no label of a plot covers another"(reader) {
    await reader.open(`${firstNight().url}#scenario-5`);
    const { plots, limits, covered } = await reader.page.evaluate(() => {
      for (const check of document.querySelectorAll("#scenario-5 .check")) check.open = true;
      const all = [...document.querySelectorAll("#scenario-5 svg")].map((svg) => [...svg.querySelectorAll("text")]);
      const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
      const pairs = all.flatMap((texts) => texts.flatMap((a, at) => texts.slice(0, at).map((b) => [a, b])));
      return {
        plots: all.length,
        limits: all.flat().filter((text) => /^\s*(min|max) /.test(text.textContent)).length,
        covered: pairs
          .filter((pair) => meet(...pair.map((it) => it.getBoundingClientRect())))
          .map((pair) => pair.map((it) => it.textContent)),
      };
    });
    assert.deepEqual({ plots, limits, covered }, { plots: 12, limits: 20, covered: [] });
  },

  async "a plot's point gives its value and moves the player there"(reader) {
    const { card, id, frame, bone, measured } = await openLag(reader);
    await reader.page.mouse.move(...(await reader.spot(`${id} circle[r='11']`)));
    await eventually(async () =>
      assert.ok((await reader.text("#tip")).startsWith(`${bone}: lag ${+measured.toPrecision(4)} deg at time`)),
    );
    await reader.click(`${id} svg`);
    const there = Math.round(60 * Number((await reader.text("#tip")).match(/time ([\d.]+) s/)[1]));
    assert.notEqual(there, frame);
    await reader.page.mouse.move(1, 1);
    await reader.shows(card, { frame: there });
  },

  async "Copy confirms"(reader) {
    const { card } = await openLag(reader);
    await reader.page.evaluate(() => (navigator.clipboard.writeText = async (text) => (window.copied = text)));
    for (const [button, copied] of [
      ["[data-copy]", /^springlab run /],
      [".player [data-link]", /check-1\?frame=\d+$/],
    ]) {
      await reader.click(`${card} ${button}`);
      assert.equal(await reader.text(`${card} ${button}`), "Copied");
      assert.match(await reader.page.evaluate(() => window.copied), copied);
    }
  },

  async "the theme, speed and camera are kept"(reader) {
    const { card, frame, shown } = await openLag(reader);
    const { mouse } = reader.page;
    const [x, y] = await reader.spot(`${card} canvas`);
    await mouse.move(x, y);
    await mouse.down();
    await mouse.move(x + 40, y, { steps: 2 });
    await mouse.up();
    await camera(reader, ({ yaw }) => yaw < 0.9);
    await reader.page.select(`${card} select`, "0.25");
    await mouse.move(1, 1);
    assert.notEqual((await reader.player(card)).picture, shown.picture);
    await reader.click("#theme");
    const { picture } = await reader.player(card);
    await reader.page.goto("about:blank");
    await reader.page.goto(firstNight().url);
    await reader.shows(card, { frame, picture });
    const choices = () => [document.documentElement.style.colorScheme, document.querySelector(".player select").value];
    assert.deepEqual(await reader.page.evaluate(choices), ["dark", "0.25"]);
  },
};
