//! The battery's checks on a motion that the user gave.

use super::clipping::Wardrobe;
use super::invariants;
use super::survey::Survey;
use crate::base::error::Result;
use crate::base::verdict::{Status, Verdict};
use crate::results::outcome::{Check, Finding, Outcome, RunRecord};
use crate::sim::run::Run;

/// Adds `run`, of one avatar, to `outcome` with the checks that hold for any sound solver, and its clipping.
pub fn judge_given_motion(run: &Run, label: &str, outcome: &mut Outcome) -> Result<()> {
    let index = outcome.add_run(RunRecord { label: Some(label.into()), ..RunRecord::from(run) });
    let survey = Survey::new(&run.plan.actors[0].rig)?;
    outcome.checks.extend(invariants::judge(&survey, run, index)?);
    if let Some(wardrobe) = Wardrobe::of_run(&survey, index, run, outcome)? {
        let advice = Some("`springlab fix` with this `--clip` fits colliders and settings to the mesh".to_owned());
        outcome
            .findings
            .extend(wardrobe.findings(&survey).into_iter().map(|(_, it)| Finding { advice: advice.clone(), ..it }));
        outcome.tables.push(wardrobe.table());
    }
    // The battery has said what is true of the avatar in any motion.
    outcome.findings.retain(|finding| finding.chain.is_some());
    let mut frames = run.trajectory.rigid.chunks(run.trajectory.bones.len().max(1));
    if frames.next().is_none_or(|first| frames.all(|frame| frame == first)) {
        let idle = Verdict::new("motion", Status::NotExercised, format!("{label} never moves the avatar"));
        outcome.checks.push(Check::new(idle, None, Some(index)));
    }
    Ok(())
}
