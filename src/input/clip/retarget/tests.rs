//! Takes made from the built-in clips, on the standard body under other names and axes.

use super::*;
use crate::avatar::rig::HumanBone::*;
use crate::avatar::rig::{Hierarchy, Node, rotation_between};
use crate::base::num::random;
use crate::input::clip::named;
use crate::input::normalised::Normalised;
use glam::DAffine3;
use std::f64::consts::FRAC_PI_2;

const FRAMES: usize = 15;

fn body() -> Rig {
    let mut rig = Rig::default();
    vrm::add_bones(&mut rig, HumanBone::ALL.iter().copied(), "", vrm::t_pose);
    rig
}

fn played(rig: &Rig, clip: &Clip, time: f64) -> Vec<Placed> {
    let (hierarchy, mut pose) = (Hierarchy::new(rig).unwrap(), rig.rest_pose());
    clip.apply(time, &Normalised::new(rig).unwrap(), &mut pose);
    let world = hierarchy.world(&DAffine3::IDENTITY, &pose).into_iter().zip(hierarchy.world_rotations(&pose));
    world.map(|(matrix, rotation)| Placed { position: matrix.translation, rotation }).collect()
}

/// A take of `clip` in which each joint's frame is turned by its entry in `axes`, retargeted.
fn retargeted(rig: &Rig, clip: &Clip, axes: &[DQuat], states_rest: bool) -> Clip {
    let turn = |pose: Vec<Placed>| -> Vec<Placed> {
        pose.into_iter()
            .zip(axes)
            .map(|(placed, &axes)| Placed { rotation: placed.rotation * axes, ..placed })
            .collect()
    };
    let mut unturned: Vec<Placed> = Vec::new();
    for node in &rig.nodes {
        let (origin, frame) = node.parent.map(|parent| (unturned[parent].position, axes[parent])).unwrap_or_default();
        unturned.push(Placed { position: origin + frame.inverse() * node.rest.translation, rotation: DQuat::IDENTITY });
    }
    let times: Vec<f64> = (0..FRAMES).map(|frame| clip.duration * frame as f64 / FRAMES as f64).collect();
    let take = SourceTake {
        skeleton: rig,
        sliding: [0].into(),
        times: times.clone(),
        pose: &|frame| turn(played(rig, clip, times[frame])),
        stated: Vec::from_iter(states_rest.then(|| turn(played(rig, &Clip::default(), 0.0)))),
        unturned,
        places: ["skeleton", "motion"],
    };
    super::clip(&take).unwrap()
}

/// The most that any of `bones` is turned differently, in degrees, and the most that the hips are apart.
fn apart(rig: &Rig, [one, other]: [&Clip; 2], bones: &[HumanBone]) -> (f64, f64) {
    let poses = (0..FRAMES)
        .map(|frame| [one, other].map(|clip| played(rig, clip, one.duration * frame as f64 / FRAMES as f64)));
    poses.fold((0.0_f64, 0.0_f64), |(degrees, metres), [one, other]| {
        let turns =
            bones.iter().map(|bone| one[rig.humanoid[bone]].rotation.angle_between(other[rig.humanoid[bone]].rotation));
        (
            turns.fold(degrees, |most, turn| most.max(turn.to_degrees())),
            metres.max(one[0].position.distance(other[0].position)),
        )
    })
}

fn built_in(name: &str) -> Clip {
    named(&format!("builtin:{name}"), "".as_ref()).unwrap()
}

#[test]
fn a_stated_t_pose_gives_the_clip_back_whatever_the_joints_axes() {
    let (rig, run) = (body(), built_in("run"));
    for seed in 0..5 {
        let part = |node: usize, key| 6.0 * random::unit(seed, node as _, key) - 3.0;
        let any = |node| DQuat::from_scaled_axis(DVec3::new(part(node, "x"), part(node, "y"), part(node, "z")));
        let read = retargeted(&rig, &run, &Vec::from_iter((0..rig.nodes.len()).map(any)), true);
        let (degrees, metres) = apart(&rig, [&run, &read], HumanBone::ALL);
        assert!(degrees < 0.1 && metres < 1e-5 && read.warnings.is_empty(), "{degrees} {metres} {:?}", read.warnings);
    }
}

#[test]
fn bones_that_each_lie_along_one_axis_are_worked_out_from_the_motion() {
    let rig = body();
    let judged = [Hips, Spine, Chest, UpperChest, Neck, Head, LeftUpperLeg, LeftLowerLeg, RightUpperArm, RightLowerArm];
    for (seed, name) in (0..12).zip(["run", "walk", "jump"].into_iter().cycle()) {
        let along = DVec3::AXES[seed as usize / 4];
        let frame = |(node, &bone): (usize, &HumanBone)| {
            let length = ends(bone).next().map_or(DVec3::Y, |end| standard_direction(bone, end));
            let quarters = (4.0 * random::unit(seed, node as _, "roll")).floor();
            rotation_between(along, length) * DQuat::from_axis_angle(along, quarters * FRAC_PI_2)
        };
        let clip = built_in(name);
        let read = retargeted(&rig, &clip, &Vec::from_iter(HumanBone::ALL.iter().enumerate().map(frame)), false);
        let (degrees, metres) = apart(&rig, [&clip, &read], &judged);
        assert!(degrees < 0.1 && metres < 1e-5, "{name} {seed}: {degrees} {metres}");
        assert!(matches!(&read.warnings[..], [only] if only.text.contains("worked out")), "{:?}", read.warnings);
    }
}

#[test]
fn motion_that_no_bone_takes_is_named_with_its_angle() {
    let (mut rig, mut clip) = (body(), built_in("idle"));
    let bend = |degrees: f64| Keys(vec![(0.0, DQuat::IDENTITY), (1.0, DQuat::from_rotation_z(degrees.to_radians()))]);
    clip.rotations.extend([(Jaw, bend(40.0)), (LeftShoulder, bend(30.0))]);
    for (bone, name) in [(Jaw, "snout"), (LeftShoulder, "wing")] {
        rig.nodes[rig.humanoid[&bone]].name = name.into();
    }
    let warnings = retargeted(&rig, &clip, &vec![DQuat::IDENTITY; rig.nodes.len()], true).warnings;
    assert!(warnings[0].text.ends_with("upperChest to leftUpperArm by up to 18 degrees"), "{warnings:?}");
    assert!(warnings[1].text.ends_with("dropped: `snout` by up to 40 degrees"), "{warnings:?}");
}

#[test]
fn the_common_rigs_are_known_by_their_names() {
    let limbs = [LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftToes, LeftShoulder, LeftUpperArm, LeftLowerArm, LeftHand];
    let rigify = ("spine spine.001 spine.002 spine.003 spine.004 spine.005 spine.006", [0, 1, 4, 6]);
    let rigify_limbs = "thigh.L shin.L foot.L toe.L shoulder.L upper_arm.L forearm.L hand.L f_index.01.L f_index.02.L";
    let rigs = [
        ("", rigify, rigify_limbs),
        ("DEF-", rigify, rigify_limbs),
        (
            "",
            ("pelvis spine_01 spine_02 spine_03 neck_01 head", [0, 1, 4, 5]),
            "thigh_l calf_l foot_l ball_l clavicle_l upperarm_l lowerarm_l hand_l index_01_l index_02_l",
        ),
        (
            "Bip01 ",
            ("Pelvis Spine Spine1 Spine2 Neck Head", [0, 1, 4, 5]),
            "L_Thigh L_Calf L_Foot L_Toe0 L_Clavicle L_UpperArm L_Forearm L_Hand L_Finger1 L_Finger11",
        ),
        (
            "",
            ("pelvis spine1 spine2 spine3 neck head", [0, 1, 4, 5]),
            "left_hip left_knee left_ankle left_foot left_collar left_shoulder left_elbow left_wrist left_index1 left_index2",
        ),
    ];
    for (prefix, (trunk, trunk_joints), sided) in rigs {
        let (mut rig, first) = (Rig::default(), trunk.split(' ').count());
        for (joint, name) in trunk.split(' ').chain(sided.split(' ')).enumerate() {
            let parent = [(first, 0), (first + 4, 3)].into_iter().find(|it| it.0 == joint).map(|it| it.1);
            rig.nodes.push(Node {
                name: format!("{prefix}{name}"),
                parent: parent.or(joint.checked_sub(1)),
                ..Node::default()
            });
        }
        let bones = names::humanoid(&rig).unwrap();
        assert_eq!([Hips, Spine, Neck, Head].map(|bone| bones[&bone]), trunk_joints, "{trunk}");
        assert_eq!(limbs.map(|bone| bones[&bone] - first), [0, 1, 2, 3, 4, 5, 6, 7], "{sided}");
        assert_eq!(bones[&LeftIndexIntermediate], first + 9, "{sided}");
    }
}
