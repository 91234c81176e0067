use crate::checks::prelude::*;
use crate::checks::quantity::{least, link};

options! {
    /// Each link is as long as it would be if the springs were rigid.
    released LinkLength {
        /// The most that it may differ, in metres.
        tolerance: f64 = 1e-4,
        /// Nodes or particles; by default, both where particles are recorded.
        on: Option<Points> = None,
        /// Whether a particle's link is judged on frames on which a collider pushed one of its ends.
        in_contact: bool = false,
    }
}

impl Invariant for LinkLength {
    fn idle(&self, scope: &Scope) -> Option<String> {
        scope.idle_at_the_start()
    }

    fn judge(&self, scope: &Scope) -> Judged {
        scope.require_rigid()?;
        let run = scope.run;
        let on_particles = self.on.map_or(run.particles.is_some(), |on| on == Points::Particles);
        let particles = on_particles.then(|| scope.on(Points::Particles)).transpose()?;
        let pushed =
            |index, bone| run.contacts.as_ref().is_some_and(|contacts| contacts[run.sample(index, bone)].count > 0);
        let stretch = |index, bone: usize| {
            let (previous, [head, tail]) = (run.bones[bone].previous?, link(scope, index, bone)?);
            let length = scope.rigid(index, bone).distance(scope.rigid(index, previous));
            let error = |from: glam::DVec3, to| (from.distance(to) - length).abs();
            let free = self.in_contact || !(pushed(index, bone) || pushed(index, previous));
            let of_particle =
                particles.as_ref().filter(|_| free && scope.run.has_substeps(index)).and_then(|particles| {
                    // Solvers hang a particle from the one before it, or from that one's node.
                    let [particle_head, particle] = link(particles, index, bone)?;
                    least([error(particle_head, particle), error(head, particle)].into_iter())
                });
            let of_node = (self.on != Some(Points::Particles)).then(|| error(head, tail));
            of_particle.into_iter().chain(of_node).reduce(f64::max)
        };
        scope.gauge("link length error", Unit::Length, stretch).every(Bounds::at_most(self.tolerance))
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        let run = kernel.rigid;
        for (row, previous) in kernel.rows()?.into_iter().filter_map(|row| Some((row, run.bones[row].previous?))) {
            let length =
                |frame| SensorInput::of_length(run.rigid_at(frame, row).distance(run.rigid_at(frame, previous)));
            if self.on != Some(Points::Particles) {
                kernel.sense(row, Sensing::from(Sensor::Link).seen_from(previous), |frame| Some(length(frame)))?;
            }
            if self.on != Some(Points::Nodes) {
                let stretch = Sensing::from(Sensor::Stretch).on(Points::Particles).seen_from(previous);
                let judged = |frame| SensorInput { weight: f64::from(!self.in_contact), ..length(frame) };
                kernel.sense(row, stretch, |frame| run.has_substeps(frame).then(|| judged(frame)))?;
            }
        }
        Some(Dial::plain(kernel.margin).every(Bounds::at_most(self.tolerance)))
    }
}
