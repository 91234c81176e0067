use super::agrees::Agrees;
use crate::checks::prelude::*;
use crate::checks::remake;
use crate::checks::symmetry::{ROUNDING, told};
use glam::DQuat;

options! {
    /// The motion is the same elsewhere in the world, facing another way.
    released SameWhenMoved {
        /// The turn about the world's Y axis, in degrees.
        yaw: f64 = 90.0,
        /// The shift that follows it.
        offset: DVec3 = DVec3::new(3.0, 0.0, -2.0),
        /// In metres.
        tolerance: f64 = ROUNDING,
    }
}

impl SameWhenMoved {
    fn turn(&self) -> DQuat {
        DQuat::from_rotation_y(self.yaw.to_radians())
    }

    /// The comparison with the second run, once that is moved back.
    fn agrees(&self) -> Agrees {
        let back = self.turn().inverse() * -self.offset;
        Agrees { tolerance: self.tolerance, yaw: -self.yaw, offset: back, ..Agrees::default() }
    }
}

impl Invariant for SameWhenMoved {
    fn reference(&self) -> Reference {
        Reference::SecondPlan
    }

    fn second_plan(&self, plan: &Plan) -> Judged<Plan> {
        Ok(remake::placed(plan, 1.0, self.turn(), self.offset))
    }

    fn alignment(&self, run: &Trajectory, other: &Trajectory) -> RunAlignment {
        self.agrees().alignment(run, other)
    }

    fn idle(&self, _: &Scope) -> Option<String> {
        (self.yaw % 360.0 == 0.0 && self.offset == DVec3::ZERO).then(|| "it neither moves nor turns the run".into())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        // Springs at rest can fail this one, by starting in the wrong place.
        told(
            scope,
            &self.agrees(),
            &format!("moved {} and turned {}", amount(self.offset.length(), "m"), amount(self.yaw, "deg")),
        )
    }
}
