use crate::checks::prelude::*;
use crate::checks::sensing::CHORD_SLACK;

options! {
    /// Every local rotation is a quaternion of unit length.
    released UnitRotations {
        /// The most that its length may differ from 1.
        tolerance: f64 = 1e-5,
    }
}

impl Invariant for UnitRotations {
    fn idle(&self, scope: &Scope) -> Option<String> {
        scope.idle_at_the_start()
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let rotations = channel(&scope.run.rotations, "rotations")?;
        let error = |index, bone| Some((rotations[scope.run.sample(index, bone)].as_dquat().length() - 1.0).abs());
        scope.gauge("quaternion length error", Unit::Count, error).every(Bounds::at_most(self.tolerance))
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        for row in kernel.rows()? {
            kernel.sense(row, Sensor::RotationLength, |_| Some(SensorInput::default()))?;
        }
        Some(Dial::plain(CHORD_SLACK).every(Bounds::at_most(self.tolerance)))
    }
}
