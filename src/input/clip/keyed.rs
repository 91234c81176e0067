//! A skeleton whose nodes have keyed translations, rotations and scales, as glTF and FBX hold it.

use super::retarget::{self, MAX_TAKE_SAMPLES, Placed, SourceTake};
use super::{Clip, Keys};
use crate::avatar::rig::{Hierarchy, Pose, Rig, Transform};
use crate::base::error::{Error, Result, Warning, unknown};
use crate::base::text::listed;
use glam::{DAffine3, DQuat, DVec3};
use std::collections::BTreeMap;

/// Keys further apart than one and a half frames at this rate, in Hz, get frames between them.
const LOWEST_RATE: f64 = 30.0;
/// The most frames between two keys.
const MOST_PIECES: f64 = 256.0;
/// How long before a step the old value is still shown, in seconds.
const STEP_S: f64 = 1e-4;

/// One node's tracks. A track may have no keys.
pub(super) struct NodeKeys {
    pub translation: Keys<DVec3>,
    pub rotation: Keys<DQuat>,
    pub scale: Keys<DVec3>,
    /// The node's rotation when its animated one is zero.
    pub unturned: DQuat,
}

impl Default for NodeKeys {
    fn default() -> Self {
        let none = || Keys(Vec::new());
        Self { translation: none(), rotation: Keys(Vec::new()), scale: none(), unturned: DQuat::IDENTITY }
    }
}

impl NodeKeys {
    fn at(&self, time: f64, rest: Transform) -> Transform {
        Transform {
            translation: self.translation.sample(time, DVec3::lerp).unwrap_or(rest.translation),
            rotation: self.rotation.sample(time, |a, b, t| a.slerp(b, t)).map_or(rest.rotation, DQuat::normalize),
            scale: self.scale.sample(time, DVec3::lerp).unwrap_or(rest.scale),
        }
    }

    fn times(&self) -> impl Iterator<Item = f64> {
        key_times(&self.translation).chain(key_times(&self.rotation)).chain(key_times(&self.scale))
    }
}

/// The keys' times, and an instant before each step.
fn key_times<T: PartialEq>(keys: &Keys<T>) -> impl Iterator<Item = f64> {
    let steps = keys.0.windows(2).filter(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1);
    keys.0.iter().map(|key| key.0).chain(steps.map(|pair| pair[0].0 - STEP_S))
}

/// A file's nodes under one of its animations.
pub(super) struct KeyedNodes {
    /// The nodes, each at rest as the file leaves it when nothing is animated.
    pub skeleton: Rig,
    /// Each node in the world when a mesh was bound to it, if the file says.
    pub bound: Option<Vec<Placed>>,
    pub tracks: BTreeMap<usize, NodeKeys>,
}

impl KeyedNodes {
    /// The clip. `places` name the file's skeleton and the animation in messages.
    pub fn retargeted(self, places: [&str; 2]) -> Result<Clip> {
        let Self { skeleton, bound, tracks } = self;
        let (hierarchy, rest) = (Hierarchy::new(&skeleton)?, skeleton.rest_pose());
        let placed = |local: &dyn Fn(&NodeKeys, Transform) -> Transform| {
            let mut pose: Pose = rest.clone();
            tracks.iter().for_each(|(&node, keys)| pose[node] = local(keys, rest[node]));
            let world = hierarchy.world(&DAffine3::IDENTITY, &pose).into_iter().zip(hierarchy.world_rotations(&pose));
            world.map(|(matrix, rotation)| Placed { position: matrix.translation, rotation }).collect::<Vec<_>>()
        };
        let times = frame_times(&tracks, MAX_TAKE_SAMPLES / rest.len().max(1))
            .map_err(|cause| Error::input(places[1], cause))?;
        let unturned = |keys: &NodeKeys, rest: Transform| match keys.rotation.0.is_empty() {
            true => rest,
            false => Transform { rotation: keys.unturned, ..rest },
        };
        retarget::clip(&SourceTake {
            skeleton: &skeleton,
            sliding: tracks.iter().filter(|(_, keys)| !keys.translation.0.is_empty()).map(|(&node, _)| node).collect(),
            times: times.clone(),
            pose: &|frame| placed(&|keys, rest| keys.at(times[frame], rest)),
            stated: bound.into_iter().chain([placed(&|_, rest| rest)]).collect(),
            unturned: placed(&unturned),
            places,
        })
    }
}

/// Every key's time, and more where they are sparse: a bone that takes over several joints does not move evenly.
fn frame_times(tracks: &BTreeMap<usize, NodeKeys>, most: usize) -> Result<Vec<f64>, String> {
    let mut keyed: Vec<f64> = tracks.values().flat_map(NodeKeys::times).map(|time| time.max(0.0)).collect();
    keyed.sort_by(f64::total_cmp);
    keyed.dedup_by_key(|time| *time as f32);
    let mut times = vec![*keyed.first().ok_or("it moves no node")?];
    for pair in keyed.windows(2) {
        let pieces = ((pair[1] - pair[0]) * LOWEST_RATE).round().clamp(1.0, MOST_PIECES);
        times.extend((1..pieces as u32).map(|piece| pair[0] + (pair[1] - pair[0]) * f64::from(piece) / pieces));
        times.push(pair[1]);
        if times.len() > most {
            return Err(format!("nodes times frames is above {MAX_TAKE_SAMPLES}, which is the limit"));
        }
    }
    Ok(times)
}

/// The index of the animation called `wanted`, or else of the first, with a warning if that leaves others out.
pub(super) fn choose(names: &[String], wanted: Option<&str>, place: &str) -> Result<(usize, Option<Warning>)> {
    match (names, wanted) {
        ([], _) => Err(Error::input(place, "the file has no animation")),
        (_, Some(wanted)) => {
            let unknown = || Error::input(place, unknown("animation", wanted, names.iter().map(String::as_str)));
            names.iter().position(|name| name == wanted).map(|index| (index, None)).ok_or_else(unknown)
        }
        ([_], None) => Ok((0, None)),
        ([first, others @ ..], None) => {
            let others = listed(others.iter().map(|name| format!("`{name}`")));
            let text = format!("only the first animation is played, `{first}`; write FILE#NAME for one of {others}");
            Ok((0, Some(Warning::new(place, text))))
        }
    }
}
