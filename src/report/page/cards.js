// Opening a card at the thing that is asked for, with its plots unpacked and its player at the right frame.

import { writeAddress } from "./address.js";
import { onKeys } from "./camera.js";
import { find, findAll, unpack } from "./dom.js";
import { Player } from "./player.js";
import { loadScene } from "./scene.js";

/** @type {Map<Element | null, Player>} By card. */
export const players = new Map();

/** @type {Map<Element | null, Map<string, ReturnType<typeof loadScene>>>} By card, the scenes last asked for. */
const wanted = new Map();

/** As in the style sheet. */
const narrow = matchMedia("(width < 900px)");

/**
 * Where there is no room for the player beside a card's text, it goes under the button that it obeys.
 * @param {HTMLElement} button
 * @returns {HTMLElement} The player's element.
 */
function placePlayer(button) {
  const stage = find(button.closest(".card") ?? document, ".stage", HTMLElement);
  const host = find(stage, ".player", HTMLElement);
  const block = button.closest(".stage details:not([open])") ?? button.closest(".scroll, p, ul");
  if (narrow.matches) block?.after(host);
  else if (host.parentElement !== stage) stage.append(host);
  return host;
}

/**
 * A card's scenes with these ids. Those that it shows or is unpacking are not unpacked again, so that players replace
 * each other in the order asked for, and a key that follows a click never reaches the one before.
 * @param {Element | null} card
 * @param {string[]} ids
 */
function scenesOf(card, ids) {
  const loading = ids.map((id) => wanted.get(card)?.get(id) ?? loadScene(id));
  wanted.set(card, new Map(ids.map((id, at) => [id, loading[at]])));
  return Promise.all(loading);
}

/**
 * Shows a run in the player of the card that `button` is in.
 * @param {HTMLElement} button
 * @param {import("./player.js").Cue} [instead] What replaces the button's own frame or bone.
 * @returns {Promise<Player | undefined>} Nothing if it cannot be shown, or if another has been asked for since.
 */
export async function watch(button, instead = {}) {
  const card = button.closest(".card");
  for (const other of findAll(card ?? document, "[data-scene]")) other.ariaCurrent = other === button ? "true" : null;
  const host = placePlayer(button);
  const { scene = "", label = "", before, earlier = "" } = button.dataset;
  try {
    const [ids, labels] = before
      ? [
          [before, scene],
          [earlier, label],
        ]
      : [[scene], [label]];
    const runs = (await scenesOf(card, ids)).map((scene, at) => ({ label: labels[at], scene }));
    if (!button.ariaCurrent) return;
    const id = button.closest("[id]")?.id;
    players.get(card)?.stop();
    const player = new Player(host, runs, { ...button.dataset, ...instead }, (view) => writeAddress({ id, ...view }));
    onKeys(player.own.canvas, { escape: () => button.focus() });
    players.set(card, player);
    return player;
  } catch (error) {
    host.textContent = `This run cannot be shown: ${error}`;
  }
}

/**
 * As `watch`, for a reader who has asked: the address says so, and the player comes into view and takes the keys.
 * @param {HTMLElement} button
 * @param {import("./player.js").Cue} [instead]
 */
export async function goWatch(button, instead) {
  const world = button.closest("tr")?.dataset.world;
  if (world) showWorldCommand(button.closest(".listing"), world);
  const player = await watch(button, instead);
  player?.moved();
  player?.host.scrollIntoView({ block: "nearest" });
  player?.own.canvas.focus({ preventScroll: true });
}

/**
 * Puts at the end of `block` the command that runs one world of its scenario's sweep.
 * @param {Element | null} block
 * @param {string} world
 */
export function showWorldCommand(block, world) {
  const whole = block?.closest(".card")?.querySelector(".stage > div > .command");
  if (!block || !whole) return;
  if (!block.querySelector(".command")) block.append(whole.cloneNode(true));
  find(block, ".command code", HTMLElement).textContent =
    `${find(whole, "code", HTMLElement).textContent} --world ${world}`;
}

/**
 * Unpacks the plots under `root`. One that is wider than the screen is scrolled to its worst point.
 * @param {HTMLElement} root
 */
export async function unpackPlots(root) {
  const unpacking = findAll(root, "[data-packed]").map(async (plot) => {
    const svg = await unpack(plot.dataset.packed ?? "", "deflate");
    if (plot.dataset.packed) plot.innerHTML = svg;
    delete plot.dataset.packed;
  });
  await Promise.all(unpacking);
  for (const plot of narrow.matches ? findAll(root, ".plot") : []) {
    const ring = plot.querySelector("circle[r='11']")?.getBoundingClientRect();
    if (ring) plot.scrollLeft += ring.x - plot.getBoundingClientRect().right + plot.clientWidth / 3;
  }
}

/**
 * Readies a card that has been opened: its player starts at the most urgent frame.
 * @param {HTMLElement} card
 */
export async function prepare(card) {
  const [first] = findAll(card, "[data-scene]");
  await Promise.all([unpackPlots(card), first && !card.querySelector("[aria-current]") && watch(first)]);
}

/**
 * Opens what `address` points to.
 * @param {import("./address.js").Address} address
 */
export async function reveal({ id = "", frame, camera }) {
  const target = document.getElementById(id);
  for (const pointed of findAll(document, ".pointed")) pointed.classList.remove("pointed");
  if (!target) return;
  target.classList.add("pointed");
  for (let around = target.closest("details"); around; around = around.parentElement?.closest("details") ?? null) {
    around.open = true;
  }
  const card = target.closest(".card");
  if (!(card instanceof HTMLElement)) return target.scrollIntoView();
  const [button] = findAll(target, "[data-scene]");
  const [player] = await Promise.all([button && watch(button, { camera, ...(frame && { frame }) }), prepare(card)]);
  target.scrollIntoView();
  if (target !== card) player?.host.scrollIntoView({ block: "nearest" });
}

/**
 * Follows a reader who is about to open or close a card or a check.
 * @param {HTMLDetailsElement} details
 */
export function toggling(details) {
  const card = details.closest(".card");
  const id = details.open ? (card === details ? "" : card?.id) : details.id;
  writeAddress({ id, frame: "", camera: "" });
  const [button] = findAll(details, "[data-scene]");
  // Where the player lies in the text, moving it would shift what is being read.
  if (!details.open && card !== details && button && !narrow.matches) watch(button);
}

narrow.onchange = () => findAll(document, "[data-scene][aria-current]").forEach(placePlayer);
