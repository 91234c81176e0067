// Says what lies under the pointer in a plot, and takes the player there. `plot/probe.rs` writes what is read here.

import { goWatch, players, showWorldCommand } from "./cards.js";
import { find, findAll, lengthInWords } from "./dom.js";

/** @typedef {{ name: string, low: number, high: number, log: boolean, from: number, to: number }} PlotAxis */
/**
 * @typedef {object} Probe
 * @property {PlotAxis} x
 * @property {PlotAxis} y
 * @property {{ label: string, x: (number | null)[] | null, y: (number | null)[] }[]} [curves]
 * @property {{ name: string, columns: number, values: (number | null)[] }} [cells]
 * @property {(string | null)[]} worlds One for each cell, or for each point of the first curve.
 */
/** @typedef {{ at: DOMPoint, text: string, label?: string, time?: number, world?: string | null }} Reading */

/** @type {WeakMap<Element, Probe>} */
const probes = new WeakMap();

/**
 * `lag 12 deg`, for an axis called `lag (deg)`.
 * @param {string} name
 * @param {number | null} value
 */
function quantity(name, value) {
  const [, what = name, unit = ""] = name.match(/^(.*) \(([^ ()]*)\)$/) ?? [];
  if (value === null) return `${what} has no finite value`;
  return `${what} ${unit === "m" ? lengthInWords(value, 4) : `${+value.toPrecision(4)} ${unit}`}`.trim();
}

/** @type {(axis: PlotAxis, value: number) => number} */
function pixelOf({ low, high, log, from, to }, value) {
  const position = log ? Math.log10(Math.max(value, 0)) : value;
  return from + (to - from) * Math.max(0, Math.min((position - low) / (high - low), 1));
}

/** @type {(probe: Probe, at: DOMPoint) => Reading | undefined} */
function cellAt({ x, y, cells, worlds }, at) {
  if (!cells) return;
  const rows = cells.values.length / cells.columns;
  const column = Math.floor((cells.columns * (at.x - x.from)) / (x.to - x.from));
  const row = Math.floor((rows * (at.y - y.from)) / (y.to - y.from));
  const cell = row * cells.columns + column;
  if (column < 0 || column >= cells.columns || !worlds[cell]) return;
  return { at, world: worlds[cell], text: `world ${worlds[cell]}: ${quantity(cells.name, cells.values[cell])}` };
}

/** @type {(probe: Probe, at: DOMPoint) => Reading | undefined} */
function pointNear(probe, at) {
  /** @type {{ distance: number, curve: number, index: number, x: number, y: number } | undefined} */
  let best;
  /** @type {(number | null)[]} */
  let xs = [];
  for (const [curve, { x: own, y: ys }] of (probe.curves ?? []).entries()) {
    xs = own ?? xs;
    for (const [index, y] of ys.entries()) {
      const x = xs[index];
      if (x === null || y === null) continue;
      // The pointer chooses the time, and then among the curves.
      const distance = Math.hypot(4 * (pixelOf(probe.x, x) - at.x), pixelOf(probe.y, y) - at.y);
      if (!best || distance < best.distance) best = { distance, curve, index, x, y };
    }
  }
  if (!best || at.y < probe.y.to - 20 || at.y > probe.y.from + 20) return;
  const world = best.curve === 0 ? probe.worlds[best.index] : null;
  const label = world ? `world ${world}` : probe.curves?.[best.curve].label;
  return {
    at: new DOMPoint(pixelOf(probe.x, best.x), pixelOf(probe.y, best.y)),
    text: `${label ? `${label}: ` : ""}${quantity(probe.y.name, best.y)} at ${quantity(probe.x.name, best.x)}`,
    label,
    time: probe.x.name === "time (s)" ? best.x : undefined,
    world,
  };
}

/**
 * Shows the value under the pointer, or hides the last one.
 * @param {MouseEvent} event
 * @returns {(Reading & { block: Element | null }) | undefined} `block` holds the plot and what belongs to it.
 */
function readAt({ target, clientX, clientY }) {
  const tip = find(document, "#tip", HTMLElement);
  const svg = target instanceof Element && target.closest("svg[data-probe]");
  const toScreen = svg instanceof SVGSVGElement && svg.getScreenCTM();
  tip.hidden = true;
  if (!svg || !toScreen) return;
  const probe = probes.get(svg) ?? JSON.parse(svg.getAttribute("data-probe") ?? "");
  probes.set(svg, probe);
  const at = new DOMPoint(clientX, clientY).matrixTransform(toScreen.inverse());
  const reading = cellAt(probe, at) ?? pointNear(probe, at);
  if (!reading) return;
  const { x, y } = reading.at.matrixTransform(toScreen);
  Object.assign(tip, { hidden: false, textContent: reading.text });
  const left = Math.max(0, Math.min(x - tip.offsetWidth / 2, document.documentElement.clientWidth - tip.offsetWidth));
  tip.style.cssText = `left: ${left + scrollX}px; top: ${y + scrollY}px; --point: ${x - left}px`;
  return { ...reading, block: svg.closest(".card [id]") };
}

/** @param {MouseEvent} event */
function goToPoint(event) {
  const { block, label = "", time, world } = readAt(event) ?? {};
  const card = block?.closest(".card");
  if (!block || !card) return;
  if (world) {
    const row = findAll(card, "[data-world]").find((row) => row.dataset.world === world);
    showWorldCommand(block, world);
    for (const button of row ? findAll(row, "[data-scene]") : []) goWatch(button);
  } else if (time !== undefined) {
    // A curve is named `bone`, or `run: bone`.
    const run = findAll(card, "[data-run]").find(({ dataset }) => label.startsWith(`${dataset.run}: `));
    const [button] = findAll(run ?? block, "[data-scene]");
    if (button) goWatch(button, { time, curve: label.split(": ").pop() });
  }
}

export function wirePlots() {
  /** @type {import("./player.js").Player | undefined} */
  let peeking;
  addEventListener("click", goToPoint);
  addEventListener("pointermove", (event) => {
    if (event.pointerType === "touch") return;
    const { block, time } = readAt(event) ?? {};
    const player = block?.querySelector("[aria-current]") ? players.get(block.closest(".card")) : undefined;
    if (peeking !== player) peeking?.peek();
    peeking = player;
    player?.peek(time);
  });
}
