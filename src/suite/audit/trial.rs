//! One scenario under each fault that it can feel.

use super::Audit;
use super::catch::{Made, catch};
use crate::base::fault::{Fault, Subject};
use crate::base::verdict::{Status, Verdict};
use crate::results::outcome::{Check, Outcome};
use crate::results::report::Catch;
use crate::sim::plan::Kernel;
use crate::suite::Job;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// The kind of catch that a script's error is. No check made it, but the scenario does go red.
pub(super) const SCRIPT_ERROR: &str = "script error";

/// A check in a scenario, and what it found.
#[derive(Clone, Debug, Serialize)]
pub(super) struct CheckSite {
    pub kind: String,
    pub name: String,
    pub scenario: String,
    pub file: String,
    pub line: Option<u32>,
    pub detail: String,
}

/// A check that went red.
pub(super) struct Alarm {
    pub catch: Catch,
    pub site: CheckSite,
    /// Whether its figure broke its limit, which shows that the check can fail. It may instead have been left with
    /// nothing to judge, or be a known failure that passed.
    pub failed: bool,
}

/// What one scenario showed.
#[derive(Default)]
pub(super) struct Trials {
    /// For each fault that was tried, the checks that it turned red.
    pub faults: BTreeMap<Fault, Vec<Alarm>>,
    /// The checks that fail with no fault on, as the script says they will.
    pub bad_input: Vec<Alarm>,
}

impl Trials {
    pub fn of(audit: &Audit, job: &Job, sound: &Outcome) -> Self {
        let mut trials = Self::default();
        if sound.error.is_some() {
            return trials;
        }
        let known = sound.checks.iter().filter(|check| check.verdict.status == Status::KnownFailure);
        trials.bad_input = known.map(|check| alarm(sound, None, check)).collect();
        let felt = subjects_felt(audit, job, sound);
        for fault in audit.faults().filter(|fault| felt.contains(&fault.subject())) {
            let mut faulty = under(audit, job, &[fault]);
            faulty.replay = [sound.replay.clone(), vec!["--fault".into(), fault.to_string()]].concat();
            trials.faults.insert(fault, alarms(sound, &faulty));
        }
        trials
    }
}

fn under(audit: &Audit, job: &Job, faults: &[Fault]) -> Outcome {
    let mut job = job.clone();
    job.variant.faults.extend(faults.iter().copied());
    let needs_lockstep = faults.iter().any(|fault| fault.subject() == Subject::Gpu);
    job.run(if needs_lockstep { &audit.lab } else { &audit.faulty_lab }).value
}

/// The parts of the lab with which the scenario has any dealings.
fn subjects_felt(audit: &Audit, job: &Job, sound: &Outcome) -> Vec<Subject> {
    let plans = sound.runs.iter().filter_map(|run| run.plan.as_ref());
    let with_springs = plans.filter(|plan| plan.actors.iter().any(|actor| actor.rig.joint_count() > 0));
    let kernels: Vec<Kernel> = with_springs.map(|plan| plan.settings.model.traits().kernel).collect();
    let is_evident = |subject: &Subject| match subject {
        Subject::Particle => kernels.contains(&Kernel::Particle),
        Subject::Vrm => kernels.contains(&Kernel::Vrm),
        Subject::Springs | Subject::Harness => !kernels.is_empty(),
        Subject::Gpu => !kernels.is_empty() && audit.no_lockstep.is_none(),
        _ => false,
    };
    let subjects: BTreeSet<Subject> = audit.faults().map(Fault::subject).collect();
    let (evident, mut unknown): (Vec<_>, Vec<_>) = subjects.into_iter().partition(is_evident);
    unknown.retain(|&subject| subject != Subject::Gpu);
    [evident, probed(audit, job, sound, &unknown)].concat()
}

/// Those of `subjects` whose faults change anything. One run with all their faults on usually shows that none does.
fn probed(audit: &Audit, job: &Job, sound: &Outcome, subjects: &[Subject]) -> Vec<Subject> {
    let faults: Vec<Fault> = Fault::ALL.iter().copied().filter(|fault| subjects.contains(&fault.subject())).collect();
    if faults.is_empty() || same(sound, &under(audit, job, &faults)) {
        return Vec::new();
    }
    if subjects.len() == 1 {
        return subjects.into();
    }
    subjects.chunks(subjects.len().div_ceil(2)).flat_map(|half| probed(audit, job, sound, half)).collect()
}

fn same(a: &Outcome, b: &Outcome) -> bool {
    let same_runs = a.runs.iter().map(|run| &run.trajectory).eq(b.runs.iter().map(|run| &run.trajectory));
    let findings = |check: &Check| (check.verdict.status, check.verdict.measured, check.verdict.detail.clone());
    same_runs && a.error == b.error && a.own_checks().map(findings).eq(b.own_checks().map(findings))
}

/// What is red in `faulty` and not in `sound`.
fn alarms(sound: &Outcome, faulty: &Outcome) -> Vec<Alarm> {
    let (before, mut alarms) = (by_place(sound), Vec::new());
    for (place, check) in by_place(faulty).into_iter().filter(|(_, check)| check.verdict.status.fails()) {
        let was = before.get(&place).map(|&check| (sound, check));
        if !was.is_some_and(|(_, check)| check.verdict.status.fails()) {
            alarms.push(alarm(faulty, was, check));
        }
    }
    if let Some(error) = &faulty.error {
        let stopped = Check::new(Verdict::new(SCRIPT_ERROR, Status::Fail, &error.message), faulty.line, None);
        alarms.push(Alarm { failed: false, ..alarm(faulty, None, &stopped) });
    }
    alarms
}

/// Each check by its line, its name, and how many such came before it: what it is known by from one run to the next.
fn by_place(outcome: &Outcome) -> BTreeMap<(Option<u32>, &str, usize), &Check> {
    let (mut counts, mut places) = (BTreeMap::new(), BTreeMap::new());
    for check in &outcome.checks {
        let count = counts.entry((check.line, &check.verdict.name)).or_insert(0);
        places.insert((check.line, check.verdict.name.as_str(), *count), check);
        *count += 1;
    }
    places
}

fn alarm(outcome: &Outcome, sound: Option<Made>, check: &Check) -> Alarm {
    let failed = match check.verdict.status {
        Status::Fail if check.known_failure.is_some() => false,
        // A NaN fails most checks before they measure anything, so it proves only those that look for one.
        Status::Fail if check.spec.as_ref().is_some_and(|it| it.sees_non_finite()) => !check.verdict.lacks_rows(),
        Status::Fail => check.verdict.broke_its_limit(),
        status => status == Status::KnownFailure,
    };
    let Verdict { kind, name, detail, .. } = check.verdict.clone();
    let site =
        CheckSite { kind, name, scenario: outcome.name.clone(), file: outcome.file.clone(), line: check.line, detail };
    Alarm { catch: catch((outcome, check), sound), site, failed }
}
