use crate::checks::prelude::*;
use crate::checks::weights::{WeightRows, every};

options! {
    /// Once the input has stopped, every weight falls to nothing and stays there.
    released ReturnsToNeutral {
        /// A regex, matched anywhere in an expression's name.
        expressions: String = String::new(),
        /// When the input stops, in seconds.
        after: Option<f64> = None,
        /// How long the weights may take, in seconds.
        within: f64 = 0.3,
        /// The highest weight that counts as nothing.
        max: f64 = 0.01,
    }
}

impl Invariant for ReturnsToNeutral {
    fn judge(&self, scope: &Scope) -> Judged {
        let after = self.after.ok_or_else(|| Halt::mistake("after", "give the time at which the input stops"))?;
        let face = WeightRows::of(scope, &self.expressions)?;
        let due = scope.run.times.partition_point(|&time| time < after + self.within - SAME_TIME);
        if due >= scope.window.end {
            return Err(Halt::no_rows(format!("{} end before {}", scope.span(), amount(after + self.within, "s"))));
        }
        let settled = Scope { window: due.max(scope.window.start)..scope.window.end, ..face.scope(scope) };
        let verdict =
            every(&settled, "weight", Bounds::at_most(self.max), |index, row| Some(face.weights[row][index].abs()))?;
        let opened = face.weights.iter().any(|weights| weights[..due].iter().any(|&weight| weight > self.max));
        Ok(verdict.exercised_if(opened, || format!("no selected weight was above {} to begin with", self.max)))
    }
}
