use super::agrees::Agrees;
use crate::base::error::Error;
use crate::checks::prelude::*;
use crate::checks::remake;
use crate::checks::symmetry::compare;
use crate::sim::plan::Clock;

options! {
    /// The motion is the same at another frame rate.
    released SameAtRate {
        /// The other rate; by default, twice the run's.
        fps: Option<f64> = None,
        /// The tolerance, as a share of the run's peak lag distance.
        share: f64 = 0.1,
        /// A further tolerance, in metres.
        tolerance: f64 = 0.0,
    }
}

impl SameAtRate {
    /// The second run's frames, which last at least as long as those of `clock`.
    pub fn clock(&self, clock: &Clock) -> Result<Clock> {
        let seconds = clock.times().last().copied().unwrap_or_default();
        let fps = self.fps.unwrap_or(2.0 * f64::from(clock.steps()) / seconds);
        let second = Clock::Steady { fps, steps: remake::steps_in("fps", seconds, fps)? };
        if second == *clock { Err(Error::input("fps", "it is the run's own rate")) } else { Ok(second) }
    }
}

impl Invariant for SameAtRate {
    fn reference(&self) -> Reference {
        Reference::Resampled
    }

    fn second_plan(&self, plan: &Plan) -> Judged<Plan> {
        Ok(remake::resampled(plan, self.clock(&plan.clock)?))
    }

    fn idle(&self, scope: &Scope) -> Option<String> {
        let (ours, theirs) = (&scope.run.times, &scope.reference?.times);
        let is_same = ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() <= SAME_TIME);
        is_same.then(|| "the second run has the same frames".into())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let how = self.fps.map_or("at twice the rate".into(), |fps| format!("at {fps} fps"));
        compare(scope, Agrees { share: self.share, tolerance: self.tolerance, ..Agrees::default() }, &how)
    }
}
