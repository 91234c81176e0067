use crate::checks::prelude::*;
use crate::checks::weights::{WeightRows, every};

options! {
    /// Every weight is a number from 0 to 1.
    released ValidWeights {
        /// A regex, matched anywhere in an expression's name.
        expressions: String = String::new(),
    }
}

impl Invariant for ValidWeights {
    fn judge(&self, scope: &Scope) -> Judged {
        let (face, bounds) = (WeightRows::of(scope, &self.expressions)?, Bounds { min: Some(0.0), max: Some(1.0) });
        every(&face.scope(scope), "weight", bounds, |index, row| Some(face.weights[row][index]))
    }
}
