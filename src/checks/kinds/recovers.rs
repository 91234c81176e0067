use crate::checks::depth::LEAST_CLEARANCE;
use crate::checks::prelude::*;
use crate::checks::touch::Touch;

options! {
    /// A joint that is inside a collider is soon out again.
    released Recovers {
        /// A regex on the colliders' names.
        colliders: Option<String> = None,
        /// The most frames in a row on which a joint may be inside.
        within: u32 = 10,
        /// A joint with less clearance than this, in metres, is inside.
        min: f64 = LEAST_CLEARANCE,
        /// Nodes or particles.
        on: Points = Points::Nodes,
    }
}

impl Invariant for Recovers {
    fn measured_colliders(&self) -> Option<Option<&str>> {
        Some(self.colliders.as_deref())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let touch = Touch::new(scope, &self.colliders, self.on)?.with_a_pair()?;
        let (clear, bounds) = (Bounds::at_least(self.min), Bounds::at_most(self.within.into()));
        let gap = |index, bone| touch.least_gap(index, bone, false);
        let inside = |index, bone| gap(index, bone).is_some_and(|gap| !clear.admit(gap));
        let longest_stay = |&bone: &usize| {
            let stays = scope.window.clone().scan(0.0, |value, index| {
                *value = if inside(index, bone) { *value + 1.0 } else { 0.0 };
                Some(Reading { value: *value, index, bone })
            });
            stays.reduce(|longest, stay| if stay.value > longest.value { stay } else { longest })
        };
        let mut stays: Vec<Reading> = scope.bones.iter().filter_map(longest_stay).collect();
        worst_first(&mut stays, bounds);
        let frame = scope.run.frames[stays[0].index];
        let finding = |bone: &str, frames: &str| {
            format!("{bone} is inside a collider for {frames} frames in a row, up to frame {frame}")
        };
        let plot = scope.gauge("clearance", Unit::Length, gap).plot(&stays, clear);
        let verdict = Verdict { plot: Some(plot), ..scope.verdict(&stays, Unit::Count, bounds, finding) };
        let long_enough = scope.window.len() > self.within as usize;
        Ok(verdict
            .exercised_if(stays[0].value > 0.0, || "no joint was ever inside a collider".into())
            .exercised_if(long_enough, || format!("the window is no longer than the {} frames allowed", self.within)))
    }
}
