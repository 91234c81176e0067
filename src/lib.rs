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

/// What the binary and the integration tests reach. It is no part of the library's promise.
#[doc(hidden)]
pub mod internals {
    pub use crate::check::face::{Allowance, Defect, Exam};
    pub use crate::cli::main;
    pub use crate::devices::{Devices, Hands, Labelled};
    pub use crate::drive::ik::{Goal, Side};
    pub use crate::drive::viseme::{Analyser, Audio, Classifier, Model, VISEMES, synthetic::Tones};
    pub use crate::drive::vmc::{Message, Placement, osc};
    pub use crate::mesh::{Face, Gauge, Measures, Mesh, Morph, TEAR_M};
    pub use crate::suite::{Agenda, Selection, in_parallel};
    pub use crate::transfer::{FaceFile, Options, Rule, correspond, transfer};
    pub use crate::{battery::lint, engine::installed, imported::place_colliders};
    pub use crate::{num::random::unit, report::Report, script::Lab};
}

mod audit;
mod bake;
mod battery;
mod cli;
mod devices;
mod diff;
mod drive;
mod engine;
mod files;
mod imported;
mod mesh;
mod num;
mod outcome;
mod panics;
mod report;
mod script;
mod shrink;
mod solver;
mod store;
mod suite;
mod sweep;
#[cfg(test)]
mod testing;
mod transfer;
