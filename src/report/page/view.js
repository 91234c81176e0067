// Draws one frame of a scene. The projection is orthographic, so that lengths and gaps can be judged by eye.

import { lengthInWords, themeColour } from "./dom.js";
import { paintMeshes } from "./mesh.js";
import { placeOn } from "./scene.js";

/** @typedef {import("./scene.js").Vector} Place */
/** @typedef {[number, number]} Spot A position on the canvas. */
/** @typedef {{ canvas: HTMLCanvasElement, spot: Spot, reach: number }} Pointer It names a point within `reach` pixels. */
/**
 * @typedef {object} Shot
 * @property {import("./scene.js").Scene} scene
 * @property {number} index The position of the frame among the scene's.
 * @property {import("./camera.js").Camera} camera
 * @property {{ target: Place, radius: number }} framed Where in the world the camera looks, and how far around it.
 * @property {{ bone?: string, collider?: string, chain?: string, passed?: string }} marked What is to blame. With
 *   `passed`, it is only the worst of a check that passed.
 * @property {import("./scene.js").Ghost | null} ghost
 * @property {boolean} colliders
 * @property {boolean} mesh
 * @property {Pointer | null} pointer
 */

/** @type {(a: Place, b: Place, times: number) => Place} */
const plus = (a, b, times) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];
/** @type {(a: Place, b: Place) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Place, b: Place) => Place} */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Place) => Place} */
const unit = (a) => plus([0, 0, 0], a, 1 / (Math.hypot(...a) || 1));

/** The corners of a limit's outline. */
const EDGE_POINTS = 32;

/**
 * The direction, in limit space, that lies `share` of the way round a limit's edge.
 * @param {number} angle
 * @param {number | null} yaw
 * @param {number} share
 * @returns {Place}
 */
function limitEdge(angle, yaw, share) {
  const [across, along] = [Math.cos(2 * Math.PI * share), Math.sin(2 * Math.PI * share)];
  if (yaw === null) return [Math.sin(angle) * across, Math.cos(angle), Math.sin(angle) * along];
  // Pitch and yaw are bounded apart, so the edge is a rectangle in them, which starts at a corner.
  const side = Math.max(Math.abs(across + along), Math.abs(across - along));
  const [pitch, tilt] = [(angle * (across + along)) / side, (yaw * (across - along)) / side];
  return [Math.sin(tilt), Math.cos(tilt) * Math.cos(pitch), Math.cos(tilt) * Math.sin(pitch)];
}

export class View {
  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Shot} shot
   */
  constructor(pen, shot) {
    const { canvas } = pen;
    const { scene, index, framed, marked, camera } = shot;
    const { yaw, pitch } = camera;
    this.pen = pen;
    this.shot = shot;
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    const side = Math.min(this.width, this.height);
    this.pixelsPerMetre = (0.47 * side * camera.zoom) / framed.radius;
    /** @type {Spot} */
    this.middle = [this.width / 2 + camera.pan[0] * side, this.height / 2 + camera.pan[1] * side];
    this.guilty = scene.points.findIndex((point) => point.label === marked.bone);
    this.blame = marked.passed === undefined ? "red" : "ink";
    /** @type {Place} */
    this.right = [Math.cos(yaw), 0, -Math.sin(yaw)];
    /** @type {Place} */
    this.up = [-Math.sin(pitch) * Math.sin(yaw), Math.cos(pitch), -Math.sin(pitch) * Math.cos(yaw)];
    /** @type {Place} */
    this.centre =
      (camera.close && placeOn(scene.points[this.guilty]?.path, index)) ||
      plus(framed.target, scene.targets[index], -1);
  }

  /** Draws the frame, and says on the canvas what it has marked and named. */
  draw() {
    const { pen, shot } = this;
    pen.canvas.width = this.width * devicePixelRatio;
    pen.canvas.height = this.height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineCap = pen.lineJoin = "round";
    pen.font = "12px system-ui, sans-serif";
    this.floor();
    const isDressed = shot.mesh && this.meshes();
    if (shot.colliders) for (const collider of shot.scene.colliders) this.collider(collider, "green", 1);
    if (shot.colliders) this.paint("orange", 1, () => this.limits(), { alpha: 0.5 });
    const { points, colliders } = shot.scene;
    const paths = points.map((point) => point.path);
    if (!isDressed) this.paint("faint", 3.5, () => this.links(paths, (point) => point.skeleton), { alpha: 0.6 });
    if (shot.ghost && !(isDressed && shot.ghost.label === "rigid-follow")) this.ghost(shot.ghost);
    this.paint("blue", isDressed ? 0.8 : 1.8, () => this.links(paths, (point) => !point.skeleton));
    this.joints();
    const { chain } = shot.marked;
    if (chain) this.paint(this.blame, 2.6, () => this.links(paths, (point) => point.chain === chain));
    const blamed = colliders.find((collider) => collider.name === shot.marked.collider);
    if (blamed) this.pickOut(blamed);
    this.compass();
    this.callOut(this.guilty, this.blame);
    const hovered = this.hovered();
    if (hovered !== this.guilty) this.callOut(hovered, "ink");
    const [marked, named] = [this.guilty, hovered].map((which) => points[which]?.label ?? "");
    Object.assign(pen.canvas.dataset, { marked, named, collider: blamed?.name ?? "", ghost: shot.ghost?.label ?? "" });
    pen.canvas.dataset.mesh = String(isDressed);
  }

  /** @returns {boolean} Whether there is a mesh, and it could be drawn. */
  meshes() {
    const { scene, index } = this.shot;
    if (!scene.meshes) return false;
    const axes = [this.right, this.up, cross(this.right, this.up)];
    const pan = [this.middle[0] - this.width / 2, this.height / 2 - this.middle[1], 0];
    const shift = axes.map((axis, row) => pan[row] / this.pixelsPerMetre - dot(axis, this.centre));
    const camera = [0, 1, 2].flatMap((column) => [...axes.map((axis) => axis[column]), 0]).concat(shift, 1);
    const extent = [this.width, this.height].map((pixels) => pixels / 2 / this.pixelsPerMetre);
    if (paintMeshes(this.pen, scene.meshes, index, camera, [...extent, 8 * scene.radius])) return true;
    this.write("This browser has no WebGL 2, so the mesh is not drawn", [8, 72], "faint");
    return false;
  }

  /** @returns {boolean} Whether there is a marked point, and it lies outside the picture. */
  losesMarked() {
    const spot = this.spotOn(this.shot.scene.points[this.guilty]?.path);
    return !!spot && !this.shows(spot);
  }

  /**
   * @param {Spot} spot
   * @returns {boolean}
   */
  shows([x, y]) {
    return x >= 0 && y >= 0 && x <= this.width && y <= this.height;
  }

  /**
   * @param {Place} place
   * @returns {Spot}
   */
  spot(place) {
    const offset = plus(place, this.centre, -1);
    return [
      this.middle[0] + dot(offset, this.right) * this.pixelsPerMetre,
      this.middle[1] - dot(offset, this.up) * this.pixelsPerMetre,
    ];
  }

  /**
   * @param {import("./scene.js").Track | null} track
   * @returns {Spot | null}
   */
  spotOn(track) {
    const place = placeOn(track, this.shot.index);
    return place && this.spot(place);
  }

  /**
   * Strokes, and perhaps fills, whatever `trace` adds to the path.
   * @param {string} colour
   * @param {number} width
   * @param {() => void} trace
   * @param {{ alpha?: number, fill?: number, dashes?: number[] }} [style]
   */
  paint(colour, width, trace, { alpha = 1, fill = 0, dashes = [] } = {}) {
    const { pen } = this;
    pen.strokeStyle = pen.fillStyle = themeColour(pen.canvas, colour);
    pen.lineWidth = width;
    pen.setLineDash(dashes);
    pen.beginPath();
    trace();
    pen.globalAlpha = fill;
    if (fill) pen.fill();
    pen.globalAlpha = alpha;
    pen.stroke();
    pen.globalAlpha = 1;
  }

  /**
   * @param {Spot | null} from
   * @param {Spot | null} to
   */
  line(from, to) {
    if (!from || !to) return;
    this.pen.moveTo(...from);
    this.pen.lineTo(...to);
  }

  /**
   * @param {Spot | null} centre
   * @param {number} radius
   */
  circle(centre, radius) {
    if (!centre || radius <= 0) return;
    this.pen.moveTo(centre[0] + radius, centre[1]);
    this.pen.arc(...centre, radius, 0, 2 * Math.PI);
  }

  /**
   * @param {string} text
   * @param {Spot} at
   * @param {string} colour
   */
  write(text, [x, y], colour) {
    const { pen } = this;
    const left = Math.max(4, Math.min(x, this.width - pen.measureText(text).width - 4));
    const base = Math.max(14, Math.min(y, this.height - 6));
    pen.setLineDash([]);
    pen.lineWidth = 4;
    pen.strokeStyle = themeColour(pen.canvas, "paper");
    pen.strokeText(text, left, base);
    pen.fillStyle = themeColour(pen.canvas, colour);
    pen.fillText(text, left, base);
  }

  /**
   * @param {Place} centre
   * @param {Place} u
   * @param {Place} v
   * @param {number} step
   */
  grid(centre, u, v, step) {
    /** @type {(a: number, b: number) => Spot} */
    const at = (a, b) => this.spot(plus(plus(centre, u, a * step), v, b * step));
    for (let n = -4; n <= 4; n++) {
      this.line(at(n, -4), at(n, 4));
      this.line(at(-4, n), at(4, n));
    }
  }

  /** A level grid under the rig. It is fixed in the world, so it shows the travel that the camera follows. */
  floor() {
    const { targets, radius, floor } = this.shot.scene;
    const [x, y, z] = targets[this.shot.index];
    const step = radius / 4;
    this.paint("grid", 1, () => this.grid([-(x % step), floor - y, -(z % step)], [1, 0, 0], [0, 0, 1], step));
  }

  /**
   * @param {import("./scene.js").Collider} collider
   * @param {string} colour
   * @param {number} width
   */
  collider(collider, colour, width) {
    const { index } = this.shot;
    const from = placeOn(collider.from, index);
    if (!from) return;
    const to = placeOn(collider.to, index) ?? from;
    const radius = Math.max(0, collider.radii[index] * this.pixelsPerMetre);
    const trace = () => (collider.plane ? this.plane(from, to) : this.capsule(from, to, radius));
    this.paint(
      colour,
      width,
      trace,
      collider.inside ? { dashes: [2, 4] } : { alpha: 0.55 * width, fill: 0.06 * width },
    );
  }

  /** @param {import("./scene.js").Collider} collider */
  pickOut(collider) {
    this.collider(collider, "violet", 1.8);
    this.write(`collider ${collider.name}`, [8, 36], "violet");
  }

  /** The edge of each joint limit, at the length of its link, with four spokes from the joint. */
  limits() {
    const { scene, index } = this.shot;
    for (const { point, angle, yaw, axes } of scene.limits ?? []) {
      const [head, xEnd, yEnd] = [scene.points[point].path, ...axes].map((track) => placeOn(track, index));
      if (!head || !xEnd || !yEnd) continue;
      const [x, y] = [plus(xEnd, head, -1), plus(yEnd, head, -1)];
      const z = cross(unit(x), y);
      const edge = Array.from({ length: EDGE_POINTS + 1 }, (_, step) => {
        const [a, b, c] = limitEdge(angle, yaw, step / EDGE_POINTS);
        return this.spot(plus(plus(plus(head, x, a), y, b), z, c));
      });
      edge.slice(1).forEach((spot, step) => {
        this.line(edge[step], spot);
        if (step % (EDGE_POINTS / 4) === 0) this.line(this.spot(head), edge[step]);
      });
    }
  }

  /**
   * @param {Place} point
   * @param {Place} above
   */
  plane(point, above) {
    const normal = unit(plus(above, point, -1));
    const u = unit(cross(normal, Math.abs(normal[1]) < 0.9 ? [0, 1, 0] : [0, 0, 1]));
    const nearest = plus([0, 0, 0], normal, dot(point, normal));
    const step = this.shot.scene.radius / 4;
    this.grid(nearest, u, cross(normal, u), step);
    this.line(this.spot(nearest), this.spot(plus(nearest, normal, step)));
  }

  /**
   * @param {Place} from
   * @param {Place} to
   * @param {number} radius In pixels.
   */
  capsule(from, to, radius) {
    const [a, b] = [this.spot(from), this.spot(to)];
    const side = Math.atan2(b[1] - a[1], b[0] - a[0]) + Math.PI / 2;
    this.pen.arc(...a, radius, side, side + Math.PI);
    this.pen.arc(...b, radius, side + Math.PI, side);
    this.pen.closePath();
  }

  /**
   * Joins each of the `chosen` points to its parent.
   * @param {(import("./scene.js").Track | null)[]} tracks One for each point.
   * @param {(point: import("./scene.js").Point) => boolean} chosen
   */
  links(tracks, chosen) {
    this.shot.scene.points.forEach((point, at) => {
      if (point.parent !== null && chosen(point)) this.line(this.spotOn(tracks[point.parent]), this.spotOn(tracks[at]));
    });
  }

  /**
   * The rigid-follow pose is background; another trajectory is what the reader came to see.
   * @param {import("./scene.js").Ghost} ghost
   */
  ghost({ label, tracks }) {
    const trace = () => this.links(tracks, () => true);
    if (label === "rigid-follow") return this.paint("faint", 1, trace, { dashes: [4, 4], alpha: 0.7 });
    this.paint("amber", 1.6, trace, { dashes: [5, 4] });
    this.paint("amber", 2, () => this.circle(this.spotOn(tracks[this.guilty]), 5));
  }

  joints() {
    const { scene, index, colliders } = this.shot;
    const joints = scene.points.filter((point) => !point.skeleton);
    const size = joints.length > 60 && this.shot.camera.zoom < 2 ? 1.1 : 2.2;
    const dots = () => {
      for (const joint of joints) this.circle(this.spotOn(joint.path), size);
    };
    const reach = () => {
      for (const joint of joints) this.circle(this.spotOn(joint.path), joint.radius * this.pixelsPerMetre);
    };
    const diamonds = () => {
      for (const joint of joints) if (joint.contacts.includes(index)) this.diamond(this.spotOn(joint.path), size + 2);
    };
    this.paint("blue", 1, dots, { fill: 1 });
    if (colliders && size > 2) this.paint("blue", 1, reach, { alpha: 0.3 });
    this.paint("orange", 1, diamonds, { fill: 1 });
  }

  /**
   * @param {Spot | null} centre
   * @param {number} size
   */
  diamond(centre, size) {
    if (!centre) return;
    const [x, y] = centre;
    this.line([x - size, y], [x, y - size]);
    this.pen.lineTo(x + size, y);
    this.pen.lineTo(x, y + size);
    this.pen.closePath();
  }

  /** The world's axes, a scale bar, and this frame's events. */
  compass() {
    const base = this.height - 30;
    ["X", "Y", "Z"].forEach((name, axis) => {
      const [x, y] = [this.right[axis] * 20, -this.up[axis] * 20];
      this.paint("faint", 1.2, () => this.line([34, base], [34 + x, base + y]));
      if (Math.hypot(x, y) > 4) this.write(name, [30 + x * 1.35, base + 4 + y * 1.35], "faint");
    });
    const metres = 10 ** Math.floor(Math.log10(160 / this.pixelsPerMetre));
    const right = this.width - 12;
    this.paint("faint", 2, () => this.line([right - metres * this.pixelsPerMetre, base + 18], [right, base + 18]));
    this.write(lengthInWords(metres), [right - this.pen.measureText(lengthInWords(metres)).width, base + 11], "faint");
    const { scene, index } = this.shot;
    const since = scene.frames[index - 1] ?? -1;
    const events = scene.marks.filter(({ frame }) => frame > since && frame <= scene.frames[index]);
    this.write(events.map((event) => event.label).join(", "), [this.width, 54], "ink");
  }

  /** @returns {number} The point under the pointer, or -1. */
  hovered() {
    const { pointer, scene } = this.shot;
    if (pointer?.canvas !== this.pen.canvas) return -1;
    const distances = scene.points.map((point) => {
      const spot = this.spotOn(point.path);
      return spot ? Math.hypot(spot[0] - pointer.spot[0], spot[1] - pointer.spot[1]) : Infinity;
    });
    return distances.indexOf(distances.reduce((least, distance) => Math.min(least, distance), pointer.reach));
  }

  /**
   * Rings a point and names it. One that is out of view or not finite is named too.
   * @param {number} which
   * @param {string} colour
   */
  callOut(which, colour) {
    const { scene, index, ghost } = this.shot;
    const point = scene.points[which];
    if (!point) return;
    const [place, counterpart] = [placeOn(point.path, index), placeOn(ghost?.tracks[which] ?? null, index)];
    if (!place) return this.write(`${point.label} is not finite on this frame`, [8, 18], colour);
    const [x, y] = this.spot(place);
    this.paint(colour, 2.2, () => this.circle([x, y], 8));
    const apart = counterpart ? Math.hypot(...plus(place, counterpart, -1)) : 0;
    // Positions are rounded, so a small gap would be shown with false digits.
    const other = ghost?.label.split("/").pop()?.split(" (")[0];
    const gap = apart > 20 * scene.quantum ? `, ${lengthInWords(apart, 2)} from ${other}` : "";
    const hidden = this.shows([x, y]) ? "" : " (out of view)";
    if (which !== this.guilty) return this.write(point.label + gap, [x + 12, y - 12], colour);
    // The marked point is always named, so its name stands clear of the rig.
    this.paint(colour, 1, () => this.line([30, this.shot.marked.collider ? 42 : 24], [x - 5, y - 6]), { alpha: 0.5 });
    this.write(point.label + gap + hidden, [8, 18], colour);
  }
}
