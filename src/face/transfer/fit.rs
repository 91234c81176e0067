//! Bending the template into the head's shape: the skin first, then teeth, eyes and the other islands.

use super::cholesky::{Cholesky, Coefficient, solve_dense};
use super::template::Template;
use crate::face::mesh::{Mesh, Seed, Surface};
use glam::DVec3;
use rayon::prelude::*;

/// Stages of a fit, from stiff to supple.
struct Schedule {
    /// For each stage, in centimetres: how far a pull spreads over the mesh, and how far off a match still counts.
    stages: &'static [(f64, f64)],
    /// How often the matches are found anew in each.
    rounds: usize,
    /// What keeps a piece with no match where it started.
    hold: f64,
}

const SKIN: Schedule = Schedule {
    stages: &[(13.0, 2.0), (5.2, 1.5), (2.1, 1.0), (0.8, 0.5), (0.26, 0.3), (0.13, 0.2)],
    rounds: 4,
    hold: 1e-4,
};
const ISLANDS: Schedule = Schedule { stages: &[(4.0, 0.7), (0.9, 0.4), (0.2, 0.2)], rounds: 5, hold: 1e-3 };

/// A match whose normals have a lower cosine is on another surface.
const LEAST_AGREEMENT: f64 = 0.3;
/// How many skin vertices the placement of islands consults.
const PLACEMENT_SAMPLES: usize = 1000;

/// The template's vertices in the head's shape. `start` and `head` are aligned; `landmarks` pins vertices to points.
pub fn fit(
    template: &Template,
    start: &Mesh,
    head: &Mesh,
    landmarks: &[(usize, DVec3)],
    progress: &dyn Fn(&str),
) -> Option<Mesh> {
    let (skin, on_skin) = start.part(|vertex| template.features.skin[vertex]);
    let whole = Surface::new(head.clone());
    let winding = whole.winding(&skin.positions, &skin.normals());
    let head_skin = skin_of(&whole, &skin, winding);
    let pins = landmarks.iter().filter_map(|(vertex, point)| Some((on_skin.binary_search(vertex).ok()?, *point)));
    let onto = Surface::new(head.part(|vertex| head_skin[vertex]).0);
    let skin = bend(&skin, &onto, winding, &SKIN, &pins.collect::<Vec<_>>(), &|stage| {
        progress(&format!("fitting the skin, stage {} of {}", stage + 1, SKIN.stages.len()));
    })?;

    progress("placing teeth, eyes and other islands");
    let (mut islands, off_skin) = template.mesh.part(|vertex| !template.features.skin[vertex]);
    let before: Vec<_> = on_skin.iter().map(|&vertex| template.mesh.positions[vertex]).collect();
    islands.positions = carry(&islands.positions, &before, &skin.positions)?;
    let (head_islands, _) = head.part(|vertex| !head_skin[vertex]);
    if !islands.triangles.is_empty() && !head_islands.triangles.is_empty() {
        islands = bend(&islands, &Surface::new(head_islands), winding, &ISLANDS, &[], &|_| ())?;
    }

    let mut fitted = start.clone();
    let placed = on_skin.into_iter().zip(skin.positions).chain(off_skin.into_iter().zip(islands.positions));
    placed.for_each(|(vertex, point)| fitted.positions[vertex] = point);
    Some(fitted)
}

/// For each vertex of the head, whether it is on an island that a fair share of the template's skin lies on.
fn skin_of(head: &Surface, skin: &Mesh, winding: f64) -> Vec<bool> {
    let (islands, normals) = (head.mesh.islands(), skin.normals());
    let mut votes = vec![0; islands.areas.len()];
    for (&point, normal) in skin.positions.iter().zip(normals).step_by((skin.positions.len() / 2000).max(1)) {
        votes[islands.of[head.find(point, normal * winding, Seed::weighted(1.0)).corners[0]]] += 1;
    }
    let most = votes.iter().copied().max().unwrap_or(0);
    islands.of.iter().map(|&island| votes[island] * 10 >= most).collect()
}

/// Non-rigid ICP: the smoothest displacement of `mesh` that brings its vertices to their matches on `onto`.
fn bend(
    mesh: &Mesh,
    onto: &Surface,
    winding: f64,
    schedule: &Schedule,
    pins: &[(usize, DVec3)],
    begin_stage: &dyn Fn(usize),
) -> Option<Mesh> {
    let edges = mesh.edges();
    let usual = mesh.median_length(edges.iter().copied());
    let mut bent = mesh.clone();
    for (stage, &(spread, reach)) in schedule.stages.iter().enumerate() {
        begin_stage(stage);
        let mut springs: Vec<Coefficient> = Vec::new();
        for &[a, b] in &edges {
            let stiffness = spread * spread / (usual * mesh.length([a, b]).max(0.1 * usual));
            springs.extend([(a, a, stiffness), (b, b, stiffness), (a, b, -stiffness)]);
        }
        // Landmarks are picked by eye, so the surface has the last word.
        let trust = 10.0 * (spread / usual).powi(2) * (schedule.stages.len() - 1 - stage) as f64;
        for _ in 0..schedule.rounds {
            let pulls = matches(&bent, onto, winding, reach).into_iter().enumerate();
            let (mut entries, mut right) = (springs.clone(), vec![DVec3::ZERO; mesh.positions.len()]);
            for (vertex, (goal, weight)) in pulls.chain(pins.iter().map(|&(vertex, goal)| (vertex, (goal, trust)))) {
                entries.push((vertex, vertex, weight + schedule.hold));
                right[vertex] += (goal - mesh.positions[vertex]) * weight;
            }
            bent = mesh.displaced(&Cholesky::new(right.len(), &entries)?.solve(&right));
            if !bent.positions.iter().all(|point| point.as_vec3().is_finite()) {
                return None;
            }
        }
    }
    Some(bent)
}

/// Each vertex's match, and how much it counts. A mouth socket or a neck that the head lacks lands on a border, and
/// counts for nothing.
fn matches(mesh: &Mesh, onto: &Surface, winding: f64, reach: f64) -> Vec<(DVec3, f64)> {
    let find = |(&point, normal): (&DVec3, DVec3)| {
        let hit = onto.find(point, normal * winding, Seed::weighted(1.0));
        let counts = hit.agreement > LEAST_AGREEMENT && !onto.is_on_border(&hit);
        (hit.point, f64::from(counts) / (1.0 + (hit.distance / reach).powi(2)).powi(2))
    };
    mesh.positions.par_iter().zip(mesh.normals()).map(find).collect()
}

/// Moves `points` as the skin moved: by its best affine map, and by a broad average of what that leaves.
/// Following only the nearest skin would drag the teeth after the lips.
fn carry(points: &[DVec3], before: &[DVec3], after: &[DVec3]) -> Option<Vec<DVec3>> {
    let centre = before.iter().sum::<DVec3>() / before.len() as f64;
    let terms = |point: DVec3| (point - centre).extend(1.0);
    let moments = |a, b| before.iter().map(|&point| terms(point)[a] * terms(point)[b]).sum::<f64>();
    let right = [0, 1, 2, 3].map(|a| before.iter().zip(after).map(|(&from, to)| (to - from) * terms(from)[a]).sum());
    let columns = solve_dense(&|a, b| moments(a, b) + if a == b { 1e-6 } else { 0.0 }, &right)?;
    let affine = |point: DVec3| point + (0..4).map(|a| columns[a] * terms(point)[a]).sum::<DVec3>();

    let samples = before.iter().zip(after).step_by((before.len() / PLACEMENT_SAMPLES).max(1));
    let left: Vec<_> = samples.map(|(&from, to)| (from, to - affine(from))).collect();
    let place = |&point: &DVec3| {
        let weighted = |&(at, by): &(DVec3, DVec3)| by.extend(1.0) / point.distance(at).max(1e-6).sqrt();
        let sum: glam::DVec4 = left.iter().map(weighted).sum();
        affine(point) + sum.truncate() / sum.w
    };
    Some(points.iter().map(place).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::face::mesh::grid;

    #[test]
    fn an_island_far_from_the_centre_is_scaled_with_the_skin() {
        let skin = grid(5, 5, |x, y| DVec3::new(x as f64, y as f64, (x * y) as f64)).positions;
        let grown: Vec<_> = skin.iter().map(|point| point * 2.0 + DVec3::X).collect();
        let carried = carry(&[DVec3::splat(30.0)], &skin, &grown).unwrap();
        assert!(carried[0].abs_diff_eq(DVec3::new(61.0, 60.0, 60.0), 1e-4), "{carried:?}");
    }
}
