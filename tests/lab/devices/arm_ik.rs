//! Arm IK on real avatars.

use crate::support::shared;
use glam::DVec3;
use springlab::internals::plan::{Actor, ClipPlay, Clock, Plan, Poser, Track};
use springlab::internals::{Devices, Goal, Hands, Side, unit};
use springlab::rig::Transform;
use springlab::{internals::vrm, mannequin};
use std::path::Path;

const TARGETS: u32 = 10_000;
const FPS: f64 = 60.0;

/// The world positions of each arm's three joints on every frame, by the plan's own poser.
fn arms(actor: &Actor) -> Vec<[[DVec3; 3]; 2]> {
    let poser = Poser::new(actor).unwrap();
    let on_frame = |frame: u32| {
        let (pose, root) = (poser.pose(frame, f64::from(frame) / FPS), actor.root.at(frame).matrix() * actor.facing());
        let position = |node: usize| {
            let lift = |point, above: usize| pose[above].matrix().transform_point3(point);
            root.transform_point3(actor.rig.ancestors(node).fold(pose[node].translation, lift))
        };
        Side::BOTH.map(|side| side.arm().map(|bone| position(actor.rig.humanoid[&bone])))
    };
    (0..TARGETS).map(on_frame).collect()
}

/// Anywhere around the shoulder, from the nearest to the furthest that the solver allows.
fn target([shoulder, elbow, wrist]: [DVec3; 3], seed: u64, frame: u64) -> DVec3 {
    let (upper, forearm) = (shoulder.distance(elbow), elbow.distance(wrist));
    let (least, most) = ((upper - forearm).abs() + 0.001, upper + forearm - 0.001);
    let direction = DVec3::from(["x", "y", "z"].map(|axis| unit(seed, frame, axis) - 0.5)).normalize();
    shoulder + direction * (least + (most - least) * unit(seed, frame, "distance"))
}

fn worst_miss(actor: Actor) -> f64 {
    let before = arms(&actor);
    let targets = [0, 1]
        .map(|side| (0..).zip(&before).map(|(frame, arms)| target(arms[side], side as u64, frame)).collect::<Vec<_>>());
    let goals =
        targets.each_ref().map(|path| path.iter().map(|&at| Goal { target: Some(at), ..Goal::default() }).collect());
    let devices = Devices { ik: Some(Hands { weight: Track::constant(1.0), goals }), ..Devices::default() };
    let mut plan = Plan::new(actor, Clock::Steady { fps: FPS, steps: TARGETS - 1 });
    let times = plan.clock.times();
    devices.drive(&mut plan, 0, &times).unwrap();
    let after = arms(&plan.actors[0]);
    let misses = after
        .iter()
        .enumerate()
        .flat_map(|(frame, arms)| [0, 1].map(|side| arms[side][2].distance(targets[side][frame])));
    misses.max_by(f64::total_cmp).unwrap()
}

#[test]
#[ignore = "needs corpus"]
fn every_corpus_humanoid_reaches_ten_thousand_targets_with_each_hand_at_rest_and_running() {
    let corpus = shared("corpus");
    let clip = ClipPlay::new(mannequin::clip("clips/run.vrma", &corpus).unwrap());
    let weave = |frame| {
        let turn = f64::from(frame) / 20.0;
        Transform {
            rotation: glam::DQuat::from_rotation_y(turn),
            ..Transform::at(DVec3::new(turn.sin(), 0.0, turn.cos()))
        }
    };
    let mut files: Vec<_> = corpus.join("avatars").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    // The other small rigs share this one's skeleton.
    files.push(corpus.join("rigs/chain.vrm"));
    for file in files {
        let still = Actor::new(vrm::load(Path::new(&file), &Default::default()).unwrap());
        let running = Actor { clip: Some(clip.clone()), root: (0..TARGETS).map(weave).collect(), ..still.clone() };
        let misses = [still, running].map(worst_miss);
        println!("{}: {:.1e} m at rest, {:.1e} m running", file.display(), misses[0], misses[1]);
        assert!(misses.iter().all(|&miss| miss <= 1e-4), "{}: {misses:?}", file.display());
    }
}
