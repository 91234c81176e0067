// Draws avatars' meshes in WebGL. A page may have few contexts and many players, so all share one canvas and copy from it.
import { placeOn } from "./scene.js";

/** @typedef {import("./scene.js").Mesh} SkinnedMesh */

const VERTEX_SHADER = `#version 300 es
uniform mat4 camera;
uniform vec3 extent;
layout(location = 0) in vec3 place;
layout(location = 1) in vec3 paint;
out vec3 seen, colour;
void main() {
  seen = (camera * vec4(place, 1.0)).xyz;
  colour = paint;
  gl_Position = vec4(seen / extent, 1.0);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform bool clipped;
in vec3 seen, colour;
out vec4 pixel;
void main() {
  float light = abs(dot(normalize(cross(dFdx(seen), dFdy(seen))), vec3(-0.3, 0.4, 0.866)));
  pixel = vec4(clipped ? vec3(0.95, 0.05, 0.1) : mix(colour, vec3(0.75), 0.25) * (0.55 + 0.45 * light), 1.0);
}`;

/** @type {{ gl: WebGL2RenderingContext, program: WebGLProgram, buffers: WebGLBuffer[] } | null | undefined} */
let easel;

/** @returns {typeof easel} `null` if the browser has no WebGL 2. */
function newEasel() {
  const gl = document.createElement("canvas").getContext("webgl2");
  if (!gl) return null;
  const program = gl.createProgram();
  [VERTEX_SHADER, FRAGMENT_SHADER].forEach((source, stage) => {
    const shader = gl.createShader(stage ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER);
    if (!shader) return;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  });
  gl.linkProgram(program);
  const buffers = [gl.createBuffer(), gl.createBuffer(), gl.createBuffer()];
  return gl.getProgramParameter(program, gl.LINK_STATUS) ? { gl, program, buffers } : null;
}

/**
 * Where each vertex is on the `index`-th frame.
 * @param {SkinnedMesh} mesh
 * @param {number} index
 * @returns {Float32Array}
 */
function skinned({ unit, positions, joints, weights, bones }, index) {
  const matrices = bones.map(({ pivot, span, tracks }) => {
    const [origin, ...ends] = tracks.map((track) => placeOn(track, index) ?? [Number.NaN, Number.NaN, Number.NaN]);
    return [0, 1, 2].flatMap((row) => {
      const [x, y, z] = ends.map((end) => (end[row] - origin[row]) / span);
      return [x * unit, y * unit, z * unit, origin[row] - x * pivot[0] - y * pivot[1] - z * pivot[2]];
    });
  });
  const places = new Float32Array(positions.length);
  for (let at = 0, first = 0; at < places.length; at += 3, first += 4) {
    const total = weights[first] + weights[first + 1] + weights[first + 2] + weights[first + 3];
    for (let slot = first; slot < first + 4 && weights[slot]; slot++) {
      const [matrix, share] = [matrices[joints[slot]], weights[slot] / total];
      for (let row = 0; row < 3; row++) {
        const along = matrix[4 * row] * positions[at] + matrix[4 * row + 1] * positions[at + 1];
        places[at + row] += share * (along + matrix[4 * row + 2] * positions[at + 2] + matrix[4 * row + 3]);
      }
    }
  }
  return places;
}

/**
 * Paints `meshes` over the whole of `pen`'s canvas. Clipped cloth is inside the body, so it is drawn through it.
 * @param {CanvasRenderingContext2D} pen
 * @param {SkinnedMesh[]} meshes
 * @param {number} index
 * @param {number[]} camera A matrix, by columns, that gives metres to the right of the picture's middle, up, and forward.
 * @param {number[]} extent How many of those metres the picture reaches each way.
 * @returns {boolean} Whether the browser could.
 */
export function paintMeshes(pen, meshes, index, camera, extent) {
  if (easel === undefined || easel?.gl.isContextLost()) easel = newEasel();
  if (!easel) return false;
  const { gl, program, buffers } = easel;
  const { width, height, clientWidth, clientHeight } = pen.canvas;
  Object.assign(gl.canvas, { width, height });
  gl.viewport(0, 0, width, height);
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  gl.useProgram(program);
  gl.uniformMatrix4fv(gl.getUniformLocation(program, "camera"), false, camera);
  gl.uniform3f(gl.getUniformLocation(program, "extent"), extent[0], extent[1], -extent[2]);
  gl.enable(gl.DEPTH_TEST);
  for (const mesh of meshes) {
    [skinned(mesh, index), new Uint8Array(mesh.colours)].forEach((values, slot) => {
      gl.bindBuffer(gl.ARRAY_BUFFER, buffers[slot]);
      gl.bufferData(gl.ARRAY_BUFFER, values, gl.STREAM_DRAW);
      gl.enableVertexAttribArray(slot);
      gl.vertexAttribPointer(slot, 3, slot ? gl.UNSIGNED_BYTE : gl.FLOAT, true, 0, 0);
    });
    const clipped = mesh.clipped[index].flatMap((triangle) => mesh.corners.slice(3 * triangle, 3 * triangle + 3));
    [mesh.corners, clipped].forEach((corners, isClipped) => {
      gl.uniform1i(gl.getUniformLocation(program, "clipped"), isClipped);
      gl.depthFunc(isClipped ? gl.ALWAYS : gl.LESS);
      gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, buffers[2]);
      gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint32Array(corners), gl.STREAM_DRAW);
      gl.drawElements(gl.TRIANGLES, corners.length, gl.UNSIGNED_INT, 0);
    });
  }
  pen.drawImage(gl.canvas, 0, 0, clientWidth, clientHeight);
  return true;
}
