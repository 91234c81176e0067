// What the other modules need of the page.

/**
 * The first element under `root` that matches `selector`. The page is ours, so a missing one is a bug.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function find(root, selector, type) {
  const found = root.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * @param {ParentNode} root
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
export function findAll(root, selector) {
  return [...root.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);
}

/**
 * Text that was compressed and then written as base 64.
 * @param {string} packed
 * @param {CompressionFormat} format
 * @returns {Promise<string>}
 */
export function unpack(packed, format) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream(format))).text();
}

/**
 * One of the style sheet's colours in the theme that is showing.
 * @param {HTMLElement} probe An element whose own colour does not matter.
 * @param {string} name
 * @returns {string}
 */
export function themeColour(probe, name) {
  probe.style.color = `var(--${name})`;
  return getComputedStyle(probe).color;
}

/**
 * A length in words, with millimetres under a metre.
 * @param {number} metres
 * @param {number} digits
 * @returns {string}
 */
export function lengthInWords(metres, digits = 3) {
  return Math.abs(metres) < 1 ? `${+(metres * 1e3).toPrecision(digits)} mm` : `${+metres.toPrecision(digits)} m`;
}
