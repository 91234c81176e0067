//! One frame of an avatar's devices: every layer over the base pose, lowest priority first.

use super::log::{Log, VmcLog};
use super::{Devices, Layer, as_facing, shifted};
use crate::avatar::rig::{Pose, Transform};
use crate::base::error::{Result, Warning};
use crate::base::fault::{Fault, Faults};
use crate::input::ik::{ArmIk, Side};
use crate::input::skeleton::Skeleton;
use crate::input::viseme::{self, VISEMES};
use crate::input::vmc::{self, Fate};
use crate::sim::plan::Actor;
use glam::DVec3;
use std::collections::{BTreeMap, BTreeSet};

/// What the devices make of one frame.
pub(super) struct DeviceFrame {
    pub root: Transform,
    pub pose: Pose,
    /// Expression weights that take the place of the actor's own.
    pub replaced: BTreeMap<String, f64>,
    /// Those that are then added.
    pub added: BTreeMap<String, f64>,
}

#[derive(Clone, Copy)]
enum Contribution<'a> {
    Vmc,
    Ik,
    Scripted(&'a Layer),
}

pub(super) struct Compositor<'a> {
    devices: &'a Devices,
    actor: &'a Actor,
    skeleton: &'a Skeleton<'a>,
    faults: &'a Faults,
    stages: Vec<Contribution<'a>>,
    vmc: Option<(vmc::VmcDriver<'a>, VmcLog)>,
    ik: ArmIk<'a>,
    speech: Option<viseme::VisemeDriver<'a>>,
    targets: [Vec<Option<DVec3>>; 2],
    /// Whether the sender has moved the mouth since it was last stale.
    mouth_tracked: bool,
    /// For [`Fault::LayerFreezesOnRelease`]: each node's transform when a layer last moved it.
    frozen: BTreeMap<usize, Transform>,
}

impl<'a> Compositor<'a> {
    pub fn new(devices: &'a Devices, actor: &'a Actor, skeleton: &'a Skeleton<'a>, faults: &'a Faults) -> Result<Self> {
        let mut stages = vec![(vmc::VmcDriver::PRIORITY, Contribution::Vmc), (ArmIk::PRIORITY, Contribution::Ik)];
        stages.extend(devices.layers.iter().map(|layer| (layer.priority, Contribution::Scripted(layer))));
        stages.sort_by_key(|&(priority, _)| priority);
        let speech = devices.speech.as_ref().map(|(audio, options)| viseme::VisemeDriver::new(audio, options, faults));
        Ok(Self {
            devices,
            actor,
            skeleton,
            faults,
            stages: stages.into_iter().map(|(_, stage)| stage).collect(),
            vmc: devices
                .vmc
                .as_ref()
                .map(|(_, options)| (vmc::VmcDriver::new(skeleton, options, faults), VmcLog::default())),
            ik: ArmIk::new(skeleton, faults),
            speech: speech.transpose().map_err(|error| error.within("speech"))?,
            targets: Default::default(),
            mouth_tracked: false,
            frozen: BTreeMap::new(),
        })
    }

    /// `shift` is how far the root has been teleported. Nothing of the last frame's pose is kept.
    pub fn frame(&mut self, frame: u32, time: f64, shift: DVec3, base: &Pose) -> DeviceFrame {
        let fresh = self.receive(frame, time);
        let (root, replaced) = (self.root(frame), self.weights(time, fresh));
        let (mut pose, mut added) = (base.clone(), BTreeMap::new());
        for index in 0..self.stages.len() {
            match self.stages[index] {
                Contribution::Vmc => self.vmc.iter().for_each(|(driver, _)| driver.apply(&mut pose)),
                Contribution::Ik => self.reach(frame, shifted(root, shift), &mut pose),
                Contribution::Scripted(Layer { mode, poses, .. }) => {
                    let layer = poses.at(frame);
                    layer.apply(*mode, self.skeleton, &mut pose);
                    for (name, weight) in &layer.expressions {
                        *added.entry(name.clone()).or_default() += weight * layer.share(*mode);
                    }
                }
            }
        }
        if self.faults.has(Fault::LayerFreezesOnRelease) {
            self.frozen.extend(pose.iter().copied().enumerate().filter(|(node, local)| *local != base[*node]));
            self.frozen.iter().for_each(|(&node, &local)| pose[node] = local);
        }
        DeviceFrame { root, pose, replaced, added }
    }

    /// Delivers the datagrams that have arrived by `time`, and says whether the sender is fresh.
    fn receive(&mut self, frame: u32, time: f64) -> bool {
        let (Some((driver, log)), Some((stream, _))) = (&mut self.vmc, &self.devices.vmc) else { return false };
        let waiting = &stream.datagrams()[driver.counts.datagrams as usize..];
        let commits = driver.commits;
        for datagram in waiting.iter().take_while(|datagram| datagram.has_arrived(time)) {
            driver.receive(datagram.time, &datagram.bytes);
        }
        let fresh = driver.tick(time);
        let held = driver.commits == commits && driver.counts.of(Fate::Uncommitted) > 0;
        log.note_frame(frame, fresh, held, &driver.counts);
        fresh
    }

    /// The sender's root within the actor's own.
    fn root(&self, frame: u32) -> Transform {
        let own = *self.actor.root.at(frame);
        let Some(sent) = self.vmc.as_ref().and_then(|(driver, _)| driver.root()) else { return own };
        let sent = as_facing(self.actor, self.skeleton, sent);
        let translation = own.matrix().transform_point3(sent.translation);
        Transform { translation, rotation: own.rotation * sent.rotation, scale: own.scale * sent.scale }
    }

    /// A tracked mouth comes before the microphone. Zeros alone do not make one: senders send them for every expression.
    fn weights(&mut self, time: f64, fresh: bool) -> BTreeMap<String, f64> {
        let mut weights = self.vmc.as_ref().map(|(driver, _)| driver.weights().clone()).unwrap_or_default();
        let is_mouth = |name: &str| VISEMES.contains(&name) || name.eq_ignore_ascii_case("jawOpen");
        self.mouth_tracked =
            fresh && (self.mouth_tracked || weights.iter().any(|(name, &open)| open > 0.0 && is_mouth(name)));
        if let Some(heard) = self.speech.as_mut().map(|speech| speech.update(time)).filter(|_| !self.mouth_tracked) {
            weights.extend(VISEMES.map(String::from).into_iter().zip(heard));
        }
        weights
    }

    fn reach(&mut self, frame: u32, root: Transform, pose: &mut Pose) {
        let Some(hands) = &self.devices.ik else { return };
        let (goals, weight) = (hands.goals.each_ref().map(|goal| *goal.at(frame)), *hands.weight.at(frame));
        self.ik.apply(&(root.matrix() * self.actor.facing()), &goals, weight, pose);
        for (targets, goal) in self.targets.iter_mut().zip(goals) {
            targets.push(goal.target.filter(|_| goal.weight >= 1.0 && weight >= 1.0));
        }
    }

    pub fn finish(self, actor: usize) -> Log {
        let mut warnings = self.missing_bones();
        warnings.extend(self.speech.iter().flat_map(viseme::VisemeDriver::warnings));
        let vmc = self.vmc.zip(self.devices.vmc.as_ref());
        let vmc = vmc.map(|((driver, log), (stream, _))| log.finish(driver, stream, self.skeleton.rig, &mut warnings));
        let audio = self.devices.speech.as_ref().map(|(audio, _)| audio.clone());
        Log { actor, vmc, targets: self.targets, audio, warnings }
    }

    fn missing_bones(&self) -> Vec<Warning> {
        let poses = self.devices.layers.iter().flat_map(|layer| layer.poses.values());
        let layered: BTreeSet<_> = poses.flat_map(|pose| &pose.bones).map(|&(bone, _)| bone).collect();
        let absent = layered.into_iter().filter(|&bone| self.skeleton.node(bone).is_none());
        let mut warnings: Vec<_> = absent
            .map(|bone| Warning::new("layers", format!("the avatar has no {}, which is skipped", bone.name())))
            .collect();
        for (side, goals) in Side::BOTH.into_iter().zip(self.devices.ik.iter().flat_map(|hands| &hands.goals)) {
            let hand = side.arm()[2].name();
            if !self.ik.has_arm(side)
                && goals.values().iter().any(|goal| goal.target.is_some() || goal.rotation.is_some())
            {
                warnings.push(Warning::new(
                    "ik",
                    format!("the avatar has no whole arm for {hand}, so its target is skipped"),
                ));
            }
            if !self.ik.has_fingers(side) && goals.values().iter().any(|goal| goal.curl != Default::default()) {
                warnings
                    .push(Warning::new("ik", format!("the avatar has no fingers on {hand}, so its curl is skipped")));
            }
        }
        warnings
    }
}
