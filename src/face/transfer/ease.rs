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
/// The most steps for one shape. Only a head that cannot be eased takes so many.
const MAX_STEPS: usize = 50_000;
/// The most vertices of the template around one edge of the head. More lie only between matches that are far apart.
const MAX_BRIDGE: usize = 4_000;

/// Eases shapes on a head whose vertices follow `hits` on `fitted`.
pub struct Easer<'a> {
    fitted: &'a Mesh,
    head: &'a Mesh,
    hits: &'a [Hit],
    fitted_fans: Vec<Vec<usize>>,
    head_fans: Vec<Vec<usize>>,
    /// The difference between two deltas that is a tear.
    tear: f64,
}

impl<'a> Easer<'a> {
    pub fn new(fitted: &'a Mesh, head: &'a Mesh, hits: &'a [Hit], tear: f64) -> Self {
        Self { fitted, head, hits, fitted_fans: fitted.fans(), head_fans: head.fans(), tear }
    }

    /// The head's deltas for the fitted template's. `flips` are the places where the template turns over, or nearly.
    pub fn resample(&self, given: &[DVec3], flips: &PointIndex) -> Vec<DVec3> {
        let mut deltas: Vec<DVec3> = self.hits.iter().map(|hit| hit.blend(given)).collect();
        let motions: Vec<f64> = deltas.iter().map(|delta| delta.length()).collect();
        let all_sides = self.head.triangles.iter().copied().flat_map(sides);
        let kept = all_sides.filter(|&side| self.is_torn(side, &deltas) && !self.is_bridged(side, given));
        let kept: BTreeSet<[usize; 2]> = kept.map(undirected).collect();

        let mut waiting: VecDeque<usize> = (0..self.head.triangles.len()).collect();
        let mut steps = 0;
        while let Some(index) = waiting.pop_front().filter(|_| steps < MAX_STEPS) {
            let corners = self.head.triangles[index];
            let torn = sides(corners).map(|side| self.is_torn(side, &deltas).then_some(side));
            if let Some([a, b]) = torn.into_iter().flatten().find(|&side| !kept.contains(&undirected(side))) {
                // Each end gives way as far as it moves, so what is still stays still.
                let difference = deltas[a] - deltas[b];
                let excess = (difference - difference.clamp_length_max(AIMS * self.tear)) / (motions[a] + motions[b]);
                deltas[a] -= excess * motions[a];
                deltas[b] += excess * motions[b];
            } else if torn == [None; 3] && self.is_flipped(corners, &deltas, flips) {
                let mean = corners.iter().map(|&corner| deltas[corner]).sum::<DVec3>() / 3.0;
                let moving = corners.into_iter().filter(|&corner| motions[corner] > 0.0);
                moving.for_each(|corner| deltas[corner] = deltas[corner].lerp(mean, FLATTENING));
            } else {
                continue;
            }
            waiting.extend(corners.iter().flat_map(|&corner| &self.head_fans[corner]));
            steps += 1;
        }
        deltas
    }

    fn is_torn(&self, [a, b]: [usize; 2], deltas: &[DVec3]) -> bool {
        deltas[a].distance(deltas[b]) > BEGINS * self.tear
    }

    fn is_flipped(&self, corners: [usize; 3], deltas: &[DVec3], flips: &PointIndex) -> bool {
        self.head.turn(corners, deltas).is_some_and(|degrees| degrees > BEGINS * ShapeMeter::FLIPPED_DEGREES)
            && flips.within(self.head.positions[corners[0]], AIMS * self.tear).next().is_none()
    }

    /// Whether a nearby stretch of the template that has no tear joins the matches of an edge's ends.
    fn is_bridged(&self, side: [usize; 2], given: &[DVec3]) -> bool {
        let [from, to] = side.map(|end| &self.hits[end]);
        let off_centre = |vertex: usize| self.fitted.positions[vertex].distance(from.point.midpoint(to.point));
        let reach = 2.0 * from.corners.into_iter().chain(to.corners).map(off_centre).fold(0.0, f64::max);
        let (mut seen, mut waiting) = (BTreeSet::from(from.corners), from.corners.to_vec());
        while let Some(vertex) = waiting.pop() {
            for next in self.fitted_fans[vertex].iter().flat_map(|&triangle| self.fitted.triangles[triangle]) {
                if self.is_torn([vertex, next], given) || seen.len() > MAX_BRIDGE {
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

    /// The deltas of `head` when it follows `fitted`, which moves along Z by `rise` of a vertex's x.
    fn resampled(fitted: &Mesh, head: &Mesh, rise: impl Fn(f64) -> f64) -> Vec<DVec3> {
        let surface = Surface::new(fitted.clone());
        let hits: Vec<_> = head.positions.iter().map(|&point| surface.find(point, DVec3::Z, Seed::NEAREST)).collect();
        let given: Vec<_> = fitted.positions.iter().map(|point| DVec3::Z * rise(point.x)).collect();
        Easer::new(fitted, head, &hits, 1.0).resample(&given, &PointIndex::new([]))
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
        let surface = Surface::new(fitted.clone());
        let hits: Vec<_> = head.positions.iter().map(|&point| surface.find(point, DVec3::Z, Seed::NEAREST)).collect();
        let given: Vec<_> = fitted.positions.iter().map(|at| DVec3::Y * (0.1 + 0.06 * (at.x - 4.0).powi(2))).collect();
        let turn = |flips| head.turn([0, 1, 2], &Easer::new(&fitted, &head, &hits, 1.0).resample(&given, &flips));
        assert_eq!([PointIndex::new([]), PointIndex::new([head.positions[0]])].map(turn), [Some(0.0), Some(180.0)]);
    }
}
