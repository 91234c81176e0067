// The player's camera, and the mouse, fingers and keys that move it.

/**
 * @typedef {object} Camera
 * @property {number} yaw In radians; at 0 the avatar faces the camera.
 * @property {number} pitch
 * @property {number} zoom
 * @property {[number, number]} pan In shares of the picture's shorter side.
 * @property {boolean} close Whether it follows the marked point.
 */
/**
 * @typedef {object} Steered
 * @property {Camera} camera
 * @property {(change: Partial<Camera>) => void} aim
 * @property {(pointer: import("./view.js").Pointer | null) => void} point
 */

/** @type {Camera} */
export const USUAL_CAMERA = { yaw: 0.9, pitch: 0.25, zoom: 1, pan: [0, 0], close: false };

/** A finger that strays less than this many pixels has tapped. */
const TAP_PIXELS = 8;

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/**
 * A camera as the address and the storage hold it; empty for the usual one.
 * @param {Camera} camera
 * @returns {string}
 */
export function cameraText(camera) {
  /** @type {(camera: Camera) => string} */
  const text = ({ yaw, pitch, zoom, pan, close }) =>
    [yaw, pitch, zoom, ...pan, +close].map((it) => +it.toFixed(3)).join("_");
  return text(camera) === text(USUAL_CAMERA) ? "" : text(camera);
}

/**
 * @param {string} [text]
 * @returns {Camera}
 */
export function cameraFrom(text) {
  const numbers = String(text).split("_").map(Number);
  const [yaw, pitch, zoom, x, y, close] = numbers;
  const isSound = numbers.length === 6 && numbers.every(Number.isFinite) && zoom > 0;
  return isSound ? { yaw, pitch, zoom, pan: [x, y], close: close === 1 } : USUAL_CAMERA;
}

/**
 * Lets `canvas` move the camera of `player`.
 * @param {HTMLCanvasElement} canvas
 * @param {Steered} player
 */
export function steer(canvas, player) {
  /** @type {(x: number, y: number) => void} */
  const orbit = (x, y) => {
    const { yaw, pitch } = player.camera;
    player.aim({ yaw: yaw - x / 100, pitch: clamp(pitch + y / 100, -Math.PI / 2, Math.PI / 2) });
  };
  /** @type {(x: number, y: number, factor?: number) => void} */
  const slide = (x, y, factor = 1) => {
    const { zoom, pan } = player.camera;
    const [side, growth] = [Math.min(canvas.clientWidth, canvas.clientHeight), clamp(factor, 0.01 / zoom, 200 / zoom)];
    player.aim({ zoom: zoom * growth, pan: [pan[0] * growth + x / side, pan[1] * growth + y / side] });
  };
  steerByPointer(canvas, player, orbit, slide);
  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    a: () => orbit(-15, 0),
    d: () => orbit(15, 0),
    w: () => orbit(0, -15),
    s: () => orbit(0, 15),
    "shift arrowleft": () => slide(-20, 0),
    "shift arrowright": () => slide(20, 0),
    "shift arrowup": () => slide(0, -20),
    "shift arrowdown": () => slide(0, 20),
    "+": () => slide(0, 0, 1.25),
    "=": () => slide(0, 0, 1.25),
    "-": () => slide(0, 0, 0.8),
    0: () => player.aim(USUAL_CAMERA),
  };
  onKeys(canvas, keys);
}

/**
 * @param {HTMLElement} element
 * @param {Record<string, (() => void) | undefined>} actions By key, in lower case; an arrow may have `shift ` before it.
 */
export function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    const shift = event.shiftKey && event.key.startsWith("Arrow") ? "shift " : "";
    const action = actions[shift + event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Steered} player
 * @param {(x: number, y: number) => void} orbit
 * @param {(x: number, y: number, factor?: number) => void} slide Pans by so many pixels, and zooms.
 */
function steerByPointer(canvas, player, orbit, slide) {
  /** @type {Map<number, [number, number]>} */
  const fingers = new Map();
  let [strayed, clicked] = [0, false];
  canvas.onpointerdown = ({ pointerId, pointerType, clientX, clientY }) => {
    clicked = true;
    if (pointerType !== "touch") return canvas.setPointerCapture(pointerId);
    strayed = fingers.size ? Infinity : 0;
    fingers.set(pointerId, [clientX, clientY]);
  };
  canvas.onpointermove = ({
    pointerId,
    buttons,
    shiftKey,
    movementX,
    movementY,
    offsetX,
    offsetY,
    clientX,
    clientY,
  }) => {
    const was = fingers.get(pointerId);
    if (!was && !buttons) return player.point({ canvas, spot: [offsetX, offsetY], reach: 12 });
    if (!was) return shiftKey ? slide(movementX, movementY) : orbit(movementX, movementY);
    const [x, y] = [clientX - was[0], clientY - was[1]];
    const other = [...fingers].find(([id]) => id !== pointerId)?.[1];
    fingers.set(pointerId, [clientX, clientY]);
    strayed += Math.hypot(x, y);
    if (!other) return strayed > TAP_PIXELS ? orbit(x, y) : undefined;
    const [before, now] = [was, [clientX, clientY]].map((at) => Math.hypot(at[0] - other[0], at[1] - other[1]) || 1);
    slide(x / 2, y / 2, now / before);
  };
  canvas.onpointerup = ({ pointerId, offsetX, offsetY }) => {
    if (fingers.delete(pointerId) && strayed <= TAP_PIXELS)
      player.point({ canvas, spot: [offsetX, offsetY], reach: 28 });
  };
  canvas.onpointercancel = ({ pointerId }) => fingers.delete(pointerId);
  canvas.onpointerleave = ({ pointerType }) => pointerType === "touch" || player.point(null);
  canvas.onblur = () => (clicked = false);
  // A bare wheel scrolls the page until the player has been clicked.
  canvas.onwheel = (event) => {
    if (!event.ctrlKey && !clicked) return;
    event.preventDefault();
    slide(0, 0, Math.exp(-event.deltaY / 400));
  };
}
