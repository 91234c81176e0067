//! A check as data: its kind and its options.

use super::scope::{Judged, Scope, Selection};
use super::{
    Verdict, agreement, contact, expressions, inputs, limbs, motion, quantity, response, state, stepping, symmetry,
};
use crate::base::error::{Error, Result};
use crate::sim::plan::Model;
use crate::trajectories::Trajectory;
use serde::{Deserialize, Serialize};

/// Declares a check's options with their defaults, after the four that select bones and frames.
macro_rules! options {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $type:ty = $default:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            /// A regex, matched anywhere in a bone's label; every bone if `None`.
            pub bones: Option<String>,
            /// A regex, matched anywhere in the name of a bone's chain.
            pub chains: Option<String>,
            /// A half-open window of frame numbers.
            pub frames: Option<[u32; 2]>,
            /// A half-open window of time, in place of `frames`.
            pub seconds: Option<[f64; 2]>,
            $($(#[$about])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { bones: None, chains: None, frames: None, seconds: None, $($field: $default,)* }
            }
        }

        impl $name {
            /// The bones and frames that it looks at.
            pub fn selection(&self) -> $crate::checks::Selection {
                let (bones, chains) = (self.bones.clone(), self.chains.clone());
                $crate::checks::Selection { bones, chains, frames: self.frames, seconds: self.seconds }
            }
        }
    };
}
pub(super) use options;

/// What each kind of check implements.
pub(super) trait Invariant {
    /// The key under which a script gives the run to compare with, if one is needed.
    const REFERENCE: Option<&'static str> = None;
    /// Whether it reports non-finite values itself. Any other check fails on them before it is asked.
    const SEES_NON_FINITE: bool = false;

    fn judge(&self, scope: &Scope) -> Judged;
}

macro_rules! specs {
    ($($kind:literal => $module:ident::$variant:ident,)*) => {
        $(pub use $module::$variant;)*

        /// A check and its options. Scripts, repro files, sweeps and the shrinker all carry this.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Spec {
            $(#[doc = concat!("`check.", $kind, "`.")] #[serde(rename = $kind)] $variant($variant),)*
        }

        impl Spec {
            /// Every kind of check, by the name that scripts use.
            pub const KINDS: &[&str] = &[$($kind,)*];

            /// The name that scripts and reports use.
            pub fn kind(&self) -> &'static str {
                match self { $(Self::$variant(_) => $kind,)* }
            }

            /// The check of this kind with its default options.
            pub fn of_kind(kind: &str) -> Option<Self> {
                match kind {
                    $($kind => Some(Self::$variant($variant::default())),)*
                    _ => None,
                }
            }

            /// The bones and frames that it looks at.
            pub fn selection(&self) -> Selection {
                match self { $(Self::$variant(options) => options.selection(),)* }
            }

            /// Makes it look at other bones and frames.
            pub fn select(&mut self, Selection { bones, chains, frames, seconds }: Selection) {
                match self {
                    $(Self::$variant(it) => (it.bones, it.chains, it.frames, it.seconds) = (bones, chains, frames, seconds),)*
                }
            }

            /// The key under which a script gives the run to compare with, if the check needs one.
            pub fn reference_key(&self) -> Option<&'static str> {
                match self { $(Self::$variant(_) => $variant::REFERENCE,)* }
            }

            /// Judges `trajectory`. Comparisons need a `reference`; other checks ignore it.
            ///
            /// An error is a mistake in the options, such as a pattern that matches no bone.
            pub fn judge(&self, trajectory: &Trajectory, reference: Option<&Trajectory>) -> Result<Verdict> {
                let selection = self.selection();
                let judged = match self { $(Self::$variant(options) => judge(options, &selection, trajectory, reference),)* };
                let verdict = judged.or_else(|halt| halt.verdict()).map_err(|error| self.blamed(error))?;
                Ok(Verdict { name: self.kind().into(), kind: self.kind().into(), ..verdict })
            }
        }

        $(impl From<$variant> for Spec {
            fn from(options: $variant) -> Self {
                Self::$variant(options)
            }
        })*
    };
}

specs! {
    "stable" => state::Stable,
    "finite" => state::Finite,
    "link_length" => state::LinkLength,
    "unit_rotations" => state::UnitRotations,
    "continuous_rotations" => state::ContinuousRotations,
    "attached" => state::Attached,
    "roots_follow_animation" => stepping::RootsFollowAnimation,
    "root_history" => stepping::RootHistory,
    "no_guards" => stepping::NoGuards,
    "substeps_add_up" => stepping::SubstepsAddUp,
    "clearance" => contact::Clearance,
    "link_clearance" => contact::LinkClearance,
    "no_tunnelling" => contact::NoTunnelling,
    "no_push_without_overlap" => contact::NoPushWithoutOverlap,
    "group_filtering" => contact::GroupFiltering,
    "recovers" => contact::Recovers,
    "rests_in_contact" => contact::RestsInContact,
    "lag" => motion::Lag,
    "no_flutter" => motion::NoFlutter,
    "drift" => motion::Drift,
    "stays_at_rest" => response::StaysAtRest,
    "settles" => response::Settles,
    "steady" => response::Steady,
    "no_kick" => response::NoKick,
    "sag" => response::Sag,
    "peak" => quantity::Peak,
    "stays" => quantity::Stays,
    "agrees" => agreement::Agrees,
    "same_at_rate" => symmetry::SameAtRate,
    "same_at_scale" => symmetry::SameAtScale,
    "same_when_moved" => symmetry::SameWhenMoved,
    "same_when_delayed" => symmetry::SameWhenDelayed,
    "same_when_reordered" => symmetry::SameWhenReordered,
    "same_across_versions" => symmetry::SameAcrossVersions,
    "repeatable" => symmetry::Repeatable,
    "reach" => limbs::Reach,
    "hold" => limbs::Hold,
    "continuity" => limbs::Continuity,
    "skeleton_lengths" => limbs::SkeletonLengths,
    "inputs_accounted" => inputs::InputsAccounted,
    "atomic_commit" => expressions::AtomicCommit,
    "valid_weights" => expressions::ValidWeights,
    "returns_to_neutral" => expressions::ReturnsToNeutral,
    "says" => expressions::Says,
    "expressions_agree" => expressions::ExpressionsAgree,
}

impl Spec {
    /// Why it could not fail under one of the lab's own models, if it could not.
    pub fn idle_under(&self, model: Model) -> Option<String> {
        let lacking = match self {
            Self::RootsFollowAnimation(_) | Self::RootHistory(_) => "root particles",
            Self::NoGuards(_) => "guards",
            _ => return None,
        };
        (model != Model::Particle).then(|| format!("the `{model}` model has no {lacking}"))
    }

    /// `min` and `max`, of a check that takes both.
    pub fn bounds_mut(&mut self) -> Option<[&mut Option<f64>; 2]> {
        match self {
            Self::Peak(Peak { min, max, .. })
            | Self::Stays(Stays { min, max, .. })
            | Self::Drift(Drift { min, max, .. }) => Some([min, max]),
            _ => None,
        }
    }

    pub(super) fn blamed(&self, error: Error) -> Error {
        error.within(format_args!("check.{}", self.kind()))
    }
}

fn judge<I: Invariant>(check: &I, selection: &Selection, run: &Trajectory, reference: Option<&Trajectory>) -> Judged {
    let scope = Scope { reference, ..Scope::new(run, selection)? };
    if !I::SEES_NON_FINITE {
        scope.require_finite()?;
    }
    scope.require_frames()?;
    let verdict = check.judge(&scope)?;
    if !verdict.status.fails() {
        scope.require_whole_run()?;
    }
    Ok(verdict)
}
