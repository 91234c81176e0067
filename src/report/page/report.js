// The page's behaviour: opening cards, filtering, copying commands and switching the theme.

import { find, findAll, unpack } from "./dom.js";
import { Player } from "./player.js";
import { loadScene } from "./scene.js";

/** @type {Map<Element, Player>} */
const players = new Map();

/**
 * Shows a run in the player of the card that `button` is in.
 * @param {HTMLElement} button
 */
async function watch(button) {
  const card = button.closest(".card") ?? document;
  const host = find(card, ".player", HTMLElement);
  for (const other of findAll(card, "[data-scene]")) other.ariaCurrent = other === button ? "true" : null;
  const passed = !!button.closest(".check")?.querySelector(".badge.pass");
  try {
    players.set(host, new Player(host, await loadScene(button.dataset.scene ?? ""), { ...button.dataset, passed }));
  } catch (error) {
    host.textContent = `This run cannot be shown: ${error}`;
  }
}

/**
 * Unpacks the plots of a card that has been opened, and starts its player at the most urgent frame.
 * @param {HTMLElement} card
 */
function prepare(card) {
  for (const plot of findAll(card, "[data-packed]")) {
    unpack(plot.dataset.packed ?? "", "deflate").then((svg) => (plot.innerHTML = svg));
    delete plot.dataset.packed;
  }
  const [first] = findAll(card, "[data-scene]");
  if (first && !card.querySelector("[aria-current]")) watch(first);
}

/** Opens whatever the address points to. */
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  const card = target?.closest("details");
  if (!target || !card) return;
  card.hidden = false;
  card.open = true;
  target.scrollIntoView();
}

/** @param {HTMLFormElement} form */
function wireFilter(form) {
  const cards = findAll(document, ".scenario");
  /** @type {(card: HTMLElement, selector: string) => string[]} */
  const texts = (card, selector) => findAll(card, selector).map((part) => part.textContent ?? "");
  /** @type {{ card: HTMLElement, text: string, tags: string[] }[] | undefined} */
  let index;
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = () => {
    index ??= cards.map((card) => ({
      card,
      text: texts(card, ".name, .gist, .facts, .check > p:not(.notes)").join("\n").toLowerCase(),
      tags: texts(card, ".tag"),
    }));
    const chosen = new FormData(form);
    const words = String(chosen.get("words")).toLowerCase().split(/\s+/);
    const [standings, tag] = [chosen.getAll("standing"), String(chosen.get("tag") ?? "")];
    for (const { card, text, tags } of index) {
      const wanted = standings.includes(card.dataset.standing ?? "") && (!tag || tags.includes(tag));
      card.hidden = !wanted || !words.every((word) => text.includes(word));
    }
    const shown = cards.filter((card) => !card.hidden).length;
    find(form, "output", HTMLElement).textContent = `${shown} of ${cards.length} shown`;
  };
}

/** @param {HTMLElement} button */
async function copyCommand(button) {
  const code = find(button.parentElement ?? document, "code", HTMLElement);
  // A page served without TLS has no clipboard; the command is then left selected.
  getSelection()?.selectAllChildren(code);
  await navigator.clipboard?.writeText(code.textContent ?? "");
}

function wireTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { style } = document.documentElement;
  const redraw = () => {
    for (const player of players.values()) player.show();
  };
  system.onchange = redraw;
  find(document, "#theme", HTMLElement).onclick = () => {
    const dark = style.colorScheme ? style.colorScheme === "dark" : system.matches;
    style.colorScheme = dark ? "light" : "dark";
    redraw();
  };
}

document.documentElement.classList.add("scripts");
document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.matches("[data-scene]")) watch(target);
  if (target.matches("[data-copy]")) copyCommand(target);
  // A link to the present address changes no hash, but its card may have been closed since.
  if (target.matches("a[href^='#']")) setTimeout(reveal);
});
for (const card of findAll(document, ".card")) card.ontoggle = () => prepare(card);
addEventListener("hashchange", reveal);
for (const stamp of findAll(document, "[data-started]")) {
  stamp.textContent = new Date(Number(stamp.dataset.started) * 1000).toLocaleString();
}
const filter = document.getElementById("filter");
if (filter instanceof HTMLFormElement) wireFilter(filter);
wireTheme();
findAll(document, "#changes, .card[open]").forEach(prepare);
reveal();
