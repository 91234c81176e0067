// Times three-vrm's spring update alone, for `springlab bench`, which gives the job on standard input.
import { readFileSync } from "node:fs";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { Texture } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/**
 * @typedef {{ node: number, translation: number[], rotation: number[] }} Pose
 * @type {{ file: string, dt: number, seconds: number, frames: Pose[][] }}
 */
const { file, dt, seconds, frames } = JSON.parse(readFileSync(0, "utf8"));

Object.assign(globalThis, { ProgressEvent: class {}, self: globalThis });
const loader = new GLTFLoader();
loader.register(() => ({ name: "no images", loadTexture: async () => new Texture() }));
loader.register((parser) => new VRMLoaderPlugin(parser));
const { scene, parser, userData } = await loader.parseAsync(new Uint8Array(readFileSync(file)).buffer, "");
/** @type {import("three").Object3D[]} */
const nodes = await parser.getDependencies("node");
/** @type {import("@pixiv/three-vrm").VRMSpringBoneManager} */
const springs = userData.vrmSpringBoneManager;

/** @type {(poses: Pose[]) => number} */
function timedStep(poses) {
  for (const { node, translation, rotation } of poses) {
    nodes[node].position.fromArray(translation);
    nodes[node].quaternion.fromArray(rotation);
  }
  const start = performance.now();
  springs.update(dt);
  const elapsed = performance.now() - start;
  scene.updateMatrixWorld();
  return elapsed;
}

// The first pass lets the compiler warm up.
frames.forEach(timedStep);
/** @type {(values: number[]) => number} */
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
/** @type {number[]} The seconds of a step, in each pass. */
const passes = [];
for (const end = performance.now() + 1000 * seconds; passes.length < 5 || performance.now() < end; ) {
  passes.push(median(frames.map(timedStep)) / 1000);
}
console.log(JSON.stringify([Math.min(...passes), median(passes), Math.max(...passes)]));
