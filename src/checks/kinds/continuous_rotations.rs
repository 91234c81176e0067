use crate::checks::prelude::*;
use crate::checks::quantity::Quantity;

options! {
    /// No local rotation jumps from one frame to the next, except on a reset.
    released ContinuousRotations {
        /// The largest turn in one frame.
        max_degrees: f64 = 60.0,
    }
}

impl Invariant for ContinuousRotations {
    fn idle(&self, _: &Scope) -> Option<String> {
        Bounds::at_most(self.max_degrees).idle_for("turn", Quantity::Turn.range())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let turn = Quantity::Turn.reader(scope)?;
        let stepped = |index, bone| turn(index, bone).filter(|_| scope.run.is_stepped(index));
        scope.gauge("turn", Unit::Degrees, stepped).every(Bounds::at_most(self.max_degrees))
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        let run = kernel.rigid;
        Some(kernel.sense_turns(|frame| run.is_stepped(frame))?.every(Bounds::at_most(self.max_degrees)))
    }
}
