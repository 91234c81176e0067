//! `extensionsRequired`: a file that needs what the lab does not know cannot be read rightly, so it is refused.

use super::meshopt::MESHOPT;
use super::{Entry, Gltf};
use crate::avatar::vrm::{ANIMATION, CONSTRAINT, EXTENDED_COLLIDER, LIMIT, SPRINGS, VRM0, VRM1};
use crate::base::error::Result;

/// Only meshes need it, so it is refused when one is read.
const DRACO: &str = "KHR_draco_mesh_compression";
const UNDERSTOOD: [&str; 9] =
    [VRM0, VRM1, SPRINGS, EXTENDED_COLLIDER, LIMIT, CONSTRAINT, ANIMATION, "KHR_mesh_quantization", DRACO];
/// How the names begin of extensions that bear on neither nodes, motion nor the shape of meshes.
const OF_LOOKS: [&str; 5] = ["materials_", "texture_", "lights_", "techniques_", "xmp"];

impl Gltf {
    /// Refuses a document that requires an extension which could change its nodes, motion or meshes unseen.
    pub(crate) fn honour_required_extensions(&self) -> Result<()> {
        let is_known = |name: &str| {
            let after_vendor = name.split_once('_').map_or("", |(_, rest)| rest);
            UNDERSTOOD.contains(&name)
                || MESHOPT.contains(&name)
                || OF_LOOKS.iter().any(|it| after_vendor.starts_with(it))
        };
        for entry in self.root().get("extensionsRequired").items()? {
            let name = entry.text().ok_or_else(|| entry.expected("the name of an extension"))?;
            if !is_known(name) {
                return Err(
                    entry.error(format!("the file requires {name}, which the lab does not read; export without it"))
                );
            }
        }
        Ok(())
    }

    /// Refuses an accessor with no data of its own in a file that requires Draco. It would read as zeros.
    pub(super) fn refuse_draco(&self, accessor: &Entry) -> Result<()> {
        let required = self.root().get("extensionsRequired").items()?.iter().any(|entry| entry.text() == Some(DRACO));
        if required && !accessor.get("sparse").exists() {
            return Err(accessor.error(format!(
                "meshes packed with {DRACO} are not read; export without compression, or with meshopt"
            )));
        }
        Ok(())
    }
}
