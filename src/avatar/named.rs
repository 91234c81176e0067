//! The one place where a name, built in or a path, becomes an avatar.

use super::mannequin::{self, rig};
use super::mesh::MeshSource;
use crate::avatar::rig::{Rig, RigDocument};
use crate::avatar::vrm::{self, Gltf, LoadOptions};
use crate::base::error::{Error, Result, unknown};
use std::path::Path;
use std::sync::Arc;

/// Starts the name of a built-in avatar or clip.
pub const PREFIX: &str = "builtin:";

/// The built-in avatar's name.
pub const AVATAR: &str = "builtin:mannequin";
/// The built-in clips' names.
pub const CLIPS: [&str; 5] = ["builtin:idle", "builtin:walk", "builtin:run", "builtin:jump", "builtin:turn"];

/// Whether `name` is meant as a built-in one rather than a path.
fn is_builtin(name: &str) -> bool {
    name.starts_with(PREFIX)
}

/// The avatar called `name`: `builtin:mannequin`, or a path from the folder `base`.
pub fn avatar(name: &str, base: &Path, options: &LoadOptions) -> Result<Rig> {
    if name == AVATAR { Ok(rig()) } else { with_source(&document(name, base)?.into(), options) }
}

/// The avatar in a document, which it keeps so that another engine can be given that very file.
pub(crate) fn with_source(gltf: &Arc<Gltf>, options: &LoadOptions) -> Result<Rig> {
    Ok(Rig {
        source: RigDocument(Some(gltf.clone())),
        mesh: MeshSource::of(gltf.clone()),
        ..vrm::from_gltf(gltf, options)?
    })
}

/// The glTF document of the avatar called `name`, to patch and then read with [`vrm::from_gltf`].
pub fn document(name: &str, base: &Path) -> Result<Gltf> {
    match name {
        AVATAR => {
            let mut gltf = mannequin::document()?;
            gltf.name = name.into();
            // The mannequin is ours to give away; any other export keeps the format's strict defaults.
            let meta = &mut gltf.json["extensions"]["VRMC_vrm"]["meta"];
            meta["name"] = "springlab mannequin".into();
            meta["avatarPermission"] = "everyone".into();
            meta["commercialUsage"] = "corporation".into();
            meta["allowRedistribution"] = true.into();
            meta["modification"] = "allowModificationRedistribution".into();
            Ok(gltf)
        }
        _ if is_builtin(name) => Err(not_built_in(name, "an avatar")),
        _ => Gltf::read(&base.join(name)),
    }
}

/// The error for a built-in `name` that is not of the kind `wanted`.
pub fn not_built_in(name: &str, wanted: &str) -> Error {
    let known = CLIPS.into_iter().chain([AVATAR]);
    match known.clone().any(|known| known == name) {
        true => Error::input(name, format!("this is not {wanted}")),
        false => Error::input(name, unknown("built-in", name, known)),
    }
}

/// The avatar called `name` as one file that needs no other, and that file's document.
pub fn whole_file(name: &str, base: &Path) -> Result<(Vec<u8>, Gltf)> {
    let document = document(name, base)?;
    let outside = |list: &str| document.json[list].as_array().into_iter().flatten().any(|it| it.get("uri").is_some());
    if name == AVATAR || outside("buffers") || outside("images") {
        let packed = document.packed().map_err(|error| error.within(name))?;
        return Ok((packed.to_glb()?, packed));
    }
    Ok((crate::base::files::read(&base.join(name), vrm::MAX_GLTF_BYTES)?, document))
}
