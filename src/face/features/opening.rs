//! The opening of an eye or a mouth: its two rims, and how a shape brings them together.

use super::slice::{Hollow, hollows};
use crate::face::mesh::{Mesh, bounds};
use glam::{DVec2, DVec3};

/// At how many places across its width an opening is sampled.
pub const COLUMNS: usize = 33;
/// The longest and the shortest step along an opening, in centimetres.
const STEPS: [f64; 2] = [0.2, 0.01];
/// The farthest that an opening reaches to either side. A longer one is a gap between two pieces of skin.
const LONGEST: f64 = 7.0;
/// The width under which a hollow is a nostril or a flaw.
const NARROWEST: f64 = 0.8;
/// An opening is shut at rest if its mean gap is under this share of its width.
const SHUT_AT_REST: f64 = 0.06;
/// A shape shuts an opening if it leaves less than this share of the gap.
const SHUT: f64 = 0.25;

/// A point of a surface, as weights of its vertices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot(pub [(usize, f64); 4]);

impl Spot {
    pub(super) fn on_edge([a, b]: [usize; 2], share: f64) -> Self {
        Self([(a, 1.0 - share), (b, share), (a, 0.0), (b, 0.0)])
    }

    /// Between two spots that lie on edges.
    pub(super) fn toward(self, other: Self, share: f64) -> Self {
        let part = |(vertex, weight): (usize, f64), by: f64| (vertex, weight * by);
        let ([a, b, ..], [c, d, ..]) = (self.0, other.0);
        Self([part(a, 1.0 - share), part(b, 1.0 - share), part(c, share), part(d, share)])
    }

    /// The value here, given one for each vertex.
    pub fn blend(&self, values: &[DVec3]) -> DVec3 {
        self.0.iter().map(|&(vertex, weight)| values[vertex] * weight).sum()
    }
}

/// The rims of an eye or a mouth, each at [`COLUMNS`] places from -X to +X.
#[derive(Clone, Debug)]
pub struct Opening {
    /// The upper lid or lip.
    pub upper: Vec<Spot>,
    /// The lower one.
    pub lower: Vec<Spot>,
}

impl Opening {
    /// Follows a hollow to both sides for as long as it is at least `least` deep.
    pub(super) fn follow(skin: &Mesh, start: Hollow, least: f64) -> Option<Self> {
        let next = |last: &Hollow, x: f64| {
            let reach = 0.25 + (x - last.upper.point.x).abs();
            let continues = |it: &Hollow| last.misses(it.upper.point.y).max(last.misses(it.lower.point.y)) < reach;
            hollows(skin, x).into_iter().find(|it| it.depth > least && continues(it))
        };
        let mut found = vec![start];
        for side in [-1.0, 1.0] {
            let (mut last, mut step, mut halvings) = (start, STEPS[0], 0);
            while step > STEPS[1] {
                let Some(hollow) = next(&last, last.upper.point.x + side * step) else {
                    (step, halvings) = (step / 2.0, halvings + 1);
                    continue;
                };
                if (hollow.upper.point.x - start.upper.point.x).abs() > LONGEST {
                    return None;
                }
                // Past a flaw in the mesh, the steps grow again.
                if halvings < 16 {
                    step = (2.0 * step).min(STEPS[0]);
                }
                last = hollow;
                found.push(hollow);
            }
        }
        let (low, high) = bounds(found.iter().map(|hollow| hollow.upper.point));
        let column = |index: usize| {
            // Closer together near the corners, where the rims curve most.
            let share = (1.0 - libm::cos(std::f64::consts::PI * index as f64 / (COLUMNS - 1) as f64)) / 2.0;
            let x = low.x + (high.x - low.x) * share;
            let off = |hollow: &&Hollow| (hollow.upper.point.x - x).abs();
            let nearest = found.iter().min_by(|a, b| off(a).total_cmp(&off(b))).unwrap_or(&start);
            let hollow = next(nearest, x).unwrap_or(*nearest);
            (hollow.upper.spot, hollow.lower.spot)
        };
        let (upper, lower) = (0..COLUMNS).map(column).unzip();
        (high.x - low.x > NARROWEST).then_some(Self { upper, lower })
    }

    /// Where the rims are, given where the vertices are.
    pub fn outline(&self, positions: &[DVec3]) -> RimOutline {
        let points = |rim: &[Spot]| rim.iter().map(|spot| spot.blend(positions)).collect();
        RimOutline { upper: points(&self.upper), lower: points(&self.lower) }
    }

    /// Where the rims are once the vertices have moved by `deltas`.
    pub fn shaped(&self, positions: &[DVec3], deltas: &[DVec3]) -> RimOutline {
        let points = |rim: &[Spot]| rim.iter().map(|spot| spot.blend(positions) + spot.blend(deltas)).collect();
        RimOutline { upper: points(&self.upper), lower: points(&self.lower) }
    }

    /// The vertices that make up the rims, some of them several times.
    pub fn vertices(&self) -> impl Iterator<Item = usize> + '_ {
        self.upper.iter().chain(&self.lower).flat_map(|spot| spot.0).filter(|term| term.1 > 0.1).map(|term| term.0)
    }

    /// The same opening where each vertex has the number `index[vertex]`.
    pub fn renumbered(&self, index: &[usize]) -> Self {
        let spot = |spot: &Spot| Spot(spot.0.map(|(vertex, weight)| (index[vertex], weight)));
        Self { upper: self.upper.iter().map(spot).collect(), lower: self.lower.iter().map(spot).collect() }
    }
}

/// The points of an opening's rims.
#[derive(Clone, Debug)]
pub struct RimOutline {
    /// The upper rim, from -X to +X.
    pub upper: Vec<DVec3>,
    /// The lower one.
    pub lower: Vec<DVec3>,
}

/// What a shape does to an opening.
#[derive(Clone, Debug, PartialEq)]
pub enum Meeting {
    /// It was open, and its rims now meet.
    Shuts,
    /// It was open, and has this many times its gap.
    Scales(f64),
    /// It was shut, and moves. For each column, whether the rims still meet.
    StaysShut(Vec<bool>),
}

/// The height of a rim at `x`, or of its nearer end.
fn height_at(rim: &[DVec3], x: f64) -> f64 {
    let on_segment = |ends: &[DVec3]| {
        let share = (x - ends[0].x) / (ends[1].x - ends[0].x);
        let point = ends[0].lerp(ends[1], if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) });
        ((point.x - x).abs(), point.y)
    };
    rim.windows(2).map(on_segment).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, y)| y)
}

impl RimOutline {
    /// The points of both rims.
    pub fn points(&self) -> impl Iterator<Item = DVec3> + '_ {
        self.upper.iter().chain(&self.lower).copied()
    }

    /// The middle of the box around it.
    pub fn centre(&self) -> DVec3 {
        let (low, high) = bounds(self.points());
        low.midpoint(high)
    }

    /// The size of that box.
    pub fn size(&self) -> DVec3 {
        let (low, high) = bounds(self.points());
        high - low
    }

    /// The point halfway between the rims at a column.
    pub fn between(&self, column: usize) -> DVec3 {
        self.upper[column].midpoint(self.lower[column])
    }

    /// At each column, how far the upper rim is above the lower as seen from the front; negative where they overlap.
    pub fn gaps(&self) -> Vec<f64> {
        self.upper.iter().map(|point| point.y - height_at(&self.lower, point.x)).collect()
    }

    /// How far `point` is above the line between the rims; `None` beyond the corners.
    pub fn above(&self, point: DVec2) -> Option<f64> {
        let line = || f64::midpoint(height_at(&self.upper, point.x), height_at(&self.lower, point.x));
        (self.upper[0].x..self.upper[COLUMNS - 1].x).contains(&point.x).then(|| point.y - line())
    }

    /// Whether `point` lies between the rims, by more than `margin`.
    pub fn surrounds(&self, point: DVec2, margin: f64) -> bool {
        let half_gap = || (height_at(&self.upper, point.x) - height_at(&self.lower, point.x)) / 2.0;
        self.above(point).is_some_and(|above| above.abs() < half_gap() - margin)
    }

    /// What has happened when this outline at rest becomes `shaped`; `None` if it is next to nothing.
    pub fn meeting(&self, shaped: &Self) -> Option<Meeting> {
        let (width, before, after) = (self.size().x, self.gaps(), shaped.gaps());
        let mean = |gaps: &[f64]| gaps.iter().map(|gap| gap.max(0.0)).sum::<f64>() / COLUMNS as f64;
        if mean(&before) > SHUT_AT_REST * width {
            let share = mean(&after) / mean(&before);
            let scales = ((share - 1.0).abs() > 0.05).then_some(Meeting::Scales(share));
            return if share < SHUT { Some(Meeting::Shuts) } else { scales };
        }
        let moves = self.points().zip(shaped.points()).any(|(from, to)| from.distance(to) > 0.02 * width);
        let meets: Vec<bool> = before.iter().zip(after).map(|(before, after)| after < before + 0.01 * width).collect();
        // Lips always meet at their corners, which says nothing of the shape.
        let count = meets.iter().filter(|meets| **meets).count();
        (moves && 2 * count > COLUMNS).then_some(Meeting::StaysShut(meets))
    }
}
