//! A failure as data, and what it takes for a smaller one to count as the same.

use super::flatten::flatten;
use crate::base::error::{Error, Result};
use crate::base::fault::Faults;
use crate::base::verdict::{Status, Verdict};
use crate::checks::{Evidence, Spec, judge_rerunning};
use crate::results::outcome::{Check, Outcome};
use crate::sim::lab::Lab;
use crate::sim::plan::Plan;
use crate::sim::run::Run;

/// How far the figure of a check on a whole window may move, as a share of its first distance from the limit.
const FIGURE_DRIFT: f64 = 0.25;

/// A plan, and where it runs.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Take {
    pub plan: Plan,
    /// `None` for the lab's own solvers.
    pub engine: Option<String>,
}

impl Take {
    fn run(&self, lab: &Lab) -> Result<Run> {
        lab.run(self.plan.clone(), self.engine.as_deref())
    }
}

/// What may be cut from a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cutting {
    /// Any part, once the avatars are flattened into plain rigs.
    Everything,
    /// Frames alone. An avatar stays as it was built or, if it was loaded, is written as its document.
    Frames,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Case {
    /// The run that is judged, then the one that it is compared with. A symmetry makes its own.
    pub runs: Vec<Take>,
    /// `None` where the backends disagree.
    pub spec: Option<Spec>,
    pub cutting: Cutting,
}

impl Case {
    /// The case behind a failed check, unless only its script can judge it.
    pub fn of(outcome: &Outcome, check: &Check) -> Option<Self> {
        // A known failure that fails by passing has nothing to show.
        let failed = if check.known_failure.is_some() { Status::KnownFailure } else { Status::Fail };
        if check.verdict.status != failed || (check.spec.is_none() && !check.comparison) {
            return None;
        }
        let reference = check.reference.filter(|_| check.spec.as_ref().is_some_and(|spec| !spec.is_symmetry()));
        let take = |index: usize| {
            let run = outcome.runs.get(index)?;
            Some(Take { plan: Plan::clone(run.plan.as_ref()?), engine: run.engine.clone() })
        };
        let runs = [check.run?].into_iter().chain(reference).map(take).collect::<Option<_>>()?;
        Some(Self { runs, spec: check.spec.clone(), cutting: Cutting::Everything })
    }

    /// This case with `edit` made to each plan, and whatever that leaves unused removed.
    pub fn edited(&self, edit: impl Fn(&mut Plan)) -> Result<Self> {
        let mut case = self.clone();
        for Take { plan, .. } in &mut case.runs {
            edit(plan);
            if self.cutting == Cutting::Everything {
                flatten(plan)?;
            }
        }
        Ok(case)
    }

    /// The check's verdict or, with no check, the first comparison of backends that fails.
    fn verdict(&self, lab: &Lab) -> Result<Option<Verdict>> {
        let subject = &self.runs[0];
        let run = subject.run(lab)?;
        let Some(spec) = &self.spec else {
            return Ok(run.comparisons.into_iter().find(|verdict| verdict.status == Status::Fail));
        };
        let reference = self.runs.get(1).map(|take| take.run(lab)).transpose()?;
        let evidence = Evidence::of_run(&run).against(reference.as_ref().map(|other| &*other.trajectory));
        let rerun = |second| Ok(Ok(lab.run(second, subject.engine.as_deref())?.trajectory));
        judge_rerunning(spec, &evidence, rerun).map(Some)
    }

    /// The same without its suspect: its faults or, with none, its engine.
    fn control(&self) -> Option<Self> {
        let (mut control, faulty) = (self.clone(), self.runs.iter().any(|take| !take.plan.faults.is_empty()));
        for take in &mut control.runs {
            if faulty { take.plan.faults = Faults::default() } else { take.engine = None }
        }
        (self.spec.is_some() && control != *self).then_some(control)
    }

    /// How many frames the check looks at.
    fn window_length(&self) -> Option<usize> {
        let times = self.runs[0].plan.clock.times();
        let frames = Vec::from_iter(0..times.len() as u32);
        Some(self.spec.as_ref()?.selection().window(&frames, &times).ok()?.len())
    }
}

/// What a smaller case must do. Failing is not enough: with no motion left, "the hair must swing" fails on any solver.
pub(super) struct SameFailure {
    original: Verdict,
    guard: Guard,
}

enum Guard {
    /// It must pass without its suspect, as the original does.
    Control,
    /// The check is on a whole window, so that keeps this many frames, and the figure stays near the original.
    Figure(Option<usize>),
    /// One bad frame is a failure whatever lies around it.
    None,
}

impl SameFailure {
    pub fn new(lab: &Lab, case: &Case, verdict: &Verdict) -> Self {
        let on_a_window = case.spec.as_ref().is_some_and(|spec| spec.judges_a_window(verdict));
        let guard = match case.control() {
            Some(control) if passes(lab, &control) => Guard::Control,
            _ if on_a_window => Guard::Figure(case.window_length()),
            _ => Guard::None,
        };
        Self { original: verdict.clone(), guard }
    }

    pub fn has_control(&self) -> bool {
        matches!(self.guard, Guard::Control)
    }

    pub fn allows_window_of(&self, case: &Case) -> bool {
        !matches!(self.guard, Guard::Figure(length) if length != case.window_length())
    }

    /// The verdict on `case`, if it is the same failure. A case that cannot be run or judged is not.
    pub fn met_by(&self, lab: &Lab, case: &Case) -> Result<Option<Verdict>> {
        let verdict = match case.verdict(lab) {
            Err(Error::Input { .. } | Error::Unsupported(_)) => None,
            verdict => verdict?,
        };
        let original = &self.original;
        let way = |it: &Verdict| (it.unit.clone(), it.limit_is_minimum, it.measured.is_some(), it.bone.is_some());
        let alike = |verdict: &Verdict| {
            verdict.status == Status::Fail && (case.spec.is_none() || way(verdict) == way(original))
        };
        Ok(verdict.filter(alike).filter(|verdict| {
            match (&self.guard, verdict.measured.zip(original.measured).zip(original.limit)) {
                (Guard::Control, _) => case.control().is_some_and(|control| passes(lab, &control)),
                (Guard::Figure(_), Some(((now, first), limit))) => {
                    (now - first).abs() <= FIGURE_DRIFT * (first - limit).abs()
                }
                _ => true,
            }
        }))
    }
}

fn passes(lab: &Lab, case: &Case) -> bool {
    matches!(case.verdict(lab), Ok(Some(verdict)) if verdict.status == Status::Pass)
}
