use crate::checks::limbs::{Targets, given_targets, hands, within_reach};
use crate::checks::prelude::*;

options! {
    /// Each wrist is at its target, on every frame on which that has full weight and lies within the arm's reach.
    released Reach {
        /// The greatest miss, in metres.
        max: f64 = 1e-4,
        /// Filled in from the run.
        #[serde(skip_serializing_if = "Targets::is_empty")]
        targets: Targets = Targets::new(),
    }
}

impl Invariant for Reach {
    fn inform(&mut self, evidence: &Evidence) -> Result<()> {
        self.targets.extend(given_targets(evidence));
        Ok(())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let (scope, targets) = (hands(scope, &self.targets)?, within_reach(scope, &self.targets));
        let miss =
            |index: usize, hand: usize| Some(targets[hand].get(index)?.as_ref()?.distance(scope.position(index, hand)));
        let judged = scope.samples().filter(|&(index, hand)| miss(index, hand).is_some()).count();
        let verdict =
            scope.gauge("distance from a target in reach", Unit::Length, miss).every(Bounds::at_most(self.max))?;
        Ok(verdict.with_figure("targets_judged", judged as f64))
    }
}
