//! A standard body in the VRM T-pose, for files that must hold a humanoid and for the mannequin.

use crate::avatar::rig::{HumanBone, Node, Rig, Transform};
use glam::DVec3;

/// Where `bone` lies in a body 1.65 m tall that faces +Z, its left toward +X.
pub fn t_pose(bone: HumanBone) -> DVec3 {
    let name = bone.name();
    let part = name.trim_start_matches("left").trim_start_matches("right");
    let along_finger = if part.ends_with("Distal") {
        0.06
    } else if part.ends_with("Intermediate") {
        0.035
    } else {
        0.0
    };
    let [x, y, z] = match part {
        "hips" => [0.0, 0.92, 0.0],
        "spine" => [0.0, 1.02, 0.0],
        "chest" => [0.0, 1.14, 0.0],
        "upperChest" => [0.0, 1.26, 0.0],
        "neck" => [0.0, 1.39, 0.0],
        "head" => [0.0, 1.46, 0.0],
        "jaw" => [0.0, 1.48, 0.03],
        "Eye" => [0.03, 1.54, 0.075],
        "UpperLeg" => [0.08, 0.86, 0.0],
        "LowerLeg" => [0.08, 0.48, 0.0],
        "Foot" => [0.08, 0.08, 0.0],
        "Toes" => [0.08, 0.02, 0.12],
        "Shoulder" => [0.03, 1.35, 0.0],
        "UpperArm" => [0.16, 1.35, 0.0],
        "LowerArm" => [0.44, 1.35, 0.0],
        "Hand" => [0.69, 1.35, 0.0],
        "ThumbMetacarpal" => [0.705, 1.34, 0.02],
        "ThumbProximal" => [0.73, 1.34, 0.045],
        "ThumbDistal" => [0.75, 1.34, 0.065],
        _ if part.starts_with("Index") => [0.77 + along_finger, 1.35, 0.027],
        _ if part.starts_with("Middle") => [0.775 + along_finger, 1.35, 0.009],
        _ if part.starts_with("Ring") => [0.77 + along_finger, 1.35, -0.009],
        _ => [0.76 + along_finger, 1.35, -0.027],
    };
    DVec3::new(if name.starts_with("right") { -x } else { x }, y, z)
}

/// The nearest of `bone`'s humanoid ancestors for which `found` gives something.
pub fn above<T>(bone: HumanBone, found: impl FnMut(HumanBone) -> Option<T>) -> Option<T> {
    std::iter::successors(bone.parent(), |bone| bone.parent()).find_map(found)
}

/// Gives `rig` a node, named by `prefix` and the bone, for each of `bones` that it lacks. Parents must come first.
pub fn add_bones(
    rig: &mut Rig,
    bones: impl IntoIterator<Item = HumanBone>,
    prefix: &str,
    place: impl Fn(HumanBone) -> DVec3,
) {
    for bone in bones {
        if !rig.humanoid.contains_key(&bone) {
            let parent = above(bone, |above| rig.humanoid.get(&above).map(|&node| (node, place(above))));
            let rest = Transform::at(place(bone) - parent.map_or(DVec3::ZERO, |(_, position)| position));
            rig.humanoid.insert(bone, rig.nodes.len());
            rig.nodes.push(Node {
                name: format!("{prefix}{}", bone.name()),
                parent: parent.map(|(node, _)| node),
                rest,
            });
        }
    }
}

/// The bones that every VRM 1.0 humanoid must have, parents first.
pub(super) fn required_bones() -> impl Iterator<Item = HumanBone> {
    let required = |name: &str| {
        ["hips", "spine", "head"].contains(&name)
            || ["Leg", "Foot", "Arm", "Hand"].iter().any(|end| name.ends_with(end))
    };
    HumanBone::ALL.iter().copied().filter(move |bone| required(bone.name()))
}
