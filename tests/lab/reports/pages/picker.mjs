// The page on which a user picks a face's landmarks.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { springlab } from "./support.mjs";

/** Clicks each suggested point on the target where the template has it, and saves. It runs in the page. */
async function pickAll() {
  const find = (selector) => document.querySelector(selector);
  const { template, suggested } = JSON.parse(find("#heads").textContent);
  const disabled = find("#save").disabled;
  const box = find("#target").getBoundingClientRect();
  for (const [, vertex] of suggested) {
    const [x, y] = template.positions.slice(3 * vertex).map((value) => (0.95 * value) / 20000);
    const at = { clientX: box.left + (0.5 + x) * box.width, clientY: box.top + (0.5 - y) * box.height };
    find("#target").dispatchEvent(new MouseEvent("click", at));
  }
  let saved;
  URL.createObjectURL = (blob) => {
    saved = blob;
    return "#";
  };
  HTMLAnchorElement.prototype.click = () => {};
  find("#save").click();
  return { disabled, caption: find("#target-name").textContent, file: await saved.text() };
}

const transfer = (code, template, target, out, ...more) =>
  springlab(code, "transfer", "--template", template, "--target", target, "--out", out, ...more);

export default {
  async "the picker saves landmarks that a transfer takes"(reader) {
    const name = "<!--<script>.glb";
    transfer(0, "builtin:face", "builtin:head", name);
    assert.match(transfer(1, "builtin:blinking", name, "out.glb"), /no lids to close/);
    const [page] = JSON.parse(readFileSync("reports/latest/report.json", "utf8")).scenarios[0].files;
    copyFileSync(`reports/latest/${page}`, "picker.html");
    await reader.open(pathToFileURL(resolve("picker.html")).href);
    const { disabled, caption, file } = await reader.page.evaluate(pickAll);
    assert.deepEqual([disabled, caption], [true, `The target: ${name}`]);
    assert.ok(file.startsWith("template,target\n") && file.trim().split("\n").length === 15, file);

    writeFileSync("landmarks.csv", file);
    // The landmarks are taken. This head's lips are welded, so its jaw can only tear.
    const said = transfer(
      1,
      "builtin:blinking",
      name,
      "out.glb",
      "--landmarks",
      "landmarks.csv",
      "--shapes",
      "jawOpen",
    );
    assert.doesNotMatch(said, /inside the mouth/);
    assert.match(said, /welded shut/);
  },
};
