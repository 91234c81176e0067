use crate::checks::prelude::*;
use crate::checks::quantity::{degrees_between, link};
use crate::sim::plan::{Kernel, Settings};

options! {
    /// The first link of each chain rests where stiffness and gravity balance. By default, on the last frame.
    released Sag {
        /// The stiffness that the link is meant to have.
        stiffness: f64 = 1.0,
        /// The gravity power that it is meant to have.
        gravity: f64 = 1.0,
        /// The direction that gravity is meant to have, in the world.
        gravity_direction: DVec3 = DVec3::NEG_Y,
        /// The most that it may be off, in degrees.
        tolerance: f64 = 0.1,
        /// Nodes or particles.
        on: Points = Points::Nodes,
        /// Which closed form applies; by default, that of the run's own settings.
        settings: Option<Settings> = None,
    }
}

impl Sag {
    /// The direction in which a link whose rigid form is `rest` is in balance.
    fn balance(&self, rest: DVec3) -> DVec3 {
        let settings = self.settings.clone().unwrap_or_default();
        let (law, pull) = (&settings.particle, self.gravity_direction * self.gravity);
        match settings.model.traits().kernel {
            Kernel::Vrm => (rest.normalize_or_zero() * self.stiffness + pull).normalize_or_zero(),
            Kernel::Particle => {
                let (step, blend) = (1.0 / law.rate, 0.15 * self.stiffness);
                let blend = if law.stiffness_follows_rate { 1.0 - libm::pow(1.0 - blend, 120.0 * step) } else { blend };
                let fall = pull * if law.later_force_law { step } else { law.gravity * step * step };
                (rest * blend + fall * (1.0 - blend)).normalize_or_zero()
            }
        }
    }
}

impl Invariant for Sag {
    fn judges_a_window(&self, _: &Verdict) -> bool {
        true
    }

    fn inform(&mut self, evidence: &Evidence) -> Result<()> {
        self.settings = self.settings.take().or_else(|| Some(evidence.plan?.settings.clone()));
        Ok(())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        scope.require_rigid()?;
        let (scope, bones) = (&scope.or_last(1).on(self.on)?, &scope.run.bones);
        // The rigid link, the real one and the balanced one. A later link's rest direction depends on those above it.
        let links = |index, bone: usize| {
            let root =
                bones[bone].previous.filter(|&root| bones[root].previous.is_none() && bones[root].parent.is_none())?;
            let ([head, tail], rest) = (link(scope, index, bone)?, scope.rigid(index, bone) - scope.rigid(index, root));
            Some([rest, tail - head, self.balance(rest)])
        };
        let error = |index, bone| links(index, bone).and_then(|[_, real, balanced]| degrees_between(real, balanced));
        let gauge = scope.gauge("angle from the closed form", Unit::Degrees, error);
        let mut verdict = gauge.every(Bounds::at_most(self.tolerance))?;
        let worst =
            gauge.extremes(|error| error).first().and_then(|worst| links(worst.index, worst.bone)).unwrap_or_default();
        let [sag, expected] = [worst[1], worst[2]].map(|link| degrees_between(worst[0], link).unwrap_or(f64::NAN));
        verdict.detail += &format!(" (it sags {}, and should sag {})", amount(sag, "deg"), amount(expected, "deg"));
        let verdict = verdict.with_figure("sag_degrees", sag).with_figure("expected_degrees", expected);
        Ok(verdict.exercised_if(expected > self.tolerance, || "the closed form has no sag to tell from none".into()))
    }
}
