//! An axis that copes with any values: none, all equal, non-finite, or many orders of magnitude apart.

use crate::base::verdict::{AxisScale, amount};
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use std::ops::Range;

/// Larger values are drawn at this size, so that spans stay finite.
const HUGE: f64 = 1e100;
/// How many times the limit a curve must reach before the scale turns logarithmic.
const LOG_RATIO: f64 = 1000.0;
/// How many times its median a heat map must reach before its colours do.
const COLOUR_LOG_RATIO: f64 = 20.0;

#[derive(Clone, Debug)]
pub(super) struct PlotAxis {
    pub scale: AxisScale,
    /// Its ends, as positions on the scale.
    pub low: f64,
    pub high: f64,
    /// With the unit of its values.
    pub name: String,
    /// Whether only whole numbers make sense as ticks, as for frames and counts.
    whole: bool,
    /// Whether its values are metres, and small enough to be shown as millimetres.
    in_millimetres: bool,
}

impl PlotAxis {
    /// Spans the finite `values`, with `margin` of that span to spare at each end.
    pub(super) fn spanning(name: &str, values: impl Iterator<Item = f64>, margin: f64) -> Self {
        Self::on(AxisScale::Linear, name, values, margin)
    }

    /// As [`PlotAxis::spanning`], on any scale.
    pub(super) fn on(scale: AxisScale, name: &str, values: impl Iterator<Item = f64>, margin: f64) -> Self {
        let (mut low, mut high, mut whole) = (HUGE, -HUGE, scale == AxisScale::Linear);
        let positions = values.map(|value| scale.position(value)).filter(|position| position.is_finite());
        for at in positions.map(|position| position.clamp(-HUGE, HUGE)) {
            (low, high, whole) = (low.min(at), high.max(at), whole && at.fract() == 0.0);
        }
        if low > high {
            (low, high) = (0.0, 1.0);
        }
        let size = low.abs().max(high.abs());
        if high - low <= (size * 1e-9).max(1.0 / HUGE) {
            let spare = if size > 1.0 / HUGE { size * 0.1 } else { 1.0 };
            (low, high) = (if low == 0.0 { low } else { low - spare }, high + spare);
        }
        let (spare, whole) = ((high - low) * margin, whole && high - low >= 1.0);
        let in_millimetres = name.ends_with("(m)") && scale.value(low).abs().max(scale.value(high).abs()) < 1.0;
        Self { scale, low: low - spare, high: high + spare, name: name.into(), whole, in_millimetres }
    }

    /// A linear axis turns logarithmic if `values` dwarf `limit`, which would otherwise be lost against it.
    pub(super) fn keeping_in_view(self, limit: f64, values: impl Iterator<Item = f64> + Clone) -> Self {
        let finite = values.filter(|value| value.is_finite());
        if limit < 1.0 / HUGE || self.high < limit * LOG_RATIO || finite.clone().any(|value| value < 0.0) {
            return self;
        }
        self.logarithmic(finite.fold(limit, f64::min).max(limit / 100.0), 0.06)
    }

    /// A linear scale of colours turns logarithmic if a few `values` would leave the rest all of one colour.
    pub(super) fn telling_apart(self, values: &[f64]) -> Self {
        let mut positive: Vec<f64> = values.iter().copied().filter(|&value| value > 1.0 / HUGE).collect();
        positive.sort_by(f64::total_cmp);
        match positive.get(positive.len() / 2) {
            Some(&median) if self.low >= 0.0 && self.high > median * COLOUR_LOG_RATIO => {
                self.logarithmic(positive[0].max(median / 100.0), 0.0)
            }
            _ => self,
        }
    }

    fn logarithmic(self, least: f64, margin: f64) -> Self {
        let (low, high) = (least.log10(), self.high.log10());
        let spare = (high - low) * margin;
        Self { scale: AxisScale::Log, low: low - spare, high: high + spare, whole: false, ..self }
    }

    /// Grows about its middle to `span`.
    pub(super) fn widened_to(self, span: f64) -> Self {
        let middle = (self.low + self.high) / 2.0;
        Self { low: middle - span / 2.0, high: middle + span / 2.0, ..self }
    }

    pub(super) fn span(&self) -> f64 {
        self.high - self.low
    }

    pub(super) fn label(&self) -> String {
        let quantity = self.name.strip_suffix("(m)").filter(|_| self.in_millimetres);
        let label = quantity.map_or_else(|| self.name.clone(), |quantity| format!("{quantity}(mm)"));
        if self.scale == AxisScale::Log { label + ", log scale" } else { label }
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        (self.scale.position(value).clamp(self.low, self.high) - self.low) / self.span()
    }

    /// The value that is drawn `share` of the way between two others.
    pub(super) fn between(&self, (from, to): (f64, f64), share: f64) -> f64 {
        let [from, to] = [from, to].map(|value| self.scale.position(value));
        self.scale.value(from + (to - from) * share)
    }

    pub(super) fn ticks(&self, most: usize) -> Vec<f64> {
        let range = self.range();
        match &self.scale {
            AxisScale::Linear => round_values(range, most, self.whole),
            AxisScale::Steps(steps) => steps.iter().copied().step_by(steps.len().div_ceil(most * 3 / 2)).collect(),
            AxisScale::Log if self.span() > most as f64 / 3.0 => {
                let powers = multiples(self.low..self.high, (self.span() / most as f64).ceil());
                powers.map(|power| 10f64.powf(power)).collect()
            }
            AxisScale::Log if self.span() > 0.7 => {
                let powers = multiples(self.low - 1.0..self.high, 1.0).map(|power| 10f64.powf(power));
                let ticks = powers.flat_map(|power| [power, 2.0 * power, 5.0 * power]);
                ticks.filter(|tick| (self.low - 1e-9..self.high + 1e-9).contains(&tick.log10())).collect()
            }
            AxisScale::Log => round_values(range, most.div_ceil(2).max(4), false),
        }
    }

    pub(super) fn tick_label(&self, value: f64) -> String {
        let value = if self.in_millimetres { value * 1e3 } else { value };
        if matches!(self.scale, AxisScale::Steps(_)) {
            return amount(value, "");
        }
        // Eleven digits tell any two ticks apart, and hide the rounding of their arithmetic.
        let value: f64 = format!("{value:.10e}").parse().unwrap_or(value);
        match value.abs() {
            0.0 => "0".into(),
            1e-4..1e6 => value.to_string(),
            _ => format!("{value:e}"),
        }
    }
}

fn multiples(Range { start, end }: Range<f64>, step: f64) -> impl Iterator<Item = f64> {
    ((start / step - 1e-9).ceil() as i64..=(end / step + 1e-9).floor() as i64).map(move |n| n as f64 * step)
}

/// At most about `most` evenly spaced values, whose step is 1, 2 or 5 times a power of ten.
fn round_values(range: Range<f64>, most: usize, whole: bool) -> Vec<f64> {
    let least = ((range.end - range.start) / most as f64).max(if whole { 1.0 } else { 0.0 });
    let power = 10f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|&step| step >= least);
    multiples(range, step.unwrap_or(10.0 * power)).collect()
}

impl Ranged for PlotAxis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (f64::from(to - from) * self.share(*value)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks(hint.max_num_points().max(1)) }
    }

    fn range(&self) -> Range<f64> {
        self.scale.value(self.low)..self.scale.value(self.high)
    }
}

impl ValueFormatter<f64> for PlotAxis {
    fn format_ext(&self, value: &f64) -> String {
        self.tick_label(*value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &PlotAxis) -> Vec<String> {
        axis.ticks(5).into_iter().map(|tick| axis.tick_label(tick)).collect()
    }

    #[test]
    fn small_lengths_are_in_millimetres() {
        let axis = PlotAxis::spanning("depth (m)", [0.0, 0.003, f64::NAN].into_iter(), 0.0);
        assert_eq!(axis.label(), "depth (mm)");
        assert_eq!(labels(&axis), ["0", "1", "2", "3"]);
    }

    #[test]
    fn a_log_axis_and_uneven_steps_have_ticks_in_real_units() {
        let log = PlotAxis::on(AxisScale::Log, "radius (m)", [0.01, 0.2].into_iter(), 0.0);
        assert_eq!(
            (log.label().as_str(), labels(&log).join(" ").as_str()),
            ("radius (mm), log scale", "10 20 50 100 200")
        );
        let scale = AxisScale::Steps(vec![1.0, 2.0, 6.6, 12.0]);
        let steps = PlotAxis::on(scale.clone(), "speed", [-0.5, 3.5].map(|edge| scale.value(edge)).into_iter(), 0.0);
        assert_eq!(labels(&steps), ["1", "2", "6.6", "12"]);
        assert!((steps.share(6.6) - 0.625).abs() < 1e-12);
    }

    #[test]
    fn one_huge_cell_does_not_leave_the_others_of_one_colour() {
        let values = [1.0, 2.0, 3.0, 4.0, 1e4];
        let colours = PlotAxis::spanning("lag", values.into_iter(), 0.0).telling_apart(&values);
        assert!(colours.share(4.0) - colours.share(1.0) > 0.1);
    }

    #[test]
    fn a_curve_that_explodes_does_not_hide_its_limit() {
        let values = [0.1, 0.3, 1e12].into_iter();
        let axis = PlotAxis::spanning("link (m)", values.clone(), 0.05).keeping_in_view(0.3, values);
        assert_eq!(axis.label(), "link (m), log scale");
        assert!(axis.share(0.3) - axis.share(0.1) > 0.02);
    }
}
