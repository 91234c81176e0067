//! Judging a trajectory that was read from a file, with no script.

#[cfg(test)]
mod tests;

use super::{FOLLOWS_POSE, anchors, follows_pose, unasked};
use crate::avatar::rig::Rig;
use crate::base::error::Result;
use crate::base::verdict::{Status, Verdict, amount};
use crate::checks::{self, Spec};
use crate::results::outcome::{Check, Finding, Outcome, RunRecord, Severity};
use crate::sim::imported::place_colliders;
use crate::trajectories::{Bone, BoneKind, Trajectory, pair_rows};
use glam::Vec3;
use rayon::prelude::*;
use std::sync::Arc;

/// How long springs get to settle once the animation holds still, and for how long they are then watched.
const SETTLING_S: f64 = 2.0;
const WATCHED_S: f64 = 1.0;
/// Positions that differ by less than this are the same but for a file's rounding.
const STILL_M: f32 = 1e-5;
/// The coarsest rounding that is allowed for.
const COARSEST_M: f64 = 1e-3;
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
    let rounding = rounding(&trajectory);
    let flutter = flutter(&trajectory, rounding);
    let [exact, lenient] = [0.0, rounding].map(|slack| specs(&trajectory, avatar, limits, slack));
    let evidence = checks::Evidence::of(&trajectory);
    // A verdict states the usual limit, unless only the file's rounding breaks that.
    let judge_one = |(exact, lenient): (&Spec, &Spec)| match unasked(exact, &evidence)? {
        verdict if verdict.status.fails() && exact != lenient => {
            let again = unasked(lenient, &evidence)?;
            let detail = format!("{} (with {} for the file's rounding)", again.detail, amount(rounding, "m"));
            Ok(if again.status.fails() { verdict } else { Verdict { detail, ..again } })
        }
        verdict => Ok(verdict),
    };
    let mut judged = exact.par_iter().zip(&lenient).map(judge_one).collect::<Result<Vec<_>>>()?;
    judged.extend(flutter.as_ref().map(|spec| unasked(spec, &evidence)).transpose()?);

    let mut outcome = Outcome::new(file, file);
    for mut verdict in judged {
        let is_contact = ["clearance", "no_tunnelling"].contains(&verdict.kind.as_str());
        if verdict.kind == "stays" {
            verdict.name = FOLLOWS_POSE.into();
        }
        if is_contact && trajectory.colliders.is_none() && !verdict.status.fails() {
            let reason = if avatar.is_some() { "none of the avatar's was placed" } else { "it needs `--avatar`" };
            verdict.detail = format!("the file records no colliders, and {reason}");
        }
        let mut check = Check::new(verdict, None, Some(0));
        if is_contact && avatar.is_none() && check.verdict.status.fails() {
            check.expect_failure(PENETRATION);
        }
        outcome.checks.push(check);
    }
    let unjudged =
        format!("the file does not end with {} s in which the animation holds still", SETTLING_S + WATCHED_S);
    let others = flutter.is_none().then(|| Verdict::new("no_flutter", Status::NotRun, unjudged)).into_iter();
    outcome.checks.extend(
        others.chain(placement).chain(nothing_to_judge(&trajectory)).map(|verdict| Check::new(verdict, None, Some(0))),
    );
    outcome.findings.extend(no_lag(&trajectory));
    outcome.add_run(RunRecord::of_trajectory("file", Arc::new(trajectory)));
    Ok(outcome)
}

/// How far the rounding of the file's numbers can put the difference of two lengths off, in metres.
fn rounding(trajectory: &Trajectory) -> f64 {
    let coordinates = trajectory.world.iter().map(|point| point.abs().max_element());
    let reach = coordinates.filter(|it| it.is_finite()).fold(0.0, f32::max);
    // Single precision is coarse far from the origin. Each of four points is off by half a step on three axes.
    2.0 * 3_f64.sqrt() * trajectory.position_step().max(f64::from(reach * f32::EPSILON).min(COARSEST_M))
}

/// The checks, with `slack` added to each limit on a length.
fn specs(trajectory: &Trajectory, avatar: Option<&Rig>, limits: &Limits, slack: f64) -> Vec<Spec> {
    let (max_link, min) = (limits.stable.max_link + slack, limits.clearance.min - slack);
    let (length, near) =
        (checks::LinkLength::default().tolerance + slack, checks::NearParent::default().tolerance + slack);
    let anchors = avatar.map(anchors).unwrap_or_default().into_iter();
    let anchors: Vec<Bone> = anchors.map(|(label, node)| Bone { label, node: Some(node), ..Bone::default() }).collect();
    let rows = trajectory.bones.iter().zip(pair_rows(&trajectory.bones, &anchors));
    let anchored = rows.filter(|(_, anchor)| anchor.is_some()).map(|(bone, _)| &bone.label);
    let of_positions: [Spec; 7] = [
        checks::Stable { max_link, ..limits.stable.clone() }.into(),
        checks::LinkLength { tolerance: length, ..Default::default() }.into(),
        checks::NearParent { tolerance: near, max_link, ..Default::default() }.into(),
        checks::MovesWithAnimation::default().into(),
        checks::Clearance { min, ..limits.clearance.clone() }.into(),
        checks::NoTunnelling { max_depth: -min, ..Default::default() }.into(),
        checks::Attached { tolerance: length, ..Default::default() }.into(),
    ];
    of_positions.into_iter().chain(follows_pose(anchored, length)).chain(of_channels()).collect()
}

/// A file in which no spring does anything would pass every check, whatever was wrong with its engine or recorder.
fn nothing_to_judge(trajectory: &Trajectory) -> Option<Verdict> {
    let Trajectory { bones, world, parent, rigid, .. } = trajectory;
    let springs = || (0..world.len()).filter(|sample| bones[sample % bones.len()].kind != BoneKind::Human);
    let is_at = |sample: usize, place: Option<&Vec3>| place.is_some_and(|it| it.abs_diff_eq(world[sample], STILL_M));
    let reason = if springs().all(|sample| is_at(sample, world.get(sample % bones.len()))) {
        "no spring bone moves in the file, so it shows nothing of the springs; record a motion"
    } else if bones.iter().all(|bone| bone.previous.is_none())
        && (rigid.is_empty() || [rigid, parent].iter().any(|places| springs().all(|it| is_at(it, places.get(it)))))
    {
        "no bone hangs from another, and the other columns are absent or copies, so nothing says where a bone belongs"
    } else {
        return None;
    };
    Some(Verdict::new("springs_move", Status::NotExercised, reason))
}

/// The checks on what only a solver's own recording has.
fn of_channels() -> [Spec; 6] {
    [
        checks::UnitRotations::default().into(),
        checks::RootsFollowAnimation::default().into(),
        checks::NoGuards { allow_resets: true, ..Default::default() }.into(),
        checks::SubstepsAddUp::default().into(),
        checks::NoPushWithoutOverlap::default().into(),
        checks::GroupFiltering::default().into(),
    ]
}

/// Flutter means something only once the animation has held still for a while.
fn flutter(trajectory: &Trajectory, rounding: f64) -> Option<Spec> {
    let Trajectory { bones, frames, times, rigid, .. } = trajectory;
    let (end, last) = (*times.last()?, rigid.rchunks(bones.len().max(1)).next()?);
    let is_still = |frame: &&[Vec3]| frame.iter().zip(last).all(|(a, b)| a.abs_diff_eq(*b, STILL_M + rounding as f32));
    let still_from = times.len() - rigid.rchunks(bones.len()).take_while(is_still).count().max(1);
    let window = [frames[times.partition_point(|&time| time < end - WATCHED_S)], frames.last()?.saturating_add(1)];
    let floor = checks::NoFlutter::default().floor + rounding / 2.0;
    let spec = checks::NoFlutter { frames: Some(window), floor, max_ratio: 2.0, ..Default::default() };
    let enough = frames.iter().rev().nth(checks::NoFlutter::MIN_FRAMES - 1).is_some_and(|&frame| frame >= window[0]);
    (enough && end - times[still_from] >= SETTLING_S + WATCHED_S - 1e-3 - trajectory.time_step()).then(|| spec.into())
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
