//! Pictures of a sweep: a figure against one parameter, or a heat map over two with the edge of the failing region.

use super::{Axis, Results, Study, Values};
use crate::base::verdict::{Annotation, Drawing, Grid, Plot, Series, Status, Verdict};
use crate::checks::WorldVerdict;

/// The most bins along an axis of a heat map, and along a curve.
const MAP_BINS: usize = 48;
const CURVE_BINS: usize = 200;
/// How many of the parameters that matter most are mapped against each other.
const MAPPED_AXES: usize = 3;

/// Equal bins along a parameter, or along its logarithm.
struct Bins {
    label: String,
    log: bool,
    edges: (f64, f64),
    count: usize,
}

impl Bins {
    fn new(axis: &Axis, most: usize) -> Self {
        let (low, high) = axis.values.range();
        let (log, steps) = match &axis.values {
            Values::Random { log, .. } => (*log, None),
            Values::Grid(grid) => {
                let is_geometric = grid.len() > 2
                    && low > 0.0
                    && low < high
                    && grid.windows(3).all(|v| (v[0] * v[2] / (v[1] * v[1]) - 1.0).abs() < 1e-9);
                (is_geometric, Some(grid.len()).filter(|&steps| steps <= most))
            }
        };
        let (low, high) = if log { (libm::log10(low), libm::log10(high)) } else { (low, high) };
        // A grid's values lie in the middle of their bins.
        let rim = if high == low { 0.5 } else { steps.map_or(0.0, |steps| (high - low) / (2 * steps - 2) as f64) };
        let name = if axis.scale { format!("{} (factor)", axis.name) } else { axis.name.clone() };
        Self {
            label: if log { format!("log10 of {name}") } else { name },
            log,
            edges: (low - rim, high + rim),
            count: steps.unwrap_or(most),
        }
    }

    fn position(&self, value: f64) -> f64 {
        if self.log { libm::log10(value) } else { value }
    }

    fn of(&self, value: f64) -> usize {
        (((self.position(value) - self.edges.0) / (self.edges.1 - self.edges.0) * self.count as f64) as usize)
            .min(self.count - 1)
    }

    fn edge(&self, bin: usize) -> f64 {
        self.edges.0 + (self.edges.1 - self.edges.0) * bin as f64 / self.count as f64
    }
}

/// The worlds that fell into one bin.
#[derive(Clone, Copy, Default)]
struct Bin {
    worlds: usize,
    failing: usize,
    /// The worst figure, and where along the first parameter it lay.
    worst: Option<(f64, f64)>,
}

/// One criterion's findings, with each world's values.
pub struct Chart<'a> {
    /// The criterion's name.
    pub name: &'a str,
    /// Its verdict on some world, for its limit and unit.
    pub sample: &'a Verdict,
    /// Parameter by parameter.
    pub columns: &'a [Vec<f64>],
    /// World by world.
    pub findings: Vec<WorldVerdict>,
}

impl Chart<'_> {
    fn cells(&self, axes: &[(usize, &Bins)]) -> Vec<Bin> {
        let mut cells = vec![Bin::default(); axes.iter().map(|(_, bins)| bins.count).product()];
        for (world, finding) in self.findings.iter().enumerate() {
            let index = axes
                .iter()
                .rev()
                .fold(0, |index, (axis, bins)| index * bins.count + bins.of(self.columns[*axis][world]));
            let (cell, figure) = (&mut cells[index], f64::from(finding.figures[0]));
            cell.worlds += 1;
            cell.failing += usize::from(finding.status == Status::Fail);
            if figure.is_finite()
                && cell.worst.is_none_or(|(worst, _)| (figure < worst) == self.sample.limit_is_minimum)
            {
                cell.worst = Some((figure, axes[0].1.position(self.columns[axes[0].0][world])));
            }
        }
        cells
    }

    fn figure_label(&self) -> String {
        if self.sample.unit.is_empty() { self.name.to_owned() } else { format!("{} ({})", self.name, self.sample.unit) }
    }

    /// How much the failing share, or else the worst figure, differs along a parameter.
    fn influence(&self, index: usize, axis: &Axis) -> (f64, f64) {
        let cells = self.cells(&[(index, &Bins::new(axis, 8))]);
        let spread = |value: &dyn Fn(&Bin) -> Option<f64>| {
            let values = || cells.iter().filter(|cell| cell.worlds > 0).filter_map(value);
            values().reduce(f64::max).zip(values().reduce(f64::min)).map_or(0.0, |(high, low)| high - low)
        };
        (spread(&|cell| Some(cell.failing as f64 / cell.worlds as f64)), spread(&|cell| Some(cell.worst?.0)))
    }

    /// The worst figure along one parameter.
    pub fn curve(&self, index: usize, axis: &Axis) -> Plot {
        let bins = Bins::new(axis, CURVE_BINS);
        let cells = self.cells(&[(index, &bins)]);
        let points = |failing: bool| {
            cells
                .iter()
                .filter(move |cell| !failing || cell.failing > 0)
                .filter_map(|cell| cell.worst.map(|(y, x)| (x, y)))
        };
        let curve = Series { label: "worst world".into(), points: points(false).collect(), dots: false };
        let failing = Series { label: "fails".into(), points: points(true).collect(), dots: true };
        Plot {
            title: format!("{} against {}", self.name, axis.name),
            y_label: self.figure_label(),
            series: [curve, failing].into_iter().filter(|series| !series.points.is_empty()).collect(),
            backdrop: None,
            annotations: self
                .sample
                .limit
                .map(|y| Annotation::Limit { y, label: "limit".into() })
                .into_iter()
                .collect(),
            x_label: bins.label,
        }
    }

    fn map(&self, axes: &[Axis], [across, up]: [usize; 2]) -> Plot {
        // Several random worlds to a cell, so that few stay empty.
        let most = |axis: usize| match axes[axis].values {
            Values::Grid(_) => MAP_BINS,
            Values::Random { .. } => {
                let mut seen: Vec<u64> = self.columns[axis].iter().take(1024).map(|value| value.to_bits()).collect();
                seen.sort_unstable();
                seen.dedup();
                (self.findings.len() / 6).isqrt().clamp(2, MAP_BINS).min(seen.len())
            }
        };
        let (x, y) = (Bins::new(&axes[across], most(across)), Bins::new(&axes[up], most(up)));
        let cells = self.cells(&[(across, &x), (up, &y)]);
        let fails =
            |column: usize, row: usize| column < x.count && row < y.count && cells[row * x.count + column].failing > 0;
        let (mut outline, mut marks) = (Vec::new(), Vec::new());
        for (column, row) in (0..y.count)
            .flat_map(|row| (0..x.count).map(move |column| (column, row)))
            .filter(|&(column, row)| fails(column, row))
        {
            let (left, right, bottom, top) = (x.edge(column), x.edge(column + 1), y.edge(row), y.edge(row + 1));
            let sides = [
                (fails(column.wrapping_sub(1), row), [(left, bottom), (left, top)]),
                (fails(column + 1, row), [(right, bottom), (right, top)]),
                (fails(column, row.wrapping_sub(1)), [(left, bottom), (right, bottom)]),
                (fails(column, row + 1), [(left, top), (right, top)]),
            ];
            outline.extend(
                sides.into_iter().filter(|(shared, _)| !shared).flat_map(|(_, [a, b])| [a, b, (f64::NAN, f64::NAN)]),
            );
            marks.push(((left + right) / 2.0, (bottom + top) / 2.0));
        }
        let series = [("pass/fail boundary", outline, false), ("a world fails", marks, true)];
        let series = series.into_iter().filter(|(_, points, _)| !points.is_empty());
        let values = cells.iter().map(|cell| cell.worst.map_or(f64::NAN, |(figure, _)| figure)).collect();
        Plot {
            title: format!("{}: the worst world by {} and {}", self.name, axes[across].name, axes[up].name),
            series: series.map(|(label, points, dots)| Series { label: label.into(), points, dots }).collect(),
            backdrop: Some(Drawing::Grid(Grid {
                label: self.figure_label(),
                x: x.edges,
                y: y.edges,
                columns: x.count,
                values,
            })),
            annotations: Vec::new(),
            x_label: x.label,
            y_label: y.label,
        }
    }
}

impl Results {
    /// For each criterion, with its verdict on some world in `samples`: maps over the parameters that matter most to it.
    pub fn plots(&self, study: &Study, samples: &[Verdict]) -> Vec<Plot> {
        let (columns, axes) = (self.space.columns(), &study.axes);
        let of_criterion = |(check, sample): (usize, &Verdict)| {
            let chart = Chart {
                name: &study.criteria[check].name,
                sample,
                columns: &columns,
                findings: self.findings(check).collect(),
            };
            let mut ranked: Vec<_> =
                axes.iter().enumerate().map(|(index, axis)| (chart.influence(index, axis), index)).collect();
            ranked.sort_by(|(a, _), (b, _)| b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)));
            let top: Vec<usize> = ranked.into_iter().take(MAPPED_AXES).map(|(_, index)| index).collect();
            match top[..] {
                [only] => vec![chart.curve(only, &axes[only])],
                _ => top[1..].iter().map(|&other| chart.map(axes, [top[0], other])).collect(),
            }
        };
        samples.iter().enumerate().flat_map(of_criterion).collect()
    }
}

impl super::Boundary {
    /// The figure of criterion number `check` at every value tried, with the boundary marked.
    pub fn plot(&self, study: &Study, check: usize) -> Plot {
        let (values, findings): (Vec<f64>, _) =
            self.tried.iter().map(|(value, row)| (*value, row.findings[check])).unzip();
        let (axis, columns, sample) = (&study.axes[0], [values], &self.samples[check]);
        let mut plot = Chart { name: &study.criteria[check].name, sample, columns: &columns, findings }.curve(0, axis);
        let mark = |value: f64| Annotation::Event {
            x: Bins::new(axis, CURVE_BINS).position(value),
            label: format!("first fails at {}", value as f32),
        };
        plot.annotations.extend(self.failing.map(mark));
        plot
    }
}
