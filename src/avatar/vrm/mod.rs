//! Avatars in VRM 0.x, VRM 1.0 and bare `VRMC_springBone` glTF, read as three-vrm reads them.

mod export;
mod gltf;
mod humanoid;
mod limits;
mod lint;
mod loader;
mod nodes;
mod retouch;
mod rules;
mod springs_v0;
mod springs_v1;
mod t_pose;
#[cfg(test)]
mod tests;

pub use self::gltf::Gltf;
pub(crate) use self::gltf::{Entry, MAX_GLTF_BYTES};
pub(crate) use export::{CarriedPoint, SkinPatch, export_with, expressions_json, humanoid_json, write_nodes};
pub use export::{convert, export};
pub(crate) use humanoid::EXPRESSION_PRESETS;
pub use lint::lint;
pub(crate) use lint::{Oddity, oddities};
pub(crate) use retouch::with_springs;
pub(crate) use springs_v0::LEAF_TAIL_M;
pub(crate) use t_pose::{above, add_bones, t_pose};

use crate::avatar::rig::{JointParams, Rig, Version};
use crate::base::error::Result;
use crate::base::fault::Faults;
use loader::Loader;
use std::path::Path;

/// The extension that makes a glTF file a clip.
pub(crate) const ANIMATION: &str = "VRMC_vrm_animation";
const VRM0: &str = "VRM";
const VRM1: &str = "VRMC_vrm";
const SPRINGS: &str = "VRMC_springBone";
const EXTENDED_COLLIDER: &str = "VRMC_springBone_extended_collider";
const LIMIT: &str = "VRMC_springBone_limit";
const CONSTRAINT: &str = "VRMC_node_constraint";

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

impl Default for LoadOptions {
    fn default() -> Self {
        Self { strict: false, default_drag: JointParams::default().drag, faults: Faults::default() }
    }
}

/// Reads the avatar in a file.
pub fn load(path: &Path, options: &LoadOptions) -> Result<Rig> {
    from_gltf(&Gltf::read(path)?, options)
}

/// Reads the avatar in a document, which may have been patched or built in memory.
pub fn from_gltf(gltf: &Gltf, options: &LoadOptions) -> Result<Rig> {
    gltf.honour_required_extensions()
        .and_then(|()| avatar(&gltf.root(), options))
        .map_err(|error| error.within(&gltf.name))
}

/// Whether a document has a humanoid or springs by its extensions, however broken or empty they are.
pub(crate) fn is_avatar(gltf: &Gltf) -> bool {
    [VRM0, VRM1, SPRINGS].iter().any(|name| gltf.root().extension(name).exists())
}

/// The nodes of any document, with the humanoid that `bones`, a VRM 1.0 `humanBones` object, maps onto them.
pub(crate) fn skeleton(gltf: &Gltf, bones: &Entry) -> Result<Rig> {
    gltf.honour_required_extensions()?;
    let options = LoadOptions::default();
    let mut loader = Loader::new(&options);
    loader.nodes(&gltf.root())?;
    loader.humanoid_v1(bones)?;
    Ok(loader.rig)
}

fn avatar(root: &Entry, options: &LoadOptions) -> Result<Rig> {
    let [v0, v1, springs] = [VRM0, VRM1, SPRINGS].map(|name| root.extension(name));
    if root.extension(ANIMATION).exists() && !(v0.exists() || v1.exists() || springs.exists()) {
        return Err(root.extension(ANIMATION).error("this is a clip, not an avatar"));
    }
    let mut loader = Loader::new(options);
    loader.nodes(root)?;
    loader.constraints(root)?;
    if v1.exists() {
        loader.rig.version = Version::Vrm1;
        loader.humanoid_v1(&v1.get("humanoid").get("humanBones"))?;
        loader.expressions_v1(&v1.get("expressions"))?;
    } else if v0.exists() {
        loader.rig.version = Version::Vrm0;
        loader.humanoid_v0(&v0.get("humanoid").get("humanBones"))?;
        loader.expressions_v0(&v0.get("blendShapeMaster").get("blendShapeGroups"))?;
    }
    if springs.exists() {
        loader.springs_v1(&springs)?;
    } else {
        loader.springs_v0(&v0.get("secondaryAnimation"))?;
    }
    loader.declared_extensions(root)?;
    loader.rules(root)?;
    loader.finish()
}
