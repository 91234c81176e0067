// The filter over the scenarios. The address holds it, so that Back and a shared link bring it back.

import { readAddress, writeAddress } from "./address.js";
import { find, findAll } from "./dom.js";

/** @type {{ card: HTMLElement, text: string, tags: string[] }[] | undefined} Made when it is first needed. */
let searched;

/** @param {HTMLElement} card */
function wordsOf(card) {
  /** @type {(selector: string) => string[]} */
  const texts = (selector) => findAll(card, selector).map((part) => part.textContent ?? "");
  const parts = texts(".name, .gist, .facts > span, .problem, .check > p:not(.notes), .check > .notes > span");
  return { card, text: parts.join("\n").toLowerCase(), tags: texts(".tag") };
}

/** @type {(form: HTMLFormElement) => HTMLInputElement[]} */
const boxesOf = (form) => findAll(form, "[name=standing]").filter((box) => box instanceof HTMLInputElement);

/**
 * Shows only the cards that are asked for. Each status counts those that its box would show.
 * @param {HTMLFormElement} form
 * @param {import("./address.js").Address} address
 */
function applyFilter(form, { words = "", tag = "", hide = "" }) {
  if (!searched && !words && !tag && !hide) return;
  searched ??= findAll(document, ".scenario").map(wordsOf);
  const wanted = words.toLowerCase().split(/\s+/);
  const matches = searched.filter(
    ({ text, tags }) => (!tag || tags.includes(tag)) && wanted.every((it) => text.includes(it)),
  );
  const shown = new Set(
    matches.map(({ card }) => card).filter((card) => !hide.split(",").includes(card.dataset.standing ?? "")),
  );
  for (const { card } of searched) card.hidden = !shown.has(card);
  for (const box of boxesOf(form)) {
    const count = matches.filter(({ card }) => card.dataset.standing === box.value).length;
    find(box.parentElement ?? form, ".count", HTMLElement).textContent = String(count);
  }
  find(form, "output", HTMLElement).textContent = `${shown.size} of ${searched.length} shown`;
}

/**
 * Sets the filter as `address` has it.
 * @param {import("./address.js").Address} address
 */
export function showFilter({ words = "", tag = "", hide = "" }) {
  const form = document.getElementById("filter");
  if (!(form instanceof HTMLFormElement)) return;
  find(form, "[name=words]", HTMLInputElement).value = words;
  for (const box of boxesOf(form)) box.checked = !hide.split(",").includes(box.value);
  for (const tags of form.querySelectorAll("select")) tags.value = tag;
  applyFilter(form, { words, tag, hide });
}

export function wireFilter() {
  const form = document.getElementById("filter");
  if (!(form instanceof HTMLFormElement)) return;
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = () => {
    const chosen = new FormData(form);
    const hidden = boxesOf(form).filter((box) => !box.checked);
    const hide = hidden.map((box) => box.value).join();
    const filter = { words: String(chosen.get("words")), tag: String(chosen.get("tag") ?? ""), hide };
    applyFilter(form, filter);
    const isHidden = document.getElementById(readAddress().id ?? "")?.closest(".card[hidden]");
    writeAddress(isHidden ? { ...filter, id: "", frame: "", camera: "" } : filter);
  };
}
