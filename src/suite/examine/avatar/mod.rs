//! The standard battery: what can be learnt about an avatar with no script.
//!
//! Checks hold for any sound solver on any avatar, so they fail the run. Findings are about this avatar, and fail
//! nothing.

mod advice;
mod clipping;
mod defects;
mod disagreement;
mod given;
mod invariants;
mod motions;
mod sensitive;
mod survey;
mod traits;
mod troubles;

pub use disagreement::{EngineCase, departure_of};
pub use given::judge_given_motion;

use crate::avatar::rig::Rig;
use crate::base::error::{Error, Result};
use crate::base::verdict::Status;
use crate::results::outcome::{Finding, Outcome, RunRecord};
use crate::sim::plan::{Actor, Plan, Velocity};
use crate::sim::run::{Run, Runner};
use advice::{Adviser, Tweak};
use clipping::Wardrobe;
use motions::StandardMotion;
use survey::Survey;

/// What is wrong or unusual in a rig as it stands, warnings first.
pub fn lint(rig: &Rig) -> Result<Vec<Finding>> {
    findings_at_rest(&Survey::new(rig)?)
}

fn findings_at_rest(survey: &Survey) -> Result<Vec<Finding>> {
    let mut findings = defects::find(survey)?;
    findings.extend(traits::find(survey));
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    Ok(findings)
}

/// Lints `rig`, then puts it through the motions. `setup` gives each plan its settings and faults, and `run` runs it.
pub fn examine(
    rig: &Rig,
    outcome: &mut Outcome,
    setup: impl Fn(&mut Plan),
    run: impl Fn(Plan) -> Result<Run>,
) -> Result<()> {
    let survey = Survey::new(rig)?;
    outcome.findings.extend(findings_at_rest(&survey)?);
    if rig.chains.is_empty() {
        return Err(Error::input(
            &outcome.file,
            "it has no spring chains, so there is nothing to put through the motions",
        ));
    }
    let mut runs = Vec::new();
    for motion in StandardMotion::ALL {
        let finished = run(trial_plan(motion, &survey, &setup)?)?;
        let index = outcome.add_run(RunRecord { label: Some(motion.name().into()), ..RunRecord::from(&finished) });
        for check in invariants::judge(&survey, &finished, index)? {
            // Once is enough to say why a check did not run.
            if check.verdict.status != Status::NotRun || outcome.checks.iter().all(|it| it.verdict != check.verdict) {
                outcome.checks.push(check);
            }
        }
        runs.push(Trial { motion, run: finished, index });
    }
    // Standing starts in the bind pose, in which these were found.
    for finding in outcome.findings.iter_mut().filter(|finding| finding.chain.is_some()) {
        (finding.run, finding.frame) = (Some(runs[StandardMotion::Stand as usize].index), Some(0));
    }
    outcome.checks.push(invariants::springs_respond(&survey, &runs[StandardMotion::Turn as usize])?);
    // The backends give the same bits, so one is enough for what is only tried.
    let own = Runner::scalar();
    let rerun = |plan: Plan| if runs[0].run.trajectory.engine.is_some() { run(plan) } else { own.run(plan) };
    let wardrobe = Wardrobe::of_trials(&survey, &runs, &rerun, outcome)?;
    let mut adviser = Adviser::new(&survey, &runs, wardrobe.as_ref(), &rerun);
    try_advice_on_overlaps(&survey, &mut adviser, &mut outcome.findings)?;
    for (chain, found) in wardrobe.iter().flat_map(|wardrobe| wardrobe.findings(&survey)) {
        outcome.findings.push(Finding { advice: Some(adviser.against_clipping(&survey.rig.chains[chain])?), ..found });
    }
    outcome.findings.extend(troubles::find(&survey, &runs, &mut adviser)?);
    outcome.findings.extend(sensitive::find(&survey, &runs[StandardMotion::Stand as usize], &rerun)?);
    // What shows comes first.
    outcome.findings.sort_by_key(|finding| finding.trouble != clipping::TROUBLE);
    outcome.tables.extend(wardrobe.as_ref().map(Wardrobe::table));
    outcome.tables.push(troubles::table(&survey, &runs));
    disagreement::find(&survey, &runs, outcome)
}

/// Freeing a chain that starts inside a collider may put its cloth inside the body.
fn try_advice_on_overlaps(survey: &Survey, adviser: &mut Adviser, findings: &mut [Finding]) -> Result<()> {
    for finding in findings.iter_mut().filter(|finding| finding.trouble == defects::STARTS_INSIDE) {
        let chain = survey.rig.chains.iter().find(|chain| finding.chain.as_ref() == Some(&chain.name));
        let Some((chain, advice)) = chain.zip(finding.advice.as_mut()) else { continue };
        let tweak = if advice.contains("hitRadius") { Tweak::ClearJoints } else { Tweak::NoColliders };
        advice.extend(adviser.objection(chain, tweak)?.map(|objection| format!(". But {objection}")));
    }
    Ok(())
}

fn trial_plan(motion: StandardMotion, survey: &Survey, setup: impl Fn(&mut Plan)) -> Result<Plan> {
    // The findings say what the warnings do, once rather than for each run.
    let mut plan = motion.plan(&Actor::new(Rig { warnings: Vec::new(), ..survey.rig.clone() }), survey)?;
    setup(&mut plan);
    if plan.settings.model.traits().uses_wind {
        plan.actors[0].velocity = Velocity::Root;
    }
    Ok(plan)
}

/// A motion's run, and its place among the outcome's.
struct Trial {
    motion: StandardMotion,
    run: Run,
    index: usize,
}
