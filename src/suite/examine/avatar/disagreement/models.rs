//! The lab's models of three-vrm and UniVRM against each other and the specification.

use super::super::Trial;
use super::super::motions::StandardMotion;
use super::super::survey::{Survey, finding};
use super::super::troubles::VISIBLE_M;
use super::{beside, distance, own_runs};
use crate::avatar::rig::{Rig, Version};
use crate::avatar::vrm::{self, LoadOptions};
use crate::base::error::Result;
use crate::base::verdict::amount;
use crate::results::outcome::{Finding, Ghost, Listing, Outcome, Severity};
use crate::sim::plan::{Departure, Model, Plan};
use crate::trajectories::Trajectory;
use serde_json::json;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A chain's finding comes from the first of these that shows it.
const MOTIONS: [StandardMotion; 3] = [StandardMotion::Run, StandardMotion::Jump, StandardMotion::Turn];
/// The most causes that one finding names.
const MAX_CAUSES: usize = 3;
/// A lesser cause is named if it alone moves the chain by this share of what the greatest does.
const NOTABLE_SHARE: f64 = 0.25;

/// A model that authors' avatars are seen in.
struct Viewer {
    model: Model,
    name: &'static str,
    trouble: &'static str,
}

const VIEWERS: [Viewer; 4] = [
    Viewer { model: Model::Vrm, name: "the specification", trouble: "differs from the specification" },
    Viewer { model: Model::ThreeVrm, name: "three-vrm", trouble: "differs in three-vrm" },
    Viewer { model: Model::Univrm, name: "UniVRM", trouble: "differs in UniVRM" },
    Viewer { model: Model::UnivrmClassic, name: "UniVRM 0.x", trouble: "differs in UniVRM 0.x" },
];

/// One way in which two models differ.
#[derive(Clone, Copy)]
enum ModelDifference {
    /// The other model has this departure, or lacks it.
    Departure(Departure, bool),
    /// It gives this drag to a joint whose file gives none.
    DefaultDrag(f64),
}

impl ModelDifference {
    fn between(plan: &Plan, other: Model) -> Vec<Self> {
        let (settings, traits) = (&plan.settings, other.traits());
        let has = |departure: &Departure| traits.departures.contains(departure);
        let departures = Departure::ALL.iter().filter(|&it| has(it) != settings.departs(*it));
        let drag = (traits.default_drag != settings.default_drag).then_some(Self::DefaultDrag(traits.default_drag));
        departures.map(|it| Self::Departure(*it, has(it))).chain(drag).collect()
    }

    fn apply(self, plan: &mut Plan) -> Result<()> {
        match self {
            Self::Departure(departure, on) => plan.settings.departures.extend([(departure, on)]),
            Self::DefaultDrag(drag) => reload_drags(Arc::make_mut(&mut plan.actors[0].rig), drag)?,
        }
        Ok(())
    }

    /// What happens, and in which of the two.
    fn words(self, here: &str, there: &str) -> String {
        match self {
            Self::Departure(it, on) => format!("in {}, {} (`{it}`)", if on { there } else { here }, it.description()),
            Self::DefaultDrag(drag) => format!("in {there}, a joint with no `dragForce` gets {drag} (`default_drag`)"),
        }
    }

    /// What an author can do about it.
    fn remedy(self) -> &'static str {
        use Departure::*;
        match self {
            Self::DefaultDrag(_) => "Give every joint a `dragForce`",
            Self::Departure(StaleLength, _) => {
                "It grows with the chain's speed and swing: set `center`, or use fewer links"
            }
            Self::Departure(LimitsIgnored, _) => "Keep the chain in place with colliders as well as limits",
            Self::Departure(CapsuleFromHead, _) => "Use a row of spheres in place of the capsule, or shorter links",
            Self::Departure(LengthUnrestored, _) => "Give the joints a limit, with which UniVRM restores the length",
            Self::Departure(ColliderRadiiScaled | HitRadiusScaled | LengthFixed | TailsStartScaledTwice, _) => {
                "Apply the nodes' scales before exporting"
            }
            Self::Departure(SkippedNodesUnmeasured, _) => "List every node of the chain as a joint",
            Self::Departure(ListedOrder | PoseCopied | CollidersPlacedOnce, _) => {
                "List a chain after those that carry it or its colliders, and hang nothing from a chain's last node"
            }
            Self::Departure(RepeatsDropped, _) => "List each node in one chain only",
            Self::Departure(UnversionedColliders, _) => "Give the extended collider a `specVersion` of \"1.0\"",
            Self::Departure(V0GravityMirrored, _) => "Keep `gravityDir` free of a Z part, or export as VRM 1.0",
            Self::Departure(..) => "Export as VRM 1.0, which lists each joint and tail",
        }
    }
}

/// Gives each joint the drag that its file has under another default.
fn reload_drags(rig: &mut Rig, default_drag: f64) -> Result<()> {
    let Some(file) = &rig.source.0 else { return Ok(()) };
    let read = vrm::from_gltf(file, &LoadOptions { default_drag, ..LoadOptions::default() })?;
    for (chain, read) in rig.chains.iter_mut().zip(&read.chains) {
        chain.joints.iter_mut().zip(&read.joints).for_each(|(joint, read)| joint.params.drag = read.params.drag);
    }
    Ok(())
}

fn with(plan: &Plan, differences: &[ModelDifference]) -> Result<Plan> {
    let mut plan = plan.clone();
    differences.iter().try_for_each(|difference| difference.apply(&mut plan))?;
    Ok(plan)
}

/// `trial` as `model` would move it.
pub(super) fn under(trial: &Trial, model: Model) -> Result<Plan> {
    with(&trial.run.plan, &ModelDifference::between(&trial.run.plan, model))
}

pub(super) fn find(survey: &Survey, rows: &[Vec<usize>], trials: &[Trial], outcome: &mut Outcome) -> Result<()> {
    let (trials, visible) = (MOTIONS.map(|motion| &trials[motion as usize]), VISIBLE_M * survey.size());
    let model = trials[0].run.plan.settings.model;
    let loads_it = |viewer: &&Viewer| viewer.model != Model::UnivrmClassic || survey.rig.version == Version::Vrm0;
    let Some(here) = VIEWERS.iter().find(|viewer| viewer.model == model) else { return Ok(()) };
    let mut seen = vec![(here, trials.map(|trial| trial.run.trajectory.clone()).to_vec())];
    for viewer in VIEWERS.iter().filter(loads_it).filter(|viewer| viewer.model != model) {
        seen.push((viewer, own_runs(trials.iter().map(|trial| under(trial, viewer.model)).collect::<Result<_>>()?)?));
    }

    for (there, theirs) in &seen[1..] {
        let shown = |chain: usize| {
            let apart = |motion: usize| (distance(&seen[0].1[motion], &theirs[motion], &rows[chain]), chain, motion);
            (0..MOTIONS.len()).map(apart).find(|&(apart, ..)| apart > visible)
        };
        let mut differing: Vec<_> = (0..rows.len()).filter_map(shown).collect();
        differing.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (differences, mut alone) = (ModelDifference::between(&trials[0].run.plan, there.model), BTreeMap::new());
        for (rank, (apart, chain, motion)) in differing.into_iter().enumerate() {
            let (trial, rows, theirs) = (trials[motion], &rows[chain], &theirs[motion]);
            if let std::collections::btree_map::Entry::Vacant(slot) = alone.entry(motion) {
                let plans = differences.iter().map(|&difference| with(&trial.run.plan, &[difference]));
                slot.insert(own_runs(plans.collect::<Result<_>>()?)?);
            }
            let causes = causes(&differences, &alone[&motion], [&trial.run.trajectory, theirs], rows);
            let why: Vec<String> = causes.iter().map(|cause| cause.words(here.name, there.name)).collect();
            let detail = format!(
                "{}: {} is up to {} from {}, because {}",
                trial.motion.name(),
                there.name,
                amount(apart, "m"),
                here.name,
                if why.is_empty() { "of several departures together".into() } else { why.join("; and ") }
            );
            let remedy = causes.first().map(|cause| format!("{}. ", cause.remedy())).unwrap_or_default();
            let advice = format!("{remedy}`--model {}` checks the avatar as {} moves it", there.model, there.name);
            let chain = Some(survey.rig.chains[chain].name.clone());
            let found = Finding { chain, ..finding(Severity::Note, there.trouble, detail, advice) };
            let ghost = Ghost { label: there.name.into(), trajectory: theirs.clone() };
            outcome.findings.push(beside(found, trial, ghost, rows, visible, rank)?);
        }
    }
    outcome.tables.push(table(survey, rows, &seen));
    Ok(())
}

/// The differences that matter to `rows`, the greatest first. `alone` has a run of the first model with each of them.
fn causes(
    differences: &[ModelDifference],
    alone: &[Arc<Trajectory>],
    [here, there]: [&Trajectory; 2],
    rows: &[usize],
) -> Vec<ModelDifference> {
    // A sensitive chain magnifies the rounding of any change, so a difference that leaves next to nothing is the one.
    let (whole, tried) = (distance(here, there, rows), || differences.iter().copied().zip(alone));
    if let Some((cause, _)) = tried().find(|(_, run)| distance(run, there, rows) < 0.01 * whole) {
        return vec![cause];
    }
    // For the same reason they are ranked early on, before the runs have drifted apart.
    let early = super::gaps(here, there, rows).iter().take_while(|&&gap| gap < 0.5 * whole).count() + 1;
    let effect = |run: &Trajectory| super::gaps(here, run, rows).into_iter().take(early).fold(0.0, f64::max);
    let mut ranked: Vec<_> = tried().map(|(difference, run)| (effect(run), difference)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let least = NOTABLE_SHARE * ranked.first().map_or(0.0, |greatest| greatest.0).max(0.1 * whole);
    ranked.into_iter().filter(|&(effect, _)| effect > least).take(MAX_CAUSES).map(|(_, cause)| cause).collect()
}

/// For each chain, the greatest distance between each two models.
fn table(survey: &Survey, rows: &[Vec<usize>], seen: &[(&Viewer, Vec<Arc<Trajectory>>)]) -> Listing {
    let pairs: Vec<_> = (1..seen.len()).flat_map(|b| (0..b).map(move |a| (&seen[a], &seen[b]))).collect();
    let headings = pairs.iter().map(|((a, _), (b, _))| format!("{} from {} (mm)", b.name, a.name));
    let row = |(chain, rows): (usize, &Vec<usize>)| {
        let millimetres = pairs.iter().map(|((_, a), (_, b))| {
            let apart = a.iter().zip(b).map(|(a, b)| distance(a, b, rows)).fold(0.0, f64::max);
            json!((apart * 1e4).round() / 10.0)
        });
        [json!(survey.rig.chains[chain].name)].into_iter().chain(millimetres).collect()
    };
    let columns = ["chain".to_owned()].into_iter().chain(headings).collect();
    Listing::new("How far apart engines put each chain", columns, rows.iter().enumerate().map(row).collect())
}
