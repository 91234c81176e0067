//! Building a document, and packing it as GLB.

use super::accessor::{FLOAT, UNSIGNED_INT, UNSIGNED_SHORT, type_name};
use super::meshopt::MESHOPT;
use super::{Entry, Gltf, MAX_GLTF_BYTES};
use crate::base::error::{At, Result};
use serde_json::{Value, json};
use std::path::Path;
use std::sync::Arc;

/// Appends `item` to a list, which may be absent, and gives its index.
pub(in crate::avatar::vrm) fn push(list: &mut Value, item: Value) -> usize {
    let mut items = list.take().as_array_mut().map(std::mem::take).unwrap_or_default();
    items.push(item);
    let index = items.len() - 1;
    *list = items.into();
    index
}

impl Gltf {
    /// An empty document to add to.
    pub fn empty() -> Self {
        Self::from_json(json!({ "asset": { "version": "2.0", "generator": "springlab" } }), "a new glTF document")
    }

    /// Appends `item` to the top-level list `list`, and gives its index.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        push(&mut self.json[list], item)
    }

    /// Adds an accessor of floats, with its bounds, to a document from [`Self::empty`] or [`Self::packed`].
    pub fn add_floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let bound = |pick: fn(f32, f32) -> f32| -> Vec<f32> {
            (0..N).map(|axis| elements.iter().map(|element| element[axis]).reduce(pick).unwrap_or(0.0)).collect()
        };
        let bytes = elements.as_flattened().iter().flat_map(|number| number.to_le_bytes());
        let index = self.add_accessor(bytes, FLOAT, N, elements.len());
        self.json["accessors"][index]["min"] = json!(bound(f32::min));
        self.json["accessors"][index]["max"] = json!(bound(f32::max));
        index
    }

    /// Adds an accessor of vertex indices.
    pub fn add_indices(&mut self, indices: &[u32]) -> usize {
        self.add_accessor(indices.iter().flat_map(|index| index.to_le_bytes()), UNSIGNED_INT, 1, indices.len())
    }

    /// Adds an accessor for a `JOINTS_0` attribute.
    pub fn add_joints(&mut self, joints: &[[u16; 4]]) -> usize {
        let bytes = joints.as_flattened().iter().flat_map(|joint| joint.to_le_bytes());
        self.add_accessor(bytes, UNSIGNED_SHORT, 4, joints.len())
    }

    fn add_accessor(&mut self, bytes: impl Iterator<Item = u8>, component: usize, width: usize, count: usize) -> usize {
        let binary = Arc::make_mut(&mut self.binary);
        let start = binary.len();
        binary.extend(bytes);
        let end = binary.len();
        self.json["buffers"] = json!([{ "byteLength": end }]);
        let view = self.add("bufferViews", json!({ "buffer": 0, "byteOffset": start, "byteLength": end - start }));
        let accessor =
            json!({ "bufferView": view, "componentType": component, "type": type_name(width), "count": count });
        self.add("accessors", accessor)
    }

    /// A copy that needs no side files and no meshopt decoder, and to which accessors may be added.
    pub fn packed(&self) -> Result<Self> {
        let (root, mut binary) = (self.root(), Vec::new());
        let mut append = |bytes: &[u8], source: &Entry| {
            if (binary.len() + bytes.len()) as u64 > MAX_GLTF_BYTES {
                return Err(source.error(format!("the packed file would pass {} MiB", MAX_GLTF_BYTES >> 20)));
            }
            let start = binary.len();
            binary.extend(bytes);
            binary.resize(binary.len().next_multiple_of(4), 0);
            Ok(start)
        };
        let mut starts = Vec::new();
        for (index, buffer) in root.get("buffers").items()?.iter().enumerate() {
            let is_placeholder = index > 0 && !buffer.get("uri").exists();
            let bytes = if is_placeholder { Arc::default() } else { self.buffer(&Entry::root(&index.into()))? };
            starts.push(append(&bytes, buffer)?);
        }
        let mut packed = Self::from_json(self.json.clone(), &self.name);
        for (index, view) in root.get("bufferViews").items()?.iter().enumerate() {
            let buffer = view.get("buffer").index_below(starts.len());
            let buffer = buffer.ok_or_else(|| view.get("buffer").expected("a buffer's index"))?;
            if let Some(bytes) = self.unpacked_view(index)? {
                let plain = &mut packed.json["bufferViews"][index];
                (plain["buffer"], plain["byteOffset"]) = (0.into(), append(&bytes, view)?.into());
                plain.as_object_mut().and_then(|plain| plain.shift_remove("extensions"));
            } else if buffer > 0 {
                packed.json["bufferViews"][index]["buffer"] = 0.into();
                let offset = starts[buffer] + view.get("byteOffset").index_or(0)?;
                packed.json["bufferViews"][index]["byteOffset"] = offset.into();
            }
        }
        for (index, image) in root.get("images").items()?.iter().enumerate() {
            let uri = image.get("uri");
            let Some(name) = uri.text().filter(|name| !name.starts_with("data:")) else { continue };
            let bytes = self.fetch(&uri, MAX_GLTF_BYTES)?;
            let view = json!({ "buffer": 0, "byteOffset": append(&bytes, &uri)?, "byteLength": bytes.len() });
            let view = packed.add("bufferViews", view);
            let kind = format!("image/{}", crate::base::files::extension(Path::new(name)).replace("jpg", "jpeg"));
            if let Value::Object(image) = &mut packed.json["images"][index] {
                image.shift_remove("uri");
                image.insert("bufferView".into(), view.into());
                image.entry("mimeType").or_insert(kind.into());
            }
        }
        for list in ["extensionsUsed", "extensionsRequired"] {
            let Some(Value::Array(names)) = packed.json.get_mut(list) else { continue };
            names.retain(|name| !MESHOPT.iter().any(|meshopt| name == meshopt));
            if names.is_empty() {
                packed.json.as_object_mut().and_then(|root| root.shift_remove(list));
            }
        }
        if !binary.is_empty() {
            packed.json["buffers"] = json!([{ "byteLength": binary.len() }]);
        }
        Ok(Self { binary: Arc::new(binary), ..packed })
    }

    /// The document and its binary chunk as a GLB file. Side files stay references.
    pub fn to_glb(&self) -> Result<Vec<u8>> {
        let glb = ::gltf::Glb {
            // The writer works out the length.
            header: ::gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 },
            json: self.json.to_string().into_bytes().into(),
            bin: (!self.binary.is_empty()).then(|| self.binary.as_slice().into()),
        };
        glb.to_vec().at(&self.name)
    }
}
