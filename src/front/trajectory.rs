//! What a run recorded, whichever engine made it.

pub use crate::trajectories::*;
