//! Gathers the devices' frames into an actor's tracks. What they never change is left to the clip.

use super::compositor::DeviceFrame;
use crate::avatar::rig::Transform;
use crate::sim::plan::{Actor, Track};
use glam::{DQuat, DVec3};
use std::collections::BTreeMap;

/// A track in the making. A value that does not change takes no memory.
#[derive(Default)]
struct GrowingTrack<T> {
    /// Each value, and for how many frames it lasts.
    runs: Vec<(T, u32)>,
    departs_from_base: bool,
}

impl<T: Copy + PartialEq + Default> GrowingTrack<T> {
    fn push(&mut self, base: T, value: T) {
        self.departs_from_base |= value != base;
        match self.runs.last_mut() {
            Some((last, frames)) if *last == value => *frames += 1,
            _ => self.runs.push((value, 1)),
        }
    }

    fn track(self) -> Option<Track<T>> {
        let values = self.runs.into_iter().flat_map(|(value, frames)| std::iter::repeat_n(value, frames as usize));
        self.departs_from_base.then(|| values.collect())
    }
}

#[derive(Default)]
struct NodeChannels {
    translation: GrowingTrack<DVec3>,
    rotation: GrowingTrack<DQuat>,
    scale: GrowingTrack<DVec3>,
}

pub(super) struct Tracks<'a> {
    base: &'a Actor,
    /// The run's time on each frame.
    times: Vec<f64>,
    roots: Vec<Transform>,
    nodes: BTreeMap<usize, NodeChannels>,
    expressions: BTreeMap<String, Vec<f64>>,
}

impl<'a> Tracks<'a> {
    pub fn new(base: &'a Actor, times: Vec<f64>) -> Self {
        let nodes = base.rig.humanoid.values().map(|&node| (node, NodeChannels::default())).collect();
        Self { base, times, roots: Vec::new(), nodes, expressions: BTreeMap::new() }
    }

    /// Adds the next frame, which the devices made out of the pose `below`.
    pub fn push(&mut self, below: &[Transform], DeviceFrame { root, pose, replaced, added }: DeviceFrame) {
        let (base, times, frame) = (self.base, &self.times, self.roots.len());
        self.roots.push(root);
        for (&node, channels) in &mut self.nodes {
            channels.translation.push(below[node].translation, pose[node].translation);
            channels.rotation.push(below[node].rotation, pose[node].rotation);
            channels.scale.push(below[node].scale, pose[node].scale);
        }
        let own = |name: &str, frame: usize| own_weight(base, name, frame as u32, times[frame]);
        for name in replaced.keys().chain(added.keys()) {
            if !self.expressions.contains_key(name) {
                self.expressions.insert(name.clone(), (0..frame).map(|earlier| own(name, earlier)).collect());
            }
        }
        for (name, weights) in &mut self.expressions {
            let weight = replaced.get(name).copied().unwrap_or_else(|| own(name, frame));
            weights.push(added.get(name).map_or(weight, |more| (weight + more).clamp(0.0, 1.0)));
        }
    }

    pub fn write(self, actor: &mut Actor) {
        actor.root = self.roots.into_iter().collect();
        for (node, channels) in self.nodes {
            let mut motion = actor.nodes.remove(&node).unwrap_or_default();
            motion.translation = channels.translation.track().or(motion.translation);
            motion.rotation = channels.rotation.track().or(motion.rotation);
            motion.scale = channels.scale.track().or(motion.scale);
            actor.nodes.extend((motion != Default::default()).then_some((node, motion)));
        }
        actor
            .expressions
            .extend(self.expressions.into_iter().map(|(name, weights)| (name, weights.into_iter().collect())));
    }
}

/// The weight that an actor's own track, or else its clip, gives an expression.
pub(super) fn own_weight(actor: &Actor, name: &str, frame: u32, time: f64) -> f64 {
    let of_clip = || actor.clip.as_ref()?.weight(name, time);
    actor.expressions.get(name).map(|track| *track.at(frame)).or_else(of_clip).unwrap_or(0.0)
}
