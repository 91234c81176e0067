//! VMC, arm IK and visemes.

mod arm_ik;
mod scripts;
mod visemes;
mod vmc;
