//! Joint limits, as `VRMC_springBone_limit` defines them.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use std::f64::consts::{FRAC_PI_2, PI};

/// The directions in which a joint's link may point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limit {
    /// In limit space, where +Y is the middle of the range and X is a hinge's pin.
    pub range: LimitRange,
    /// Turns limit space away from the link's bind direction. Of unit length.
    pub rotation: DQuat,
}

/// A limit's shape. Angles are in radians, to either side of the middle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the fields are named as in the specification")]
pub enum LimitRange {
    /// The link tilts from +Y by at most `angle`.
    Cone { angle: f64 },
    /// The link stays in the YZ plane, and turns about X by at most `angle`.
    Hinge { angle: f64 },
    /// The link turns about X by at most `pitch`, and tilts out of the YZ plane by at most `yaw`.
    Spherical { pitch: f64, yaw: f64 },
}

impl Limit {
    /// The rotation from limit space to the bind frame of a joint whose link has the unit direction `axis`.
    pub fn frame(&self, axis: DVec3) -> DQuat {
        // The shortest turn from +Y has no axis at -Y. UniVRM decides that in single precision, and so does this.
        let from_up = match axis.y as f32 <= -1.0 {
            true => DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0),
            false => DQuat::from_xyzw(axis.z, 0.0, -axis.x, 1.0 + axis.y).normalize(),
        };
        from_up * self.rotation
    }

    /// The limit that allows the same directions, once the joint's frame has been turned by `turn`.
    pub fn turned(self, axis: DVec3, turn: DQuat) -> Self {
        let unturned = Self { rotation: DQuat::IDENTITY, ..self }.frame(turn * axis);
        Self { rotation: (unturned.inverse() * turn * self.frame(axis)).normalize(), ..self }
    }
}

impl LimitRange {
    /// The largest cone, hinge or pitch angle. A larger one counts as this.
    pub const MAX_ANGLE: f64 = PI;
    /// The largest yaw. A larger one counts as this.
    pub const MAX_YAW: f64 = FRAC_PI_2;

    /// What a file calls it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Cone { .. } => "cone",
            Self::Hinge { .. } => "hinge",
            Self::Spherical { .. } => "spherical",
        }
    }

    /// Its angle or pitch, and its yaw unless it is a cone, each cut to its largest value. A hinge has a yaw of 0.
    pub fn angles(&self) -> (f64, Option<f64>) {
        let (angle, yaw) = match *self {
            Self::Cone { angle } => (angle, None),
            Self::Hinge { angle } => (angle, Some(0.0)),
            Self::Spherical { pitch, yaw } => (pitch, Some(yaw.clamp(0.0, Self::MAX_YAW))),
        };
        (angle.clamp(0.0, Self::MAX_ANGLE), yaw)
    }

    /// Its angles as scripts name them, in degrees.
    pub fn degrees(&self) -> Vec<(&'static str, f64)> {
        let (angle, yaw) = self.angles();
        match self {
            Self::Cone { .. } | Self::Hinge { .. } => vec![(self.name(), angle.to_degrees())],
            Self::Spherical { .. } => {
                vec![("pitch", angle.to_degrees()), ("yaw", yaw.unwrap_or_default().to_degrees())]
            }
        }
    }

    /// Where the specification puts a link whose unit direction in limit space is `direction`. It uses trigonometry,
    /// which no solver does, so it can judge them.
    pub fn clamped(&self, direction: DVec3) -> DVec3 {
        let (largest, largest_yaw) = self.angles();
        let Some(largest_yaw) = largest_yaw else {
            let (sine, cosine) = libm::sincos(tilt(direction).min(largest));
            return direction.with_y(0.0).normalize_or(DVec3::Z) * sine + DVec3::Y * cosine;
        };
        let (pitch, yaw) = pitch_and_yaw(direction);
        let (pitch_sine, pitch_cosine) = libm::sincos(pitch.clamp(-largest, largest));
        let (yaw_sine, yaw_cosine) = libm::sincos(yaw.clamp(-largest_yaw, largest_yaw));
        DVec3::new(yaw_sine, yaw_cosine * pitch_cosine, yaw_cosine * pitch_sine)
    }

    /// The angle by which `direction` lies outside the range.
    pub fn excess(&self, direction: DVec3) -> f64 {
        2.0 * libm::asin((direction.distance(self.clamped(direction)) / 2.0).clamp(0.0, 1.0))
    }

    /// How far the nearest of the angles of `direction` is from its bound. A hinge's yaw has no room, and is left out.
    pub fn room(&self, direction: DVec3) -> f64 {
        let ((largest, largest_yaw), (pitch, yaw)) = (self.angles(), pitch_and_yaw(direction));
        match self {
            Self::Cone { .. } => largest - tilt(direction),
            Self::Hinge { .. } => largest - pitch.abs(),
            Self::Spherical { .. } => (largest - pitch.abs()).min(largest_yaw.unwrap_or_default() - yaw.abs()),
        }
    }
}

fn tilt(direction: DVec3) -> f64 {
    libm::atan2(libm::hypot(direction.x, direction.z), direction.y)
}

fn pitch_and_yaw(direction: DVec3) -> (f64, f64) {
    // Adding 0 turns -0 into +0, which the specification sends toward +Z.
    let DVec3 { x, y, z } = direction + 0.0;
    (libm::atan2(z, y), libm::atan2(x, libm::hypot(y, z)))
}
