//! An avatar as plain data.

pub use crate::avatar::rig::*;
