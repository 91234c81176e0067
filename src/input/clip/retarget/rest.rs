//! Finding the T-pose of a take's skeleton, and its place in the world.

use super::names::Bones;
use super::{Placed, SourceTake, axes, degrees, standard_direction};
use crate::avatar::rig::HumanBone::{self, *};
use crate::avatar::rig::rotation_between;
use glam::{DMat3, DQuat, DVec3};
use std::collections::BTreeMap;
use std::f64::consts::FRAC_PI_2;
use std::ops::RangeInclusive;

/// Each limb bone, and the bone that it points at.
const LEGS: [[HumanBone; 2]; 4] = [
    [LeftUpperLeg, LeftLowerLeg],
    [LeftLowerLeg, LeftFoot],
    [RightUpperLeg, RightLowerLeg],
    [RightLowerLeg, RightFoot],
];
const ARMS: [[HumanBone; 2]; 4] = [
    [LeftUpperArm, LeftLowerArm],
    [LeftLowerArm, LeftHand],
    [RightUpperArm, RightLowerArm],
    [RightLowerArm, RightHand],
];
/// A first frame whose limbs are all within this many degrees of the T-pose may be one that a converter added.
const ADDED_T_POSE_DEGREES: f64 = 20.0;
/// A rest pose whose limbs and trunk are this near to the T-pose is taken as it is, as a VRM animation's is.
const STATED_T_POSE_DEGREES: f64 = 12.0;
/// A pose whose legs are within this many degrees of straight down is a standing one.
const STANDING_DEGREES: f64 = 45.0;
/// A first frame was added by a converter if some joint then jumps by this many degrees, and thrice the next step.
const JUMP_DEGREES: f64 = 15.0;
/// Two poses whose bones are all turned alike within this many degrees are the same.
const SAME_POSE_DEGREES: f64 = 0.5;
/// Bodies differ at rest in the slope of their feet, shoulders and spine, but by less than this many degrees.
pub(super) const ANATOMY_DEGREES: f64 = 50.0;
/// The height at which a file rests its hips is believed if it is this many times the length of the leg.
const PLAUSIBLE_HEIGHT: RangeInclusive<f64> = 0.95..=1.25;

/// How a take's joints relate to the normalised humanoid.
pub(super) struct Retarget {
    /// Where playback starts.
    pub first_frame: usize,
    /// From the file's world to ours.
    pub to_world: DQuat,
    /// From a normalised bone's frame to its joint's.
    pub from_t_pose: BTreeMap<HumanBone, DQuat>,
    /// The pose that was taken for the rest pose, or else the first frame.
    pub reference: Vec<Placed>,
    /// In the file's unit; `None` if the hips never move or there is no leg to measure.
    pub hips_height: Option<f64>,
    /// How far the file's origin is above the ground, in heights of the hips.
    pub lift: f64,
    /// What was assumed.
    pub notes: Vec<&'static str>,
}

impl Retarget {
    /// Takes the surest rest pose that stands. With none, the bones' axes are worked out from the motion.
    pub fn find(take: &SourceTake, bones: &Bones) -> Self {
        let (first_pose, probes) = ((take.pose)(0), take.probes());
        let [first, unturned] = [&first_pose, &take.unturned].map(|pose| SkeletonPose::new(pose, bones));
        let stated: Vec<_> = take.stated.iter().map(|pose| SkeletonPose::new(pose, bones)).collect();
        let exact = stated.iter().chain([&unturned]).find(|body| !stated.is_empty() && body.is_t_pose());
        let added = stated.is_empty()
            && first.within(ADDED_T_POSE_DEGREES, LEGS.iter().chain(&ARMS))
            && jumps_after_first_frame(take, bones);
        // Exporters write whatever frame was showing in the place of a rest pose.
        let is_frame = |body: &SkeletonPose| {
            (0..take.times.len()).any(|frame| largest_turn(body.pose, &(take.pose)(frame), bones) < SAME_POSE_DEGREES)
        };
        let body = exact
            .or(added.then_some(&first))
            .or_else(|| stated.iter().find(|body| body.stands() && !is_frame(body)))
            .or(Some(&unturned).filter(|body| body.stands()));
        let (to_world, from_t_pose) = match body {
            Some(body) => {
                // A skeleton drawn along another axis may still be stood up along Y by its root's rotation.
                let stood_up = first.spine().y > first.spine().dot(body.basis * DVec3::Y) + 1e-9;
                (if stood_up { DQuat::IDENTITY } else { body.basis.inverse() }, body.offsets(exact.is_none()))
            }
            None => (upright(take, &probes, bones), axes::offsets(take.skeleton, bones, &probes)),
        };
        let notes = [
            added.then_some("the first frame is an added T-pose, so playback starts at the second"),
            body.is_none()
                .then_some("no rest pose of the skeleton stands, so each bone's axes are worked out from the motion"),
        ];
        let mut found = Self {
            first_frame: added.into(),
            to_world,
            from_t_pose,
            reference: body.unwrap_or(&first).pose.to_vec(),
            hips_height: None,
            lift: 0.0,
            notes: notes.into_iter().flatten().collect(),
        };
        let rested = match (exact, body) {
            (Some(body), _) => Some(body.pose[bones[&Hips]].position.dot(body.basis * DVec3::Y)),
            (None, Some(_)) => None,
            (None, None) => Some((to_world * take.unturned[bones[&Hips]].position).y),
        };
        found.find_ground(take, bones, rested, &probes);
        found
    }

    /// From `bone`'s joint to another, in the T-pose's axes.
    pub fn at_rest(&self, bones: &Bones, bone: HumanBone, joint: usize) -> DVec3 {
        let own = self.reference[bones[&bone]];
        (own.rotation * self.from_t_pose[&bone]).inverse() * (self.reference[joint].position - own.position)
    }

    /// `rested` is the height of the hips in the file's rest pose.
    fn find_ground(&mut self, take: &SourceTake, bones: &Bones, rested: Option<f64>, probes: &[Vec<Placed>]) {
        let hips = bones[&Hips];
        let travels = std::iter::once(hips).chain(take.skeleton.ancestors(hips)).any(|it| take.sliding.contains(&it));
        let Some(leg) = self.leg_length(take, bones).filter(|&length| travels && length > 0.0) else {
            self.notes
                .extend(travels.then_some("there is no whole left leg to measure, so the hips' travel is dropped"));
            return;
        };
        let height = rested.filter(|rested| PLAUSIBLE_HEIGHT.contains(&(rested / leg))).unwrap_or(leg);
        let level = |pose: &[Placed], joint: usize| (self.to_world * pose[joint].position).y / height;
        if level(&probes[0], hips).abs() < 0.5 && probes.iter().any(|pose| level(pose, bones[&LeftFoot]) < -0.5) {
            self.lift = 1.0;
            self.notes.push("the origin is at the hips, so the motion is raised by their height");
        }
        self.hips_height = Some(height);
    }

    /// From the hips to the sole, with the left leg straight.
    fn leg_length(&self, take: &SourceTake, bones: &Bones) -> Option<f64> {
        let [thigh, shin, foot] = [*bones.get(&LeftUpperLeg)?, *bones.get(&LeftLowerLeg)?, *bones.get(&LeftFoot)?];
        let leg = self.at_rest(bones, LeftUpperLeg, shin).length() + self.at_rest(bones, LeftLowerLeg, foot).length();
        let below = (0..self.reference.len()).filter(|&joint| take.skeleton.ancestors(joint).any(|it| it == foot));
        let sole = below.map(|joint| -self.at_rest(bones, LeftFoot, joint).y).fold(0.0, f64::max);
        Some(leg + sole - self.at_rest(bones, Hips, thigh).y)
    }
}

fn largest_turn(from: &[Placed], to: &[Placed], bones: &Bones) -> f64 {
    bones.values().map(|&joint| from[joint].rotation.angle_between(to[joint].rotation).to_degrees()).fold(0.0, f64::max)
}

fn jumps_after_first_frame(take: &SourceTake, bones: &Bones) -> bool {
    let step = |frame: usize| largest_turn(&(take.pose)(frame), &(take.pose)(frame + 1), bones);
    take.times.len() > 2 && step(0) > JUMP_DEGREES.max(3.0 * step(1))
}

/// Y is up, unless the legs run along Z in a BVH file, which does not say.
fn upright(take: &SourceTake, probes: &[Vec<Placed>], bones: &Bones) -> DQuat {
    let total = |bone| probes.iter().filter_map(|pose| Some(pose[*bones.get(&bone)?].position)).sum::<DVec3>();
    let legs = total(Hips) - 0.5 * (total(LeftFoot) + total(RightFoot));
    // Someone who only lies along Z has hips that are above the ground along Y, and not along Z.
    let lies = total(Hips).y > 0.0 && total(Hips).z < 0.5 * legs.z;
    let z_is_up = take.stated.is_empty() && legs.z > 2.0 * legs.y.abs() && !lies;
    if z_is_up { DQuat::from_rotation_x(-FRAC_PI_2) } else { DQuat::IDENTITY }
}

/// One pose of the skeleton.
struct SkeletonPose<'a> {
    pose: &'a [Placed],
    bones: &'a Bones,
    /// Turns a body that stands along +Y and faces +Z to stand and face as this one does.
    basis: DQuat,
}

impl<'a> SkeletonPose<'a> {
    fn new(pose: &'a [Placed], bones: &'a Bones) -> Self {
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

    /// Whether those of the `segments` that it has point as in the T-pose.
    fn within<'s>(&self, most_degrees: f64, segments: impl IntoIterator<Item = &'s [HumanBone; 2]>) -> bool {
        segments.into_iter().all(|&[bone, end]| {
            let standard = self.basis * standard_direction(bone, end);
            self.between(bone, end).is_none_or(|direction| degrees(direction, standard) < most_degrees)
        })
    }

    fn stands(&self) -> bool {
        self.within(STANDING_DEGREES, &LEGS)
    }

    fn is_t_pose(&self) -> bool {
        self.within(STATED_T_POSE_DEGREES, LEGS.iter().chain(&ARMS).chain(&[[Hips, Head]]))
    }

    /// From each normalised bone's frame to its joint's, if this is the rest pose.
    fn offsets(&self, straighten: bool) -> BTreeMap<HumanBone, DQuat> {
        let feet = [[LeftFoot, LeftToes], [RightFoot, RightToes]];
        let odd_feet = feet.into_iter().filter(|&foot| !self.within(ANATOMY_DEGREES, &[foot]));
        let crooked: Vec<_> = LEGS.into_iter().chain(ARMS).chain(odd_feet).filter(|_| straighten).collect();
        let mut posed: BTreeMap<HumanBone, DQuat> = BTreeMap::new();
        for &bone in self.bones.keys() {
            // Hands and fingers go with their arm, but feet stay flat on the ground.
            let parent = crate::avatar::vrm::above(bone, |above| posed.get(&above).copied());
            let carried = parent.filter(|_| !matches!(bone, LeftFoot | RightFoot)).unwrap_or(self.basis);
            let swing = crooked.iter().find(|segment| segment[0] == bone).and_then(|&[_, end]| {
                Some(rotation_between(carried * standard_direction(bone, end), self.between(bone, end)?))
            });
            posed.insert(bone, swing.unwrap_or(DQuat::IDENTITY) * carried);
        }
        posed.into_iter().map(|(bone, posed)| (bone, self.pose[self.bones[&bone]].rotation.inverse() * posed)).collect()
    }
}
