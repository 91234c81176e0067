//! An avatar in a run, and how it is posed on each frame.

use super::{Clock, NodeMotion, Track, Velocity};
use crate::base::error::Result;
use crate::front::mirror::{Mirror, frozen, shared};
use crate::front::rig::{ConstraintOrder, Hierarchy, Pose, Rig, Transform};
use crate::input::clip::Clip;
use crate::input::normalised::Normalised;
use crate::sim::plan as inner;
use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

shared!(Arc<Clip>);

frozen! {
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
        /// The actors whose colliders act on all of this one's chains.
        pub collides_with: Vec<usize>,
    }
    from |_| inner::Actor::new(crate::avatar::rig::Rig::default());
}

impl Actor {
    /// `rig` standing still at the origin.
    pub fn new(rig: impl Into<Arc<Rig>>) -> Self {
        Self { rig: rig.into(), ..Self::known(&inner::Actor::new(crate::avatar::rig::Rig::default())) }
    }

    /// Its character velocity on `frame`.
    pub fn velocity_on(&self, clock: &Clock, frame: u32) -> DVec3 {
        self.velocity.on(&self.root, clock, frame)
    }

    /// The half turn, below the root, that makes a 0.x avatar face +Z; identity for any other.
    pub fn facing(&self) -> DAffine3 {
        let rig = crate::avatar::rig::Rig { version: self.rig.version, ..Default::default() };
        inner::Actor { keep_facing: self.keep_facing, ..inner::Actor::new(rig) }.facing()
    }
}

frozen! {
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
    from |it| inner::ClipPlay::new(it.clip.clone());
}

impl ClipPlay {
    /// Loops `clip` from its start at its own speed.
    pub fn new(clip: impl Into<Arc<Clip>>) -> Self {
        Self::known(&inner::ClipPlay::new(clip))
    }

    /// The clip's time at the run's `time`.
    pub fn clip_time(&self, time: f64) -> f64 {
        self.inward().clip_time(time)
    }
}

/// Poses an actor, frame by frame. Springs play no part.
#[derive(Clone, Debug)]
pub struct Poser<'a> {
    inner: inner::Poser<'a>,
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
        let inner = inner::Poser::of(std::borrow::Cow::Owned(actor.inward()))?;
        let (hierarchy, humanoid) = (Hierarchy(inner.hierarchy.clone()), inner.humanoid.clone());
        Ok(Self { hierarchy, humanoid, constraints: ConstraintOrder::around(inner.constraints.clone()), inner })
    }

    /// The bind pose under the clip and the node tracks, before constraints.
    pub fn animated(&self, frame: u32, time: f64) -> Pose {
        self.inner.animated(frame, time)
    }

    /// The pose that the springs see.
    pub fn pose(&self, frame: u32, time: f64) -> Pose {
        self.inner.pose(frame, time)
    }
}
