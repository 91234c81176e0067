//! A face from the front, with a shape applied and its defects marked.

use crate::base::verdict::{Drawing, Plot, Series};
use crate::face::mesh::{Mesh, Morph, ShapeMeter, Site, area_normal, bounds};
use glam::DVec3;

/// The most triangles in one drawing; the farthest are left out.
const MAX_DRAWN_TRIANGLES: usize = 30_000;
/// The most defects of each colour that are marked.
const MAX_MARKS: usize = 3_000;
/// How much of the face is shown around what moves, in centimetres.
const MARGIN: f64 = 3.0;

pub(super) fn draw(gauge: &ShapeMeter, morph: &Morph, label: &str, noun: &str, stray: &[Site], own: &[Site]) -> Plot {
    let shaped = gauge.joined.mesh.displaced(&gauge.joined.deltas(morph));
    let shaped = shaped.with_positions(shaped.positions.iter().map(|point| point * gauge.unit * 100.0));
    let motions = gauge.motions(morph);
    let least = 0.1 * motions.iter().copied().fold(0.0, f64::max);
    let moved = shaped.positions.iter().zip(&motions).filter(|(_, by)| **by >= least).map(|(point, _)| *point);
    let (low, high) = bounds(moved);
    let marks = |label: String, sites: &[Site]| {
        let outline = |site: &Site| {
            let [a, b, c] = shaped.corners(site.corners).map(|point| (point.x, point.y));
            [(f64::NAN, f64::NAN), a, b, c, a]
        };
        let dots = sites.iter().all(|site| site.corners[0] == site.corners[1]);
        Series { label, points: sites.iter().take(MAX_MARKS).flat_map(outline).collect(), dots }
    };
    let groups = [(noun.to_owned(), stray), (format!("{noun} that the template has too"), own)];
    let marked = groups.into_iter().filter(|(_, sites)| !sites.is_empty());
    Plot {
        title: format!("{label}, from the front"),
        x_label: "x (cm)".into(),
        y_label: "y (cm)".into(),
        series: marked.map(|(label, sites)| marks(format!("{} {label}", sites.len()), sites)).collect(),
        backdrop: Some(shaded(&shaped, low - MARGIN, high + MARGIN)),
        annotations: Vec::new(),
    }
}

/// The triangles that face the viewer and lie within a box across x and y.
fn shaded(mesh: &Mesh, low: DVec3, high: DVec3) -> Drawing {
    let all = || mesh.triangles.iter().map(|&triangle| mesh.corners(triangle));
    // The volume under the surface is negative if the mesh is wound inside out.
    let back = bounds(mesh.positions.iter().copied()).0.z;
    let outward = all().map(|corners| area_normal(corners).z * (corners[0].z - back)).sum::<f64>().signum();
    let inside = |point: &DVec3| (low.x..=high.x).contains(&point.x) && (low.y..=high.y).contains(&point.y);
    let seen = all().filter(|&corners| corners.iter().any(inside) && area_normal(corners).z * outward > 0.0);
    let mut seen: Vec<_> = seen.collect();
    seen.sort_by(|a, b| (a[0].z + a[1].z + a[2].z).total_cmp(&(b[0].z + b[1].z + b[2].z)));
    let light = DVec3::new(-0.3, 0.4, 1.0).normalize() * outward;
    let shade = |&corners: &[DVec3; 3]| {
        let lit = area_normal(corners).normalize_or_zero().dot(light).max(0.0);
        (corners.map(|point| (point.x, point.y)), 0.2 + 0.8 * lit)
    };
    Drawing::Triangles(seen[seen.len().saturating_sub(MAX_DRAWN_TRIANGLES)..].iter().map(shade).collect())
}
