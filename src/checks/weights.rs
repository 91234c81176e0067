//! Expression weights as rows that a gauge can judge.

use super::prelude::*;
use super::scope::matching;
use crate::trajectories::{Bone, Trajectory};

/// Some of a run's expressions as the rows of a trajectory, so that the gauges made for bones can judge them.
pub(super) struct WeightRows<'a> {
    pub rows: Trajectory,
    pub weights: Vec<&'a [f64]>,
}

impl<'a> WeightRows<'a> {
    /// The expressions that `pattern` matches.
    pub fn of(scope: &Scope<'a>, pattern: &str) -> Judged<Self> {
        let Trajectory { expressions, frames, times, marks, .. } = scope.run;
        if expressions.is_empty() {
            return Err(match scope.run.stepping {
                Some(_) => Halt::not_exercised("nothing in the run sets an expression"),
                None => Halt::not_run("the trajectory does not record expressions"),
            });
        }
        let all: Vec<_> = expressions.iter().collect();
        let chosen = matching("expressions", Some(pattern), expressions.keys().map(String::as_str))?;
        let bones = chosen.iter().map(|&at| Bone { label: all[at].0.clone(), ..Bone::default() }).collect();
        let rows = Trajectory {
            bones,
            frames: frames.clone(),
            times: times.clone(),
            marks: marks.clone(),
            ..Default::default()
        };
        Ok(Self { rows, weights: chosen.into_iter().map(|at| all[at].1.as_slice()).collect() })
    }

    /// `scope`'s window over these rows.
    pub fn scope<'b>(&'b self, scope: &Scope<'b>) -> Scope<'b> {
        Scope { run: &self.rows, bones: (0..self.weights.len()).collect(), ..scope.clone() }
    }
}

/// Every reading of an expression must lie within `bounds`.
pub(super) fn every(
    scope: &Scope,
    figure: &str,
    bounds: Bounds,
    read: impl Fn(usize, usize) -> Option<f64> + Sync,
) -> Judged {
    let verdict = scope.gauge(figure, Unit::Count, read).every(bounds).or_else(Halt::verdict)?;
    let reworded = |text: String| text.replace(" bone", " expression");
    let plot = verdict.plot.map(|plot| Plot { title: reworded(plot.title), ..plot });
    Ok(Verdict { extent: verdict.extent.map(reworded), detail: reworded(verdict.detail), plot, ..verdict })
}
