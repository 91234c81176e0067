use crate::checks::prelude::*;
use crate::checks::roots::{animated_roots, animated_rows};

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
            scope.run.has_substeps(index).then(|| particle.distance(scope.position(index, bone)))
        };
        roots.gauge("root particle error", Unit::Length, error).every(Bounds::at_most(self.tolerance))
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        let (run, particle) = (kernel.rigid, Sensing::from(Sensor::Distance).on(Points::Particles));
        for row in animated_rows(kernel)? {
            kernel.sense(row, particle, |frame| {
                run.has_substeps(frame).then(|| SensorInput::at(run.rigid_at(frame, row)))
            })?;
        }
        Some(Dial::plain(2.0 * kernel.margin).every(Bounds::at_most(self.tolerance)))
    }
}
