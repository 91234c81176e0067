use crate::checks::prelude::*;
use crate::checks::roots::STILL;

options! {
    /// No bone at the top of a chain stands still while the animation carries its rigid-follow position away.
    MovesWithAnimation {
        /// How far that position may go while the bone stands still, in metres.
        max: f64 = 0.005,
    }
}

impl Invariant for MovesWithAnimation {
    fn judge(&self, scope: &Scope) -> Judged {
        scope.require_rigid()?;
        // A bone further down may rightly hang still while the one above it turns.
        let is_top = |&bone: &usize| scope.run.bones[bone].previous.or(scope.run.bones[bone].parent).is_none();
        let scope = Scope { bones: scope.bones.iter().copied().filter(is_top).collect(), ..scope.clone() };
        let mut travels = vec![Vec::new(); scope.run.bones.len()];
        for &bone in &scope.bones {
            let mut still_since = scope.window.start;
            travels[bone].extend(scope.window.clone().map(|index| {
                if scope.position(index, bone).distance(scope.position(still_since, bone)) > STILL {
                    still_since = index;
                }
                scope.rigid(index, bone).distance(scope.rigid(still_since, bone))
            }));
        }
        let travel = |index: usize, bone: usize| travels[bone].get(index.checked_sub(scope.window.start)?).copied();
        let verdict = scope.gauge("animation missed", Unit::Length, travel).every(Bounds::at_most(self.max))?;
        let is_carried =
            |(index, bone)| scope.rigid(index, bone).distance(scope.rigid(scope.window.start, bone)) > self.max;
        let reason = || format!("the animation moves no chain by more than {}", amount(self.max, "m"));
        Ok(verdict.exercised_if(scope.samples().any(is_carried), reason))
    }

    fn judges_a_window(&self, _: &Verdict) -> bool {
        true
    }
}
