use crate::checks::folding::{Touched, admits};
use crate::checks::prelude::*;
use crate::checks::touch::{NEAR, TOUCH, Touch, blaming, never_near};
use crate::sim::solver::folds::TunnelFold;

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

impl Invariant for NoTunnelling {
    fn measured_colliders(&self) -> Option<Option<&str>> {
        Some(self.colliders.as_deref())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let touch = Touch::new(scope, &self.colliders, self.on)?.with_a_pair()?;
        if matches!(scope.run.frames[..], [first, second, ..] if second - first > 1) {
            return Err(Halt::not_run("the trajectory skips frames, so a joint's path between two is not known"));
        }
        let nearest = std::cell::Cell::new(f64::INFINITY);
        let unseen_depth = |collider, index: usize, bone| {
            let swept = touch.swept_gap(collider, index, bone)?;
            if scope.window.contains(&index) {
                nearest.set(nearest.get().min(swept));
            }
            let seen = |index| {
                touch.pusher(index, bone) == Some(collider) || touch.gap(collider, index, bone, false) <= Some(TOUCH)
            };
            Some(if swept >= 0.0 || seen(index - 1) || seen(index) { 0.0 } else { -swept })
        };
        let depth = |index, bone| {
            let depths = touch.acting(bone).filter_map(|collider| unseen_depth(collider, index, bone));
            scope.run.is_stepped(index).then(|| depths.reduce(f64::max))?
        };
        let verdict = scope.gauge("depth passed unseen", Unit::Length, depth).every(Bounds::at_most(self.max_depth))?;
        let deepest = touch.nearest(&verdict, |collider, index, bone| Some(-unseen_depth(collider, index, bone)?));
        let blamed = deepest.filter(|_| verdict.measured > Some(0.0));
        let verdict = blaming(verdict, blamed)
            .exercised_if(nearest.get() < NEAR || touch.any_push(), || never_near(nearest.get()));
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
