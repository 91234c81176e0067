//! From a plan to a trajectory, on the lab's own solvers or in another engine.

pub mod bake;
pub mod devices;
#[cfg(feature = "cli")]
pub mod engine;
#[cfg(feature = "cli")]
pub mod imported;
#[cfg(feature = "cli")]
pub mod lab;
pub mod plan;
pub mod replay;
pub mod run;
pub mod solver;
