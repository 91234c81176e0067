//! Gathering a document's primitives into one mesh.

use super::material::materials;
use super::{Facet, Influences, STAND_IN, SkinJoint, SkinnedMesh};
use crate::avatar::vrm::{Entry, Gltf};
use crate::base::error::Result;
use glam::{DAffine3, Vec2, Vec3};
use std::collections::BTreeMap;

/// The most triangles in an avatar.
const MAX_TRIANGLES: usize = 2_000_000;
/// The most vertices in its arrays. An array that primitives share counts once.
const MAX_VERTICES: usize = 8_000_000;
/// The most joints in its skins together.
const MAX_SKIN_JOINTS: usize = 200_000;

/// A run of [`SkinnedMesh::joints`]: a skin's, or the one joint of a mesh that has no skin.
#[derive(Clone, Copy)]
struct JointSpan {
    first: usize,
    count: usize,
    is_skin: bool,
}

/// The attributes of one or more primitives.
struct VertexArray {
    positions: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    joints: Vec<[f32; 4]>,
    weights: Vec<[f32; 4]>,
    /// Where the mesh holds each vertex, once a triangle has used it.
    placed: Vec<Option<u32>>,
}

struct MeshGatherer<'a> {
    gltf: &'a Gltf,
    mesh: SkinnedMesh,
    skins: BTreeMap<usize, JointSpan>,
    /// By the first joint and the attributes' accessors.
    arrays: BTreeMap<(usize, [Option<usize>; 4]), VertexArray>,
    vertices_read: usize,
}

pub(super) fn mesh(gltf: &Gltf) -> Result<SkinnedMesh> {
    let root = gltf.root();
    let mesh = SkinnedMesh { materials: materials(gltf)?, ..SkinnedMesh::default() };
    let mut gatherer = MeshGatherer { gltf, mesh, skins: BTreeMap::new(), arrays: BTreeMap::new(), vertices_read: 0 };
    for (index, node) in root.get("nodes").items()?.iter().enumerate().filter(|(_, node)| node.get("mesh").is_given()) {
        let mesh = node.get("mesh").target_in(&root.get("meshes"))?;
        if mesh.get("name").text() == Some(STAND_IN) {
            continue;
        }
        for primitive in mesh.get("primitives").items()? {
            let is_skinned = node.get("skin").is_given() && primitive.get("attributes").get("JOINTS_0").is_given();
            let joints = if is_skinned { gatherer.skin(&node.get("skin"))? } else { gatherer.own_node(index)? };
            gatherer.primitive(&primitive, joints)?;
        }
    }
    Ok(gatherer.mesh)
}

impl MeshGatherer<'_> {
    fn add_joint(&mut self, node: usize, inverse_bind: DAffine3) -> Result<()> {
        self.mesh.joints.push(SkinJoint { node, inverse_bind });
        self.mesh.joint_names.push(self.gltf.root().get("nodes").at(node).name()?);
        Ok(())
    }

    /// The one joint of the primitives on `node` that have no skin.
    fn own_node(&mut self, node: usize) -> Result<JointSpan> {
        let is_it = |joint: &SkinJoint| joint.node == node && joint.inverse_bind == DAffine3::IDENTITY;
        if !self.mesh.joints.last().is_some_and(is_it) {
            self.add_joint(node, DAffine3::IDENTITY)?;
        }
        Ok(JointSpan { first: self.mesh.joints.len() - 1, count: 1, is_skin: false })
    }

    fn skin(&mut self, reference: &Entry) -> Result<JointSpan> {
        if let Some(&known) = self.skins.get(&reference.index()?) {
            return Ok(known);
        }
        let (gltf, first) = (self.gltf, self.mesh.joints.len());
        let skin = reference.target_in(&gltf.root().get("skins"))?;
        let joints = gltf.skin_joints(&skin)?;
        skin.within_limit(first + joints.len(), MAX_SKIN_JOINTS, "skin joints")?;
        joints.iter().try_for_each(|&(node, matrix)| self.add_joint(node, DAffine3::from_mat4(matrix)))?;
        let span = JointSpan { first, count: joints.len(), is_skin: true };
        self.skins.insert(reference.index()?, span);
        Ok(span)
    }

    fn primitive(&mut self, primitive: &Entry, joints: JointSpan) -> Result<()> {
        let attributes = primitive.get("attributes");
        if !Gltf::is_surface(primitive)? || !attributes.get("POSITION").is_given() {
            return Ok(());
        }
        let draco = primitive.extension("KHR_draco_mesh_compression");
        if draco.exists() {
            return Err(draco.error("Draco meshes are not read; export the avatar without mesh compression"));
        }
        // The last material is glTF's default.
        let (chosen, default) = (primitive.get("material"), self.mesh.materials.len() - 1);
        let material = match chosen.is_given() {
            true => chosen.index_below(default).ok_or_else(|| chosen.expected("a material's index"))?,
            false => default,
        };
        let uv_set = format!("TEXCOORD_{}", self.mesh.materials[material].uv_set);
        let sources = ["POSITION", &uv_set, "JOINTS_0", "WEIGHTS_0"].map(|name| attributes.get(name));
        let key = (joints.first, sources.each_ref().map(|source| source.index().ok()));
        let mut array = match self.arrays.remove(&key) {
            Some(array) => array,
            None => self.array(&sources, joints)?,
        };
        let triangles = self.gltf.triangles(primitive, array.positions.len())?;
        primitive.within_limit(self.mesh.triangles.len() + triangles.len(), MAX_TRIANGLES, "triangles")?;
        for corners in triangles {
            let [a, b, c] = corners.map(|corner| self.place(&mut array, corner as usize, joints, primitive));
            self.mesh.triangles.push(Facet { corners: [a?, b?, c?], material: material as u32 });
        }
        self.arrays.insert(key, array);
        Ok(())
    }

    fn array(&mut self, [position, uv, joint, weight]: &[Entry; 4], joints: JointSpan) -> Result<VertexArray> {
        let positions = self.gltf.floats::<3>(position)?;
        let count = positions.len();
        self.vertices_read += count;
        position.within_limit(self.vertices_read, MAX_VERTICES, "vertices")?;
        Ok(VertexArray {
            uvs: self.attribute(uv.is_given().then_some(uv), count)?,
            joints: self.attribute(joints.is_skin.then_some(joint), count)?,
            weights: self.attribute(joints.is_skin.then_some(weight), count)?,
            placed: vec![None; count],
            positions,
        })
    }

    /// An attribute of `count` vertices; zeros if there is none.
    fn attribute<const N: usize>(&self, source: Option<&Entry>, count: usize) -> Result<Vec<[f32; N]>> {
        let Some(source) = source else { return Ok(vec![[0.0; N]; count]) };
        match self.gltf.floats::<N>(source)? {
            read if read.len() < count => Err(source.error(format!("it has {} of {count} vertices", read.len()))),
            read => Ok(read),
        }
    }

    /// The mesh's index of one of an array's vertices.
    fn place(&mut self, array: &mut VertexArray, vertex: usize, joints: JointSpan, primitive: &Entry) -> Result<u32> {
        if let Some(placed) = array.placed[vertex] {
            return Ok(placed);
        }
        let mut pairs: [(f32, f32); 4] =
            std::array::from_fn(|slot| (array.joints[vertex][slot], array.weights[vertex][slot].max(0.0)));
        pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
        // As in three.js, a vertex with no weight follows its first joint.
        if pairs[0].1 == 0.0 {
            pairs[0].1 = 1.0;
        }
        let total: f32 = pairs.iter().map(|&(_, weight)| weight).sum();
        let mut influences = Influences::default();
        for (slot, (joint, weight)) in pairs.into_iter().enumerate().filter(|(_, (_, weight))| *weight > 0.0) {
            if !(0.0..joints.count as f32).contains(&joint) {
                return Err(primitive.error(format!("vertex {vertex} uses joint {joint} of {}", joints.count)));
            }
            (influences.joints[slot], influences.weights[slot]) = (joints.first as u32 + joint as u32, weight / total);
        }
        let placed = self.mesh.positions.len() as u32;
        self.mesh.positions.push(Vec3::from(array.positions[vertex]));
        self.mesh.uvs.push(Vec2::from(array.uvs[vertex]));
        self.mesh.influences.push(influences);
        array.placed[vertex] = Some(placed);
        Ok(placed)
    }
}
