use super::agrees::Agrees;
use crate::checks::prelude::*;
use crate::checks::symmetry::compare;

options! {
    /// The same plan gives the same bits again.
    released Repeatable {}
}

impl Invariant for Repeatable {
    fn reference(&self) -> Reference {
        Reference::SecondPlan
    }

    fn second_plan(&self, plan: &Plan) -> Judged<Plan> {
        Ok(plan.clone())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        compare(scope, Agrees::default(), "run again")
    }
}
