//! The battery's checks on a motion that the user gave.

use super::invariants;
use super::survey::Survey;
use crate::base::error::Result;
use crate::base::verdict::{Status, Verdict};
use crate::results::outcome::{Check, Outcome, RunRecord};
use crate::sim::run::Run;

/// Adds `run`, of one avatar, to `outcome` with the checks that hold for any sound solver.
pub fn judge_given_motion(run: &Run, label: &str, outcome: &mut Outcome) -> Result<()> {
    let index = outcome.add_run(RunRecord { label: Some(label.into()), ..RunRecord::from(run) });
    outcome.checks.extend(invariants::judge(&Survey::new(&run.plan.actors[0].rig)?, run, index)?);
    let mut frames = run.trajectory.rigid.chunks(run.trajectory.bones.len().max(1));
    if frames.next().is_none_or(|first| frames.all(|frame| frame == first)) {
        let idle = Verdict::new("motion", Status::NotExercised, format!("{label} never moves the avatar"));
        outcome.checks.push(Check::new(idle, None, Some(index)));
    }
    Ok(())
}
