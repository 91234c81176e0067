//! The glTF container: a JSON document and its buffers, as `.glb` or `.gltf`.
//!
//! The JSON stays untyped. Real avatars break the core schema in ways that do not bear on their springs (`-1` for an
//! index, a required VRM extension), and a typed parser refuses the whole file for those.

mod accessor;
mod entry;
mod mesh;
mod meshopt;
mod required;
mod splice;
mod write;

pub use entry::Entry;
pub(super) use splice::spliced;
pub(super) use write::push;

use crate::base::error::{At, Error, Result};
use crate::base::files::{self, MIB};
use base64::Engine;
use serde_json::Value;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// The largest glTF file, and the most that its side files may hold together.
pub const MAX_GLTF_BYTES: u64 = 512 * MIB;
/// The most values in a document's JSON, which bounds the memory that parsing takes.
const MAX_JSON_VALUES: usize = 4_000_000;

const GLB_HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

/// A glTF document. Errors from its methods name the JSON entry; add the file with `.within(&gltf.name)`.
#[derive(Clone, Debug)]
pub struct Gltf {
    /// The document, free to be patched.
    pub json: Value,
    /// What messages call it: its path, as a rule.
    pub name: String,
    folder: Option<PathBuf>,
    binary: Arc<Vec<u8>>,
    /// Side files and data URIs by buffer index, read on first use: springs need none of them.
    outside: Arc<Mutex<BTreeMap<usize, Arc<Vec<u8>>>>>,
    /// Compressed buffer views by their index, decoded on first use.
    unpacked: Arc<Mutex<BTreeMap<usize, Arc<Vec<u8>>>>>,
}

impl Gltf {
    /// Reads a `.glb`, `.gltf`, `.vrm` or `.vrma` file. The content tells which, not the extension.
    pub fn read(path: &Path) -> Result<Self> {
        let gltf = Self::from_bytes(files::read(path, MAX_GLTF_BYTES)?, path.display())?;
        Ok(Self { folder: path.parent().map(Path::to_owned), ..gltf })
    }

    /// Parses a file's content. It can have no side files.
    pub fn from_bytes(bytes: Vec<u8>, name: impl ToString) -> Result<Self> {
        let name = name.to_string();
        let (json, binary) = split(bytes).at(&name)?;
        if json.get("asset").is_none() {
            return Err(Error::input(name, "not a glTF file: its JSON has no `asset`"));
        }
        if json["asset"]["version"].as_str().is_some_and(|version| version.starts_with("1.")) {
            return Err(Error::input(name, "this is glTF 1, and only glTF 2 is read"));
        }
        Ok(Self { binary: Arc::new(binary), ..Self::from_json(json, name) })
    }

    /// A document with no binary chunk or side files.
    pub fn from_json(json: Value, name: impl ToString) -> Self {
        Self {
            json,
            name: name.to_string(),
            folder: None,
            binary: Arc::default(),
            outside: Arc::default(),
            unpacked: Arc::default(),
        }
    }

    /// The top of the JSON.
    pub fn root(&self) -> Entry<'_> {
        Entry::root(&self.json)
    }

    /// The bytes of the buffer that `reference` gives the index of.
    fn buffer(&self, reference: &Entry) -> Result<Arc<Vec<u8>>> {
        let uri = reference.target_in(&self.root().get("buffers"))?.get("uri");
        let index = reference.index()?;
        if !uri.exists() {
            let cause = "only the first buffer may go without one, as a GLB file's own";
            return if index == 0 { Ok(self.binary.clone()) } else { Err(uri.error(cause)) };
        }
        let mut outside = self.outside.lock().unwrap_or_else(PoisonError::into_inner);
        if !outside.contains_key(&index) {
            let held: u64 = outside.values().map(|bytes| bytes.len() as u64).sum();
            outside.insert(index, Arc::new(self.fetch(&uri, MAX_GLTF_BYTES.saturating_sub(held))?));
        }
        Ok(outside[&index].clone())
    }

    /// The buffer that `slice`, an object with a `buffer`, `byteOffset` and `byteLength`, lies in, and where.
    fn slice(&self, slice: &Entry) -> Result<(Arc<Vec<u8>>, Range<usize>)> {
        let buffer = self.buffer(&slice.get("buffer"))?;
        let (start, length) = (slice.get("byteOffset").index_or(0)?, slice.get("byteLength").index()?);
        if start.saturating_add(length) > buffer.len() {
            return Err(slice.error(format!("it ends past its buffer of {} bytes", buffer.len())));
        }
        Ok((buffer, start..start + length))
    }

    /// The file that an entry of `images` holds or names.
    pub(crate) fn image(&self, image: &Entry) -> Result<Vec<u8>> {
        if image.get("uri").exists() {
            return self.fetch(&image.get("uri"), MAX_GLTF_BYTES);
        }
        let view = image.get("bufferView").target_in(&self.root().get("bufferViews"))?;
        self.slice(&view).map(|(buffer, range)| buffer[range].to_vec())
    }

    fn fetch(&self, uri: &Entry, limit: u64) -> Result<Vec<u8>> {
        let text = uri.text().ok_or_else(|| uri.expected("a URI"))?;
        if let Some(data) = text.strip_prefix("data:") {
            let (_, data) = data.split_once(";base64,").ok_or_else(|| uri.error("the data is not base64"))?;
            return base64::prelude::BASE64_STANDARD.decode(data).at(uri);
        }
        let relative = percent_encoding::percent_decode_str(text).decode_utf8().at(uri)?;
        match &self.folder {
            Some(folder) if !text.contains("://") => {
                files::read(&folder.join(&*relative), limit).map_err(|error| error.within(uri))
            }
            _ => Err(uri.expected("a data URI, or a file beside the document")),
        }
    }
}

/// A file's JSON and its binary chunk.
fn split(mut bytes: Vec<u8>) -> Result<(Value, Vec<u8>), String> {
    if !bytes.starts_with(b"glTF") {
        let is_json = bytes.trim_ascii_start().starts_with(b"{");
        let text =
            files::text(bytes.as_slice()).or_else(|cause| if is_json { Err(cause) } else { Ok(String::new()) })?;
        return match text.trim_start().chars().next() {
            Some('{') => Ok((parse_json(text.as_bytes())?, Vec::new())),
            _ if bytes.is_empty() => Err("not a glTF file: it is empty".into()),
            _ => Err("not a glTF file: it starts with neither `glTF` nor a JSON object".into()),
        };
    }
    let declared = bytes.get(8..).and_then(<[u8]>::first_chunk).map(|&length| u32::from_le_bytes(length) as usize);
    let length = match declared {
        Some(length) if length > bytes.len() => {
            return Err(format!(
                "the file is truncated: its header promises {length} bytes, and it has {}",
                bytes.len()
            ));
        }
        Some(length) if length >= GLB_HEADER_BYTES + CHUNK_HEADER_BYTES => length,
        _ => return Err("the file is truncated: it ends within its header".into()),
    };
    let glb = ::gltf::Glb::from_slice(&bytes[..length]).map_err(|cause| format!("a broken GLB container: {cause}"))?;
    // Some exporters pad the JSON with zeros instead of spaces.
    let padding = glb.json.iter().rev().take_while(|&&byte| byte == 0).count();
    let json = parse_json(&glb.json[..glb.json.len() - padding])?;
    let start = (GLB_HEADER_BYTES + 2 * CHUNK_HEADER_BYTES + glb.json.len()).min(length);
    let end = start + glb.bin.map_or(0, |binary| binary.len());
    bytes.truncate(end);
    bytes.drain(..start);
    Ok((json, bytes))
}

fn parse_json(text: &[u8]) -> Result<Value, String> {
    if text.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count() > MAX_JSON_VALUES {
        return Err(format!("the JSON has more than {MAX_JSON_VALUES} values, which is the limit"));
    }
    serde_json::from_slice(text).map_err(|cause| {
        // Parsed again only to learn the path: a GLB's JSON is one long line.
        let traced = serde_path_to_error::deserialize::<_, Value>(&mut serde_json::Deserializer::from_slice(text));
        let path = traced.err().map_or(String::new(), |error| format!("{}: ", error.path()));
        let problem = if cause.is_eof() { "the JSON is truncated" } else { "not valid JSON, or not a finite number" };
        format!("{path}{problem} ({cause})")
    })
}
