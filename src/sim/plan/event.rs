//! Things that happen on one frame.

use crate::avatar::rig::JointParams;
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// An action, taken before the step that leads to `frame`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// The first frame that shows it.
    pub frame: u32,
    /// What happens.
    pub action: Action,
}

impl Event {
    /// `action` on `frame`.
    pub fn new(frame: u32, action: Action) -> Self {
        Self { frame, action }
    }
}

/// What an event does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// Shifts an actor's root from this frame on. It is no part of the character velocity, and resets nothing.
    Teleport {
        /// Index into the plan's actors.
        actor: usize,
        /// In metres.
        by: DVec3,
    },
    /// Puts the springs at rest in the rigid-follow pose, in place of this frame's step.
    Reset {
        /// One actor, or all.
        actor: Option<usize>,
    },
    /// Stops the springs, which ride along with the pose and keep their velocity.
    Pause {
        /// How many frames take no step, this one included.
        frames: u32,
    },
    /// Takes unrecorded steps with the pose held, before this frame is recorded.
    WarmUp {
        /// Steps under `vrm`, substeps under `particle`.
        steps: u32,
        /// Takes them before this frame is posed: in the last frame's pose or, on frame 0, the bind pose at the origin.
        before_pose: bool,
    },
    /// Changes the settings of some joints from this frame on.
    SetJoints {
        /// Index into the plan's actors.
        actor: usize,
        /// The joints' nodes.
        nodes: Vec<usize>,
        /// The new values.
        change: JointChange,
    },
    /// Changes `particle`'s substep rate from this frame on.
    SetRate {
        /// Substeps a second.
        hz: f64,
    },
    /// Adds or removes a collider from this frame on.
    SetCollider {
        /// Which one.
        collider: ColliderId,
        /// Whether it acts.
        enabled: bool,
    },
}

impl Action {
    /// What a plot calls it.
    pub fn label(&self) -> &'static str {
        match self {
            Self::Teleport { .. } => "teleport",
            Self::Reset { .. } => "reset",
            Self::Pause { .. } => "pause",
            Self::WarmUp { .. } => "warm-up",
            Self::SetJoints { .. } => "joints changed",
            Self::SetRate { .. } => "rate changed",
            Self::SetCollider { enabled: true, .. } => "collider added",
            Self::SetCollider { enabled: false, .. } => "collider removed",
        }
    }
}

/// A collider of the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColliderId {
    /// One of an avatar's own.
    Own {
        /// Index into the plan's actors.
        actor: usize,
        /// Index into that rig's colliders.
        collider: usize,
    },
    /// Index into the plan's scene colliders.
    Scene(usize),
}

/// New values for some of a joint's settings; see [`JointParams`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "the fields are those of `JointParams`")]
pub struct JointChange {
    pub stiffness: Option<f64>,
    pub drag: Option<f64>,
    pub gravity: Option<f64>,
    pub gravity_direction: Option<DVec3>,
    pub radius: Option<f64>,
}

impl JointChange {
    /// `params` with these values in place of its own.
    pub fn applied_to(&self, params: JointParams) -> JointParams {
        JointParams {
            stiffness: self.stiffness.unwrap_or(params.stiffness),
            drag: self.drag.unwrap_or(params.drag),
            gravity: self.gravity.unwrap_or(params.gravity),
            gravity_direction: self.gravity_direction.unwrap_or(params.gravity_direction),
            radius: self.radius.unwrap_or(params.radius),
        }
    }
}
