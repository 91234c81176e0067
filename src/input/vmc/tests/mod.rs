mod driver;
mod files;
mod wire;

use super::*;
use glam::{DQuat, DVec3};

/// Unity's quarter turn about +Y, which takes the left arm to the front.
const YAW: [f64; 4] = [0.0, std::f64::consts::FRAC_1_SQRT_2, 0.0, std::f64::consts::FRAC_1_SQRT_2];
const UNTURNED: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

fn placed(position: [f64; 3], rotation: [f64; 4]) -> Placement {
    Placement { position: DVec3::from(position), rotation: DQuat::from_array(rotation) }
}

fn bone(name: &str, position: [f64; 3], rotation: [f64; 4]) -> Vec<u8> {
    Message::Bone(name.into(), placed(position, rotation)).bytes()
}

fn value(name: &str, weight: f64) -> Vec<u8> {
    Message::Value(name.into(), weight).bytes()
}

fn apply() -> Vec<u8> {
    Message::Apply.bytes()
}

fn nested(levels: usize, packet: Vec<u8>) -> Vec<u8> {
    (0..levels).fold(packet, |inner, _| osc::bundle(&[inner]))
}
