//! The one way in which a run is judged: for scripts, sweeps, `check`, repro files, the shrinker and the library.

use super::contract::{Need, Reference};
use super::evidence::Evidence;
use super::folding::{FoldBuilder, FoldReader};
use super::scope::{Halt, Judged, Scope, Selection};
use super::spec::Spec;
use crate::base::error::{Error, Result};
use crate::base::verdict::{NOT_FINITE, Status, Verdict};
use crate::sim::plan::{Model, Plan};
use crate::trajectories::Trajectory;
use std::sync::Arc;

/// The trajectory of a symmetry's second plan, or why there can be none.
pub type SecondRun = std::result::Result<Arc<Trajectory>, String>;

/// [`judge_rerunning`], where nothing can be run again.
pub fn judge(spec: &Spec, evidence: &Evidence) -> Result<Verdict> {
    judge_rerunning(spec, evidence, |_| Ok(Err("the run cannot be made again here".into())))
}

/// The verdict of `spec`. `rerun` runs a symmetry's second plan on whatever ran the first.
///
/// An error is a mistake in the options, such as a pattern that matches no bone, or else comes from `rerun`.
pub fn judge_rerunning<E: From<Error>>(
    spec: &Spec,
    evidence: &Evidence,
    rerun: impl FnOnce(Plan) -> Result<SecondRun, E>,
) -> Result<Verdict, E> {
    let spec = &spec.informed(evidence)?;
    let second = match second_plan(spec, evidence) {
        Ok(Some(plan)) => rerun(plan)?.map(Some).map_err(Halt::not_run),
        other => other.map(|_| None),
    };
    let judged = second.and_then(|second| verdict(spec, &evidence.against(second.as_deref().or(evidence.reference))));
    let verdict = judged.or_else(Halt::verdict).map_err(|error| spec.blamed(error))?;
    Ok(Verdict { name: spec.kind().into(), kind: spec.kind().into(), ..verdict })
}

fn second_plan(spec: &Spec, evidence: &Evidence) -> Judged<Option<Plan>> {
    if !spec.is_symmetry() || evidence.reference.is_some() {
        return Ok(None);
    }
    let plan = evidence.plan.ok_or_else(|| Halt::not_run("a trajectory that was read cannot be run again"))?;
    spec.second_plan(plan).map(Some)
}

fn scope<'a>(evidence: &Evidence<'a>, selection: &'a Selection) -> Result<Scope<'a>> {
    Ok(Scope { reference: evidence.reference, plan: evidence.plan, ..Scope::new(evidence.trajectory, selection)? })
}

fn verdict(spec: &Spec, evidence: &Evidence) -> Judged {
    let selection = spec.selection();
    let scope = scope(evidence, &selection)?;
    if !spec.sees_non_finite() {
        scope.require_finite()?;
    }
    scope.require_frames()?;
    require_needs(spec, evidence)?;
    let verdict = spec.judge(&scope)?;
    if verdict.status == Status::Fail {
        // A limit that broke on the way to NaN is no known failure.
        let is_sound = scope.require_finite().and(scope.require_whole_run()).is_ok();
        return Ok(if is_sound { verdict } else { verdict.with_figure(NOT_FINITE, 1.0) });
    }
    scope.require_whole_run()?;
    let idle = idle(spec, &scope);
    Ok(verdict.exercised_if(idle.is_none(), || idle.unwrap_or_default()))
}

fn idle(spec: &Spec, scope: &Scope) -> Option<String> {
    scope.idle_without_steps().or_else(|| spec.idle(scope))
}

/// Stops a check on something that the model does not have.
fn require_needs(spec: &Spec, evidence: &Evidence) -> Judged<()> {
    let lack = match evidence.plan.filter(|_| evidence.trajectory.engine.is_none()) {
        Some(plan) => spec.idle_under(plan.settings.model),
        // Only a solver that has root particles and guards records guard counts.
        None => spec
            .needs()
            .filter(|_| evidence.trajectory.guards.is_none())
            .map(|need| format!("the trajectory does not record {}", need.name())),
    };
    lack.map_or(Ok(()), |reason| Err(Halt::not_run(reason)))
}

/// Adds the folds of `spec` to a sweep's kernel, and gives their reader; `None` if its worlds must be run in full.
pub fn fold<'a>(
    spec: &Spec,
    reference: Option<&'a Trajectory>,
    kernel: &mut FoldBuilder<'a>,
) -> Result<Option<FoldReader>> {
    let evidence = Evidence { plan: Some(kernel.plan), reference, ..Evidence::of(kernel.rigid) };
    let selection = spec.selection();
    let scope = scope(&evidence, &selection).map_err(|error| spec.blamed(error))?;
    kernel.start_check(&scope.bones, scope.window.clone(), reference);
    // A fold gives a pass or a failure, so it stands only for a check that could fail.
    let could_fail = require_needs(spec, &evidence).is_ok() && idle(spec, &scope).is_none();
    Ok(could_fail.then(|| spec.fold(kernel)).flatten())
}

impl Need {
    fn name(self) -> &'static str {
        match self {
            Self::RootParticles => "root particles",
            Self::Guards => "guard counts",
        }
    }
}

impl Spec {
    /// Why it could not fail under one of the lab's own models, if it could not.
    pub fn idle_under(&self, model: Model) -> Option<String> {
        let (has, what) = match self.needs()? {
            Need::RootParticles => (model.traits().root_particles, "root particles"),
            Need::Guards => (model.traits().guards, "guards"),
        };
        (!has).then(|| format!("the `{model}` model has no {what}"))
    }

    /// This check with what it must know of the run, as a report's repro file keeps it.
    pub fn informed(&self, evidence: &Evidence) -> Result<Self> {
        let mut informed = self.clone();
        informed.inform(evidence).map(|()| informed)
    }

    /// The key under which a script gives the run to compare with, if the check needs one.
    pub fn reference_key(&self) -> Option<&'static str> {
        if let Reference::Given(key) = self.reference() { Some(key) } else { None }
    }

    /// Whether it compares the run with that of a second plan.
    pub fn is_symmetry(&self) -> bool {
        matches!(self.reference(), Reference::SecondPlan | Reference::Resampled)
    }

    /// For a symmetry, the plan whose trajectory is the reference; `None` for any other check.
    pub fn second_plan_of(&self, plan: &Plan) -> Result<Option<Plan>> {
        self.is_symmetry().then(|| self.second_plan(plan)).transpose().map_err(|halt| self.blamed(halt.refusal("plan")))
    }

    /// The positions of `other` as it compares them with those of `run`: on that run's frames, and in its place.
    pub fn aligned(&self, run: &Trajectory, other: &Trajectory) -> Trajectory {
        self.alignment(run, other).applied(run, other)
    }

    fn blamed(&self, error: Error) -> Error {
        error.within(format_args!("check.{}", self.kind()))
    }
}
