//! The part of `springlab check --engine` that compares the engine's runs with the lab's models.

use crate::base::error::Result;
use crate::base::verdict::amount;
use crate::results::outcome::{Finding, Listing, Outcome, Severity};
use crate::sim::plan::{Model, Plan};
use crate::sim::run::{Backend, RunOptions, Runner};
use serde_json::json;

/// An engine that is nearer than this to a model, in metres, moves like it.
const ALIKE_M: f64 = 0.001;

/// Adds a table of distances from each model, and a finding if the engine leaves the specification's.
pub(super) fn compare(outcome: &mut Outcome) -> Result<()> {
    let runner = Runner::new(RunOptions { backend: Backend::Scalar, ..RunOptions::default() })?;
    let mut distances = Vec::new();
    for (index, run) in outcome.runs.iter().enumerate().filter(|(_, run)| run.engine.is_some()) {
        let Some((plan, theirs)) = run.plan.as_ref().zip(run.trajectory.as_ref()) else { continue };
        let from = |model| -> Result<f64> {
            let mut plan = Plan::clone(plan);
            plan.settings.model = model;
            let ours = runner.run(plan)?.trajectory;
            Ok(ours.world.iter().zip(&theirs.world).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max).into())
        };
        distances.push((index, from(Model::Vrm)?, from(Model::ThreeVrm)?));
    }
    let label = |index: usize| outcome.runs[index].label.clone().unwrap_or_default();
    let worst = |a: &&(usize, f64, f64), b: &&(usize, f64, f64)| a.1.total_cmp(&b.1);
    let differing = || distances.iter().filter(|(_, from_vrm, _)| *from_vrm > ALIKE_M);
    // An unstable motion parts from every model, so one that a model explains tells more.
    let explained = differing().filter(|(.., from_stale)| *from_stale < ALIKE_M).max_by(worst);
    let finding = explained.or(differing().max_by(worst)).map(|&(index, from_vrm, from_stale)| Finding {
        severity: Severity::Warning,
        trouble: if explained.is_some() { "stale bone length" } else { "leaves the specification" }.into(),
        detail: format!(
            "under `{}` the engine is up to {} from model vrm, and {} from model three-vrm, which measures each bone to \
             where its tail was on the frame before",
            label(index),
            amount(from_vrm, "m"),
            amount(from_stale, "m"),
        ),
        advice: Some("`springlab shrink builtin:engines/agreement.lua --engine NAME` gives a small case".into()),
        run: Some(index),
        ..Finding::default()
    });
    let rows: Vec<_> = distances.iter().map(|&(index, a, b)| vec![json!(label(index)), json!(a), json!(b)]).collect();
    let columns = ["motion", "from vrm (m)", "from three-vrm (m)"].map(Into::into).into();
    outcome.tables.extend((!rows.is_empty()).then(|| Listing::new("The engine against each model", columns, rows)));
    outcome.findings.extend(finding);
    Ok(())
}
