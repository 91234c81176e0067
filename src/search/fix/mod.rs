//! Making an avatar's cloth clip less: colliders fitted to its body, and a search over margins, hit radii, drag and stiffness.

mod design;
mod family;
mod pads;
mod yardstick;

pub use family::ClothFamily;
pub use yardstick::{CLOTH_LIMITS, Purpose};

use super::minimiser::{Merit, Minimiser};
use super::sweep::{Snapshots, Solver};
use crate::avatar::rig::Rig;
use crate::base::error::Result;
use crate::checks::cloth::Outfit;
use crate::sim::plan::Plan;
use design::Design;
use yardstick::{Fineness, Rehearsal, Yardstick};

/// Candidates in a round of one design's search.
const BATCH: usize = 16;
/// How far the first round looks around, as a share of each range.
const FIRST_STEP: f64 = 0.2;
/// The designs race in heats. Each is so many of the leaders, and the share of the candidates that they divide.
const HEATS: [(usize, f64); 3] = [(usize::MAX, 0.4), (2, 0.25), (1, 0.35)];
/// A family that clips less than this on average is left as it is.
pub const NEGLIGIBLE_CM2: f64 = 0.5;
/// A change must leave no more than this share of a family's clipping.
const WORTHWHILE: f64 = 0.95;

/// What to fit an avatar on, and how hard to try.
pub struct Fitting<'a> {
    pub outfit: &'a Outfit,
    /// Each has the avatar as its one actor.
    pub motions: Vec<(Purpose, Plan)>,
    pub solver: Solver<'a>,
    /// For all the families together.
    pub candidates: usize,
    pub seed: u64,
}

/// What the search made of one family.
pub struct FamilyResult {
    pub family: ClothFamily,
    /// Its mean area over the fitted clips, as authored.
    pub before_cm2: f64,
    /// The cost of the best candidate so far against the candidates tried, where 1 is the authored avatar's.
    pub progress: Vec<(f64, f64)>,
    /// The chains that were changed; none if no candidate was better within the guards.
    pub chains: Vec<usize>,
}

/// One design and its search.
struct Contender {
    design: Design,
    snapshots: Vec<Snapshots>,
    search: Minimiser,
}

impl Fitting<'_> {
    /// The avatar with the best settings found. `advance` is told of each batch of candidates.
    pub fn search(&self, advance: &mut dyn FnMut(usize)) -> Result<(Rig, Vec<FamilyResult>)> {
        let mut rig = Rig::clone(&self.motions[0].1.actors[0].rig);
        let rehearse =
            |(purpose, plan): &(Purpose, Plan)| Rehearsal::new(self.outfit, *purpose, self.solver.run(plan.clone())?);
        let rehearsals: Vec<Rehearsal> = self.motions.iter().map(rehearse).collect::<Result<_>>()?;
        let yardstick = |family, fineness| Yardstick::new(self.outfit, &rehearsals, family, fineness, self.seed);
        let mut exact = Vec::from_iter(ClothFamily::ALL.map(|family| yardstick(family, Fineness::Whole)));
        exact.retain(|it| it.authored_cm2(Purpose::Fitted) >= NEGLIGIBLE_CM2);
        exact.sort_by(|a, b| b.authored_cm2(Purpose::Fitted).total_cmp(&a.authored_cm2(Purpose::Fitted)));
        let weight = |it: &Yardstick| it.authored_cm2(Purpose::Fitted).sqrt();
        let weights: f64 = exact.iter().map(weight).sum();

        // What one family gains in the spared clip, the next may partly spend.
        let (mut results, mut spare_cm2) = (Vec::new(), 0.0);
        for exact in &exact {
            let (family, before_cm2) = (exact.family, exact.authored_cm2(Purpose::Fitted));
            let candidates = self.candidates as f64 * weight(exact) / weights;
            let mut result = FamilyResult { family, before_cm2, progress: Vec::new(), chains: Vec::new() };
            let mut contenders = self.contenders(&rig, family, &rehearsals)?;
            let rough = yardstick(family, Fineness::Thinned);
            self.race(&mut contenders, &rough, spare_cm2, candidates, &mut |best| {
                advance(BATCH);
                let tried = ((result.progress.len() + 1) * BATCH) as f64;
                let least = result.progress.last().map_or(1.0, |&(_, cost)| cost);
                result.progress.push((tried, if best.violation == 0.0 { best.cost.min(least) } else { least }));
            })?;
            for (contender, point) in finalists(&contenders) {
                let readings =
                    exact.read(&contender.snapshots, self.solver, &[contender.design.values(point)])?.remove(0);
                let is_better = exact.area_cm2(&readings, Purpose::Fitted) <= WORTHWHILE * before_cm2;
                if is_better && exact.merit(&readings, spare_cm2).violation == 0.0 {
                    let gain = exact.authored_cm2(Purpose::Spared) - exact.area_cm2(&readings, Purpose::Spared);
                    // Half of a gain is passed on to the next chains, and all of a loss.
                    spare_cm2 = (spare_cm2 + gain.min(gain / 2.0)).max(0.0);
                    (rig, result.chains) = (contender.design.rig_at(point), contender.design.chains.clone());
                    break;
                }
            }
            results.push(result);
        }
        Ok((rig, results))
    }

    fn contenders(&self, rig: &Rig, family: ClothFamily, rehearsals: &[Rehearsal]) -> Result<Vec<Contender>> {
        let settled = rehearsals.iter().find_map(Rehearsal::settled).unwrap_or(&self.outfit.bind);
        let contender = |(number, layout)| {
            let design = Design::new(rig, self.outfit, settled, family, layout);
            let snapshots = rehearsals.iter().map(|it| Snapshots::new(&design.study(&it.plan), &it.frames));
            let search = Minimiser::new(design.start(), FIRST_STEP, BATCH, self.seed.wrapping_add(number));
            Ok(Contender { snapshots: snapshots.collect::<Result<_>>()?, design, search })
        };
        (0..).zip(family.layouts()).map(contender).collect()
    }

    /// Spends about so many `candidates` on the contenders, most of them on those that do best.
    fn race(
        &self,
        contenders: &mut [Contender],
        yardstick: &Yardstick,
        spare_cm2: f64,
        candidates: f64,
        after_round: &mut dyn FnMut(Merit),
    ) -> Result<()> {
        let best = |it: &Contender| it.search.best().map_or(Merit::new(f64::MAX, 0.0), |(merit, _)| *merit);
        for (leaders, share) in HEATS {
            let leaders = leaders.min(contenders.len());
            let rounds = (candidates * share / (leaders * BATCH) as f64).round().max(1.0) as usize;
            for contender in &mut contenders[..leaders] {
                for _ in 0..rounds {
                    let points = contender.search.ask();
                    let worlds = Vec::from_iter(points.iter().map(|point| contender.design.values(point)));
                    let readings = yardstick.read(&contender.snapshots, self.solver, &worlds)?;
                    let merits = Vec::from_iter(readings.iter().map(|it| yardstick.merit(it, spare_cm2)));
                    contender.search.tell(&points, &merits);
                    after_round(best(contender));
                }
            }
            contenders.sort_by(|a, b| best(a).order(&best(b)));
        }
        Ok(())
    }
}

/// The best candidates, best first and ever further apart: one that only fitted the thinned samples has close relatives.
fn finalists(contenders: &[Contender]) -> Vec<(&Contender, &[f64])> {
    let mut found: Vec<_> = contenders
        .iter()
        .flat_map(|it| it.search.history.iter().map(move |(merit, point)| (merit, it, point)))
        .collect();
    found.sort_by(|a, b| a.0.order(b.0));
    found.dedup_by(|a, b| a.2 == b.2);
    let ranks = [0, 1, 2, 4, 7, 11, 16, 24].into_iter().filter_map(|rank| found.get(rank));
    ranks.map(|&(_, contender, point)| (contender, point.as_slice())).collect()
}
