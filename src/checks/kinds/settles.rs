use crate::checks::folding::squares_around;
use crate::checks::prelude::*;
use crate::sim::solver::folds::AwayFold;
use serde::{Deserialize, Serialize};

/// Where a bone is to come to rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rest {
    /// At its rigid-follow position.
    Rigid,
    /// Wherever it is on the window's last frame: for chains under gravity or on a collider.
    Final,
}

options! {
    /// The time after which each bone stays near its rest position is short enough.
    released Settles {
        /// In seconds from the window's start; by default, three quarters of the window.
        within: Option<f64> = None,
        /// A bone nearer than this to its rest position, in metres, has settled.
        tolerance: f64 = 0.001,
        /// The rest position.
        to: Rest = Rest::Rigid,
    }
}

impl Settles {
    /// The time allowed in a window of so many seconds.
    fn allowed(&self, window_s: f64) -> f64 {
        self.within.unwrap_or(0.75 * window_s)
    }
}

impl Invariant for Settles {
    fn judges_a_window(&self, _: &Verdict) -> bool {
        true
    }

    fn judge(&self, scope: &Scope) -> Judged {
        scope.require_rigid()?;
        let (first, last) = (scope.window.start, scope.window.end - 1);
        let since_start = |index: usize| scope.run.times[index] - scope.run.times[first];
        let within = self.allowed(since_start(last));
        let bounds = Bounds::at_most(within).validated(["within"; 2])?;
        let away = |index, bone| {
            let rest = if self.to == Rest::Final { scope.lag(last, bone) } else { DVec3::ZERO };
            Some(scope.lag(index, bone).distance(rest))
        };
        let settling =
            |&bone: &usize| match scope.window.clone().rfind(|&index| away(index, bone) >= Some(self.tolerance)) {
                Some(index) => {
                    Reading { value: if index < last { since_start(index) } else { f64::INFINITY }, index, bone }
                }
                None => Reading { value: 0.0, index: first, bone },
            };
        let mut readings: Vec<Reading> = scope.bones.iter().map(settling).collect();
        // Of those that never settle, the furthest from rest comes first.
        readings.sort_by(|a, b| away(last, b.bone).unwrap_or(0.0).total_cmp(&away(last, a.bone).unwrap_or(0.0)));
        worst_first(&mut readings, bounds);
        let (worst, near) = (readings[0], amount(self.tolerance, "m"));
        let mut verdict = scope.verdict(&readings, Unit::Seconds, bounds, |bone, time| match away(last, worst.bone) {
            Some(left) if worst.index == last && left >= self.tolerance => {
                format!(
                    "{bone} is still {} from its rigid position at the end (under gravity, use `to = \"final\"`)",
                    amount(left, "m")
                )
            }
            _ => format!("{bone} settles to within {near} after {time}"),
        });
        verdict.plot = Some(
            scope.gauge("distance from rest", Unit::Length, away).plot(&readings, Bounds::at_most(self.tolerance)),
        );
        let moved = readings.iter().any(|reading| away(reading.index, reading.bone) >= Some(self.tolerance));
        let sees_the_limit = self.to == Rest::Rigid || within < since_start(last.saturating_sub(1).max(first));
        Ok(verdict
            .exercised_if(moved, || format!("nothing moved {near} from rest"))
            .exercised_if(sees_the_limit, || "the window ends before the time allowed does".into()))
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        for row in kernel.rows().filter(|_| self.to == Rest::Rigid)? {
            kernel.add(row, Fold::Away, squares_around(self.tolerance, 1e-5));
        }
        let (window, times) = (kernel.window.clone(), kernel.rigid.times.clone());
        let since_start = move |frame: usize| times[frame] - times[window.start];
        let within = self.allowed(since_start(window.end - 1));
        Some(Box::new(move |words, _| {
            let AwayFold { last_maybe_away, last_surely_away } = words.into();
            let Some(frame) = last_maybe_away else {
                return Some(WorldVerdict::new(Status::NotExercised, [Some(0.0), None]));
            };
            // A bone that is still away on the last frame has not settled at all.
            let seconds = (frame as usize + 1 < window.end).then(|| since_start(frame as usize));
            let passes = seconds.is_some_and(|seconds| seconds <= within);
            (last_maybe_away == last_surely_away).then(|| WorldVerdict::passing_if(passes, [seconds, None]))
        }))
    }
}
