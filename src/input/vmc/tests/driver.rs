//! Datagrams in, a pose out. Expected positions are fixed numbers, as a round trip hides a mistake made twice.

use super::osc::Argument;
use super::*;
use crate::avatar::rig::HumanBone::*;
use crate::avatar::rig::{Pose, Rig, Transform};
use crate::base::fault::Faults;
use crate::input::ik::{ArmIk, Curl, Goal};
use crate::input::skeleton::Skeleton;
use crate::input::test_rig::{assert_near, every_rig, facing, plain, position};
use proptest::prelude::*;
use std::collections::BTreeMap;

/// The wire has single precision.
const WIRE_M: f64 = 1e-6;

struct Heard {
    pose: Pose,
    root: Option<Transform>,
    weights: BTreeMap<String, f64>,
    counts: Counts,
    status: (Option<SenderStatus>, Option<f64>),
}

/// What is shown at `tick` seconds, of datagrams that came at time 0.
fn hear_at(rig: &Rig, options: &VmcOptions, tick: f64, datagrams: &[Vec<u8>]) -> Heard {
    let (skeleton, faults, mut pose) = (Skeleton::new(rig).unwrap(), Faults::default(), rig.rest_pose());
    let mut driver = VmcDriver::new(&skeleton, options, &faults);
    datagrams.iter().for_each(|datagram| driver.receive(0.0, datagram));
    driver.tick(tick);
    driver.apply(&mut pose);
    let status = (driver.status, driver.sender_time);
    Heard { pose, root: driver.root(), weights: driver.weights().clone(), counts: driver.counts, status }
}

fn hear(rig: &Rig, datagrams: &[Vec<u8>]) -> Heard {
    hear_at(rig, &VmcOptions::default(), 0.0, datagrams)
}

fn weights(pairs: &[(&str, f32)]) -> BTreeMap<String, f64> {
    pairs.iter().map(|&(name, weight)| (name.into(), weight.into())).collect()
}

#[test]
fn a_quarter_turn_in_unity_brings_the_left_hand_to_the_front_on_any_rest_pose() {
    for rig in every_rig() {
        let heard = hear(&rig, &[bone("LeftUpperArm", [9.0; 3], YAW.map(|part| part * 3.0))]);
        assert_near(position(&rig, &heard.pose, LeftHand), [0.15, 1.25, 0.5], WIRE_M);
    }
}

#[test]
fn raw_rotations_become_the_local_ones_in_the_files_own_axes() {
    let raw = VmcOptions { rotations: Rotations::Raw, ..VmcOptions::default() };
    let signs = [[1.0, -1.0, -1.0], [-1.0, -1.0, 1.0], [1.0, -1.0, -1.0]];
    for (rig, [x, y, z]) in every_rig().iter().zip(signs) {
        let heard = hear_at(rig, &raw, 0.0, &[bone("Head", [0.0; 3], [0.5; 4])]);
        assert_eq!(heard.pose[rig.humanoid[&Head]].rotation, DQuat::from_xyzw(0.5 * x, 0.5 * y, 0.5 * z, 0.5));
    }
}

#[test]
fn the_hips_take_their_position_unless_that_is_switched_off() {
    let (sent, off) = (
        [bone("Hips", [0.1, 0.95, 0.2], UNTURNED)],
        VmcOptions { positions: Positions::None, ..VmcOptions::default() },
    );
    for rig in every_rig() {
        assert_near(position(&rig, &hear(&rig, &sent).pose, Hips), [-0.1, 0.95, 0.2], WIRE_M);
        assert_near(position(&rig, &hear_at(&rig, &off, 0.0, &sent).pose, Hips), [0.0, 0.9, 0.0], WIRE_M);
    }
}

#[test]
fn the_roots_scale_and_offset_are_used_only_on_request() {
    let sent =
        |scale| [Message::Root(placed([1.0, 0.0, 2.0], UNTURNED), Some([DVec3::splat(scale), DVec3::Z])).bytes()];
    assert_eq!(hear(&plain(), &sent(2.0)).root, Some(Transform::at(DVec3::new(-1.0, 0.0, 2.0))));
    let mixed = VmcOptions { mixed_reality: true, ..VmcOptions::default() };
    let expected = Transform { scale: DVec3::splat(0.5), ..Transform::at(DVec3::new(-0.5, 0.0, 0.5)) };
    assert_eq!(hear_at(&plain(), &mixed, 0.0, &sent(2.0)).root, Some(expected));
    assert_eq!(hear_at(&plain(), &mixed, 0.0, &sent(0.0)).counts.of(Fate::NonFinite), 1);
}

#[test]
fn a_bone_that_the_avatar_lacks_hands_its_rotation_down() {
    for rig in every_rig() {
        let heard = hear(&rig, &[bone("UpperChest", [0.0; 3], YAW), bone("Jaw", [0.0; 3], YAW)]);
        assert_near(position(&rig, &heard.pose, LeftHand), [0.05, 1.25, 0.6], WIRE_M);
        assert_eq!([Fate::Applied, Fate::AbsentBone].map(|outcome| heard.counts.of(outcome)), [1, 1]);
    }
}

#[test]
fn values_show_on_apply_and_stay_until_they_are_sent_again() {
    let mut sent = vec![value("Joy", 0.8), value("A", 0.4)];
    let waiting = hear(&plain(), &sent);
    assert_eq!((waiting.weights.len(), waiting.counts.of(Fate::Uncommitted)), (0, 2));
    sent.push(apply());
    assert_eq!(hear(&plain(), &sent).weights, weights(&[("happy", 0.8), ("aa", 0.4)]));
    sent.extend([value("A", 0.1), value("aa", 7.0), value("Blink", -1.0), apply(), value("Joy", 0.0)]);
    assert_eq!(hear(&plain(), &sent).weights, weights(&[("happy", 0.8), ("aa", 1.0), ("blink", 0.0)]));
}

#[test]
fn the_senders_status_and_time_are_kept() {
    let sent = [osc::message("/VMC/Ext/OK", [1, 3, 0, 1].map(Argument::Int)), Message::Time(12.5).bytes()];
    let status = SenderStatus { loaded: true, calibration: Some(3), mode: Some(0), tracking: Some(true) };
    assert_eq!(hear(&plain(), &sent).status, (Some(status), Some(12.5)));
}

#[test]
fn messages_of_no_use_are_counted_and_change_nothing() {
    let short = osc::message("/VMC/Ext/Bone/Pos", [Argument::Text("Hips".into()), Argument::Float(1.0)]);
    let cases = [
        (osc::message("/VMC/Ext/Nothing", []), Fate::UnknownAddress),
        (short, Fate::Malformed),
        (bone("Tail", [0.0; 3], YAW), Fate::UnknownBone),
        (bone("LastBone", [0.0; 3], YAW), Fate::Unused),
        (bone("Hips", [f64::NAN, 0.0, 0.0], YAW), Fate::NonFinite),
        (bone("Hips", [0.0; 3], [0.0; 4]), Fate::NonFinite),
        (Message::Root(placed([f64::INFINITY; 3], YAW), None).bytes(), Fate::NonFinite),
        (value("Joy", f64::NAN), Fate::NonFinite),
        (value("NoSuchShape", 1.0), Fate::UnmatchedExpression),
    ];
    for (message, outcome) in cases {
        let heard = hear(&plain(), &[message, apply()]);
        assert_eq!((heard.counts.messages, heard.counts.of(outcome)), (2, 1), "{outcome:?}");
        assert_eq!((heard.pose, heard.root, heard.weights.len()), (plain().rest_pose(), None, 0));
    }
}

#[test]
fn a_damaged_datagram_is_refused_whole_and_the_next_one_works() {
    let turn = || bone("LeftUpperArm", [0.0; 3], YAW);
    let bundle = osc::bundle(&[turn(), apply()]);
    let cut = bundle[..bundle.len() - 4].to_vec();
    let deep_array = [b"/a\0\0,".as_slice(), &[b'['; 30_000], &[b']'; 30_000], &[0; 3]].concat();
    let damaged = [
        vec![],
        turn()[..40].to_vec(),
        [turn(), vec![0; 4]].concat(),
        osc::bundle(&[&cut]),
        cut,
        [bundle, vec![0xff; 4]].concat(),
        osc::bundle(&[turn(), b"VMC\0,\0\0\0".to_vec()]),
        osc::bundle(&[turn(), b"/VMC\0\0\0\0if\0\0\0\0\0\0".to_vec()]),
        nested(osc::MAX_NESTING + 1, turn()),
        nested(3_000, turn()),
        deep_array,
    ];
    for (case, datagram) in damaged.into_iter().enumerate() {
        let heard = hear(&plain(), &[datagram, value("Joy", 1.0), apply()]);
        assert_eq!((heard.counts.bad_datagrams(), heard.counts.messages), (1, 2), "case {case}");
        assert_eq!((heard.pose, heard.weights), (plain().rest_pose(), weights(&[("happy", 1.0)])));
    }
}

#[test]
fn nothing_is_applied_without_fresh_data() {
    let (rig, sent) = (plain(), [bone("LeftUpperArm", [0.0; 3], YAW)]);
    assert_eq!(hear(&rig, &[]).pose, rig.rest_pose());
    assert_ne!(hear_at(&rig, &VmcOptions::default(), 0.5, &sent).pose, rig.rest_pose());
    assert_eq!(hear_at(&rig, &VmcOptions::default(), 0.6, &sent).pose, rig.rest_pose());
    let never_stale = VmcOptions { stale_after: f64::INFINITY, ..VmcOptions::default() };
    assert_ne!(hear_at(&rig, &never_stale, 600.0, &sent).pose, rig.rest_pose());
}

#[test]
fn heartbeats_do_not_refresh_and_a_stale_avatar_holds_or_lets_go() {
    for (when_stale, shown) in [(WhenStale::Hold, 1), (WhenStale::Release, 0)] {
        let (rig, options, faults) = (plain(), VmcOptions { when_stale, ..VmcOptions::default() }, Faults::default());
        let skeleton = Skeleton::new(&rig).unwrap();
        let mut driver = VmcDriver::new(&skeleton, &options, &faults);
        driver.receive(0.0, &osc::bundle(&[value("Joy", 1.0), apply()]));
        assert!(driver.tick(0.0));
        let status = Message::Status(SenderStatus::default()).bytes();
        driver.receive(1.0, &osc::bundle(&[status, Message::Time(1.0).bytes(), value("A", 1.0)]));
        assert!(!driver.tick(1.0));
        assert_eq!(driver.weights().len(), shown);
    }
}

#[test]
fn endless_new_names_are_all_counted_in_bounded_memory() {
    let sent: Vec<_> = (0..1000).map(|index| value(&format!("shape{index}"), 1.0)).collect();
    let counts = hear(&plain(), &sent).counts;
    assert_eq!(counts.of(Fate::UnmatchedExpression), 1000);
    assert_eq!(counts.outcomes[&Fate::UnmatchedExpression].len(), 257);
}

/// A reach and a fist with `happy` at 0.6, and then the same pose with no expression.
fn performance(rig: &Rig, rotations: Rotations) -> (Pose, [Vec<Vec<u8>>; 2]) {
    let (skeleton, faults, mut pose) = (Skeleton::new(rig).unwrap(), Faults::default(), rig.rest_pose());
    let reach = Goal { target: Some(DVec3::new(0.45, 1.05, 0.2)), ..Goal::default() };
    let fist = Goal { curl: Curl::preset("fist").unwrap(), ..Goal::default() };
    ArmIk::new(&skeleton, &faults).apply(&facing(rig), &[reach, fist], 1.0, &mut pose);
    let mut encoder = Encoder::new(&skeleton, EncoderOptions { rotations, ..EncoderOptions::default() }, &faults);
    let frames = [weights(&[("happy", 0.6)]), weights(&[])]
        .map(|weights| encoder.frame(0.0, &Transform::at(DVec3::X), &pose, &weights));
    (pose, frames)
}

#[test]
fn an_encoded_pose_arrives_whole_on_any_rig_and_an_ended_expression_returns_to_zero() {
    let rigs = every_rig();
    let pairs = rigs.iter().flat_map(|from| rigs.iter().map(move |to| (from, to, Rotations::Normalised)));
    for (from, to, rotations) in pairs.chain(rigs.iter().map(|rig| (rig, rig, Rotations::Raw))) {
        let (pose, frames) = performance(from, rotations);
        let options = VmcOptions { rotations, positions: Positions::All, ..VmcOptions::default() };
        let heard = hear_at(to, &options, 0.0, &frames[0]);
        for &bone in to.humanoid.keys() {
            assert_near(position(to, &heard.pose, bone), position(from, &pose, bone), WIRE_M);
        }
        assert_eq!((heard.root, heard.weights), (Some(Transform::at(DVec3::X)), weights(&[("happy", 0.6)])));
        assert_eq!(hear(to, &frames.concat()).weights, weights(&[("happy", 0.0)]));
        assert!(frames[0].iter().all(|datagram| datagram.len() <= 1200));
        assert!(osc::split(frames[0].last().unwrap()).unwrap().ends_with(&[&value("Joy", 0.6), &apply()]));
    }
}

proptest! {
    #![proptest_config(crate::base::testing::seeded(256))]

    #[test]
    fn whatever_a_datagram_is_turned_into_the_pose_stays_finite_and_the_counts_add_up(
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![any::<u8>(), Just(0x7f), Just(0xff)]), 1..6),
        cut in prop::option::weighted(0.2, any::<prop::sample::Index>()),
    ) {
        let root = Message::Root(placed([1.0; 3], YAW), None).bytes();
        let mut bytes = osc::bundle(&[root, nested(2, bone("Hips", [1.0; 3], YAW)), value("Joy", 1.0), apply()]);
        for (at, byte) in edits {
            *at.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(cut.map_or(bytes.len(), |cut| cut.index(bytes.len())));
        let Heard { pose, root, weights, counts, .. } = hear(&plain(), &[bytes]);
        prop_assert!(pose.iter().chain(&root).all(|local| local.matrix().is_finite()));
        prop_assert!(weights.values().all(|weight| (0.0..=1.0).contains(weight)));
        prop_assert_eq!(Fate::ALL.map(|outcome| counts.of(outcome)).iter().sum::<u64>(), counts.messages);
    }
}
