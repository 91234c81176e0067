//! The solver models, and the settings on which engines differ.

use super::RootHistory;
use crate::base::error::Result;
use crate::front::mirror::{Mirror, frozen};
use crate::sim::plan as inner;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};
use std::str::FromStr;

frozen! {
    /// A spring-bone algorithm.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case", try_from = "String")]
    #[non_exhaustive]
    pub enum Model {
        /// The VRMC_springBone algorithm.
        #[default]
        Vrm,
        /// The same with three-vrm's stale bone length.
        ThreeVrm,
        /// Substepped Verlet with position constraints.
        Particle,
        /// UniVRM's job-based runtime. Load its rigs with a `default_drag` of 0.5.
        Univrm,
        /// UniVRM's original runtime for VRM 0.x.
        UnivrmClassic,
    }
}

impl Model {
    /// The three original models. Its length is part of its type, so later ones are not in it.
    pub const ALL: [Model; 3] = [Model::Vrm, Model::ThreeVrm, Model::Particle];

    /// The name that scripts and `--model` take.
    pub fn name(self) -> &'static str {
        self.inward().name()
    }
}

impl FromStr for Model {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::outward(&name.parse()?).map_err(|error| error.to_string())
    }
}

impl TryFrom<String> for Model {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

frozen! {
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
    }
    from |_| inner::Settings::default();
}

impl Default for Settings {
    fn default() -> Self {
        Self::known(&inner::Settings::default())
    }
}

frozen! {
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
    from |_| inner::ParticleSettings::default();
}

impl ParticleSettings {
    /// The most substeps that a frame may take at `rate`.
    pub fn most_substeps(&self, rate: f64) -> f64 {
        self.inward().most_substeps(rate)
    }
}

impl Default for ParticleSettings {
    fn default() -> Self {
        Self::known(&inner::ParticleSettings::default())
    }
}

frozen! {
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
    from |_| inner::Wind::default();
}

impl Default for Wind {
    fn default() -> Self {
        Self::known(&inner::Wind::default())
    }
}
