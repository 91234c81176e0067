use crate::checks::prelude::*;
use crate::checks::roots::animated_roots;

options! {
    /// Each chain's root particle is where the animation puts it.
    released RootsFollowAnimation {
        /// In metres.
        tolerance: f64 = 1e-5,
    }
}

impl Invariant for RootsFollowAnimation {
    fn needs(&self) -> Option<Need> {
        Some(Need::RootParticles)
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let (particles, roots) = (channel(&scope.run.particles, "particles")?, animated_roots(scope)?);
        let error = |index, bone| {
            let particle = particles[scope.run.sample(index, bone)].position.as_dvec3();
            scope.has_substeps(index).then(|| particle.distance(scope.position(index, bone)))
        };
        roots.gauge("root particle error", Unit::Length, error).every(Bounds::at_most(self.tolerance))
    }
}
