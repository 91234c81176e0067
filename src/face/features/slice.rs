//! A vertical slice through a head's skin, and the hollows in it that open to the front. Lengths are in centimetres.
//!
//! Where a slice crosses an eye or a mouth, the skin turns inward at two rims. Behind them it ends, or lines a pocket.

use super::Spot;
use crate::face::mesh::{Mesh, sides, undirected};
use glam::DVec3;
use std::collections::BTreeMap;

/// Skin that runs within this angle of straight forward is the wall of a hollow, in degrees.
const WALL_DEGREES: f64 = 55.0;
/// The rim is where the skin has turned this far outward from its wall.
const TURN_DEGREES: f64 = 30.0;
/// How far inward from that turn the rim moves, to reach the last point that is seen from the front.
const ROUNDING: f64 = 0.6;
/// A point this far behind another surface is hidden.
pub const HIDDEN: f64 = 0.02;
/// The farthest that two rims lie apart, and that skin which ends behind a rim goes on.
const WIDEST: f64 = 7.0;
/// The length of lining that a hole counts for.
const HOLE: f64 = 10.0;
/// The most upper rims, and lower rims, in a slice. Only a mesh that is no face has more.
const MAX_RIMS: usize = 200;

/// One unbroken curve of a slice. A closed one starts and ends at its rearmost point.
struct SliceCurve {
    spots: Vec<Spot>,
    points: Vec<DVec3>,
    closed: bool,
}

/// The point at which the skin comes out of a hollow.
#[derive(Clone, Copy, Debug)]
pub struct Rim {
    pub spot: Spot,
    pub point: DVec3,
    /// Its strand. Each curve is two strands, one in each direction, numbered `2n` and `2n + 1`.
    strand: usize,
    /// How far along the strand it lies, and how far from the strand's end.
    along: f64,
    left: f64,
}

/// Two rims that face each other.
#[derive(Clone, Copy, Debug)]
pub struct Hollow {
    pub upper: Rim,
    pub lower: Rim,
    /// The length of the skin between the rims over their distance: 1 for flat skin, and tens for a shut mouth.
    pub depth: f64,
}

impl Hollow {
    pub fn height(&self) -> f64 {
        self.upper.point.y - self.lower.point.y
    }

    /// How far the height `y` lies above or below it.
    pub fn misses(&self, y: f64) -> f64 {
        (y - self.upper.point.y).max(self.lower.point.y - y).max(0.0)
    }
}

/// The hollows of `skin` in the plane at `x`, the deepest first.
pub fn hollows(skin: &Mesh, x: f64) -> Vec<Hollow> {
    let slice = SkinSlice::new(skin, x);
    let (uppers, lowers) = (slice.rims(1.0), slice.rims(-1.0));
    let hollow = |upper: Rim, lower: Rim| {
        let (distance, between) = (upper.point.distance(lower.point), upper.along - lower.left);
        let ends_behind = |rim: &Rim| !slice.strands[rim.strand].closed && rim.along < WIDEST;
        let lining = if upper.strand == lower.strand ^ 1 && between > 0.0 {
            between
        } else {
            (ends_behind(&upper) && ends_behind(&lower)).then_some(upper.along + lower.along + HOLE)?
        };
        let hollow = Hollow { upper, lower, depth: (lining + 0.2) / (distance + 0.2) };
        (hollow.height() > -0.05 && distance < WIDEST).then_some(hollow)
    };
    let pairs = uppers.iter().flat_map(|&upper| lowers.iter().map(move |&lower| (upper, lower)));
    let mut hollows: Vec<Hollow> = pairs.filter_map(|(upper, lower)| hollow(upper, lower)).collect();
    hollows.sort_by(|a, b| b.depth.total_cmp(&a.depth));
    hollows
}

struct SkinSlice {
    strands: Vec<SliceCurve>,
}

impl SkinSlice {
    fn new(skin: &Mesh, x: f64) -> Self {
        let is_right: Vec<bool> = skin.positions.iter().map(|point| point.x > x).collect();
        let mut links: BTreeMap<[usize; 2], Vec<[usize; 2]>> = BTreeMap::new();
        for &[a, b, c] in &skin.triangles {
            if is_right[a] == is_right[b] && is_right[b] == is_right[c] {
                continue;
            }
            let mut cut = sides([a, b, c]).into_iter().filter(|&[a, b]| is_right[a] != is_right[b]).map(undirected);
            if let (Some(one), Some(other)) = (cut.next(), cut.next()) {
                links.entry(one).or_default().push(other);
                links.entry(other).or_default().push(one);
            }
        }
        let spot = |&[a, b]: &[usize; 2]| {
            let (from, to) = (skin.positions[a].x, skin.positions[b].x);
            Spot::on_edge([a, b], (x - from) / (to - from))
        };
        // Curves with ends come first, so that none is entered in its middle.
        let mut starts: Vec<[usize; 2]> = links.keys().copied().collect();
        starts.sort_by_key(|edge| links[edge].len().is_multiple_of(2));
        let mut strands = Vec::new();
        for start in starts {
            let (mut edges, mut last) = (vec![start], start);
            while let Some(next) = links.get_mut(&last).and_then(Vec::pop) {
                links.entry(next).or_default().retain(|edge| *edge != last);
                edges.push(next);
                last = next;
            }
            if edges.len() == 1 {
                continue;
            }
            let (mut spots, closed) = (edges.iter().map(spot).collect::<Vec<Spot>>(), last == start);
            if closed {
                spots.pop();
                let depth = |index: &usize| spots[*index].blend(&skin.positions).z;
                let rearmost = (0..spots.len()).min_by(|a, b| depth(a).total_cmp(&depth(b))).unwrap_or(0);
                spots.rotate_left(rearmost);
                spots.push(spots[0]);
            }
            let backward: Vec<Spot> = spots.iter().rev().copied().collect();
            for spots in [spots, backward] {
                let points = spots.iter().map(|spot| spot.blend(&skin.positions)).collect();
                strands.push(SliceCurve { spots, points, closed });
            }
        }
        Self { strands }
    }

    fn is_seen(&self, point: DVec3) -> bool {
        let hides = |ends: &[DVec3]| {
            let (a, b) = (ends[0], ends[1]);
            (a.y > point.y) != (b.y > point.y) && a.z + (b.z - a.z) * (point.y - a.y) / (b.y - a.y) > point.z + HIDDEN
        };
        !self.strands.iter().step_by(2).any(|strand| strand.points.windows(2).any(hides))
    }

    /// Where the skin, having run forward, turns up (`outward` is 1) or down (-1) in plain sight.
    fn rims(&self, outward: f64) -> Vec<Rim> {
        let mut rims = Vec::new();
        for (number, strand) in self.strands.iter().enumerate() {
            let mut along = vec![0.0];
            for (index, ends) in strand.points.windows(2).enumerate() {
                along.push(along[index] + ends[0].distance(ends[1]));
            }
            let mut wall: Option<f64> = (!strand.closed).then_some(0.0);
            for (index, ends) in strand.points.windows(2).enumerate() {
                let step = ends[1] - ends[0];
                if step.length() < 1e-6 || rims.len() == MAX_RIMS {
                    continue;
                }
                let heading = libm::atan2(outward * step.y, step.z).to_degrees();
                if wall.is_some_and(|wall| heading > wall + TURN_DEGREES) && self.is_seen(ends[0].lerp(ends[1], 0.9)) {
                    let (from, share) = self.last_seen(&strand.points, &along, index);
                    let at = along[from] + (along[from + 1] - along[from]) * share;
                    rims.push(Rim {
                        spot: strand.spots[from].toward(strand.spots[from + 1], share),
                        point: strand.points[from].lerp(strand.points[from + 1], share),
                        strand: number,
                        along: at,
                        left: along[along.len() - 1] - at,
                    });
                    wall = None;
                } else if heading.abs() < WALL_DEGREES {
                    wall = Some(heading.max(0.0).min(wall.unwrap_or(WALL_DEGREES)));
                }
            }
        }
        rims
    }

    /// Going back from the segment `turn`, the segment and the share of it at which the skin goes out of sight.
    /// It is the turn itself if that is not near.
    fn last_seen(&self, points: &[DVec3], along: &[f64], turn: usize) -> (usize, f64) {
        let seen = |from: usize, share: f64| self.is_seen(points[from].lerp(points[from + 1], share));
        let mut near = (0..=turn).rev().take_while(|&from| along[turn] - along[from + 1] < ROUNDING);
        let Some((from, mut hidden)) =
            near.find_map(|from| Some((from, [0.9, 0.5, 0.0].into_iter().find(|&share| !seen(from, share))?)))
        else {
            return (turn, 0.0);
        };
        let mut shown = 1.0;
        for _ in 0..10 {
            let middle = f64::midpoint(hidden, shown);
            if seen(from, middle) { shown = middle } else { hidden = middle }
        }
        let at = along[from] + (along[from + 1] - along[from]) * shown;
        if along[turn] - at < ROUNDING { (from, shown) } else { (turn, 0.0) }
    }
}
