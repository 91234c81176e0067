//! A parameter of a sweep: what it changes, and the values that it takes.

use crate::avatar::rig::{JointParams, LimitRange};
use crate::sim::plan::{ColliderId, Model, NodeId};
use serde::Serialize;
use std::collections::BTreeSet;

/// One parameter.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Axis {
    /// Names its column, and seeds its random values.
    pub name: String,
    /// What it changes.
    pub target: Target,
    /// Whether its value multiplies what was authored, or replaces it.
    pub scale: bool,
    /// What it takes.
    pub values: Values,
}

/// What a parameter changes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Target {
    /// A setting of the joints on these nodes.
    Joints(JointSetting, BTreeSet<NodeId>),
    /// An angle, in degrees, of the limits that the joints on these nodes have.
    Limit(LimitAngle, BTreeSet<NodeId>),
    /// The radius of these colliders.
    ColliderRadius(BTreeSet<ColliderId>),
    /// How far these colliders are moved along one axis of the frame that they are given in.
    ColliderShift(usize, BTreeSet<ColliderId>),
    /// Frames a second. The run keeps its length in seconds.
    FrameRate,
    /// The model, by its place among [`Model::all`].
    Model,
    /// The character velocity's length.
    Velocity,
    /// The external force's strength.
    Force,
    /// The wind's amplitude.
    Wind,
    /// How much faster the motion plays.
    Speed,
    /// How much larger the motion is, about its first pose.
    Amplitude,
}

/// A joint's numeric settings, in the order of their gains.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[allow(missing_docs, reason = "the fields of `JointParams`")]
pub enum JointSetting {
    Stiffness,
    Drag,
    Gravity,
    Radius,
}

/// One of a limit's angles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum LimitAngle {
    /// A cone's or a hinge's angle, or a spherical limit's pitch.
    Swing,
    /// A spherical limit's yaw.
    Yaw,
}

impl LimitAngle {
    pub(super) fn of(self, range: &mut LimitRange) -> Option<&mut f64> {
        match (self, range) {
            (Self::Swing, LimitRange::Cone { angle } | LimitRange::Hinge { angle }) => Some(angle),
            (Self::Swing, LimitRange::Spherical { pitch, .. }) => Some(pitch),
            (Self::Yaw, LimitRange::Spherical { yaw, .. }) => Some(yaw),
            (Self::Yaw, LimitRange::Cone { .. } | LimitRange::Hinge { .. }) => None,
        }
    }
}

/// The values of a parameter.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Values {
    /// Each of these, against each of every other grid's.
    Grid(Vec<f64>),
    /// Drawn for each world.
    Random {
        /// The least.
        from: f64,
        /// The most.
        to: f64,
        /// Whether the logarithm is drawn evenly, rather than the value.
        log: bool,
    },
}

impl Values {
    /// The value `share` of the way through a range.
    pub fn between(from: f64, to: f64, log: bool, share: f64) -> f64 {
        match share {
            1.0 => to,
            _ if log => from * libm::pow(to / from, share),
            _ => from + (to - from) * share,
        }
    }

    /// The least and the most.
    pub fn range(&self) -> (f64, f64) {
        match self {
            Self::Grid(values) => values.iter().fold((f64::MAX, f64::MIN), |(low, high), &v| (low.min(v), high.max(v))),
            &Self::Random { from, to, .. } => (from, to),
        }
    }
}

/// The model that a value of [`Target::Model`] stands for.
pub(super) fn model(number: f64) -> Option<Model> {
    Model::all().nth(number as usize)
}

impl Axis {
    /// One of its values as tables show it: a model's name, or else the number.
    pub fn cell(&self, value: f64) -> serde_json::Value {
        model(value).filter(|_| self.target == Target::Model).map_or(value.into(), |model| model.name().into())
    }

    /// The value `share` of the way through its range, as a person would type it: of a grid, or of four digits.
    pub(super) fn at(&self, share: f64) -> f64 {
        match &self.values {
            Values::Grid(grid) => grid[((share * grid.len() as f64) as usize).min(grid.len() - 1)],
            &Values::Random { from, to, log } => self.nearest(Values::between(from, to, log, share)),
        }
    }

    /// The share of the way through its range at which `value` lies.
    pub(super) fn share_of(&self, value: f64) -> f64 {
        let value = self.nearest(value);
        match self.values {
            Values::Grid(ref grid) => {
                (grid.iter().take_while(|&&it| it != value).count() as f64 + 0.5) / grid.len() as f64
            }
            Values::Random { from, to, log: true } => libm::log(value / from) / libm::log(to / from),
            Values::Random { from, to, log: false } => (value - from) / (to - from),
        }
    }

    /// The nearest to `value` of its grid, or of the numbers of four digits in its range.
    pub fn nearest(&self, value: f64) -> f64 {
        match &self.values {
            Values::Grid(grid) => {
                grid.iter().copied().min_by(|a, b| (a - value).abs().total_cmp(&(b - value).abs())).unwrap_or(value)
            }
            Values::Random { from, to, .. } => format!("{value:.3e}").parse().unwrap_or(value).clamp(*from, *to),
        }
    }

    /// The unit of its values; empty if they have none.
    pub fn unit(&self) -> &'static str {
        match self.target {
            _ if self.scale => "",
            Target::Joints(JointSetting::Radius, _) | Target::ColliderRadius(_) | Target::ColliderShift(..) => "m",
            Target::FrameRate => "fps",
            Target::Limit(..) => "deg",
            Target::Velocity => "m/s",
            _ => "",
        }
    }
}

impl JointSetting {
    /// This setting of `params`.
    pub fn of(self, params: &mut JointParams) -> &mut f64 {
        match self {
            Self::Stiffness => &mut params.stiffness,
            Self::Drag => &mut params.drag,
            Self::Gravity => &mut params.gravity,
            Self::Radius => &mut params.radius,
        }
    }
}
