//! A primitive's triangles and a skin's joints, as clipping and faces both read them.

use super::{Entry, Gltf};
use crate::base::error::Result;
use glam::{DMat4, Mat4};

const TRIANGLES: usize = 4;
const TRIANGLE_STRIP: usize = 5;
const TRIANGLE_FAN: usize = 6;

impl Gltf {
    /// Whether a primitive is made of triangles, rather than of points or lines.
    pub(crate) fn is_surface(primitive: &Entry) -> Result<bool> {
        Ok((TRIANGLES..=TRIANGLE_FAN).contains(&primitive.get("mode").index_or(TRIANGLES)?))
    }

    /// The corners of each triangle of a primitive that has `vertices`. Points and lines make none.
    pub(crate) fn triangles(&self, primitive: &Entry, vertices: usize) -> Result<Vec<[u32; 3]>> {
        let source = primitive.get("indices");
        let indices = if source.is_given() { self.indices(&source)? } else { (0..vertices as u32).collect() };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices) {
            return Err(source.error(format!("the index {index} is out of range: there are {vertices} vertices")));
        }
        let (starts, at) = (0..indices.len().saturating_sub(2), |corners: [usize; 3]| corners.map(|it| indices[it]));
        Ok(match primitive.get("mode").index_or(TRIANGLES)? {
            TRIANGLES if indices.len() % 3 != 0 => {
                return Err(source.error(format!("{} indices do not make whole triangles", indices.len())));
            }
            TRIANGLES => indices.as_chunks().0.to_vec(),
            TRIANGLE_STRIP => starts.map(|it| at([it, it + 1 + it % 2, it + 2 - it % 2])).collect(),
            TRIANGLE_FAN => starts.map(|it| at([it + 1, it + 2, 0])).collect(),
            _ => Vec::new(),
        })
    }

    /// The node and inverse bind matrix of each of a skin's joints.
    pub(crate) fn skin_joints(&self, skin: &Entry) -> Result<Vec<(usize, DMat4)>> {
        let (joints, source) = (skin.get("joints").items()?, skin.get("inverseBindMatrices"));
        let matrices = match source.is_given() {
            true => self.floats::<16>(&source)?,
            false => vec![Mat4::IDENTITY.to_cols_array(); joints.len()],
        };
        if matrices.len() < joints.len() {
            return Err(source.error(format!("it has {} matrices for {} joints", matrices.len(), joints.len())));
        }
        let joint = |(joint, matrix): (&Entry, &[f32; 16])| {
            joint.target_in(&self.root().get("nodes"))?;
            Ok((joint.index()?, Mat4::from_cols_array(matrix).as_dmat4()))
        };
        joints.iter().zip(&matrices).map(joint).collect()
    }
}
