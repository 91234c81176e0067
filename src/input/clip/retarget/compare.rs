//! Playing a retargeted clip beside the file's own kinematics, to say what it has lost.

use super::names::Bones;
use super::rest::{ANATOMY_DEGREES, Retarget};
use super::{Placed, SourceTake, degrees, ends, standard_direction};
use crate::avatar::rig::HumanBone;
use crate::avatar::vrm;
use crate::base::text::listed;
use crate::input::clip::Clip;
use glam::{DQuat, DVec3};
use std::collections::{BTreeMap, BTreeSet};

/// A loss of more than this many degrees gets a warning.
const NOTICED_DEGREES: f64 = 5.0;
/// A segment shorter than this share of the distance from the hips to the furthest bone has no direction to speak of.
const SHORTEST_SEGMENT: f64 = 0.03;

/// The line from a humanoid bone to one just below it.
struct BodySegment {
    from: HumanBone,
    to: HumanBone,
    /// Where it points in the T-pose.
    at_rest: DVec3,
}

/// A sentence on the segments that are off, and one on the joints whose motion is dropped, if there are any.
pub(super) fn losses(take: &SourceTake, bones: &Bones, rest: &Retarget, clip: &Clip) -> Vec<String> {
    let (segments, loose) = (segments(bones, rest), loose_joints(take, bones));
    let (mut off, mut turns) = (vec![0.0_f64; segments.len()], vec![0.0_f64; loose.len()]);
    let first = (take.pose)(rest.first_frame);
    for (key, frame) in (rest.first_frame..take.times.len()).enumerate() {
        let (pose, mut played) = ((take.pose)(frame), BTreeMap::<HumanBone, DQuat>::new());
        for (&bone, keys) in &clip.rotations {
            let parent = vrm::above(bone, |above| played.get(&above).copied()).unwrap_or_default();
            played.insert(bone, parent * keys.0[key].1);
        }
        for (BodySegment { from, to, at_rest }, worst) in segments.iter().zip(&mut off) {
            let own = rest.to_world * (pose[bones[to]].position - pose[bones[from]].position);
            *worst = worst.max(degrees(played[from] * *at_rest, own));
        }
        for (&[joint, parent], worst) in loose.iter().zip(&mut turns) {
            let local = |pose: &[Placed]| pose[parent].rotation.inverse() * pose[joint].rotation;
            *worst = worst.max(local(&pose).angle_between(local(&first)).to_degrees());
        }
    }
    let off = noticed(segments.iter().map(|it| format!("{} to {}", it.from.name(), it.to.name())), off);
    let dropped = noticed(loose.iter().map(|&[joint, _]| format!("`{}`", take.skeleton.nodes[joint].name)), turns);
    let off = off.map(|list| format!("as played, these segments point away from the file's own: {list}"));
    let dropped = dropped.map(|list| format!("these joints are no humanoid bone, so their turns are dropped: {list}"));
    off.into_iter().chain(dropped).collect()
}

/// The names whose angle is worth a warning, worst first.
fn noticed(names: impl Iterator<Item = String>, angles: Vec<f64>) -> Option<String> {
    let mut found: Vec<_> = names.zip(angles).filter(|&(_, angle)| angle > NOTICED_DEGREES).collect();
    found.sort_by(|a, b| b.1.total_cmp(&a.1));
    (!found.is_empty()).then(|| listed(found.iter().map(|(name, angle)| format!("{name} by up to {angle:.0} degrees"))))
}

fn segments(bones: &Bones, rest: &Retarget) -> Vec<BodySegment> {
    let size = bones.values().map(|&joint| rest.at_rest(bones, HumanBone::Hips, joint).length()).fold(0.0, f64::max);
    let segment = |(&to, &joint): (&HumanBone, &usize)| {
        let from = vrm::above(to, |above| bones.contains_key(&above).then_some(above))?;
        let own = Some(rest.at_rest(bones, from, joint)).filter(|own| own.length() > SHORTEST_SEGMENT * size)?;
        // A slope at rest is the performer's build, which no avatar takes over, unless no body is built like that.
        let standard = ends(from).find(|&end| end == to).map(|_| standard_direction(from, to));
        let at_rest = standard.filter(|&standard| degrees(standard, own) > ANATOMY_DEGREES).unwrap_or(own);
        Some(BodySegment { from, to, at_rest })
    };
    bones.iter().filter_map(segment).collect()
}

/// The joints below the hips that are no bone and carry none, each with its parent.
fn loose_joints(take: &SourceTake, bones: &Bones) -> Vec<[usize; 2]> {
    let skeleton = take.skeleton;
    let used: BTreeSet<usize> = bones.values().flat_map(|&joint| skeleton.ancestors(joint).chain([joint])).collect();
    let is_loose =
        |joint: &usize| !used.contains(joint) && skeleton.ancestors(*joint).any(|it| it == bones[&HumanBone::Hips]);
    (0..skeleton.nodes.len())
        .filter(is_loose)
        .filter_map(|joint| Some([joint, skeleton.nodes[joint].parent?]))
        .collect()
}
