//! What a check found.

mod bounds;
mod plot;

pub use bounds::{Bounds, Direction, Monotonic, Unit, amount};
pub use plot::{Annotation, AxisScale, Drawing, Grid, Plot, Series};

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A figure that is there, and zero, when a check failed for want of rows.
pub const ROWS_JUDGED: &str = "rows_judged";
/// The figure that gives the worst frame, of a verdict whose `frame` is the first on which two runs part.
pub const WORST_FRAME: &str = "worst_frame";
/// The figure that gives the collider to blame, as an index into the trajectory's.
pub const COLLIDER: &str = "collider";

/// A figure that is there, and one, when a check failed on a value that is not finite.
pub const NOT_FINITE: &str = "not_finite";

/// How a check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It ran, could have failed, and did not.
    Pass,
    /// It failed, or was declared a known failure and passed.
    Fail,
    /// It failed, as the script said it would.
    KnownFailure,
    /// Something that it needs is absent. Counted aloud; not a failure.
    NotRun,
    /// It had nothing to judge, which fails the scenario.
    NotExercised,
}

impl Status {
    /// As reports spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::KnownFailure => "known_failure",
            Self::NotRun => "not_run",
            Self::NotExercised => "not_exercised",
        }
    }

    /// Whether it fails its scenario.
    pub fn fails(self) -> bool {
        matches!(self, Self::Fail | Self::NotExercised)
    }
}

/// A check's result, with the figure behind it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The kind of check, such as `stable`; for `that`, the name that the script gave.
    pub name: String,
    /// The kind of check, whatever it was named.
    pub kind: String,
    /// How it ended.
    pub status: Status,
    /// The figure that was judged; `None` if there is none or it is not finite.
    pub measured: Option<f64>,
    /// The bound that it was judged by.
    pub limit: Option<f64>,
    /// Whether `limit` is the least that passes, rather than the most.
    pub limit_is_minimum: bool,
    /// Of `measured` and `limit`: `m`, `deg`, `s`, or empty for a count or ratio.
    pub unit: String,
    /// The worst bone.
    pub bone: Option<String>,
    /// The worst frame.
    pub frame: Option<u32>,
    /// The finding in a sentence, with its value and limit; or why the check did not run.
    pub detail: String,
    /// How widespread a failure is, such as `3 of 24 bones`.
    pub extent: Option<String>,
    /// Further finite figures, by name.
    pub figures: BTreeMap<String, f64>,
    /// What the figure was taken from.
    #[serde(skip)]
    pub plot: Option<Plot>,
}

impl Verdict {
    /// A verdict with no figure yet.
    pub fn new(kind: &str, status: Status, detail: impl Into<String>) -> Self {
        Self {
            name: kind.into(),
            kind: kind.into(),
            status,
            measured: None,
            limit: None,
            limit_is_minimum: false,
            unit: String::new(),
            bone: None,
            frame: None,
            detail: detail.into(),
            extent: None,
            figures: BTreeMap::new(),
            plot: None,
        }
    }

    /// This verdict with a further figure, unless that is not finite.
    pub fn with_figure(mut self, name: &str, value: f64) -> Self {
        if value.is_finite() {
            self.figures.insert(name.into(), value);
        }
        self
    }

    /// The frame on which the trouble shows most.
    pub(crate) fn worst_frame(&self) -> Option<u32> {
        self.figures.get(WORST_FRAME).map(|&frame| frame as u32).or(self.frame)
    }

    /// This verdict, failed if `broken`.
    pub(crate) fn failing_if(self, broken: bool) -> Self {
        if broken { Self { status: Status::Fail, ..self } } else { self }
    }

    /// This verdict, unless it is a pass that could not have been a failure.
    pub fn exercised_if(self, exercised: bool, reason: impl FnOnce() -> String) -> Self {
        if exercised || self.status != Status::Pass {
            self
        } else {
            Self { status: Status::NotExercised, detail: reason(), ..self }
        }
    }

    /// Whether it failed by breaking its limit, which is all that a `known_failure` excuses.
    pub(crate) fn broke_its_limit(&self) -> bool {
        self.status == Status::Fail && !self.lacks_rows() && !self.figures.contains_key(NOT_FINITE)
    }

    /// Whether it failed for want of anything to judge, which no `known_failure` excuses.
    pub fn lacks_rows(&self) -> bool {
        self.figures.contains_key(ROWS_JUDGED)
    }
}
