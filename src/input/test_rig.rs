//! One T-pose with round measurements, stored in the ways that exporters store it.

use crate::avatar::rig::{Hierarchy, HumanBone, Node, Rig, Transform, Version};
use crate::sim::plan::Actor;
use glam::{DAffine3, DQuat, DVec3};

/// A bone's offset from its parent, on the left side.
fn offset(name: &str) -> Option<[f64; 3]> {
    Some(match name {
        "hips" => [0.0, 0.9, 0.0],
        "spine" | "head" => [0.0, 0.1, 0.0],
        "chest" | "neck" => [0.0, 0.15, 0.0],
        "Shoulder" => [0.05, 0.1, 0.0],
        "UpperArm" => [0.1, 0.0, 0.0],
        "LowerArm" | "Hand" => [0.25, 0.0, 0.0],
        "ThumbMetacarpal" => [0.02, -0.01, 0.02],
        "ThumbProximal" => [0.0, 0.0, 0.03],
        "ThumbDistal" => [0.0, 0.0, 0.025],
        "IndexProximal" => [0.08, 0.0, 0.02],
        "MiddleProximal" => [0.08, 0.0, 0.0],
        "RingProximal" => [0.08, 0.0, -0.02],
        "LittleProximal" => [0.08, 0.0, -0.04],
        _ if name.ends_with("Intermediate") => [0.03, 0.0, 0.0],
        _ if name.ends_with("Distal") => [0.02, 0.0, 0.0],
        _ => return None,
    })
}

/// The humanoid under an armature node, each node having the world rotation that `axes` gives its index.
fn build(version: Version, scale: f64, axes: impl Fn(usize) -> DQuat) -> Rig {
    let armature = Transform { rotation: axes(0), scale: DVec3::splat(scale), ..Transform::IDENTITY };
    let nodes = vec![Node { name: "armature".into(), parent: None, rest: armature }];
    let mut rig = Rig { version, nodes, expressions: vec!["happy".into(), "jawOpen".into()], ..Rig::default() };
    let facing = if version == Version::Vrm0 { DVec3::new(-1.0, 1.0, -1.0) } else { DVec3::ONE };
    for &bone in HumanBone::ALL {
        let Some(left) = offset(bone.name().trim_start_matches("left").trim_start_matches("right")) else { continue };
        let side = DVec3::new(if bone.name().starts_with("right") { -1.0 } else { 1.0 }, 1.0, 1.0);
        let mut above = std::iter::successors(bone.parent(), |above| above.parent());
        let parent = above.find_map(|above| rig.humanoid.get(&above).copied()).unwrap_or(0);
        let (node, to_parent) = (rig.nodes.len(), axes(parent).inverse());
        let translation = to_parent * (DVec3::from(left) * side * facing) / scale;
        let rest = Transform { translation, rotation: to_parent * axes(node), scale: DVec3::ONE };
        rig.nodes.push(Node { name: bone.name().into(), parent: Some(parent), rest });
        rig.humanoid.insert(bone, node);
    }
    rig
}

/// Identity rest rotations. The left shoulder joint is at (0.15, 1.25, 0), and the arm is 0.5 m long.
pub fn plain() -> Rig {
    build(Version::Vrm1, 1.0, |_| DQuat::IDENTITY)
}

/// [`plain`], the same as a 0.x file, and the same in centimetres with arbitrary axes on every node.
pub fn every_rig() -> [Rig; 3] {
    let twist = |node: usize| DQuat::from_rotation_x(0.7) * DQuat::from_scaled_axis(DVec3::ONE * node as f64);
    [plain(), build(Version::Vrm0, 1.0, |_| DQuat::IDENTITY), build(Version::Vrm1, 0.01, twist)]
}

/// The root matrix under which `rig` faces +Z.
pub fn facing(rig: &Rig) -> DAffine3 {
    Actor::new(rig.clone()).facing()
}

/// Where `bone` is when the avatar faces +Z at the origin.
pub fn position(rig: &Rig, pose: &[Transform], bone: HumanBone) -> DVec3 {
    Hierarchy::new(rig).unwrap().world(&facing(rig), pose)[rig.humanoid[&bone]].translation
}

#[track_caller]
pub fn assert_near(actual: DVec3, expected: impl Into<DVec3>, tolerance: f64) {
    let expected = expected.into();
    assert!(actual.distance(expected) <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
