// The landmark picker: two heads seen from the front, and a table of the vertices picked on them.

/**
 * @typedef {{ name: string, positions: number[], triangles: number[], numbers: number[], islands: number[] }} Head
 * @typedef {"template" | "target"} Side
 * @typedef {{ name: string, template?: number, target?: number }} Mark
 */

/** The side of a canvas, in pixels. */
const SIZE = 640;
/** The side of the box that a head's positions fill. */
const BOX = 20000;
/** How far from a click its vertex may be, in pixels. */
const REACH = 80;
const FEWEST_PAIRS = 4;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{ template: Head, target: Head, suggested: [string, number][] }} */
const heads = JSON.parse(byId("heads").textContent ?? "");
/** @type {Mark[]} */
const marks = heads.suggested.map(([name, template]) => ({ name, template }));
while (marks.length < FEWEST_PAIRS) marks.push({ name: "a point of your choice" });
let current = 0;

class HeadView {
  /** @param {Side} side */
  constructor(side) {
    this.side = side;
    this.head = heads[side];
    this.canvas = /** @type {HTMLCanvasElement} */ (byId(side));
    this.image = new ImageData(SIZE, SIZE);
    /** For each pixel, the depth of what it shows, and where that triangle starts in the head's list. */
    this.depths = new Float32Array(SIZE * SIZE);
    this.shown = new Int32Array(SIZE * SIZE);
    /** @type {Set<number>} */
    this.hidden = new Set();
    this.zoom = (0.95 * SIZE) / BOX;
    this.origin = [SIZE / 2, SIZE / 2];
    byId(`${side}-name`).textContent = `The ${side}: ${this.head.name}`;
    this.listen();
    this.render();
  }

  /**
   * A vertex in pixels, with z toward the viewer.
   * @param {number} vertex
   */
  project(vertex) {
    const [x, y, z] = this.head.positions.slice(3 * vertex, 3 * vertex + 3);
    return [this.origin[0] + x * this.zoom, this.origin[1] - y * this.zoom, z * this.zoom];
  }

  render() {
    this.depths.fill(-Infinity);
    this.shown.fill(-1);
    this.image.data.fill(255);
    const { triangles, islands } = this.head;
    for (let start = 0; start < triangles.length; start += 3) {
      if (!this.hidden.has(islands[triangles[start]])) this.fill(start);
    }
    this.draw();
  }

  /**
   * Shades one triangle, with its edges darker if it is large enough to show them.
   * @param {number} start
   */
  fill(start) {
    const [a, b, c] = this.head.triangles.slice(start, start + 3).map((vertex) => this.project(vertex));
    const [u, v] = [b, c].map((corner) => corner.map((value, axis) => value - a[axis]));
    const normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
    const area = normal[2];
    if (area === 0) return;
    const light = 0.35 + (0.65 * Math.abs(-0.3 * normal[0] - 0.4 * normal[1] + 0.86 * area)) / Math.hypot(...normal);
    const heights = [
      [b, c],
      [c, a],
      [a, b],
    ].map(([p, q]) => Math.abs(area) / Math.hypot(p[0] - q[0], p[1] - q[1]));
    const [[left, right], [top, bottom]] = [0, 1].map((axis) => [
      Math.max(0, Math.floor(Math.min(a[axis], b[axis], c[axis]))),
      Math.min(SIZE, Math.max(a[axis], b[axis], c[axis])),
    ]);
    for (let y = top; y < bottom; y++) {
      for (let x = left; x < right; x++) {
        const ofB = ((x + 0.5 - a[0]) * v[1] - (y + 0.5 - a[1]) * v[0]) / area;
        const ofC = ((y + 0.5 - a[1]) * u[0] - (x + 0.5 - a[0]) * u[1]) / area;
        const inset = Math.min((1 - ofB - ofC) * heights[0], ofB * heights[1], ofC * heights[2]);
        const depth = a[2] + ofB * u[2] + ofC * v[2];
        const pixel = y * SIZE + x;
        if (inset < -1e-6 || depth <= this.depths[pixel]) continue;
        this.depths[pixel] = depth;
        this.shown[pixel] = start;
        const shade = inset < 0.5 && Math.abs(area) > 60 ? 0.75 * light : light;
        this.image.data.set([240 * shade, 218 * shade, 200 * shade], 4 * pixel);
      }
    }
  }

  draw() {
    const pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    pen.putImageData(this.image, 0, 0);
    pen.font = "bold 14px system-ui, sans-serif";
    marks.forEach((mark, index) => {
      const vertex = mark[this.side];
      if (vertex === undefined) return;
      const [x, y] = this.project(vertex);
      pen.fillStyle = index === current ? "#cf222e" : "#0550ae";
      pen.beginPath();
      pen.arc(x, y, index === current ? 6 : 3.5, 0, 2 * Math.PI);
      pen.fill();
      pen.fillText(String(index + 1), x + 7, y - 5);
    });
  }

  /**
   * The vertex nearest to a pixel, of those that nothing hides.
   * @param {number[]} at
   */
  pick(at) {
    let [best, nearest] = [-1, REACH];
    const starts = [...new Set(this.shown)].filter((start) => start >= 0);
    for (const vertex of new Set(starts.flatMap((start) => this.head.triangles.slice(start, start + 3)))) {
      const [x, y, z] = this.project(vertex);
      const distance = Math.hypot(x - at[0], y - at[1]);
      // A pixel's depth is that of its centre, so a slope needs some allowance.
      if (distance < nearest && this.depths[Math.floor(y) * SIZE + Math.floor(x)] < z + 3) {
        [best, nearest] = [vertex, distance];
      }
    }
    return best < 0 ? undefined : best;
  }

  /** @param {MouseEvent} event */
  pixelOf(event) {
    return [event.offsetX, event.offsetY].map((offset) => (offset * SIZE) / this.canvas.clientWidth);
  }

  /** @param {MouseEvent} event */
  click(event) {
    const at = this.pixelOf(event);
    if (event.shiftKey) {
      const start = this.shown[Math.floor(at[1]) * SIZE + Math.floor(at[0])];
      if (start >= 0) this.hidden.add(this.head.islands[this.head.triangles[start]]);
      this.render();
      return;
    }
    const vertex = this.pick(at);
    if (vertex === undefined) return;
    marks[current][this.side] = vertex;
    if (this.side === "target" && isWhole(marks[current])) current = Math.min(current + 1, marks.length - 1);
    refresh();
  }

  listen() {
    let dragged = 0;
    this.canvas.addEventListener("pointerdown", () => {
      dragged = 0;
    });
    this.canvas.addEventListener("pointermove", (event) => {
      if (event.buttons !== 1) return;
      const by = [event.movementX, event.movementY].map((step) => (step * SIZE) / this.canvas.clientWidth);
      dragged += Math.hypot(...by);
      if (dragged < 4) return;
      this.origin = this.origin.map((value, axis) => value + by[axis]);
      this.render();
    });
    this.canvas.addEventListener("click", (event) => {
      if (dragged < 4) this.click(event);
    });
    this.canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const [at, factor] = [this.pixelOf(event), event.deltaY < 0 ? 1.25 : 0.8];
      this.origin = this.origin.map((value, axis) => at[axis] + (value - at[axis]) * factor);
      this.zoom *= factor;
      this.render();
    });
  }
}

/** @param {Mark} mark */
function isWhole(mark) {
  return mark.template !== undefined && mark.target !== undefined;
}

/**
 * The numbers that a mark's vertices have in their files.
 * @param {Mark} mark
 */
function numbersOf(mark) {
  return views.map(({ side, head }) => String(head.numbers[mark[side] ?? -1] ?? ""));
}

/**
 * @param {string} text
 * @param {() => void} act
 */
function button(text, act) {
  const made = Object.assign(document.createElement("button"), { type: "button", textContent: text });
  made.addEventListener("click", () => {
    act();
    refresh();
  });
  return made;
}

function refresh() {
  const rows = marks.map((mark, index) => {
    const row = document.createElement("tr");
    row.setAttribute("aria-current", String(index === current));
    const choose = button(`${index + 1}. ${mark.name}`, () => {
      current = index;
    });
    const clear = button("Clear", () => {
      mark.target = undefined;
    });
    for (const content of [choose, ...numbersOf(mark), clear]) row.insertCell().append(content);
    return row;
  });
  byId("rows").replaceChildren(...rows);
  const pairs = marks.filter(isWhole).length;
  byId("save").toggleAttribute("disabled", pairs < FEWEST_PAIRS);
  byId("status").textContent =
    pairs < FEWEST_PAIRS
      ? `${pairs} of at least ${FEWEST_PAIRS} pairs.`
      : `${pairs} pairs. Save them, and run the transfer again with --landmarks landmarks.csv.`;
  for (const view of views) view.draw();
}

const views = [new HeadView("template"), new HeadView("target")];
byId("add").addEventListener("click", () => {
  current = marks.push({ name: "a point of your choice" }) - 1;
  refresh();
});
byId("show").addEventListener("click", () => {
  for (const view of views) {
    view.hidden.clear();
    view.render();
  }
});
byId("save").addEventListener("click", () => {
  const lines = ["template,target", ...marks.filter(isWhole).map((mark) => numbersOf(mark).join(","))];
  const href = URL.createObjectURL(new Blob([`${lines.join("\n")}\n`], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "landmarks.csv" }).click();
});
refresh();

export {};
