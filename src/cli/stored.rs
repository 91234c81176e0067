//! The flags for baselines and history, and their part in a run.

use super::flags::BackendFlags;
use crate::base::error::Result;
use crate::base::files;
use crate::base::shell::path_word;
use crate::results::outcome::Outcome;
use crate::results::report::Report;
use crate::results::store::baseline::BaselineSet;
use crate::results::store::history::History;
use crate::results::store::{baseline, repro};
use crate::script::{DEFERRED, WORLD_ALONE};
use crate::sim::run::Backend;
use crate::suite::Job;
use std::collections::BTreeSet;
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
    /// Let each bone be this far from its baseline [default: the suite's; else every bit must be equal]
    #[arg(long, value_name = "METRES", value_parser = super::values::positive, conflicts_with = "no_baselines")]
    pub baseline_tolerance: Option<f64>,
    /// Whether a scenario needs a baseline even where no folder is named.
    #[arg(skip)]
    pub required: bool,
}

impl BaselineFlags {
    /// The baselines that `job` would be held to.
    fn set(&self, job: &Job, backend: &BackendFlags) -> Option<BaselineSet> {
        let folder = self.baselines.as_deref().or(job.baselines.as_deref());
        (!self.no_baselines && !job.is_repro()).then(|| BaselineSet {
            folder: folder.unwrap_or(baseline::DEFAULT_FOLDER.as_ref()).into(),
            is_named: self.baselines.is_some(),
            suite: (job.origin != job.file).then(|| job.origin.to_string_lossy().into()),
            solver: other_solver(backend, &job.origin),
            tolerance_m: self.baseline_tolerance.or(job.baseline_tolerance),
        })
    }

    /// Compares a finished scenario with its baseline, and gives it a repro file if it failed.
    pub fn finish(&self, job: &Job, outcome: &mut Outcome, backend: &BackendFlags) {
        let is_required = self.required || self.baselines.is_some() || job.baselines.is_some();
        let set = self.set(job, backend).filter(|set| is_required || set.knows(&outcome.file, &outcome.name));
        // A scenario that is split over shards is whole only once they are merged.
        let is_part = outcome.checks.iter().any(|check| [DEFERRED, WORLD_ALONE].contains(&&*check.verdict.kind));
        set.iter().filter(|_| !is_part).for_each(|set| baseline::compare(outcome, set));
        if !job.is_repro() {
            repro::attach(outcome);
        }
    }

    /// See [`baseline::survey`]. A script that cannot be read may own any baseline, so then none is an orphan.
    pub fn survey(&self, jobs: &[Job], backend: &BackendFlags, every_script: bool) -> BTreeSet<String> {
        let scenarios = jobs.iter().filter_map(|job| Some((self.set(job, backend)?, &*job.file, &*job.name)));
        let orphans = baseline::survey(scenarios, every_script);
        if jobs.iter().any(|job| job.broken().is_some()) { BTreeSet::new() } else { orphans }
    }

    /// Its flags for a report's provenance. Each machine may have the baselines in another folder.
    pub fn described(&self) -> Option<String> {
        let anywhere = Self { baselines: self.baselines.as_ref().map(|_| "DIR".into()), ..self.clone() };
        Some(anywhere.words().join(" ")).filter(|words| !words.is_empty())
    }

    /// The flags that say the same, for a replay command.
    pub fn words(&self) -> Vec<String> {
        let named = self.baselines.iter().flat_map(|folder| ["--baselines".to_owned(), path_word(folder)]);
        let tolerance =
            self.baseline_tolerance.iter().flat_map(|it| ["--baseline-tolerance".to_owned(), it.to_string()]);
        named.chain(tolerance).chain(self.no_baselines.then(|| "--no-baselines".to_owned())).collect()
    }
}

/// What baselines call the engine or shader, if there is one. Its files go by their paths from the script or suite
/// `origin`, so that the name is the same from any folder and in any checkout.
fn other_solver(backend: &BackendFlags, origin: &Path) -> Option<String> {
    let base = origin.canonicalize().ok().and_then(|file| Some(file.parent()?.to_owned()));
    let base = base.or_else(|| Path::new(".").canonicalize().ok()).unwrap_or_default();
    let from_origin = |path: &Path| {
        let whole = path.canonicalize().ok()?;
        let (up, rest) =
            base.ancestors().enumerate().find_map(|(up, above)| Some((up, whole.strip_prefix(above).ok()?)))?;
        Some("../".repeat(up) + &rest.to_string_lossy().replace('\\', "/"))
    };
    if let Some(shader) = &backend.shader {
        // Under lockstep the scalar solver makes the run, and the shader is compared with it.
        let beside = if backend.backend == Backend::Gpu { "" } else { " in lockstep" };
        return Some(format!("shader {}{beside}", from_origin(shader).unwrap_or_default()));
    }
    let name =
        |word: String| Some(Path::new(&word)).filter(|path| path.is_file()).and_then(from_origin).unwrap_or(word);
    let words: Vec<_> = backend.engine_words().into_iter().map(name).collect();
    (!words.is_empty()).then(|| format!("engine {}", words.join(" ")))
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
    /// Adds `report` to the history, and publishes it with what changed since earlier runs. Returns the exit code.
    ///
    /// `partial` says that scenarios were left out on purpose. A shard has no history: the merged report does.
    pub fn publish(&self, report: &mut Report, out: &Path, by_default: bool, partial: bool) -> Result<u8> {
        report.require_a_verdict();
        let folder = self.history.clone().or_else(|| by_default.then(|| out.join(HISTORY)));
        let Some(folder) = folder.filter(|_| !self.no_history && report.shard.is_none()) else {
            let reason =
                if self.no_history { "`--no-history` was given" } else { "a shard is compared once it is merged" };
            report.not_compared = (by_default || self.history.is_some()).then(|| reason.into());
            return report.publish(out);
        };
        files::clear_drafts(&folder);
        let history = History::new(folder);
        report.changes = history.changes(report, partial);
        report.not_compared = report.changes.is_none().then(|| "the history has no earlier run of this suite".into());
        // The replay of one failure must not become the run that the next whole one is compared with.
        if (!partial || self.history.is_some())
            && let Err(error) = history.append(report)
        {
            report.stop(&error);
        }
        report.publish(out)
    }
}
