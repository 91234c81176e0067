//! Turning the candidates in a report into baselines.

use super::BaselineSet;
use super::KIND;
use super::file::Baseline;
use super::motion::KeptMotion;
use crate::base::error::{At, Error, Result};
use crate::base::files;
use crate::base::verdict::Status;
use crate::results::outcome::Outcome;
use crate::results::report::Report;
use std::collections::HashMap;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

/// A scenario whose runs differ from its baseline, or that has none.
#[derive(Debug)]
pub struct Candidate {
    /// The scenario's name.
    pub scenario: String,
    /// How it differs, in a sentence.
    pub change: String,
    /// The checks of its own that failed. Such a run is no standard for later ones.
    pub failed: Vec<String>,
    /// Whether a run with no fault on is not finite. Nothing makes that a standard.
    pub is_not_finite: bool,
    /// The baseline file that accepting it writes.
    pub path: PathBuf,
    baseline: Baseline,
}

/// What accepting a candidate did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acceptance {
    /// There was no baseline.
    Added,
    /// Another baseline was there.
    Replaced,
    /// The same baseline was there already.
    Unchanged,
}

impl Candidate {
    /// Writes the baseline, whole or not at all.
    pub fn accept(&self) -> Result<Acceptance> {
        let acceptance = match Baseline::read(&self.path) {
            Ok(earlier) if earlier == self.baseline => return Ok(Acceptance::Unchanged),
            _ if self.path.exists() => Acceptance::Replaced,
            _ => Acceptance::Added,
        };
        self.path.parent().into_iter().for_each(files::clear_drafts);
        files::rewrite_with(&self.path, |out| out.write_all(self.baseline.to_json().as_bytes())).map(|()| acceptance)
    }
}

/// The candidates of the report in `report_folder`, each read and verified.
///
/// They go to `baselines`, or else to the folder that they were compared with, if that is below the current one.
pub fn candidates(report: &Report, report_folder: &Path, baselines: Option<&Path>) -> Result<Vec<Candidate>> {
    let mut candidates: Vec<Candidate> = Vec::new();
    let mut owners = HashMap::new();
    for outcome in &report.scenarios {
        let Some(candidate) = candidate(outcome, report_folder, baselines)? else { continue };
        if let Some(other) = owners.insert(candidate.path.clone(), &outcome.file) {
            let cause = format!("{other} has its file name and a scenario `{}` too; rename one", outcome.name);
            return Err(Error::input(&outcome.file, cause));
        }
        candidates.push(candidate);
    }
    Ok(candidates)
}

fn candidate(outcome: &Outcome, report_folder: &Path, baselines: Option<&Path>) -> Result<Option<Candidate>> {
    let failed = outcome.failures().filter(|check| check.verdict.kind != KIND);
    let is_offered = |status: Status| status.fails() || outcome.files.iter().any(|file| file.is_baseline());
    let change = outcome.checks.iter().find(|check| check.verdict.kind == KIND && is_offered(check.verdict.status));
    let (Some(change), Some(compared_with)) = (change, &outcome.baselines) else { return Ok(None) };
    let inside = |path: &&Path| path.components().all(|part| matches!(part, Component::Normal(_)));
    let attached = outcome.files.iter().rfind(|file| file.is_baseline()).map(|file| Path::new(&file.path));
    let Some(file) = attached.filter(inside).map(|path| report_folder.join(path)) else {
        return Err(Error::input(report_folder.display(), format!("the report lacks the runs of `{}`", outcome.name)));
    };
    let baseline = Baseline::read(&file)?;
    let mut is_not_finite = false;
    for run in &baseline.runs {
        let motion = KeptMotion::unpacked(&run.motion).map_err(|error| error.within(file.display()))?;
        is_not_finite |= run.faults.is_empty() && !motion.is_finite();
    }
    let name = Baseline::new(&outcome.file, &outcome.name, &BaselineSet::default()).file_name();
    let in_report = baseline.runs.iter().all(|kept| outcome.runs.iter().any(|run| run.digest == kept.digest));
    if baseline.file_name() != name || !in_report {
        return Err(Error::input(file.display(), format!("these are not the report's runs of `{}`", outcome.name)));
    }
    Ok(Some(Candidate {
        scenario: outcome.name.clone(),
        change: change.verdict.detail.clone(),
        failed: failed.map(|check| check.verdict.name.clone()).collect(),
        is_not_finite,
        path: baseline.path_in(baselines.map_or_else(|| nearby(compared_with), Ok)?),
        baseline,
    }))
}

/// A report or a suite may come from anywhere, so only the user names a folder outside the current one.
fn nearby(folder: &str) -> Result<&Path> {
    let here = std::env::current_dir().at("the current folder")?;
    let mut resolved = PathBuf::new();
    for part in here.join(folder).components() {
        if part == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(part);
        }
    }
    let cause = "the run's baselines are outside the current folder; say where to record with `--baselines DIR`";
    if resolved.starts_with(here) { Ok(Path::new(folder)) } else { Err(Error::input(folder, cause)) }
}
