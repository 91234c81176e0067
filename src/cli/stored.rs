//! The flags for baselines and history, and their part in a run.

use crate::base::error::Result;
use crate::results::outcome::Outcome;
use crate::results::report::Report;
use crate::results::store::history::History;
use crate::results::store::{baseline, repro};
use crate::script::WORLD_ALONE;
use crate::suite::Job;
use std::path::{Path, PathBuf};

/// The folder of history within the report's, unless the user names another.
const HISTORY: &str = "history";

/// `--baselines` and `--no-baselines`.
#[derive(clap::Args, Clone, Debug)]
pub(super) struct BaselineFlags {
    /// Every run must equal its baseline in this folder [default: the suite's; else any in reports/baselines]
    #[arg(long, value_name = "DIR")]
    pub baselines: Option<PathBuf>,
    /// Compare with no baseline, whatever the suite says
    #[arg(long, conflicts_with = "baselines")]
    pub no_baselines: bool,
    /// Whether a scenario needs a baseline even where no folder is named.
    #[arg(skip)]
    pub required: bool,
}

impl BaselineFlags {
    /// Compares a finished scenario with its baseline, and gives it a repro file if it failed.
    ///
    /// `own_solvers` is false under another engine or shader, which only `--baselines` has baselines for.
    pub fn finish(&self, job: &Job, outcome: &mut Outcome, own_solvers: bool) {
        if job.is_repro() {
            return;
        }
        let usual = Path::new(baseline::DEFAULT_FOLDER);
        let suite = (job.origin != job.file).then(|| job.origin.to_string_lossy());
        let is_usual = || self.required || baseline::exists(outcome, suite.as_deref(), usual);
        let implied = job.baselines.as_deref().or_else(|| is_usual().then_some(usual));
        let folder = self.baselines.as_deref().or(implied.filter(|_| own_solvers));
        // A scenario that is split over shards is whole only once they are merged.
        let is_whole = job.variant.shard.is_none() && !outcome.checks.iter().any(|it| it.verdict.kind == WORLD_ALONE);
        if let Some(folder) = folder.filter(|_| !self.no_baselines && is_whole) {
            baseline::compare(outcome, suite.as_deref(), folder);
        }
        repro::attach(outcome);
    }

    /// The flags that say the same, for a replay command.
    pub fn words(&self) -> Vec<String> {
        let named = self.baselines.iter().flat_map(|folder| ["--baselines".to_owned(), folder.display().to_string()]);
        named.chain(self.no_baselines.then(|| "--no-baselines".to_owned())).collect()
    }
}

/// `--history` and `--no-history`.
#[derive(clap::Args, Clone, Debug, Default)]
pub(super) struct HistoryFlags {
    /// Add the figures to this folder, and lead with what changed [default for a suite: history/ in the report's folder]
    #[arg(long, value_name = "DIR", conflicts_with = "no_history")]
    history: Option<PathBuf>,
    /// Neither read history nor add to it
    #[arg(long)]
    no_history: bool,
}

impl HistoryFlags {
    /// Publishes `report` with what changed since earlier runs, then adds it to their history. Returns the exit code.
    ///
    /// `partial` says that scenarios were left out on purpose. A shard has no history: the merged report does.
    pub fn publish(&self, report: &mut Report, out: &Path, by_default: bool, partial: bool) -> Result<u8> {
        let folder = self.history.clone().or_else(|| by_default.then(|| out.join(HISTORY)));
        let Some(history) = folder.filter(|_| !self.no_history && report.shard.is_none()).map(History::new) else {
            let reason =
                if self.no_history { "`--no-history` was given" } else { "a shard is compared once it is merged" };
            report.not_compared = (by_default || self.history.is_some()).then(|| reason.into());
            return report.publish(out);
        };
        report.changes = history.changes(report, partial);
        report.not_compared = report.changes.is_none().then(|| "the history has no earlier run of this suite".into());
        let code = report.publish(out)?;
        // The replay of one failure must not become the run that the next whole one is compared with.
        if partial && self.history.is_none() { Ok(code) } else { history.append(report).map(|()| code) }
    }
}
