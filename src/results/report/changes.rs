//! How a report differs from earlier ones. A report that has changes leads with them.

use crate::results::outcome::Figure;
use serde::{Deserialize, Serialize};

/// What changed since an earlier run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Changes {
    /// What it was compared with: `the run of 2026-12-24`, or a report's path.
    pub against: String,
    /// Passed before, or is new, and fails now.
    pub newly_failing: Vec<Change>,
    /// Failed before, and passes now.
    pub newly_passing: Vec<Change>,
    /// Still passes, but is nearing its limit.
    pub shrinking: Vec<Change>,
    /// Anything else worth a line: a new digest, a scenario added or removed, a check that no longer runs.
    pub other: Vec<Change>,
}

/// One scenario or check that changed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    /// The scenario's name. With `file`, it links the change to the scenario and its replay command.
    pub scenario: String,
    /// The scenario's file.
    pub file: String,
    /// The check's name; `None` for the scenario as a whole.
    pub check: Option<String>,
    /// The change in a sentence, with the figures before and after.
    pub detail: String,
    /// The figure over the runs so far.
    pub trend: Option<Figure>,
}

impl Changes {
    /// Each kind of change under its heading, the most urgent first.
    pub fn groups(&self) -> [(&'static str, &[Change]); 4] {
        [
            ("Newly failing", &self.newly_failing),
            ("Newly passing", &self.newly_passing),
            ("Shrinking margins", &self.shrinking),
            ("Other changes", &self.other),
        ]
    }

    /// Whether nothing changed.
    pub fn is_empty(&self) -> bool {
        self.groups().iter().all(|(_, changes)| changes.is_empty())
    }
}

impl Change {
    /// The scenario, and the check if there is one.
    pub fn subject(&self) -> String {
        self.check.as_ref().map_or_else(|| self.scenario.clone(), |check| format!("{}: {check}", self.scenario))
    }
}
