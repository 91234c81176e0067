//! The engine under `--engine` against the lab's model.

use super::super::Trial;
use super::super::motions::StandardMotion;
use super::super::survey::{Survey, finding};
use super::super::troubles::is_whole;
use super::{beside, distance, gaps, models, own_runs};
use crate::avatar::rig::Rig;
use crate::base::error::{Error, Result, unknown};
use crate::base::shell::shell_line;
use crate::base::verdict::amount;
use crate::checks::{Agrees, Evidence, Spec, judge};
use crate::results::outcome::{Check, Finding, Ghost, Listing, Outcome, Severity};
use crate::search::cause::{Cause, Explanation, Sighting};
use crate::sim::lab::Lab;
use crate::sim::plan::{Model, Plan, Settings};
use crate::trajectories::Trajectory;
use serde_json::json;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

/// An engine that is nearer than this to a model, in metres for an adult, moves like it.
const ALIKE_M: f64 = 0.001;
/// The most chains whose cause is searched for afresh. The rest are held to the causes that those gave.
const MAX_SEARCHES: usize = 8;
/// The models of the table.
const MODELS: [Model; 3] = [Model::Vrm, Model::ThreeVrm, Model::Univrm];

pub(super) fn find(
    survey: &Survey,
    rows: &[Vec<usize>],
    trials: &[Trial],
    engine: &str,
    outcome: &mut Outcome,
) -> Result<()> {
    let (model, alike) = (trials[0].run.plan.settings.model, ALIKE_M * survey.size());
    let trials: Vec<&Trial> = trials.iter().filter(|trial| is_whole(trial)).collect();
    let ours = own_runs(trials.iter().map(|trial| Plan::clone(&trial.run.plan)).collect())?;
    let worst = |chain: usize| {
        let apart =
            |motion: usize| (distance(&trials[motion].run.trajectory, &ours[motion], &rows[chain]), chain, motion);
        // A teleport's whip is too wild to tell much, so it counts only where nothing else differs.
        let is_calm = |motion: usize| trials[motion].motion != StandardMotion::Teleport;
        let differing = (0..trials.len()).map(apart).filter(|&(apart, ..)| apart > alike);
        differing.max_by(|a, b| is_calm(a.2).cmp(&is_calm(b.2)).then(a.0.total_cmp(&b.0)))
    };
    let mut differing: Vec<_> = (0..rows.len()).filter_map(worst).collect();
    differing.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut causes = KnownCauses { alike, found: Vec::new(), runs: BTreeMap::new(), searches: 0 };
    for (rank, (apart, chain, motion)) in differing.into_iter().enumerate() {
        let (trial, rows, chain) = (trials[motion], &rows[chain], &survey.rig.chains[chain].name);
        let explained = causes.of(trial, &ours[motion], rows)?;
        let trouble = match explained.as_ref().map(|it| it.cause.names()).filter(|names| !names.is_empty()) {
            Some(names) => format!("engine has {}", names.join(", ")),
            None => "leaves the specification".to_owned(),
        };
        let why = match explained {
            Some(Explanation { cause, left_m, until_frame }) => {
                let since = until_frame.map(|frame| format!(", from frame {frame} on")).unwrap_or_default();
                format!("It {cause}; that leaves {}{since}", amount(left_m, "m"))
            }
            None => "No known departure or fault reproduces it".to_owned(),
        };
        let (name, apart) = (trial.motion.name(), amount(apart, "m"));
        let detail = format!("{name}: the engine is up to {apart} from model {model}. {why}");
        let only_chain = format!("--chain={chain}");
        let shrink = ["springlab", "shrink", &outcome.file, "--engine", engine, "--model", model.name()];
        let shrink = shrink.into_iter().chain(["--motion", name, &only_chain, "--out", "shrunk.lua"]);
        let advice = format!("`{}` gives a small case", shell_line(&Vec::from_iter(shrink.map(String::from))));
        let found = Finding { chain: Some(chain.clone()), ..finding(Severity::Warning, &trouble, detail, advice) };
        let ghost = Ghost { label: format!("model {model}"), trajectory: ours[motion].clone() };
        outcome.findings.push(beside(found, trial, ghost, rows, alike, rank)?);
    }
    if model.traits().follows_specification {
        outcome.tables.push(table(&trials)?);
    }
    Ok(())
}

/// The causes that chains have shown so far. Most chains of an avatar share theirs, and a search takes long.
struct KnownCauses {
    alike: f64,
    found: Vec<Cause>,
    /// The model with one of them, by the cause's place and the trial's.
    runs: BTreeMap<(usize, usize), Arc<Trajectory>>,
    searches: usize,
}

impl KnownCauses {
    /// Why `rows` leave `model` in `trial`.
    fn of(&mut self, trial: &Trial, model: &Trajectory, rows: &[usize]) -> Result<Option<Explanation>> {
        let (plan, seen, alike) = (&*trial.run.plan, &*trial.run.trajectory, self.alike);
        let parts_on = |run: &Trajectory| gaps(seen, run, rows).iter().position(|&gap| gap > alike).map(|at| at as u32);
        let mut helpful = Vec::new();
        for (index, cause) in self.found.iter().enumerate() {
            if let std::collections::btree_map::Entry::Vacant(slot) = self.runs.entry((index, trial.index)) {
                slot.insert(own_runs(vec![cause.applied_to(plan)])?.remove(0));
            }
            let run: &Trajectory = &self.runs[&(index, trial.index)];
            let (left_m, until_frame) = (distance(seen, run, rows), parts_on(run));
            if until_frame.is_none_or(|until| Some(until / 2) > parts_on(model)) {
                helpful.push(Explanation { cause: cause.clone(), left_m, until_frame });
            }
        }
        let best = helpful.into_iter().max_by_key(|it| (it.until_frame.unwrap_or(u32::MAX), Reverse(it.cause.parts())));
        // A cause of several parts may have one that has no bearing on this chain.
        let is_settled = best.as_ref().is_some_and(|it| it.until_frame.is_none() && it.cause.parts() == 1);
        if is_settled || self.searches == MAX_SEARCHES {
            return Ok(best);
        }
        self.searches += 1;
        let explained = Sighting { plan, seen, rows: Some(rows), tolerance_m: alike }.explain();
        if let Some(Explanation { cause, .. }) = &explained
            && self.found.iter().all(|known| known.to_string() != cause.to_string())
        {
            self.found.push(cause.clone());
        }
        Ok(explained.or(best))
    }
}

fn table(trials: &[&Trial]) -> Result<Listing> {
    let row = |trial: &&Trial| -> Result<Vec<_>> {
        let (theirs, plans) = (&trial.run.trajectory, MODELS.iter().map(|&model| models::under(trial, model)));
        let rows = Vec::from_iter(0..theirs.bones.len());
        let apart =
            own_runs(plans.collect::<Result<_>>()?)?.into_iter().map(|ours| json!(distance(theirs, &ours, &rows)));
        Ok([json!(trial.motion.name())].into_iter().chain(apart).collect())
    };
    let columns = ["motion".to_owned()].into_iter().chain(MODELS.map(|model| format!("from {model} (m)"))).collect();
    Ok(Listing::new("The engine against each model", columns, trials.iter().map(row).collect::<Result<_>>()?))
}

/// The part of the battery in which to look for a difference between an engine and a model.
#[derive(Clone, Copy, Debug)]
pub struct EngineCase<'a> {
    /// As `--engine` names it.
    pub engine: &'a str,
    /// What it is held to.
    pub model: Model,
    /// One motion, or else each in turn.
    pub motion: Option<&'a str>,
    /// One chain, or else all.
    pub chain: Option<&'a str>,
}

/// The first motion in which the engine leaves the model, as an outcome whose one check has failed and can be shrunk.
pub fn departure_of(rig: &Rig, case: EngineCase, lab: &Lab) -> Result<Option<Outcome>> {
    let survey = Survey::new(rig)?;
    let known = |flag: &str, name: Option<&str>, names: Vec<&str>| match name.filter(|name| !names.contains(name)) {
        Some(name) => Err(Error::input(format!("--{flag}"), unknown(flag, name, names))),
        None => Ok(()),
    };
    known("motion", case.motion, StandardMotion::ALL.map(StandardMotion::name).into())?;
    known("chain", case.chain, survey.rig.chains.iter().map(|chain| chain.name.as_str()).collect())?;
    let chains = case.chain.map(|name| format!("^{}$", regex::escape(name)));
    let spec = Spec::from(Agrees { tolerance: ALIKE_M * survey.size(), chains, ..Agrees::default() });
    for motion in StandardMotion::ALL.into_iter().filter(|it| case.motion.is_none_or(|name| name == it.name())) {
        let plan = super::super::trial_plan(motion, &survey, |plan| plan.settings = Settings::of(case.model))?;
        let (theirs, ours) = (lab.run(plan.clone(), Some(case.engine))?, lab.run(plan, None)?);
        let verdict = judge(&spec, &Evidence::of_run(&theirs).against(Some(&ours.trajectory)))?;
        if verdict.status.fails() {
            let mut outcome = Outcome::new(motion.name(), "");
            let [run, reference] = [&theirs, &ours].map(|run| Some(outcome.add_run(run)));
            outcome.checks.push(Check { spec: Some(spec), reference, ..Check::new(verdict, None, run) });
            return Ok(Some(outcome));
        }
    }
    Ok(None)
}
