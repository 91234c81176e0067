// The reader's choices, which hold from one player and one page to the next.

const STORAGE_KEY = "springlab";

/** @type {{ theme?: string, speed?: string, camera?: string }} */
export const kept = {};

// A browser may refuse a page its storage. The choices then last as long as the page does.
try {
  Object.assign(kept, JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}"));
} catch {}

/** @param {typeof kept} change */
export function keep(change) {
  Object.assign(kept, change);
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(kept));
  } catch {}
}
