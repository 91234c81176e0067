//! Smooth motions of a skin: it resists stretching, each vertex is drawn to a goal, and ties set sums of vertices.

use super::cholesky::{Cholesky, Coefficient};
use crate::face::mesh::{Mesh, area_normal, sides};
use glam::DVec3;

/// Edges shorter than this, in centimetres, are no stiffer.
const SHORTEST: f64 = 0.02;

/// A weighted sum of vertices' motions.
pub type Tie = Vec<(usize, f64)>;

/// A factorised skin.
pub struct Membrane {
    system: Cholesky,
    holds: Vec<f64>,
    ties: Vec<Tie>,
    strength: f64,
}

impl Membrane {
    /// `reach` gives for each vertex the distance in centimetres over which it returns to its goal; it may be infinite.
    pub fn new(skin: &Mesh, reach: &dyn Fn(usize) -> f64, ties: Vec<Tie>, strength: f64) -> Option<Self> {
        let (mut holds, mut entries) = (vec![0.0; skin.positions.len()], Vec::<Coefficient>::new());
        for &triangle in &skin.triangles {
            let share = area_normal(skin.corners(triangle)).length() / 6.0;
            for [a, b] in sides(triangle) {
                let stiffness = 2.0 * share / skin.length([a, b]).max(SHORTEST).powi(2);
                entries.extend([(a, a, stiffness), (b, b, stiffness), (a, b, -stiffness)]);
                holds[a] += share;
            }
        }
        for (vertex, hold) in holds.iter_mut().enumerate() {
            *hold /= reach(vertex).powi(2);
            entries.push((vertex, vertex, *hold + 1e-6));
        }
        for tie in &ties {
            for &(a, one) in tie {
                entries.extend(tie.iter().filter(|term| a <= term.0).map(|&(b, other)| (a, b, strength * one * other)));
            }
        }
        Some(Self { system: Cholesky::new(holds.len(), &entries)?, holds, ties, strength })
    }

    /// The motion for a goal at each vertex and a value for each tie.
    pub fn solve(&self, goal: &dyn Fn(usize) -> DVec3, values: &[DVec3]) -> Vec<DVec3> {
        let mut right: Vec<DVec3> = self.holds.iter().enumerate().map(|(vertex, &hold)| goal(vertex) * hold).collect();
        for (tie, &value) in self.ties.iter().zip(values) {
            tie.iter().for_each(|&(vertex, weight)| right[vertex] += value * (weight * self.strength));
        }
        // The solution fades for ever, and a shape should leave most of a head alone.
        let trimmed = |delta: DVec3| if delta.length() < 1e-3 { DVec3::ZERO } else { delta };
        self.system.solve(&right).into_iter().map(trimmed).collect()
    }
}
