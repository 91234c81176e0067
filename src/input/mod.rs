//! What moves an avatar: files and signals in, poses and weights out.

pub mod clip;
pub mod drives;
pub mod ik;
pub mod layers;
pub mod normalised;
pub mod skeleton;
#[cfg(test)]
pub(crate) mod test_rig;
pub mod viseme;
pub mod vmc;
