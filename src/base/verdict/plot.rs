//! A plot as data. The report draws it.

/// Curves on common axes. Values may be non-finite: failing runs are the ones most worth plotting.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plot {
    /// What it shows.
    pub title: String,
    /// With its unit, such as `time (s)`.
    pub x_label: String,
    /// With its unit, such as `lag (deg)`.
    pub y_label: String,
    /// The curves, the most telling first.
    pub series: Vec<Series>,
    /// Drawn under the curves: a heat map, spectrogram or shaded mesh.
    pub backdrop: Option<Drawing>,
    /// Limits, the worst point, the judged window and events.
    pub annotations: Vec<Annotation>,
}

/// How values are spaced along an axis.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum AxisScale {
    #[default]
    Linear,
    Log,
    /// These rising values, of which there are at least two, lie one apart and are the ticks.
    Steps(Vec<f64>),
}

impl AxisScale {
    /// Where `value` lies, in a measure that is even along the axis.
    pub fn position(&self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            Self::Log if value <= 0.0 => f64::NEG_INFINITY,
            Self::Log => libm::log10(value),
            Self::Steps(steps) => {
                let below = steps.partition_point(|&step| step <= value).clamp(1, steps.len() - 1) - 1;
                below as f64 + (value - steps[below]) / (steps[below + 1] - steps[below])
            }
        }
    }

    /// The value that lies at `position`.
    pub fn value(&self, position: f64) -> f64 {
        match self {
            Self::Linear => position,
            Self::Log => libm::pow(10.0, position),
            Self::Steps(steps) => {
                let below = (position as usize).min(steps.len() - 2);
                steps[below] + (steps[below + 1] - steps[below]) * (position - below as f64)
            }
        }
    }
}

/// One curve.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    /// For the legend; empty for none.
    pub label: String,
    /// `(x, y)` pairs. A non-finite one breaks the line.
    pub points: Vec<(f64, f64)>,
    /// Whether they are drawn as dots rather than joined.
    pub dots: bool,
}

impl Series {
    /// A longer curve is thinned to about this many points, as no plot is wider in pixels.
    pub const MAX_POINTS: usize = 1200;

    /// A line through `points`. A long one keeps the lowest, the highest and the first gap of each stretch.
    pub fn thinned(label: &str, points: impl ExactSizeIterator<Item = (f64, f64)>) -> Self {
        let stride = if points.len() <= Self::MAX_POINTS { 1 } else { points.len().div_ceil(Self::MAX_POINTS / 2) };
        let (mut points, mut kept) = (points.enumerate().peekable(), Vec::new());
        while points.peek().is_some() {
            let (mut low, mut high, mut gap) = (None, None, None);
            for point @ (_, (_, y)) in points.by_ref().take(stride) {
                if !y.is_finite() {
                    gap = gap.or(Some(point));
                    continue;
                }
                low = low.filter(|&(_, (_, low))| low <= y).or(Some(point));
                high = high.filter(|&(_, (_, high))| high >= y).or(Some(point));
            }
            kept.extend([low, high, gap].into_iter().flatten());
        }
        kept.sort_by_key(|&(order, _)| order);
        kept.dedup_by_key(|&mut (order, _)| order);
        Self { label: label.into(), points: kept.into_iter().map(|(_, point)| point).collect(), dots: false }
    }
}

/// Something marked on a plot.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are coordinates and labels")]
pub enum Annotation {
    /// A horizontal line.
    Limit { y: f64, label: String },
    /// The worst point.
    Worst { x: f64, y: f64, label: String },
    /// The span that was judged.
    Window { from: f64, to: f64 },
    /// A vertical line.
    Event { x: f64, label: String },
}

/// An area drawing under a plot's curves.
#[derive(Clone, Debug, PartialEq)]
pub enum Drawing {
    /// A heat map.
    Grid(Grid),
    /// Triangles, back to front, each with a brightness from 0 to 1. The axes get equal scales.
    Triangles(Vec<([(f64, f64); 3], f64)>),
}

/// Values on a regular grid.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    /// What the colour stands for, with its unit.
    pub label: String,
    /// The outer edges along x.
    pub x: (f64, f64),
    /// The outer edges along y.
    pub y: (f64, f64),
    /// Cells along x.
    pub columns: usize,
    /// Row by row from the lowest y. A non-finite cell is left blank.
    pub values: Vec<f64>,
}
