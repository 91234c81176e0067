//! Arm IK: wrists to world targets, and curled fingers.

mod arm;
mod fingers;
#[cfg(test)]
mod tests;
mod wrist;

pub use arm::reach_range;
pub use fingers::Curl;

use super::skeleton::Skeleton;
use crate::avatar::rig::{HumanBone, Transform};
use crate::base::fault::Faults;
use arm::Arm;
use glam::{DAffine3, DQuat, DVec3};

/// One of the two arms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Toward +X, on an avatar that faces +Z.
    Left,
    /// Toward -X.
    Right,
}

impl Side {
    /// Left, then right: the order of everything that is kept for each side.
    pub const BOTH: [Side; 2] = [Side::Left, Side::Right];

    /// The upper arm, the lower arm and the hand.
    pub fn arm(self) -> [HumanBone; 3] {
        match self {
            Self::Left => [HumanBone::LeftUpperArm, HumanBone::LeftLowerArm, HumanBone::LeftHand],
            Self::Right => [HumanBone::RightUpperArm, HumanBone::RightLowerArm, HumanBone::RightHand],
        }
    }

    /// The fifteen finger bones, which follow their hand in the list of bones: thumb first, from the palm outward.
    fn fingers(self) -> &'static [HumanBone] {
        &HumanBone::ALL[self.arm()[2] as usize + 1..][..15]
    }

    fn outward(self) -> f64 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }
}

/// What one hand is asked to do on one frame. The default asks for nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal {
    /// Where the wrist goes, in the world.
    pub target: Option<DVec3>,
    /// The world direction in which the elbow points. Without a usable one: down, back and out from the torso.
    pub hint: Option<DVec3>,
    /// The hand's rotation in the world, as a change from the T-pose of an avatar that faces +Z.
    pub rotation: Option<DQuat>,
    /// The share of the hand's twist that the forearm takes, from 0 to 1.
    pub twist: f64,
    /// How far the arm moves from the layers below toward the target, from 0 to 1.
    pub weight: f64,
    /// The fingers.
    pub curl: Curl,
}

impl Default for Goal {
    fn default() -> Self {
        Self { target: None, hint: None, rotation: None, twist: 0.5, weight: 1.0, curl: Curl::default() }
    }
}

/// The layer that poses arms, hands and fingers; never a shoulder.
#[derive(Debug)]
pub struct ArmIk<'a> {
    skeleton: &'a Skeleton<'a>,
    arms: [Option<Arm<'a>>; 2],
}

impl<'a> ArmIk<'a> {
    /// Its place among the pose layers.
    pub const PRIORITY: i32 = 7;

    /// Finds the arms of `skeleton`.
    pub fn new(skeleton: &'a Skeleton<'a>, faults: &'a Faults) -> Self {
        Self { skeleton, arms: Side::BOTH.map(|side| Arm::new(skeleton, side, faults)) }
    }

    /// Whether the rig has all three bones of an arm, each below the last. If not, that side's target is skipped.
    pub fn has_arm(&self, side: Side) -> bool {
        self.arms[side as usize].is_some()
    }

    /// Whether the rig has any finger bone on a side.
    pub fn has_fingers(&self, side: Side) -> bool {
        side.fingers().iter().any(|&bone| self.skeleton.node(bone).is_some())
    }

    /// Blends `pose`, which holds the layers below, toward the goals by the layer's `weight`.
    pub fn apply(&mut self, root: &DAffine3, goals: &[Goal; 2], weight: f64, pose: &mut [Transform]) {
        let weight = weight.clamp(0.0, 1.0);
        for ((side, arm), goal) in Side::BOTH.into_iter().zip(&mut self.arms).zip(goals) {
            if let Some(arm) = arm {
                arm.apply(root, goal, weight, pose);
            }
            goal.curl.apply(self.skeleton, side, weight, pose);
        }
    }
}
