//! The built-in avatar and its clips, and the one place where a name becomes an avatar or a clip.

pub use crate::avatar::mannequin::rig;
pub use crate::avatar::named::{AVATAR, CLIPS, avatar, document};
pub use crate::input::clip::named as clip;
pub use crate::input::drives::{jump, sway};
