use super::agrees::Agrees;
use crate::checks::prelude::*;
use crate::checks::remake;
use crate::checks::symmetry::compare;

options! {
    /// The motion is the same with the chains listed in the opposite order.
    released SameWhenReordered {
        /// In metres; with none, the bits must be the same.
        tolerance: f64 = 0.0,
    }
}

impl Invariant for SameWhenReordered {
    fn reference(&self) -> Reference {
        Reference::SecondPlan
    }

    fn second_plan(&self, plan: &Plan) -> Judged<Plan> {
        Ok(remake::reordered(plan))
    }

    fn idle(&self, scope: &Scope) -> Option<String> {
        let has_order = scope.plan?.actors.iter().any(|actor| actor.rig.chains.len() > 1);
        (!has_order).then(|| "no avatar has two chains to reorder".into())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let verdict =
            compare(scope, Agrees { tolerance: self.tolerance, ..Agrees::default() }, "with the chains reversed")?;
        let mut firsts = scope.run.bones.iter().filter(|bone| bone.chain.is_some() && bone.previous.is_none());
        Ok(verdict.exercised_if(firsts.nth(1).is_some(), || "a single chain has no order".into()))
    }
}
