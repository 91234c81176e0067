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
      for (const [name, body] of chosen) {
        await suite.test(name, async () => {
          const reader = await Reader.in(browser);
          try {
            await body(reader);
            assert.deepEqual(reader.errors, []);
          } finally {
            await reader.forget();
            await reader.page.close();
          }
        });
      }
    } finally {
      await browser.close();
    }
  });
}
