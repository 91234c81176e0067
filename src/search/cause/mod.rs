//! Finding what makes another engine's motion differ from a model's.
//!
//! A *suspect* is a departure, a fault or a common slip, as an edit of a plan. A *cause* is a set of suspects under
//! which the lab's own solver moves as the engine did.

mod factors;
mod slips;
mod suspects;
#[cfg(test)]
mod tests;

pub use suspects::Cause;

use crate::sim::plan::keep_in_plan;
use crate::sim::plan::{Model, Plan};
use crate::sim::run::Runner;
use crate::trajectories::Trajectory;
use glam::DVec3;
use suspects::Suspect;

/// The most rounds of a search, each of which adds to the cause.
const MAX_ROUNDS: usize = 5;
/// A difference of this many tolerances is plain, so a search need look no further into the run.
const PLAIN: f64 = 20.0;
/// How many frames a search looks beyond that.
const EXTRA_FRAMES: u32 = 3;
/// How many of the suspects that come nearest are tried together with a second one.
const LEADS: usize = 3;
/// A cause that does not reproduce the engine still counts if it leaves less than this share of the distance.
const MOST_OF_IT: f64 = 0.25;

/// What an engine made of a plan.
#[derive(Clone, Copy, Debug)]
pub struct Sighting<'a> {
    /// What it was given. Its settings say which model it is held to.
    pub plan: &'a Plan,
    /// What it did.
    pub seen: &'a Trajectory,
    /// The rows of `seen` that matter; all of them if `None`.
    pub rows: Option<&'a [usize]>,
    /// Two motions that are never further apart than this are the same.
    pub tolerance_m: f64,
}

/// A cause, and how much of a sighting it accounts for.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// Never empty.
    pub cause: Cause,
    /// The largest distance between the engine and the model with that cause.
    pub left_m: f64,
    /// The first frame that the cause does not reproduce, if there is one.
    pub until_frame: Option<u32>,
}

impl Sighting<'_> {
    /// The cause that reproduces the engine's motion for longest. `None` if the model does, or if nothing helps.
    ///
    /// An unstable motion parts from any model in the end, so each round looks only as far as the first plain difference.
    pub fn explain(&self) -> Option<Explanation> {
        let mut cause = Cause::default();
        for _ in 0..MAX_ROUNDS {
            let gaps = self.gaps(&cause.applied_to(self.plan));
            let Some(first) = self.first_beyond(&gaps, 1.0) else { break };
            let last = self.first_beyond(&gaps, PLAIN).unwrap_or(first) + EXTRA_FRAMES;
            let mut start = self.plan.clone();
            keep_in_plan(&mut start, 0, last.min(self.plan.clock.steps()));
            let early = Sighting { plan: &start, ..*self };
            let lasting = |cause: &Cause| {
                std::cmp::Reverse(self.first_beyond(&self.gaps(&cause.applied_to(self.plan)), 1.0).unwrap_or(u32::MAX))
            };
            let most_of_it = || {
                let nearest = early.ranked(&cause, self.suspects()).into_iter().next().map(|(_, lead)| lead);
                let mut leads = [early.departures_toward(&cause)].into_iter().chain(nearest);
                leads.find(|lead| early.distance(lead) < early.distance(&cause) * MOST_OF_IT)
            };
            let Some(better) = early.causes(&cause).into_iter().min_by_key(lasting).or_else(most_of_it) else { break };
            cause = better;
        }
        let gaps = (!cause.is_empty()).then(|| self.gaps(&cause.applied_to(self.plan)))?;
        Some(Explanation { cause, left_m: largest(&gaps), until_frame: self.first_beyond(&gaps, 1.0) })
    }

    /// Whether the model moves as the engine did, once it has `cause`.
    pub fn is_reproduced_by(&self, cause: &Cause) -> bool {
        self.distance(cause) <= self.tolerance_m
    }

    /// Whether `cause` moves the model otherwise than `known` does.
    pub fn tells_apart(&self, cause: &Cause, known: &Cause) -> bool {
        own_run(known.applied_to(self.plan))
            .is_some_and(|before| !Sighting { seen: &before, rows: None, ..*self }.is_reproduced_by(cause))
    }

    /// Each smallest addition to `known` that reproduces the whole sighting, the likeliest first.
    pub fn causes(&self, known: &Cause) -> Vec<Cause> {
        let within = |ranked: &[(f64, Cause)]| -> Vec<Cause> {
            let close = ranked.iter().filter(|(left, _)| *left <= self.tolerance_m);
            close.map(|(_, cause)| cause.clone()).collect()
        };
        let singles = self.ranked(known, self.suspects());
        let fitted = factors::ALL.iter().filter_map(|factor| Some(known.and([factor.fitted(self, known)?])));
        let mut found = within(&singles);
        found.extend(fitted.filter(|cause| self.is_reproduced_by(cause)));
        if found.is_empty() {
            found.extend(Model::all().filter_map(|model| self.part_of(model, known)));
        }
        if found.is_empty() {
            found.extend(Some(self.departures_toward(known)).filter(|cause| self.is_reproduced_by(cause)));
        }
        if found.is_empty() {
            let before = self.distance(known);
            let leads = singles.iter().take(LEADS).filter(|(left, _)| *left < before - self.tolerance_m);
            found.extend(leads.flat_map(|(_, lead)| within(&self.ranked(lead, self.suspects()))));
        }
        found
    }

    fn suspects(&self) -> impl Iterator<Item = Suspect> {
        Suspect::all(&self.plan.settings)
    }

    /// `known` with one departure after another, for as long as one brings the model nearer.
    fn departures_toward(&self, known: &Cause) -> Cause {
        let (mut before, mut cause) = (self.distance(known), known.clone());
        while before > self.tolerance_m {
            let nearest = self.ranked(&cause, Suspect::departures(&self.plan.settings)).into_iter().next();
            let Some(nearer) = nearest.filter(|(left, _)| *left < before - self.tolerance_m / 2.0) else { break };
            (before, cause) = nearer;
        }
        cause
    }

    /// `known` with each suspect that has any bearing, and the distance that it leaves. The nearest is first, and those
    /// within the tolerance keep the order of the catalogue.
    fn ranked(&self, known: &Cause, suspects: impl Iterator<Item = Suspect>) -> Vec<(f64, Cause)> {
        let before = known.applied_to(self.plan);
        let tried = |suspect: Suspect| {
            let cause = known.and([suspect]);
            let plan = cause.applied_to(self.plan);
            (plan != before).then(|| (largest(&self.gaps(&plan)), cause))
        };
        let untried = suspects.filter(|suspect| !known.has(suspect));
        let mut ranked: Vec<_> = untried.filter_map(tried).collect();
        ranked.sort_by(|a, b| a.0.max(self.tolerance_m).total_cmp(&b.0.max(self.tolerance_m)));
        ranked
    }

    /// `known` with those of a model's departures that are needed, if all of them together reproduce the sighting.
    fn part_of(&self, model: Model, known: &Cause) -> Option<Cause> {
        let new = model.traits().departures.iter().filter(|&&departure| !self.plan.settings.departs(departure));
        let mut needed: Vec<Suspect> =
            new.map(|&it| Suspect::departure(it, true)).filter(|it| !known.has(it)).collect();
        if !self.is_reproduced_by(&known.and(needed.clone())) {
            return None;
        }
        for index in (0..needed.len()).rev() {
            let spared = needed.remove(index);
            if !self.is_reproduced_by(&known.and(needed.clone())) {
                needed.insert(index, spared);
            }
        }
        Some(known.and(needed))
    }

    fn distance(&self, cause: &Cause) -> f64 {
        largest(&self.gaps(&cause.applied_to(self.plan)))
    }

    fn first_beyond(&self, gaps: &[f64], tolerances: f64) -> Option<u32> {
        gaps.iter().position(|&gap| gap > tolerances * self.tolerance_m).map(|frame| frame as u32)
    }

    /// On each frame of `plan`, the largest distance from the engine's motion. It is infinite where either has none.
    fn gaps(&self, plan: &Plan) -> Vec<f64> {
        let gap = |offset: &DVec3| if offset.is_finite() { offset.length() } else { f64::INFINITY };
        self.offsets(plan).iter().map(|frame| frame.iter().map(gap).fold(0.0, f64::max)).collect()
    }

    /// On each frame of `plan`, the vector from each of the engine's rows to the lab's.
    fn offsets(&self, plan: &Plan) -> Vec<Vec<DVec3>> {
        let (ours, seen) = (own_run(plan.clone()).unwrap_or_default(), self.seen);
        let rows = self.rows.map_or_else(|| (0..seen.bones.len()).collect(), <[usize]>::to_vec);
        let pairs: Vec<_> = rows.into_iter().map(|row| (row, ours.bone(&seen.bones[row].label))).collect();
        let offset = |frame: usize, (row, own): (usize, Option<usize>)| {
            let (to, from) = (ours.world.get(ours.sample(frame, own?))?, seen.world.get(seen.sample(frame, row))?);
            Some((*to - *from).as_dvec3())
        };
        let on = |frame: usize| pairs.iter().map(|&pair| offset(frame, pair).unwrap_or(DVec3::NAN)).collect();
        (0..=plan.clock.steps() as usize).map(on).collect()
    }
}

fn largest(gaps: &[f64]) -> f64 {
    gaps.iter().copied().fold(0.0, f64::max)
}

/// `None` if a suspect has made a plan that cannot be run, which then explains nothing.
fn own_run(plan: Plan) -> Option<std::sync::Arc<Trajectory>> {
    Some(Runner::scalar().run(plan).ok()?.trajectory)
}
