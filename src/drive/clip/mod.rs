//! Humanoid clips, held in normalised form so that they play on any avatar.

use super::normalised::Normalised;
use crate::error::Warning;
use crate::rig::{HumanBone, Transform};
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Values at rising times, held before the first and after the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keys<T>(pub Vec<(f64, T)>);

impl<T: Copy> Keys<T> {
    /// The value at `time`, blended between its two neighbours by `mix`. `None` with no keys.
    pub fn sample(&self, time: f64, mix: impl Fn(T, T, f64) -> T) -> Option<T> {
        let next = self.0.partition_point(|&(key_time, _)| key_time <= time);
        match (next.checked_sub(1).map(|before| self.0[before]), self.0.get(next).copied()) {
            (Some((start, a)), Some((end, b))) => Some(mix(a, b, (time - start) / (end - start))),
            (before, after) => before.or(after).map(|(_, value)| value),
        }
    }
}

/// A humanoid animation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    /// The latest key time, in seconds.
    pub duration: f64,
    /// Normalised rotations.
    pub rotations: BTreeMap<HumanBone, Keys<DQuat>>,
    /// The hips' position relative to the root, in units of their rest height.
    pub hips: Option<Keys<DVec3>>,
    /// Expression weights, by VRM 1.0 name.
    pub expressions: BTreeMap<String, Keys<f64>>,
    /// What loading skipped or assumed.
    pub warnings: Vec<Warning>,
}

impl Clip {
    /// Writes the pose at `time` over `pose`. A track for a bone that the avatar lacks is dropped.
    pub fn apply(&self, time: f64, humanoid: &Normalised, pose: &mut [Transform]) {
        for (&bone, keys) in &self.rotations {
            if let Some(rotation) = keys.sample(time, |a, b, t| a.slerp(b, t)) {
                humanoid.set_rotation(pose, bone, rotation);
            }
        }
        if let Some(hips) = self.hips.as_ref().and_then(|keys| keys.sample(time, DVec3::lerp)) {
            humanoid.set_hips(pose, hips * humanoid.hips_height());
        }
    }
}
