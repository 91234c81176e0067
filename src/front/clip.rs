//! Humanoid motion from files.

pub use crate::input::clip::*;
