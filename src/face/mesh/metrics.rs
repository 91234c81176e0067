//! What a shape does to a mesh: how far neighbours part, triangles turn and seams open.

use super::{Joined, Mesh, Morph, area_normal};
use glam::DVec3;
use serde::Serialize;

/// An edge is torn when its ends' deltas differ by more than this, on a head of human size.
pub const TEAR_M: f64 = 0.01;
/// A vertex that moves no more than this share of a tear stands still.
const STILL: f64 = 0.05;
/// How many of a still vertex's neighbours must move for it to be frozen.
const MOVING_NEIGHBOURS: usize = 3;
/// The area under which a triangle has no direction to flip, as a share of the square of its longest side.
const SLIVER: f64 = 1e-3;

/// A figure at a place on the mesh: an edge, a triangle or a vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    /// Its joined vertices, the last repeated where there are fewer than three.
    pub corners: [usize; 3],
    /// The figure.
    pub value: f64,
}

/// One shape's figures. Lengths are in metres.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Measures {
    /// The largest delta.
    pub largest: f64,
    /// How many edges are torn.
    pub tears: usize,
    /// The largest difference between the deltas at an edge's ends, torn or not.
    pub worst: f64,
    /// How many vertices stand still among moving ones.
    pub frozen: usize,
    /// How many triangles turn by more than a right angle.
    pub flipped: usize,
    /// At how many vertices a seam opens.
    pub cracks: usize,
}

/// Measures shapes on one mesh, with its seams joined. Lengths are in metres.
#[derive(Clone, Debug)]
pub struct ShapeMeter {
    /// The mesh, in the file's unit.
    pub joined: Joined,
    /// Its edges.
    pub edges: Vec<[usize; 2]>,
    /// Metres in one unit of the file.
    pub unit: f64,
}

impl Mesh {
    /// The angle in degrees by which `deltas` turn a triangle's normal; `None` if it is still, or has no direction.
    pub fn turn(&self, corners: [usize; 3], deltas: &[DVec3]) -> Option<f64> {
        let normal = |[a, b, c]: [DVec3; 3]| {
            let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
            Some(area_normal([a, b, c])).filter(|normal| normal.length() > 2.0 * SLIVER * longest)
        };
        corners.iter().find(|&&vertex| deltas[vertex] != DVec3::ZERO)?;
        let before = normal(self.corners(corners))?;
        let after = normal(corners.map(|vertex| self.positions[vertex] + deltas[vertex]))?;
        Some(libm::atan2(before.cross(after).length(), before.dot(after)).to_degrees())
    }
}

impl ShapeMeter {
    /// A still vertex is frozen when enough of its neighbours move by more than this.
    pub const FROZEN_M: f64 = 2.0 * TEAR_M;
    /// A triangle is flipped when it turns by more than this.
    pub const FLIPPED_DEGREES: f64 = 90.0;
    /// Where a template's triangles turn by this much, those of a face that follows it may be flipped.
    pub const NEARLY_FLIPPED_DEGREES: f64 = 60.0;
    /// A seam is cracked when the copies of a vertex part by more than this.
    pub const CRACK_M: f64 = 0.01 * TEAR_M;

    /// Prepares to measure `mesh`, one unit of which is `unit` metres.
    pub fn new(mesh: &Mesh, unit: f64) -> Self {
        let joined = Joined::new(mesh);
        Self { edges: joined.mesh.edges(), joined, unit }
    }

    /// Whether the mesh has a seam that could crack.
    pub fn has_seams(&self) -> bool {
        self.joined.index.iter().flatten().count() > self.joined.first.len()
    }

    /// How far each joined vertex moves.
    pub fn motions(&self, morph: &Morph) -> Vec<f64> {
        self.joined.deltas(morph).iter().map(|delta| delta.length() * self.unit).collect()
    }

    /// At each edge whose ends move differently, by how much.
    pub fn jumps(&self, morph: &Morph) -> Vec<Site> {
        let deltas = self.joined.deltas(morph);
        let site = |&[a, b]: &[usize; 2]| Site { corners: [a, b, b], value: deltas[a].distance(deltas[b]) * self.unit };
        self.edges.iter().map(site).filter(|site| site.value > 0.0).collect()
    }

    /// At each still vertex with enough moving neighbours, the third largest of their motions.
    pub fn stragglers(&self, morph: &Morph) -> Vec<Site> {
        let motions = self.motions(morph);
        let directed = self.edges.iter().flat_map(|&[a, b]| [(a, motions[b]), (b, motions[a])]);
        let mut pulls: Vec<_> = directed.filter(|&(at, pull)| motions[at] <= STILL * TEAR_M && pull > 0.0).collect();
        pulls.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        let enough = pulls.chunk_by(|a, b| a.0 == b.0).filter_map(|pulls| pulls.get(MOVING_NEIGHBOURS - 1));
        enough.map(|&(vertex, value)| Site { corners: [vertex; 3], value }).collect()
    }

    /// At each triangle that moves, the angle in degrees by which its normal turns.
    pub fn turns(&self, morph: &Morph) -> Vec<Site> {
        let (mesh, deltas) = (&self.joined.mesh, self.joined.deltas(morph));
        let site = |&corners: &[usize; 3]| Some(Site { corners, value: mesh.turn(corners, &deltas)? });
        mesh.triangles.iter().filter_map(site).collect()
    }

    /// At each vertex whose copies part, the widest gap.
    pub fn gaps(&self, morph: &Morph) -> Vec<Site> {
        let Joined { index, first, .. } = &self.joined;
        let deltas = morph.deltas(index.len());
        let mut widest = vec![0.0_f64; first.len()];
        for (vertex, delta) in index.iter().zip(&deltas).filter_map(|(vertex, delta)| Some(((*vertex)?, delta))) {
            widest[vertex] = widest[vertex].max(delta.distance(deltas[first[vertex]]) * self.unit);
        }
        let sites = widest.into_iter().enumerate().map(|(vertex, value)| Site { corners: [vertex; 3], value });
        sites.filter(|site| site.value > 0.0).collect()
    }

    /// All of a shape's figures.
    pub fn measure(&self, morph: &Morph) -> Measures {
        let over = |sites: &[Site], limit| sites.iter().filter(|site| site.value > limit).count();
        let jumps = self.jumps(morph);
        Measures {
            largest: self.motions(morph).into_iter().fold(0.0, f64::max),
            tears: over(&jumps, TEAR_M),
            worst: jumps.iter().map(|site| site.value).fold(0.0, f64::max),
            frozen: over(&self.stragglers(morph), Self::FROZEN_M),
            flipped: over(&self.turns(morph), Self::FLIPPED_DEGREES),
            cracks: over(&self.gaps(morph), Self::CRACK_M),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::face::mesh::sheet;
    use glam::DAffine3;

    #[test]
    fn a_vertex_left_behind_is_frozen_tears_its_six_edges_and_flips_two_triangles() {
        let deltas = (0..25).map(|vertex| if vertex == 12 { DVec3::ZERO } else { DVec3::NEG_Y * 4.0 });
        let measures = ShapeMeter::new(&sheet(5, 0.0), 0.01).measure(&Morph::new("open", deltas));
        assert_eq!(measures, Measures { largest: 0.04, tears: 6, worst: 0.04, frozen: 1, flipped: 2, cracks: 0 });
    }

    #[test]
    fn a_seam_hides_no_crack() {
        let mut mesh = sheet(3, 0.0);
        mesh.extend([sheet(3, 0.0).transformed(&DAffine3::from_translation(2.0 * DVec3::X))]);
        let gauge = ShapeMeter::new(&mesh, 0.01);
        assert!(gauge.has_seams());
        assert_eq!(gauge.measure(&Morph::new("half", [DVec3::Z * 0.1; 9])).cracks, 3);
        assert_eq!(gauge.measure(&Morph::new("whole", [DVec3::Z * 0.1; 18])).cracks, 0);
    }
}
