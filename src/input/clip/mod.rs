//! Humanoid clips, held in normalised form so that they play on any avatar.

mod builtin;
mod bvh;
mod export;
#[cfg(test)]
mod tests;
mod vrma;

pub use export::export;
pub use vrma::from_gltf;

use super::normalised::Normalised;
use crate::avatar::named::{PREFIX, not_built_in};
use crate::avatar::rig::{HumanBone, Transform};
use crate::avatar::vrm::Gltf;
use crate::base::error::{Result, Warning};
use crate::base::files;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

/// The most keys in a clip, over all its tracks: an hour of every humanoid bone at 60 fps.
const MAX_KEYS: usize = 12_000_000;

/// Reads a `.bvh` file, or a VRM animation under any other name.
pub fn load(path: &Path) -> Result<Clip> {
    if files::extension(path) == "bvh" { bvh::load(path) } else { from_gltf(&Gltf::read(path)?) }
}

/// Values at rising times, held before the first and after the last. Two keys at one time make a step.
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
    /// This clip with every key rounded to single precision, as three-vrm holds it and a `.vrma` file stores it.
    pub(crate) fn rounded(mut self) -> Self {
        fn round<T: Copy>(keys: &mut Keys<T>, value: impl Fn(T) -> T) {
            keys.0.iter_mut().for_each(|key| *key = (f64::from(key.0 as f32), value(key.1)));
        }
        self.duration = f64::from(self.duration as f32);
        self.rotations.values_mut().for_each(|keys| round(keys, |rotation| rotation.as_quat().as_dquat()));
        self.hips.iter_mut().for_each(|keys| round(keys, |position| position.as_vec3().as_dvec3()));
        self.expressions.values_mut().for_each(|keys| round(keys, |weight| f64::from(weight as f32)));
        self
    }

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

/// The clip called `name`: a built-in one, or the path of a `.vrma` or `.bvh` file from the folder `base`.
pub fn named(name: &str, base: &Path) -> Result<Clip> {
    match name.strip_prefix(PREFIX) {
        Some(motion) => builtin::named(motion).ok_or_else(|| not_built_in(name, "a clip")),
        None => load(&base.join(name)),
    }
}
