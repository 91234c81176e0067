//! Invariants: a trajectory in, a verdict out.

use super::mirror::{Mirror, frozen, shared};
use super::plan::{Model, Plan, Settings};
use super::trajectory::Trajectory;
use crate::base::error::Result;
use crate::checks::{self as inner, Evidence, Invariant, for_each_check};
use crate::sim::plan::Settings as InnerSettings;
use glam::DVec3;
use serde::{Deserialize, Serialize};

pub use crate::base::verdict::{Annotation, Bounds, Drawing, Grid, Plot, Series, Status, Verdict};
pub use inner::{Points, Quantity, Rest, Selection};
pub use options::*;

shared!(Points);

macro_rules! specs {
    ($($kind:literal => $module:ident::$variant:ident,)*) => {
        /// Every check's options. A frozen copy in the module above takes the place of its namesake here.
        mod options {
            #[allow(unused_imports, reason = "some are replaced by frozen copies")]
            pub use crate::checks::{$($variant),*};
        }

        shared!($(inner::$variant),*);

        /// A check and its options.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Spec {
            $(#[doc = concat!("`check.", $kind, "`.")] #[serde(rename = $kind)] $variant($variant),)*
        }

        impl Mirror<inner::Spec> for Spec {
            fn inward_over(&self, _: Option<&inner::Spec>) -> inner::Spec {
                match self { $(Self::$variant(options) => inner::Spec::$variant(options.inward()),)* }
            }

            fn outward(inner: &inner::Spec) -> Result<Self> {
                match inner { $(inner::Spec::$variant(options) => Mirror::outward(options).map(Self::$variant),)* }
            }
        }

        impl Spec {
            /// `min` and `max`, of a check that takes both.
            pub fn bounds_mut(&mut self) -> Option<[&mut Option<f64>; 2]> {
                match self { $(Self::$variant(options) => options.bounds_mut(),)* }
            }
        }

        $(impl From<$variant> for Spec {
            fn from(options: $variant) -> Self {
                Self::$variant(options)
            }
        })*
    };
}

for_each_check!(specs);

impl Spec {
    /// Every kind of check, by the name that scripts use.
    pub const KINDS: &[&str] = inner::Spec::KINDS;

    /// The name that scripts and reports use.
    pub fn kind(&self) -> &'static str {
        self.inward().kind()
    }

    /// The check of this kind with its default options.
    pub fn of_kind(kind: &str) -> Option<Self> {
        inner::Spec::of_kind(kind).as_ref().map(Self::known)
    }

    /// The bones and frames that it looks at.
    pub fn selection(&self) -> Selection {
        self.inward().selection()
    }

    /// Makes it look at other bones and frames.
    pub fn select(&mut self, selection: Selection) {
        let mut inner = self.inward();
        inner.select(selection);
        *self = Self::known(&inner);
    }

    /// The key under which a script gives the run to compare with, if the check needs one.
    pub fn reference_key(&self) -> Option<&'static str> {
        self.inward().reference_key()
    }

    /// Why it could not fail under one of the lab's own models, if it could not.
    pub fn idle_under(&self, model: Model) -> Option<String> {
        self.inward().idle_under(model.inward())
    }

    /// Whether its reference is the run of [`Spec::twin`].
    pub fn is_symmetry(&self) -> bool {
        self.inward().is_symmetry()
    }

    /// For a symmetry, the plan whose trajectory is the reference; `None` for any other check.
    pub fn twin(&self, plan: &Plan) -> Result<Option<Plan>> {
        Mirror::outward(&self.inward().second_plan_of(&plan.inward())?)
    }

    /// Judges `trajectory`. Comparisons need a `reference`; other checks ignore it.
    ///
    /// An error is a mistake in the options, such as a pattern that matches no bone.
    pub fn judge(&self, trajectory: &Trajectory, reference: Option<&Trajectory>) -> Result<Verdict> {
        // A run that is compared with itself must still be one run inside.
        let (ours, other) =
            (trajectory.inward(), reference.filter(|&it| !std::ptr::eq(it, trajectory)).map(Trajectory::inward));
        inner::judge(&self.inward(), &Evidence::of(&ours).against(other.as_ref().or(reference.and(Some(&ours)))))
    }
}

frozen! {
    /// The first link of each chain rests where stiffness and gravity balance. By default, on the last frame.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    pub struct Sag {
        /// A regex, matched anywhere in a bone's label; every bone if `None`.
        pub bones: Option<String>,
        /// A regex, matched anywhere in the name of a bone's chain.
        pub chains: Option<String>,
        /// A half-open window of frame numbers.
        pub frames: Option<[u32; 2]>,
        /// A half-open window of time, in place of `frames`.
        pub seconds: Option<[f64; 2]>,
        /// The stiffness that the link is meant to have.
        pub stiffness: f64,
        /// The gravity power that it is meant to have.
        pub gravity: f64,
        /// The direction that gravity is meant to have, in the world.
        pub gravity_direction: DVec3,
        /// The most that it may be off, in degrees.
        pub tolerance: f64,
        /// Nodes or particles.
        pub on: Points,
        /// Which closed form applies.
        pub settings: Settings,
    }
    from |_| inner::Sag::default();
}

impl Sag {
    /// The bones and frames that it looks at.
    pub fn selection(&self) -> Selection {
        self.inward().selection()
    }

    fn bounds_mut(&mut self) -> Option<[&mut Option<f64>; 2]> {
        None
    }
}

impl Default for Sag {
    fn default() -> Self {
        Self::known(&inner::Sag::default())
    }
}

/// Inside, a check with no settings takes those of its run, which a trajectory alone does not have.
impl Mirror<Option<InnerSettings>> for Settings {
    fn inward_over(&self, _: Option<&Option<InnerSettings>>) -> Option<InnerSettings> {
        Some(self.inward())
    }

    fn outward(inner: &Option<InnerSettings>) -> Result<Self> {
        Self::outward(&inner.clone().unwrap_or_default())
    }
}
