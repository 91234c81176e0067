//! The whole report, as `report.json` holds it.

mod audit;
mod changes;

pub use audit::{AuditMatrix, AuditRow, Catch};
pub use changes::{Change, Changes, ReportSide};

use crate::base::error::{Error, Result};
use crate::base::files::{self, MIB};
use crate::base::provenance::Provenance;
use crate::results::outcome::{Outcome, ScenarioStatus, Standing, Stopped};
use crate::sim::run::Adapter;
use serde::{Deserialize, Serialize, Serializer};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The version of `report.json`. Adding a field does not change it.
pub const FORMAT: u32 = 1;

/// The largest `report.json` that is read: over 100,000 scenarios.
const MAX_REPORT_BYTES: u64 = 512 * MIB;

/// Everything that one command found.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// Always `FORMAT`.
    pub format: u32,
    /// Whether the exit code is 0. Writing the report brings it up to date.
    pub passed: bool,
    /// The command's exit code, which writing brings up to date too.
    #[serde(default, rename = "exit_code")]
    pub written_exit_code: u8,
    /// The line that ends the command's summary, without its time and hardware.
    #[serde(default)]
    pub summary: String,
    /// The GPU, if one was used.
    pub adapter: Option<Adapter>,
    /// What was run, for the heading: a suite's name, or `check avatar.vrm`.
    #[serde(default)]
    pub title: String,
    /// The version of springlab that wrote it.
    #[serde(default)]
    pub springlab: String,
    /// When the run began, in seconds since 1970 UTC.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started: Option<u64>,
    /// How long it took by the wall clock.
    #[serde(default)]
    pub seconds: f64,
    /// Which part of a larger run it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// What the results depend on. The first release did not record it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub provenance: Option<Provenance>,
    /// Why the command as a whole is in error. It is among `problems` too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Stopped>,
    /// Baseline files that belong to none of the scenarios.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub orphans: BTreeSet<String>,
    /// The text of `audit.json`, which is replaced together with the report.
    #[serde(skip)]
    pub audit_json: Option<String>,
    /// Why the command fails, whatever its scenarios say.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<String>,
    /// What changed since earlier runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changes: Option<Changes>,
    /// Why a run that would have been compared with earlier ones was not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_compared: Option<String>,
    /// Faults against checks. What fails an audit is listed in `problems`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audit: Option<AuditMatrix>,
    /// In the order of their declaration.
    #[serde(serialize_with = "with_statuses")]
    pub scenarios: Vec<Outcome>,
}

/// A scenario's status follows from its checks, so it is written and never read back.
fn with_statuses<S: Serializer>(scenarios: &[Outcome], serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct WithStatus<'a> {
        status: ScenarioStatus,
        standing: Standing,
        #[serde(flatten)]
        outcome: &'a Outcome,
    }
    serializer.collect_seq(scenarios.iter().map(|outcome| WithStatus {
        status: outcome.status(),
        standing: Standing::of(outcome),
        outcome,
    }))
}

/// One part of a run that was split over machines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    /// How many parts there are.
    pub count: usize,
    /// A hash of what the whole run covers, equal in shards that belong together.
    pub selection: String,
    /// How many scenarios the whole run has. The first release did not record it.
    #[serde(default)]
    pub scenarios: Option<usize>,
    /// The ordinals of those that every shard does a part of.
    #[serde(default)]
    pub split: Vec<usize>,
    /// The parameters that some shard must ask for, and where each was set.
    #[serde(default)]
    pub given: Vec<(String, String)>,
    /// Those that this shard asked for.
    #[serde(default)]
    pub asked: BTreeSet<String>,
}

impl Report {
    /// Gathers the scenarios.
    pub fn new(title: impl Into<String>, adapter: Option<Adapter>, mut scenarios: Vec<Outcome>) -> Self {
        scenarios.iter_mut().for_each(Outcome::list_comparisons);
        Self {
            format: FORMAT,
            passed: !scenarios.is_empty() && scenarios.iter().all(|it| it.status() == ScenarioStatus::Pass),
            adapter,
            title: title.into(),
            springlab: env!("CARGO_PKG_VERSION").into(),
            provenance: Some(Provenance::so_far()),
            scenarios,
            ..Self::default()
        }
    }

    /// Records an error of the command as a whole.
    pub fn stop(&mut self, error: &Error) {
        self.problems.push(error.to_string());
        self.error = Some(Stopped { message: error.to_string(), exit_code: error.exit_code() });
    }

    /// The scenarios in which no check ran.
    pub fn unjudged(&self) -> impl Iterator<Item = &Outcome> {
        self.scenarios.iter().filter(|outcome| Standing::of(outcome) == Standing::NotRun)
    }

    /// Makes it an error that no check ran. A shard is spared, as another may have the checks.
    pub fn require_a_verdict(&mut self) {
        let nothing_ran = !self.scenarios.is_empty() && self.unjudged().count() == self.scenarios.len();
        if nothing_ran && self.shard.is_none() && self.exit_code() == 0 {
            self.stop(&Error::input(&self.title, "nothing to run: no check could run, so nothing was judged"));
        }
    }

    /// The contract's exit code. The gravest scenario decides; only a shard, a diff or an audit may have none.
    pub fn exit_code(&self) -> u8 {
        let has_other_business = self.shard.is_some() || self.changes.is_some() || self.audit.is_some();
        let gravest =
            self.scenarios.iter().map(Outcome::exit_code).chain(self.error.iter().map(|it| it.exit_code)).max();
        gravest.unwrap_or(if has_other_business { 0 } else { 2 }).max(u8::from(!self.problems.is_empty()))
    }

    /// Its scenarios, then those that only its changes lead to.
    pub fn shown(&self) -> impl Iterator<Item = &Outcome> + Clone {
        self.scenarios.iter().chain(self.changes.iter().flat_map(|changes| &changes.scenarios))
    }

    /// Reads a `report.json`, or the one in a folder, without its plots and other files.
    pub fn read(path: &Path) -> Result<Self> {
        let path = json_path(path);
        let text = files::read_text(&path, MAX_REPORT_BYTES)?;
        files::versioned(text.as_bytes(), "a springlab report", FORMAT).map_err(|error| error.within(path.display()))
    }
}

/// The `report.json` that `path` is, or holds.
pub fn json_path(path: &Path) -> PathBuf {
    if path.is_dir() { path.join("report.json") } else { path.to_owned() }
}
