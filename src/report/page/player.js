// The 3D player's controls.

import { find, findAll } from "./dom.js";
import { lastAtMost } from "./scene.js";
import { View } from "./view.js";

export class Player {
  /**
   * Fills `host` with a player that shows `scene` at `frame`, with `bone` marked.
   * @param {HTMLElement} host
   * @param {import("./scene.js").Scene} scene
   * @param {{ frame?: string, bone?: string, passed?: boolean }} cue
   */
  constructor(host, scene, { frame, bone, passed = false }) {
    host.replaceChildren(find(document, "#player", HTMLTemplateElement).content.cloneNode(true));
    this.host = host;
    this.canvas = find(host, "canvas", HTMLCanvasElement);
    this.slider = find(host, "[type=range]", HTMLInputElement);
    this.slider.max = String(scene.frames.length - 1);
    /** @type {import("./view.js").Shot} */
    this.shot = {
      scene,
      index: lastAtMost(scene.frames, Number(frame ?? 0)),
      guilty: scene.points.findIndex((point) => point.label === bone),
      passed,
      yaw: 0.9,
      pitch: 0.25,
      zoom: 1,
      pan: [0, 0],
      close: false,
      colliders: true,
      ghost: true,
      pointer: null,
    };
    /** The request for the next animation frame while it plays; 0 while it does not. */
    this.playing = 0;
    this.wireControls();
    this.wirePointer();
    new ResizeObserver(() => this.show()).observe(this.canvas);
    this.show();
  }

  /**
   * Applies `change` and draws.
   * @param {Partial<import("./view.js").Shot>} [change]
   */
  show(change) {
    const { scene, index, guilty } = Object.assign(this.shot, change);
    const pen = this.canvas.getContext("2d");
    if (!pen || !this.canvas.clientWidth) return;
    new View(pen, this.shot).draw();
    this.slider.value = String(index);
    const time = scene.times[index].toFixed(3);
    find(this.host, "output", HTMLElement).textContent = `frame ${scene.frames[index]} · ${time} s`;
    this.canvas.dataset.marked = scene.points[guilty]?.label ?? "";
  }

  /** @param {number} index */
  seek(index) {
    this.pause();
    this.show({ index: Math.max(0, Math.min(index, this.shot.scene.frames.length - 1)) });
  }

  pause() {
    cancelAnimationFrame(this.playing);
    this.playing = 0;
    find(this.host, "[data-do=play]", HTMLElement).textContent = "Play";
  }

  toggle() {
    if (this.playing) return this.pause();
    const { times } = this.shot.scene;
    const speed = find(this.host, "select", HTMLSelectElement);
    let [time, before] = [times[this.shot.index], performance.now()];
    const tick = () => {
      if (!this.canvas.checkVisibility()) return;
      const now = performance.now();
      time = time > times[times.length - 1] ? times[0] : time + ((now - before) / 1000) * Number(speed.value);
      before = now;
      this.show({ index: lastAtMost(times, time) });
      this.playing = requestAnimationFrame(tick);
    };
    find(this.host, "[data-do=play]", HTMLElement).textContent = "Pause";
    tick();
  }

  wireControls() {
    const { host, shot } = this;
    /** @type {(yaw: number, pitch: number) => () => void} */
    const from = (yaw, pitch) => () => this.show({ yaw, pitch, pan: [0, 0] });
    /** @type {Record<string, () => void>} */
    const actions = {
      play: () => this.toggle(),
      back: () => this.seek(shot.index - 1),
      on: () => this.seek(shot.index + 1),
      front: from(0, 0),
      side: from(Math.PI / 2, 0),
      top: from(0, Math.PI / 2),
      close: () => this.show({ close: !shot.close, zoom: shot.close ? 1 : 4, pan: [0, 0] }),
    };
    for (const button of findAll(host, "[data-do]")) button.onclick = actions[button.dataset.do ?? ""];
    find(host, "[data-do=close]", HTMLElement).hidden = shot.guilty < 0;
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    for (const box of findAll(host, "[type=checkbox]")) {
      box.onchange = () => this.show({ [box.getAttribute("name") ?? ""]: box.matches(":checked") });
    }
    find(host, "label:has([name=ghost]) span", HTMLElement).textContent = shot.scene.ghost;
    find(host, "label:has([name=ghost])", HTMLElement).hidden = !shot.scene.points.some((point) => point.ghost);
    find(host, "label:has([name=colliders])", HTMLElement).hidden = !shot.scene.colliders.length;
    /** @type {Record<string, (() => void) | undefined>} */
    const keys = { " ": actions.play, ArrowLeft: actions.back, ArrowRight: actions.on };
    this.canvas.onkeydown = (event) => {
      if (keys[event.key]) event.preventDefault();
      keys[event.key]?.();
    };
  }

  wirePointer() {
    const { canvas, shot } = this;
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointerleave = () => this.show({ pointer: null });
    canvas.onpointermove = ({ buttons, shiftKey, movementX, movementY, offsetX, offsetY }) => {
      if (!buttons) return this.show({ pointer: [offsetX, offsetY] });
      if (shiftKey) return this.show({ pan: [shot.pan[0] + movementX, shot.pan[1] + movementY] });
      const pitch = Math.max(-Math.PI / 2, Math.min(shot.pitch + movementY / 100, Math.PI / 2));
      this.show({ yaw: shot.yaw - movementX / 100, pitch, pointer: null });
    };
    // A bare wheel scrolls the page until the player has been clicked.
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && document.activeElement !== canvas) return;
      event.preventDefault();
      const zoom = Math.max(0.01, Math.min(shot.zoom * Math.exp(-event.deltaY / 400), 200));
      this.show({ zoom, pan: [(shot.pan[0] * zoom) / shot.zoom, (shot.pan[1] * zoom) / shot.zoom] });
    };
  }
}
