use crate::checks::comparison::{mean_positions, other_run};
use crate::checks::folding::{admits_near, both, root};
use crate::checks::prelude::*;
use crate::sim::solver::folds::DriftFold;

options! {
    /// How far each bone's mean position lies from its mean in another run.
    released Drift {
        /// The direction in which the shift is measured; its whole length if `None`.
        along: Option<DVec3> = None,
        /// The least shift, in metres.
        min: Option<f64> = None,
        /// The greatest shift, in metres.
        max: Option<f64> = None,
        /// Nodes or particles.
        on: Points = Points::Nodes,
    }
}

impl Invariant for Drift {
    fn bounds_mut(&mut self) -> Option<[&mut Option<f64>; 2]> {
        Some([&mut self.min, &mut self.max])
    }

    fn judges_a_window(&self, _: &Verdict) -> bool {
        true
    }

    fn reference(&self) -> Reference {
        Reference::Given("from")
    }

    fn idle(&self, scope: &Scope) -> Option<String> {
        let lengths = Bounds { min: self.min, max: self.max }.idle_for("length of a shift", [0.0, f64::INFINITY]);
        scope.idle_against_itself().or(lengths.filter(|_| self.along.is_none()))
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let bounds = Bounds { min: self.min, max: self.max }.validated(["min", "max"])?;
        let direction =
            |along: DVec3| along.try_normalize().ok_or_else(|| Halt::mistake("along", "it has no direction"));
        let along = self.along.map(direction).transpose()?;
        let scope = &scope.on(self.on)?;
        let (other, counterparts) = other_run(scope, "from", false)?;
        let other =
            Scope { window: scope.selection.window(&other.run.frames, &other.run.times)?, ..other }.on(self.on)?;
        other.require_finite()?;
        other.require_frames()?;
        other.require_whole_run()?;
        let (means, other_means) = (mean_positions(scope), mean_positions(&other));
        let shift = |position: DVec3, bone: usize| {
            let shift = position - other_means[counterparts[bone]?];
            Some(along.map_or(shift.length(), |along| shift.dot(along)))
        };
        let gauge = scope.gauge("shift from the other run's mean", Unit::Length, |index, bone| {
            shift(scope.position(index, bone), bone)
        });
        let drift = |&bone: &usize| shift(means[bone], bone).map(|value| Reading { value, index: 0, bone });
        let mut readings: Vec<_> = scope.bones.iter().filter_map(drift).collect();
        worst_first(&mut readings, bounds);
        let bone = readings[0].bone;
        let excess = |index, bone| Some(bounds.excess(shift(scope.position(index, bone), bone)?));
        readings[0].index = scope.gauge("", Unit::Length, excess).index_of_highest(bone);
        let finding = |bone: &str, drift: &str| format!("{bone} drifts {drift} on average over {}", scope.span());
        Ok(Verdict {
            plot: Some(gauge.plot(&readings, bounds)),
            ..scope.verdict(&readings, Unit::Length, bounds, finding)
        })
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        let (selection, along) = (self.selection(), self.along.map(DVec3::normalize_or_zero));
        let other = Scope::new(kernel.reference.filter(|_| self.on == Points::Nodes)?, &selection).ok()?;
        other.require_finite().and(other.require_frames()).and(other.require_whole_run()).ok()?;
        let means = mean_positions(&other);
        for row in kernel.rows()? {
            let counterpart =
                other.run.bone(&kernel.rigid.bones[row].label).filter(|bone| other.bones.contains(bone))?;
            let mean = kernel.store([[means[counterpart].extend(0.0)]].into_iter());
            kernel.add(row, Fold::Drift, along.unwrap_or_default().to_array()).rigid = mean;
        }
        let (bounds, margin) = (Bounds { min: self.min, max: self.max }, kernel.margin * kernel.window.len() as f64);
        Some(Box::new(move |words, _| {
            let DriftFold { most_along, least_along_negated, most_squared, least_squared_negated } = words.into();
            let (most, least) = match along {
                Some(_) => (most_along?, -least_along_negated?),
                None => (root(most_squared?), root(-least_squared_negated?)),
            };
            let passes = both(admits_near(bounds, most, margin), admits_near(bounds, least, margin))?;
            let worst = if bounds.excess(most) > bounds.excess(least) { most } else { least };
            Some(WorldVerdict::passing_if(passes, [Some(worst), None]))
        }))
    }
}
