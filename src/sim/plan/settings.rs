//! The settings on which engines differ.

use super::{Departure, Model, Remedy};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The substeps a second of `fixed-step`, unless a plan says otherwise.
const STEP_RATE: f64 = 240.0;

/// The model and its settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The algorithm.
    pub model: Model,
    /// Whether collider and hit radii grow with their node's world scale.
    pub scale_radii: bool,
    /// Whether stiffness and gravity grow with their node's world scale.
    pub scale_forces: bool,
    /// The drag that the rigs were loaded with where a file gives none: 0.4 in three-vrm, 0.5 in the specification.
    pub default_drag: f64,
    /// Used by `particle` alone.
    pub particle: ParticleSettings,
    /// Acts on `particle` alone.
    pub wind: Option<Wind>,
    /// Departures that are switched on or off, whatever the model has.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub departures: BTreeMap<Departure, bool>,
    /// The fixes to the `vrm` step that are switched on.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub remedies: BTreeSet<Remedy>,
    /// Under `fixed-step`: substeps a second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step_rate: Option<f64>,
    /// Under `fixed-step`: how often a second the pose changes, if it has a tick of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pose_rate: Option<f64>,
    /// Under `teleport-reset`: the shortest jump that is a teleport, in metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub teleport_distance: Option<f64>,
    /// The share of the root's motion that chains with no center feel; all of it if `None`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root_inertia: Option<f64>,
}

impl Settings {
    /// `model` with its own defaults.
    pub fn of(model: Model) -> Self {
        Self {
            model,
            scale_radii: false,
            scale_forces: false,
            default_drag: model.traits().default_drag,
            particle: ParticleSettings::default(),
            wind: None,
            departures: BTreeMap::new(),
            remedies: BTreeSet::new(),
            step_rate: None,
            pose_rate: None,
            teleport_distance: None,
            root_inertia: None,
        }
    }

    /// Whether `departure` is in force.
    pub fn departs(&self, departure: Departure) -> bool {
        let traits = self.model.traits();
        traits.follows_specification
            && self.departures.get(&departure).copied().unwrap_or_else(|| traits.departures.contains(&departure))
    }

    /// Whether `remedy` is in force.
    pub fn is_remedied(&self, remedy: Remedy) -> bool {
        self.model.traits().follows_specification && self.remedies.contains(&remedy)
    }

    /// Substeps a second at the start, unless a frame is one step.
    pub fn substep_rate(&self) -> Option<f64> {
        let fixed = self.is_remedied(Remedy::FixedStep).then(|| self.step_rate.unwrap_or(STEP_RATE));
        fixed.or(self.model.traits().substepped.then_some(self.particle.rate))
    }

    /// Whether joint limits act.
    pub fn obeys_limits(&self) -> bool {
        self.model.traits().follows_specification && !self.departs(Departure::LimitsIgnored)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::of(Model::default())
    }
}

/// The settings of the `particle` model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ParticleSettings {
    /// Substeps a second.
    pub rate: f64,
    /// The most substeps in a frame; time beyond them is dropped, and counted. By default a twelfth of a second's,
    /// and at least 4.
    pub max_substeps: Option<u32>,
    /// Where a root's previous position comes from.
    pub root_history: RootHistory,
    /// Whether roots and colliders move through a frame's substeps, or jump to their targets.
    pub interpolate: bool,
    /// Whether a rising parent slows its child.
    pub inertia_compensation: bool,
    /// Whether write-back ignores bends under 1.146 degrees.
    pub dead_zone: bool,
    /// The settling counter's start, in substeps.
    pub settling: u32,
    /// The acceleration that a gravity power of 1 gives, in m/s².
    pub gravity: f64,
    /// Multiplies every joint's drag.
    pub drag_multiplier: f64,
    /// Whether forces follow upstream's later law: multiplied by the substep length once, with no factor for gravity.
    pub later_force_law: bool,
    /// Whether stiffness is converted from 120 Hz to the rate in use.
    pub stiffness_follows_rate: bool,
    /// Whether a root that jumps more than ten mean link lengths resets its avatar.
    pub teleport_reset: bool,
}

impl ParticleSettings {
    /// The most substeps that a frame may take at `rate`.
    pub fn most_substeps(&self, rate: f64) -> f64 {
        self.max_substeps.map_or((rate / 12.0).ceil().max(4.0), f64::from)
    }
}

impl Default for ParticleSettings {
    fn default() -> Self {
        Self {
            rate: 120.0,
            max_substeps: None,
            root_history: RootHistory::Frame,
            interpolate: true,
            inertia_compensation: true,
            dead_zone: true,
            settling: 0,
            gravity: 9.8,
            drag_multiplier: 1.0,
            later_force_law: false,
            stiffness_follows_rate: false,
            teleport_reset: true,
        }
    }
}

/// Where a root particle's previous position comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RootHistory {
    /// Its animated position at the end of the last frame.
    Frame,
    /// Its animated position in the last substep, which makes inertia compensation independent of the frame rate.
    Substep,
}

/// A gusting wind.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wind {
    /// In m/s².
    pub amplitude: f64,
    /// Where it blows to, in the world.
    pub direction: DVec3,
    /// The pace of the gusts.
    pub frequency: f64,
    /// Where in their cycle the gusts start, in seconds.
    pub phase: f64,
}

impl Default for Wind {
    fn default() -> Self {
        Self { amplitude: 0.0, direction: DVec3::X, frequency: 1.0, phase: 0.0 }
    }
}
