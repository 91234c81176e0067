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

    fn alignment(&self, run: &Trajectory, other: &Trajectory) -> RunAlignment {
        // The second run waits for a whole number of frames.
        let delay = other.times.len().checked_sub(run.times.len()).map_or(self.delay, |frames| other.times[frames]);
        RunAlignment { delay, ..RunAlignment::default() }
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let waited = self.alignment(scope.run, scope.reference("with")?).delay;
        compare(
            scope,
            Agrees { tolerance: self.tolerance, delay: waited, ..Agrees::default() },
            &format!("{} later", amount(waited, "s")),
        )
    }
}
