//! Humanoid motion from files.

pub use crate::input::clip::{Clip, Keys, export, from_gltf, load};
