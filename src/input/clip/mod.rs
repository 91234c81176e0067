//! Humanoid clips, held in normalised form so that they play on any avatar.

mod builtin;
mod bvh;
mod export;
mod fbx;
mod keyed;
mod plain_gltf;
mod retarget;
mod sampler;
#[cfg(test)]
mod tests;
mod vrma;

pub use export::export;

use super::normalised::Normalised;
use crate::avatar::named::{PREFIX, not_built_in};
use crate::avatar::rig::{HumanBone, Transform};
use crate::avatar::vrm::{ANIMATION, Entry, Gltf};
use crate::base::error::{Error, Result, Warning};
use crate::base::files;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The most keys in a clip, over all its tracks: an hour of every humanoid bone at 60 fps.
const MAX_KEYS: usize = 12_000_000;

/// Reads a `.bvh` or `.fbx` file, or a glTF animation under any other name. `FILE#NAME` picks one of several animations.
pub fn load(path: &Path) -> Result<Clip> {
    let (file, animation) = file_and_animation(path);
    let refuse = |cause: &str| Err(Error::input(file.display(), cause));
    match (files::extension(&file).as_str(), animation) {
        ("bvh", None) => bvh::load(&file),
        ("bvh", Some(_)) => refuse("a BVH file has one animation, so it takes no `#NAME`"),
        ("fbx", _) => fbx::load(&file, animation),
        ("vmd" | "vpd", _) => refuse(
            "MikuMikuDance's motion (VMD) is not read, as it needs the MMD model's own IK; convert it to .vrma, \
             or bake it in Blender with MMD Tools and export .glb, .fbx or .bvh",
        ),
        _ => animation_of(&Gltf::read(&file)?, animation),
    }
}

/// Whether `path` is named like motion that only [`load`] reads, or names an animation within a file.
pub(crate) fn is_file_name(path: &Path) -> bool {
    matches!(files::extension(path).as_str(), "bvh" | "fbx" | "vmd" | "vpd") || file_and_animation(path).1.is_some()
}

/// Splits `FILE#NAME`, unless a file is called that.
pub(crate) fn file_and_animation(path: &Path) -> (PathBuf, Option<&str>) {
    let text = path.to_str().filter(|_| !path.exists()).unwrap_or_default();
    let mut splits = text.match_indices('#').map(|(at, _)| (PathBuf::from(&text[..at]), Some(&text[at + 1..])));
    splits.find(|(file, _)| file.is_file()).unwrap_or((path.into(), None))
}

/// Reads the first animation of a document: a VRM animation, or a plain one whose nodes are named like a humanoid's.
pub fn from_gltf(gltf: &Gltf) -> Result<Clip> {
    animation_of(gltf, None)
}

fn animation_of(gltf: &Gltf, wanted: Option<&str>) -> Result<Clip> {
    let read = || -> Result<Clip> {
        let (extension, animations) = (gltf.root().extension(ANIMATION), gltf.root().get("animations").items()?);
        let names = animations.iter().map(Entry::name).collect::<Result<Vec<_>>>()?;
        let (index, others) = keyed::choose(&names, wanted, "animations")?;
        let mut clip = match extension.exists() {
            true => vrma::read(gltf, &extension, &animations[index])?,
            false => plain_gltf::read(gltf, &animations[index])?,
        };
        clip.warnings.extend(others);
        Ok(clip)
    };
    read().map_err(|error| error.within(&gltf.name))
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

/// The clip called `name`: a built-in one, or the path of a file that [`load`] reads, from the folder `base`.
pub fn named(name: &str, base: &Path) -> Result<Clip> {
    match name.strip_prefix(PREFIX) {
        Some(motion) => builtin::named(motion).ok_or_else(|| not_built_in(name, "a clip")),
        None => load(&base.join(name)),
    }
}
