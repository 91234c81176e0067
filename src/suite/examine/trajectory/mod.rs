//! Judging a trajectory that was read from a file, with no script.

#[cfg(test)]
mod tests;

use crate::avatar::rig::Rig;
use crate::base::error::Result;
use crate::base::verdict::{Status, Verdict};
use crate::checks::{self, Spec};
use crate::results::outcome::{Check, Finding, Outcome, RunRecord, Severity};
use crate::sim::imported::place_colliders;
use crate::trajectories::{BoneKind, Trajectory};
use rayon::prelude::*;
use std::sync::Arc;

/// How long springs get to settle once the animation holds still, and for how long they are then watched.
const SETTLING_S: f64 = 2.0;
const WATCHED_S: f64 = 1.0;
/// Positions that differ by less than this are the same but for a file's rounding.
const STILL_M: f32 = 1e-5;
const PENETRATION: &str = "the algorithm itself lets a joint end a step inside a collider, or step over one";

/// The bounds that depend on the scene rather than on the engine.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    /// The largest coordinate and the longest link.
    pub stable: checks::Stable,
    /// How deep a joint may be inside a collider.
    pub clearance: checks::Clearance,
}

/// Makes every check that applies to any motion. One that the file has no data for is `not_run`, with the reason.
///
/// With an `avatar`, its colliders are placed and a joint that is inside one fails. Where the colliders are the
/// file's own, that is a known failure: nothing was said of what the scene should do.
pub fn judge(file: &str, mut trajectory: Trajectory, avatar: Option<&Rig>, limits: &Limits) -> Result<Outcome> {
    let placement = avatar.map(|rig| place_colliders(&mut trajectory, rig)).transpose()?.flatten();
    let flutter = flutter(&trajectory);
    let tunnelling = checks::NoTunnelling { max_depth: -limits.clearance.min, ..Default::default() };
    let contact: [Spec; 2] = [limits.clearance.clone().into(), tunnelling.into()];
    let specs = [limits.stable.clone().into(), checks::LinkLength::default().into()].into_iter();
    let specs: Vec<Spec> = specs.chain(flutter.clone()).chain(contact.clone()).chain(of_channels()).collect();
    let judged = specs
        .par_iter()
        .map(|spec| super::unasked(spec, &checks::Evidence::of(&trajectory)))
        .collect::<Result<Vec<_>>>()?;

    let mut outcome = Outcome::new(file, file);
    for (spec, mut verdict) in specs.iter().zip(judged) {
        if contact.contains(spec) && trajectory.colliders.is_none() {
            let reason = if avatar.is_some() { "none of the avatar's was placed" } else { "it needs `--avatar`" };
            verdict.detail = format!("the file records no colliders, and {reason}");
        }
        let mut check = Check::new(verdict, None, Some(0));
        if contact.contains(spec) && avatar.is_none() && check.verdict.status.fails() {
            check.expect_failure(PENETRATION);
        }
        outcome.checks.push(check);
    }
    let unjudged =
        format!("the file does not end with {} s in which the animation holds still", SETTLING_S + WATCHED_S);
    let others = flutter.is_none().then(|| Verdict::new("no_flutter", Status::NotRun, unjudged)).into_iter();
    outcome.checks.extend(others.chain(placement).map(|verdict| Check::new(verdict, None, Some(0))));
    outcome.findings.extend(no_lag(&trajectory));
    outcome.add_run(RunRecord::of_trajectory("file", Arc::new(trajectory)));
    Ok(outcome)
}

/// The checks on what only a solver's own recording has.
fn of_channels() -> [Spec; 7] {
    [
        checks::Attached::default().into(),
        checks::UnitRotations::default().into(),
        checks::RootsFollowAnimation::default().into(),
        checks::NoGuards { allow_resets: true, ..Default::default() }.into(),
        checks::SubstepsAddUp::default().into(),
        checks::NoPushWithoutOverlap::default().into(),
        checks::GroupFiltering::default().into(),
    ]
}

/// Flutter means something only once the animation has held still for a while.
fn flutter(trajectory: &Trajectory) -> Option<Spec> {
    let Trajectory { bones, frames, times, rigid, .. } = trajectory;
    let (end, last) = (*times.last()?, rigid.rchunks(bones.len().max(1)).next()?);
    let is_still = |frame: &&[glam::Vec3]| frame.iter().zip(last).all(|(a, b)| a.abs_diff_eq(*b, STILL_M));
    let still_from = times.len() - rigid.rchunks(bones.len()).take_while(is_still).count().max(1);
    let window = [frames[times.partition_point(|&time| time < end - WATCHED_S)], frames.last()?.saturating_add(1)];
    let spec = checks::NoFlutter { frames: Some(window), max_ratio: 2.0, ..Default::default() };
    let enough = frames.iter().rev().nth(checks::NoFlutter::MIN_FRAMES - 1).is_some_and(|&frame| frame >= window[0]);
    (enough && end - times[still_from] >= SETTLING_S + WATCHED_S - 1e-3).then(|| spec.into())
}

/// The two slips of a recorder after which every check passes.
fn no_lag(trajectory: &Trajectory) -> Option<Finding> {
    let Trajectory { bones, world, rigid, .. } = trajectory;
    let follows = !rigid.is_empty() && world.iter().zip(rigid).all(|(w, r)| w.abs_diff_eq(*r, STILL_M));
    let moves = world.iter().zip(&world[bones.len()..]).any(|(now, next)| !now.abs_diff_eq(*next, STILL_M));
    (follows && moves && bones.iter().any(|bone| bone.kind != BoneKind::Human)).then(|| Finding {
        severity: Severity::Warning,
        trouble: "no lag".into(),
        detail: "the bones move, but each is always at its rigid-follow position".into(),
        advice: Some("see that physics was on, and that `r` is not taken from the simulated parent".into()),
        run: Some(0),
        ..Finding::default()
    })
}
