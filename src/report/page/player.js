// The 3D player: one run, or two side by side, and their controls.

import { cameraFrom, cameraText, onKeys, steer, USUAL_CAMERA } from "./camera.js";
import { find, findAll } from "./dom.js";
import { keep, kept } from "./kept.js";
import { ghostOf, nearestTo } from "./scene.js";
import { View } from "./view.js";

/** @typedef {{ label: string, scene: import("./scene.js").Scene }} Shown */
/**
 * @typedef {object} Opening
 * @property {string} [frame]
 * @property {number} [time] In seconds, in place of `frame`.
 * @property {string} [curve] The name of a plot's curve. If it is a bone's, that bone is marked instead.
 * @property {string} [ghost] The label of what to draw beside the run.
 * @property {string} [camera]
 */
/**
 * @typedef {import("./view.js").Shot["marked"] & Opening} Cue
 */

export class Player {
  /**
   * Fills `host` with a player of the last of `runs`. One before it is shown at its left, at the same time.
   * @param {HTMLElement} host
   * @param {Shown[]} runs
   * @param {Cue} cue
   * @param {(view: { frame: string, camera: string }) => void} moved Told when the reader changes the frame or camera.
   */
  constructor(host, runs, cue, moved) {
    host.replaceChildren(find(document, "#player", HTMLTemplateElement).content.cloneNode(true));
    const figure = find(host, "figure", HTMLElement);
    figure.after(...runs.slice(1).map(() => figure.cloneNode(true)));
    this.panes = findAll(host, "figure").map((pane, at) => {
      find(pane, "figcaption", HTMLElement).textContent = runs[at].label;
      const { scene } = runs[at];
      return { canvas: find(pane, "canvas", HTMLCanvasElement), scene, ghost: ghostOf(scene, cue.ghost) };
    });
    this.own = this.panes[runs.length - 1];
    const { frames, times, points } = this.own.scene;
    this.host = host;
    this.cue = points.some((point) => point.label === cue.curve) ? { ...cue, bone: cue.curve } : cue;
    this.moved = () => moved({ frame: String(frames[this.index]), camera: cameraText(this.camera) });
    this.index = cue.time === undefined ? nearestTo(frames, Number(cue.frame)) : nearestTo(times, cue.time);
    /** @type {import("./camera.js").Camera} */
    this.camera = cameraFrom(cue.camera ?? kept.camera);
    /** @type {import("./view.js").Pointer | null} */
    this.pointer = null;
    /** The request for the next animation frame while it plays; 0 while it does not. */
    this.playing = 0;
    this.slider = find(host, "[type=range]", HTMLInputElement);
    this.speed = find(host, "select", HTMLSelectElement);
    this.wireControls();
    this.resizing = new ResizeObserver(() => this.show());
    this.resizing.observe(this.own.canvas);
    // A camera that was set for another run may be looking past this one's trouble.
    if (!cue.camera && this.views(this.index).pop()?.losesMarked())
      this.camera = { ...this.camera, pan: [0, 0], close: true };
    this.show();
  }

  /** Ends it for good. */
  stop() {
    this.pause();
    this.resizing.disconnect();
  }

  /**
   * A view for each pane that can be seen.
   * @param {number} index
   * @returns {View[]}
   */
  views(index) {
    const { camera, pointer, cue: marked } = this;
    const { targets, radius, times } = this.own.scene;
    /** @type {(name: string) => boolean} */
    const wants = (name) => find(this.host, `[name=${name}]`, HTMLInputElement).checked;
    const shared = {
      camera,
      pointer,
      marked,
      framed: { target: targets[index], radius },
      colliders: wants("colliders"),
      mesh: wants("mesh"),
    };
    return this.panes.flatMap(({ canvas, scene, ghost }) => {
      const pen = canvas.getContext("2d");
      const at = scene === this.own.scene ? index : nearestTo(scene.times, times[index]);
      return pen && canvas.clientWidth
        ? new View(pen, { ...shared, scene, index: at, ghost: wants("ghost") ? ghost : null })
        : [];
    });
  }

  /** Draws its own frame, or another for the time being. */
  show(index = this.index) {
    const { frames, times } = this.own.scene;
    for (const view of this.views(index)) view.draw();
    this.slider.value = String(index);
    find(this.host, "output", HTMLElement).textContent = `frame ${frames[index]} · ${times[index].toFixed(3)} s`;
  }

  /**
   * Shows the frame at `time` without going there; with none, its own again.
   * @param {number} [time]
   */
  peek(time) {
    if (this.playing || !this.own.canvas.isConnected) return;
    this.show(time === undefined ? this.index : nearestTo(this.own.scene.times, time));
  }

  /** @param {Partial<import("./camera.js").Camera>} change */
  aim(change) {
    this.camera = { ...this.camera, ...change };
    keep({ camera: cameraText(this.camera) });
    this.point(null);
    this.moved();
  }

  /** @param {import("./view.js").Pointer | null} pointer */
  point(pointer) {
    this.pointer = pointer;
    this.show();
  }

  /** @param {number} index */
  seek(index) {
    this.pause();
    this.index = Math.max(0, Math.min(index, this.own.scene.frames.length - 1));
    this.show();
    this.moved();
  }

  pause() {
    cancelAnimationFrame(this.playing);
    this.playing = 0;
    find(this.host, "[data-do=play]", HTMLElement).textContent = "Play";
  }

  toggle() {
    if (this.playing) return this.seek(this.index);
    const { times } = this.own.scene;
    let [time, before] = [times[this.index], performance.now()];
    const tick = () => {
      if (this.host.closest("details:not([open]), [hidden]")) return this.pause();
      const now = performance.now();
      time = time > times[times.length - 1] ? times[0] : time + ((now - before) / 1000) * Number(this.speed.value);
      before = now;
      this.index = nearestTo(times, time);
      this.show();
      this.playing = requestAnimationFrame(tick);
    };
    find(this.host, "[data-do=play]", HTMLElement).textContent = "Pause";
    tick();
  }

  wireControls() {
    const { host, slider, speed } = this;
    const { scene, ghost } = this.own;
    /** @type {(yaw: number, pitch: number) => () => void} */
    const from = (yaw, pitch) => () => this.aim({ yaw, pitch, pan: [0, 0] });
    /** @type {Record<string, () => void>} */
    const actions = {
      play: () => this.toggle(),
      back: () => this.seek(this.index - 1),
      on: () => this.seek(this.index + 1),
      front: from(0, 0),
      side: from(Math.PI / 2, 0),
      top: from(0, Math.PI / 2),
      close: () => this.aim({ close: !this.camera.close, zoom: this.camera.close ? 1 : 4, pan: [0, 0] }),
      reset: () => this.aim(USUAL_CAMERA),
    };
    for (const button of findAll(host, "[data-do]")) button.onclick = actions[button.dataset.do ?? ""];
    for (const box of findAll(host, "[type=checkbox]")) box.onchange = () => this.show();
    slider.max = String(scene.frames.length - 1);
    slider.oninput = () => this.seek(slider.valueAsNumber);
    speed.selectedIndex = Math.max(
      0,
      [...speed.options].findIndex((option) => option.value === kept.speed),
    );
    speed.onchange = () => keep({ speed: speed.value });
    find(host, "[data-do=close]", HTMLElement).hidden = !scene.points.some((point) => point.label === this.cue.bone);
    find(host, "label:has([name=ghost]) span", HTMLElement).textContent = ghost?.label ?? "";
    find(host, "label:has([name=ghost])", HTMLElement).hidden = !ghost;
    find(host, "label:has([name=colliders])", HTMLElement).hidden = !scene.colliders.length;
    find(host, "label:has([name=mesh])", HTMLElement).hidden = !scene.meshes;
    const [home, end] = [0, Infinity].map((index) => () => this.seek(index));
    for (const { canvas } of this.panes) {
      steer(canvas, this);
      onKeys(canvas, { " ": actions.play, arrowleft: actions.back, arrowright: actions.on, home, end });
    }
  }
}
