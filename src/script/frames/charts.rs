//! `lab.plot` of columns and lists.

use super::columns::{self, names};
use super::cost::spend;
use crate::base::dataframe::{CellValue, DataColumn, Dataframe, Statistic, amplitudes};
use crate::base::verdict::{Drawing, Grid, Plot, Series};
use crate::script::arg::{Arg, Options};
use mlua::Result;

/// The most points that are kept of a scatter plot, a path or a phase plot.
const MAX_POINTS: usize = 20_000;
/// The most cells along either side of a heat map, and bars in a histogram.
const MAX_BINS: usize = 1_000;
const USUAL_BINS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
enum ChartKind {
    Line,
    Scatter,
    Path,
    Phase,
    Histogram,
    Spectrum,
    Heat,
}

const KINDS: [(&str, ChartKind); 7] = [
    ("line", ChartKind::Line),
    ("scatter", ChartKind::Scatter),
    ("path", ChartKind::Path),
    ("phase", ChartKind::Phase),
    ("histogram", ChartKind::Histogram),
    ("spectrum", ChartKind::Spectrum),
    ("heat", ChartKind::Heat),
];

/// The rows of one curve.
struct Trace {
    label: String,
    x: Vec<f64>,
    y: Vec<f64>,
}

/// The plot that `options` describe. Names in it are columns of `frame`.
pub(in crate::script) fn chart(frame: &Dataframe, options: &Arg) -> Result<Plot> {
    options.options(|keys| {
        let kind = keys.choice("kind", ChartKind::Line, &KINDS)?;
        let y =
            axis(frame, keys, ["y", "y_label", "y_unit"])?.ok_or_else(|| keys.error("give `y`: a column or a list"))?;
        let x = match (axis(frame, keys, ["x", "x_label", "x_unit"])?, frame.column("time_s")) {
            (Some(x), _) => x,
            (None, Ok(time)) => time.named("time").in_unit("s"),
            (None, Err(_)) if matches!(kind, ChartKind::Line | ChartKind::Scatter | ChartKind::Histogram) => {
                DataColumn::of_counts("row", (1..=y.rows() as u32).collect())
            }
            (None, Err(_)) => return Err(keys.error("this kind of plot needs `x`")),
        };
        if x.rows() != y.rows() || y.rows() == 0 {
            return Err(keys.error(format!(
                "`x` has {} values and `y` {}; they need as many, and some",
                x.rows(),
                y.rows()
            )));
        }
        spend(&options.lua(), 4 * y.rows())?;
        let bins = keys.get::<u32>("bins")?.map(|bins| bins as usize);
        if bins.is_some_and(|bins| !(1..=MAX_BINS).contains(&bins)) {
            return Err(keys.arg("bins").error(format!("it must lie from 1 to {MAX_BINS}")));
        }
        let mut plot = Plot { title: y.name().into(), x_label: x.heading(), y_label: y.heading(), ..Plot::default() };
        let traces = traces(frame, &keys.arg("by"), &x, &y)?;
        let per_second = if y.unit.is_empty() { "1/s".into() } else { format!("{}/s", y.unit) };
        match kind {
            ChartKind::Line => plot.series = traces.iter().map(line).collect(),
            ChartKind::Scatter => plot.series = traces.iter().map(|it| Series { dots: true, ..sampled(it) }).collect(),
            ChartKind::Path => {
                // A picture with nothing in it gives both axes one scale.
                (plot.series, plot.backdrop) =
                    (traces.iter().map(sampled).collect(), Some(Drawing::Triangles(Vec::new())));
            }
            ChartKind::Phase => {
                (plot.x_label, plot.y_label) = (y.heading(), format!("rate of {} ({per_second})", y.name()));
                plot.series = traces.iter().map(|trace| sampled(&phase(trace))).collect();
            }
            ChartKind::Histogram => {
                let bins = EvenBins::over(&y.numbers()?, bins.unwrap_or(USUAL_BINS));
                (plot.x_label, plot.y_label) = (y.heading(), "rows".into());
                plot.series = traces.iter().map(|trace| histogram(trace, bins)).collect();
            }
            ChartKind::Spectrum => {
                (plot.x_label, plot.y_label) = ("frequency (Hz)".into(), y.clone().named("amplitude").heading());
                for Trace { label, x, y } in &traces {
                    let lines = amplitudes(x, y).map_err(|cause| keys.error(cause))?;
                    plot.series.push(Series::thinned(label, lines.into_iter()));
                }
            }
            ChartKind::Heat => {
                let value =
                    axis(frame, keys, ["value", "value_label", "value_unit"])?.filter(|it| it.rows() == y.rows());
                let value = value.ok_or_else(|| keys.error("a heat map needs a `value` for each `x` and `y`"))?;
                plot.title = value.name().into();
                plot.backdrop = Some(Drawing::Grid(heat_map([&x.numbers()?, &y.numbers()?], &value, bins)?));
            }
        }
        Ok(Plot { title: keys.or("title", plot.title.clone())?, ..plot })
    })
}

/// The column under the first key, with the label and unit under the other two.
fn axis(frame: &Dataframe, keys: &Options, [key, label, unit]: [&'static str; 3]) -> Result<Option<DataColumn>> {
    let (label, unit) = (keys.get::<String>(label)?, keys.get::<String>(unit)?);
    let Some(column) = keys.arg(key).given().map(|arg| columns::of(frame, arg)).transpose()? else { return Ok(None) };
    let name = label.unwrap_or_else(|| if column.name().is_empty() { key } else { column.name() }.into());
    let unit = unit.unwrap_or_else(|| column.unit.clone());
    Ok(Some(column.named(&name).in_unit(&unit)))
}

/// A trace for each group of `by`, which is `bone` if none is given and the dataframe has one.
fn traces(frame: &Dataframe, by: &Arg, x: &DataColumn, y: &DataColumn) -> Result<Vec<Trace>> {
    let (x, y) = (x.numbers()?, y.numbers()?);
    let is_timed = ["bone", "time_s"].iter().all(|name| frame.names().contains(name));
    let by = if by.value.is_nil() && is_timed { vec!["bone".into()] } else { names(by)? };
    if by.is_empty() {
        return Ok(vec![Trace { label: String::new(), x, y }]);
    }
    let trace = |rows: Vec<u32>| {
        let mut parts = Vec::new();
        for name in &by {
            parts.extend(frame.column(name)?.cells(rows[0] as usize, 1)?.into_iter().map(|cell| match cell {
                CellValue::Text(text) => text,
                CellValue::Whole(value) => format!("{name} {value}"),
                CellValue::Real(value) => format!("{name} {}", value as f32),
                CellValue::Condition(holds) => format!("{name} {holds}"),
            }));
        }
        let pick = |values: &[f64]| -> Vec<f64> { rows.iter().map(|&row| values[row as usize]).collect() };
        Ok(Trace { label: parts.join(", "), x: pick(&x), y: pick(&y) })
    };
    frame.row_groups(&by)?.into_iter().map(trace).collect()
}

fn line(Trace { label, x, y }: &Trace) -> Series {
    Series::thinned(label, x.iter().copied().zip(y.iter().copied()))
}

/// Thinning by extremes would bend a curve that doubles back, so this keeps every n-th point and says so.
fn sampled(Trace { label, x, y }: &Trace) -> Series {
    let stride = x.len().div_ceil(MAX_POINTS).max(1);
    let label = if stride > 1 { format!("{label} (one row in {stride})").trim().into() } else { label.clone() };
    Series { label, points: x.iter().copied().zip(y.iter().copied()).step_by(stride).collect(), dots: false }
}

/// A signal against its own rate of change, halfway between its rows.
fn phase(Trace { label, x, y }: &Trace) -> Trace {
    let steps = x.windows(2).zip(y.windows(2));
    let (x, y) =
        steps.map(|(time, value)| ((value[0] + value[1]) / 2.0, (value[1] - value[0]) / (time[1] - time[0]))).unzip();
    Trace { label: label.clone(), x, y }
}

/// Cells of one width along an axis.
#[derive(Clone, Copy)]
struct EvenBins {
    start: f64,
    width: f64,
    count: usize,
}

impl EvenBins {
    /// `count` cells that span the finite `values`.
    fn over(values: &[f64], count: usize) -> Self {
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let (low, high) = (finite().reduce(f64::min).unwrap_or(0.0), finite().reduce(f64::max).unwrap_or(0.0));
        if high > low {
            Self { start: low, width: (high - low) / count as f64, count }
        } else {
            Self { start: low - 0.5, width: 1.0, count: 1 }
        }
    }

    /// A cell round each distinct value, if they are few and evenly spaced.
    fn around(values: &[f64]) -> Option<Self> {
        let mut distinct = values.to_vec();
        distinct.sort_by(f64::total_cmp);
        distinct.dedup();
        let (count, width) = (distinct.len(), distinct.get(1)? - distinct[0]);
        let is_even = distinct.windows(2).all(|pair| (pair[1] - pair[0] - width).abs() < 0.01 * width);
        (is_even && count <= MAX_BINS).then(|| Self {
            start: distinct[0] - width / 2.0,
            width: (distinct[count - 1] - distinct[0]) / (count - 1) as f64,
            count,
        })
    }

    fn of(self, value: f64) -> Option<usize> {
        value.is_finite().then(|| (((value - self.start) / self.width) as usize).min(self.count - 1))
    }

    fn edge(self, cell: usize) -> f64 {
        self.start + self.width * cell as f64
    }
}

fn histogram(trace: &Trace, bins: EvenBins) -> Series {
    let mut counts = vec![0.0; bins.count];
    trace.y.iter().filter_map(|&value| bins.of(value)).for_each(|cell| counts[cell] += 1.0);
    let bar = |(cell, &count): (usize, &f64)| {
        let (left, right) = (bins.edge(cell), bins.edge(cell + 1));
        [(left, 0.0), (left, count), (right, count), (right, 0.0)]
    };
    let label = match trace.y.iter().filter(|value| !value.is_finite()).count() {
        0 => trace.label.clone(),
        lost => format!("{} ({lost} not finite)", trace.label).trim().into(),
    };
    Series { label, points: counts.iter().enumerate().flat_map(bar).collect(), dots: false }
}

/// Each cell has the mean of the rows in it.
fn heat_map([x, y]: [&Vec<f64>; 2], value: &DataColumn, bins: Option<usize>) -> Result<Grid> {
    let cells_for = |values: &Vec<f64>| match bins {
        Some(count) => EvenBins::over(values, count),
        None => EvenBins::around(values).unwrap_or_else(|| EvenBins::over(values, USUAL_BINS)),
    };
    let (across, up) = (cells_for(x), cells_for(y));
    let mut cells = vec![Vec::new(); across.count * up.count];
    for ((&x, &y), value) in x.iter().zip(y).zip(value.numbers()?) {
        across.of(x).zip(up.of(y)).into_iter().for_each(|(column, row)| cells[row * across.count + column].push(value));
    }
    Ok(Grid {
        label: value.heading(),
        x: (across.start, across.edge(across.count)),
        y: (up.start, up.edge(up.count)),
        columns: across.count,
        values: cells.iter().map(|values| Statistic::Mean.of(values)).collect(),
    })
}
