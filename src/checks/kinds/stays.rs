use crate::checks::prelude::*;
use crate::checks::quantity::Quantity;

options! {
    /// Every value of a quantity lies within bounds.
    released Stays {
        /// The quantity.
        y: Quantity = Quantity::LagDistance,
        /// The least that any value may be.
        min: Option<f64> = None,
        /// The most that any value may be.
        max: Option<f64> = None,
        /// Nodes or particles.
        on: Points = Points::Nodes,
    }
}

impl Invariant for Stays {
    fn measured_colliders(&self) -> Option<Option<&str>> {
        matches!(self.y, Quantity::Clearance | Quantity::LinkClearance).then_some(None)
    }

    fn bounds_mut(&mut self) -> Option<[&mut Option<f64>; 2]> {
        Some([&mut self.min, &mut self.max])
    }

    fn judges_a_window(&self, failure: &Verdict) -> bool {
        failure.limit_is_minimum
    }

    fn idle(&self, scope: &Scope) -> Option<String> {
        self.y.idle(scope, Bounds { min: self.min, max: self.max }, self.on)
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let (scope, (figure, unit)) = (scope.on(self.on)?, self.y.named());
        scope.gauge(figure, unit, self.y.reader(&scope)?).every(Bounds { min: self.min, max: self.max })
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        Some(self.y.sense(kernel, self.on)?.every(Bounds { min: self.min, max: self.max }))
    }
}
