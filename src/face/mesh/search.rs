//! Finding the vertex, and the point of a surface, that corresponds to a point with a normal.

use super::Mesh;
use glam::DVec3;
use rstar::RTree;
use rstar::primitives::GeomWithData;

/// Points that can be looked up by place.
pub struct PointIndex(RTree<GeomWithData<[f64; 3], usize>>);

impl PointIndex {
    /// Indexes finite points.
    pub fn new(points: impl IntoIterator<Item = DVec3>) -> Self {
        let numbered = points.into_iter().zip(0..).map(|(point, index)| GeomWithData::new(point.to_array(), index));
        Self(RTree::bulk_load(numbered.collect()))
    }

    /// Every point's index and distance, from the nearest to the farthest.
    pub fn nearest(&self, to: DVec3) -> impl Iterator<Item = (usize, f64)> + '_ {
        self.0.nearest_neighbor_iter_with_distance_2(&to.to_array()).map(|(point, square)| (point.data, square.sqrt()))
    }

    /// The points no farther than `reach`, in no particular order.
    pub fn within(&self, of: DVec3, reach: f64) -> impl Iterator<Item = usize> + '_ {
        self.0.locate_within_distance(of.to_array(), reach * reach).map(|point| point.data)
    }
}

/// How the vertex is chosen whose triangles are searched. It alone decides which surface a point lands on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seed {
    /// The length added to a vertex's distance for each unit by which the normals' cosine falls short of 1.
    pub penalty: f64,
    /// Whether a vertex that faces away is taken only if none agrees.
    pub must_agree: bool,
    /// After this many candidates, the best is taken if it agrees.
    pub patience: usize,
    /// After this many candidates, the best is taken anyway.
    pub gives_up_after: usize,
}

impl Seed {
    /// The nearest vertex, whichever way it faces.
    pub const NEAREST: Self = Self { penalty: 0.0, must_agree: false, patience: 32, gives_up_after: usize::MAX };

    /// The least `distance + penalty * (1 - cosine)`.
    pub fn weighted(penalty: f64) -> Self {
        Self { penalty, ..Self::NEAREST }
    }
}

/// A point of a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Its triangle.
    pub corners: [usize; 3],
    /// Its barycentric coordinates there.
    pub weights: DVec3,
    /// Where it is.
    pub point: DVec3,
    /// From the point that was looked up.
    pub distance: f64,
    /// The cosine between the normal that was looked up and the seed's.
    pub agreement: f64,
}

impl Hit {
    /// The value here, given one for each vertex.
    pub fn blend(&self, values: &[DVec3]) -> DVec3 {
        (0..3).map(|corner| values[self.corners[corner]] * self.weights[corner]).sum()
    }
}

/// A mesh, with at least one vertex, made ready for look-ups.
pub struct Surface {
    /// The mesh.
    pub mesh: Mesh,
    normals: Vec<DVec3>,
    points: PointIndex,
    /// For each vertex, the triangles that touch it.
    fans: Vec<Vec<usize>>,
    on_border: Vec<bool>,
}

impl Surface {
    /// Indexes `mesh`.
    pub fn new(mesh: Mesh) -> Self {
        let fans = mesh.fans();
        let mut on_border = vec![false; fans.len()];
        mesh.borders().into_iter().flat_map(|(side, _)| side).for_each(|vertex| on_border[vertex] = true);
        Self { normals: mesh.normals(), points: PointIndex::new(mesh.positions.iter().copied()), fans, on_border, mesh }
    }

    /// The closest point to `point` on the triangles around the vertex that `seed` chooses. There always is one.
    pub fn find(&self, point: DVec3, normal: DVec3, seed: Seed) -> Hit {
        let vertex = self.seed(point, normal, seed);
        let agreement = normal.dot(self.normals[vertex]);
        let hit = |corners| {
            let weights = closest_in_triangle(self.mesh.corners(corners), point);
            let mut hit = Hit { corners, weights, point, distance: 0.0, agreement };
            hit.point = hit.blend(&self.mesh.positions);
            Hit { distance: hit.point.distance(point), ..hit }
        };
        let hits = self.fans[vertex].iter().map(|&triangle| hit(self.mesh.triangles[triangle]));
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance)).unwrap_or_else(|| hit([vertex; 3]))
    }

    /// Whether `hit` lies on the rim of a hole or an open end, where points land that have no counterpart.
    pub fn is_on_border(&self, hit: &Hit) -> bool {
        (0..3).all(|corner| hit.weights[corner] == 0.0 || self.on_border[hit.corners[corner]])
            && hit.weights.min_element() == 0.0
    }

    /// 1 if a mesh with these points and normals is wound as this one is, and -1 if it is wound the other way.
    pub fn winding(&self, positions: &[DVec3], normals: &[DVec3]) -> f64 {
        let samples = positions.iter().zip(normals).step_by((positions.len() / 512).max(1));
        let cosines = samples.map(|(&point, &normal)| self.find(point, normal, Seed::NEAREST).agreement);
        if cosines.filter(|cosine| cosine.abs() > 0.1).sum::<f64>() < 0.0 { -1.0 } else { 1.0 }
    }

    /// Ties go to the lowest index.
    fn seed(&self, point: DVec3, normal: DVec3, seed: Seed) -> usize {
        let must_agree = seed.must_agree && normal != DVec3::ZERO;
        let (mut best, mut agrees) = ((true, f64::INFINITY, 0), false);
        for (seen, (vertex, distance)) in self.points.nearest(point).take(seed.gives_up_after).enumerate() {
            let (refused, cost, _) = best;
            if !refused && (distance > cost || (agrees && seen >= seed.patience)) {
                break;
            }
            let cosine = normal.dot(self.normals[vertex]);
            let candidate = (must_agree && cosine <= 0.0, distance + seed.penalty * (1.0 - cosine), vertex);
            if candidate < best {
                (best, agrees) = (candidate, cosine > 0.0);
            }
        }
        best.2
    }
}

/// The barycentric coordinates of the point of a triangle that is closest to `point`.
fn closest_in_triangle(corners: [DVec3; 3], point: DVec3) -> DVec3 {
    let [a, b, c] = corners.map(|corner| corner - point);
    let normal = (b - a).cross(c - a);
    let areas = DVec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal));
    if areas.min_element() > 0.0 {
        return areas / areas.element_sum();
    }
    let on_side = |side: usize| {
        let (next, offsets) = ((side + 1) % 3, [a, b, c]);
        let along = offsets[next] - offsets[side];
        let share = (-offsets[side].dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        (
            (offsets[side] + along * share).length_squared(),
            DVec3::AXES[side] * (1.0 - share) + DVec3::AXES[next] * share,
        )
    };
    [1, 2].map(on_side).into_iter().fold(on_side(0), |best, side| if side.0 < best.0 { side } else { best }).1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::face::mesh::{grid, sheet};

    #[test]
    fn the_closest_point_is_clamped_to_the_triangle() {
        let closest = |x, y| closest_in_triangle([DVec3::ZERO, DVec3::X, DVec3::Y], DVec3::new(x, y, 3.0)).to_array();
        assert_eq!(closest(0.25, 0.5), [0.25, 0.25, 0.5]);
        assert_eq!(closest(2.0, 2.0), [0.0, 0.5, 0.5]);
        assert_eq!(closest(-1.0, -1.0), [1.0, 0.0, 0.0]);
    }

    #[test]
    fn the_search_passes_ten_thousand_opposed_vertices_and_loses_no_match() {
        let opposed = grid(100, 100, |column, row| DVec3::new(row as f64, column as f64, 0.0) / 1000.0);
        let mut both = opposed.clone();
        both.extend([sheet(2, 1.5)]);
        let oriented = Seed { must_agree: true, ..Seed::NEAREST };
        let depth = |mesh: &Mesh, seed| Surface::new(mesh.clone()).find(DVec3::ZERO, DVec3::Z, seed).point.z;
        assert_eq!([oriented, Seed::weighted(1.0), Seed::NEAREST].map(|seed| depth(&both, seed)), [1.5, 1.5, 0.0]);
        assert_eq!(depth(&opposed, oriented), 0.0);
    }
}
