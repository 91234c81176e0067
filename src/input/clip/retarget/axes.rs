//! Working out each bone's axes from its motion, for a skeleton that has no standing rest pose.
//!
//! Where a bone points is exact: its next joint shows that. How it is rolled about that line comes from the hips'
//! width, from the way that elbows and knees bend, and otherwise from its parent.

use super::names::Bones;
use super::{Placed, ends, standard_direction};
use crate::avatar::rig::HumanBone::{self, *};
use crate::avatar::rig::{Rig, rotation_between};
use crate::avatar::vrm;
use glam::{DMat3, DQuat, DVec3, DVec4};
use std::collections::BTreeMap;

/// An elbow or knee shows its hinge if the sine of its bend is at least this, on average.
const LEAST_BEND: f64 = 0.1;
/// The cosine of the greatest angle between a bone and the axis of its joint that it counts as lying along.
const ALONG_AXIS: f64 = 0.7;

/// From each normalised bone's frame to its joint's. `poses` are frames from all over the take.
pub(super) fn offsets(skeleton: &Rig, bones: &Bones, poses: &[Vec<Placed>]) -> BTreeMap<HumanBone, DQuat> {
    let (habits, mut found) = (Habits { skeleton, bones, poses }, BTreeMap::<HumanBone, DQuat>::new());
    for &bone in bones.keys() {
        let parent = vrm::above(bone, |above| Some((above, *found.get(&above)?)));
        found.insert(bone, habits.offset(bone, parent));
    }
    found
}

/// A direction in the T-pose, and the same in a joint's frame.
type AxisPair = [DVec3; 2];

struct Habits<'a> {
    skeleton: &'a Rig,
    bones: &'a Bones,
    poses: &'a [Vec<Placed>],
}

impl Habits<'_> {
    /// `parent` is the bone above, with its offset.
    fn offset(&self, bone: HumanBone, parent: Option<(HumanBone, DQuat)>) -> DQuat {
        let aim = self.aim(bone);
        if let Some(fixed) = aim.zip(self.across(bone)).and_then(|(aim, across)| matching(aim, across)) {
            return fixed;
        }
        let aimed =
            |offset: DQuat| aim.map_or(offset, |[standard, own]| rotation_between(offset * standard, own) * offset);
        let Some((parent, carried)) = parent else { return aimed(DQuat::IDENTITY) };
        // The offset with which the bone would, on average, not be rolled against its parent.
        let unrolled = aimed(self.mean_turn(parent, bone).inverse() * carried);
        let name = bone.name();
        let is_rigged_at_any_angle = ["Shoulder", "UpperArm", "UpperLeg", "Foot", "Toes", "Metacarpal", "Eye", "jaw"];
        if is_rigged_at_any_angle.iter().any(|end| name.ends_with(end)) {
            return unrolled;
        }
        // The others continue their parent's line, with its axes or a swap of them. So a lasting bend or twist is kept.
        let swapped = axis_swaps().map(|swap| swap * carried);
        let along = swapped.filter(|&offset| aim.is_none_or(|[standard, own]| own.dot(offset * standard) > ALONG_AXIS));
        along.map(aimed).max_by(|a, b| a.dot(unrolled).abs().total_cmp(&b.dot(unrolled).abs())).unwrap_or(unrolled)
    }

    /// The average of a vector of the world, in the frame of `bone`'s joint.
    fn mean(&self, bone: HumanBone, vector: impl Fn(&[Placed]) -> DVec3) -> DVec3 {
        let seen = self.poses.iter().map(|pose| pose[self.bones[&bone]].rotation.inverse() * vector(pose));
        seen.sum::<DVec3>() / self.poses.len() as f64
    }

    fn mean_turn(&self, parent: HumanBone, bone: HumanBone) -> DQuat {
        let turn = |pose: &Vec<Placed>| {
            DVec4::from(pose[self.bones[&parent]].rotation.inverse() * pose[self.bones[&bone]].rotation)
        };
        let sum = self.poses.iter().map(turn).fold(DVec4::ZERO, |sum, turn| sum + turn * sum.dot(turn).signum());
        DQuat::from_vec4(sum.normalize_or(DVec4::W))
    }

    /// Where the bone points: at the next bone or, for a foot or toes, at the only joint below.
    fn aim(&self, bone: HumanBone) -> Option<AxisPair> {
        let own = self.bones[&bone];
        let toward = |joint: usize| {
            Some(self.mean(bone, |pose| direction(pose, own, joint)))
                .filter(|it| it.length() > 0.5)
                .map(DVec3::normalize)
        };
        let next = ends(bone).find_map(|end| Some([standard_direction(bone, end), toward(*self.bones.get(&end)?)?]));
        next.or_else(|| {
            let standard = match bone {
                LeftFoot | RightFoot => standard_direction(LeftFoot, LeftToes),
                LeftToes | RightToes => DVec3::Z,
                _ => return None,
            };
            let mut below = (0..self.skeleton.nodes.len()).filter(|&it| self.skeleton.nodes[it].parent == Some(own));
            Some([standard, toward(below.next().filter(|_| below.next().is_none())?)?])
        })
    }

    /// A line across the bone: between the legs for the hips, and the hinge below for an upper arm or leg.
    fn across(&self, bone: HumanBone) -> Option<AxisPair> {
        let joint = |bone: HumanBone| self.bones.get(&bone).copied();
        let (standard, [middle, end]) = match bone {
            Hips => {
                let legs = joint(RightUpperLeg).zip(joint(LeftUpperLeg));
                let (right, left) = legs.or(joint(RightUpperArm).zip(joint(LeftUpperArm)))?;
                return Some([DVec3::X, self.mean(bone, |pose| direction(pose, right, left))]);
            }
            LeftUpperLeg => (DVec3::X, [LeftLowerLeg, LeftFoot]),
            RightUpperLeg => (DVec3::X, [RightLowerLeg, RightFoot]),
            LeftUpperArm => (DVec3::NEG_Y, [LeftLowerArm, LeftHand]),
            RightUpperArm => (DVec3::Y, [RightLowerArm, RightHand]),
            _ => return None,
        };
        let [upper, middle, end] = [joint(bone)?, joint(middle)?, joint(end)?];
        let hinge = self.mean(bone, |pose| direction(pose, upper, middle).cross(direction(pose, middle, end)));
        (hinge.length() > LEAST_BEND).then_some([standard, hinge])
    }
}

/// Zero if the joints coincide, but for rounding.
fn direction(pose: &[Placed], from: usize, to: usize) -> DVec3 {
    let (from, to) = (pose[from].position, pose[to].position);
    if from.distance(to) > 1e-6 * from.length() { (to - from).normalize_or_zero() } else { DVec3::ZERO }
}

/// The rotation that matches `exact`, and then `rough` as nearly as it can.
fn matching(exact: AxisPair, rough: AxisPair) -> Option<DQuat> {
    let frame = |side: usize| {
        let second = rough[side].reject_from_normalized(exact[side]).try_normalize()?;
        Some(DQuat::from_mat3(&DMat3::from_cols(exact[side], second, exact[side].cross(second))))
    };
    Some(frame(1)? * frame(0)?.inverse())
}

/// The 24 rotations that take axes to axes.
fn axis_swaps() -> impl Iterator<Item = DQuat> {
    let axes = [DVec3::X, DVec3::Y, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Y, DVec3::NEG_Z];
    let pairs = axes.into_iter().flat_map(move |x| axes.map(|y| (x, y))).filter(|(x, y)| x.dot(*y) == 0.0);
    pairs.map(|(x, y)| DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))))
}
