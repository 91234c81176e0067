//! Buffer views that meshoptimizer has compressed, decoded by that library.

use super::{Entry, Gltf, MAX_GLTF_BYTES};
use crate::base::error::Result;
use meshopt::ffi;
use std::ffi::c_void;
use std::sync::{Arc, PoisonError};

pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// Takes the destination, the count, the stride, the source and its length.
type MeshoptDecoder = unsafe extern "C" fn(*mut c_void, usize, usize, *const u8, usize) -> i32;
/// Takes the data, the count and the stride.
type MeshoptFilter = unsafe extern "C" fn(*mut c_void, usize, usize);

impl Gltf {
    /// The bytes of buffer view number `index`, if it is compressed.
    pub(super) fn unpacked_view(&self, index: usize) -> Result<Option<Arc<Vec<u8>>>> {
        let view = self.root().get("bufferViews").at(index);
        let Some(packing) = MESHOPT.iter().map(|name| view.extension(name)).find(Entry::exists) else {
            return Ok(None);
        };
        let mut unpacked = self.unpacked.lock().unwrap_or_else(PoisonError::into_inner);
        if !unpacked.contains_key(&index) {
            let held: u64 = unpacked.values().map(|bytes| bytes.len() as u64).sum();
            let (buffer, range) = self.slice(&packing)?;
            unpacked.insert(index, Arc::new(decode(&packing, &buffer[range], MAX_GLTF_BYTES.saturating_sub(held))?));
        }
        Ok(Some(unpacked[&index].clone()))
    }
}

fn decode(packing: &Entry, source: &[u8], limit: u64) -> Result<Vec<u8>> {
    let (count, stride) = (packing.get("count").index()?, packing.get("byteStride").index()?);
    let (mode, filter) = (packing.get("mode"), packing.get("filter"));
    // The library asserts these conditions, which ends the process.
    let is_index = matches!(stride, 2 | 4);
    let (decoder, fits): (MeshoptDecoder, bool) = match mode.text() {
        Some("ATTRIBUTES") => {
            (ffi::meshopt_decodeVertexBuffer, (4..=256).contains(&stride) && stride.is_multiple_of(4))
        }
        Some("TRIANGLES") => (ffi::meshopt_decodeIndexBuffer, is_index && count.is_multiple_of(3)),
        Some("INDICES") => (ffi::meshopt_decodeIndexSequence, is_index),
        _ => return Err(mode.expected("ATTRIBUTES, TRIANGLES or INDICES")),
    };
    let (unfilter, filter_fits): (Option<MeshoptFilter>, bool) = match filter.text().unwrap_or("NONE") {
        "NONE" => (None, true),
        "OCTAHEDRAL" => (Some(ffi::meshopt_decodeFilterOct), matches!(stride, 4 | 8)),
        "QUATERNION" => (Some(ffi::meshopt_decodeFilterQuat), stride == 8),
        "EXPONENTIAL" => (Some(ffi::meshopt_decodeFilterExp), stride.is_multiple_of(4)),
        "COLOR" => (Some(ffi::meshopt_decodeFilterColor), matches!(stride, 4 | 8)),
        _ => return Err(filter.expected("NONE, OCTAHEDRAL, QUATERNION, EXPONENTIAL or COLOR")),
    };
    if !(fits && filter_fits) {
        return Err(packing.error(format!("its mode and filter do not allow {count} elements of {stride} bytes")));
    }
    if count as u64 * stride as u64 > limit {
        return Err(packing.error(format!("the file expands to over {} MiB, which is the limit", MAX_GLTF_BYTES >> 20)));
    }
    // Words, so that the library finds its numbers aligned.
    let mut words = vec![0_u32; (count * stride).div_ceil(4)];
    // SAFETY: `words` has room for `count` elements of `stride` bytes, and the decoders read only within `source`.
    if unsafe { decoder(words.as_mut_ptr().cast(), count, stride, source.as_ptr(), source.len()) } != 0 {
        return Err(packing.error("its compressed data is damaged"));
    }
    if let Some(unfilter) = unfilter {
        // SAFETY: a filter works in place on the same elements, whose stride suits it.
        unsafe { unfilter(words.as_mut_ptr().cast(), count, stride) };
    }
    Ok(bytemuck::cast_slice(&words)[..count * stride].to_vec())
}

#[cfg(test)]
mod tests {
    use super::*;
    use base64::Engine;
    use serde_json::{Value, json};

    /// A document whose only accessor reads `packed`, as gltfpack writes one.
    fn document(packed: &[u8], mut packing: Value, mut accessor: Value) -> Gltf {
        let uri = format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(packed));
        (packing["buffer"], packing["byteLength"], accessor["bufferView"]) = (0.into(), packed.len().into(), 0.into());
        let length = packing["count"].as_u64().unwrap() * packing["byteStride"].as_u64().unwrap();
        let view = json!({ "buffer": 1, "byteLength": length, "extensions": { MESHOPT[0]: packing } });
        let json = json!({
            "buffers": [{ "uri": uri }, { "byteLength": length }], "bufferViews": [view], "accessors": [accessor],
            "extensionsRequired": [MESHOPT[0]], "use": 0,
        });
        Gltf::from_json(json, "test")
    }

    #[test]
    fn filtered_attributes_are_decoded_and_a_packed_copy_needs_no_decoder() {
        // Each word is a mantissa under an exponent: 3 * 2^-1 and -5 * 2^2.
        let packed = meshopt::encode_vertex_buffer(&[0xff00_0003_u32, 0x02ff_fffb]).unwrap();
        let packing = json!({ "mode": "ATTRIBUTES", "filter": "EXPONENTIAL", "count": 2, "byteStride": 4 });
        let accessor = json!({ "componentType": 5126, "type": "SCALAR", "count": 2 });
        let gltf = document(&packed, packing.clone(), accessor.clone());
        let plain = gltf.packed().unwrap();
        assert!(!plain.json.to_string().contains("meshopt"));
        for gltf in [gltf, plain] {
            assert_eq!(gltf.floats(&gltf.root().get("use")), Ok(vec![[1.5], [-20.0]]));
        }
        for length in 0..packed.len() {
            let cut = document(&packed[..length], packing.clone(), accessor.clone());
            assert!(cut.floats::<1>(&cut.root().get("use")).unwrap_err().to_string().contains("damaged"));
        }
    }

    #[test]
    fn triangles_are_decoded_and_a_stride_that_the_library_would_assert_on_is_refused() {
        let packed = meshopt::encode_index_buffer(&[0, 1, 2, 2, 1, 3], 4).unwrap();
        let read = |stride: usize| {
            let packing = json!({ "mode": "TRIANGLES", "count": 6, "byteStride": stride });
            let gltf = document(&packed, packing, json!({ "componentType": 5123, "type": "SCALAR", "count": 6 }));
            gltf.indices(&gltf.root().get("use"))
        };
        assert_eq!(read(2), Ok(vec![0, 1, 2, 2, 1, 3]));
        assert!(read(3).unwrap_err().to_string().contains("do not allow 6 elements of 3 bytes"));
    }
}
