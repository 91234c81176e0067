use super::agrees::Agrees;
use crate::base::error::Error;
use crate::checks::prelude::*;
use crate::checks::remake;
use crate::checks::symmetry::{ROUNDING, compare};

options! {
    /// The motion is the same with each avatar converted between VRM 0.x and 1.0.
    released SameAcrossVersions {
        /// In metres.
        tolerance: f64 = ROUNDING,
    }
}

impl Invariant for SameAcrossVersions {
    fn reference(&self) -> Reference {
        Reference::SecondPlan
    }

    fn second_plan(&self, plan: &Plan) -> Judged<Plan> {
        // Many a 1.0 avatar has more than 0.x can hold, which is no mistake of the script's.
        remake::converted(plan).map_err(|error| match error {
            Error::Input { cause, .. } => Halt::not_run(cause),
            other => other.into(),
        })
    }

    fn judge(&self, scope: &Scope) -> Judged {
        compare(scope, Agrees { tolerance: self.tolerance, ..Agrees::default() }, "in the other VRM version")
    }
}
