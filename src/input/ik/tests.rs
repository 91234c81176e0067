//! The expected positions come from an independent numerical model, to five decimals.

use super::*;
use crate::avatar::rig::HumanBone::*;
use crate::avatar::rig::{Node, Pose, Rig};
use crate::base::fault::Fault;
use crate::input::test_rig::{assert_near, every_rig, facing, plain, position};
use glam::DQuat;
use proptest::prelude::*;

const FIVE_DECIMALS: f64 = 1e-5;
const TARGET: [f64; 3] = [0.45, 1.05, 0.2];
const ELBOW: [f64; 3] = [0.28368, 1.03918, 0.01367];
const REST_WRIST: [f64; 3] = [0.65, 1.25, 0.0];

fn reach(target: impl Into<DVec3>) -> Goal {
    Goal { target: Some(target.into()), ..Goal::default() }
}

fn solved(rig: &Rig, mut pose: Pose, goals: [Goal; 2], weight: f64, faults: &Faults) -> Pose {
    ArmIk::new(&Skeleton::new(rig).unwrap(), faults).apply(&facing(rig), &goals, weight, &mut pose);
    pose
}

fn left(rig: &Rig, goal: Goal) -> Pose {
    solved(rig, rig.rest_pose(), [goal, Goal::default()], 1.0, &Faults::default())
}

#[track_caller]
fn assert_left(goal: Goal, bone: HumanBone, expected: [f64; 3]) {
    for rig in every_rig() {
        assert_near(position(&rig, &left(&rig, goal), bone), expected, FIVE_DECIMALS);
    }
}

#[test]
fn each_wrist_reaches_its_target_and_the_other_arm_stays() {
    assert_left(reach(TARGET), LeftHand, TARGET);
    assert_left(reach(TARGET), LeftLowerArm, ELBOW);
    assert_left(reach(TARGET), RightHand, [-0.65, 1.25, 0.0]);
    for rig in every_rig() {
        let goals = [Goal::default(), reach([-0.45, 1.05, 0.2])];
        let pose = solved(&rig, rig.rest_pose(), goals, 1.0, &Faults::default());
        assert_near(position(&rig, &pose, RightHand), [-0.45, 1.05, 0.2], 1e-9);
        assert_near(position(&rig, &pose, RightLowerArm), [-0.28368, 1.03918, 0.01367], FIVE_DECIMALS);
        assert_near(position(&rig, &pose, LeftHand), REST_WRIST, 1e-9);
    }
}

#[test]
fn only_the_two_arm_bones_turn_and_by_the_reference_rotations() {
    let rig = plain();
    let (pose, [upper, lower]) = (left(&rig, reach(TARGET)), [LeftUpperArm, LeftLowerArm].map(|b| rig.humanoid[&b]));
    assert!(pose[upper].rotation.abs_diff_eq(DQuat::from_xyzw(0.10773, -0.09016, -0.47383, 0.86934), FIVE_DECIMALS));
    assert!(pose[lower].rotation.abs_diff_eq(DQuat::from_xyzw(0.0, -0.327, 0.46159, 0.82462), FIVE_DECIMALS));
    let changed: Vec<usize> = (0..pose.len()).filter(|&node| pose[node] != rig.nodes[node].rest).collect();
    assert_eq!(changed, [upper, lower]);
}

#[test]
fn the_pose_depends_on_the_target_alone() {
    for rig in every_rig() {
        let again = |pose, target| solved(&rig, pose, [reach(target), Goal::default()], 1.0, &Faults::default());
        let first = left(&rig, reach(TARGET));
        assert_eq!(again(again(first.clone(), TARGET), TARGET), first);
        let away = again(first.clone(), [0.3, 1.3, 0.3]);
        assert_near(position(&rig, &away, LeftHand), [0.3, 1.3, 0.3], 1e-9);
        assert_near(position(&rig, &away, LeftLowerArm), [0.29679, 1.10607, 0.14226], FIVE_DECIMALS);
        assert_eq!(again(away, TARGET), first);
    }
}

#[test]
fn an_unreachable_target_straightens_the_arm_toward_it() {
    assert_left(reach([0.15, -2.0, 0.0]), LeftHand, [0.15, 0.751, 0.0]);
}

#[test]
fn half_the_weight_turns_each_bone_half_way() {
    let halfway = [0.59386, 1.12537, 0.12463];
    assert_left(Goal { weight: 0.5, ..reach(TARGET) }, LeftHand, halfway);
    assert_left(Goal { weight: 3.0, ..reach(TARGET) }, LeftHand, TARGET);
    let rig = plain();
    let goals = [Goal { weight: 0.8, ..reach(TARGET) }, Goal::default()];
    let pose = solved(&rig, rig.rest_pose(), goals, 0.625, &Faults::default());
    assert_near(position(&rig, &pose, LeftHand), halfway, FIVE_DECIMALS);
}

#[test]
fn the_elbow_follows_its_hint() {
    let hinted = |hint| Goal { hint: Some(hint), ..reach([0.45, 1.25, 0.1]) };
    assert_left(hinted(DVec3::NEG_Y), LeftLowerArm, [0.3, 1.05635, 0.05]);
    assert_left(hinted(DVec3::Y), LeftLowerArm, [0.3, 1.44365, 0.05]);
}

#[test]
fn a_hint_that_gives_no_plane_falls_back_on_the_default() {
    for hint in [DVec3::ZERO, DVec3::NAN, DVec3::INFINITY, DVec3::new(0.3, -0.2, 0.2)] {
        assert_left(Goal { hint: Some(hint), ..reach(TARGET) }, LeftLowerArm, ELBOW);
    }
    let along_the_default = [0.15 + 0.25 * 0.3, 1.25 - 0.3, -0.35 * 0.3];
    assert_left(reach(along_the_default), LeftHand, along_the_default);
}

#[test]
fn a_target_that_gives_no_direction_is_no_target() {
    for goal in [Goal::default(), reach([0.15, 1.25, 0.0]), reach(DVec3::NAN), Goal { weight: 0.0, ..reach(TARGET) }] {
        assert_left(goal, LeftHand, REST_WRIST);
    }
}

#[test]
fn fingers_curl_toward_the_palm_whatever_their_axes() {
    let index = Goal { curl: Curl([None, Some(1.0), None, None, None]), ..Goal::default() };
    assert_left(index, LeftIndexDistal, [0.71807, 1.20996, 0.02]);
    assert_left(index, LeftMiddleDistal, [0.78, 1.25, 0.0]);
    assert_left(index, LeftHand, REST_WRIST);
    let thumb = Goal { curl: Curl([Some(2.0), None, None, None, None]), ..Goal::default() };
    assert_left(thumb, LeftThumbDistal, [0.67, 1.19734, 0.00381]);
    for rig in every_rig() {
        let fist = Goal { curl: Curl::preset("fist").unwrap(), ..Goal::default() };
        let pose = solved(&rig, rig.rest_pose(), [fist; 2], 1.0, &Faults::default());
        assert_near(position(&rig, &pose, RightIndexDistal), [-0.71807, 1.20996, 0.02], FIVE_DECIMALS);
        for &bone in HumanBone::ALL.iter().filter(|bone| bone.name().ends_with("Distal")) {
            assert!(position(&rig, &pose, bone).y < position(&rig, &rig.rest_pose(), bone).y - 0.01, "{bone:?}");
        }
        let open = Goal { curl: Curl::preset("open").unwrap(), ..Goal::default() };
        let pose = solved(&rig, pose, [open; 2], 1.0, &Faults::default());
        assert_near(position(&rig, &pose, LeftIndexDistal), [0.78, 1.25, 0.02], 1e-9);
    }
}

#[test]
fn a_side_that_lacks_a_bone_is_skipped() {
    let mut rig = plain();
    rig.humanoid.remove(&LeftLowerArm);
    assert_eq!(left(&rig, reach(TARGET)), rig.rest_pose());
}

#[test]
fn a_helper_node_inside_the_arm_is_part_of_the_chain() {
    let mut rig = plain();
    let rest = Transform { rotation: DQuat::from_rotation_z(0.3), ..Transform::at(DVec3::X * 0.05) };
    rig.nodes.push(Node { name: "twist".into(), parent: Some(rig.humanoid[&LeftUpperArm]), rest });
    let lower = rig.humanoid[&LeftLowerArm];
    rig.nodes[lower].parent = Some(rig.nodes.len() - 1);
    assert_near(position(&rig, &left(&rig, reach(TARGET)), LeftHand), TARGET, 1e-9);
}

/// `bone` misses `expected` by over a millimetre with `fault`, and not without it.
#[track_caller]
fn assert_breaks(fault: Fault, below: impl Fn(&Rig, &mut Pose), goal: Goal, bone: HumanBone, expected: [f64; 3]) {
    let rig = plain();
    let mut pose = rig.rest_pose();
    below(&rig, &mut pose);
    let at = |faults| position(&rig, &solved(&rig, pose.clone(), [goal, Goal::default()], 1.0, &faults), bone);
    assert_near(at(Faults::default()), expected, FIVE_DECIMALS);
    assert!(at(fault.into()).distance(expected.into()) > 1e-3, "{fault} changes nothing");
}

#[test]
fn the_default_hint_turns_with_the_avatar() {
    let turn = |rig: &Rig, pose: &mut Pose| pose[rig.humanoid[&Hips]].rotation = DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0);
    let elbow = [-0.28368, 1.03918, -0.01367];
    assert_breaks(Fault::IkHintInWorldSpace, turn, reach([-0.45, 1.05, -0.2]), LeftLowerArm, elbow);
}

#[test]
fn a_small_weight_stays_near_the_layer_below() {
    let raise = |rig: &Rig, pose: &mut Pose| {
        pose[rig.humanoid[&LeftUpperArm]].rotation = DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2);
    };
    let goal = Goal { weight: 1e-9, ..reach(TARGET) };
    assert_breaks(Fault::IkWeightBlendsToRest, raise, goal, LeftHand, [0.15, 1.75, 0.0]);
}

#[test]
fn small_turns_scaled_avatars_and_zero_hints_still_reach() {
    let nearly_ahead = [0.55, 1.25, 0.005];
    assert_breaks(Fault::IkArcShortcut, |_, _| (), reach(nearly_ahead), LeftHand, nearly_ahead);
    let grow = |_: &Rig, pose: &mut Pose| pose[0].scale = DVec3::splat(1.2);
    assert_breaks(Fault::IkFixedLengths, grow, reach([0.5, 1.3, 0.2]), LeftHand, [0.5, 1.3, 0.2]);
    let zero_hint = Goal { hint: Some(DVec3::ZERO), ..reach(TARGET) };
    assert_breaks(Fault::IkZeroHintUnguarded, |_, _| (), zero_hint, LeftLowerArm, ELBOW);
}

fn vector(range: std::ops::Range<f64>) -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(range).prop_map(DVec3::from)
}

proptest! {
    #![proptest_config(crate::base::testing::seeded(256))]

    #[test]
    fn any_target_in_range_is_reached_under_any_torso(
        (twist, stretch) in (vector(-2.0..2.0), vector(0.5..2.0)),
        (toward, distance, hint) in (vector(-1.0..1.0), 0.003..0.497, vector(-1.0..1.0)),
    ) {
        for rig in every_rig() {
            let (mut pose, chest) = (rig.rest_pose(), rig.humanoid[&Chest]);
            pose[chest] = Transform { rotation: DQuat::from_scaled_axis(twist), scale: stretch, ..pose[chest] };
            let (skeleton, upper) = (Skeleton::new(&rig).unwrap(), rig.humanoid[&LeftUpperArm]);
            let offset = skeleton.rest_space(upper).inverse().transform_vector3(toward.normalize() * distance);
            let target = skeleton.space(&facing(&rig), &pose, upper).transform_point3(pose[upper].translation + offset);
            let goals = [Goal { hint: Some(hint), ..reach(target) }, Goal::default()];
            assert_near(position(&rig, &solved(&rig, pose, goals, 1.0, &Faults::default()), LeftHand), target, 1e-7);
        }
    }
}

/// The world rotation of `bone`, as a change from the T-pose.
fn turned(rig: &Rig, pose: &Pose, bone: HumanBone) -> DQuat {
    let humanoid = Skeleton::new(rig).unwrap().humanoid;
    let lineage = std::iter::successors(Some(bone), |bone| bone.parent());
    lineage.filter_map(|bone| humanoid.rotation(pose, bone)).fold(DQuat::IDENTITY, |below, above| above * below)
}

#[test]
fn the_forearm_takes_its_share_of_a_twist_and_never_jumps() {
    for rig in every_rig() {
        let forearm = |degrees: f64, twist| {
            let pose = left(
                &rig,
                Goal { rotation: Some(DQuat::from_rotation_x(degrees.to_radians())), twist, ..Goal::default() },
            );
            assert_near(position(&rig, &pose, LeftHand), REST_WRIST, 1e-9);
            crate::avatar::rig::twist_about(DVec3::X, turned(&rig, &pose, LeftLowerArm)).to_degrees()
        };
        for (degrees, share, expected) in
            [(120.0, 0.5, 60.0), (-80.0, 0.25, -20.0), (80.0, 0.0, 0.0), (179.9, 0.5, 0.25)]
        {
            assert!((forearm(degrees, share) - expected).abs() < 1e-6, "{degrees}");
        }
    }
}

#[test]
fn a_hand_has_its_rotation_and_stays_on_its_target() {
    for (rig, number) in every_rig().iter().cycle().zip(0..60) {
        let random = |key| 6.0 * crate::base::num::random::unit(7, number, key) - 3.0;
        let rotation = DQuat::from_scaled_axis(DVec3::new(random("x"), random("y"), random("z")));
        let pose = left(rig, Goal { rotation: Some(rotation), ..reach(TARGET) });
        assert_near(position(rig, &pose, LeftHand), TARGET, 1e-9);
        assert_near(position(rig, &pose, LeftLowerArm), ELBOW, FIVE_DECIMALS);
        assert!(turned(rig, &pose, LeftHand).dot(rotation).abs() > 1.0 - 1e-12);
    }
}
