//! Reading accessors, with every offset checked.

use super::{Entry, Gltf};
use crate::base::error::Result;

/// The most numbers in one accessor. One with no buffer view costs its file nothing.
const MAX_ACCESSOR_NUMBERS: usize = 30_000_000;

pub(super) const UNSIGNED_SHORT: usize = 5123;
pub(super) const UNSIGNED_INT: usize = 5125;
pub(super) const FLOAT: usize = 5126;

/// How one number is stored.
#[derive(Clone, Copy)]
struct Component {
    bytes: usize,
    /// The stored value that stands for 1 in a normalised accessor.
    one: f64,
    read: fn(&[u8]) -> f64,
}

impl Component {
    fn of(entry: &Entry) -> Result<Self> {
        macro_rules! stored_as {
            ($type:ty, $one:expr) => {
                Self {
                    bytes: size_of::<$type>(),
                    one: f64::from($one),
                    read: |bytes| bytes.try_into().map_or(f64::NAN, |bytes| <$type>::from_le_bytes(bytes).into()),
                }
            };
        }
        let component_type = entry.get("componentType");
        Ok(match component_type.index()? {
            5120 => stored_as!(i8, i8::MAX),
            5121 => stored_as!(u8, u8::MAX),
            5122 => stored_as!(i16, i16::MAX),
            UNSIGNED_SHORT => stored_as!(u16, u16::MAX),
            UNSIGNED_INT => stored_as!(u32, u32::MAX),
            FLOAT => stored_as!(f32, 1.0_f32),
            _ => return Err(component_type.expected("a glTF component type")),
        })
    }
}

/// The accessor `type` whose elements have `width` numbers.
pub(super) fn type_name(width: usize) -> String {
    match width {
        1 => "SCALAR".into(),
        16 => "MAT4".into(),
        _ => format!("VEC{width}"),
    }
}

impl Gltf {
    /// The finite elements, of `N` numbers each, of the accessor whose index is at `reference`.
    /// Strides, sparse values and normalised integers are resolved.
    pub fn floats<const N: usize>(&self, reference: &Entry) -> Result<Vec<[f32; N]>> {
        let numbers = self.numbers(reference, N)?;
        Ok(numbers.chunks_exact(N).map(|element| std::array::from_fn(|index| element[index] as f32)).collect())
    }

    /// The whole numbers of the scalar accessor whose index is at `reference`.
    pub fn indices(&self, reference: &Entry) -> Result<Vec<u32>> {
        let numbers = self.numbers(reference, 1)?;
        if numbers.iter().any(|number| *number < 0.0 || number.fract() != 0.0) {
            return Err(reference.error("its accessor should hold whole numbers from 0"));
        }
        Ok(numbers.into_iter().map(|number| number as u32).collect())
    }

    fn numbers(&self, reference: &Entry, width: usize) -> Result<Vec<f64>> {
        let accessor = reference.target_in(&self.root().get("accessors"))?;
        if accessor.get("type").text() != Some(type_name(width).as_str()) {
            return Err(accessor.get("type").expected(&format!("{} for {reference}", type_name(width))));
        }
        let (component, count) = (Component::of(&accessor)?, accessor.get("count").index()?);
        if count > MAX_ACCESSOR_NUMBERS / width {
            return Err(accessor.error(format!("it has more than {MAX_ACCESSOR_NUMBERS} numbers, which is the limit")));
        }
        let mut numbers = match accessor.get("bufferView").exists() {
            true => self.view(&accessor, component, count, width)?,
            false => self.refuse_draco(&accessor).map(|()| vec![0.0; count * width])?,
        };
        if accessor.get("sparse").exists() {
            self.substitute(&accessor.get("sparse"), component, width, &mut numbers)?;
        }
        if let Some(at) = numbers.iter().position(|number| !number.is_finite()) {
            return Err(accessor.error(format!("element {} is not finite", at / width)));
        }
        if accessor.get("normalized").flag()? {
            numbers.iter_mut().for_each(|number| *number = (*number / component.one).max(-1.0));
        }
        Ok(numbers)
    }

    fn substitute(&self, sparse: &Entry, component: Component, width: usize, numbers: &mut [f64]) -> Result<()> {
        let (count, indices) = (sparse.get("count").index()?, sparse.get("indices"));
        if count > numbers.len() / width {
            return Err(sparse.error("it has more elements than its accessor"));
        }
        let values = self.view(&sparse.get("values"), component, count, width)?;
        for (index, value) in self.view(&indices, Component::of(&indices)?, count, 1)?.iter().zip(values.chunks(width))
        {
            let element = numbers.chunks_mut(width).nth(*index as usize);
            element.ok_or_else(|| indices.error(format!("{index} is outside the accessor")))?.copy_from_slice(value);
        }
        Ok(())
    }

    /// The numbers that `user`, an object with a `bufferView` and a `byteOffset`, points at.
    fn view(&self, user: &Entry, component: Component, count: usize, width: usize) -> Result<Vec<f64>> {
        let view = user.get("bufferView").target_in(&self.root().get("bufferViews"))?;
        let (buffer, range) = match self.unpacked_view(user.get("bufferView").index()?)? {
            Some(bytes) => (bytes.clone(), 0..bytes.len()),
            None => self.slice(&view)?,
        };
        let bytes = &buffer[range];
        let element_bytes = component.bytes * width;
        let stride = view.get("byteStride").index_or(0)?.max(element_bytes);
        let bytes = bytes.get(user.get("byteOffset").index_or(0)?..).unwrap_or_default();
        let elements = bytes.chunks(stride).take(count).filter_map(|element| element.get(..element_bytes));
        let numbers: Vec<f64> = elements.flat_map(|bytes| bytes.chunks(component.bytes).map(component.read)).collect();
        if numbers.len() < count * width {
            return Err(user.error(format!("its {count} elements end past {view}")));
        }
        Ok(numbers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use base64::Engine;
    use serde_json::{Value, json};

    fn read<const N: usize>(bytes: &[u8], views: Value, accessor: Value) -> Result<Vec<[f32; N]>> {
        let uri = format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
        let json = json!({ "buffers": [{ "uri": uri }], "bufferViews": views, "accessors": [accessor], "use": 0 });
        let gltf = Gltf::from_json(json, "test");
        gltf.floats(&gltf.root().get("use"))
    }

    #[test]
    fn strided_normalised_integers_follow_the_specification() {
        let views = json!([{ "buffer": 0, "byteLength": 7, "byteStride": 4 }]);
        let accessor = json!({
            "bufferView": 0, "byteOffset": 1, "componentType": 5120, "normalized": true, "type": "VEC2", "count": 2
        });
        assert_eq!(read(&[9, 127, 0, 9, 9, 128, 129], views, accessor), Ok(vec![[1.0, 0.0], [-1.0, -1.0]]));
    }

    #[test]
    fn sparse_values_replace_zeros() {
        let views = json!([{ "buffer": 0, "byteLength": 2 }]);
        let sparse = json!({
            "count": 1, "indices": { "bufferView": 0, "componentType": 5121 }, "values": { "bufferView": 0, "byteOffset": 1 }
        });
        let accessor = json!({ "componentType": 5121, "type": "SCALAR", "count": 3, "sparse": sparse });
        assert_eq!(read(&[2, 7], views, accessor), Ok(vec![[0.0], [0.0], [7.0]]));
    }

    #[test]
    fn a_mesh_that_needs_draco_is_not_read_as_zeros() {
        let accessor = json!({ "componentType": 5126, "type": "VEC3", "count": 3 });
        let json = json!({ "extensionsRequired": ["KHR_draco_mesh_compression"], "accessors": [accessor], "use": 0 });
        let gltf = Gltf::from_json(json, "test");
        assert!(gltf.floats::<3>(&gltf.root().get("use")).unwrap_err().to_string().contains("KHR_draco"));
    }

    #[test]
    fn short_data_and_nan_are_errors_that_name_the_accessor() {
        let floats = |count| {
            let accessor = json!({ "bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": count });
            read::<1>(&f32::NAN.to_le_bytes(), json!([{ "buffer": 0, "byteLength": 4 }]), accessor)
                .unwrap_err()
                .to_string()
        };
        assert_eq!(floats(1), "accessors[0]: element 0 is not finite");
        assert_eq!(floats(2), "accessors[0]: its 2 elements end past bufferViews[0]");
    }
}
