//! Devices together, on a clock.

use super::*;
use crate::avatar::rig::HumanBone::{self, *};
use crate::avatar::rig::Rig;
use crate::base::fault::Fault;
use crate::input::ik::{ArmIk, Curl};
use crate::input::layers::Delta;
use crate::input::test_rig::{assert_near, every_rig, plain};
use crate::input::viseme::synthetic::Tones;
use crate::input::vmc::{Datagram, Message, Placement};
use crate::sim::plan::{Clock, Event};
use glam::DQuat;

const TARGET: DVec3 = DVec3::new(0.45, 1.05, 0.2);

fn plan(rig: Rig) -> Plan {
    Plan::new(Actor::new(rig), Clock::Steady { fps: 10.0, steps: 20 })
}

fn driven(mut plan: Plan, devices: &Devices) -> Plan {
    let times = plan.clock.times();
    devices.drive(&mut plan, 0, &times).unwrap();
    plan
}

/// Where the plan alone, with no devices left, puts `bone`.
fn position(plan: &Plan, frame: u32, bone: HumanBone) -> DVec3 {
    let actor = &plan.actors[0];
    let (poser, root) =
        (Poser::new(actor).unwrap(), shifted(*actor.root.at(frame), teleports(plan, 0)[frame as usize]));
    poser.hierarchy.world(&(root.matrix() * actor.facing()), &poser.pose(frame, 0.0))[actor.rig.humanoid[&bone]]
        .translation
}

/// `goal` for the left hand on frames 0 to 9.
fn hands(goal: Goal) -> Option<Hands> {
    let left = (0..=10).map(|frame| if frame < 10 { goal } else { Goal::default() }).collect();
    Some(Hands { weight: Track::constant(1.0), goals: [left, Track::default()] })
}

fn reaching() -> Option<Hands> {
    hands(Goal { target: Some(TARGET), curl: Curl::preset("fist").unwrap(), ..Goal::default() })
}

fn turning(priority: i32, bone: HumanBone, turn: impl Fn(f64) -> DQuat) -> Layer {
    let pose = |frame| {
        let delta = Delta { rotation: Some(turn(f64::from(frame))), ..Delta::default() };
        LayerPose { weight: 1.0, bones: vec![(bone, delta)], ..LayerPose::default() }
    };
    Layer { priority, mode: Mode::Additive, poses: (0..=20).map(pose).collect() }
}

fn sent(messages: &[(f64, Message)]) -> Option<(Arc<Stream>, vmc::VmcOptions)> {
    let datagrams = messages.iter().map(|(time, message)| Datagram::new(*time, message.bytes())).collect();
    Some((Stream::new(datagrams).into(), vmc::VmcOptions::default()))
}

#[test]
fn a_target_replaces_the_arm_layer_below_it_and_release_gives_that_layer_back_at_once() {
    let raised = |priority| turning(priority, LeftUpperArm, |_| DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2));
    for rig in every_rig() {
        let devices = Devices { ik: reaching(), layers: vec![raised(Layer::DEFAULT_PRIORITY)], ..Devices::default() };
        let below = driven(plan(rig.clone()), &devices);
        assert_near(position(&below, 9, LeftHand), TARGET, 1e-9);
        assert_near(position(&below, 10, LeftHand), [0.15, 1.75, 0.0], 1e-9);
        let above = driven(plan(rig), &Devices { layers: vec![raised(ArmIk::PRIORITY + 1)], ..devices });
        assert!(position(&above, 9, LeftHand).distance(TARGET) > 0.1);
    }
}

#[test]
fn release_and_a_layer_weight_of_zero_return_arm_and_fingers_to_rest() {
    let (rest, devices) = ([0.78, 1.25, 0.02], Devices { ik: reaching(), ..Devices::default() });
    assert_near(position(&driven(plan(plain()), &devices), 10, LeftIndexDistal), rest, 1e-12);
    let frozen = driven(Plan { faults: Fault::LayerFreezesOnRelease.into(), ..plan(plain()) }, &devices);
    assert_near(position(&frozen, 20, LeftHand), TARGET, 1e-9);
    let off = Devices { ik: reaching().map(|hands| Hands { weight: Track::constant(0.0), ..hands }), ..devices };
    assert_eq!(driven(plan(plain()), &off), plan(plain()));
}

#[test]
fn the_hand_holds_its_target_under_a_moving_torso_root_and_sender() {
    let root = Placement { position: DVec3::X * 0.03, rotation: DQuat::from_rotation_y(0.1) };
    let layers = vec![turning(0, Spine, |frame| DQuat::from_rotation_y(-0.05 * frame))];
    let devices =
        Devices { ik: reaching(), layers, vmc: sent(&[(0.3, Message::Root(root, None))]), ..Devices::default() };
    for rig in every_rig() {
        let mut moving = plan(rig);
        moving.actors[0].root = (0..=20).map(|frame| Transform::at(DVec3::Y * 0.01 * f64::from(frame))).collect();
        moving.events.push(Event { frame: 5, action: Action::Teleport { actor: 0, by: DVec3::Z * 0.05 } });
        let sound = driven(moving.clone(), &devices);
        (0..10).for_each(|frame| assert_near(position(&sound, frame, LeftHand), TARGET, 1e-9));
        let stale = driven(Plan { faults: Fault::IkStaleParent.into(), ..moving }, &devices);
        assert!(position(&stale, 9, LeftHand).distance(TARGET) > 0.005);
    }
}

#[test]
fn a_datagram_shows_on_the_first_frame_that_is_not_before_it() {
    let root = |x| Message::Root(Placement { position: DVec3::X * x, ..Placement::default() }, None);
    let devices = Devices { vmc: sent(&[(0.1 + 0.2, root(1.0)), (0.41, root(2.0))]), ..Devices::default() };
    let plan = driven(plan(plain()), &devices);
    assert_eq!([2, 3, 4, 5, 20].map(|frame| position(&plan, frame, Hips).x), [0.0, -1.0, -1.0, -2.0, -2.0]);
}

#[test]
fn a_tracked_mouth_comes_before_the_microphone_until_its_sender_is_stale() {
    let audio = Audio::new(16_000, Tones::vowel(0, 120.0, 0.2).samples(16_000).take(32_000).collect()).unwrap();
    let value = |time, weight| [(time, Message::Value("A".into(), weight)), (time, Message::Apply)];
    let devices = Devices {
        vmc: sent(&[value(0.2, 0.0), value(0.5, 0.25), value(0.7, 0.0)].concat()),
        speech: Some((audio.into(), viseme::VisemeOptions::default())),
        ..Devices::default()
    };
    let plan = driven(plan(plain()), &devices);
    let open = [4, 5, 7, 11, 13].map(|frame| (plan.actors[0].expressions["aa"].at(frame) * 100.0).round());
    assert_eq!(open, [100.0, 25.0, 0.0, 0.0, 100.0]);
}

#[test]
fn the_expressions_of_layers_add_whatever_their_mode() {
    let pose = LayerPose { weight: 0.5, expressions: [("happy".into(), 0.25)].into(), ..LayerPose::default() };
    let layers =
        [Mode::Replace, Mode::Blend].map(|mode| Layer { priority: 1, mode, poses: Track::constant(pose.clone()) });
    let mut smiling = plan(plain());
    smiling.actors[0].expressions.insert("happy".into(), [0.5, 0.9].into_iter().collect());
    let plan = driven(smiling, &Devices { layers: layers.into(), ..Devices::default() });
    assert_eq!(plan.actors[0].expressions["happy"].values(), [0.875, 1.0]);
}

#[test]
fn a_performance_moves_another_avatar_the_same_way() {
    let [sender, receiver, _] = every_rig();
    let mut original = plan(sender);
    original.actors[0].root =
        Track::constant(Transform { rotation: DQuat::from_rotation_y(0.3), ..Transform::at(DVec3::Z * 0.1) });
    let original = driven(original, &Devices { ik: reaching(), ..Devices::default() });
    let stream = perform(&original, 0, vmc::EncoderOptions::default()).unwrap();
    let copy = driven(
        plan(receiver),
        &Devices { vmc: Some((stream.into(), vmc::VmcOptions::default())), ..Devices::default() },
    );
    for frame in [0, 9, 10] {
        assert_near(position(&copy, frame, LeftIndexDistal), position(&original, frame, LeftIndexDistal), 1e-6);
    }
}
