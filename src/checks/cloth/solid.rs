//! A body in one pose, which says whether a point is inside it and how deep.
//!
//! Six rays leave the point along the world's axes. Each adds 1 for a triangle met from behind, and subtracts 1 for one
//! met from the front. The point is inside if at least five sums are above zero, so one hole in the body does no harm.

use glam::{Vec2, Vec3};

/// The cells along the longest side of a body's box.
const MOST_CELLS: usize = 128;
/// Cells are made larger until a triangle lies in no more than this many, on average.
const CELLS_PER_TRIANGLE: usize = 48;

/// Triangles, filed by where they lie as seen along each axis.
pub struct Solid {
    triangles: Vec<[Vec3; 3]>,
    boxes: Vec<[Vec3; 2]>,
    low: Vec3,
    cells_per_metre: f32,
    cells: [usize; 3],
    views: [AxisView; 3],
}

#[derive(Default)]
struct AxisView {
    /// Where each cell's triangles start in `members`, and then where the last cell's end.
    starts: Vec<u32>,
    members: Vec<u32>,
    /// How far along the axis each cell's triangles reach, down and up.
    reaches: Vec<[f32; 2]>,
}

/// The two other axes, in the order that makes a triangle anticlockwise if it faces along `axis`.
fn across(axis: usize) -> [usize; 2] {
    [(axis + 1) % 3, (axis + 2) % 3]
}

impl Solid {
    /// Files these `triangles`.
    pub fn new(triangles: Vec<[Vec3; 3]>) -> Self {
        let boxes: Vec<_> = triangles.iter().map(|&[a, b, c]| [a.min(b).min(c), a.max(b).max(c)]).collect();
        let whole = |[low, high]: [Vec3; 2], [from, to]: &[Vec3; 2]| [low.min(*from), high.max(*to)];
        let [low, high] = boxes.iter().fold([Vec3::INFINITY, Vec3::NEG_INFINITY], whole);
        let mut solid = Self { triangles, boxes, low, cells_per_metre: 0.0, cells: [1; 3], views: Default::default() };
        let mut covered = Vec::new();
        for longest in std::iter::successors(Some(MOST_CELLS), |&cells| (cells > 1).then_some(cells / 2)) {
            solid.cells_per_metre = longest as f32 / (high - low).max_element();
            solid.cells =
                (high - low).to_array().map(|side| ((side * solid.cells_per_metre) as usize).min(longest) + 1);
            covered = solid.boxes.iter().map(|corners| corners.map(|corner| solid.cell(corner))).collect();
            let entries = |[from, to]: &[[usize; 3]; 2]| {
                let [x, y, z] = [0, 1, 2].map(|axis| (to[axis] + 1).saturating_sub(from[axis]));
                x * y + y * z + z * x
            };
            if covered.iter().map(entries).sum::<usize>() <= 3 * CELLS_PER_TRIANGLE * covered.len() {
                break;
            }
        }
        solid.views = [0, 1, 2].map(|axis| solid.view(axis, &covered));
        solid
    }

    /// The cell that holds `point`, or the nearest one.
    fn cell(&self, point: Vec3) -> [usize; 3] {
        let scaled = ((point - self.low) * self.cells_per_metre).to_array();
        std::array::from_fn(|axis| (scaled[axis] as u32 as usize).min(self.cells[axis] - 1))
    }

    fn view(&self, axis: usize, covered: &[[[usize; 3]; 2]]) -> AxisView {
        let [u, v] = across(axis);
        let (columns, count) = (self.cells[u], self.cells[u] * self.cells[v]);
        let (mut starts, mut reaches) = (vec![0_u32; count + 1], vec![[f32::INFINITY, f32::NEG_INFINITY]; count]);
        for ([from, to], [low, high]) in covered.iter().zip(&self.boxes) {
            let (low, high) = (low[axis], high[axis]);
            for row in from[v]..to[v] + 1 {
                for cell in row * columns + from[u]..row * columns + to[u] + 1 {
                    starts[cell] += 1;
                    let [down, up] = reaches[cell];
                    reaches[cell] = [if low < down { low } else { down }, if high > up { high } else { up }];
                }
            }
        }
        // Each start begins at its cell's end, and is counted down as the cell is filled.
        (1..=count).for_each(|cell| starts[cell] += starts[cell - 1]);
        let mut members = vec![0; starts[count] as usize];
        for (triangle, [from, to]) in covered.iter().enumerate() {
            for row in from[v]..to[v] + 1 {
                for start in &mut starts[row * columns + from[u]..row * columns + to[u] + 1] {
                    *start -= 1;
                    members[*start as usize] = triangle as u32;
                }
            }
        }
        AxisView { starts, members, reaches }
    }

    /// If `point` is inside, the distance to the first triangle that a ray meets, which its depth cannot exceed.
    pub fn inside(&self, point: Vec3) -> Option<f32> {
        let cell = self.cell(point);
        let places = [0, 1, 2].map(across).map(|[u, v]| cell[v] * self.cells[u] + cell[u]);
        // Most points have two rays with nothing ahead of them, and need no triangle at all.
        let open = |axis: usize| {
            let [down, up] = self.views[axis].reaches[places[axis]];
            usize::from(point[axis] < down) + usize::from(point[axis] > up)
        };
        if open(0) + open(1) + open(2) > 1 {
            return None;
        }
        let (mut misses, mut first_hit) = (0, f32::INFINITY);
        // Bodies are thinnest from front to back, so those rays meet the fewest triangles.
        for axis in [2, 0, 1] {
            let (mut ahead, mut behind) = (0, 0);
            for &triangle in self.views[axis].triangles(places[axis]..places[axis] + 1) {
                if let Some((distance, facing)) = crossing(&self.triangles[triangle as usize], point, axis) {
                    if distance > 0.0 {
                        ahead += facing
                    } else {
                        behind -= facing
                    }
                    first_hit = first_hit.min(distance.abs());
                }
            }
            misses += usize::from(ahead <= 0) + usize::from(behind <= 0);
            if misses > 1 {
                return None;
            }
        }
        Some(first_hit)
    }

    /// The distance to the nearest triangle and its number, if one is within `reach`. Of equals, the first.
    pub fn nearest(&self, point: Vec3, reach: f32) -> Option<(f32, usize)> {
        let (from, to, mut best) = (self.cell(point - reach), self.cell(point + reach), (reach * reach, usize::MAX));
        for row in from[1]..=to[1] {
            let first = row * self.cells[0];
            for triangle in self.views[2].triangles(first + from[0]..first + to[0] + 1).iter().map(|&it| it as usize) {
                let [low, high] = self.boxes[triangle];
                if (low - point).max(point - high).max(Vec3::ZERO).length_squared() <= best.0 {
                    let found = (distance_squared(&self.triangles[triangle], point), triangle);
                    best = if found < best { found } else { best };
                }
            }
        }
        (best.1 != usize::MAX).then(|| (best.0.sqrt(), best.1))
    }
}

impl AxisView {
    fn triangles(&self, cells: std::ops::Range<usize>) -> &[u32] {
        &self.members[self.starts[cells.start] as usize..self.starts[cells.end] as usize]
    }
}

/// Where the line through `point` along `axis` meets a triangle: the signed distance, and 1 if the triangle faces along
/// the axis, else -1.
#[inline(always)]
fn crossing(triangle: &[Vec3; 3], point: Vec3, axis: usize) -> Option<(f32, i32)> {
    let turned = |corner: Vec3| match (axis, corner - point) {
        (0, it) => (Vec2::new(it.y, it.z), it.x),
        (1, it) => (Vec2::new(it.z, it.x), it.y),
        (_, it) => (Vec2::new(it.x, it.y), it.z),
    };
    let [(a, a_along), (b, b_along), (c, c_along)] = [turned(triangle[0]), turned(triangle[1]), turned(triangle[2])];
    let shares = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    if shares.cmplt(Vec3::ZERO).any() & shares.cmpgt(Vec3::ZERO).any() {
        return None;
    }
    // A line through an edge belongs to just one of the two triangles that share it.
    let is_left =
        |share: f32, from: Vec2, to: Vec2| if share == 0.0 { (from.y, to.x) > (to.y, from.x) } else { share > 0.0 };
    let (sides, area) =
        ([is_left(shares.x, b, c), is_left(shares.y, c, a), is_left(shares.z, a, b)], shares.element_sum());
    let distance = || shares.dot(Vec3::new(a_along, b_along, c_along)) / area;
    (area != 0.0 && sides == [area > 0.0; 3]).then(|| (distance(), if area > 0.0 { 1 } else { -1 }))
}

/// From `point` to a triangle.
fn distance_squared(triangle: &[Vec3; 3], point: Vec3) -> f32 {
    let [a, b, c] = triangle.map(|corner| corner - point);
    let (normal, edges) = ((b - a).cross(c - a), [(a, b), (b, c), (c, a)]);
    if edges.iter().all(|&(from, to)| from.cross(to).dot(normal) > 0.0) {
        return a.dot(normal) * a.dot(normal) / normal.length_squared();
    }
    let to_edge = |(from, to): (Vec3, Vec3)| {
        let along = to - from;
        let share = -from.dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
        (from + along * share.clamp(0.0, 1.0)).length_squared()
    };
    edges.into_iter().map(to_edge).fold(f32::INFINITY, f32::min)
}
