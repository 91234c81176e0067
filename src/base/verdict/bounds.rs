//! A figure against its bounds, and the checks on figures that a script worked out itself.

use super::{Annotation, NOT_FINITE, Plot, Series, Status, Verdict};
use crate::base::error::{Error, Result};
use serde::{Deserialize, Serialize};

/// What a figure is measured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Length,
    Speed,
    Degrees,
    Seconds,
    Count,
}

impl Unit {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Length => "m",
            Self::Speed => "m/s",
            Self::Degrees => "deg",
            Self::Seconds => "s",
            Self::Count => "",
        }
    }

    pub fn axis(self, figure: &str) -> String {
        match self {
            Self::Count => figure.into(),
            _ => format!("{figure} ({})", self.symbol()),
        }
    }
}

/// A figure for a sentence: four significant digits and its unit, with lengths under a metre in millimetres.
pub fn amount(value: f64, unit: &str) -> String {
    let (value, unit) = if unit == "m" && value.abs() < 1.0 { (value * 1000.0, "mm") } else { (value, unit) };
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    let number = match value.abs() {
        size if size != 0.0 && !(1e-4..1e12).contains(&size) => format!("{rounded:e}"),
        1000.0.. => format!("{value:.0}"),
        _ => format!("{}", rounded + 0.0),
    };
    if unit.is_empty() { number } else { format!("{number} {unit}") }
}

/// Inclusive bounds on a figure. At least one is needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bounds {
    /// The least that passes.
    pub min: Option<f64>,
    /// The most that passes.
    pub max: Option<f64>,
}

impl Bounds {
    /// No more than `max`.
    pub fn at_most(max: f64) -> Self {
        Self { min: None, max: Some(max) }
    }

    /// No less than `min`.
    pub fn at_least(min: f64) -> Self {
        Self { min: Some(min), max: None }
    }

    /// Refuses bounds that every figure, or none, would pass. `keys` names them in the message.
    pub fn validated(self, keys: [&str; 2]) -> Result<Self> {
        let [low, high] = keys;
        match (self.min, self.max) {
            (min, max) if [min, max].iter().flatten().any(|bound| bound.is_nan()) => {
                Err(Error::input("limit", "it is not a number"))
            }
            (min, max) if ![min, max].iter().flatten().any(|bound| bound.is_finite()) => {
                Err(Error::input("limit", format!("give a finite `{low}` or `{high}`, or the check cannot fail")))
            }
            (Some(min), Some(max)) if min > max => Err(Error::input("limit", format!("`{low}` is above `{high}`"))),
            _ => Ok(self),
        }
    }

    /// How far `value` lies outside; negative inside, and infinite if it is not finite.
    pub(crate) fn excess(self, value: f64) -> f64 {
        let under = self.min.map_or(f64::NEG_INFINITY, |min| min - value);
        let over = self.max.map_or(f64::NEG_INFINITY, |max| value - max);
        if value.is_finite() && !under.is_nan() && !over.is_nan() { under.max(over) } else { f64::INFINITY }
    }

    /// Whether `value` passes. One that is not finite never does.
    pub fn admit(self, value: f64) -> bool {
        self.excess(value) <= 0.0
    }

    /// Why no value of `figure` could break them, if it always lies within `range`.
    pub(crate) fn idle_for(self, figure: &str, [least, most]: [f64; 2]) -> Option<String> {
        let admits_all = self.min.is_none_or(|min| min <= least) && self.max.is_none_or(|max| max >= most);
        let range =
            if most.is_finite() { format!("lies from {least} to {most}") } else { format!("is at least {least}") };
        admits_all.then(|| format!("the {figure} always {range}, so nothing could break the limit"))
    }

    /// The verdict on `value`, whose sentence is `finding` followed by these bounds.
    pub(crate) fn verdict(self, value: f64, unit: &str, finding: &str) -> Verdict {
        let bounds = match (self.min.map(|min| amount(min, unit)), self.max.map(|max| amount(max, unit))) {
            (Some(min), Some(max)) => format!("it must lie between {min} and {max}"),
            (Some(min), None) => format!("it must be at least {min}"),
            (None, max) => format!("the limit is {}", max.unwrap_or_default()),
        };
        let limit_is_minimum = self.min.is_some_and(|min| self.max.is_none_or(|max| value - min < max - value));
        let status = if self.admit(value) { Status::Pass } else { Status::Fail };
        Verdict {
            measured: Some(value).filter(|value| value.is_finite()),
            limit: if limit_is_minimum { self.min } else { self.max }.filter(|limit| limit.is_finite()),
            limit_is_minimum,
            unit: unit.into(),
            figures: value.is_nan().then(|| (NOT_FINITE.into(), 1.0)).into_iter().collect(),
            ..Verdict::new("", status, format!("{finding}; {bounds}"))
        }
    }

    /// A line for each bound.
    pub fn lines(self, unit: &str) -> impl Iterator<Item = Annotation> {
        let line = |side, bound: Option<f64>| {
            let bound = bound.filter(|bound| bound.is_finite())?;
            Some(Annotation::Limit { y: bound, label: format!("{side} {}", amount(bound, unit)) })
        };
        [line("min", self.min), line("max", self.max)].into_iter().flatten()
    }

    /// Judges one figure called `name`, as `check.that` does.
    pub fn judge(self, kind: &str, name: &str, value: f64, unit: &str) -> Verdict {
        let verdict = self.verdict(value, unit, &format!("the value is {}", amount(value, unit)));
        let worst = Annotation::Worst { x: 0.0, y: value, label: amount(value, unit) };
        let plot = Plot {
            title: name.into(),
            y_label: if unit.is_empty() { "value".into() } else { format!("value ({unit})") },
            series: vec![Series { label: String::new(), points: vec![(0.0, value)], dots: true }],
            annotations: self.lines(unit).chain([worst]).collect(),
            ..Plot::default()
        };
        Verdict { name: name.into(), kind: kind.into(), plot: Some(plot), ..verdict }
    }
}

/// Which way a response must go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// Up as the parameter goes up.
    Rising,
    /// Down as the parameter goes up.
    Falling,
}

/// A response that must go strictly one way as a parameter rises.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Monotonic {
    /// The parameter's values, in any order.
    pub x: Vec<f64>,
    /// The response to each.
    pub y: Vec<f64>,
    /// Which way it must go.
    pub direction: Direction,
    /// Each step must go further than this.
    #[serde(default)]
    pub min_step: f64,
}

impl Monotonic {
    /// Judges the response called `name` by its smallest step.
    pub fn judge(&self, name: &str) -> Result<Verdict> {
        if self.x.len() != self.y.len() {
            return Err(Error::input("y", format!("{} values for the {} of `x`", self.y.len(), self.x.len())));
        }
        let mut points: Vec<(f64, f64)> = self.x.iter().copied().zip(self.y.iter().copied()).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let is_spread = points.windows(2).all(|pair| pair[0].0 < pair[1].0);
        let (sign, goes) = if self.direction == Direction::Rising { (1.0, "rises") } else { (-1.0, "falls") };
        let bounds = Bounds::at_least(self.min_step);
        let steps = points.windows(2).map(|pair| (sign * (pair[1].1 - pair[0].1), pair[0].0, pair[1]));
        let mut verdict = Verdict::new("", Status::NotExercised, "fewer than two values have no direction");
        if let Some((step, from, (x, y))) = steps.max_by(|a, b| bounds.excess(a.0).total_cmp(&bounds.excess(b.0))) {
            let [by, least] = [step, self.min_step].map(|figure| amount(figure, ""));
            verdict = bounds.verdict(step, "", "").failing_if(step == self.min_step);
            verdict.detail = format!("from {from} to {x} it {goes} by {by}; each step must be more than {least}");
            verdict.plot = Some(Plot {
                title: name.into(),
                x_label: "parameter".into(),
                y_label: "response".into(),
                series: vec![Series { points, ..Series::default() }],
                annotations: vec![Annotation::Worst { x, y, label: format!("{goes} by {by}") }],
                backdrop: None,
            });
        }
        let verdict = verdict.exercised_if(is_spread, || "two responses have the same `x`, and so no order".into());
        Ok(Verdict { name: name.into(), kind: "monotonic".into(), ..verdict })
    }
}
