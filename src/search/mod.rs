//! Many runs in search of one: sweeps, tuning, shrinking, and the cause of an engine's motion.

pub mod cause;
pub mod shrink;
pub mod sweep;
