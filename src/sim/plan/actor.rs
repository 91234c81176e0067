//! An avatar in a run, and how it is posed on each frame.

use super::{Clock, Track};
use crate::avatar::rig::{ConstraintOrder, HALF_TURN, Hierarchy, Pose, Rig, Transform, Version};
use crate::base::error::{Error, Result};
use crate::input::clip::Clip;
use crate::input::normalised::Normalised;
use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A rig and its motion. Devices (VMC, IK, audio) are sampled into `root`, `nodes` and `expressions`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Actor {
    /// Prefixes its labels when a plan has several actors.
    pub name: String,
    /// The avatar.
    pub rig: Arc<Rig>,
    /// Leaves a 0.x avatar facing -Z instead of turning it to +Z.
    pub keep_facing: bool,
    /// An extra parent above the top-level nodes.
    pub root: Track<Transform>,
    /// Applied to the bind pose.
    pub clip: Option<ClipPlay>,
    /// Applied over the clip, by node index. Constraints come after.
    pub nodes: BTreeMap<usize, NodeMotion>,
    /// Expression weights, by VRM 1.0 name. They replace the clip's, and are only recorded.
    pub expressions: BTreeMap<String, Track<f64>>,
    /// The character velocity that `particle` is told.
    pub velocity: Velocity,
    /// An external force on all its joints, in the world, and in the units of gravity power.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub force: Option<Track<DVec3>>,
    /// The actors whose colliders act on all of this one's chains.
    pub collides_with: Vec<usize>,
}

/// A clip and how it is played.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClipPlay {
    /// The motion.
    pub clip: Arc<Clip>,
    /// Clip seconds for each second of the run.
    pub speed: f64,
    /// The clip's time on frame 0.
    pub start: f64,
    /// Whether it repeats, or holds its last pose.
    pub looped: bool,
}

impl ClipPlay {
    /// Loops `clip` from its start at its own speed.
    pub fn new(clip: impl Into<Arc<Clip>>) -> Self {
        Self { clip: clip.into(), speed: 1.0, start: 0.0, looped: true }
    }

    /// The weight that it gives an expression at the run's `time`, if it has that one.
    pub(crate) fn weight(&self, name: &str, time: f64) -> Option<f64> {
        self.clip.expressions.get(name)?.sample(self.clip_time(time), |a, b, share| a + (b - a) * share)
    }

    /// The clip's time at the run's `time`.
    pub fn clip_time(&self, time: f64) -> f64 {
        let played = self.start + self.speed * time;
        if self.looped && self.clip.duration > 0.0 { played.rem_euclid(self.clip.duration) } else { played }
    }
}

/// Replaces parts of a node's local transform.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NodeMotion {
    /// In the parent's frame.
    pub translation: Option<Track<DVec3>>,
    /// Overridden on a spring joint, whose rotation the solver writes.
    pub rotation: Option<Track<DQuat>>,
    /// Per axis.
    pub scale: Option<Track<DVec3>>,
}

/// Where the character velocity comes from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Velocity {
    /// None is passed.
    #[default]
    Unset,
    /// The root's movement in each step, over the step's length.
    Root,
    /// In metres a second.
    Given(Track<DVec3>),
}

impl Velocity {
    /// Its value on `frame`, for an actor whose root moves as `root`.
    pub(crate) fn on(&self, root: &Track<Transform>, clock: &Clock, frame: u32) -> DVec3 {
        match (self, clock.step_length(frame)) {
            (Self::Given(track), _) => *track.at(frame),
            (Self::Root, seconds) if seconds > 0.0 => {
                (root.at(frame).translation - root.at(frame - 1).translation) / seconds
            }
            _ => DVec3::ZERO,
        }
    }
}

impl Actor {
    /// `rig` standing still at the origin.
    pub fn new(rig: impl Into<Arc<Rig>>) -> Self {
        Self {
            name: "avatar".into(),
            rig: rig.into(),
            keep_facing: false,
            root: Track::default(),
            clip: None,
            nodes: BTreeMap::new(),
            expressions: BTreeMap::new(),
            velocity: Velocity::Unset,
            force: None,
            collides_with: Vec::new(),
        }
    }

    /// Its character velocity on `frame`.
    pub fn velocity_on(&self, clock: &Clock, frame: u32) -> DVec3 {
        self.velocity.on(&self.root, clock, frame)
    }

    /// The half turn, below the root, that makes a 0.x avatar face +Z; identity for any other.
    pub fn facing(&self) -> DAffine3 {
        DAffine3::from_scale(if self.is_turned() { HALF_TURN } else { DVec3::ONE })
    }

    /// Whether it has that half turn.
    pub(crate) fn is_turned(&self) -> bool {
        self.rig.version == Version::Vrm0 && !self.keep_facing
    }
}

/// Poses an actor, frame by frame. Springs play no part.
#[derive(Clone, Debug)]
pub struct Poser<'a> {
    actor: Cow<'a, Actor>,
    rest: Pose,
    /// The order of the rig's nodes.
    pub hierarchy: Hierarchy,
    /// The rig's humanoid.
    pub humanoid: Normalised,
    /// The rig's constraints.
    pub constraints: ConstraintOrder,
}

impl<'a> Poser<'a> {
    /// Prepares to pose `actor`.
    pub fn new(actor: &'a Actor) -> Result<Self> {
        Self::of(Cow::Borrowed(actor))
    }

    /// As [`Poser::new`], for an actor that it may own.
    pub fn of(actor: Cow<'a, Actor>) -> Result<Self> {
        let rig = &actor.rig;
        if actor.clip.is_some() && rig.humanoid.is_empty() {
            return Err(Error::input("clip", "a clip needs an avatar with a humanoid"));
        }
        let (hierarchy, humanoid) = (Hierarchy::new(rig)?, Normalised::new(rig)?);
        Ok(Self { hierarchy, humanoid, constraints: ConstraintOrder::new(rig), rest: rig.rest_pose(), actor })
    }

    /// The bind pose under the clip and the node tracks, before constraints.
    pub fn animated(&self, frame: u32, time: f64) -> Pose {
        let mut pose = self.rest.clone();
        if let Some(play) = &self.actor.clip {
            play.clip.apply(play.clip_time(time), &self.humanoid, &mut pose);
        }
        for (&node, motion) in &self.actor.nodes {
            let local = &mut pose[node];
            local.translation = motion.translation.as_ref().map_or(local.translation, |track| *track.at(frame));
            local.rotation = motion.rotation.as_ref().map_or(local.rotation, |track| *track.at(frame));
            local.scale = motion.scale.as_ref().map_or(local.scale, |track| *track.at(frame));
        }
        pose
    }

    /// The pose that the springs see.
    pub fn pose(&self, frame: u32, time: f64) -> Pose {
        let mut pose = self.animated(frame, time);
        self.constraints.apply(&self.actor.rig, &mut pose);
        pose
    }
}
