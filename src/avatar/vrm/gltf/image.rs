//! The bytes of an image.

use super::{Entry, Gltf, MAX_GLTF_BYTES};
use crate::base::error::Result;

impl Gltf {
    /// The file that an entry of `images` holds or names.
    pub(crate) fn image(&self, image: &Entry) -> Result<Vec<u8>> {
        if image.get("uri").exists() {
            return self.fetch(&image.get("uri"), MAX_GLTF_BYTES);
        }
        let view = image.get("bufferView").target_in(&self.root().get("bufferViews"))?;
        let buffer = self.buffer(&view.get("buffer"))?;
        let (start, length) = (view.get("byteOffset").index_or(0)?, view.get("byteLength").index()?);
        let bytes = buffer.get(start..start.saturating_add(length)).map(<[u8]>::to_vec);
        bytes.ok_or_else(|| view.error(format!("it ends past its buffer of {} bytes", buffer.len())))
    }
}
