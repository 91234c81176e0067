use crate::checks::prelude::*;
use crate::checks::quantity::Quantity;

options! {
    /// The highest value of a quantity, over all selected bones and frames, lies within bounds.
    released Peak {
        /// The quantity.
        y: Quantity = Quantity::LagDistance,
        /// The least that the peak may be.
        min: Option<f64> = None,
        /// The most that the peak may be.
        max: Option<f64> = None,
        /// Nodes or particles.
        on: Points = Points::Nodes,
    }
}

impl Invariant for Peak {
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
        let bounds = Bounds { min: self.min, max: self.max }.validated(["min", "max"])?;
        scope.gauge(figure, unit, self.y.reader(&scope)?).peak(bounds)
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        Some(self.y.sense(kernel, self.on)?.peak(Bounds { min: self.min, max: self.max }))
    }
}
