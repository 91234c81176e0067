//! The built-in avatar and its clips, and the one place where a name becomes an avatar or a clip.

use super::mirror::Mirror;
use super::rig::Rig;
use super::vrm::LoadOptions;
use crate::avatar::{mannequin, named};
use crate::base::error::Result;
use std::path::Path;

pub use crate::input::clip::named as clip;
pub use crate::input::drives::{jump, sway};
pub use named::{AVATAR, CLIPS, document};

/// A humanoid with all 55 bones, 200 spring joints and 13 colliders. It has no gravity, so at rest nothing moves.
pub fn rig() -> Rig {
    Rig::known(&mannequin::rig())
}

/// The avatar called `name`: `builtin:mannequin`, or a path from the folder `base`.
pub fn avatar(name: &str, base: &Path, options: &LoadOptions) -> Result<Rig> {
    Rig::outward(&named::avatar(name, base, &options.inward())?)
}
