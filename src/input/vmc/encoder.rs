//! A pose as the datagrams that a performer sends.

use super::{Message, Placement, Rotations, SenderStatus, names, osc};
use crate::avatar::rig::{HumanBone, Transform};
use crate::base::fault::{Fault, Faults};
use crate::input::skeleton::Skeleton;
use glam::DVec3;
use std::collections::BTreeMap;

/// Which names preset expressions are sent under.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PresetNames {
    /// `Joy`, `A`, `Blink_L`: the ones that every receiver knows.
    #[default]
    Vrm0,
    /// `happy`, `aa`, `blinkLeft`.
    Vrm1,
}

impl PresetNames {
    /// What scripts and flags call each.
    pub const NAMED: [(&str, Self); 2] = [("0.x", Self::Vrm0), ("1.0", Self::Vrm1)];
}

/// How an [`Encoder`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EncoderOptions {
    /// What a bone's rotation means.
    pub rotations: Rotations,
    /// The names of preset expressions.
    pub names: PresetNames,
    /// The size of the largest datagram. The default passes an Ethernet link or a tunnel unfragmented.
    pub max_bytes: usize,
}

impl Default for EncoderOptions {
    fn default() -> Self {
        Self { rotations: Rotations::default(), names: PresetNames::default(), max_bytes: 1200 }
    }
}

/// Encodes one avatar, frame after frame.
#[derive(Debug)]
pub struct Encoder<'a> {
    skeleton: &'a Skeleton<'a>,
    options: EncoderOptions,
    faults: &'a Faults,
    /// Every expression sent so far: a receiver keeps showing a weight until it is sent a zero.
    weights: BTreeMap<String, f64>,
}

impl<'a> Encoder<'a> {
    /// An encoder that has sent nothing.
    pub fn new(skeleton: &'a Skeleton<'a>, options: EncoderOptions, faults: &'a Faults) -> Self {
        Self { skeleton, options, faults, weights: BTreeMap::new() }
    }

    /// The datagrams of one frame, with `Apply` last. `root` places an avatar that faces +Z.
    pub fn frame(
        &mut self,
        time: f64,
        root: &Transform,
        pose: &[Transform],
        weights: &BTreeMap<String, f64>,
    ) -> Vec<Vec<u8>> {
        self.weights.values_mut().for_each(|weight| *weight = 0.0);
        self.weights.extend(weights.clone());
        let status = SenderStatus { loaded: true, calibration: Some(3), mode: Some(0), tracking: Some(true) };
        let mut messages = vec![Message::Status(status), Message::Time(time)];
        if !self.faults.has(Fault::VmcEncoderNoRoot) {
            messages
                .push(Message::Root(Placement { position: root.translation, rotation: root.rotation }.flip_x(), None));
        }
        messages.extend(HumanBone::ALL.iter().filter_map(|&bone| self.bone(bone, pose)));
        messages.extend(self.weights.iter().filter_map(|(name, &weight)| self.value(name, weight)));
        messages.push(Message::Apply);
        let max_bytes = if self.faults.has(Fault::VmcEncoderOneDatagram) { usize::MAX } else { self.options.max_bytes };
        osc::pack(&messages.iter().map(Message::bytes).collect::<Vec<_>>(), max_bytes)
    }

    /// Some receivers apply every bone's position, so each gets its real one.
    fn bone(&self, bone: HumanBone, pose: &[Transform]) -> Option<Message> {
        let (humanoid, local) = (&self.skeleton.humanoid, pose[self.skeleton.node(bone)?]);
        let raw = self.options.rotations == Rotations::Raw;
        let rotation = if raw { humanoid.turn(local.rotation) } else { humanoid.rotation(pose, bone)? };
        let position = match bone {
            HumanBone::Hips => self.skeleton.offset(pose, bone)?,
            _ if self.faults.has(Fault::VmcEncoderZeroPositions) => DVec3::ZERO,
            _ if raw => humanoid.turn_point(local.translation),
            _ => self.skeleton.offset(pose, bone)?,
        };
        Some(Message::Bone(names::wire_bone(bone), Placement { position, rotation }.flip_x()))
    }

    fn value(&self, name: &str, weight: f64) -> Option<Message> {
        let old = self.options.names == PresetNames::Vrm0 && !self.faults.has(Fault::VmcEncoderNewNames);
        let sent = weight != 0.0 || !self.faults.has(Fault::VmcEncoderOmitsZeros);
        sent.then(|| Message::Value(if old { names::old_expression(name) } else { name }.into(), weight))
    }
}
