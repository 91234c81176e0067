use crate::checks::prelude::*;

options! {
    /// Just after a reset, warm-up or pause, no bone moves faster than its anchor, or its speed before the pause, explains.
    released NoKick {
        /// The most that it may move beyond that in a frame, in metres.
        max: f64 = 0.001,
    }
}

impl NoKick {
    /// How many steps after an event are judged, and how many before a pause set the speed.
    const STEPS: usize = 5;
}

impl Invariant for NoKick {
    fn judge(&self, scope: &Scope) -> Judged {
        scope.require_rigid()?;
        let (run, stepping) = (scope.run, channel(&scope.run.stepping, "resets and pauses")?);
        let warmed_up: std::collections::BTreeSet<u32> = scope.warm_ups().collect();
        // For each step that follows an event, the steps before it whose speed carries over.
        let (mut earlier, mut event, mut steps_left) = (vec![None; run.frames.len()], 0..0, 0);
        for index in 0..run.frames.len() {
            if warmed_up.contains(&run.frames[index]) || stepping[index].reset.is_some() {
                (event, steps_left) = (0..0, Self::STEPS);
            } else if stepping[index].paused {
                let starts = index == 0 || !stepping[index - 1].paused;
                (event, steps_left) =
                    (if starts { index.saturating_sub(Self::STEPS)..index } else { event }, Self::STEPS);
            } else if steps_left > 0 {
                (earlier[index], steps_left) = (Some(event.clone()), steps_left - 1);
            }
        }
        if earlier[scope.window.clone()].iter().all(Option::is_none) {
            return Err(Halt::not_exercised("no step in the window follows a reset, warm-up or pause"));
        }
        let swing = |index: usize, bone| Some(scope.lag(index, bone).distance(scope.lag(index.checked_sub(1)?, bone)));
        let kick = |index: usize, bone| {
            let before = earlier[index].clone()?.filter_map(|index| swing(index, bone)).fold(0.0, f64::max);
            Some(
                (swing(index, bone)? - before - scope.rigid(index, bone).distance(scope.rigid(index - 1, bone)))
                    .max(0.0),
            )
        };
        scope.gauge("kick", Unit::Length, kick).every(Bounds::at_most(self.max))
    }
}
