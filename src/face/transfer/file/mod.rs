//! Faces in glTF, GLB and VRM files: every mesh read into the world as one, and shapes written back.

mod expressions;
mod placement;
mod read;
mod write;

pub(super) use write::add_vectors;

use super::builtin;
use crate::avatar::vrm::Gltf;
use crate::base::error::{Error, Result, unknown};
use crate::face::mesh::Face;
use glam::DMat3;
use regex::Regex;
use std::ops::Range;
use std::path::Path;

/// A face, and the document that it came from.
#[derive(Clone, Debug)]
pub struct FaceFile {
    /// Its meshes and shapes.
    pub face: Face,
    gltf: Gltf,
    parts: Vec<MeshPart>,
    /// For each vertex, what takes a direction from its mesh's frame to the world.
    to_world: Vec<DMat3>,
}

/// The primitives of one mesh that share their vertices.
#[derive(Clone, Debug)]
struct MeshPart {
    mesh: usize,
    primitives: Vec<usize>,
    /// Where the face has those vertices.
    vertices: Range<usize>,
}

impl FaceFile {
    /// Reads a file or a built-in face. The head is the meshes or nodes whose names match `mesh`;
    /// without that, a VRM's head and neck, or everything.
    pub fn open(path: &Path, mesh: Option<&Regex>) -> Result<Self> {
        let gltf = match path.to_str().filter(|name| name.starts_with(crate::avatar::named::PREFIX)) {
            Some(name) => builtin::named(name).ok_or_else(|| Error::input(name, unknown("face", name, builtin::NAMES))),
            None => Gltf::read(path),
        };
        Self::new(gltf?, mesh)
    }

    /// As [`Self::open`], for a document that is read already.
    pub fn new(gltf: Gltf, mesh: Option<&Regex>) -> Result<Self> {
        let name = gltf.name.clone();
        read::read(gltf, mesh).map_err(|error| error.within(name))
    }

    /// Whether any mesh of a document has morph targets.
    pub fn has_shapes(gltf: &Gltf) -> bool {
        let meshes = gltf.json["meshes"].as_array().into_iter().flatten();
        meshes.filter_map(|mesh| mesh["primitives"].as_array()).flatten().any(|it| it["targets"][0].is_object())
    }
}
