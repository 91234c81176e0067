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

impl SameAtScale {
    /// The comparison with the second run, once that is scaled back.
    fn agrees(&self) -> Agrees {
        Agrees { tolerance: self.tolerance, scale: 1.0 / self.factor, ..Agrees::default() }
    }
}

impl Invariant for SameAtScale {
    fn reference(&self) -> Reference {
        Reference::SecondPlan
    }

    fn second_plan(&self, plan: &Plan) -> Judged<Plan> {
        Ok(remake::placed(plan, above_zero("factor", self.factor)?, DQuat::IDENTITY, DVec3::ZERO))
    }

    fn alignment(&self, run: &Trajectory, other: &Trajectory) -> RunAlignment {
        self.agrees().alignment(run, other)
    }

    fn idle(&self, _: &Scope) -> Option<String> {
        (self.factor as f32 == 1.0).then(|| "a factor of 1 changes nothing".into())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let mut verdict = compare(scope, self.agrees(), &format!("at scale {}", self.factor))?;
        if verdict.status == Status::Fail {
            verdict.detail += " (forces and radii follow the scale only with `scale_forces` and `scale_radii`)";
        }
        Ok(verdict)
    }
}
