use crate::checks::folding::{admits, root};
use crate::checks::prelude::*;
use crate::checks::quantity::{Quantity, lag_degrees, lag_order};
use crate::checks::sensing::{CHORD_SLACK, chord_degrees};
use crate::sim::solver::folds::LagFold;

options! {
    /// The peak angle, seen from a bone's parent, between where it is and where it would be if rigid.
    released Lag {
        /// The peak over all selected bones must reach this.
        min_degrees: Option<f64> = None,
        /// The peak must not pass this.
        max_degrees: Option<f64> = None,
    }
}

impl Lag {
    fn bounds(&self) -> Bounds {
        Bounds { min: self.min_degrees, max: self.max_degrees }
    }
}

impl Invariant for Lag {
    fn judges_a_window(&self, failure: &Verdict) -> bool {
        failure.limit_is_minimum
    }

    fn idle(&self, scope: &Scope) -> Option<String> {
        self.bounds().idle_for("lag", Quantity::Lag.range()).or_else(|| scope.idle_at_the_start())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let bounds = self.bounds().validated(["min_degrees", "max_degrees"])?;
        scope.require_rigid()?;
        if scope.samples().all(|(index, bone)| lag_degrees(scope, index, bone).is_none()) {
            return Err(Halt::no_rows("every selected bone lies on its parent, so it has no angle"));
        }
        let gauge = scope.gauge("lag", Unit::Degrees, |index, bone| lag_degrees(scope, index, bone));
        gauge.peak_by(bounds, |index| lag_order(scope.run, index))
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        // A node under an animated parent is where it would be if rigid.
        for row in kernel.rows()? {
            if kernel.has_simulated_parent(row) {
                kernel.add(row, Fold::Lag, [0.0; 3]);
            }
        }
        let bounds = self.bounds();
        Some(Box::new(move |words, _| {
            let chord = root(LagFold::from(words).chord_squared?);
            let passes = admits(bounds, chord_degrees(chord - CHORD_SLACK), chord_degrees(chord + CHORD_SLACK))?;
            Some(WorldVerdict::passing_if(passes, [Some(chord_degrees(chord)), None]))
        }))
    }
}
