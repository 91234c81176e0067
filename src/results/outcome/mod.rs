//! What one scenario did and found, as plain data. Scripts and commands fill it in; `report` shows it.

mod exhibit;
mod moment;
mod record;
mod standing;

pub use exhibit::{Attachment, Figure, Finding, FindingPlace, Listing, RowLead, Severity};
pub use moment::{Moment, blamed_collider};
pub use record::{Ghost, RunRecord, WornMesh};
pub use standing::Standing;

use crate::base::error::{Error, Warning};
use crate::base::verdict::{Status, Verdict};
use crate::checks::Spec;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// How a scenario ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ScenarioStatus {
    /// It made a check, and none failed.
    Pass,
    /// A check failed or had nothing to judge, or there was no check.
    Fail,
    /// It could not be run to its end.
    Error,
}

/// One scenario's result.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// With `file`, what identifies it from one report to the next.
    pub name: String,
    /// The script or data file that it came from.
    pub file: String,
    /// The simulations that it ran, or the trajectories that it read.
    pub runs: Vec<RunRecord>,
    /// Its own checks in order, then the lockstep comparisons that failed or did not run.
    pub checks: Vec<Check>,
    /// The line that declares it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// Its place in the whole run, which shards share.
    #[serde(default)]
    pub ordinal: usize,
    /// What stopped it. The checks made before that are kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Stopped>,
    /// For filtering.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// The parameters and matrix values that it ran with.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub params: BTreeMap<String, String>,
    /// The command that runs it again, word by word, `springlab` first. Reports quote the words for a shell.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replay: Vec<String>,
    /// How long it took by the wall clock.
    #[serde(default)]
    pub seconds: f64,
    /// Reservations that belong to no one run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    /// The lines that the script printed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub log: Vec<String>,
    /// Troubles that do not fail it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// Plots that belong to no check.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plots: Vec<Figure>,
    /// Small tables to show with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<Listing>,
    /// Files that go into the report's folder.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<Attachment>,
    /// A file that `springlab run` replays to the same bits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repro: Option<Attachment>,
    /// The folder of baselines that it was compared with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baselines: Option<String>,
}

/// The error that ended a scenario.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stopped {
    /// The place and the cause.
    pub message: String,
    /// 2 for bad input, 3 for something that the machine lacks.
    pub exit_code: u8,
}

impl Stopped {
    /// As the error of a command that needed the scenario called `name`, with the same exit code.
    pub fn at(&self, name: &str) -> Error {
        match self.exit_code {
            3 => Error::Machine(self.message.clone()),
            _ => Error::input(name, &self.message),
        }
    }
}

/// A verdict, and where in the scenario it was reached.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    /// What was found.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The script line that asked for it.
    pub line: Option<u32>,
    /// The run that it judged, as an index into [`Outcome::runs`]. The 3D player opens that run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<usize>,
    /// Why it is expected to fail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_failure: Option<String>,
    /// Whether it is a copy of a run's comparison, rather than the scenario's own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub comparison: bool,
    /// The name of the collider that is to blame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collider: Option<String>,
    /// What it compared the run with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ghost: Option<Ghost>,
    /// The verdict's plot, once it is drawn.
    #[serde(default, rename = "plot", skip_serializing_if = "Option::is_none")]
    pub svg: Option<Attachment>,
    /// The check as data, if it can be made again without its script.
    #[serde(skip)]
    pub spec: Option<Spec>,
    /// The run that `spec` compares with, as an index into [`Outcome::runs`].
    #[serde(skip)]
    pub reference: Option<usize>,
}

impl Check {
    /// `verdict`, asked for at `line`, on the `run`-th run.
    pub fn new(verdict: Verdict, line: Option<u32>, run: Option<usize>) -> Self {
        let verdict = without_non_finite(verdict);
        let (known_failure, collider, ghost, svg, spec, reference) = Default::default();
        Self { verdict, line, run, known_failure, comparison: false, collider, ghost, svg, spec, reference }
    }

    /// Where its run is at its worst.
    pub fn moment(&self) -> Moment {
        let (bone, collider, ghost) = (self.verdict.bone.clone(), self.collider.clone(), self.ghost.clone());
        Moment { run: self.run, frame: self.verdict.worst_frame(), bone, collider, ghost, ..Moment::default() }
    }

    /// Stands for all the checks after `line`, which an engine's lack keeps from being made.
    pub fn unsupported(reason: &str, line: Option<u32>) -> Self {
        Self::new(Verdict::new("engine", Status::NotRun, format!("{reason}, so the scenario stops here")), line, None)
    }

    /// Declares it a known failure: breaking its limit is then no failure, and passing is one.
    pub fn expect_failure(&mut self, reason: &str) {
        if self.known_failure.is_some() {
            return;
        }
        self.known_failure = Some(reason.to_owned());
        let verdict = &mut self.verdict;
        match verdict.status {
            Status::Fail if verdict.broke_its_limit() => verdict.status = Status::KnownFailure,
            Status::Fail => verdict.detail += " (a known failure excuses only the breaking of a limit)",
            Status::Pass => {
                verdict.status = Status::Fail;
                verdict.detail = format!("now passes, so it is no longer a known failure: {}", verdict.detail);
            }
            _ => {}
        }
    }
}

/// JSON has no NaN or infinity, and a report must read back.
fn without_non_finite(mut verdict: Verdict) -> Verdict {
    verdict.measured = verdict.measured.filter(|value| value.is_finite());
    verdict.limit = verdict.limit.filter(|value| value.is_finite());
    verdict.figures.retain(|_, value| value.is_finite());
    verdict
}

impl Outcome {
    /// A scenario that has done nothing yet.
    pub fn new(name: impl Into<String>, file: impl Into<String>) -> Self {
        Self { name: name.into(), file: file.into(), ..Self::default() }
    }

    /// Records a run, and returns the index by which checks refer to it.
    pub fn add_run(&mut self, run: impl Into<RunRecord>) -> usize {
        self.runs.push(run.into());
        self.runs.len() - 1
    }

    /// Has the player show the meshes in all its runs. One that cannot be read is a warning.
    pub fn show_meshes(&mut self) {
        let unread = self.runs.iter_mut().filter_map(|run| run.show_meshes().err());
        self.warnings.extend(unread.map(|error| Warning::new("--mesh", error)));
    }

    /// Records the error that ended it.
    pub fn stop(&mut self, error: &Error) {
        match error {
            Error::Unsupported(reason) => self.checks.push(Check::unsupported(reason, None)),
            _ => self.error = Some(Stopped { message: error.to_string(), exit_code: error.exit_code() }),
        }
    }

    /// Declares a known failure, as a suite does: the failed checks called `name` become known ones, and if there are
    /// none the scenario fails. With no name, the failed checks must all have the same one. Backends that disagree are
    /// never excused.
    pub fn expect_failure(&mut self, reason: &str, name: Option<&str>) {
        let is_meant = |check: &Check| !check.comparison && name.is_none_or(|name| check.verdict.name == name);
        let failed = |check: &Check| is_meant(check) && check.verdict.status == Status::Fail;
        let names: BTreeSet<&str> = self.checks.iter().filter(|it| failed(it)).map(|it| &*it.verdict.name).collect();
        if names.len() > 1 {
            let names = Vec::from_iter(names).join(", ");
            let text = format!("a known failure excuses one check, and these fail: {names}; give it a `check`");
            return self.warnings.push(Warning::new("known_failures", text));
        }
        self.checks.iter_mut().filter(|check| failed(check)).for_each(|check| check.expect_failure(reason));
        let all_pass = self.checks.iter().filter(|check| is_meant(check)).all(|it| it.verdict.status == Status::Pass);
        // A scenario that stopped early, or skipped a check, may not have come to the failure.
        let is_whole = self.error.is_none() && self.own_checks().all(|check| check.verdict.status != Status::NotRun);
        if is_whole && all_pass {
            let detail = name.map_or("no check failed".into(), |name| format!("no check called `{name}` failed"));
            let mut check = Check::new(Verdict::new("known_failure", Status::Pass, detail), self.line, None);
            check.expect_failure(reason);
            self.checks.push(check);
        }
    }

    /// Copies the comparisons that did not pass to the end of `checks`, where reports list them.
    pub fn list_comparisons(&mut self) {
        let (mut appended, own): (Vec<_>, Vec<_>) = self.checks.drain(..).partition(|check| check.comparison);
        self.checks = own;
        for (index, run) in self.runs.iter().enumerate() {
            for verdict in run.comparisons.iter().filter(|verdict| verdict.status != Status::Pass) {
                // An earlier copy may have its plot drawn already.
                let earlier = appended.iter().position(|it| it.run == Some(index) && it.verdict.name == verdict.name);
                let fresh = || Check { comparison: true, ..Check::new(verdict.clone(), run.line, Some(index)) };
                self.checks.push(earlier.map_or_else(fresh, |at| appended.remove(at)));
            }
        }
    }

    /// The run that `check` compared with, as the player draws it. `None` once the trajectories are let go.
    pub fn reference_of(&self, check: &Check) -> Option<Ghost> {
        let (run, other) = (self.runs.get(check.run?)?, self.runs.get(check.reference?)?);
        let aligned = check.spec.as_ref()?.aligned(run.trajectory.as_ref()?, other.trajectory.as_ref()?);
        Some(Ghost { label: other.name(check.reference?), trajectory: aligned.into() })
    }

    /// How it has gone so far.
    pub fn status(&self) -> ScenarioStatus {
        let disagree = self.runs.iter().flat_map(|run| &run.comparisons).any(|verdict| verdict.status.fails());
        match self.error {
            Some(_) => ScenarioStatus::Error,
            None if disagree || self.failures().next().is_some() || self.own_checks().next().is_none() => {
                ScenarioStatus::Fail
            }
            None => ScenarioStatus::Pass,
        }
    }

    /// The checks that the scenario asked for.
    pub fn own_checks(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| !check.comparison)
    }

    /// The checks that fail it.
    pub fn failures(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| check.verdict.status.fails())
    }

    /// The exit code that the contract gives it.
    pub fn exit_code(&self) -> u8 {
        self.error.as_ref().map_or(u8::from(self.status() != ScenarioStatus::Pass), |error| error.exit_code)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trajectories::Trajectory;

    fn concluded(own: &[Status], comparisons: &[Status]) -> Outcome {
        let mut outcome = Outcome::new("s", "s.lua");
        let mut run = RunRecord::of_trajectory("vrm", Trajectory::default().into());
        run.comparisons = comparisons.iter().map(|&status| Verdict::new("lockstep", status, "")).collect();
        outcome.add_run(run);
        outcome.list_comparisons();
        outcome.checks.extend(own.iter().map(|&status| Check::new(Verdict::new("own", status, ""), None, None)));
        outcome.list_comparisons();
        outcome
    }

    #[test]
    fn only_failed_and_idle_checks_fail_a_scenario() {
        for status in [Status::Pass, Status::KnownFailure, Status::NotRun] {
            assert_eq!(concluded(&[status], &[]).exit_code(), 0);
        }
        for status in [Status::Fail, Status::NotExercised] {
            assert_eq!(concluded(&[Status::Pass, status], &[]).status(), ScenarioStatus::Fail);
        }
    }

    #[test]
    fn comparisons_are_not_checks_of_the_scenario() {
        assert_eq!(concluded(&[], &[Status::Pass, Status::NotRun]).status(), ScenarioStatus::Fail);
    }

    #[test]
    fn comparisons_that_did_not_pass_come_last_and_once() {
        let outcome = concluded(&[Status::Pass], &[Status::Pass, Status::Fail, Status::NotRun]);
        let listed: Vec<_> = outcome.checks.iter().map(|it| (it.verdict.name.as_str(), it.verdict.status)).collect();
        assert_eq!(listed, [("own", Status::Pass), ("lockstep", Status::Fail), ("lockstep", Status::NotRun)]);
        assert_eq!(outcome.exit_code(), 1);
    }

    #[test]
    fn a_known_failure_that_passes_fails() {
        let code = |own: &[Status], comparisons: &[Status]| {
            let mut outcome = concluded(own, comparisons);
            outcome.expect_failure("a limit of the algorithm", None);
            outcome.exit_code()
        };
        assert_eq!(code(&[Status::Pass, Status::Fail], &[]), 0);
        assert_eq!(code(&[Status::Pass], &[]), 1);
        assert_eq!(code(&[Status::Fail], &[Status::Fail]), 1);
    }

    #[test]
    fn an_error_keeps_the_checks_before_it() {
        let mut outcome = concluded(&[Status::Fail], &[]);
        outcome.stop(&Error::Machine("device lost".into()));
        assert_eq!((outcome.status(), outcome.checks.len(), outcome.exit_code()), (ScenarioStatus::Error, 1, 3));
    }
}
