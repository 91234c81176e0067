//! The three measures of motion from the audit: lag, flutter and drift.

use super::agreement::other_run;
use super::gauge::{Reading, worst_first};
use super::quantity::lag_degrees;
use super::scope::{Halt, Judged, Points, Scope};
use super::spec::{Invariant, options};
use super::{Status, Verdict};
use crate::base::verdict::{Bounds, Unit, amount};
use glam::DVec3;
use std::ops::Range;

options! {
    /// The peak angle, seen from a bone's parent, between where it is and where it would be if rigid.
    Lag {
        /// The peak over all selected bones must reach this.
        min_degrees: Option<f64> = None,
        /// The peak must not pass this.
        max_degrees: Option<f64> = None,
    }
}

impl Invariant for Lag {
    fn judge(&self, scope: &Scope) -> Judged {
        let bounds =
            Bounds { min: self.min_degrees, max: self.max_degrees }.validated(["min_degrees", "max_degrees"])?;
        scope.require_rigid()?;
        if scope.samples().all(|(index, bone)| lag_degrees(scope, index, bone).is_none()) {
            return Err(Halt::no_rows("every selected bone lies on its parent, so it has no angle"));
        }
        scope.gauge("lag", Unit::Degrees, |index, bone| lag_degrees(scope, index, bone)).peak(bounds)
    }
}

options! {
    /// After the motion has stopped, each bone's movement about its mean position is small and dying away.
    NoFlutter {
        /// The RMS distance from the mean must be under this, in metres.
        max_rms: f64 = 0.005,
        /// The RMS of the window's last third over that of its first must be under this.
        max_ratio: f64 = 0.5,
        /// Under this RMS, in metres, the ratio is rounding noise and is not judged.
        floor: f64 = 5e-5,
    }
}

impl NoFlutter {
    /// The fewest frames that give each third a meaning.
    pub const MIN_FRAMES: usize = 9;
    /// A third with no more RMS than this, in metres, is still.
    pub const STILL: f64 = 1e-6;

    /// The ratio, if it is above the noise. A still start with a moving end gives a very large one.
    pub fn ratio(&self, rms: f64, first_third: f64, last_third: f64) -> Option<f64> {
        let wakes = first_third <= Self::STILL && last_third > self.floor;
        (rms > self.floor || wakes).then(|| last_third / first_third.max(Self::STILL))
    }
}

/// One bone's movement about its mean.
struct Flutter {
    bone: usize,
    rms: f64,
    ratio: Option<f64>,
}

impl Invariant for NoFlutter {
    fn judge(&self, scope: &Scope) -> Judged {
        let Range { start, end } = scope.window;
        if end - start < Self::MIN_FRAMES {
            return Err(Halt::no_rows(format!(
                "flutter needs {} frames; the window holds {}",
                Self::MIN_FRAMES,
                end - start
            )));
        }
        let rms_bounds = Bounds::at_most(self.max_rms).validated(["max_rms"; 2])?;
        let means = mean_positions(scope);
        let offset = |index, bone| scope.position(index, bone).distance(means[bone]);
        let rms = |bone, frames: Range<usize>| {
            (frames.clone().map(|index| offset(index, bone).powi(2)).sum::<f64>() / frames.len() as f64).sqrt()
        };
        let third = (end - start) / 3;
        let measure = |&bone: &usize| {
            let whole = rms(bone, start..end);
            Flutter {
                bone,
                rms: whole,
                ratio: self.ratio(whole, rms(bone, start..start + third), rms(bone, end - third..end)),
            }
        };
        let mut flutters: Vec<Flutter> = scope.bones.iter().map(measure).collect();
        let passes =
            |flutter: &Flutter| flutter.rms < self.max_rms && flutter.ratio.is_none_or(|ratio| ratio < self.max_ratio);
        flutters.sort_by(|a, b| passes(a).cmp(&passes(b)).then(b.rms.total_cmp(&a.rms)));

        let gauge = scope.gauge("distance from the mean", Unit::Length, |index, bone| Some(offset(index, bone)));
        let (worst, span) = (&flutters[0], scope.span());
        let index = gauge.index_of_highest(worst.bone);
        let readings: Vec<_> =
            flutters.iter().map(|flutter| Reading { value: flutter.rms, index, bone: flutter.bone }).collect();
        let verdict = match worst.ratio.filter(|_| !passes(worst) && worst.rms < self.max_rms) {
            None => scope.verdict(&readings, Unit::Length, rms_bounds, |bone, rms| {
                format!("{bone} moves {rms} RMS over {span}")
            }),
            Some(value) => {
                let rms = amount(worst.rms, "m");
                scope.verdict(&[Reading { value, ..readings[0] }], Unit::Count, Bounds::at_most(self.max_ratio), |bone, ratio| {
                    format!("{bone} moves {rms} RMS over {span}, {ratio} times as much in the last third as in the first")
                })
            }
        };
        let failing = flutters.iter().filter(|flutter| !passes(flutter)).count();
        let verdict = Verdict {
            status: if failing == 0 { Status::Pass } else { Status::Fail },
            extent: (failing > 0).then(|| format!("{failing} of {} bones", flutters.len())),
            plot: Some(gauge.plot(&readings, rms_bounds)),
            ..verdict
        };
        Ok(verdict.with_figure("rms", worst.rms).with_figure("ratio", worst.ratio.unwrap_or(f64::NAN)))
    }
}

/// Each selected bone's mean position over the window, by row.
fn mean_positions(scope: &Scope) -> Vec<DVec3> {
    let mut sums = vec![DVec3::ZERO; scope.run.bones.len()];
    for (index, bone) in scope.samples() {
        sums[bone] += scope.position(index, bone);
    }
    sums.into_iter().map(|sum| sum / scope.window.len() as f64).collect()
}

options! {
    /// How far each bone's mean position lies from its mean in another run.
    Drift {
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
    const REFERENCE: Option<&'static str> = Some("from");

    fn judge(&self, scope: &Scope) -> Judged {
        let bounds = Bounds { min: self.min, max: self.max }.validated(["min", "max"])?;
        let direction =
            |along: DVec3| along.try_normalize().ok_or_else(|| Halt::mistake("along", "it has no direction"));
        let along = self.along.map(direction).transpose()?;
        let scope = &scope.on(self.on)?;
        let (other, twins) = other_run(scope, "from", false)?;
        let other =
            Scope { window: scope.selection.window(&other.run.frames, &other.run.times)?, ..other }.on(self.on)?;
        other.require_finite()?;
        other.require_frames()?;
        other.require_whole_run()?;
        let (means, other_means) = (mean_positions(scope), mean_positions(&other));
        let shift = |position: DVec3, bone: usize| {
            let shift = position - other_means[twins[bone]?];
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
}
