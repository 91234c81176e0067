//! Edges, borders and connected pieces.

use super::{Mesh, area_normal};
use disjoint::DisjointSet;

/// The connected pieces of a mesh, numbered in the order of their first vertices.
#[derive(Clone, Debug, PartialEq)]
pub struct Islands {
    /// Each vertex's island.
    pub of: Vec<usize>,
    /// Each island's area.
    pub areas: Vec<f64>,
}

impl Islands {
    /// The islands, from the largest area down.
    pub fn by_area(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.areas.len()).collect();
        order.sort_by(|&a, &b| self.areas[b].total_cmp(&self.areas[a]));
        order
    }
}

/// For each of `count` items, the lowest item that `links` connect it to.
pub fn lowest_linked(count: usize, links: impl IntoIterator<Item = [usize; 2]>) -> Vec<usize> {
    let mut sets = DisjointSet::with_len(count);
    for [a, b] in links {
        sets.join(a, b);
    }
    let mut lowest = vec![None; count];
    (0..count).map(|item| *lowest[sets.root_of(item)].get_or_insert(item)).collect()
}

/// A triangle's edges, in the direction of its winding.
pub fn sides([a, b, c]: [usize; 3]) -> [[usize; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// An edge with its lower vertex first.
pub fn undirected([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

impl Mesh {
    /// Each edge once, in ascending order.
    pub fn edges(&self) -> Vec<[usize; 2]> {
        let mut edges: Vec<_> = self.triangles.iter().copied().flat_map(sides).map(undirected).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// For each vertex, the triangles that touch it.
    pub fn fans(&self) -> Vec<Vec<usize>> {
        let mut fans = vec![Vec::new(); self.positions.len()];
        for (index, triangle) in self.triangles.iter().enumerate() {
            triangle.iter().for_each(|&vertex| fans[vertex].push(index));
        }
        fans
    }

    /// The length of an edge.
    pub fn length(&self, [a, b]: [usize; 2]) -> f64 {
        self.positions[a].distance(self.positions[b])
    }

    /// The median length of `edges`; 0 if there are none.
    pub fn median_length(&self, edges: impl IntoIterator<Item = [usize; 2]>) -> f64 {
        let mut lengths: Vec<f64> = edges.into_iter().map(|edge| self.length(edge)).collect();
        lengths.sort_unstable_by(f64::total_cmp);
        lengths.get(lengths.len() / 2).copied().unwrap_or(0.0)
    }

    /// The edges that belong to one triangle only, in the direction of its winding, each with that triangle's index.
    pub fn borders(&self) -> Vec<([usize; 2], usize)> {
        let triangles = self.triangles.iter().enumerate();
        let mut all: Vec<_> =
            triangles.flat_map(|(index, &corners)| sides(corners).map(|side| (side, index))).collect();
        all.sort_unstable_by_key(|&(side, _)| undirected(side));
        let shared = all.chunk_by(|a, b| undirected(a.0) == undirected(b.0));
        shared.filter(|sides| sides.len() == 1).map(|sides| sides[0]).collect()
    }

    /// The connected pieces. A vertex with no triangle is one of its own.
    pub fn islands(&self) -> Islands {
        let mut of = lowest_linked(self.positions.len(), self.triangles.iter().copied().flat_map(sides));
        let mut areas = Vec::new();
        for vertex in 0..of.len() {
            of[vertex] = if of[vertex] == vertex {
                areas.push(0.0);
                areas.len() - 1
            } else {
                of[of[vertex]]
            };
        }
        for &triangle in &self.triangles {
            areas[of[triangle[0]]] += area_normal(self.corners(triangle)).length() / 2.0;
        }
        Islands { of, areas }
    }
}

#[cfg(test)]
mod tests {
    use crate::face::mesh::sheet;

    #[test]
    fn two_sheets_have_the_edges_borders_and_areas_of_their_grids() {
        let mut mesh = sheet(2, 0.0);
        mesh.extend([sheet(3, 1.0)]);
        assert_eq!(mesh.edges().len(), 5 + 16);
        assert_eq!(mesh.borders().len(), 4 + 8);
        let islands = mesh.islands();
        assert_eq!((islands.by_area(), islands.areas), (vec![1, 0], vec![1.0, 4.0]));
        assert_eq!(islands.of, [[0; 4].as_slice(), &[1; 9]].concat());
    }
}
