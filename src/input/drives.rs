//! Motions of the root alone, which suit any rig.

use crate::avatar::rig::Transform;
use glam::{DQuat, DVec3};
use std::f64::consts::PI;

/// Side to side, back and forth, and turning, each at its own pace.
pub fn sway(time: f64) -> Transform {
    let translation = DVec3::new(0.25 * libm::sin(2.0 * PI * time), 0.0, 0.15 * libm::sin(PI * time));
    Transform { rotation: DQuat::from_rotation_y(0.8 * libm::sin(1.5 * PI * time)), ..Transform::at(translation) }
}

/// A jump of 0.4 m each second.
pub fn jump(time: f64) -> Transform {
    let airborne = (time % 1.0 / 0.6).min(1.0);
    Transform::at(DVec3::Y * (1.6 * airborne * (1.0 - airborne)))
}
