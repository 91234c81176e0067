use super::agrees::Agrees;
use crate::checks::prelude::*;
use crate::checks::remake;
use crate::checks::symmetry::{ROUNDING, above_zero, compare};
use glam::DQuat;

options! {
    /// The motion is the same with the avatar, its motion and the scene all scaled.
    released SameAtScale {
        /// The scale.
        factor: f64 = 10.0,
        /// In metres, at the run's own size.
        tolerance: f64 = ROUNDING,
    }
}

impl Invariant for SameAtScale {
    fn reference(&self) -> Reference {
        Reference::SecondPlan
    }

    fn second_plan(&self, plan: &Plan) -> Judged<Plan> {
        Ok(remake::placed(plan, above_zero("factor", self.factor)?, DQuat::IDENTITY, DVec3::ZERO))
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let agrees = Agrees { tolerance: self.tolerance, scale: 1.0 / self.factor, ..Agrees::default() };
        let mut verdict = compare(scope, agrees, &format!("at scale {}", self.factor))?;
        if verdict.status == Status::Fail {
            verdict.detail += " (forces and radii follow the scale only with `scale_forces` and `scale_radii`)";
        }
        Ok(verdict)
    }
}
