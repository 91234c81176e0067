//! The released library.

pub mod check;
pub mod clip;
pub mod error;
pub mod fault;
pub mod mannequin;
mod mirror;
pub mod plan;
pub mod rig;
pub mod run;
pub mod trajectory;
pub mod vrm;
