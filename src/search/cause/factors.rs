//! Suspects of the form "this is so many times too large", whose figure is fitted to the engine's motion.

use super::slips::{each_joint, each_params, each_shape};
use super::suspects::{Cause, Suspect};
use super::{PLAIN, Sighting};
use crate::avatar::rig::LimitRange;
use crate::base::verdict::amount;
use crate::sim::plan::keep_in_plan;
use crate::sim::plan::{Clock, Plan};
use glam::DVec3;
use std::sync::Arc;

/// The most steps of a fit. Those that converge take about five.
const MAX_ITERATIONS: usize = 12;
/// The change of a factor over which its effect is measured, as a share of it.
const NUDGE: f64 = 0.02;

/// A quantity that an engine may have wrong by a constant factor.
pub(super) struct Factor {
    what: &'static str,
    multiply: fn(&mut Plan, f64),
}

pub(super) const ALL: &[Factor] = &[
    Factor { what: "gravity", multiply: |plan, by| each_params(plan, |it| it.gravity_direction *= by) },
    Factor { what: "stiffness", multiply: |plan, by| each_params(plan, |it| it.stiffness *= by) },
    Factor { what: "drag", multiply: |plan, by| each_params(plan, |it| it.drag *= by) },
    Factor { what: "inertia", multiply: |plan, by| each_params(plan, |it| it.drag = 1.0 - (1.0 - it.drag) * by) },
    Factor { what: "the step length", multiply: step_lengths },
    Factor { what: "the hit radius", multiply: |plan, by| each_params(plan, |it| it.radius *= by) },
    Factor {
        what: "a collider's radius",
        multiply: |plan, by| each_shape(plan, |it| it.radius_mut().into_iter().for_each(|radius| *radius *= by)),
    },
    Factor { what: "the external force", multiply: forces },
    Factor { what: "a limit's angle", multiply: limit_angles },
    Factor { what: "the tail of a 0.x leaf", multiply: implied_tails },
];

fn step_lengths(plan: &mut Plan, by: f64) {
    // A clip is sampled by the clock, and must not slow down with it.
    plan.actors.iter_mut().flat_map(|actor| &mut actor.clip).for_each(|clip| clip.speed /= by);
    plan.clock = Clock::Uneven((1..=plan.clock.steps()).map(|frame| plan.clock.step_length(frame) * by).collect());
}

fn forces(plan: &mut Plan, by: f64) {
    plan.actors.iter_mut().flat_map(|actor| &mut actor.force).for_each(|track| *track = track.map(|it| *it * by));
}

fn limit_angles(plan: &mut Plan, by: f64) {
    each_joint(plan, |joint| match joint.limit.as_mut().map(|limit| &mut limit.range) {
        Some(LimitRange::Cone { angle } | LimitRange::Hinge { angle }) => *angle *= by,
        Some(LimitRange::Spherical { pitch, yaw }) => (*pitch, *yaw) = (*pitch * by, *yaw * by),
        None => {}
    });
}

/// An engine reports no implied tail: the lab places it. So its length shows only in how fast the leaf turns.
fn implied_tails(plan: &mut Plan, by: f64) {
    let chains = plan.actors.iter_mut().flat_map(|actor| &mut Arc::make_mut(&mut actor.rig).chains);
    for leaf in chains.filter(|chain| chain.virtual_tail.is_some()).filter_map(|chain| chain.joints.last_mut()) {
        (leaf.params.stiffness, leaf.params.gravity) = (leaf.params.stiffness / by, leaf.params.gravity / by);
    }
}

impl Factor {
    fn suspect(&self, by: f64) -> Suspect {
        let (what, multiply) = (self.what, self.multiply);
        let clause = match by {
            0.0 => format!("{what} is ignored"),
            -1.0 => format!("{what} has the wrong sign"),
            _ => format!("{what} is multiplied by {}", amount(by, "")),
        };
        Suspect::new(clause, move |plan| multiply(plan, by))
    }

    /// The factor, in three digits, that best fits the run up to its first plain difference: by Gauss-Newton from 1.
    pub fn fitted(&self, sighting: &Sighting, known: &Cause) -> Option<Suspect> {
        let mut start = known.applied_to(sighting.plan);
        let last = sighting.first_beyond(&sighting.gaps(&start), PLAIN).unwrap_or(start.clock.steps());
        keep_in_plan(&mut start, 0, last);
        let offsets = |by: f64| {
            let mut plan = start.clone();
            (self.multiply)(&mut plan, by);
            sighting.offsets(&plan).concat()
        };
        let mut by = 1.0_f64;
        for _ in 0..MAX_ITERATIONS {
            let (here, nudge) = (offsets(by), NUDGE * by.abs().max(0.5));
            let slopes: Vec<DVec3> = offsets(by + nudge).iter().zip(&here).map(|(a, b)| (*a - *b) / nudge).collect();
            let dot = |with: &[DVec3]| slopes.iter().zip(with).map(|(slope, other)| slope.dot(*other)).sum::<f64>();
            let step = dot(&here) / dot(&slopes);
            if !step.is_finite() {
                break;
            }
            by -= step;
            if step.abs() < 1e-4 * by.abs() + 1e-6 {
                break;
            }
        }
        let rounded: f64 = if by.abs() < 1e-4 { 0.0 } else { format!("{by:.2e}").parse().ok()? };
        (rounded != 1.0).then(|| self.suspect(rounded))
    }
}
