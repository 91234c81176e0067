//! Scenarios for the tests of the store.

use crate::avatar::rig::Rig;
use crate::base::verdict::Bounds;
use crate::results::outcome::{Check, Outcome};
use crate::sim::plan::{Actor, Clock, Plan};
use crate::sim::run::Run;
use crate::trajectories::Trajectory;

/// A run that has `trajectory`, whatever its plan would give.
pub fn run_of(trajectory: Trajectory) -> Run {
    let clock = Clock::Steady { fps: 60.0, steps: trajectory.frames.len() as u32 - 1 };
    let (plan, digest) = (Plan::new(Actor::new(Rig::default()), clock).into(), trajectory.digest());
    let (comparisons, warnings) = Default::default();
    Run { plan, trajectory: trajectory.into(), digest, backends: vec!["scalar"], comparisons, warnings }
}

/// A scenario with these runs, and one check of `figure` against a limit of 10.
pub fn scenario(name: &str, runs: impl IntoIterator<Item = Trajectory>, figure: f64) -> Outcome {
    let mut outcome = Outcome::new(name, "scenarios/hair.lua");
    outcome.runs = runs.into_iter().map(|trajectory| (&run_of(trajectory)).into()).collect();
    outcome.checks.push(Check::new(Bounds::at_most(10.0).judge("that", "lag", figure, "deg"), Some(3), None));
    outcome
}
