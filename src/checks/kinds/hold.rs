use crate::checks::limbs::{Targets, given_targets, hands, within_reach};
use crate::checks::prelude::*;

options! {
    /// While a target in reach stands still, its wrist stays where it was when the target stopped.
    released Hold {
        /// The greatest drift, in metres.
        max: f64 = 1e-4,
        /// Filled in from the run.
        #[serde(skip_serializing_if = "Targets::is_empty")]
        targets: Targets = Targets::new(),
    }
}

impl Invariant for Hold {
    fn inform(&mut self, evidence: &Evidence) -> Result<()> {
        self.targets.extend(given_targets(evidence));
        Ok(())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let (scope, targets) = (hands(scope, &self.targets)?, within_reach(scope, &self.targets));
        let stops = |path: &Vec<Option<DVec3>>| -> Vec<Option<usize>> {
            let mut stop = 0;
            let since = |index: usize| {
                let still = index > scope.window.start && path[index].is_some() && path[index] == path[index - 1];
                stop = if still { stop } else { index };
                still.then_some(stop)
            };
            (0..path.len()).map(since).collect()
        };
        let stops: Vec<_> = targets.iter().map(stops).collect();
        let drift = |index: usize, hand: usize| {
            Some(scope.position(index, hand).distance(scope.position((*stops[hand].get(index)?)?, hand)))
        };
        scope.gauge("drift on a still target", Unit::Length, drift).every(Bounds::at_most(self.max))
    }
}
