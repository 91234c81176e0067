//! Spreading a motion that is too steep for the head's triangles over their neighbours.
//!
//! Even an exact match tears a long edge that spans several of the template's, and turns a sliver over. What the
//! template has itself is kept, and so is a tear between two surfaces, which is for the checks to show.

use crate::face::mesh::{Hit, Mesh, PointIndex, ShapeMeter, sides, undirected};
use glam::DVec3;
use std::collections::{BTreeSet, VecDeque};

/// The share of a check's threshold above which easing begins, and the share that it aims for.
const BEGINS: f64 = 0.99;
const AIMS: f64 = 0.95;
/// How far one step takes the corners of a flipped triangle towards their mean motion.
const FLATTENING: f64 = 0.2;
const HELD_FLATTENING: f64 = 0.02;
/// The most steps for one shape. Only a head that cannot be eased takes so many.
const MAX_STEPS: usize = 50_000;
/// The most vertices of the template around one edge of the head. More lie only between matches that are far apart.
const MAX_BRIDGE: usize = 4_000;

/// Eases shapes on one head.
pub struct Easer<'a> {
    head: &'a Mesh,
    fans: Vec<Vec<usize>>,
    /// The difference between two deltas that is a tear.
    tear: f64,
}

/// A head whose vertices follow `hits` on a fitted template.
pub struct Resampler<'a> {
    fitted: &'a Mesh,
    hits: Vec<Hit>,
    fans: Vec<Vec<usize>>,
}

/// Edges that stay torn.
pub type KeptTears = BTreeSet<[usize; 2]>;

impl<'a> Easer<'a> {
    pub fn new(head: &'a Mesh, tear: f64) -> Self {
        Self { head, fans: head.fans(), tear }
    }

    /// `flips` are the places where the template turns over, or nearly. Vertices that are `held`, such as a lid's rim,
    /// give way only to each other.
    pub fn ease(&self, deltas: &mut [DVec3], kept: &KeptTears, flips: &PointIndex, held: &[bool]) {
        let mut motions: Vec<f64> = deltas.iter().map(|delta| delta.length()).collect();
        let mut waiting: VecDeque<usize> = (0..self.head.triangles.len()).collect();
        let mut steps = 0;
        while let Some(index) = waiting.pop_front().filter(|_| steps < MAX_STEPS) {
            let corners = self.head.triangles[index];
            let torn = sides(corners).map(|side| self.is_torn(side, deltas).then_some(side));
            if let Some([a, b]) = torn.into_iter().flatten().find(|&side| !kept.contains(&undirected(side))) {
                // Each end gives way as far as it moves, so what is still stays still.
                let share =
                    if held[a] == held[b] { motions[a] / (motions[a] + motions[b]) } else { f64::from(held[b]) };
                let difference = deltas[a] - deltas[b];
                let excess = difference - difference.clamp_length_max(AIMS * self.tear);
                deltas[a] -= excess * share;
                deltas[b] += excess * (1.0 - share);
                [a, b].into_iter().for_each(|end| motions[end] = motions[end].max(deltas[end].length()));
            } else if torn == [None; 3] && self.is_flipped(corners, deltas, flips) {
                let mean = corners.iter().map(|&corner| deltas[corner]).sum::<DVec3>() / 3.0;
                for corner in corners.into_iter().filter(|&corner| motions[corner] > 0.0) {
                    let by = if held[corner] { HELD_FLATTENING } else { FLATTENING };
                    deltas[corner] = deltas[corner].lerp(mean, by);
                }
            } else {
                continue;
            }
            waiting.extend(corners.iter().flat_map(|&corner| &self.fans[corner]));
            steps += 1;
        }
    }

    fn is_torn(&self, [a, b]: [usize; 2], deltas: &[DVec3]) -> bool {
        deltas[a].distance(deltas[b]) > BEGINS * self.tear
    }

    fn is_flipped(&self, corners: [usize; 3], deltas: &[DVec3], flips: &PointIndex) -> bool {
        self.head.turn(corners, deltas).is_some_and(|degrees| degrees > BEGINS * ShapeMeter::FLIPPED_DEGREES)
            && flips.within(self.head.positions[corners[0]], AIMS * self.tear).next().is_none()
    }
}

impl<'a> Resampler<'a> {
    pub fn new(fitted: &'a Mesh, hits: Vec<Hit>) -> Self {
        Self { fitted, hits, fans: fitted.fans() }
    }

    /// The head's deltas for the fitted template's, and those of its tears that `easer` must leave.
    pub fn resample(&self, given: &[DVec3], easer: &Easer) -> (Vec<DVec3>, KeptTears) {
        let deltas: Vec<DVec3> = self.hits.iter().map(|hit| hit.blend(given)).collect();
        let all_sides = easer.head.triangles.iter().copied().flat_map(sides);
        let kept = all_sides.filter(|&side| easer.is_torn(side, &deltas) && !self.is_bridged(side, given, easer));
        let kept = kept.map(undirected).collect();
        (deltas, kept)
    }

    /// Whether a nearby stretch of the template that has no tear joins the matches of an edge's ends.
    fn is_bridged(&self, side: [usize; 2], given: &[DVec3], easer: &Easer) -> bool {
        let [from, to] = side.map(|end| &self.hits[end]);
        let off_centre = |vertex: usize| self.fitted.positions[vertex].distance(from.point.midpoint(to.point));
        let reach = 2.0 * from.corners.into_iter().chain(to.corners).map(off_centre).fold(0.0, f64::max);
        let (mut seen, mut waiting) = (BTreeSet::from(from.corners), from.corners.to_vec());
        while let Some(vertex) = waiting.pop() {
            for next in self.fans[vertex].iter().flat_map(|&triangle| self.fitted.triangles[triangle]) {
                if easer.is_torn([vertex, next], given) || seen.len() > MAX_BRIDGE {
                    return false;
                }
                if off_centre(next) <= reach && seen.insert(next) {
                    waiting.push(next);
                }
            }
        }
        seen.contains(&to.corners[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::face::mesh::{Morph, Seed, Surface, grid, sheet};

    fn eased(fitted: &Mesh, head: &Mesh, given: &[DVec3], flips: &PointIndex) -> Vec<DVec3> {
        let (surface, easer) = (Surface::new(fitted.clone()), Easer::new(head, 1.0));
        let hits = head.positions.iter().map(|&point| surface.find(point, DVec3::Z, Seed::NEAREST)).collect();
        let (mut deltas, kept) = Resampler::new(fitted, hits).resample(given, &easer);
        easer.ease(&mut deltas, &kept, flips, &vec![false; head.positions.len()]);
        deltas
    }

    /// The deltas of `head` when it follows `fitted`, which moves along Z by `rise` of a vertex's x.
    fn resampled(fitted: &Mesh, head: &Mesh, rise: impl Fn(f64) -> f64) -> Vec<DVec3> {
        let given: Vec<_> = fitted.positions.iter().map(|point| DVec3::Z * rise(point.x)).collect();
        eased(fitted, head, &given, &PointIndex::new([]))
    }

    fn tears(head: &Mesh, deltas: Vec<DVec3>) -> usize {
        ShapeMeter::new(head, 0.01).measure(&Morph::new("", deltas)).tears
    }

    fn fine(columns: usize, from: f64) -> Mesh {
        grid(columns, 33, |column, row| DVec3::new(from + column as f64 / 4.0, row as f64 / 4.0, 0.0))
    }

    #[test]
    fn a_ramp_within_one_long_edge_is_spread_over_its_moving_neighbours() {
        let (head, ramp) = (sheet(9, 0.0), |x: f64| 1.6 * (x - 3.0).clamp(0.0, 1.0));
        let deltas = resampled(&fine(33, 0.0), &head, ramp);
        let row: Vec<_> = deltas[36..45].iter().map(|delta| (delta.z * 100.0).round() / 100.0).collect();
        assert_eq!(row, [0.0, 0.0, 0.0, 0.0, 0.95, 1.6, 1.6, 1.6, 1.6]);
        assert_eq!(tears(&head, deltas), 0);
    }

    #[test]
    fn the_templates_own_tear_and_one_between_two_surfaces_are_kept() {
        let (head, step, mut apart) = (sheet(9, 0.0), |x: f64| 1.6 * f64::from(x > 3.4), fine(14, 0.0));
        apart.extend([fine(19, 3.5)]);
        for fitted in [fine(33, 0.0), apart] {
            assert_eq!(tears(&head, resampled(&fitted, &head, step)), 17);
        }
    }

    #[test]
    fn a_sliver_that_a_gentle_bend_turns_over_is_turned_back() {
        let fitted = fine(33, 0.0);
        let positions = [(1.0, 4.0), (7.0, 4.0), (4.0, 4.3)].map(|(x, y)| DVec3::new(x, y, 0.0)).to_vec();
        let head = Mesh { positions, triangles: vec![[0, 1, 2]] };
        let given: Vec<_> = fitted.positions.iter().map(|at| DVec3::Y * (0.1 + 0.06 * (at.x - 4.0).powi(2))).collect();
        let turn = |flips| head.turn([0, 1, 2], &eased(&fitted, &head, &given, &flips));
        assert_eq!([PointIndex::new([]), PointIndex::new([head.positions[0]])].map(turn), [Some(0.0), Some(180.0)]);
    }
}
