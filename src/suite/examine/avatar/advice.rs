//! Advice that has been tried: a simple change is made to the chains, and the motion is run again.

use super::Trial;
use super::clipping::{self, Wardrobe};
use super::motions::StandardMotion;
use super::survey::Survey;
use crate::avatar::rig::{Chain, Rig};
use crate::base::error::Result;
use crate::base::verdict::amount;
use crate::checks::cloth::{AREA, Clipped};
use crate::checks::point_clearance;
use crate::sim::plan::Plan;
use crate::sim::run::Run;
use std::collections::BTreeMap;

/// A change that does not end a trouble is advised if it leaves no more than this share of it.
const HELPS: f64 = 0.6;
/// A change is not advised if it multiplies a chain's clipping by this, and adds this many square centimetres more.
const CLIPS_MORE: (f64, f64) = (1.2, 0.5);

/// A simple change to a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tweak {
    MoreDrag,
    Stiffer,
    LessGravity,
    WiderJoints,
    NarrowerJoints,
    /// Hit radii that touch nothing in the bind pose.
    ClearJoints,
    NoColliders,
}

impl Tweak {
    fn words(self, survey: &Survey) -> String {
        match self {
            Self::MoreDrag => "Raise `dragForce` by 0.2".into(),
            Self::Stiffer => format!("Double `{}`", survey.stiffness_key()),
            Self::LessGravity => "Quarter `gravityPower`".into(),
            Self::WiderJoints => format!("Raise `hitRadius` by {}", amount(0.015 * survey.size(), "m")),
            Self::NarrowerJoints => "Halve `hitRadius`".into(),
            Self::ClearJoints => "Lower `hitRadius` until no collider touches at rest".into(),
            Self::NoColliders => "Take the collider that pushes it out of `colliderGroups`".into(),
        }
    }

    fn applied(self, survey: &Survey, chain: &Chain) -> Chain {
        let colliders = chain.colliders(&survey.rig).into_iter().map(|it| &survey.rig.colliders[it]);
        let shapes = Vec::from_iter(colliders.map(|it| it.shape.placed(&survey.world[it.node], 1.0)));
        let (mut changed, points) = (chain.clone(), chain.points(&survey.world));
        for (joint, &tail) in changed.joints.iter_mut().zip(&points[1..]) {
            let it = &mut joint.params;
            match self {
                Self::MoreDrag => it.drag = (it.drag + 0.2).min(1.0),
                Self::Stiffer => it.stiffness *= 2.0,
                Self::LessGravity => it.gravity /= 4.0,
                Self::WiderJoints => it.radius += 0.015 * survey.size(),
                Self::NarrowerJoints => it.radius /= 2.0,
                Self::ClearJoints => {
                    it.radius = shapes
                        .iter()
                        .map(|shape| point_clearance(shape, tail) - 1e-3)
                        .fold(it.radius, f64::min)
                        .max(0.0);
                }
                Self::NoColliders => changed.groups.clear(),
            }
        }
        changed
    }
}

/// Tries tweaks. Chains hardly bear on each other, so one run with all of them changed serves each.
pub(super) struct Adviser<'a> {
    survey: &'a Survey,
    trials: &'a [Trial],
    wardrobe: Option<&'a Wardrobe>,
    run: &'a dyn Fn(Plan) -> Result<Run>,
    runs: BTreeMap<(Tweak, usize), Run>,
    /// The clipping while running on the spot, with a tweak or with none.
    clipped: BTreeMap<Option<Tweak>, Clipped>,
}

impl<'a> Adviser<'a> {
    pub fn new(
        survey: &'a Survey,
        trials: &'a [Trial],
        wardrobe: Option<&'a Wardrobe>,
        run: &'a dyn Fn(Plan) -> Result<Run>,
    ) -> Self {
        Self { survey, trials, wardrobe, run, runs: BTreeMap::new(), clipped: BTreeMap::new() }
    }

    fn tried(&mut self, tweak: Tweak, motion: StandardMotion) -> Result<Run> {
        if let Some(run) = self.runs.get(&(tweak, motion as usize)) {
            return Ok(run.clone());
        }
        let run = self.tweaked(tweak, &self.trials[motion as usize].run.plan)?;
        Ok(self.runs.entry((tweak, motion as usize)).or_insert(run).clone())
    }

    fn tweaked(&self, tweak: Tweak, plan: &Plan) -> Result<Run> {
        let (mut plan, chains) =
            (plan.clone(), self.survey.rig.chains.iter().map(|it| tweak.applied(self.survey, it)).collect());
        plan.actors[0].rig = Rig { chains, ..Rig::clone(&plan.actors[0].rig) }.into();
        (self.run)(plan)
    }

    /// The mean area that clips, while running, of the cloth that `chain` is part of.
    fn clipping(&mut self, chain: &Chain, tweak: Option<Tweak>) -> Result<Option<f64>> {
        let Some(wardrobe) = self.wardrobe else { return Ok(None) };
        let Some(root) = wardrobe.outfit.roots[chain.joints[0].node] else { return Ok(None) };
        if !self.clipped.contains_key(&tweak) {
            let (plan, authored) = wardrobe.running();
            let clipped = match tweak {
                Some(tweak) => clipping::measure(&wardrobe.outfit, &self.tweaked(tweak, plan)?, None)?,
                None => authored.clone(),
            };
            self.clipped.insert(tweak, clipped);
        }
        Ok(Some(self.clipped[&tweak].places.iter().filter(|it| it.root == root).fold(0.0, |sum, it| sum + it.area_cm2)))
    }

    /// Why a tweak is bad for `chain` though it mends some other trouble, if it is.
    pub fn objection(&mut self, chain: &Chain, tweak: Tweak) -> Result<Option<String>> {
        let areas = self.clipping(chain, None)?.zip(self.clipping(chain, Some(tweak))?);
        let worse = areas.filter(|(before, after)| *after > CLIPS_MORE.0 * before + CLIPS_MORE.1);
        Ok(worse.map(|(before, after)| {
            let [before, after] = [before, after].map(|area| amount(area, AREA));
            format!("that takes its clipping in a run from {before} to {after}, so try `springlab fix` instead")
        }))
    }

    /// The first of `tweaks` that ends a trouble, or else the one that lessens it most, in a sentence.
    /// `left` gives the share of the trouble that a run of `motion` has.
    pub fn advise(
        &mut self,
        chain: &Chain,
        motion: StandardMotion,
        tweaks: &[Tweak],
        left: impl Fn(&Run) -> Result<f64>,
    ) -> Result<String> {
        let mut tried = Vec::new();
        for &tweak in tweaks.iter().filter(|tweak| tweak.applied(self.survey, chain) != *chain) {
            tried.push((left(&self.tried(tweak, motion)?)?, tweak));
        }
        tried.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut objected = None;
        for &(left, tweak) in tried.iter().filter(|(left, _)| *left <= HELPS) {
            let result = if left == 0.0 { "it is gone".into() } else { format!("{:.0}% of it is left", 100.0 * left) };
            let advice = format!("{}: tried, and {result}", tweak.words(self.survey));
            let Some(objection) = self.objection(chain, tweak)? else { return Ok(advice) };
            objected.get_or_insert(format!("{advice}. But {objection}"));
        }
        Ok(objected.unwrap_or_else(|| "No simple change of its settings helped when it was tried".into()))
    }

    /// What to do about a chain that clips.
    pub fn against_clipping(&mut self, chain: &Chain) -> Result<String> {
        let mut advice = "`springlab fix` fits colliders and settings to the mesh".to_owned();
        let before = self.clipping(chain, None)?.unwrap_or(0.0);
        let after = self.clipping(chain, Some(Tweak::MoreDrag))?.unwrap_or(0.0);
        if before > CLIPS_MORE.1 && after <= HELPS * before {
            let ([before, after], words) =
                ([before, after].map(|it| amount(it, AREA)), Tweak::MoreDrag.words(self.survey));
            advice = format!("{words}: tried, and {before} becomes {after} in a run. {advice}");
        }
        Ok(advice)
    }
}
