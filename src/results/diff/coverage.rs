//! The rows and frames that only one of two trajectories has. None goes unmentioned.

use super::Overlap;
use crate::base::text::listed;
use crate::base::verdict::{Status, Verdict};
use crate::trajectories::{Bone, BoneKind};

/// How far two files may put one frame's time apart: single precision after a quarter of an hour.
const SAME_TIME_S: f64 = 1e-4;

/// A row on one side only fails. Humanoid rows are optional, so where one side has none they are `not_run`.
pub(super) fn rows(overlap: &Overlap, names: [&str; 2]) -> Vec<Verdict> {
    let (mut troubles, mut verdicts) = (Vec::new(), Vec::new());
    for (side, name) in names.into_iter().enumerate() {
        let is_human = |bone: &Bone| bone.kind == BoneKind::Human;
        let other_has_humans = overlap.sides[1 - side].bones.iter().any(is_human);
        let singles = overlap.single_rows(side);
        let (optional, missing): (Vec<_>, Vec<_>) = singles.partition(|bone| is_human(bone) && !other_has_humans);
        if !missing.is_empty() {
            troubles.push(format!("only {name} has {}", listed(missing.iter().map(|bone| &bone.label))));
        }
        if !optional.is_empty() {
            let reason = format!("only {name} has humanoid rows ({})", optional.len());
            verdicts.push(Verdict::new("humanoid_rows", Status::NotRun, reason));
        }
    }
    verdicts.insert(0, verdict("same_bones", troubles, format!("both have the same {} rows", overlap.rows.len())));
    verdicts
}

/// A frame on one side only fails, unless the other side's stride steps over it: then it is `not_run`.
pub(super) fn frames(overlap: &Overlap, names: [&str; 2]) -> Vec<Verdict> {
    let (mut troubles, mut verdicts) = (Vec::new(), Vec::new());
    for side in 0..2 {
        let other = &overlap.sides[1 - side].frames;
        let stride = other.windows(2).next().map_or(1, |pair| pair[1] - pair[0]);
        let stepped_over = |&frame: &u32| {
            let (first, last) = (other.first().unwrap_or(&u32::MAX), other.last().unwrap_or(&0));
            first.saturating_sub(frame) < stride && frame.saturating_sub(*last) < stride
        };
        let (skipped, missing): (Vec<_>, Vec<_>) = overlap.single_frames(side).partition(stepped_over);
        if !missing.is_empty() {
            troubles.push(format!("only {} has frames {}", names[side], listed(missing)));
        }
        if !skipped.is_empty() {
            let (count, [with, without]) = (skipped.len(), [names[side], names[1 - side]]);
            let reason = format!("{without} has one frame in {stride}, so {count} frames of {with} are not compared");
            verdicts.push(Verdict::new("frames_between", Status::NotRun, reason));
        }
    }
    let same_time = SAME_TIME_S + overlap.sides.iter().map(|side| side.time_step() / 2.0).sum::<f64>();
    let times =
        |&[a, b]: &[usize; 2]| (overlap.sides[0].frames[a], overlap.sides[0].times[a], overlap.sides[1].times[b]);
    if let Some((frame, a, b)) = overlap.frames.iter().map(times).find(|(_, a, b)| (a - b).abs() > same_time) {
        troubles.push(format!("frame {frame} is at {a:.5} s in {}, and at {b:.5} s in {}", names[0], names[1]));
    }
    let agreed = format!("both cover the same time, with {} frames in common", overlap.frames.len());
    verdicts.insert(0, verdict("same_frames", troubles, agreed));
    verdicts
}

fn verdict(kind: &str, troubles: Vec<String>, otherwise: String) -> Verdict {
    if troubles.is_empty() {
        Verdict::new(kind, Status::Pass, otherwise)
    } else {
        Verdict::new(kind, Status::Fail, troubles.join("; "))
    }
}
