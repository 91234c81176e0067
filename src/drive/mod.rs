//! What moves an avatar: files and signals in, poses and weights out.

pub mod clip;
pub mod normalised;
