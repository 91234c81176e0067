//! The word that every form of a report has for a scenario or a check.

use super::{Outcome, ScenarioStatus};
use crate::base::text::count_of;
use crate::base::verdict::Status;
use serde::Serialize;

/// How a scenario or check is shown, the most urgent first. Unlike the contract's status, it never calls a scenario
/// passed if none of its checks ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Error,
    Fail,
    NotExercised,
    /// Of a `diff` in which nothing newly fails.
    StillFailing,
    NotRun,
    KnownFailure,
    Pass,
}

impl Standing {
    pub fn of(outcome: &Outcome) -> Self {
        // An unchanged baseline does not stand in for the scenario's own checks.
        let own = || outcome.own_checks().filter(|check| check.verdict.kind != "baseline");
        let any = |status| own().any(|check| check.verdict.status == status);
        match outcome.status() {
            ScenarioStatus::Error => Self::Error,
            ScenarioStatus::Fail => Self::Fail,
            ScenarioStatus::Pass if any(Status::KnownFailure) => Self::KnownFailure,
            ScenarioStatus::Pass if any(Status::Pass) => Self::Pass,
            ScenarioStatus::Pass => Self::NotRun,
        }
    }

    /// As a label.
    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "ERROR",
            Self::Fail => "FAIL",
            Self::NotExercised => "NOT EXERCISED",
            Self::StillFailing => "STILL FAILING",
            Self::NotRun => "NOT RUN",
            Self::KnownFailure => "KNOWN",
            Self::Pass => "PASS",
        }
    }

    /// After a count.
    pub fn counted(self, count: usize) -> String {
        match self {
            Self::Error => count_of(count, "error"),
            Self::Fail => format!("{count} failed"),
            Self::NotExercised => format!("{count} not exercised"),
            Self::StillFailing => format!("{count} still failing"),
            Self::NotRun => format!("{count} not run"),
            Self::KnownFailure => count_of(count, "known failure"),
            Self::Pass => format!("{count} passed"),
        }
    }
}

impl From<Status> for Standing {
    fn from(status: Status) -> Self {
        match status {
            Status::Pass => Self::Pass,
            Status::Fail => Self::Fail,
            Status::KnownFailure => Self::KnownFailure,
            Status::NotRun => Self::NotRun,
            Status::NotExercised => Self::NotExercised,
        }
    }
}
