//! Joining the vertices that a file splits at UV seams, hard edges and the borders between primitives.
//!
//! Welding every coincident vertex would fuse eye shells to the skin. Only border edges are joined, in pairs that lie
//! on each other and continue one surface.

use super::topology::{lowest_linked, undirected};
use super::{Face, Mesh, Morph, PointIndex, area_normal, bounds};
use glam::DVec3;

/// How far apart the copies of a vertex may lie, as a share of the largest coordinate: a few roundings of an `f32`.
const SAME_PLACE: f64 = 1e-6;
/// Triangles whose normals have a lower cosine lie back to back, as the two sides of a card do.
const FOLDED_BACK: f64 = -0.9;
/// More border edges than this in one place are no seam.
const MOST_EDGES_IN_A_PLACE: usize = 16;

/// A mesh whose seams are joined.
#[derive(Clone, Debug)]
pub struct Joined {
    /// Every vertex of it is in a triangle.
    pub mesh: Mesh,
    /// For each of its vertices, the first of the file's that it stands for.
    pub first: Vec<usize>,
    /// For each of the file's vertices, the one that stands for it; `None` if it is in no triangle.
    pub index: Vec<Option<usize>>,
}

impl Joined {
    /// Joins every seam of `mesh`.
    pub fn new(mesh: &Mesh) -> Self {
        Self::along(mesh, seams(mesh))
    }

    /// A face's head. Borders that its own shapes pull apart, such as shut lips, are no seam.
    pub fn head(face: &Face) -> Self {
        let inside = face.mesh.triangles.iter().filter(|triangle| triangle.iter().all(|&vertex| face.head[vertex]));
        let mesh = Mesh { positions: face.mesh.positions.clone(), triangles: inside.copied().collect() };
        let mut seams = seams(&mesh);
        for morph in &face.morphs {
            let deltas = morph.deltas(mesh.positions.len());
            let largest = deltas.iter().map(|delta| delta.length()).fold(0.0, f64::max);
            seams.retain(|&[a, b]| deltas[a].distance(deltas[b]) <= 0.1 * largest);
        }
        Self::along(&mesh, seams)
    }

    fn along(mesh: &Mesh, seams: Vec<[usize; 2]>) -> Self {
        let lowest = lowest_linked(mesh.positions.len(), seams);
        let triangles = mesh.triangles.iter().map(|triangle| triangle.map(|vertex| lowest[vertex]));
        let triangles: Vec<_> = triangles.filter(|[a, b, c]| a != b && b != c && c != a).collect();
        let mut used = vec![false; lowest.len()];
        triangles.as_flattened().iter().for_each(|&vertex| used[vertex] = true);
        let (mesh, first) = Mesh { positions: mesh.positions.clone(), triangles }.part(|vertex| used[vertex]);
        let index = lowest.iter().map(|vertex| first.binary_search(vertex).ok()).collect();
        Self { mesh, first, index }
    }

    /// A shape's delta at each joined vertex.
    pub fn deltas(&self, morph: &Morph) -> Vec<DVec3> {
        let deltas = morph.deltas(self.index.len());
        self.first.iter().map(|&vertex| deltas[vertex]).collect()
    }
}

/// Pairs of vertices that are copies of each other.
fn seams(mesh: &Mesh) -> Vec<[usize; 2]> {
    let mut borders = mesh.borders();
    let place = places(mesh, borders.iter().flat_map(|(side, _)| *side));
    let placed = |side: [usize; 2]| side.map(|vertex| place[vertex]);
    borders.sort_by_key(|&(side, _)| undirected(placed(side)));
    let normal = |triangle: usize| area_normal(mesh.corners(mesh.triangles[triangle])).normalize_or_zero();
    let mut pairs = Vec::new();
    let together = borders.chunk_by(|a, b| undirected(placed(a.0)) == undirected(placed(b.0)));
    for sides in together.filter(|sides| (2..=MOST_EDGES_IN_A_PLACE).contains(&sides.len())) {
        let mut candidates = Vec::new();
        for (one, &([a, b], left)) in sides.iter().enumerate() {
            for (other, &([c, d], right)) in sides.iter().enumerate().take(one) {
                let flatness = normal(left).dot(normal(right));
                if placed([a, b]) == placed([d, c]) && flatness > FOLDED_BACK {
                    candidates.push((flatness, [one, other], [[a, d], [b, c]]));
                }
            }
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut free = [true; MOST_EDGES_IN_A_PLACE];
        for (_, [one, other], copies) in candidates {
            if free[one] && free[other] {
                (free[one], free[other]) = (false, false);
                pairs.extend(copies.into_iter().filter(|[a, b]| a != b));
            }
        }
    }
    pairs
}

/// For each of `vertices`, a number that it shares with those in the same place.
fn places(mesh: &Mesh, vertices: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut vertices: Vec<usize> = vertices.collect();
    vertices.sort_unstable();
    vertices.dedup();
    let positions = || vertices.iter().map(|&vertex| mesh.positions[vertex]);
    let (low, high) = bounds(positions());
    let reach = SAME_PLACE * low.abs().max(high.abs()).max_element();
    let points = PointIndex::new(positions());
    let mut place = vec![usize::MAX; mesh.positions.len()];
    for &vertex in &vertices {
        if place[vertex] == usize::MAX {
            for near in points.within(mesh.positions[vertex], reach) {
                place[vertices[near]] = place[vertices[near]].min(vertex);
            }
        }
    }
    place
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::face::mesh::sheet;
    use glam::DAffine3;

    fn side_by_side() -> Mesh {
        let mut mesh = sheet(3, 0.0);
        mesh.extend([sheet(3, 0.0).transformed(&DAffine3::from_translation(2.0 * DVec3::X))]);
        mesh
    }

    #[test]
    fn loose_triangles_join_into_the_sheet_that_they_came_from() {
        let whole = sheet(4, 0.0);
        let mut loose = Mesh::default();
        let alone = |&triangle| Mesh { positions: whole.corners(triangle).into(), triangles: vec![[0, 1, 2]] };
        loose.extend(whole.triangles.iter().map(alone));
        let joined = Joined::new(&loose).mesh;
        assert_eq!((joined.positions.len(), joined.edges().len()), (16, whole.edges().len()));
    }

    #[test]
    fn the_two_sides_of_a_card_stay_apart() {
        let (mut card, mut back) = (sheet(3, 0.0), sheet(3, 0.0));
        back.triangles.iter_mut().for_each(|triangle| triangle.reverse());
        card.extend([back]);
        assert_eq!(Joined::new(&card).mesh.islands().areas.len(), 2);
    }

    #[test]
    fn borders_that_a_shape_opens_are_lips_and_no_seam() {
        let mut face = Face { mesh: side_by_side(), head: vec![true; 18], ..Face::default() };
        assert_eq!(Joined::head(&face).mesh.positions.len(), 15);
        face.morphs.push(Morph::new("open", [DVec3::NEG_X; 9]));
        assert_eq!(Joined::head(&face).mesh.positions.len(), 18);
    }
}
