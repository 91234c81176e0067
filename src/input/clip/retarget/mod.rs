//! From any named skeleton's motion to the normalised humanoid. BVH, plain glTF and FBX all come through here.

mod axes;
mod compare;
mod names;
mod rest;
#[cfg(test)]
mod tests;

use super::{Clip, Keys, MAX_KEYS};
use crate::avatar::rig::{HumanBone, Rig};
use crate::avatar::vrm;
use crate::base::error::{Error, Result, Warning};
use glam::{DQuat, DVec3};
use names::Bones;
use rest::Retarget;
use std::collections::{BTreeMap, BTreeSet};

/// The most joints times frames in a take.
pub(super) const MAX_TAKE_SAMPLES: usize = 20_000_000;
/// Habits of a whole take, such as the way that its knees bend, are measured on at most this many frames.
const PROBED_FRAMES: usize = 240;

/// A joint in the file's world.
#[derive(Clone, Copy, Default)]
pub(super) struct Placed {
    pub position: DVec3,
    pub rotation: DQuat,
}

/// A skeleton and its motion, as a file has them.
pub(super) struct SourceTake<'a> {
    /// The joints' names and parents.
    pub skeleton: &'a Rig,
    /// The joints whose position is animated.
    pub sliding: BTreeSet<usize>,
    /// Each frame's time in seconds. There is at least one.
    pub times: Vec<f64>,
    /// Every joint on a frame.
    pub pose: &'a dyn Fn(usize) -> Vec<Placed>,
    /// The rest poses that the file states, the surest first. BVH states none.
    pub stated: Vec<Vec<Placed>>,
    /// The pose in which every animated rotation is zero.
    pub unturned: Vec<Placed>,
    /// Where the file keeps its skeleton and its motion, for messages.
    pub places: [&'a str; 2],
}

impl SourceTake<'_> {
    /// The poses of frames spread evenly over the take.
    fn probes(&self) -> Vec<Vec<Placed>> {
        (0..self.times.len()).step_by(self.times.len().div_ceil(PROBED_FRAMES)).map(self.pose).collect()
    }
}

/// The take as a clip, with a warning for whatever was assumed, dropped or is off.
pub(super) fn clip(take: &SourceTake) -> Result<Clip> {
    let [skeleton_place, motion_place] = take.places;
    let bones = names::humanoid(take.skeleton).map_err(|cause| Error::input(skeleton_place, cause))?;
    if take.times.len() * bones.len() > MAX_KEYS {
        return Err(Error::input(motion_place, format!("the clip has more than {MAX_KEYS} keys, which is the limit")));
    }
    let rest = Retarget::find(take, &bones);
    let mut clip = keys(take, &bones, &rest);
    let positions = clip.hips.iter().flat_map(|keys| &keys.0).map(|(_, position)| position.as_vec3().is_finite());
    let rotations = clip.rotations.values().flat_map(|keys| &keys.0).map(|(_, rotation)| rotation.is_finite());
    if !(clip.duration as f32).is_finite() || positions.chain(rotations).any(|finite| !finite) {
        return Err(Error::input(motion_place, "its times or positions are not finite in single precision"));
    }
    let missing = names::missing_limbs(&bones).join(", ");
    let missing = (!missing.is_empty()).then(|| format!("no joint is named like {missing}, which will not move"));
    let lost = missing.into_iter().chain(compare::losses(take, &bones, &rest, &clip));
    let assumed = rest.notes.iter().map(|note| Warning::new(motion_place, note));
    clip.warnings = assumed.chain(lost.map(|text| Warning::new(skeleton_place, text))).collect();
    Ok(clip.rounded())
}

fn keys(take: &SourceTake, bones: &Bones, rest: &Retarget) -> Clip {
    let start = if rest.first_frame > 0 { take.times[rest.first_frame] } else { 0.0 };
    let (mut clip, mut hips) = (Clip::default(), Vec::new());
    for (frame, time) in take.times.iter().enumerate().skip(rest.first_frame) {
        clip.duration = time - start;
        let pose = (take.pose)(frame);
        let turned: BTreeMap<HumanBone, DQuat> = bones
            .iter()
            .map(|(&bone, &joint)| (bone, rest.to_world * pose[joint].rotation * rest.from_t_pose[&bone]))
            .collect();
        for (&bone, &rotation) in &turned {
            // Relative to the humanoid parent, so that joints with no bone of their own are folded in.
            let parent = vrm::above(bone, |above| turned.get(&above).copied()).unwrap_or(DQuat::IDENTITY);
            let keys = clip.rotations.entry(bone).or_insert_with(|| Keys(Vec::new()));
            keys.0.push((clip.duration, (parent.inverse() * rotation).normalize()));
        }
        let position = rest.to_world * pose[bones[&HumanBone::Hips]].position;
        hips.extend(rest.hips_height.map(|height| (clip.duration, position / height + DVec3::Y * rest.lift)));
    }
    Clip { hips: (!hips.is_empty()).then_some(Keys(hips)), ..clip }
}

/// The bones that `bone` may point at, nearest first.
fn ends(bone: HumanBone) -> impl Iterator<Item = HumanBone> {
    use HumanBone::*;
    HumanBone::ALL.iter().copied().filter(move |&end| match bone {
        Hips | Spine | Chest | UpperChest | Neck | Head => bone < end && end <= Head,
        LeftHand => end == LeftMiddleProximal,
        RightHand => end == RightMiddleProximal,
        _ => end.parent() == Some(bone),
    })
}

/// Where the segment from `bone` to `end` points in the standard T-pose.
fn standard_direction(bone: HumanBone, end: HumanBone) -> DVec3 {
    (vrm::t_pose(end) - vrm::t_pose(bone)).normalize()
}

fn degrees(a: DVec3, b: DVec3) -> f64 {
    libm::atan2(a.cross(b).length(), a.dot(b)).to_degrees()
}
