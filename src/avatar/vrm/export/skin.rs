//! Writing a skinned mesh that our own code made.

use crate::avatar::vrm::Gltf;
use glam::{DAffine3, DMat4, DVec3};
use serde_json::{Value, json};

/// A point in the world's bind pose, and the two nodes that carry it in equal shares. They may be one.
pub type CarriedPoint = (DVec3, [usize; 2]);

/// The triangles of one material.
pub struct SkinPatch {
    colour: [f64; 3],
    vertices: Vec<CarriedPoint>,
    triangles: Vec<[u32; 3]>,
}

impl SkinPatch {
    /// `colour` is linear.
    pub fn new(colour: [f64; 3]) -> Self {
        Self { colour, vertices: Vec::new(), triangles: Vec::new() }
    }

    /// Joins rows of equal length, each into a ring if `closed`. Seen from the front, with rows running to the right,
    /// later rows lie above.
    pub fn add_grid(&mut self, rows: impl IntoIterator<Item = Vec<CarriedPoint>>, closed: bool) {
        for (number, row) in rows.into_iter().enumerate() {
            let (first, width) = (self.vertices.len() as u32, row.len() as u32);
            self.vertices.extend(row);
            for column in (0..width - u32::from(!closed)).filter(|_| number > 0) {
                let (here, beside) = (first + column, first + (column + 1) % width);
                self.triangles.extend([[here - width, beside - width, beside], [here - width, beside, here]]);
            }
        }
    }

    fn normals(&self) -> Vec<[f32; 3]> {
        let mut sums = vec![DVec3::ZERO; self.vertices.len()];
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|corner| self.vertices[corner as usize].0);
            triangle.iter().for_each(|&corner| sums[corner as usize] += (b - a).cross(c - a));
        }
        sums.into_iter().map(|sum| sum.normalize_or(DVec3::Y).as_vec3().to_array()).collect()
    }

    fn primitive(&self, gltf: &mut Gltf, joints: &mut Vec<usize>) -> Value {
        let mut joint = |node: usize| {
            joints.iter().position(|&known| known == node).unwrap_or_else(|| {
                joints.push(node);
                joints.len() - 1
            }) as u16
        };
        let carried = |&(_, [first, second]): &CarriedPoint| match first == second {
            true => ([joint(first), 0, 0, 0], [1.0, 0.0, 0.0, 0.0]),
            false => ([joint(first), joint(second), 0, 0], [0.5, 0.5, 0.0, 0.0]),
        };
        let (carriers, weights): (Vec<[u16; 4]>, Vec<[f32; 4]>) = self.vertices.iter().map(carried).unzip();
        let attributes = json!({
            "POSITION": gltf.add_floats(&Vec::from_iter(self.vertices.iter().map(|it| it.0.as_vec3().to_array()))),
            "NORMAL": gltf.add_floats(&self.normals()),
            "JOINTS_0": gltf.add_joints(&carriers),
            "WEIGHTS_0": gltf.add_floats(&weights),
        });
        let [red, green, blue] = self.colour;
        let base = json!({ "baseColorFactor": [red, green, blue, 1.0], "metallicFactor": 0 });
        let material = gltf.add("materials", json!({ "pbrMetallicRoughness": base, "doubleSided": true }));
        json!({ "attributes": attributes, "indices": gltf.add_indices(self.triangles.as_flattened()), "material": material })
    }
}

/// Adds `patches` as a mesh called `name`, given each node's `world` matrix in the bind pose.
pub(super) fn write(gltf: &mut Gltf, name: &str, patches: &[SkinPatch], world: &[DAffine3]) {
    let mut joints = Vec::new();
    let drawn = patches.iter().filter(|patch| !patch.triangles.is_empty());
    let primitives: Vec<Value> = drawn.map(|patch| patch.primitive(gltf, &mut joints)).collect();
    if primitives.is_empty() {
        return;
    }
    let unbind = |&node: &usize| DMat4::from(world[node].inverse()).as_mat4().to_cols_array();
    let matrices = gltf.add_floats(&Vec::from_iter(joints.iter().map(unbind)));
    let skin = gltf.add("skins", json!({ "joints": joints, "inverseBindMatrices": matrices }));
    let mesh = gltf.add("meshes", json!({ "name": name, "primitives": primitives }));
    let node = gltf.add("nodes", json!({ "name": "springlab_figure", "mesh": mesh, "skin": skin }));
    if let Some(top) = gltf.json["scenes"][0]["nodes"].as_array_mut() {
        top.push(json!(node));
    }
}
