use crate::checks::prelude::*;
use crate::checks::touch::Touch;
use crate::sim::plan::Remedy;

options! {
    /// A joint that a collider pushed was at that collider, allowing for how far the joint moved.
    released NoPushWithoutOverlap {
        /// A regex on the colliders' names.
        colliders: Option<String> = None,
        /// The largest gap over which a push may act, in metres.
        tolerance: f64 = 0.002,
    }
}

impl Invariant for NoPushWithoutOverlap {
    fn judge(&self, scope: &Scope) -> Judged {
        channel(&scope.run.contacts, "contacts")?;
        let touch = Touch::of_solver(scope, &self.colliders)?;
        let links_collide = scope.plan.is_some_and(|plan| plan.settings.is_remedied(Remedy::LinkCollision));
        let gap = |index: usize, bone| {
            let Some(collider) = touch.pusher(index, bone) else { return Some(0.0) };
            let Some(gap) = touch.swept_gap(collider, index, bone).or_else(|| touch.gap(collider, index, bone, false))
            else {
                // The collider had been removed.
                return Some(f64::INFINITY);
            };
            let link_gap = touch.gap(collider, index, bone, true).filter(|_| links_collide);
            let gap = link_gap.map_or(gap, |link_gap| link_gap.min(gap));
            // The push may have come in mid-frame, anywhere that the joint's speed could take it.
            let reach: f64 = (index.saturating_sub(1)..=index).filter_map(|index| touch.scope.step(index, bone)).sum();
            Some((gap - reach).max(0.0))
        };
        let verdict = scope.gauge("gap at a push", Unit::Length, gap).every(Bounds::at_most(self.tolerance))?;
        Ok(verdict.exercised_if(touch.any_push(), || "no collider pushed a selected bone".into()))
    }
}
