use crate::checks::curve::dominant_frequency;
use crate::checks::prelude::*;

options! {
    /// Under a steady motion, each bone's offset from its rigid-follow position is steady. By default, over the last half.
    released Steady {
        /// The most that it may vary from peak to peak along an axis of the root, in metres.
        max: f64 = 5e-4,
    }
}

impl Invariant for Steady {
    fn judges_a_window(&self, _: &Verdict) -> bool {
        true
    }

    fn judge(&self, scope: &Scope) -> Judged {
        scope.require_rigid()?;
        let (scope, bounds) =
            (&scope.or_last(scope.window.len() / 2), Bounds::at_most(self.max).validated(["max"; 2])?);
        let offset = |index: usize, bone: usize| {
            let (lag, root) = (scope.lag(index, bone), scope.run.roots.get(scope.run.bones[bone].actor));
            root.map_or(lag, |root| {
                DVec3::from([0, 1, 2].map(|axis| root[index].matrix3.col(axis).normalize_or_zero().dot(lag)))
            })
        };
        let mut boxes = vec![(DVec3::INFINITY, DVec3::NEG_INFINITY); scope.run.bones.len()];
        for (index, bone) in scope.samples() {
            let at = offset(index, bone);
            boxes[bone] = (boxes[bone].0.min(at), boxes[bone].1.max(at));
        }
        let size = |bone: usize| boxes[bone].1 - boxes[bone].0;
        let above_lowest = |index, bone: usize| Some((offset(index, bone) - boxes[bone].0)[size(bone).max_position()]);
        let gauge = scope.gauge("offset above its lowest", Unit::Length, above_lowest);
        let readings = gauge.extremes(|value| value);
        let frequency = dominant_frequency(scope, |index| above_lowest(index, readings[0].bone));
        let finding = |bone: &str, size: &str| {
            format!("{bone} varies by {size} at {} over {}", amount(frequency, "Hz"), scope.span())
        };
        let verdict = Verdict {
            plot: Some(gauge.plot(&readings, bounds)),
            ..scope.verdict(&readings, Unit::Length, bounds, finding)
        };
        Ok(verdict
            .with_figure("frequency_hz", frequency)
            .exercised_if(scope.window.len() > 1, || "the window holds one frame".into()))
    }
}
