use crate::checks::folding::{Touched, admits};
use crate::checks::prelude::*;
use crate::checks::touch::{NEAR, TOUCH, Touch, blaming, never_near};
use crate::sim::solver::folds::TunnelFold;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

options! {
    /// No joint passes through a collider between two frames on which it neither touches nor is pushed.
    released NoTunnelling {
        /// A regex on the colliders' names.
        colliders: Option<String> = None,
        /// How deep the path between two such frames may cut, in metres.
        max_depth: f64 = 0.002,
        /// Nodes or particles.
        on: Points = Points::Nodes,
    }
}

/// Whether a substep that left no record may have pushed the bone on the way to the `index`-th frame. A push changes
/// its acceleration, so a bone that keeps its course had none.
fn may_hide_a_push(scope: &Scope, index: usize, bone: usize) -> bool {
    let one_step = scope.run.stepping.as_ref().is_some_and(|stepping| stepping[index].substeps == 1);
    let before = |frames: usize| scope.position(index.saturating_sub(frames), bone);
    let jerk = || before(0) - 3.0 * (before(1) - before(2)) - before(3);
    scope.run.contacts.is_none() && !one_step && jerk().length() > TOUCH
}

impl Invariant for NoTunnelling {
    fn measured_colliders(&self) -> Option<Option<&str>> {
        Some(self.colliders.as_deref())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let touch = Touch::new(scope, &self.colliders, self.on)?.with_a_pair()?;
        if matches!(scope.run.frames[..], [first, second, ..] if second - first > 1) {
            return Err(Halt::not_run("the trajectory skips frames, so a joint's path between two is not known"));
        }
        // The bits of numbers that are not negative are in the order of the numbers.
        let (nearest, doubted) = (AtomicU64::new(f64::INFINITY.to_bits()), Mutex::new(None));
        let unseen_depth = |collider, index: usize, bone| {
            let swept = touch.swept_gap(collider, index, bone)?;
            let gap = (swept.max(0.0) + 0.0).to_bits();
            if scope.window.contains(&index) && gap < nearest.load(Relaxed) {
                nearest.fetch_min(gap, Relaxed);
            }
            let seen = |index| {
                touch.pusher(index, bone) == Some(collider) || touch.gap(collider, index, bone, false) <= Some(TOUCH)
            };
            if swept >= 0.0 || seen(index - 1) || seen(index) {
                return Some(0.0);
            }
            if !may_hide_a_push(&touch.scope, index, bone) {
                return Some(-swept);
            }
            if -swept > self.max_depth && scope.window.contains(&index) {
                let mut first = doubted.lock().unwrap_or_else(PoisonError::into_inner);
                *first = first.iter().copied().chain([(index, bone)]).min();
            }
            Some(0.0)
        };
        let depth = |index, bone| {
            let depths = touch.acting(bone).filter_map(|collider| unseen_depth(collider, index, bone));
            scope.run.is_stepped(index).then(|| depths.reduce(f64::max))?
        };
        let verdict = scope.gauge("depth passed unseen", Unit::Length, depth).every(Bounds::at_most(self.max_depth))?;
        let first_doubted = *doubted.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((index, bone)) = first_doubted.filter(|_| !verdict.status.fails()) {
            return Err(Halt::not_run(format!(
                "a collider crosses {} before frame {}, and the bone changes course, so a substep may have pushed it. \
                 To tell, the engine must report its `contacts`, or `substeps` of 1",
                scope.label(bone),
                scope.run.frames[index]
            )));
        }
        let deepest = touch.nearest(&verdict, |collider, index, bone| Some(-unseen_depth(collider, index, bone)?));
        let blamed = deepest.filter(|_| verdict.measured > Some(0.0));
        let nearest = f64::from_bits(nearest.load(Relaxed));
        let verdict = blaming(verdict, blamed).exercised_if(nearest < NEAR || touch.any_push(), || never_near(nearest));
        let shallow = touch.too_shallow_for(self.max_depth);
        Ok(verdict.exercised_if(shallow.is_none(), || shallow.unwrap_or_default()))
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        if self.on != Points::Nodes {
            return None;
        }
        let (contact, bounds) = (kernel.add_contacts(&self.colliders, Fold::Tunnel)?, Bounds::at_most(self.max_depth));
        let (max_depth, margin) = (self.max_depth, kernel.margin);
        Some(Box::new(move |words, gains| {
            let TunnelFold { maybe_unseen, surely_unseen, depth, pushes } = words.into();
            // The two differ where a joint was within rounding of touching, and so of being seen.
            let unseen = maybe_unseen.filter(|_| maybe_unseen == surely_unseen)?;
            let passes = admits(bounds, unseen - margin, if unseen > 0.0 { unseen + margin } else { 0.0 })?;
            contact.if_exercised(
                WorldVerdict::passing_if(passes, [Some(unseen), None]),
                Touched { max_depth, least_gap: -depth?, pushes: pushes? },
                gains,
            )
        }))
    }
}
