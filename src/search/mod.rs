//! Many runs in search of one: sweeps, tuning and shrinking.

pub mod shrink;
pub mod sweep;
