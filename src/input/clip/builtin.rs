//! The built-in clips. Each loops seamlessly and stays in place; a scenario's `root` gives it ground speed.

use crate::avatar::rig::HumanBone::{self, *};
use crate::input::clip::{Clip, Keys};
use glam::{DQuat, DVec3, EulerRot, dvec3};
use std::f64::consts::{PI, TAU};

const KEYS_PER_SECOND: f64 = 60.0;
/// The share of the hips' height that the thigh and shin take up.
const LEG_SHARE: f64 = 0.78 / 0.92;

/// The clip with this name, given without its prefix.
pub(super) fn named(name: &str) -> Option<Clip> {
    Some(match name {
        "idle" => sampled(4.0, idle),
        "walk" => sampled(1.0, |phase| gait(&WALK, phase)),
        "run" => sampled(0.75, |phase| gait(&RUN, phase)),
        "jump" => sampled(1.5, jump),
        "turn" => sampled(3.0, turn),
        _ => return None,
    })
}

/// A pose in the few angles that these clips need, in degrees. Pairs are left, then right.
#[derive(Default)]
struct Stance {
    /// From the rest position, in units of the hips' height.
    hips: DVec3,
    /// Of the hips, to the left.
    heading: f64,
    /// Of the chest against the hips.
    twist: f64,
    /// Of the head against the chest.
    look: f64,
    /// Of the spine, forward.
    lean: f64,
    /// Forward.
    thighs: [f64; 2],
    knees: [f64; 2],
    /// Forward.
    arms: [f64; 2],
    elbows: f64,
}

impl Stance {
    fn rotations(&self) -> Vec<(HumanBone, DQuat)> {
        let turn =
            |y: f64, x: f64, z: f64| DQuat::from_euler(EulerRot::YXZ, y.to_radians(), x.to_radians(), z.to_radians());
        let mut rotations = vec![
            (Hips, turn(self.heading, 0.0, 0.0)),
            (Spine, turn(0.0, self.lean, 0.0)),
            (Chest, turn(self.twist, 0.0, 0.0)),
            (Head, turn(self.look, -0.5 * self.lean, 0.0)),
        ];
        let sides = [
            (1.0, [LeftUpperLeg, LeftLowerLeg, LeftFoot, LeftUpperArm, LeftLowerArm]),
            (-1.0, [RightUpperLeg, RightLowerLeg, RightFoot, RightUpperArm, RightLowerArm]),
        ];
        for (side, (sign, [thigh, shin, foot, arm, forearm])) in sides.into_iter().enumerate() {
            rotations.extend([
                (thigh, turn(0.0, -self.thighs[side], 0.0)),
                (shin, turn(0.0, self.knees[side], 0.0)),
                (foot, turn(0.0, (self.thighs[side] - self.knees[side]).max(-30.0), 0.0)),
                (arm, turn(0.0, -self.arms[side], -66.0 * sign)),
                (forearm, turn(-self.elbows * sign, 0.0, 0.0)),
            ]);
        }
        rotations
    }
}

/// `stance` takes the share of the clip that has passed.
fn sampled(duration: f64, stance: impl Fn(f64) -> Stance) -> Clip {
    let steps = (duration * KEYS_PER_SECOND) as u32;
    let mut clip = Clip { duration, ..Clip::default() };
    let mut hips = Vec::new();
    for step in 0..=steps {
        let (time, stance) = (f64::from(step) / KEYS_PER_SECOND, stance(f64::from(step % steps) / f64::from(steps)));
        hips.push((time, DVec3::Y + stance.hips));
        for (bone, rotation) in stance.rotations() {
            clip.rotations.entry(bone).or_insert_with(|| Keys(Vec::new())).0.push((time, rotation));
        }
    }
    Clip { hips: Some(Keys(hips)), ..clip }.rounded()
}

fn wave(cycles: f64) -> f64 {
    libm::sin(TAU * cycles)
}

/// How far `phase` is through a span, from 0 to 1.
fn share(phase: f64, from: f64, to: f64) -> f64 {
    ((phase - from) / (to - from)).clamp(0.0, 1.0)
}

/// Rises from 0 to 1 over a span, starting and ending at rest.
fn ease(phase: f64, from: f64, to: f64) -> f64 {
    0.5 - 0.5 * libm::cos(PI * share(phase, from, to))
}

fn standing() -> Stance {
    Stance { elbows: 10.0, ..Stance::default() }
}

fn idle(phase: f64) -> Stance {
    let hips = dvec3(0.012 * wave(phase), 0.0, 0.0);
    Stance {
        hips,
        lean: 1.5 * wave(2.0 * phase),
        look: 8.0 * wave(phase),
        arms: [2.0 * wave(2.0 * phase); 2],
        ..standing()
    }
}

/// The amplitudes of a stride.
struct Gait {
    bob: f64,
    twist: f64,
    lean: f64,
    thigh: f64,
    knee: f64,
    arm: f64,
    elbows: f64,
}

const WALK: Gait = Gait { bob: -0.03, twist: 5.0, lean: 3.0, thigh: 24.0, knee: 50.0, arm: 18.0, elbows: 18.0 };
const RUN: Gait = Gait { bob: 0.06, twist: 9.0, lean: 10.0, thigh: 38.0, knee: 90.0, arm: 32.0, elbows: 80.0 };

/// Starts as the left leg swings past the right, so that the skirt begins clear of both.
fn gait(gait: &Gait, phase: f64) -> Stance {
    let swing = wave(phase);
    let lift = |phase: f64| 0.5 + 0.5 * wave(phase + 0.3);
    Stance {
        hips: dvec3(-0.015 * wave(phase + 0.25), gait.bob * swing * swing, 0.0),
        heading: -gait.twist * swing,
        twist: 2.0 * gait.twist * swing,
        look: -0.6 * gait.twist * swing,
        lean: gait.lean,
        thighs: [swing, -swing].map(|swing| gait.thigh * (swing + 0.25)),
        knees: [lift(phase), lift(phase + 0.5)].map(|lift| 5.0 + gait.knee * lift * lift),
        arms: [-gait.arm * swing, gait.arm * swing],
        elbows: gait.elbows,
    }
}

/// A crouch, half a second in the air, and a landing.
fn jump(phase: f64) -> Stance {
    let flight = share(phase, 0.3, 0.3 + 1.0 / 3.0);
    let crouch = ease(phase, 0.0, 0.2) - ease(phase, 0.2, 0.32) + ease(phase, 0.61, 0.73) - ease(phase, 0.73, 1.0);
    let bend = 32.0 * crouch;
    let height = 1.33 * flight * (1.0 - flight) - LEG_SHARE * (1.0 - libm::cos(bend.to_radians()));
    let arms = [45.0 * (ease(phase, 0.2, 0.45) - ease(phase, 0.45, 0.75)) - 20.0 * crouch; 2];
    Stance {
        hips: DVec3::Y * height,
        lean: 15.0 * crouch,
        thighs: [bend; 2],
        knees: [2.0 * bend; 2],
        arms,
        ..standing()
    }
}

/// A half turn to the left, a pause, and back, with the head leading.
fn turn(phase: f64) -> Stance {
    let turned = |lead: f64| ease(phase + lead, 0.05, 0.3) - ease(phase + lead, 0.55, 0.8);
    Stance { heading: 180.0 * turned(0.0), look: 70.0 * (turned(0.04) - turned(0.0)), ..standing() }
}
