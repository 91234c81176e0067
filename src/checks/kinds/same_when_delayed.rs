use super::agrees::Agrees;
use crate::checks::prelude::*;
use crate::checks::remake;
use crate::checks::symmetry::{ROUNDING, above_zero, compare};

options! {
    /// The motion is the same when it starts later, from a reset.
    released SameWhenDelayed {
        /// In seconds.
        delay: f64 = 5.0,
        /// In metres.
        tolerance: f64 = ROUNDING,
    }
}

impl Invariant for SameWhenDelayed {
    fn reference(&self) -> Reference {
        Reference::SecondPlan
    }

    fn second_plan(&self, plan: &Plan) -> Judged<Plan> {
        Ok(remake::delayed(plan, above_zero("delay", self.delay)?)?)
    }

    fn judge(&self, scope: &Scope) -> Judged {
        // The second run waits for a whole number of frames.
        let other = &scope.reference("with")?.times;
        let waited = other.len().checked_sub(scope.run.times.len()).map_or(self.delay, |frames| other[frames]);
        compare(
            scope,
            Agrees { tolerance: self.tolerance, delay: waited, ..Agrees::default() },
            &format!("{} later", amount(waited, "s")),
        )
    }
}
