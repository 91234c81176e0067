//! Running a plan on the chosen backends, in lockstep.

pub use crate::sim::run::*;
