//! One short name for every bit of a run's motion.

use super::{BoneKind, Trajectory};
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};
use xxhash_rust::xxh3::Xxh3;

/// A versioned hash of every spring row's position and rotation on every frame, such as `v1:5f0c…`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Digest(String);

impl Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Trajectory {
    /// The digest. Labels, `human:` rows and the other channels play no part, and a NaN's bits never do.
    pub fn digest(&self) -> Digest {
        let rows: Vec<usize> = (0..self.bones.len()).filter(|&row| self.bones[row].kind != BoneKind::Human).collect();
        let mut hash = Xxh3::new();
        hash.update(&(rows.len() as u64).to_le_bytes());
        let mut bytes = vec![[[0; 4]; 7]; rows.len()];
        for (index, frame) in self.frames.iter().enumerate() {
            let mut not_finite = None;
            for (ordinal, (&row, bytes)) in rows.iter().zip(&mut bytes).enumerate() {
                let sample = self.sample(index, row);
                let [x, y, z] = self.world[sample].to_array();
                let [i, j, k, w] = self.rotations.as_ref().map_or([0.0; 4], |rotations| rotations[sample].to_array());
                let values = [x, y, z, i, j, k, w];
                if values.iter().fold(false, |any, value| any | !value.is_finite()) {
                    not_finite = Some(ordinal);
                    break;
                }
                // Adding zero turns -0 into +0, whose sign no driver keeps.
                bytes.iter_mut().zip(values).for_each(|(bytes, value)| *bytes = (value + 0.0).to_le_bytes());
            }
            hash.update(&frame.to_le_bytes());
            hash.update(bytes[..not_finite.unwrap_or(rows.len())].as_flattened().as_flattened());
            if let Some(ordinal) = not_finite {
                hash.update(b"not finite");
                hash.update(&(ordinal as u64).to_le_bytes());
                break;
            }
        }
        Digest(format!("v1:{:032x}", hash.digest128()))
    }
}
