//! The solver models. Each is one row of a table, and other code asks for a trait instead of naming a model.

use super::Departure::{self, *};
use crate::base::error::by_name;
use serde::{Deserialize, Serialize};

/// The code that steps a model: a file under `solver/kernel/`, and one under `shaders/`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kernel {
    /// Takes each joint through every stage, and turns its node, before the next.
    #[default]
    Vrm,
    /// Moves particles through a frame's substeps, and then turns the nodes.
    Particle,
}

/// What sets a model apart.
#[derive(Clone, Copy, Debug)]
pub struct ModelTraits {
    /// The name that scripts and `--model` take.
    pub name: &'static str,
    /// What steps it.
    pub kernel: Kernel,
    /// Whether a frame takes as many substeps of a fixed length as are due, rather than one step.
    pub substepped: bool,
    /// Whether each node of a chain is a particle, the first of which follows the animation.
    pub root_particles: bool,
    /// Whether it repairs runaway particles, and counts the repairs.
    pub guards: bool,
    /// Whether inertia is kept in the space of a chain's center.
    pub uses_center: bool,
    /// Whether wind and the character velocity act on it.
    pub uses_wind: bool,
    /// Whether an external force, joint limits and departures act on it.
    pub follows_specification: bool,
    /// How it differs from `vrm`.
    pub departures: &'static [Departure],
    /// The drag of a joint whose file gives none.
    pub default_drag: f64,
    /// Whether the real engine has UniVRM's race between springs and its NaN, which the lab warns of and does not copy.
    pub job_hazards: bool,
}

const VRM: ModelTraits = ModelTraits {
    name: "vrm",
    kernel: Kernel::Vrm,
    substepped: false,
    root_particles: false,
    guards: false,
    uses_center: true,
    uses_wind: false,
    follows_specification: true,
    departures: &[],
    default_drag: 0.4,
    job_hazards: false,
};

macro_rules! models {
    ($($(#[$attribute:meta])* $model:ident = $traits:expr,)*) => {
        /// A spring-bone algorithm.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case", try_from = "String")]
        #[non_exhaustive]
        pub enum Model { $($(#[$attribute])* $model,)* }

        const MODELS: &[(Model, ModelTraits)] = &[$((Model::$model, $traits),)*];
    };
}

models! {
    /// The VRMC_springBone algorithm.
    #[default]
    Vrm = VRM,
    /// The same with three-vrm's stale bone length, and no joint limits.
    ThreeVrm = ModelTraits { name: "three-vrm", departures: &[StaleLength, LimitsIgnored], ..VRM },
    /// Substepped Verlet with position constraints.
    Particle = ModelTraits {
        name: "particle", kernel: Kernel::Particle, substepped: true, root_particles: true, guards: true,
        uses_center: false, uses_wind: true, follows_specification: false, ..VRM
    },
    /// UniVRM's job-based runtime, behind its VRM 1.0 loader.
    Univrm = ModelTraits {
        name: "univrm", default_drag: 0.5, job_hazards: true,
        departures: &[
            CapsuleFromHead, LengthUnrestored, ColliderRadiiScaled, LengthFixed, SkippedNodesUnmeasured, ListedOrder,
            PoseCopied, RepeatsDropped, UnversionedColliders, V0GravityMirrored, V0LeavesSwing, V0BranchesStartRigid,
        ],
        ..VRM
    },
    /// UniVRM's original runtime for VRM 0.x.
    UnivrmClassic = ModelTraits {
        name: "univrm-classic",
        departures: &[
            LimitsIgnored, ColliderRadiiScaled, HitRadiusScaled, LengthFixed, TailsStartScaledTwice, ListedOrder,
            CollidersPlacedOnce, V0GravityMirrored, V0LeavesSwing, V0LeafTailFromParent,
        ],
        ..VRM
    },
}

impl Model {
    /// Every model.
    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        MODELS.iter().map(|&(model, _)| model)
    }

    /// Every model's name, for help texts.
    pub fn names() -> String {
        Vec::from_iter(Self::all().map(Self::name)).join(", ")
    }

    /// Its row of the table.
    pub fn traits(self) -> &'static ModelTraits {
        &MODELS[self as usize].1
    }

    /// The name that scripts and `--model` take.
    pub fn name(self) -> &'static str {
        self.traits().name
    }
}

by_name!(Model, "model", Model::all());
