use crate::checks::prelude::*;
use crate::checks::roots::{STILL, animated_roots};

options! {
    /// Each root particle's previous position is its animated position on the last frame.
    released RootHistory {
        /// In metres.
        tolerance: f64 = 1e-5,
    }
}

impl Invariant for RootHistory {
    fn needs(&self) -> Option<Need> {
        Some(Need::RootParticles)
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let (particles, roots) = (channel(&scope.run.particles, "particles")?, animated_roots(scope)?);
        let error = |index: usize, bone| {
            // After a frame that was too short for a substep, the history rightly reaches further back.
            let last = index.checked_sub(1).filter(|&last| scope.has_substeps(last) || !scope.run.is_stepped(last))?;
            let previous = particles[scope.run.sample(index, bone)].previous.as_dvec3();
            scope.has_substeps(index).then(|| previous.distance(scope.position(last, bone)))
        };
        let verdict = roots.gauge("root history error", Unit::Length, error).every(Bounds::at_most(self.tolerance))?;
        let moves = |(index, bone)| error(index, bone).and(scope.step(index, bone)).is_some_and(|step| step > STILL);
        Ok(verdict.exercised_if(roots.samples().any(moves), || "no root moved".into()))
    }
}
