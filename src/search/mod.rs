//! Many runs in search of one: sweeps, tuning, fixing an avatar, shrinking, and the cause of an engine's motion.

pub mod cause;
pub mod fix;
pub mod minimiser;
pub mod shrink;
pub mod sweep;
