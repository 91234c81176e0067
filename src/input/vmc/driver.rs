//! Keeps the latest value of everything that a sender says, and poses an avatar with it once a tick.

use super::osc::{self, Decoded};
use super::{Counts, Fate, Message, Placement, Rotations, SenderStatus, StreamOrigin, names};
use crate::avatar::rig::{HumanBone, Transform};
use crate::base::fault::{Fault, Faults};
use crate::input::skeleton::Skeleton;
use glam::{DQuat, DVec3};
use std::collections::BTreeMap;

/// Which bones take the positions that are sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Positions {
    /// No bone; the root still moves.
    None,
    /// The hips alone, so the avatar keeps its proportions.
    #[default]
    Hips,
    /// Every bone.
    All,
}

/// What an avatar does while its sender is silent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WhenStale {
    /// It keeps its last pose and expressions.
    #[default]
    Hold,
    /// Its bones and expressions go back to the layers below. The root stays.
    Release,
}

/// How a [`VmcDriver`] reads a stream.
#[derive(Clone, Debug, PartialEq)]
pub struct VmcOptions {
    /// What a bone's rotation means.
    pub rotations: Rotations,
    /// Whether that was assumed, and not chosen by the user.
    pub rotations_assumed: bool,
    /// Which bones take positions.
    pub positions: Positions,
    /// The age in seconds past which the last bone, root or `Apply` is stale; infinite for never.
    pub stale_after: f64,
    /// What happens then.
    pub when_stale: WhenStale,
    /// Whether the root's V2.1 scale and offset are used.
    pub mixed_reality: bool,
    /// Custom expressions to record, besides the avatar's own.
    pub expressions: Vec<String>,
}

impl Default for VmcOptions {
    fn default() -> Self {
        Self {
            rotations: Rotations::default(),
            rotations_assumed: false,
            positions: Positions::default(),
            stale_after: 0.5,
            when_stale: WhenStale::default(),
            mixed_reality: false,
            expressions: Vec::new(),
        }
    }
}

/// In the axes of an avatar that faces +Z, with VRM 1.0 names.
#[derive(Clone, Debug, Default)]
struct Tracked {
    root: Option<Transform>,
    bones: BTreeMap<HumanBone, Placement>,
    weights: BTreeMap<String, f64>,
}

/// A receiver's state. Time is passed in, never read from a clock.
#[derive(Debug)]
pub struct VmcDriver<'a> {
    skeleton: &'a Skeleton<'a>,
    options: &'a VmcOptions,
    faults: &'a Faults,
    custom: Vec<String>,
    pending: BTreeMap<String, f64>,
    latest: Tracked,
    shown: Tracked,
    refreshed: Option<f64>,
    /// The last `OK`.
    pub status: Option<SenderStatus>,
    /// The last `T`.
    pub sender_time: Option<f64>,
    /// How many `Apply`s there have been.
    pub commits: u64,
    /// What became of the input so far.
    pub counts: Counts,
}

impl<'a> VmcDriver<'a> {
    /// Its place among the pose layers: it replaces the clip, and lies below scripted layers and IK.
    pub const PRIORITY: i32 = -10;

    /// A driver that has heard nothing.
    pub fn new(skeleton: &'a Skeleton<'a>, options: &'a VmcOptions, faults: &'a Faults) -> Self {
        Self {
            skeleton,
            options,
            faults,
            custom: [skeleton.rig.expressions.as_slice(), &options.expressions].concat(),
            pending: BTreeMap::new(),
            latest: Tracked::default(),
            shown: Tracked::default(),
            refreshed: None,
            status: None,
            sender_time: None,
            commits: 0,
            counts: Counts::default(),
        }
    }

    /// Takes a datagram that arrived at `time`.
    pub fn receive(&mut self, time: f64, datagram: &[u8]) {
        let decoded = match self.faults.has(Fault::VmcTruncatedBundleApplied) {
            true => Ok(osc::decode_until_damage(datagram)),
            false => osc::decode(datagram),
        };
        for decoded in self.counts.arrive(decoded) {
            let (outcome, name) = self.act(time, decoded);
            if !(outcome.is_refusal() && self.faults.has(Fault::VmcRefusalsUncounted)) {
                self.counts.note(outcome, &name);
            }
        }
    }

    /// Shows the latest values unless they are stale at `time`, and says whether they were fresh.
    pub fn tick(&mut self, time: f64) -> bool {
        let fresh = self.refreshed.is_some_and(|refreshed| time - refreshed <= self.options.stale_after);
        if fresh {
            self.shown.clone_from(&self.latest);
        } else if self.options.when_stale == WhenStale::Release {
            self.shown = Tracked { root: self.shown.root, ..Tracked::default() };
        }
        fresh
    }

    /// The model's placement, once one has been shown.
    pub fn root(&self) -> Option<Transform> {
        self.shown.root.filter(|_| !self.faults.has(Fault::VmcRootIgnored))
    }

    /// The expression weights that are shown, by VRM 1.0 name.
    pub fn weights(&self) -> &BTreeMap<String, f64> {
        &self.shown.weights
    }

    /// Says what the rotations of a stream from `origin` were assumed to mean, if that matters to the avatar.
    pub fn assumption(&self, origin: StreamOrigin) -> Option<String> {
        let taken = self.options.rotations;
        let why = origin.doubt(taken).filter(|_| self.options.rotations_assumed)?;
        let (bone, degrees) = Rotations::differ_on(self.skeleton.rig, |bone| self.latest.bones.contains_key(&bone))?;
        let (meaning, other) = match taken {
            Rotations::Raw => ("raw, those of this avatar's original bones", Rotations::Normalised),
            Rotations::Normalised => ("normalised, as changes from the T-pose", Rotations::Raw),
        };
        Some(format!(
            "rotations are assumed to be {meaning}, {why}. That matters, as its {} rests turned by {degrees:.0} degrees; \
             if the pose is wrong, give `--rotations {other}`, or `rotations = \"{other}\"` in a script",
            bone.name(),
            other = other.name()
        ))
    }

    /// Writes the bones that are shown over `pose`.
    pub fn apply(&self, pose: &mut [Transform]) {
        let (skeleton, raw) = (self.skeleton, self.options.rotations == Rotations::Raw);
        for (&bone, &node) in &skeleton.rig.humanoid {
            let (sent, inherited) = (self.shown.bones.get(&bone), self.absent_parents(bone));
            let unsent = inherited.filter(|_| !raw).map(|_| DQuat::IDENTITY);
            if let Some(own) = sent.map(|sent| sent.rotation).or(unsent) {
                let rotation = inherited.unwrap_or_default() * own;
                match raw {
                    true => pose[node].rotation = skeleton.humanoid.turn(rotation),
                    false => skeleton.humanoid.set_rotation(pose, bone, rotation),
                }
            }
            if let Some(sent) = sent.filter(|_| self.takes_position(bone)) {
                let local = if bone == HumanBone::Hips { self.faults.has(Fault::VmcHipsInParentSpace) } else { raw };
                match local {
                    true => pose[node].translation = skeleton.humanoid.turn_point(sent.position),
                    false => skeleton.set_offset(pose, bone, sent.position),
                }
            }
        }
    }

    fn takes_position(&self, bone: HumanBone) -> bool {
        match self.options.positions {
            Positions::None => false,
            Positions::Hips => bone == HumanBone::Hips || self.faults.has(Fault::VmcEveryPositionApplied),
            Positions::All => true,
        }
    }

    /// The rotation of the bones just above `bone` that the avatar lacks. It takes that over, to keep its direction.
    fn absent_parents(&self, bone: HumanBone) -> Option<DQuat> {
        let absent = self.absent_above(bone).filter(|_| !self.faults.has(Fault::VmcAbsentBoneDropped));
        absent.filter_map(|above| Some(self.shown.bones.get(&above)?.rotation)).reduce(|below, above| above * below)
    }

    fn absent_above(&self, bone: HumanBone) -> impl Iterator<Item = HumanBone> {
        let above = std::iter::successors(bone.parent(), |above| above.parent());
        above.take_while(|&above| self.skeleton.node(above).is_none())
    }

    /// What became of a message, and the name to list it under.
    fn act(&mut self, time: f64, decoded: Decoded) -> (Fate, String) {
        match Message::parse(&decoded) {
            Err(outcome) => return (outcome, decoded.address),
            Ok(message) if !message.is_usable() && !self.faults.has(Fault::VmcNonFiniteAccepted) => {
                return (Fate::NonFinite, decoded.address);
            }
            Ok(Message::Status(status)) => self.status = Some(status),
            Ok(Message::Time(seconds)) => self.sender_time = Some(seconds),
            Ok(Message::Root(at, extension)) => match self.placed(at, extension) {
                Some(root) => (self.latest.root, self.refreshed) = (Some(root), Some(time)),
                None => return (Fate::NonFinite, decoded.address),
            },
            Ok(Message::Bone(name, at)) => return self.move_bone(time, name, at),
            Ok(Message::Value(name, value)) => return self.hold_value(name, value),
            Ok(Message::Apply) => self.commit(time),
        }
        (Fate::Applied, String::new())
    }

    fn converted(&self, sent: Placement) -> Placement {
        let flipped = if self.faults.has(Fault::VmcWrongFlip) { sent.flip_z() } else { sent.flip_x() };
        Placement { rotation: flipped.rotation.normalize(), ..flipped }
    }

    /// `None` for a scale of zero.
    fn placed(&self, sent: Placement, extension: Option<[DVec3; 2]>) -> Option<Transform> {
        let [scale, offset] = extension.filter(|_| self.options.mixed_reality).unwrap_or([DVec3::ONE, DVec3::ZERO]);
        let at = self.converted(Placement { position: (sent.position - offset) / scale, ..sent });
        let scale = Some(scale.recip()).filter(|scale| scale.is_finite())?;
        Some(Transform { translation: at.position, rotation: at.rotation, scale })
    }

    fn move_bone(&mut self, time: f64, name: String, sent: Placement) -> (Fate, String) {
        let unshifted = self.faults.has(Fault::VmcNoThumbShift).then(|| HumanBone::from_name(&name)).flatten();
        let Some(bone) = unshifted.or_else(|| HumanBone::from_old_name(&name)) else {
            return (names::not_a_bone(&name), name);
        };
        self.latest.bones.insert(bone, self.converted(sent));
        self.refreshed = Some(time);
        let takes_over = |&below: &HumanBone| self.absent_above(below).any(|above| above == bone);
        let shows = self.skeleton.node(bone).is_some() || self.skeleton.rig.humanoid.keys().any(takes_over);
        if shows { (Fate::Applied, String::new()) } else { (Fate::AbsentBone, name) }
    }

    fn hold_value(&mut self, sent: String, value: f64) -> (Fate, String) {
        let Some(name) = names::expression(&sent, &self.custom, !self.faults.has(Fault::VmcOldNamesUnmatched)) else {
            return (Fate::UnmatchedExpression, sent);
        };
        let at_once = self.faults.has(Fault::VmcValWithoutApply);
        let weights = if at_once { &mut self.latest.weights } else { &mut self.pending };
        weights.insert(name.into(), value.clamp(0.0, 1.0));
        (Fate::Uncommitted, sent)
    }

    /// Names that were not mentioned since the last `Apply` keep their weights.
    fn commit(&mut self, time: f64) {
        if self.faults.has(Fault::VmcApplyReplaces) {
            self.latest.weights.clone_from(&self.shown.weights);
        }
        self.latest.weights.append(&mut self.pending);
        self.counts.commit();
        self.commits += 1;
        self.refreshed = Some(time);
    }
}
