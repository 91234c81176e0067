// Starts the page, and has its small buttons: copying and the theme.

import { followAddress, readAddress, settleAddress, writeAddress } from "./address.js";
import { goWatch, players, prepare, reveal, toggling, unpackPlots } from "./cards.js";
import { find, findAll } from "./dom.js";
import { showFilter, wireFilter } from "./filter.js";
import { keep, kept } from "./kept.js";
import { wirePlots } from "./plots.js";

const CONFIRMATION_MS = 2000;

/**
 * Copies `text`, and says on the button whether it has.
 * @param {HTMLElement} button
 * @param {string} text
 * @param {string} otherwise For a page that has no clipboard, such as one served without TLS.
 */
async function copy(button, text, otherwise) {
  button.dataset.usual ??= button.textContent ?? "";
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    button.textContent = otherwise;
  }
  setTimeout(() => (button.textContent = button.dataset.usual ?? ""), CONFIRMATION_MS);
}

/** @param {HTMLElement} button */
function copyCommand(button) {
  const code = find(button.parentElement ?? document, "code", HTMLElement);
  getSelection()?.selectAllChildren(code);
  copy(button, code.textContent ?? "", "Selected; copy it");
}

/** @param {HTMLElement} button */
function copyLink(button) {
  const card = button.closest(".card");
  const isHere = card?.contains(document.getElementById(readAddress().id ?? ""));
  if (button.closest(".player")) players.get(card)?.moved();
  else if (!isHere) writeAddress({ id: card?.id, frame: "", camera: "" });
  copy(button, settleAddress(), "It is in the address bar");
}

function wireTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    document.documentElement.style.colorScheme = kept.theme ?? "";
    for (const player of players.values()) player.show();
  };
  system.onchange = apply;
  find(document, "#theme", HTMLElement).onclick = () => {
    keep({ theme: (kept.theme ? kept.theme === "dark" : system.matches) ? "light" : "dark" });
    apply();
  };
  apply();
}

document.documentElement.classList.add("scripts");
document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.matches("[data-scene]")) goWatch(target);
  if (target.matches("[data-copy]")) copyCommand(target);
  if (target.matches("[data-link]")) copyLink(target);
  const details = target.closest(":is(.card, .check) > summary")?.parentElement;
  if (details instanceof HTMLDetailsElement) toggling(details);
});
for (const card of findAll(document, ".card")) {
  card.ontoggle = () => (card.matches("[open]") ? prepare(card) : players.get(card)?.pause());
}
for (const stamp of findAll(document, "[data-started]")) {
  stamp.textContent = new Date(Number(stamp.dataset.started) * 1000).toLocaleString();
}
wireFilter();
wirePlots();
wireTheme();
followAddress((address) => {
  showFilter(address);
  reveal(address);
});
findAll(document, "#changes").forEach(unpackPlots);
findAll(document, ".card[open]").forEach(prepare);
