//! What most checks share: a figure for each sample, the worst of them, and its verdict and plot.

use super::scope::{Halt, Judged, Scope};
use crate::base::verdict::{Annotation, Plot, Series, Verdict};
use crate::base::verdict::{Bounds, Unit, amount};

/// More curves than this hide each other.
const MAX_CURVES: usize = 6;
/// More event lines than this hide the curves.
const MAX_EVENT_LINES: usize = 20;

/// A figure, and the sample that it belongs to.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub value: f64,
    pub index: usize,
    pub bone: usize,
}

/// Gives, for a bone on one frame, a number that rises with its figure and is never NaN. It is told the bone's highest
/// so far, or NaN, and may leave out a sample that it can tell to be lower.
pub trait Order: Fn(usize, f64) -> Option<f64> {}

impl<F: Fn(usize, f64) -> Option<f64>> Order for F {}

/// A named figure for each `(index, bone)`; `None` where the sample has none.
pub struct Gauge<'a, F> {
    scope: &'a Scope<'a>,
    figure: &'a str,
    unit: Unit,
    read: F,
}

impl<'a> Scope<'a> {
    pub fn gauge<F: Fn(usize, usize) -> Option<f64> + Sync>(
        &'a self,
        figure: &'a str,
        unit: Unit,
        read: F,
    ) -> Gauge<'a, F> {
        Gauge { scope: self, figure, unit, read }
    }

    /// The first few `bones` over the whole run, with the window and the events marked.
    pub fn plot(&self, figure: &str, unit: Unit, bones: &[usize], read: impl Fn(usize, usize) -> Option<f64>) -> Plot {
        let times = &self.run.times;
        let curve = |&bone: &usize| {
            let point = |index: usize| Some((times[index], read(index, bone)?));
            Series::thinned(self.label(bone), (0..times.len()).filter_map(point).collect::<Vec<_>>().into_iter())
        };
        let events = self.run.marks.iter().take(MAX_EVENT_LINES).filter_map(|mark| {
            Some(Annotation::Event { x: times[self.run.frame_index(mark.frame)?], label: mark.label.clone() })
        });
        let window = (!self.window.is_empty() && self.window.len() < times.len())
            .then(|| Annotation::Window { from: times[self.window.start], to: times[self.window.end - 1] });
        let of_many = if bones.len() > MAX_CURVES {
            format!(": the top {MAX_CURVES} of {} bones", bones.len())
        } else {
            String::new()
        };
        Plot {
            title: format!("{figure}{of_many}"),
            x_label: "time (s)".into(),
            y_label: unit.axis(figure),
            series: bones.iter().take(MAX_CURVES).map(curve).collect(),
            backdrop: None,
            annotations: window.into_iter().chain(events).collect(),
        }
    }

    /// The verdict on the first of `readings`, which has one for each bone. `finding` is given its label and amount.
    pub fn verdict(
        &self,
        readings: &[Reading],
        unit: Unit,
        bounds: Bounds,
        finding: impl Fn(&str, &str) -> String,
    ) -> Verdict {
        let Reading { value, index, bone } = readings[0];
        let verdict = bounds.verdict(value, unit.symbol(), &finding(self.label(bone), &amount(value, unit.symbol())));
        let failing = readings.iter().filter(|reading| !bounds.admit(reading.value)).count();
        Verdict {
            bone: Some(self.label(bone).into()),
            frame: Some(self.run.frames[index]),
            extent: verdict.status.fails().then(|| format!("{failing} of {} bones", readings.len())),
            ..verdict
        }
    }
}

/// Puts the reading that is furthest outside `bounds`, or nearest to them, first.
pub(super) fn worst_first(readings: &mut [Reading], bounds: Bounds) {
    readings.sort_by(|a, b| bounds.excess(b.value).total_cmp(&bounds.excess(a.value)));
}

impl<F: Fn(usize, usize) -> Option<f64> + Sync> Gauge<'_, F> {
    /// For each bone that has any, its earliest reading of the highest `rank`; the highest first.
    pub fn extremes(&self, rank: impl Fn(f64) -> f64 + Sync) -> Vec<Reading> {
        let rank = &|value: f64| if value.is_finite() { rank(value) } else { f64::INFINITY };
        self.highest(|index| move |bone, _| (self.read)(index, bone).map(rank))
    }

    /// The same by an order, which `on_frame` gives for each frame.
    fn highest<O: Order>(&self, on_frame: impl Fn(usize) -> O + Sync) -> Vec<Reading> {
        let beats = |new: f64, old: f64| new > old || old.is_nan();
        let parts = self.scope.in_parts(|part| {
            let mut tops = vec![(f64::NAN, 0); part.bones.len()];
            for index in part.window.clone() {
                let order = on_frame(index);
                for (top, &bone) in tops.iter_mut().zip(&part.bones) {
                    if let Some(order) = order(bone, top.0).filter(|&order| beats(order, top.0)) {
                        *top = (order, index);
                    }
                }
            }
            tops
        });
        let top = |(at, &bone): (usize, &usize)| {
            let tops = parts.iter().map(|tops| tops[at]).filter(|top| !top.0.is_nan());
            let (order, index) = tops.reduce(|top, later| if beats(later.0, top.0) { later } else { top })?;
            Some((order, Reading { value: (self.read)(index, bone).unwrap_or(f64::NAN), index, bone }))
        };
        let mut tops: Vec<_> = self.scope.bones.iter().enumerate().filter_map(top).collect();
        tops.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1.index, a.1.bone).cmp(&(b.1.index, b.1.bone))));
        tops.into_iter().map(|(_, reading)| reading).collect()
    }

    /// How many frames have a reading outside `bounds`.
    pub fn frames_outside(&self, bounds: Bounds) -> usize {
        let outside = |index, bone| (self.read)(index, bone).is_some_and(|value| !bounds.admit(value));
        self.scope.window.clone().filter(|&index| self.scope.bones.iter().any(|&bone| outside(index, bone))).count()
    }

    /// Every reading must lie within `bounds`.
    pub fn every(&self, bounds: Bounds) -> Judged {
        let bounds = bounds.validated(["min", "max"])?;
        // With one bound, ranking by the value itself keeps figures apart that are tiny beside the bound.
        let worst = match (bounds.min, bounds.max) {
            (None, _) => self.extremes(|value| value),
            (_, None) => self.extremes(|value| -value),
            _ => self.extremes(|value| bounds.excess(value)),
        };
        self.every_of(&worst, bounds)
    }

    fn every_of(&self, worst: &[Reading], bounds: Bounds) -> Judged {
        let mut verdict = self.conclude(worst, bounds, "")?;
        if let Some(extent) = &mut verdict.extent {
            *extent += &format!(", on {} of {} frames", self.frames_outside(bounds), self.scope.window.len());
        }
        Ok(verdict)
    }

    /// The highest reading must lie within `bounds`.
    pub fn peak(&self, bounds: Bounds) -> Judged {
        self.conclude(&self.extremes(|value| value), bounds, "peak ")
    }

    /// As [`Self::peak`], by an order for each frame that is cheaper than the figure.
    pub fn peak_by<O: Order>(&self, bounds: Bounds, on_frame: impl Fn(usize) -> O + Sync) -> Judged {
        self.conclude(&self.highest(on_frame), bounds, "peak ")
    }

    /// As [`Self::every`] with an upper bound alone, by such an order.
    pub fn at_most_by<O: Order>(&self, most: f64, on_frame: impl Fn(usize) -> O + Sync) -> Judged {
        self.every_of(&self.highest(on_frame), Bounds::at_most(most).validated(["min", "max"])?)
    }

    fn conclude(&self, readings: &[Reading], bounds: Bounds, which: &str) -> Judged {
        let (scope, figure) = (self.scope, self.figure);
        let Some(worst) = readings.first() else {
            return Err(Halt::not_exercised(format!("no selected bone has any {figure} in {}", scope.span())));
        };
        let frame = scope.run.frames[worst.index];
        let finding = |bone: &str, value: &str| format!("the {which}{figure} of {bone} is {value} on frame {frame}");
        Ok(Verdict { plot: Some(self.plot(readings, bounds)), ..scope.verdict(readings, self.unit, bounds, finding) })
    }

    /// The curves of the bones of `readings`, with `bounds` drawn and the first reading's sample marked.
    pub fn plot(&self, readings: &[Reading], bounds: Bounds) -> Plot {
        let (scope, unit) = (self.scope, self.unit);
        let bones: Vec<usize> = readings.iter().map(|reading| reading.bone).collect();
        let mut plot = scope.plot(self.figure, unit, &bones, &self.read);
        plot.annotations.extend(bounds.lines(unit.symbol()));
        plot.annotations.extend(readings.first().and_then(|&Reading { index, bone, .. }| {
            let label = format!("{}, frame {}", scope.label(bone), scope.run.frames[index]);
            Some(Annotation::Worst { x: scope.run.times[index], y: (self.read)(index, bone)?, label })
        }));
        plot
    }

    /// The position in the window of `bone`'s highest reading.
    pub fn index_of_highest(&self, bone: usize) -> usize {
        let value = |index| (self.read)(index, bone).unwrap_or(f64::NEG_INFINITY);
        let window = self.scope.window.clone();
        window.rev().max_by(|&a, &b| value(a).total_cmp(&value(b))).unwrap_or_default()
    }
}
