// The page's address, which holds what is being looked at: `#scenario-3-check-1?frame=57&words=hair`.

/**
 * @typedef {object} Address
 * @property {string} [id] The element that is open: a card, a check, a finding, a row or a catch.
 * @property {string} [frame]
 * @property {string} [camera]
 * @property {string} [words] The filter's text.
 * @property {string} [tag]
 * @property {string} [hide] The statuses that the filter hides, with commas between.
 */

/** Browsers refuse a page that rewrites its address much more often than this. */
const REWRITE_MS = 350;

/** @type {Address} */
let unwritten = {};
/** @type {ReturnType<typeof setTimeout> | undefined} */
let resting;

/** @returns {Address} */
export function readAddress() {
  const [id, query] = location.hash.slice(1).split("?");
  return { ...Object.fromEntries(new URLSearchParams(query)), id, ...unwritten };
}

/** @returns {string} The whole address, up to date. */
export function settleAddress() {
  if (!Object.keys(unwritten).length) return location.href;
  const { id, ...rest } = readAddress();
  const query = String(new URLSearchParams(Object.entries(rest).filter(([, value]) => value)));
  unwritten = {};
  history.replaceState(null, "", `#${id}${query && "?"}${query}`);
  return location.href;
}

/**
 * Changes parts of the address, and adds no step to the history. An empty part is left out.
 * @param {Address} change
 */
export function writeAddress(change) {
  Object.assign(unwritten, change);
  if (resting) return;
  settleAddress();
  resting = setTimeout(() => {
    resting = undefined;
    if (Object.keys(unwritten).length) writeAddress({});
  }, REWRITE_MS);
}

/**
 * Calls `show` now, and whenever a link or Back leads to an address in this page.
 * @param {(address: Address) => void} show
 */
export function followAddress(show) {
  addEventListener("click", ({ target }) => {
    const link = target instanceof Element && target.closest("a");
    // What is left behind must be complete for Back. A link to the present address changes no hash.
    if (link && link.href === settleAddress()) show(readAddress());
  });
  addEventListener("hashchange", () => {
    unwritten = {};
    show(readAddress());
  });
  show(readAddress());
}
