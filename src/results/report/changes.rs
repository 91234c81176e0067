//! How a report differs from earlier ones. A report that has changes leads with them.

use crate::results::outcome::{Figure, Outcome};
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
    /// Failed before, and fails now. These are no change.
    pub still_failing: Vec<Change>,
    /// Findings that the earlier report did not have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub new_findings: Vec<Change>,
    /// Findings that only the earlier report had.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gone_findings: Vec<Change>,
    /// For `diff`, the earlier and the later report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sides: Option<[ReportSide; 2]>,
    /// For `diff`, the later report's scenarios that a change leads to, but in which nothing newly fails.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scenarios: Vec<Outcome>,
}

/// One of two reports that are compared.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReportSide {
    /// Where it was read.
    pub path: String,
    /// What was run.
    pub title: String,
    /// When, in seconds since 1970 UTC.
    pub started: Option<u64>,
    /// The faults that were on in any of its runs.
    pub faults: Vec<String>,
    /// How many scenarios it has.
    pub scenarios: usize,
    /// How many of them did not pass.
    pub failing: usize,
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
    /// For a finding, its trouble and chain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trouble: Option<String>,
    /// For a finding that the later report has, its index among the scenario's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finding: Option<usize>,
    /// The change in a sentence, with the figures before and after.
    pub detail: String,
    /// The figure over the runs so far.
    pub trend: Option<Figure>,
}

impl Changes {
    /// Each kind of change under its heading, the most urgent first.
    pub fn groups(&self) -> [(&'static str, &[Change]); 7] {
        [
            ("Newly failing", &self.newly_failing),
            ("Still failing", &self.still_failing),
            ("New findings", &self.new_findings),
            ("Newly passing", &self.newly_passing),
            ("Findings gone", &self.gone_findings),
            ("Shrinking margins", &self.shrinking),
            ("Other changes", &self.other),
        ]
    }

    /// Whether nothing changed.
    pub fn is_empty(&self) -> bool {
        self.groups().iter().map(|(_, changes)| changes.len()).sum::<usize>() == self.still_failing.len()
    }
}

impl Change {
    /// The finding; or the scenario, and the check if there is one.
    pub fn subject(&self) -> String {
        let of_check = || Some(format!("{}: {}", self.scenario, self.check.as_ref()?));
        self.trouble.clone().or_else(of_check).unwrap_or_else(|| self.scenario.clone())
    }

    /// Whether it is about this scenario.
    pub fn is_of(&self, outcome: &Outcome) -> bool {
        self.scenario == outcome.name && self.file == outcome.file
    }
}
