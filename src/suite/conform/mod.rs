//! The conformance test: small rigs in another engine, and what is to blame for those that fail.
//!
//! The rigs are scenarios in `scenarios/engines/conform/`, whose `harness.lua` says what each records.

mod blame;

use super::{Agenda, AgendaFilter};
use crate::base::error::{Error, Result};
use crate::base::verdict::{Status, Verdict};
use crate::checks::{Evidence, judge};
use crate::results::outcome::{Attachment, Check, Finding, Ghost, Outcome, RunRecord, Severity};
use crate::script::{Script, Variant};
use crate::search::cause::Cause;
use crate::search::shrink::{Cutting, script_of_failure, script_running};
use crate::sim::lab::Lab;
use crate::sim::plan::Model;
use regex::Regex;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The files of rigs, the most basic first.
const FAMILIES: [&str; 9] = ["step", "time", "chains", "colliders", "centers", "scale", "files", "limits", "laws"];
/// The tag of a rig that any solver must pass.
const LAW: &str = "law";
/// The name of the check that a rig's mechanism makes a difference.
const ACTS: &str = "the mechanism acts";
/// How long an adapter may take over the rigs on which it crashes or hangs, before the rest are given up.
const PATIENCE_S: f64 = 30.0;
/// How long all the scripts together may take to shrink.
const SHRINKING: Duration = Duration::from_secs(20);

/// What an engine is held to.
#[derive(Clone, Debug)]
pub struct Standard {
    /// The model whose figures it must give; `None` to judge the laws alone.
    pub model: Option<Model>,
    /// How far from that model it may be.
    pub tolerance_m: f64,
    /// Selects rigs by name.
    pub filter: Option<Regex>,
}

/// How one rig went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grade {
    /// The engine did as it should.
    Met,
    /// It did not, and this rig's mechanism is to blame. Holds `behaves as if ...`, if anything imitates the engine.
    Missed(Option<String>),
    /// It did not, because of the mechanism of an earlier rig, whose index this is.
    Follows(usize),
    /// Why it was not judged.
    NotRun(String),
}

/// A rig, once it has been run.
#[derive(Debug)]
pub struct GradedRig {
    /// Its scenario, whose name is `mechanism: what must hold`.
    pub outcome: Outcome,
    /// How it went.
    pub grade: Grade,
    /// The causes that were found on earlier rigs, if they bear on this one.
    known: Option<Cause>,
}

impl GradedRig {
    /// What it isolates, in a word or two.
    pub fn mechanism(&self) -> &str {
        self.outcome.name.split_once(": ").map_or(&self.outcome.name, |(mechanism, _)| mechanism)
    }

    /// Whether any solver must pass it. Otherwise it holds the engine to a model's figures.
    pub fn is_law(&self) -> bool {
        self.outcome.tags.iter().any(|tag| tag == LAW)
    }

    /// The run that the harness gives this label.
    fn run(&self, label: &str) -> Option<&RunRecord> {
        self.outcome.runs.iter().find(|run| run.label.as_deref() == Some(label))
    }

    fn new(mut outcome: Outcome) -> Self {
        if let Some(stopped) = outcome.error.take() {
            outcome.checks.push(Check::new(Verdict::new("engine", Status::Fail, stopped.message), outcome.line, None));
        }
        let unsupported = outcome.checks.iter().find(|check| check.verdict.status == Status::NotRun);
        let grade = if outcome.failures().any(|check| check.verdict.name == ACTS) {
            Grade::NotRun("the mechanism makes no difference under this model and tolerance".into())
        } else if outcome.failures().next().is_some() {
            Grade::Missed(None)
        } else {
            let reason = |check: &Check| check.verdict.detail.replace(", so the scenario stops here", "");
            unsupported.map_or(Grade::Met, |check| Grade::NotRun(reason(check)))
        };
        Self { outcome, grade, known: None }
    }
}

/// Runs the rigs in `engine`, and grades them. `progress` is told how many are done, and how many there are.
pub fn conform(
    lab: &Arc<Lab>,
    engine: &str,
    standard: &Standard,
    progress: impl Fn(usize, usize),
) -> Result<Vec<GradedRig>> {
    let params =
        [("conform", standard.model.unwrap_or_default().to_string()), ("tolerance", standard.tolerance_m.to_string())];
    let selection = AgendaFilter {
        paths: FAMILIES.map(|family| format!("builtin:engines/conform/{family}.lua").into()).into(),
        filter: standard.filter.clone(),
        tags: standard.model.is_none().then(|| LAW.to_owned()).into_iter().collect(),
        variant: Variant { params: params.map(|(key, value)| (key.to_owned(), value)).into(), ..Variant::default() },
    };
    let (jobs, mut rigs, mut lost_s) = (Agenda::collect(lab, &selection)?.jobs, Vec::new(), 0.0);
    // One after another, so that an engine which keeps something from the last avatar does so repeatably.
    for job in &jobs {
        let mut outcome = Outcome { tags: job.tags.clone(), ..Outcome::new(&job.name, job.file.display().to_string()) };
        if lost_s < PATIENCE_S {
            outcome = job.run(lab).value;
        } else {
            outcome.stop(&Error::Unsupported("the adapter has crashed or hung too often".into()));
        }
        if let Some(stopped) = &outcome.error {
            // An adapter that cannot run the plainest rig says nothing about its engine. With no run, the fault is ours.
            if outcome.runs.is_empty() || (rigs.is_empty() && standard.filter.is_none()) {
                return Err(stopped.at(&job.name));
            }
            lost_s += outcome.seconds;
        }
        rigs.push(GradedRig::new(outcome));
        progress(rigs.len(), jobs.len());
    }
    blame::apportion(&mut rigs, standard.tolerance_m, |plan| lab.run(plan, Some(engine)));

    let (deadline, mechanisms) =
        (Instant::now() + SHRINKING, Vec::from_iter(rigs.iter().map(|it| it.mechanism().to_owned())));
    for rig in &mut rigs {
        match rig.grade.clone() {
            Grade::Met => let_go(&mut rig.outcome),
            Grade::Missed(imitation) => accuse(rig, imitation, lab, engine, deadline)?,
            Grade::Follows(first) if rig.is_law() => {
                let broken = rig.outcome.checks.iter_mut().filter(|check| check.verdict.status.fails());
                broken
                    .for_each(|check| check.verdict.detail += &format!("; this follows from `{}`", mechanisms[first]));
            }
            Grade::Follows(first) => {
                set_aside(&mut rig.outcome, format!("it cannot be judged until `{}` is right", mechanisms[first]));
            }
            Grade::NotRun(reason) => set_aside(&mut rig.outcome, reason),
        }
    }
    Ok(rigs)
}

/// Drops the plots and the motion of a rig in which there is nothing to see.
fn let_go(outcome: &mut Outcome) {
    outcome.checks.iter_mut().for_each(|check| check.verdict.plot = None);
    outcome.runs.iter_mut().for_each(|run| run.trajectory = None);
}

fn set_aside(outcome: &mut Outcome, reason: String) {
    outcome.checks = vec![Check::new(Verdict::new("engine", Status::NotRun, reason), outcome.line, None)];
    let_go(outcome);
}

/// Gives a rig whose mechanism is to blame its finding, its ghost and its script.
fn accuse(
    rig: &mut GradedRig,
    imitation: Option<String>,
    lab: &Arc<Lab>,
    engine: &str,
    deadline: Instant,
) -> Result<()> {
    // With a part cut away, the rig might still fail, but for an earlier cause.
    let cutting = if rig.known.is_some() { Cutting::Frames } else { Cutting::Everything };
    if let Some(known) = &rig.known {
        compare_anew(&mut rig.outcome, known, lab)?;
    }
    let (model, mechanism) = (rig.run("model").cloned().unwrap_or_default(), rig.mechanism().to_owned());
    let outcome = &mut rig.outcome;
    let Some(check) = outcome.failures().next().cloned() else { return Ok(()) };
    let run_script = |text: &str| Script::new("shrunk.lua", text).run_all(lab);
    let script = script_of_failure(lab, &run_script, outcome, &check, deadline, cutting)
        .or_else(|| Some(script_running(model.plan.as_deref()?, engine, &check.verdict)));
    outcome.files.extend(script.map(|script| Attachment::new("shrunk.lua", script.into_bytes())));
    if let Some(run) = check.run {
        outcome.runs[run].ghost = model.trajectory.map(|trajectory| Ghost { label: model.model, trajectory });
    }
    outcome.findings.push(Finding {
        severity: Severity::Warning,
        trouble: mechanism,
        detail: imitation.unwrap_or(check.verdict.detail),
        bone: check.verdict.bone,
        frame: check.verdict.frame,
        run: check.run,
        ..Finding::default()
    });
    Ok(())
}

/// Compares the engine with the model as the `known` causes change it, so that only what is new shows.
fn compare_anew(outcome: &mut Outcome, known: &Cause, lab: &Lab) -> Result<()> {
    for check in &mut outcome.checks {
        let (Some(spec), Some(run), Some(reference)) = (&check.spec, check.run, check.reference) else { continue };
        let (Some(plan), Some(seen)) = (&outcome.runs[reference].plan, &outcome.runs[run].trajectory) else { continue };
        let changed = lab.run(known.applied_to(plan), None)?;
        let verdict = judge(spec, &Evidence::of(seen).against(Some(&*changed.trajectory)))?;
        check.verdict = Check::new(Verdict { name: check.verdict.name.clone(), ..verdict }, None, None).verdict;
        outcome.runs[reference] = RunRecord { label: Some("model".into()), ..RunRecord::from(&changed) };
    }
    Ok(())
}
