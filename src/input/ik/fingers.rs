//! Curling fingers about the normalised humanoid's axes, so that the rig's own axes do not matter.

use super::Side;
use crate::avatar::rig::Transform;
use crate::input::layers::{Delta, LayerPose, Mode};
use crate::input::skeleton::Skeleton;
use glam::{DQuat, DVec3};

/// How far a finger's first bone turns at full curl, in radians.
const FULL_CURL: f64 = 1.4;
/// Each bone's share of that, from the palm outward.
const SHARES: [f64; 3] = [1.0, 0.85, 0.6];

/// The curl of each finger from thumb to little, from 0 to 1. `None` leaves a finger to the layers below.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Curl(pub [Option<f64>; 5]);

impl Curl {
    /// The fingers' names, in order.
    pub const FINGERS: [&str; 5] = ["thumb", "index", "middle", "ring", "little"];
    /// The named hand shapes.
    pub const PRESETS: [(&str, [f64; 5]); 3] =
        [("open", [0.0; 5]), ("relaxed", [0.3, 0.35, 0.4, 0.45, 0.5]), ("fist", [1.0; 5])];

    /// The hand shape with this name.
    #[cfg(test)]
    pub fn preset(name: &str) -> Option<Self> {
        Self::PRESETS.iter().find(|(preset, _)| *preset == name).map(|(_, amounts)| Self(amounts.map(Some)))
    }

    pub(super) fn apply(&self, skeleton: &Skeleton, side: Side, weight: f64, pose: &mut [Transform]) {
        let fingers = side.fingers().chunks(SHARES.len());
        let mut bones = Vec::new();
        for (finger, (amount, joints)) in self.0.iter().zip(fingers).enumerate() {
            let Some(amount) = amount.filter(|amount| !amount.is_nan()) else { continue };
            let axis = if finger == 0 { DVec3::X } else { DVec3::NEG_Z * side.outward() };
            let turn = |share: f64| DQuat::from_axis_angle(axis, amount.clamp(0.0, 1.0) * FULL_CURL * share);
            let deltas = SHARES.map(|share| Delta { rotation: Some(turn(share)), ..Delta::default() });
            bones.extend(joints.iter().copied().zip(deltas));
        }
        LayerPose { weight, bones, ..LayerPose::default() }.apply(Mode::Blend, skeleton, pose);
    }
}
