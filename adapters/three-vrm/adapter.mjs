// Runs springlab's plans in three-vrm, with no display. docs/engines.md describes the protocol.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { format } from "node:util";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/**
 * @typedef {import("three").Object3D} Node
 * @typedef {import("@pixiv/three-vrm").VRMSpringBoneManager} Springs
 * @typedef {{ scene: Node, nodes: Node[], reported: Node[], springs?: Springs }} Avatar
 * @typedef {{ translation?: number[], rotation?: number[], scale?: number[] }} Pose
 * @typedef {{ node: number, stiffness: number, drag: number, gravity: number, radius: number }} Scalars
 * @typedef {Scalars & { gravity_direction: number[] }} Joint
 * @typedef {{ dt: number, reset: boolean, root: Pose, nodes: (Pose & { node: number })[], joints?: Joint[] }} Step
 */

/** @type {string[]} */
const warnings = [];
console.warn = (...parts) => warnings.push(format(...parts));
console.log = console.error;
// three reads data URIs through a loader that expects a browser.
Object.assign(globalThis, { ProgressEvent: class {}, self: globalThis });

/** @type {(request: { file: string, report: number[] }) => Promise<Avatar>} */
async function load({ file, report }) {
  const loader = new GLTFLoader();
  loader.register(() => ({ name: "no images", loadTexture: async () => new Texture() }));
  loader.register((parser) => new VRMLoaderPlugin(parser));
  const { scene, parser, userData } = await loader.parseAsync(new Uint8Array(readFileSync(file)).buffer, "");
  const nodes = await parser.getDependencies("node");
  return { scene, nodes, reported: report.map((node) => nodes[node]), springs: userData.vrmSpringBoneManager };
}

/** @type {(node: Node, pose: Pose) => void} */
function place(node, { translation, rotation, scale }) {
  if (translation) node.position.fromArray(translation);
  if (rotation) node.quaternion.fromArray(rotation);
  if (scale) node.scale.fromArray(scale);
  // Spring joints do not update their matrices by themselves.
  if (!node.matrixAutoUpdate) node.updateMatrix();
}

/** @type {(avatar: Avatar, request: Step) => object} */
function step({ scene, nodes, reported, springs }, request) {
  place(scene, request.root);
  for (const pose of request.nodes) place(nodes[pose.node], pose);
  for (const { node, stiffness, drag, gravity, gravity_direction, radius } of request.joints ?? []) {
    for (const { settings } of [...(springs?.joints ?? [])].filter((joint) => joint.bone === nodes[node])) {
      Object.assign(settings, { stiffness, dragForce: drag, gravityPower: gravity, hitRadius: radius });
      settings.gravityDir = new Vector3().fromArray(gravity_direction);
    }
  }
  if (request.reset) {
    scene.updateMatrixWorld();
    springs?.reset();
  } else {
    springs?.update(request.dt);
  }
  // As in an application, world matrices are brought up to date after the update, when the frame is drawn.
  scene.updateMatrixWorld();
  return {
    positions: reported.map((node) => node.matrixWorld.elements.slice(12, 15)),
    rotations: reported.map((node) => node.quaternion.toArray()),
    substeps: request.reset || request.dt <= 0 ? 0 : 1,
  };
}

/** @type {(message: object) => boolean} */
const say = (message) => process.stdout.write(`${JSON.stringify(message)}\n`);

const manifest = new URL("../package.json", import.meta.resolve("@pixiv/three-vrm"));
const { version } = JSON.parse(readFileSync(manifest, "utf8"));
const supports = ["vrm0", "bare_files", "colliders", "extended_colliders", "center", "scale", "set_joints"];
say({ protocol: 1, name: `three-vrm ${version}`, supports });

/** @type {Avatar | undefined} */
let avatar;
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  try {
    if (request.op === "load") avatar = await load(request);
    const state = request.op === "step" && avatar ? step(avatar, request) : {};
    say({ id: request.id, ...state, warnings: warnings.splice(0) });
  } catch (error) {
    console.error(error);
    say({ id: request.id, error: String(error) });
  }
}
