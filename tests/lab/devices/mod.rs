//! VMC, arm IK and visemes.

mod arm_ik;
mod rotations;
mod scripts;
pub mod visemes;
mod vmc;
