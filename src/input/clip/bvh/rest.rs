//! Finding the T-pose of a captured skeleton, which BVH does not record.

use super::names::Bones;
use super::parse::{BvhFile, Placed};
use crate::avatar::rig::HumanBone::{self, *};
use crate::avatar::rig::rotation_between;
use glam::{DMat3, DQuat, DVec3};
use std::collections::BTreeMap;

/// Each limb bone, the bone that it points at, and where it points in the T-pose.
const LIMBS: [(HumanBone, HumanBone, DVec3); 8] = [
    (LeftUpperLeg, LeftLowerLeg, DVec3::NEG_Y),
    (LeftLowerLeg, LeftFoot, DVec3::NEG_Y),
    (LeftUpperArm, LeftLowerArm, DVec3::X),
    (LeftLowerArm, LeftHand, DVec3::X),
    (RightUpperLeg, RightLowerLeg, DVec3::NEG_Y),
    (RightLowerLeg, RightFoot, DVec3::NEG_Y),
    (RightUpperArm, RightLowerArm, DVec3::NEG_X),
    (RightLowerArm, RightHand, DVec3::NEG_X),
];
/// A pose whose limbs are all within this many degrees of the T-pose is one.
const T_POSE_DEGREES: f64 = 20.0;
/// A pose whose legs are within this many degrees of straight down is a standing one.
const STANDING_DEGREES: f64 = 45.0;
/// A first frame was added by a converter if some joint then jumps by this many degrees, and thrice the next step.
const JUMP_DEGREES: f64 = 15.0;

/// How a capture's joints relate to the normalised humanoid.
pub(super) struct Retarget {
    /// Where playback starts.
    pub first_frame: usize,
    /// From the file's world to ours.
    pub to_world: DQuat,
    /// From a normalised bone's frame to its joint's.
    pub from_t_pose: BTreeMap<HumanBone, DQuat>,
    /// In the file's unit; `None` if the hips never move or there is no leg to measure.
    pub hips_height: Option<f64>,
    /// What was assumed.
    pub note: Option<&'static str>,
}

impl Retarget {
    /// Takes an added first frame, else the pose with no rotations, else the first frame, and straightens its limbs.
    pub fn find(capture: &BvhFile, bones: &Bones) -> Self {
        let [zero, first] = [None, Some(0)].map(|frame| SkeletonPose::new(capture.pose(frame), bones));
        let added = first.limbs_within(T_POSE_DEGREES, |_| true) && jumps_after_first_frame(capture, bones);
        let (body, note) = if added {
            (&first, Some("the first frame is an added T-pose, so playback starts at the second"))
        } else if zero.limbs_within(STANDING_DEGREES, |rest| rest == DVec3::NEG_Y) {
            (&zero, None)
        } else {
            (
                &first,
                Some("the skeleton does not stand when its rotations are zero, so the first frame is taken as upright"),
            )
        };
        // A skeleton drawn along another axis may still be stood up along Y by its root's rotation.
        let stood_up = first.spine().y > first.spine().dot(body.basis * DVec3::Y) + 1e-9;
        let hips_and_above = std::iter::successors(Some(bones[&Hips]), |&joint| capture.joints[joint].parent);
        let travels = hips_and_above.map(|joint| &capture.joints[joint]).any(|joint| joint.moves());
        Self {
            first_frame: added.into(),
            to_world: if stood_up { DQuat::IDENTITY } else { body.basis.inverse() },
            from_t_pose: body.offsets_from_t_pose(),
            hips_height: body.hips_height(capture).filter(|&height| travels && height > 0.0),
            note,
        }
    }
}

fn jumps_after_first_frame(capture: &BvhFile, bones: &Bones) -> bool {
    let step = |frame: usize| {
        let (from, to) = (capture.pose(Some(frame)), capture.pose(Some(frame + 1)));
        bones
            .values()
            .map(|&joint| from[joint].rotation.angle_between(to[joint].rotation).to_degrees())
            .fold(0.0, f64::max)
    };
    capture.frames > 2 && step(0) > JUMP_DEGREES.max(3.0 * step(1))
}

/// One pose of the skeleton.
struct SkeletonPose<'a> {
    pose: Vec<Placed>,
    bones: &'a Bones,
    /// Turns a body that stands along +Y and faces +Z to stand and face as this one does.
    basis: DQuat,
}

impl<'a> SkeletonPose<'a> {
    fn new(pose: Vec<Placed>, bones: &'a Bones) -> Self {
        let mut body = Self { pose, bones, basis: DQuat::IDENTITY };
        let spine = body.spine();
        let axis = spine.abs().max_position();
        let up = DVec3::AXES[axis] * spine[axis].signum();
        let across = body.between(RightUpperLeg, LeftUpperLeg).or(body.between(RightUpperArm, LeftUpperArm));
        let left = across.unwrap_or(DVec3::X).reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
        body.basis = DQuat::from_mat3(&DMat3::from_cols(left, up, left.cross(up)));
        body
    }

    fn between(&self, from: HumanBone, to: HumanBone) -> Option<DVec3> {
        Some(self.pose[*self.bones.get(&to)?].position - self.pose[*self.bones.get(&from)?].position)
    }

    fn spine(&self) -> DVec3 {
        let top = self.between(Hips, Head).or(self.between(Hips, Neck));
        top.or(self.between(LeftFoot, Hips)).unwrap_or_default().normalize_or(DVec3::Y)
    }

    fn limbs_within(&self, degrees: f64, chosen: impl Fn(DVec3) -> bool) -> bool {
        LIMBS.into_iter().filter(|&(_, _, rest)| chosen(rest)).all(|(bone, end, rest)| {
            let direction = self.between(bone, end).and_then(DVec3::try_normalize);
            direction.is_none_or(|direction| direction.angle_between(self.basis * rest).to_degrees() < degrees)
        })
    }

    fn offsets_from_t_pose(&self) -> BTreeMap<HumanBone, DQuat> {
        let mut posed: BTreeMap<HumanBone, DQuat> = BTreeMap::new();
        for &bone in self.bones.keys() {
            // Hands and fingers go with their arm, but feet stay flat on the ground.
            let parent = crate::avatar::vrm::above(bone, |above| posed.get(&above).copied());
            let carried = parent.filter(|_| !matches!(bone, LeftFoot | RightFoot)).unwrap_or(self.basis);
            let limb = LIMBS.into_iter().find(|limb| limb.0 == bone);
            let swing =
                limb.and_then(|(_, end, rest)| Some(rotation_between(carried * rest, self.between(bone, end)?)));
            posed.insert(bone, swing.unwrap_or(DQuat::IDENTITY) * carried);
        }
        posed.into_iter().map(|(bone, posed)| (bone, self.pose[self.bones[&bone]].rotation.inverse() * posed)).collect()
    }

    /// From the hips to the sole, with the left leg straight.
    fn hips_height(&self, capture: &BvhFile) -> Option<f64> {
        let (down, foot) = (self.basis * DVec3::NEG_Y, *self.bones.get(&LeftFoot)?);
        let leg = self.between(LeftUpperLeg, LeftLowerLeg)?.length() + self.between(LeftLowerLeg, LeftFoot)?.length();
        // Joints are listed depth first, so those below the foot follow it directly.
        let below = (foot + 1..self.pose.len()).take_while(|&joint| capture.joints[joint].parent >= Some(foot));
        let sole =
            below.map(|joint| (self.pose[joint].position - self.pose[foot].position).dot(down)).fold(0.0, f64::max);
        Some(self.between(Hips, LeftUpperLeg)?.dot(down) + leg + sole)
    }
}
