// Reads a scene as `scene/packed.rs` writes it.

import { unpack } from "./dom.js";

/** @typedef {[number, number, number]} Vector */
/** @typedef {(number | null)[]} Track Every x, then every y, then every z. */
/**
 * @typedef {object} Point
 * @property {string} label
 * @property {string} [chain]
 * @property {boolean} skeleton
 * @property {number | null} parent
 * @property {number} radius
 * @property {Track} path
 * @property {Track | null} ghost
 * @property {number[]} contacts
 */
/**
 * @typedef {object} Collider
 * @property {string} name
 * @property {boolean} plane
 * @property {boolean} inside
 * @property {Track} from
 * @property {Track | null} to
 * @property {number[]} radii
 */
/**
 * @typedef {object} Limit
 * @property {number} point The point whose link it limits.
 * @property {number} angle A cone's or hinge's angle, or a pitch, in radians.
 * @property {number | null} yaw A cone has none.
 * @property {Track[]} axes The ends of limit space's X and Y axes.
 */
/** @typedef {{ label: string, tracks: (Track | null)[] }} Ghost Another run's track for each point. */
/**
 * @typedef {object} Mesh Its lists are flat: three numbers to a position or colour, and four joints and weights to a vertex.
 * @property {number} unit The size of a position's unit.
 * @property {number[]} positions
 * @property {number[]} colours
 * @property {number[]} joints Indices into `bones`.
 * @property {number[]} weights
 * @property {number[]} corners
 * @property {{ pivot: Vector, span: number, tracks: Track[] }[]} bones Where each takes its pivot, and the points that lie
 *   `span` from that along the axes.
 * @property {number[][]} clipped On each frame, the triangles that clip.
 */
/**
 * @typedef {object} Scene
 * @property {number} format
 * @property {number[]} frames
 * @property {number[]} times
 * @property {Vector[]} targets Where the camera looks. Tracks are relative to it.
 * @property {number} radius
 * @property {number} floor
 * @property {number} quantum
 * @property {string | null} ghost
 * @property {{ frame: number, label: string }[]} marks
 * @property {Point[]} points
 * @property {Collider[]} colliders
 * @property {Limit[]} [limits]
 * @property {Mesh[]} [meshes]
 * @property {Ghost[]} [others] What single checks and findings compare the run with.
 */

/**
 * Unpacks the scene that the element `id` holds, with its tracks in metres.
 * @param {string} id
 * @returns {Promise<Scene>}
 */
export async function loadScene(id) {
  /** @type {Scene} */
  const scene = JSON.parse(await unpack(document.getElementById(id)?.textContent ?? "", "gzip"));
  if (scene.format !== 1) throw new Error(`it has format ${scene.format}, which this page does not read`);
  const tracks = [
    ...scene.points.flatMap((point) => [point.path, point.ghost]),
    ...scene.colliders.flatMap((collider) => [collider.from, collider.to]),
    ...(scene.limits ?? []).flatMap((limit) => limit.axes),
    ...(scene.meshes ?? []).flatMap((mesh) => mesh.bones.flatMap((bone) => bone.tracks)),
    ...(scene.others ?? []).flatMap((other) => other.tracks),
  ];
  for (const track of tracks) {
    let sum = 0;
    track?.forEach((change, at) => {
      if (at % scene.frames.length === 0) sum = 0;
      if (change === null) return;
      sum += change;
      track[at] = sum * scene.quantum;
    });
  }
  return scene;
}

/**
 * The ghost with this label, or else the scene's own.
 * @param {Scene} scene
 * @param {string} [label]
 * @returns {Ghost | null}
 */
export function ghostOf(scene, label) {
  const own = { label: scene.ghost ?? "", tracks: scene.points.map((point) => point.ghost) };
  return scene.others?.find((other) => other.label === label) ?? (own.tracks.some(Boolean) ? own : null);
}

/**
 * A track's position on the `index`-th frame; `null` where it is absent or not finite.
 * @param {Track | null} track
 * @param {number} index
 * @returns {Vector | null}
 */
export function placeOn(track, index) {
  if (!track) return null;
  const frames = track.length / 3;
  const [x, y, z] = [track[index], track[frames + index], track[2 * frames + index]];
  return x === null || y === null || z === null ? null : [x, y, z];
}

/**
 * The position of the one of `values` that is nearest to `value`.
 * @param {number[]} values
 * @param {number} value
 * @returns {number}
 */
export function nearestTo(values, value) {
  return values.reduce((best, other, at) => (Math.abs(other - value) < Math.abs(values[best] - value) ? at : best), 0);
}
