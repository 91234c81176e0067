//! An axis that copes with any values: none, all equal, non-finite, or many orders of magnitude apart.

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use std::ops::Range;

/// Larger values are drawn at this size, so that spans stay finite.
const HUGE: f64 = 1e100;
/// How many times the limit a curve must reach before the scale turns logarithmic.
const LOG_RATIO: f64 = 1000.0;

#[derive(Clone, Debug)]
pub(super) struct PlotAxis {
    low: f64,
    high: f64,
    log: bool,
    /// Whether only whole numbers make sense as ticks, as for frames and counts.
    whole: bool,
    /// Turns a value into the label's unit.
    factor: f64,
    label: String,
}

impl PlotAxis {
    /// Spans the finite `values`, with `margin` of that span to spare at each end.
    pub(super) fn spanning(label: &str, values: impl Iterator<Item = f64>, margin: f64) -> Self {
        let (mut low, mut high, mut whole) = (HUGE, -HUGE, true);
        for value in values.filter(|value| value.is_finite()).map(|value| value.clamp(-HUGE, HUGE)) {
            (low, high, whole) = (low.min(value), high.max(value), whole && value.fract() == 0.0);
        }
        if low > high {
            (low, high) = (0.0, 1.0);
        }
        let size = low.abs().max(high.abs());
        if high - low <= (size * 1e-9).max(1.0 / HUGE) {
            let spare = if size > 1.0 / HUGE { size * 0.1 } else { 1.0 };
            (low, high) = (if low == 0.0 { low } else { low - spare }, high + spare);
        }
        let spare = (high - low) * margin;
        let (label, factor) = match label.strip_suffix("(m)") {
            Some(name) if low.abs().max(high.abs()) < 1.0 => (format!("{name}(mm)"), 1e3),
            _ => (label.to_owned(), 1.0),
        };
        Self { low: low - spare, high: high + spare, log: false, whole: whole && high - low >= 1.0, factor, label }
    }

    /// Turns logarithmic if `values` dwarf `limit`, which would otherwise be lost against the axis.
    pub(super) fn keeping_in_view(self, limit: f64, values: impl Iterator<Item = f64> + Clone) -> Self {
        let finite = values.filter(|value| value.is_finite());
        if limit < 1.0 / HUGE || self.high < limit * LOG_RATIO || finite.clone().any(|value| value < 0.0) {
            return self;
        }
        let least = finite.fold(limit, f64::min).max(limit / 100.0);
        let spare = (self.high / least).powf(0.06);
        Self { low: least / spare, high: self.high * spare, log: true, ..self }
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
        if self.log { format!("{}, log scale", self.label) } else { self.label.clone() }
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        let value = value.clamp(self.low, self.high);
        if self.log { (value / self.low).ln() / (self.high / self.low).ln() } else { (value - self.low) / self.span() }
    }

    pub(super) fn ticks(&self, most: usize) -> Vec<f64> {
        let multiples = |low: f64, high: f64, step: f64| {
            ((low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64).map(move |n| n as f64 * step)
        };
        if self.log {
            let (low, high) = (self.low.log10(), self.high.log10());
            return multiples(low, high, ((high - low) / most as f64).ceil()).map(|power| 10f64.powf(power)).collect();
        }
        let least = (self.span() / most as f64).max(if self.whole { 1.0 } else { 0.0 });
        let power = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|&step| step >= least);
        multiples(self.low, self.high, step.unwrap_or(10.0 * power)).collect()
    }

    pub(super) fn tick_label(&self, value: f64) -> String {
        // Eleven digits tell any two ticks apart, and hide the rounding of their arithmetic.
        let value: f64 = format!("{:.10e}", value * self.factor).parse().unwrap_or(value);
        match value.abs() {
            0.0 => "0".into(),
            1e-4..1e6 => value.to_string(),
            _ => format!("{value:e}"),
        }
    }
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
        self.low..self.high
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
    fn a_curve_that_explodes_does_not_hide_its_limit() {
        let values = [0.1, 0.3, 1e12].into_iter();
        let axis = PlotAxis::spanning("link (m)", values.clone(), 0.05).keeping_in_view(0.3, values);
        assert_eq!(axis.label(), "link (m), log scale");
        assert!(axis.share(0.3) - axis.share(0.1) > 0.02);
    }
}
