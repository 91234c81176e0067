//! Avatars in VRM 0.x, VRM 1.0 and bare `VRMC_springBone` glTF, read as three-vrm reads them.

use super::mirror::{Mirror, frozen};
use super::rig::{Rig, Version};
use crate::avatar::vrm as inner;
use crate::base::error::{Result, Warning};
use crate::base::fault::Faults;
use std::path::Path;

pub use inner::Gltf;

frozen! {
    /// How an avatar is read.
    #[derive(Clone, Debug, PartialEq)]
    pub struct LoadOptions {
        /// Refuses what the specification forbids, instead of skipping it with a warning.
        pub strict: bool,
        /// The drag of a joint that gives none: 0.4 in three-vrm, 0.5 in the specification.
        pub default_drag: f64,
        /// Only faults of the loader take effect.
        pub faults: Faults,
    }
    from |_| inner::LoadOptions::default();
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self::known(&inner::LoadOptions::default())
    }
}

/// Reads the avatar in a file.
pub fn load(path: &Path, options: &LoadOptions) -> Result<Rig> {
    Rig::outward(&inner::load(path, &options.inward())?)
}

/// Reads the avatar in a document, which may have been patched or built in memory.
pub fn from_gltf(gltf: &Gltf, options: &LoadOptions) -> Result<Rig> {
    Rig::outward(&inner::from_gltf(gltf, &options.inward())?)
}

/// `rig` as a document in the format `version`, with a plain figure for a mesh.
///
/// Nodes keep their indices and names. A rig is turned round when it enters or leaves 0.x, an implied tail becomes a
/// node named `<label>.tail`, and required humanoid bones that it lacks are added. What 0.x cannot hold is an error.
pub fn export(rig: &Rig, version: Version) -> Result<Gltf> {
    inner::export(&rig.inward(), version)
}

/// A copy of `rig` in another format: exported, then read back with `options`.
pub fn convert(rig: &Rig, version: Version, options: &LoadOptions) -> Result<Rig> {
    Rig::outward(&inner::convert(&rig.inward(), version, &options.inward())?)
}

/// Warns of links of almost no length, nodes that two chains turn, humanoid bones that swing, and doubtful limits.
pub fn lint(rig: &Rig) -> Result<Vec<Warning>> {
    inner::lint(&rig.inward())
}
