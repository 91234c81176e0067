//! What is drawn of an avatar: all its meshes as one skinned array. Morph targets are at zero.

mod material;
mod read;

pub use material::Material;

use super::rig::Rig;
use super::vrm::Gltf;
use crate::base::error::Result;
use glam::{Affine3A, DAffine3, Vec2, Vec3};
use std::sync::{Arc, OnceLock};

/// The barycentric coordinates of a triangle's middle.
pub const CENTROID: Vec3 = Vec3::splat(1.0 / 3.0);
/// The name of the mesh that `export` puts in place of an avatar's own. It is not the avatar, so it is not read.
pub const STAND_IN: &str = "springlab_stand_in";

/// Every triangle of an avatar, and the vertices that they use.
#[derive(Debug, Default)]
pub struct SkinnedMesh {
    /// Before skinning.
    pub positions: Vec<Vec3>,
    /// Those that the base colour texture reads.
    pub uvs: Vec<Vec2>,
    /// Of each vertex.
    pub influences: Vec<Influences>,
    /// The joints of all skins. A mesh with no skin has its own node as its one joint.
    pub joints: Vec<SkinJoint>,
    /// Of all primitives, drawn or not.
    pub triangles: Vec<Facet>,
    /// The file's, and then glTF's default.
    pub materials: Vec<Material>,
    /// The name of each joint's node in the file.
    joint_names: Vec<String>,
}

/// The joints that move a vertex, the heaviest first. The weights sum to 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Influences {
    /// Indices into [`SkinnedMesh::joints`].
    pub joints: [u32; 4],
    /// Zero where a joint is unused.
    pub weights: [f32; 4],
}

/// A node that moves vertices.
#[derive(Clone, Copy, Debug)]
pub struct SkinJoint {
    /// Its node in the rig.
    pub node: usize,
    /// From the mesh's space to that node's.
    pub inverse_bind: DAffine3,
}

/// A triangle, whose front is the side from which its corners run anticlockwise.
#[derive(Clone, Copy, Debug)]
pub struct Facet {
    /// Its vertices.
    pub corners: [u32; 3],
    /// Index into [`SkinnedMesh::materials`].
    pub material: u32,
}

/// Where a rig's mesh comes from. It is read when first asked for, and is no part of the rig's value.
#[derive(Clone, Default)]
pub struct MeshSource(Option<Arc<UnreadMesh>>);

struct UnreadMesh {
    document: MeshDocument,
    read: OnceLock<Result<Arc<SkinnedMesh>>>,
}

enum MeshDocument {
    Held(Arc<Gltf>),
    Made(fn() -> Result<Gltf>),
}

impl MeshSource {
    /// The mesh of a document.
    pub fn of(document: Arc<Gltf>) -> Self {
        Self(Some(Arc::new(UnreadMesh { document: MeshDocument::Held(document), read: OnceLock::new() })))
    }

    /// The mesh of a document that is not made until then.
    pub fn made_by(make: fn() -> Result<Gltf>) -> Self {
        Self(Some(Arc::new(UnreadMesh { document: MeshDocument::Made(make), read: OnceLock::new() })))
    }
}

impl PartialEq for MeshSource {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for MeshSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("MeshSource")
    }
}

impl Influences {
    /// Each joint that has weight, with that weight.
    pub fn iter(self) -> impl Iterator<Item = (usize, f32)> {
        self.joints.into_iter().map(|joint| joint as usize).zip(self.weights).filter(|&(_, weight)| weight > 0.0)
    }
}

impl SkinnedMesh {
    /// The mesh of `rig`. `None` if it has no triangle, or if the nodes that it hangs on have been cut from the rig.
    pub fn of(rig: &Rig) -> Result<Option<Arc<Self>>> {
        let Some(source) = &rig.mesh.0 else { return Ok(None) };
        let read = || {
            let gltf = match &source.document {
                MeshDocument::Held(gltf) => gltf.clone(),
                MeshDocument::Made(make) => make()?.into(),
            };
            read::mesh(&gltf).map(Arc::new).map_err(|error| error.within(&gltf.name))
        };
        let mesh = source.read.get_or_init(read).clone()?;
        let is_there =
            |(joint, name): (&SkinJoint, &String)| rig.nodes.get(joint.node).is_some_and(|it| it.name == *name);
        let fits = mesh.joints.iter().zip(&mesh.joint_names).all(is_there);
        Ok((fits && !mesh.triangles.is_empty()).then_some(mesh))
    }

    /// Each joint's skinning matrix, given every node's `world` matrix.
    pub fn palette(&self, world: &[DAffine3]) -> Vec<Affine3A> {
        self.joints.iter().map(|joint| (world[joint.node] * joint.inverse_bind).as_affine3a()).collect()
    }

    /// Where a vertex is under `palette`.
    pub fn vertex(&self, palette: &[Affine3A], vertex: u32) -> Vec3 {
        let position = self.positions[vertex as usize];
        let moved = |(joint, weight): (usize, f32)| palette[joint].transform_point3(position) * weight;
        self.influences[vertex as usize].iter().map(moved).sum()
    }

    /// Whether alpha lets a point of a triangle show.
    pub fn is_drawn(&self, triangle: usize, barycentric: Vec3) -> bool {
        let (material, uv) = self.paint(triangle, barycentric);
        material.is_drawn(uv)
    }

    /// The base colour of a point of a triangle, in sRGB.
    pub fn colour(&self, triangle: usize, barycentric: Vec3) -> [u8; 3] {
        let (material, uv) = self.paint(triangle, barycentric);
        material.colour(uv)
    }

    fn paint(&self, triangle: usize, barycentric: Vec3) -> (&Material, Vec2) {
        let Facet { corners, material } = self.triangles[triangle];
        let [a, b, c] = corners.map(|corner| self.uvs[corner as usize]);
        (&self.materials[material as usize], a * barycentric.x + b * barycentric.y + c * barycentric.z)
    }
}
