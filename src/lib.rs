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
// These macros panic on a full or closed stream; `base::console` does not.
#![cfg_attr(not(test), warn(clippy::print_stdout, clippy::print_stderr))]
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, reason = "much is used by the commands alone"))]

pub use front::{check, clip, error, fault, mannequin, plan, rig, run, trajectory, vrm};

/// What the binary and the integration tests reach. It is no part of the library's promise.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod internals {
    pub use crate::avatar::{mannequin, mesh, named, rig, vrm};
    pub use crate::base::num::random::unit;
    pub use crate::checks::cloth;
    pub use crate::cli::main;
    pub use crate::face::exam::{Allowance, Defect, Exam};
    pub use crate::face::mesh::{Face, Measures, Mesh, Morph, ShapeMeter, TEAR_M};
    pub use crate::face::transfer::{FaceFile, Rule, TransferOptions, correspond, transfer};
    pub use crate::input::ik::{Goal, Side};
    pub use crate::input::viseme::{
        Analyser, Audio, Classifier, FittedClassifier, Labelled, VISEMES, synthetic::Tones,
    };
    pub use crate::input::vmc::{Message, Placement, osc};
    pub use crate::results::report::Report;
    pub use crate::sim::devices::{Devices, Hands};
    pub use crate::sim::lab::Lab;
    pub use crate::sim::{engine::installed, imported::place_colliders};
    pub use crate::sim::{plan, replay, run};
    pub use crate::suite::{Agenda, AgendaFilter, examine::avatar::lint, in_parallel};
    pub use crate::trajectories::Trajectory;
}

mod avatar;
mod base;
mod checks;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod face;
mod front;
mod input;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod results;
#[cfg(feature = "cli")]
mod script;
#[cfg(feature = "cli")]
mod search;
mod sim;
#[cfg(feature = "cli")]
mod suite;
mod trajectories;
