use crate::checks::comparison::mean_positions;
use crate::checks::folding::{admits, admits_near, both, root, squares_around};
use crate::checks::prelude::*;
use crate::sim::solver::folds::FlutterFold;
use std::ops::Range;

options! {
    /// After the motion has stopped, each bone's movement about its mean position is small and dying away.
    released NoFlutter {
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
    /// The share by which a kernel's sum over many frames may be off.
    const SUM_SLACK: f64 = 1e-3;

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
    fn judges_a_window(&self, _: &Verdict) -> bool {
        true
    }

    fn named_figures(&self) -> Option<NamedFigures> {
        Some(NamedFigures { names: ["largest_rms", "largest_ratio"], column: "ratio", limit: self.max_rms })
    }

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
        let largest = |figure: fn(&Flutter) -> Option<f64>| flutters.iter().filter_map(figure).fold(f64::NAN, f64::max);
        let verdict = verdict.with_figure("rms", worst.rms).with_figure("ratio", worst.ratio.unwrap_or(f64::NAN));
        Ok(verdict
            .with_figure("largest_rms", largest(|it| Some(it.rms)))
            .with_figure("largest_ratio", largest(|it| it.ratio)))
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        let ([low_floor, high_floor, _], frames) = (squares_around(self.floor, Self::SUM_SLACK), kernel.window.len());
        for row in kernel.rows().filter(|_| frames >= Self::MIN_FRAMES)? {
            kernel.add(row, Fold::Flutter, [low_floor, high_floor, 1.0 / (frames / 3) as f64]);
        }
        let (max_rms, max_ratio, slack) = (self.max_rms, self.max_ratio, Self::SUM_SLACK);
        Some(Box::new(move |words, _| {
            let FlutterFold { mean_square, most_ratio_squared, least_ratio_squared } = words.into();
            let (rms, most, least) = (root(mean_square?), most_ratio_squared.map(root), least_ratio_squared.map(root));
            let small = admits_near(Bounds::at_most(max_rms), rms, slack * max_rms);
            let (low, high) = (least.unwrap_or(0.0) * (1.0 - slack), most.unwrap_or(0.0) * (1.0 + slack));
            let passes = both(small, admits(Bounds::at_most(max_ratio), low, high))?;
            (most == least).then(|| WorldVerdict::passing_if(passes, [Some(rms), most]))
        }))
    }
}
