// Every test of the pages, in every browser. `page.rs` runs this. With ONLY=words, only the tests so named run.

import assert from "node:assert/strict";
import { test } from "node:test";
import controls from "./controls.mjs";
import kinds from "./kinds.mjs";
import picker from "./picker.mjs";
import runs from "./runs.mjs";
import { BROWSERS, Reader } from "./support.mjs";

const chosen = Object.entries({ ...runs, ...kinds, ...controls, ...picker }).filter(([name]) =>
  name.includes(process.env.ONLY ?? ""),
);

for (const [browserName, launch] of BROWSERS) {
  test(browserName, async (suite) => {
    const browser = await launch();
    try {
      const reader = await Reader.in(browser);
      for (const [name, body] of chosen) {
        await suite.test(name, async () => {
          await body(reader);
          assert.deepEqual(reader.errors.splice(0), []);
        });
      }
    } finally {
      await browser.close();
    }
  });
}
