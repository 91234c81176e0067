//! What shows on the mesh: the cloth that goes into the body, chain by chain.

use super::Trial;
use super::motions::{FPS, StandardMotion};
use super::survey::{Survey, finding, listed, of_chain};
use crate::base::error::Result;
use crate::base::text::first_few;
use crate::base::verdict::{Plot, Series, Status, Verdict, amount};
use crate::checks::Clipping;
use crate::checks::cloth::{AREA, Clipped, ClippedPlace, Outfit, usual_frames};
use crate::results::outcome::{Check, Finding, Listing, Moment, Outcome, RowLead, RunRecord, Severity, WornMesh};
use crate::sim::plan::{Clock, Plan, Track};
use crate::sim::replay::Replay;
use crate::sim::run::Run;
use serde_json::json;
use std::sync::Arc;

/// These are played on the spot for so many steps, as `springlab fix` plays them. At speed, any cloth that has no center is
/// blown back through the body, which says nothing about one avatar.
const ON_THE_SPOT: [(StandardMotion, &str); 2] =
    [(StandardMotion::Run, "run on the spot"), (StandardMotion::Walk, "walk on the spot")];
const STEPS: u32 = 240;
/// The jump is over within so many frames.
const JUMP_FRAMES: usize = 100;
/// A chain's clipping that never reaches this area, in square centimetres, is not worth a finding.
const SHOWS_CM2: f64 = 2.0;
/// The most findings that keep their plot, which bounds the page.
const MAX_PLOTS: usize = 20;
pub(super) const TROUBLE: &str = "goes into the body";

/// An avatar's mesh, and its clipping in some of a scenario's runs.
pub(super) struct Wardrobe {
    pub outfit: Arc<Outfit>,
    worn: Vec<WornRun>,
}

struct WornRun {
    name: String,
    index: usize,
    run: Run,
    clipped: Clipped,
}

/// On the usual frames, or on every fourth of the `first` so many.
pub(super) fn measure(outfit: &Outfit, run: &Run, first: Option<usize>) -> Result<Clipped> {
    let early = |count: usize| (0..count.min(run.trajectory.frames.len())).step_by(4).collect();
    let frames = first.map_or_else(|| usual_frames(&run.trajectory), early);
    Ok(outfit.measure(&Replay::new(&run.plan, &run.trajectory, 0)?, &frames))
}

/// The avatar's mesh. If its clipping cannot be measured, `outcome` is told why.
fn outfit(survey: &Survey, outcome: &mut Outcome) -> Option<Arc<Outfit>> {
    // A mesh that cannot be read must not keep the springs from being checked.
    let reason = match Outfit::of(&survey.rig, None) {
        Err(error) => error.to_string(),
        Ok(None) => "the avatar has no mesh".into(),
        Ok(Some(outfit)) => {
            outcome.findings.extend(idle_chains(survey, &outfit));
            let Some(reason) = outfit.unmeasurable() else { return Some(outfit) };
            reason.into()
        }
    };
    outcome.checks.push(Check::new(Verdict::new("clipping", Status::NotRun, reason), None, None));
    None
}

impl Wardrobe {
    /// Measures the standard motions.
    pub fn of_trials(
        survey: &Survey,
        trials: &[Trial],
        rerun: &dyn Fn(Plan) -> Result<Run>,
        outcome: &mut Outcome,
    ) -> Result<Option<Self>> {
        let Some(outfit) = outfit(survey, outcome) else { return Ok(None) };
        let mut wardrobe = Self { outfit, worn: Vec::new() };
        for (motion, name) in ON_THE_SPOT {
            let mut plan = Plan {
                clock: Clock::Steady { fps: FPS, steps: STEPS },
                ..Plan::clone(&trials[motion as usize].run.plan)
            };
            plan.actors[0].root = Track::default();
            let run = rerun(plan)?;
            let index = outcome.add_run(RunRecord { label: Some(name.into()), ..RunRecord::from(&run) });
            wardrobe.add(index, &run, None, outcome)?;
        }
        let jump = &trials[StandardMotion::Jump as usize];
        wardrobe.add(jump.index, &jump.run, Some(JUMP_FRAMES), outcome)?;
        Ok(Some(wardrobe))
    }

    /// Measures the outcome's `index`-th run alone.
    pub fn of_run(survey: &Survey, index: usize, run: &Run, outcome: &mut Outcome) -> Result<Option<Self>> {
        let Some(outfit) = outfit(survey, outcome) else { return Ok(None) };
        let mut wardrobe = Self { outfit, worn: Vec::new() };
        wardrobe.add(index, run, None, outcome).map(|()| Some(wardrobe))
    }

    fn add(&mut self, index: usize, run: &Run, first: Option<usize>, outcome: &mut Outcome) -> Result<()> {
        let (clipped, record) = (measure(&self.outfit, run, first)?, &mut outcome.runs[index]);
        record.meshes.push(WornMesh { actor: 0, outfit: self.outfit.clone(), measured: clipped.frames.clone() });
        self.worn.push(WornRun { name: record.label.clone().unwrap_or_default(), index, run: run.clone(), clipped });
        Ok(())
    }

    /// The first motion, on which advice is tried, and its clipping.
    pub fn running(&self) -> (&Plan, &Clipped) {
        (&self.worn[0].run.plan, &self.worn[0].clipped)
    }

    /// A finding for each chain that clips, by its number, from the motion that shows it worst; the worst first.
    pub fn findings(&self, survey: &Survey) -> Vec<(usize, Finding)> {
        let of_root = |(number, chain): (usize, &crate::avatar::rig::Chain)| {
            let found = self.worn.iter().filter_map(|worn| worn.finding(chain.joints[0].node));
            Some((number, of_chain(chain, found.max_by(|a, b| size(a).total_cmp(&size(b)))?)))
        };
        let mut findings: Vec<_> = survey.rig.chains.iter().enumerate().filter_map(of_root).collect();
        findings.sort_by(|a, b| size(&b.1).total_cmp(&size(&a.1)));
        findings.iter_mut().skip(MAX_PLOTS).for_each(|(_, finding)| finding.plot = None);
        findings
    }

    /// Each motion's figures.
    pub fn table(&self) -> Listing {
        let columns = ["motion", "mean area", "peak area", "depth", "where"].map(String::from).into();
        let mut table = Listing::new("Cloth inside the body", columns, Vec::new());
        table.units = ["", AREA, AREA, "m", ""].map(String::from).into();
        for WornRun { name, index, run, clipped } in &self.worn {
            let (peak, places) = (clipped.peak(), first_few(2, clipped.places.iter().map(ClippedPlace::name)));
            let figures = [clipped.mean_cm2, peak.map_or(0.0, |it| it.area_cm2), clipped.depth].map(|it| json!(it));
            table.rows.push([json!(name)].into_iter().chain(figures).chain([json!(places)]).collect());
            let frame = peak.map(|peak| run.trajectory.frames[peak.index]);
            table.leads.push(RowLead { moment: Moment { run: Some(*index), frame, ..Moment::default() }, world: None });
        }
        table
    }
}

fn size(finding: &Finding) -> f64 {
    finding.measured.unwrap_or_default()
}

impl WornRun {
    /// Of the chain that starts at `root`, if it clips enough to show.
    fn finding(&self, root: usize) -> Option<Finding> {
        let (Clipped { frames, places, .. }, run) = (&self.clipped, &self.run.trajectory);
        let places: Vec<&ClippedPlace> = places.iter().filter(|place| place.root == root).collect();
        let area = |at: usize| places.iter().fold(0.0, |sum, place| sum + place.areas_cm2[at]);
        let worst =
            (0..frames.len()).rev().max_by(|&a, &b| area(a).total_cmp(&area(b))).filter(|&at| area(at) >= SHOWS_CM2)?;
        let mean: f64 = places.iter().map(|place| place.area_cm2).sum();
        let depth = places.iter().map(|place| place.depth).fold(0.0, f64::max);
        let parts = first_few(3, places.iter().map(|place| place.part_name()));
        let [average, most, deep] =
            [(mean, AREA), (area(worst), AREA), (depth, "m")].map(|(it, unit)| amount(it, unit));
        let detail =
            format!("{}: {average} is inside {parts} on average, and {most} at worst, up to {deep} deep", self.name);
        let curve = |place: &&ClippedPlace| {
            Series::thinned(
                place.part_name(),
                frames.iter().zip(&place.areas_cm2).map(|(it, &area)| (run.times[it.index], area)),
            )
        };
        let plot = Plot {
            title: format!("{} inside the body", places[0].chain),
            x_label: "time (s)".into(),
            y_label: format!("area ({AREA})"),
            series: places.iter().map(curve).collect(),
            ..Plot::default()
        };
        let allowed = Clipping::default();
        let is_bad = mean > allowed.max_cm2 || area(worst) > allowed.max_peak_cm2;
        Some(Finding {
            bone: Some(places[0].chain.clone()),
            frame: Some(run.frames[frames[worst].index]),
            run: Some(self.index),
            plot: Some(plot.into()),
            measured: Some(mean),
            unit: AREA.into(),
            ..finding(if is_bad { Severity::Warning } else { Severity::Note }, TROUBLE, detail, "")
        })
    }
}

fn idle_chains(survey: &Survey, outfit: &Outfit) -> Option<Finding> {
    let names = Vec::from_iter(outfit.idle_chains(&survey.rig).into_iter().map(|chain| &survey.rig.chains[chain].name));
    let detail = format!(
        "no drawn vertex follows {} of the {} chains: {}",
        names.len(),
        survey.rig.chains.len(),
        listed(&names)
    );
    let advice = "Give the mesh weights on their bones, or remove them";
    (!names.is_empty()).then(|| finding(Severity::Warning, "moves nothing drawn", detail, advice))
}
