use crate::checks::limbs::humanoid;
use crate::checks::prelude::*;

options! {
    /// No elbow, or other humanoid bone that `bones` selects, jumps about its parent from one frame to the next.
    released Continuity {
        /// The longest step, in metres.
        max_step: f64 = 0.02,
    }
}

impl Invariant for Continuity {
    fn judge(&self, scope: &Scope) -> Judged {
        let scope = humanoid(scope, |label| self.bones.is_some() || label.ends_with("LowerArm"))?;
        let link = |index, bone| scope.position(index, bone) - scope.parent(index, bone);
        let step = |index: usize, bone| Some(link(index, bone).distance(link(index.checked_sub(1)?, bone)));
        let mut verdict = scope.gauge("step", Unit::Length, step).every(Bounds::at_most(self.max_step))?;
        if verdict.measured == Some(0.0) {
            return Err(Halt::not_exercised(format!("no selected bone moves about its parent in {}", scope.span())));
        }
        let worst = verdict.frame.and_then(|frame| scope.run.frame_index(frame));
        verdict.figures.extend(worst.map(|index| ("time_s".into(), scope.run.times[index])));
        Ok(verdict)
    }
}
