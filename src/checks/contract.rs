//! Everything that a kind of check says about itself. Only [`Invariant::judge`] has no default.

use super::evidence::Evidence;
use super::folding::{FoldBuilder, FoldReader};
use super::scope::{Halt, Judged, Scope};
use crate::base::error::Result;
use crate::base::verdict::Verdict;
use crate::sim::plan::Plan;
use crate::trajectories::Trajectory;
use glam::DAffine3;

/// Declares a check's options with their defaults, after the four that select bones and frames. The struct can
/// gain fields, unless it is marked `released`: programs spell those out in full.
macro_rules! options {
    ($(#[$doc:meta])* released $name:ident $fields:tt) => { options! { @declare $(#[$doc])* $name $fields } };
    ($(#[$doc:meta])* $name:ident $fields:tt) => { options! { @declare $(#[$doc])* #[non_exhaustive] $name $fields } };
    (@declare $(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $type:ty = $default:expr,)* }) => {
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

/// Something that only some models have, and without which a check could not fail.
#[derive(Clone, Copy, Debug)]
pub enum Need {
    RootParticles,
    Guards,
}

/// The run that a check compares with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference {
    /// It judges one run alone.
    None,
    /// A run that the script gives under this key.
    Given(&'static str),
    /// The run of [`Invariant::second_plan`], which makes the check a symmetry.
    SecondPlan,
    /// The same, where the second plan is the first on another clock. Whoever has the script's functions of time samples
    /// them again on that clock, as they know what happens between two frames.
    Resampled,
}

/// Two of a verdict's figures, which a sweep's table keeps in place of `measured`.
#[derive(Clone, Copy, Debug)]
pub struct NamedFigures {
    pub names: [&'static str; 2],
    /// What the second one's column is called, after the check's name.
    pub column: &'static str,
    /// The most that the first may be, in metres.
    pub limit: f64,
}

/// How the run that a check compares with is brought to the judged one.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunAlignment {
    /// Moves its positions.
    pub place: DAffine3,
    /// How much later the same things happen in it, in seconds.
    pub delay: f64,
}

/// A kind of check.
pub trait Invariant {
    /// The verdict on the selected bones and frames, of which there is at least one. A channel that it lacks is `not_run`.
    fn judge(&self, scope: &Scope) -> Judged;

    /// Whether it reports non-finite values itself. Any other check fails on them before it is asked.
    fn sees_non_finite(&self) -> bool {
        false
    }

    /// What the model must have.
    fn needs(&self) -> Option<Need> {
        None
    }

    /// Why it could not fail here however the springs moved, if it could not. A pass is then `not_exercised`.
    fn idle(&self, _: &Scope) -> Option<String> {
        None
    }

    /// Keeps what it must know of the run besides its trajectory, so that a repro file carries that too. It may be
    /// called again, with the same evidence or with less.
    fn inform(&mut self, _: &Evidence) -> Result<()> {
        Ok(())
    }

    /// What it compares the run with.
    fn reference(&self) -> Reference {
        Reference::None
    }

    /// For a symmetry, the plan that must move as `plan` does.
    fn second_plan(&self, _: &Plan) -> Judged<Plan> {
        Err(Halt::not_run("it is no symmetry"))
    }

    /// How the second of these runs, which it compares the first with, is brought to the first.
    fn alignment(&self, _: &Trajectory, _: &Trajectory) -> RunAlignment {
        RunAlignment::default()
    }

    /// Whether a failure rests on the whole window rather than on one bad frame, so that shrinking must keep the window.
    fn judges_a_window(&self, _: &Verdict) -> bool {
        false
    }

    /// If its figure is a distance from colliders, the pattern that selects them, which is `None` for all.
    fn measured_colliders(&self) -> Option<Option<&str>> {
        None
    }

    /// `min` and `max`, if `near` and `tolerance` may stand for them.
    fn bounds_mut(&mut self) -> Option<[&mut Option<f64>; 2]> {
        None
    }

    /// The figures for a sweep's table, if `measured` is not always the same quantity.
    fn named_figures(&self) -> Option<NamedFigures> {
        None
    }

    /// Adds its folds to a sweep's kernel, and gives their reader. With `None` each world is run in full.
    fn fold(&self, _: &mut FoldBuilder) -> Option<FoldReader> {
        None
    }
}
