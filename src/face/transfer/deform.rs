//! Deformation transfer (Sumner and Popović, 2004): each fitted triangle turns and stretches as the template's does.
//!
//! Gradients leave each island's position open. Instead of one pinned vertex, every vertex is drawn weakly to the
//! template's own delta, so teeth stay with their gums whatever the order of the vertices.

use super::cholesky::{Cholesky, Coefficient};
use crate::face::mesh::{Mesh, area_normal};
use glam::{DMat3, DVec3};

/// Over how many centimetres a difference from the template's deltas dies away.
const REACH: f64 = 5.0;
/// Motions well under this, in centimetres, are copied as they are, so that what the template leaves still stays still.
const SLIGHT: f64 = 0.25;

struct Triangle {
    corners: [usize; 3],
    /// The inverse of its frame in the template.
    from_template: DMat3,
    /// The gradient of each corner's barycentric coordinate, in the fitted mesh.
    gradients: [DVec3; 3],
    area: f64,
}

/// Carries shapes from a template to the same triangles in another shape.
pub struct Deformer<'a> {
    template: &'a Mesh,
    triangles: Vec<Triangle>,
    system: Cholesky,
}

/// Two edges, and a normal of about their length.
fn frame([a, b, c]: [DVec3; 3]) -> DMat3 {
    let normal = area_normal([a, b, c]);
    DMat3::from_cols(b - a, c - a, normal / normal.length().sqrt().max(f64::MIN_POSITIVE))
}

impl<'a> Deformer<'a> {
    /// Factorises the one matrix that serves every shape.
    pub fn new(template: &'a Mesh, fitted: &Mesh) -> Option<Self> {
        let triangle = |&corners: &[usize; 3]| {
            let [before, after] = [template, fitted].map(|mesh| mesh.corners(corners));
            let [given, area] = [before, after].map(|corners| area_normal(corners).length() / 2.0);
            let rows = frame(after).inverse().transpose();
            let gradients = [-rows.x_axis - rows.y_axis, rows.x_axis, rows.y_axis];
            (given.min(area) > 1e-9).then(|| Triangle {
                corners,
                from_template: frame(before).inverse(),
                gradients,
                area,
            })
        };
        let triangles: Vec<_> = template.triangles.iter().filter_map(triangle).collect();
        let mut entries: Vec<Coefficient> =
            (0..template.positions.len()).map(|vertex| (vertex, vertex, 1e-9)).collect();
        for Triangle { corners, gradients, area, .. } in &triangles {
            for (a, b) in [(0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (0, 2)] {
                let anchor = if a == b { 1.0 / (3.0 * REACH * REACH) } else { 0.0 };
                entries.push((corners[a], corners[b], area * (gradients[a].dot(gradients[b]) + anchor)));
            }
        }
        Some(Self { template, triangles, system: Cholesky::new(template.positions.len(), &entries)? })
    }

    /// The fitted mesh's deltas for the template's.
    pub fn carry(&self, deltas: &[DVec3]) -> Vec<DVec3> {
        let mut right = vec![DVec3::ZERO; deltas.len()];
        for Triangle { corners, from_template, gradients, area } in &self.triangles {
            let moves = corners.map(|vertex| deltas[vertex]);
            if moves == [DVec3::ZERO; 3] {
                continue;
            }
            let shaped = frame(corners.map(|vertex| self.template.positions[vertex] + deltas[vertex]));
            let wanted = shaped * *from_template - DMat3::IDENTITY;
            for (&vertex, gradient) in corners.iter().zip(gradients) {
                let copied: DVec3 = moves.iter().zip(gradients).map(|(by, own)| by * own.dot(*gradient)).sum();
                right[vertex] += (wanted * gradient - copied) * area;
            }
        }
        let corrected = |(delta, correction): (&DVec3, DVec3)| {
            delta + correction.clamp_length_max(delta.length() * (delta.length() / SLIGHT).min(2.0))
        };
        deltas.iter().zip(self.system.solve(&right)).map(corrected).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::face::mesh::sheet;
    use glam::DAffine3;

    #[test]
    fn a_patch_of_twice_the_size_opens_twice_as_wide() {
        let scaled = |scale| sheet(5, 0.0).transformed(&DAffine3::from_scale(DVec3::splat(scale)));
        let template = scaled(0.1);
        let deltas: Vec<_> = template.positions.iter().map(|point| DVec3::Y * (2.0 + point.y)).collect();
        let opening = |fitted: &Mesh| {
            let carried = Deformer::new(&template, fitted).unwrap().carry(&deltas);
            (carried[22] - carried[2]).y
        };
        assert!((opening(&template) - 0.4).abs() < 1e-9);
        assert!((opening(&scaled(0.2)) - 0.8).abs() < 0.005);
    }
}
