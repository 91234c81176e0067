// Makes reports in the working folder, each once, and drives them as a reader would.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const puppeteer = createRequire(new URL("../../../../target/browsers/", import.meta.url))("puppeteer-core");

export const DESKTOP = { width: 1366, height: 768 };
export const PHONE = { width: 390, height: 844, hasTouch: true };

/** How to start each browser that the environment names. */
export const BROWSERS = Object.entries({
  Chromium: {
    browser: "chrome",
    executablePath: process.env.CHROMIUM,
    // The sandbox needs privileges that containers lack, and the browser needs no network.
    args: ["--no-sandbox", "--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND"],
  },
  Firefox: { browser: "firefox", executablePath: process.env.FIREFOX },
})
  .filter(([, options]) => options.executablePath)
  .map(([name, options]) => [name, () => puppeteer.launch({ ...options, timeout: 120_000 })]);

export const fixture = (name) => fileURLToPath(new URL(name, import.meta.url));

export function springlab(code, ...words) {
  const { status, stdout, stderr } = spawnSync(process.env.SPRINGLAB, words, { encoding: "utf8" });
  assert.equal(status, code, `springlab ${words.join(" ")}\n${stdout}${stderr}`);
  return stdout + stderr;
}

/** A function that gives the report in `folder`, which the command `words()` writes when it is first asked for. */
export function report(folder, code, words) {
  let made;
  return () => {
    if (made) return made;
    springlab(code, ...words(), "--out", folder);
    // The page must need no other file.
    mkdirSync("alone", { recursive: true });
    copyFileSync(`${folder}/index.html`, `alone/${folder}.html`);
    const json = JSON.parse(readFileSync(`${folder}/report.json`, "utf8"));
    made = { folder, json, url: pathToFileURL(resolve(`alone/${folder}.html`)).href };
    return made;
  };
}

/** The id and the data of a scenario's check. */
export function checkOf({ json }, scenario, name) {
  const at = json.scenarios.findIndex((it) => it.name === scenario);
  const index = json.scenarios[at].checks.findIndex((it) => it.name === name);
  return { card: `#scenario-${at}`, id: `#scenario-${at}-check-${index}`, ...json.scenarios[at].checks[index] };
}

/** One tab. Any error of its page fails the test. */
export class Reader {
  static async in(browser) {
    const reader = Object.assign(new Reader(), { page: await browser.newPage(), errors: [] });
    reader.page.setDefaultTimeout(60_000);
    reader.page.on("pageerror", (error) => reader.errors.push(error.message));
    await reader.page.evaluateOnNewDocument(() => {
      addEventListener("securitypolicyviolation", ({ blockedURI }) => reportError(new Error(`asks for ${blockedURI}`)));
    });
    return reader;
  }

  /** Clears the choices that the page keeps. */
  async forget() {
    if (this.page.url().startsWith("file:")) await this.page.evaluate(() => localStorage.clear());
  }

  /** Loads an address afresh, with none of the choices that were made before. */
  async open(url, screen = DESKTOP) {
    await this.forget();
    await this.page.goto("about:blank");
    await this.page.setViewport(screen);
    await this.page.goto(url);
  }

  /** Clicks with the mouse, where the element is once it has stopped moving. */
  async click(selector) {
    await this.page.mouse.click(...(await this.spot(selector)));
  }

  /** Scrolls to an element, and gives the point that lies at these shares of its width and height. */
  async spot(selector, shares = [0.5, 0.5]) {
    await this.page.waitForSelector(selector);
    const find = async (element, [across, down]) => {
      for (let last; ; ) {
        element.scrollIntoView({ block: "nearest", inline: "nearest" });
        await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
        const { x, y, width, height } = element.getClientRects()[0];
        const spot = [Math.round(x + across * width), Math.round(y + down * height)];
        if (String(spot) === last) return spot;
        last = String(spot);
      }
    };
    return this.page.$eval(selector, find, shares);
  }

  texts(selector) {
    return this.page.$$eval(selector, (all) => all.map((it) => it.textContent.trim()));
  }

  async text(selector) {
    await this.page.waitForSelector(selector);
    return (await this.texts(selector))[0];
  }

  address() {
    return this.page.evaluate(() => location.href);
  }

  /** Whether an element lies wholly on the screen, with nothing over its middle. */
  sees(selector) {
    return this.page.$eval(selector, (element) => {
      const { left, top, right, bottom } = element.getBoundingClientRect();
      const within = left >= 0 && top >= -1 && right <= innerWidth && bottom <= innerHeight + 1;
      return within && element.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
    });
  }

  /** What the player of the card that holds `selector` shows. `ink` counts the pixels of some of its colours. */
  player(selector) {
    return this.page.$eval(selector, (element) => {
      const host = element.closest(".card").querySelector(".player");
      const canvas = [...(host?.querySelectorAll("canvas[data-marked]") ?? [])].pop();
      if (!canvas) return {};
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      const colours = { red: [196, 30, 43], amber: [138, 90, 0], violet: [154, 31, 196] };
      const ink = { red: 0, amber: 0, violet: 0 };
      let picture = 0;
      for (let at = 0; at < data.length; at += 4) {
        if (data[at + 3] < 200) continue;
        picture = (picture * 31 + at + data[at]) | 0;
        for (const name in ink) ink[name] += colours[name].every((it, part) => Math.abs(it - data[at + part]) < 12);
      }
      return {
        ...canvas.dataset,
        frame: Number(host.querySelector("output").textContent.split(" ")[1]),
        captions: [...host.querySelectorAll("figcaption")].map((it) => it.textContent),
        button: host.querySelector("[data-do=play]").textContent,
        ink,
        picture,
      };
    });
  }

  /** Waits until that player shows what is `expected`, and gives all that it shows. */
  async shows(selector, expected) {
    let shown;
    await eventually(async () => {
      shown = await this.player(selector);
      assert.ok(shown.captions, "there is no player");
      assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, shown[key]])), expected);
    });
    return shown;
  }
}

/** Tries `assertion` until it holds. The patience only bounds a failure. */
export async function eventually(assertion) {
  for (const end = Date.now() + 20_000; ; await new Promise((resolve) => setTimeout(resolve, 40))) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}
