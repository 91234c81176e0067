//! Where engines move a chain differently, and why: the lab's models of them, or the engine under `--engine`.

mod live;
mod models;

pub use live::{EngineCase, departure_of};

use super::Trial;
use super::survey::Survey;
use super::troubles::rows_by_chain;
use crate::base::error::Result;
use crate::checks::{Agrees, Evidence, judge};
use crate::results::outcome::{Finding, Ghost, Outcome};
use crate::sim::plan::Plan;
use crate::sim::run::Runner;
use crate::trajectories::Trajectory;
use rayon::prelude::*;
use std::sync::Arc;

/// The most findings about one engine that keep their plot, which bounds the page.
const MAX_PLOTS: usize = 20;

/// Adds a finding for each chain that moves otherwise elsewhere, and a table of the distances.
pub(super) fn find(survey: &Survey, trials: &[Trial], outcome: &mut Outcome) -> Result<()> {
    let rows = rows_by_chain(survey, &trials[0].run.trajectory);
    match &trials[0].run.trajectory.engine {
        Some(engine) => live::find(survey, &rows, trials, &engine.name, outcome),
        None => models::find(survey, &rows, trials, outcome),
    }
}

/// What the lab's own solver makes of each plan. The backends give the same bits, so one is enough.
fn own_runs(plans: Vec<Plan>) -> Result<Vec<Arc<Trajectory>>> {
    let runner = Runner::scalar();
    plans.into_par_iter().map(|plan| Ok(runner.run(plan)?.trajectory)).collect()
}

/// On each frame that both runs have, the greatest distance between them over `rows`. No model changes a plan's rows.
fn gaps(one: &Trajectory, other: &Trajectory, rows: &[usize]) -> Vec<f64> {
    let apart = |sample: usize| f64::from(one.world[sample].distance(other.world[sample]));
    let on = |index: usize| rows.iter().map(|&row| apart(one.sample(index, row))).fold(0.0, f64::max);
    (0..one.frames.len().min(other.frames.len())).map(on).collect()
}

/// The greatest of the [`gaps`].
fn distance(one: &Trajectory, other: &Trajectory, rows: &[usize]) -> f64 {
    gaps(one, other, rows).into_iter().fold(0.0, f64::max)
}

/// `found` with the bone, the frame and the plot of where `rows` are furthest from `ghost`, which the player then shows.
/// `rank` is its place among its kind, the worst first.
fn beside(found: Finding, trial: &Trial, ghost: Ghost, rows: &[usize], limit: f64, rank: usize) -> Result<Finding> {
    let run = trial.run.trajectory.keep_rows(rows);
    let agrees = Agrees { tolerance: limit, ..Agrees::default() };
    let mut verdict = judge(&agrees.into(), &Evidence::of(&run).against(Some(&ghost.trajectory)))?;
    verdict.plot = verdict.plot.filter(|_| rank < MAX_PLOTS);
    verdict.plot.iter_mut().for_each(|plot| plot.title = plot.title.replace("the other run", &ghost.label));
    // A collider that happens to push on that frame is not what the two differ by.
    Ok(Finding { ghost: Some(ghost), collider: None, ..found.seen_in(verdict, trial.index, &run) })
}
