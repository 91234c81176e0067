use crate::checks::prelude::*;
use crate::checks::quantity::Quantity;

options! {
    /// Each bone keeps the offset from its rigid-follow position that it has on the window's first frame.
    released StaysAtRest {
        /// The most that the offset may change, in metres.
        max: f64 = 5e-5,
    }
}

impl Invariant for StaysAtRest {
    fn judge(&self, scope: &Scope) -> Judged {
        scope.require_rigid()?;
        let moved = |index, bone| Some(scope.lag(index, bone).distance(scope.lag(scope.window.start, bone)));
        let verdict = scope.gauge("distance from rest", Unit::Length, moved).every(Bounds::at_most(self.max))?;
        Ok(verdict.exercised_if(scope.window.len() > 1, || "the window holds one frame".into()))
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        // Only at the very start is the offset known beforehand: it is zero.
        let run = kernel.rigid;
        let starts_rigid = kernel.window.start == 0 && run.marks.iter().all(|mark| mark.frame > 0);
        (starts_rigid && kernel.window.len() > 1).then_some(())?;
        Quantity::LagDistance.sense(kernel, Points::Nodes)?;
        Some(Dial::plain(8.0 * kernel.margin).every(Bounds::at_most(self.max)))
    }
}
