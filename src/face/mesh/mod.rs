//! Triangle meshes and their morph targets as plain data, and the geometry that faces need.

mod front;
mod metrics;
mod seams;
mod search;
mod topology;

pub use front::FrontView;
pub use metrics::{Measures, ShapeMeter, Site, TEAR_M};
pub use seams::Joined;
pub use search::{Hit, PointIndex, Seed, Surface};
pub use topology::{lowest_linked, sides, undirected};

use glam::{DAffine3, DVec3, DVec4, Vec3};
use std::collections::BTreeMap;

/// Triangles over finite positions. Every index is valid.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The vertices.
    pub positions: Vec<DVec3>,
    /// Indices into `positions`.
    pub triangles: Vec<[usize; 3]>,
}

/// A morph target: the vertices that it moves, and by how much.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Morph {
    /// Unique within its face.
    pub name: String,
    /// By ascending vertex.
    pub moves: Vec<(u32, Vec3)>,
}

/// Every mesh of a file as one, in the world, upright and facing +Z.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Face {
    /// What messages call it.
    pub name: String,
    /// The vertices in the file's order.
    pub mesh: Mesh,
    /// Its shapes. Targets of one name in several meshes are one shape.
    pub morphs: Vec<Morph>,
    /// For each vertex, whether it is part of the head rather than the body or hair.
    pub head: Vec<bool>,
    /// What a VRM says of it.
    pub clues: FaceClues,
}

/// What an avatar's bones and expressions say of its face. A plain glTF file says nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FaceClues {
    /// Where the head's bone is.
    pub head_bone: Option<DVec3>,
    /// The vertices that the eye bones carry, in ascending order.
    pub on_eye_bones: Vec<usize>,
    /// Its own blink.
    pub blink: Morph,
    /// Its own most open vowel.
    pub vowel: Morph,
    /// For each shape that has a number or nothing for a name, the expression that drives it.
    pub labels: BTreeMap<String, String>,
}

impl Morph {
    /// The shape that moves each vertex by its delta.
    pub fn new(name: &str, deltas: impl IntoIterator<Item = DVec3>) -> Self {
        let moves = (0..).zip(deltas).map(|(vertex, delta)| (vertex, delta.as_vec3()));
        Self { name: name.into(), moves: moves.filter(|(_, delta)| *delta != Vec3::ZERO).collect() }
    }

    /// A delta for each of `count` vertices.
    pub fn deltas(&self, count: usize) -> Vec<DVec3> {
        let mut deltas = vec![DVec3::ZERO; count];
        for &(vertex, delta) in &self.moves {
            deltas[vertex as usize] = delta.as_dvec3();
        }
        deltas
    }
}

impl Face {
    /// The shape of this name in any letter case, or of this label.
    pub fn morph(&self, name: &str) -> Option<&Morph> {
        let exact = self.morphs.iter().find(|morph| morph.name == name);
        exact
            .or_else(|| self.morphs.iter().find(|morph| morph.name.eq_ignore_ascii_case(name)))
            .or_else(|| self.morphs.iter().find(|morph| self.label(morph) == name))
    }

    /// What messages call a shape: its name, or its expression's if it has none.
    pub fn label<'a>(&'a self, morph: &'a Morph) -> &'a str {
        self.clues.labels.get(&morph.name).unwrap_or(&morph.name)
    }

    /// Metres in one of its units: 1, as glTF says, unless that makes it far too large or small for a head or an
    /// avatar. Then it is the power of ten that brings it to between 0.25 and 2.5 m across.
    pub fn likely_unit(&self) -> f64 {
        let (low, high) = bounds(self.mesh.positions.iter().copied());
        let across = (high - low).length();
        if (0.1..5.0).contains(&across) || !across.is_normal() {
            return 1.0;
        }
        libm::pow(10.0, -libm::log10(across / 0.25).floor())
    }
}

impl Mesh {
    /// A triangle's corners.
    pub fn corners(&self, triangle: [usize; 3]) -> [DVec3; 3] {
        triangle.map(|vertex| self.positions[vertex])
    }

    /// At each vertex, the mean of its triangles' normals, weighted by area. It is zero if it has none, or if they
    /// cancel, as on a fin that decimation leaves: what rounding leaves of them points anywhere.
    pub fn normals(&self) -> Vec<DVec3> {
        let mut sums = vec![DVec4::ZERO; self.positions.len()];
        for &triangle in &self.triangles {
            let normal = area_normal(self.corners(triangle));
            triangle.into_iter().for_each(|vertex| sums[vertex] += normal.extend(normal.length()));
        }
        let direction = |sum: DVec4| Some(sum.truncate()).filter(|it| it.length() > 1e-3 * sum.w)?.try_normalize();
        sums.into_iter().map(|sum| direction(sum).unwrap_or_default()).collect()
    }

    /// The same triangles over other positions.
    pub fn with_positions(&self, positions: impl IntoIterator<Item = DVec3>) -> Self {
        Self { positions: positions.into_iter().collect(), triangles: self.triangles.clone() }
    }

    /// This mesh under a matrix.
    pub fn transformed(&self, matrix: &DAffine3) -> Self {
        self.with_positions(self.positions.iter().map(|&position| matrix.transform_point3(position)))
    }

    /// This mesh with each vertex moved by its delta.
    pub fn displaced(&self, deltas: &[DVec3]) -> Self {
        self.with_positions(self.positions.iter().zip(deltas).map(|(position, delta)| position + delta))
    }

    /// The vertices that `keep` picks with the triangles wholly among them, and each one's index in this mesh.
    pub fn part(&self, keep: impl Fn(usize) -> bool) -> (Self, Vec<usize>) {
        let kept: Vec<usize> = (0..self.positions.len()).filter(|&vertex| keep(vertex)).collect();
        let mut index = vec![None; self.positions.len()];
        kept.iter().enumerate().for_each(|(new, &old)| index[old] = Some(new));
        let triangles = self.triangles.iter().filter_map(|&[a, b, c]| Some([index[a]?, index[b]?, index[c]?]));
        let positions = kept.iter().map(|&vertex| self.positions[vertex]).collect();
        (Self { positions, triangles: triangles.collect() }, kept)
    }
}

/// A triangle's normal, as long as twice its area.
pub fn area_normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// The lowest and highest corner of the box around `points`.
pub fn bounds(points: impl IntoIterator<Item = DVec3>) -> (DVec3, DVec3) {
    let grow = |(low, high): (DVec3, DVec3), point| (low.min(point), high.max(point));
    points.into_iter().fold((DVec3::INFINITY, DVec3::NEG_INFINITY), grow)
}

/// The triangles of a grid whose vertex at a column and row is `vertex(column, row)`, facing +Z if those run along +X and +Y.
pub(crate) fn grid(columns: usize, rows: usize, vertex: impl Fn(usize, usize) -> DVec3) -> Mesh {
    let cells = |columns, rows| (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)));
    let quad = |(column, row)| {
        let [low, high] = [row * columns + column, (row + 1) * columns + column];
        [[low, low + 1, high + 1], [low, high + 1, high]]
    };
    Mesh {
        positions: cells(columns, rows).map(|(column, row)| vertex(column, row)).collect(),
        triangles: cells(columns - 1, rows - 1).flat_map(quad).collect(),
    }
}

impl Extend<Mesh> for Mesh {
    fn extend<I: IntoIterator<Item = Mesh>>(&mut self, others: I) {
        for other in others {
            let first = self.positions.len();
            self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|vertex| vertex + first)));
            self.positions.extend(other.positions);
        }
    }
}

/// A flat grid with cells of side 1 at the depth `z`, facing +Z.
#[cfg(test)]
pub(crate) fn sheet(side: usize, z: f64) -> Mesh {
    grid(side, side, |column, row| DVec3::new(column as f64, row as f64, z))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fin_of_two_opposed_triangles_has_no_normal() {
        let positions = vec![DVec3::new(0.1, 0.2, 0.3), DVec3::new(0.7, 0.3, 0.1), DVec3::new(0.3, 0.9, 0.7)];
        assert_eq!(Mesh { positions, triangles: vec![[0, 1, 2], [2, 1, 0]] }.normals(), [DVec3::ZERO; 3]);
    }

    #[test]
    fn a_head_in_centimetres_or_millimetres_is_told_from_one_in_metres() {
        let unit = |across: f64| {
            let mesh = Mesh { positions: vec![DVec3::ZERO, DVec3::X * across], triangles: Vec::new() };
            Face { mesh, ..Face::default() }.likely_unit()
        };
        assert_eq!([0.2, 1.9, 47.5, 190.0, 475.0, 0.004_75].map(unit), [1.0, 1.0, 0.01, 0.01, 0.001, 100.0]);
    }
}
