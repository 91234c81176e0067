use crate::checks::prelude::*;
use crate::checks::quantity::{Quantity, least};
use crate::checks::touch::{TOUCH, Touch, never_near};

options! {
    /// Joints that lie on a collider neither move nor spin, and the contact lasts. By default, over the run's last half.
    released RestsInContact {
        /// A regex on the colliders' names.
        colliders: Option<String> = None,
        /// The most that a joint may move in a frame, in metres.
        max_step: f64 = 1e-5,
        /// The most that a joint may turn in a frame, where rotations are recorded.
        max_degrees: f64 = 0.01,
    }
}

impl Invariant for RestsInContact {
    fn measured_colliders(&self) -> Option<Option<&str>> {
        Some(self.colliders.as_deref())
    }

    fn judges_a_window(&self, _: &Verdict) -> bool {
        true
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let scope = &scope.or_last(scope.window.len() / 2);
        let touch = Touch::new(scope, &self.colliders, Points::Nodes)?.with_a_pair()?;
        let least_gap = |index| {
            least(scope.bones.iter().filter_map(|&bone| touch.least_gap(index, bone, false))).unwrap_or(f64::INFINITY)
        };
        let touching = |&index: &usize| {
            scope.bones.iter().any(|&bone| touch.pusher(index, bone).is_some()) || least_gap(index) <= TOUCH
        };
        let apart: Vec<usize> = scope.window.clone().filter(|index| !touching(index)).collect();
        if apart.len() == scope.window.len() {
            return Err(Halt::not_exercised(never_near(least(apart.into_iter().map(least_gap)).unwrap_or_default())));
        }
        let mut verdict = scope
            .gauge("step", Unit::Length, |index, bone| scope.step(index, bone))
            .every(Bounds::at_most(self.max_step))?;
        if scope.run.rotations.is_some() && !verdict.status.fails() {
            let spin = scope
                .gauge("turn", Unit::Degrees, Quantity::Turn.reader(scope)?)
                .every(Bounds::at_most(self.max_degrees))?;
            verdict = if spin.status.fails() { spin } else { verdict };
        }
        if let Some(&first) = apart.first().filter(|_| !verdict.status.fails()) {
            let finding = format!("nothing touches a collider on {} of {}", apart.len(), scope.span());
            let lost = Bounds::at_most(0.0).verdict(apart.len() as f64, "", &finding);
            verdict = Verdict { frame: Some(scope.run.frames[first]), plot: verdict.plot, ..lost };
        }
        Ok(verdict.with_figure("frames_apart", apart.len() as f64))
    }
}
