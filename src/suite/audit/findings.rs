//! What the trials of all scenarios add up to, as `audit.json` holds it and as the report shows it.

use super::Audit;
use super::trial::{Alarm, CheckSite, Trials};
use crate::base::fault::{Fault, Subject};
use crate::base::verdict::Status;
use crate::results::outcome::Outcome;
use crate::results::report::{AuditMatrix, AuditRow};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// The version of `audit.json`. Adding a field does not change it.
const FORMAT: u32 = 1;

/// The whole audit.
#[derive(Debug, Serialize)]
pub struct Findings {
    format: u32,
    passed: bool,
    faults: Vec<FaultFinding>,
    checks: Vec<CheckFinding>,
    idle_checks: Vec<String>,
    false_alarms: Vec<String>,
    /// The lines whose checks nothing failed, although others of their kind did fail.
    unproven: Vec<String>,
    /// The same, with curves, for the report.
    #[serde(skip)]
    pub matrix: AuditMatrix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum FaultStatus {
    Caught,
    Survived,
    NotRun,
}

#[derive(Debug, Serialize)]
struct FaultFinding {
    name: Fault,
    subject: Subject,
    description: &'static str,
    /// `seen` in a real program, or `synthetic`.
    origin: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    seen_in: Option<&'static str>,
    status: FaultStatus,
    /// Why it was not run.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    scenarios_tried: usize,
    /// The kinds of check that caught it.
    caught_by: BTreeSet<String>,
    catches: Vec<CheckSite>,
}

/// A kind of check, and what showed that it can fail.
#[derive(Debug, Serialize)]
struct CheckFinding {
    kind: String,
    /// Whether any check of this kind ran with no fault on.
    ran: bool,
    failed_by: Vec<Fault>,
    /// The scenarios in which it is a known failure.
    bad_input: BTreeSet<String>,
}

impl Findings {
    pub(super) fn new(audit: &Audit, trials: Vec<Trials>, sound: &[Outcome]) -> Self {
        let (mut tried, mut bad_input) = (BTreeMap::<Fault, (usize, Vec<Alarm>)>::new(), Vec::new());
        for trial in trials {
            bad_input.extend(trial.bad_input);
            for (fault, mut alarms) in trial.faults {
                let (scenarios, all) = tried.entry(fault).or_default();
                *scenarios += 1;
                all.append(&mut alarms);
            }
        }
        // A check that broke its limit says more than one that was upset in another way.
        for (_, alarms) in tried.values_mut().filter(|(_, alarms)| alarms.iter().any(|alarm| alarm.failed)) {
            alarms.retain(|alarm| alarm.failed);
        }
        let faults: Vec<_> = audit.faults().map(|fault| fault_finding(audit, fault, tried.get(&fault))).collect();
        let checks: Vec<_> =
            kinds(audit, sound).into_iter().map(|(kind, ran)| check_finding(kind, ran, &tried, &bad_input)).collect();
        let is_proven = |check: &CheckFinding| {
            !check.failed_by.is_empty() || !check.bad_input.is_empty() && !audit.required_kinds.contains(&check.kind)
        };
        // With some faults left out, a check may be idle for want of its own.
        let idle = checks.iter().filter(|check| audit.only.is_empty() && !is_proven(check));
        let idle_checks: Vec<String> = idle.map(|check| check.kind.clone()).collect();
        let false_alarms: Vec<String> = sound.iter().flat_map(false_alarms).collect();

        let shown = tried.values().flat_map(|(_, alarms)| alarms).chain(&bad_input);
        let unproven = if audit.only.is_empty() { unproven(sound, shown, &idle_checks) } else { Vec::new() };

        let caught_by = faults.iter().flat_map(|fault| &fault.caught_by);
        let columns: BTreeSet<String> = checks.iter().map(|check| &check.kind).chain(caught_by).cloned().collect();
        let matrix = AuditMatrix {
            checks: columns.into_iter().collect(),
            faults: rows(&faults, tried, bad_input),
            idle: idle_checks.clone(),
            false_alarms: false_alarms.clone(),
            not_run: not_run(&faults),
            unproven: unproven.clone(),
        };
        let mut findings =
            Self { format: FORMAT, passed: false, faults, checks, idle_checks, false_alarms, unproven, matrix };
        findings.passed = findings.problems().is_empty();
        findings
    }

    /// Why the audit fails, if it does.
    pub fn problems(&self) -> Vec<String> {
        let survivors = self.faults.iter().filter(|fault| fault.status == FaultStatus::Survived);
        let listed = [
            ("these scenarios would miss", "fault", survivors.map(|fault| fault.name.to_string()).collect()),
            ("no fault fails", "check", self.idle_checks.clone()),
        ];
        let sentence = |(opening, noun, names): (&str, &str, Vec<String>)| match names.len() {
            0 => None,
            1 => Some(format!("{opening} this {noun}: {}", names[0])),
            count => Some(format!("{opening} these {count} {noun}s: {}", names.join(", "))),
        };
        let alarmed = (!self.false_alarms.is_empty()).then(|| "some scenarios fail with no fault on".to_owned());
        let untried = self
            .faults
            .iter()
            .all(|fault| fault.status == FaultStatus::NotRun)
            .then(|| "no fault could be tried".to_owned());
        listed.into_iter().filter_map(sentence).chain(alarmed).chain(untried).collect()
    }
}

fn fault_finding(audit: &Audit, fault: Fault, tried: Option<&(usize, Vec<Alarm>)>) -> FaultFinding {
    let (scenarios_tried, alarms) = tried.map_or((0, &[][..]), |(scenarios, alarms)| (*scenarios, alarms));
    let reason = match &audit.no_lockstep {
        Some(reason) if fault.subject() == Subject::Gpu => Some(reason.clone()),
        _ if tried.is_none() && !audit.covers_everything => {
            Some(format!("no scenario depends on {}", part(fault.subject())))
        }
        _ => None,
    };
    FaultFinding {
        name: fault,
        subject: fault.subject(),
        description: fault.description(),
        origin: if fault.seen_in().is_some() { "seen" } else { "synthetic" },
        seen_in: fault.seen_in(),
        status: match (&reason, alarms) {
            (Some(_), _) => FaultStatus::NotRun,
            (None, []) => FaultStatus::Survived,
            _ => FaultStatus::Caught,
        },
        reason,
        scenarios_tried,
        caught_by: alarms.iter().map(|alarm| alarm.catch.check.clone()).collect(),
        catches: alarms.iter().map(|alarm| alarm.site.clone()).collect(),
    }
}

fn part(subject: Subject) -> &'static str {
    match subject {
        Subject::Particle => "the `particle` model",
        Subject::Vrm => "the `vrm` models",
        Subject::Springs | Subject::Gpu | Subject::Harness => "springs",
        Subject::Loader => "what these faults misread in a file",
        Subject::Ik => "layers or IK",
        Subject::Vmc => "VMC",
        Subject::Viseme => "visemes",
        Subject::Transfer => "blendshape transfer",
    }
}

/// The kinds of check that are required or that the scenarios ask for, each with whether it ever ran.
fn kinds(audit: &Audit, sound: &[Outcome]) -> BTreeMap<String, bool> {
    let mut kinds: BTreeMap<_, _> = audit.required_kinds.iter().map(|kind| (kind.clone(), false)).collect();
    for verdict in sound.iter().flat_map(Outcome::own_checks).map(|check| &check.verdict) {
        *kinds.entry(verdict.kind.clone()).or_default() |= verdict.status != Status::NotRun;
    }
    kinds
}

fn check_finding(
    kind: String,
    ran: bool,
    tried: &BTreeMap<Fault, (usize, Vec<Alarm>)>,
    bad_input: &[Alarm],
) -> CheckFinding {
    let failed = |alarm: &&Alarm| alarm.failed && alarm.catch.check == kind;
    CheckFinding {
        failed_by: tried
            .iter()
            .filter(|(_, (_, alarms))| alarms.iter().any(|alarm| failed(&alarm)))
            .map(|(&fault, _)| fault)
            .collect(),
        bad_input: bad_input.iter().filter(failed).map(|alarm| alarm.catch.scenario.clone()).collect(),
        kind,
        ran,
    }
}

/// `file:line: kind` for each line of checks that none of `alarms` shows failing.
fn unproven<'a>(sound: &[Outcome], alarms: impl Iterator<Item = &'a Alarm>, idle: &[String]) -> Vec<String> {
    let mut lines = BTreeSet::new();
    for outcome in sound {
        let passed = outcome
            .own_checks()
            .filter(|check| check.verdict.status == Status::Pass && !idle.contains(&check.verdict.kind));
        lines.extend(passed.map(|check| (outcome.file.as_str(), check.line, check.verdict.kind.as_str())));
    }
    let failed: BTreeSet<_> = alarms
        .filter(|alarm| alarm.failed)
        .map(|alarm| (alarm.site.file.as_str(), alarm.site.line, alarm.catch.check.as_str()))
        .collect();
    lines.difference(&failed).map(|(file, line, kind)| format!("{file}:{}: {kind}", line.unwrap_or(1))).collect()
}

fn false_alarms(sound: &Outcome) -> Vec<String> {
    let failures = sound.failures().map(|check| format!("{}: {}", check.verdict.name, check.verdict.detail));
    let error = sound.error.iter().map(|error| error.message.clone());
    let unchecked =
        (sound.error.is_none() && sound.own_checks().next().is_none()).then(|| "it makes no check".to_owned());
    failures.chain(error).chain(unchecked).map(|alarm| format!("{}: {alarm}", sound.name)).collect()
}

/// A row for each fault that was run and one for bad input.
fn rows(
    faults: &[FaultFinding],
    mut tried: BTreeMap<Fault, (usize, Vec<Alarm>)>,
    bad_input: Vec<Alarm>,
) -> Vec<AuditRow> {
    let row = |name: &str, description: &str, alarms: Vec<Alarm>| {
        let mut catches: Vec<_> = alarms.into_iter().map(|alarm| alarm.catch).collect();
        catches.sort_by(|a, b| a.check.cmp(&b.check));
        AuditRow { name: name.into(), description: description.into(), catches, ..AuditRow::default() }
    };
    let ran = faults.iter().filter(|fault| fault.status != FaultStatus::NotRun);
    let of_fault = |fault: &FaultFinding| AuditRow {
        origin: Some(fault.seen_in.map_or("a synthetic mutant".into(), |source| format!("seen in {source}"))),
        ..row(fault.name.name(), fault.description, tried.remove(&fault.name).unwrap_or_default().1)
    };
    let mut rows: Vec<_> = ran.map(of_fault).collect();
    if !bad_input.is_empty() {
        let about = "Known failures: input that a sound solver cannot cope with.";
        rows.push(AuditRow { bad_input: true, ..row("(bad input)", about, bad_input) });
    }
    rows
}

/// A line for each reason, with the faults that were not run for it.
fn not_run(faults: &[FaultFinding]) -> Vec<String> {
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (reason, fault) in faults.iter().filter_map(|fault| Some((fault.reason.as_deref()?, fault.name))) {
        by_reason.entry(reason).or_default().push(fault.name());
    }
    by_reason.into_iter().map(|(reason, names)| format!("{reason}: {}", names.join(", "))).collect()
}
