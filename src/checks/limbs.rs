//! The humanoid's arms and bones, from the `human:` rows. It shares no geometry with the IK.

use super::prelude::*;
use crate::avatar::rig::HumanBone;
use crate::input::ik::{Side, reach_range};
use crate::trajectories::BoneKind;
use std::collections::BTreeMap;

/// For each hand's label, its target on each frame from 0; `None` where no target had the arm to itself.
pub type Targets = BTreeMap<String, Vec<Option<DVec3>>>;

/// The label of a humanoid bone's row.
pub(super) fn row_label(plan: &Plan, actor: usize, bone: HumanBone) -> String {
    plan.qualified(actor, &format!("human:{}", bone.name()))
}

/// The targets that the run's hands were given.
pub(super) fn given_targets(evidence: &Evidence) -> Targets {
    let hands = evidence.devices().flat_map(|(plan, log)| {
        Side::BOTH.map(|side| row_label(plan, log.actor, side.arm()[2])).into_iter().zip(log.targets.clone())
    });
    hands.filter(|(_, path)| path.iter().any(Option::is_some)).collect()
}

/// The selected `human:` rows whose labels pass `keep`.
pub(super) fn humanoid<'a>(scope: &Scope<'a>, keep: impl Fn(&str) -> bool) -> Judged<Scope<'a>> {
    let is_human = |&bone: &usize| scope.run.bones[bone].kind == BoneKind::Human;
    if !(0..scope.run.bones.len()).any(|bone| is_human(&bone)) {
        return Err(Halt::not_run("the trajectory has no `human:` rows"));
    }
    let bones = scope.bones.iter().copied().filter(is_human).filter(|&bone| keep(scope.label(bone))).collect();
    Ok(Scope { bones, ..scope.clone() })
}

/// For each row and recorded frame, the hand's target if it lies within the arm's reach.
pub(super) fn within_reach(scope: &Scope, targets: &Targets) -> Vec<Vec<Option<DVec3>>> {
    let of_row = |hand: usize| {
        let label = scope.label(hand);
        let joint = |name| scope.run.bone(&format!("{}{name}", label.strip_suffix("Hand")?));
        let (path, rows) = (targets.get(label)?, [joint("UpperArm")?, joint("LowerArm")?, hand]);
        let on_frame = |(index, &frame): (usize, &u32)| {
            let [shoulder, elbow, wrist] = rows.map(|row| scope.position(index, row));
            let (least, most) = reach_range(shoulder.distance(elbow), elbow.distance(wrist));
            path.get(frame as usize)?.filter(|target| (least..=most).contains(&target.distance(shoulder)))
        };
        Some(scope.run.frames.iter().enumerate().map(on_frame).collect())
    };
    (0..scope.run.bones.len()).map(|row| of_row(row).unwrap_or_default()).collect()
}

pub(super) fn hands<'a>(scope: &Scope<'a>, targets: &Targets) -> Judged<Scope<'a>> {
    let hands = humanoid(scope, |label| targets.contains_key(label))?;
    if hands.bones.is_empty() {
        Err(Halt::not_exercised("no selected hand has a target at full weight"))
    } else {
        Ok(hands)
    }
}
