use crate::checks::prelude::*;

options! {
    /// The first node of a chain that rides on another keeps its distance from both ends of the link that carries it.
    released Attached {
        /// The most that a distance may differ from its rigid value, in metres.
        tolerance: f64 = 1e-4,
    }
}

impl Invariant for Attached {
    fn idle(&self, scope: &Scope) -> Option<String> {
        scope.idle_at_the_start()
    }

    fn judge(&self, scope: &Scope) -> Judged {
        scope.require_rigid()?;
        let bones = &scope.run.bones;
        let carrier = |bone: usize| bones[bone].parent.filter(|_| bones[bone].previous.is_none());
        if scope.bones.iter().all(|&bone| carrier(bone).is_none()) {
            return Err(Halt::not_exercised("no selected bone starts a chain that rides on another"));
        }
        let mut next = vec![None; bones.len()];
        for (row, previous) in bones.iter().enumerate().filter_map(|(row, bone)| Some((row, bone.previous?))) {
            next[previous] = Some(row);
        }
        let slip = |index, bone| {
            let error = |end| {
                let apart = scope.position(index, bone).distance(scope.position(index, end));
                (apart - scope.rigid(index, bone).distance(scope.rigid(index, end))).abs()
            };
            let carrier = carrier(bone)?;
            Some(next[carrier].map_or(0.0, error).max(error(carrier)))
        };
        scope.gauge("slip", Unit::Length, slip).every(Bounds::at_most(self.tolerance))
    }
}
