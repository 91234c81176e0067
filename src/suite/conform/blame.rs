//! Telling the rigs whose mechanism is wrong from those that fail because an earlier one is.

use super::{Grade, GradedRig};
use crate::base::error::Result;
use crate::search::cause::{Cause, Sighting};
use crate::sim::plan::Plan;
use crate::sim::run::Run;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Begins the tag that names a mechanism on which a rig builds.
const BUILDS_ON: &str = "after ";
/// A cause that holds in general may be contradicted by one rig for each this many that it reproduces.
const REPRODUCED_PER_CONTRADICTION: usize = 10;

/// Regrades each missed rig, in order. `in_engine` runs a further plan in the engine.
pub(super) fn apportion(rigs: &mut [GradedRig], tolerance_m: f64, in_engine: impl Fn(Arc<Plan>) -> Result<Run>) {
    let mut inquiry =
        Inquiry { tolerance_m, known: Cause::default(), blamed: Vec::new(), open: vec![None; rigs.len()] };
    for index in 0..rigs.len() {
        if matches!(rigs[index].grade, Grade::Missed(_)) {
            let earlier = inquiry.known.clone();
            let grade = inquiry.grade(rigs, index, &in_engine);
            let bears = |sighting: Sighting| sighting.tells_apart(&earlier, &Cause::default());
            let is_accused = matches!(grade, Grade::Missed(_)) && !rigs[index].is_law() && !earlier.is_empty();
            let known = (is_accused && inquiry.sighting(&rigs[index]).is_some_and(bears)).then_some(earlier);
            (rigs[index].grade, rigs[index].known) = (grade, known);
        }
    }
}

struct Inquiry {
    tolerance_m: f64,
    /// What the engine is so far known to do otherwise than the model.
    known: Cause,
    /// The rigs whose mechanism is to blame, each with what it added to `known`.
    blamed: Vec<(usize, Cause)>,
    /// For each rig that failed in a way that `known` does not reproduce, the rig that is to blame.
    open: Vec<Option<usize>>,
}

/// How a cause fares on all the rigs.
#[derive(Clone, Copy, Default)]
struct Support {
    /// Those that only it reproduces.
    reproduced: usize,
    /// Those that were reproduced without it, and no longer are.
    contradicted: usize,
    /// Those that it changes, and that still are not reproduced.
    missed: usize,
}

impl Support {
    fn is_general(self) -> bool {
        self.contradicted * REPRODUCED_PER_CONTRADICTION <= self.reproduced && self.missed <= self.reproduced
    }
}

impl Inquiry {
    fn sighting<'a>(&self, rig: &'a GradedRig) -> Option<Sighting<'a>> {
        let run = rig.run("engine")?;
        Some(Sighting {
            plan: run.plan.as_deref()?,
            seen: run.trajectory.as_deref()?,
            rows: None,
            tolerance_m: self.tolerance_m,
        })
    }

    fn grade(&mut self, rigs: &[GradedRig], index: usize, in_engine: impl Fn(Arc<Plan>) -> Result<Run>) -> Grade {
        let (rig, sighting) = (&rigs[index], self.sighting(&rigs[index]));
        if let Some(sighting) = sighting.filter(|it| !self.known.is_empty() && it.is_reproduced_by(&self.known)) {
            let matters =
                |(_, part): &&(usize, Cause)| !part.is_empty() && !sighting.is_reproduced_by(&self.known.beyond(part));
            if let Some(&(first, _)) = self.blamed.iter().find(matters) {
                return Grade::Follows(first);
            }
        }
        let foundations = foundations(rigs, index);
        let inherited = foundations.iter().filter_map(|&foundation| self.open[foundation]).min();
        if let Some(first) = inherited.or_else(|| self.fails_without_mechanism(rig, in_engine)) {
            self.open[index] = Some(first);
            return Grade::Follows(first);
        }

        // A law may be broken by a motion that the model has too, and then there is nothing to imitate.
        let unexplained = sighting.filter(|it| !it.is_reproduced_by(&self.known));
        let causes = unexplained.map(|it| it.causes(&self.known)).unwrap_or_default();
        let weighed = causes.into_iter().map(|cause| (self.support(rigs, &cause), cause));
        let rank = |(support, _): &(Support, Cause)| {
            (!support.is_general(), support.contradicted as isize - support.reproduced as isize)
        };
        let (imitation, added) = match weighed.min_by_key(rank) {
            Some((support, cause)) if support.is_general() => {
                let added = cause.beyond(&self.known);
                self.known = cause;
                (Some(added.to_string()), added)
            }
            local => {
                // A slip that was fitted to a foundation, and that this rig depends on, was only near the truth.
                let was_near = |(rig, part): &&(usize, Cause)| {
                    let acts = |it: Sighting| it.tells_apart(&self.known, &self.known.beyond(part));
                    let depends = || just_below(rigs, index).any(|it| it == *rig) || sighting.is_some_and(acts);
                    foundations.contains(rig) && part.names().is_empty() && depends()
                };
                if let Some(&(first, _)) = self.blamed.iter().find(was_near) {
                    (self.open[first], self.open[index]) = (Some(first), Some(first));
                    return Grade::Follows(first);
                }
                self.open[index] = Some(index);
                let said = |(_, cause): (Support, Cause)| {
                    format!("on this rig, though not on all, it {}", cause.beyond(&self.known))
                };
                (local.map(said), Cause::default())
            }
        };
        self.blamed.push((index, added));
        Grade::Missed(imitation)
    }

    /// An earlier rig to blame, if the engine leaves the model even on this one's control run.
    fn fails_without_mechanism(&self, rig: &GradedRig, in_engine: impl Fn(Arc<Plan>) -> Result<Run>) -> Option<usize> {
        let (first, _) = self.blamed.iter().min_by_key(|(_, added)| !added.is_empty()).filter(|_| !rig.is_law())?;
        let run = in_engine(rig.run("control")?.plan.clone()?).ok()?;
        let control = Sighting { plan: &run.plan, seen: &run.trajectory, rows: None, tolerance_m: self.tolerance_m };
        (!control.is_reproduced_by(&self.known)).then_some(*first)
    }

    fn support(&self, rigs: &[GradedRig], cause: &Cause) -> Support {
        let mut support = Support::default();
        for sighting in rigs.iter().filter(|rig| !rig.is_law()).filter_map(|rig| self.sighting(rig)) {
            if sighting.tells_apart(cause, &self.known) {
                match (sighting.is_reproduced_by(&self.known), sighting.is_reproduced_by(cause)) {
                    (false, true) => support.reproduced += 1,
                    (true, false) => support.contradicted += 1,
                    (false, false) => support.missed += 1,
                    (true, true) => {}
                }
            }
        }
        support
    }
}

/// The rigs on which this one says that it builds.
fn just_below(rigs: &[GradedRig], index: usize) -> impl Iterator<Item = usize> + '_ {
    let mechanisms = rigs[index].outcome.tags.iter().filter_map(|tag| tag.strip_prefix(BUILDS_ON));
    mechanisms.filter_map(move |it| rigs[..index].iter().position(|rig| rig.mechanism() == it))
}

/// The rigs on which this one builds, those on which they build, and so on.
fn foundations(rigs: &[GradedRig], index: usize) -> BTreeSet<usize> {
    let mut found = BTreeSet::from([index]);
    for upper in (0..=index).rev() {
        if found.contains(&upper) {
            found.extend(just_below(rigs, upper));
        }
    }
    found.remove(&index);
    found
}
