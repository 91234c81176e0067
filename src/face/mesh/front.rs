//! What is seen of a mesh from the front.

use super::{Mesh, bounds};
use glam::{DVec2, DVec3};
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};

/// A mesh's triangles, which can be looked up by x and y.
pub struct FrontView<'a> {
    mesh: &'a Mesh,
    boxes: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
}

impl<'a> FrontView<'a> {
    /// Indexes `mesh`.
    pub fn new(mesh: &'a Mesh) -> Self {
        let boxed = |(index, &triangle): (usize, &[usize; 3])| {
            let (low, high) = bounds(mesh.corners(triangle));
            GeomWithData::new(Rectangle::from_corners([low.x, low.y], [high.x, high.y]), index)
        };
        Self { mesh, boxes: RTree::bulk_load(mesh.triangles.iter().enumerate().map(boxed).collect()) }
    }

    /// The frontmost point at `at`, and its triangle.
    pub fn first_hit(&self, at: DVec2) -> Option<(DVec3, [usize; 3])> {
        let hit = |index: usize| {
            let triangle = self.mesh.triangles[index];
            let corners = self.mesh.corners(triangle);
            let [a, b, c] = corners.map(|corner| corner.truncate() - at);
            let areas = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let weights = areas / areas.element_sum();
            let depth = weights.dot(DVec3::from_array(corners.map(|corner| corner.z)));
            (weights.is_finite() && weights.min_element() >= -1e-9).then_some((at.extend(depth), triangle))
        };
        let hits = self.boxes.locate_all_at_point(&at.to_array()).filter_map(|found| hit(found.data));
        hits.max_by(|a, b| a.0.z.total_cmp(&b.0.z))
    }

    /// How far `point` lies behind the front of the mesh; 0 if nothing hides it.
    pub fn depth_of(&self, point: DVec3) -> f64 {
        self.first_hit(point.truncate()).map_or(0.0, |(front, _)| (front.z - point.z).max(0.0))
    }
}
