//! Reading and writing avatars.

pub use crate::avatar::vrm::*;
