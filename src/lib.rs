//! A test lab for VRM spring bones. Most of it is reached through the `springlab` command; the library is what a
//! program needs to build a [`plan::Plan`], run it and judge the result.
//!
//! ```
//! use springlab::check::{Spec, Stable, Status};
//! use springlab::mannequin;
//! use springlab::plan::{Actor, ClipPlay, Clock, Plan};
//! use springlab::run::{Backend, RunOptions, Runner};
//!
//! let clip = Some(ClipPlay::new(mannequin::clip("builtin:walk", "".as_ref())?));
//! let plan = Plan::new(Actor { clip, ..Actor::new(mannequin::rig()) }, Clock::Steady { fps: 60.0, steps: 30 });
//! let run = Runner::new(RunOptions { backend: Backend::Simd, ..RunOptions::default() })?.run(plan)?;
//! assert_eq!(Spec::from(Stable::default()).judge(&run.trajectory, None)?.status, Status::Pass);
//! # Ok::<(), springlab::error::Error>(())
//! ```

#![warn(missing_docs)]

pub mod check;
pub mod error;
pub mod fault;
pub mod mannequin;
pub mod plan;
pub mod rig;
pub mod run;
pub mod trajectory;
pub mod vrm;

#[doc(inline)]
pub use drive::clip;

// Reached by the binary and the integration tests, and no part of the library's promise.
#[doc(hidden)]
pub mod battery;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod devices;
#[doc(hidden)]
pub mod drive;
#[doc(hidden)]
pub mod engine;
#[doc(hidden)]
pub mod imported;
#[doc(hidden)]
pub mod mesh;
#[doc(hidden)]
pub mod num;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod script;
#[doc(hidden)]
pub mod suite;
#[doc(hidden)]
pub mod transfer;

mod audit;
mod bake;
mod diff;
mod files;
mod outcome;
mod panics;
mod shrink;
mod solver;
mod store;
mod sweep;
#[cfg(test)]
mod testing;
