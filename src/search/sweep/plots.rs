//! Pictures of a sweep: a figure against one parameter, or a heat map over two with the edge of the failing region.

use super::results::by_badness;
use super::{Axis, Results, Study, Target, Values, WorldName};
use crate::base::verdict::{Annotation, AxisScale, Drawing, Grid, Plot, Series, Status, Verdict, amount};
use crate::checks::WorldVerdict;
use crate::results::outcome::Figure;
use crate::sim::plan::Model;

/// The most bins along an axis of a heat map, and along a curve.
const MAP_BINS: usize = 48;
const CURVE_BINS: usize = 200;
/// How many of the parameters that matter most are mapped against each other.
const MAPPED_AXES: usize = 3;

/// Bins along a parameter, which are of one width on its scale.
struct Bins {
    label: String,
    scale: AxisScale,
    /// As positions on the scale.
    edges: (f64, f64),
    count: usize,
}

impl Bins {
    /// `count` bins over the parameter's range, or over its logarithm.
    fn spanning(axis: &Axis, count: usize) -> Self {
        let (low, high) = axis.values.range();
        let is_log = match &axis.values {
            Values::Random { log, .. } => *log,
            Values::Grid(grid) => {
                let is_geometric = grid.windows(3).all(|v| (v[0] * v[2] / (v[1] * v[1]) - 1.0).abs() < 1e-9);
                grid.len() > 2 && low > 0.0 && low < high && is_geometric
            }
        };
        let scale = if is_log { AxisScale::Log } else { AxisScale::Linear };
        let rim = if high == low { 0.5 } else { 0.0 };
        let label = match (axis.scale, axis.unit()) {
            _ if axis.target == Target::Model => {
                let numbered = Model::all().enumerate().map(|(number, model)| format!("{number} {model}"));
                format!("{} ({})", axis.name, Vec::from_iter(numbered).join(", "))
            }
            (true, _) => format!("{} (factor)", axis.name),
            (false, "") => axis.name.clone(),
            (false, unit) => format!("{} ({unit})", axis.name),
        };
        Self { label, edges: (scale.position(low) - rim, scale.position(high) + rim), scale, count }
    }

    /// For a map: a bin for each of the values in `column`, if they are few and repeat.
    fn mapping(axis: &Axis, column: &[f64]) -> Self {
        let mut steps: Vec<f64> = Vec::new();
        for &value in column {
            if let Err(place) = steps.binary_search_by(|step| step.total_cmp(&(value + 0.0))) {
                steps.insert(place, value + 0.0);
            }
            if steps.len() > MAP_BINS {
                break;
            }
        }
        // Several random worlds go to a cell, so that few stay empty.
        let most = match axis.values {
            Values::Grid(_) => MAP_BINS,
            Values::Random { .. } => (column.len() / 6).isqrt().clamp(2, MAP_BINS),
        };
        let bins = Self::spanning(axis, most.min(steps.len()));
        match steps.len() {
            count if count < 2 || count > most => bins,
            count => Self { scale: AxisScale::Steps(steps), edges: (-0.5, count as f64 - 0.5), ..bins },
        }
    }

    fn of(&self, value: f64) -> usize {
        let share = (self.scale.position(value) - self.edges.0) / (self.edges.1 - self.edges.0);
        ((share * self.count as f64) as usize).min(self.count - 1)
    }

    /// The value at which `bin` starts.
    fn edge(&self, bin: usize) -> f64 {
        self.scale.value(self.edges.0 + (self.edges.1 - self.edges.0) * bin as f64 / self.count as f64)
    }
}

/// The worlds that fell into one bin.
#[derive(Clone, Copy, Default)]
struct Bin {
    worlds: usize,
    failing: usize,
    worst: Option<usize>,
}

/// One criterion's findings, with each world's values.
struct Chart<'a> {
    /// The criterion's name.
    name: &'a str,
    /// Its verdict on some world, for its limit and unit.
    sample: &'a Verdict,
    /// Parameter by parameter.
    columns: &'a [Vec<f64>],
    /// World by world.
    findings: Vec<WorldVerdict>,
    /// Which of the scenario's sweeps it is; `None` for a search, whose worlds have no numbers.
    sweep: Option<usize>,
}

impl Chart<'_> {
    fn cells(&self, axes: &[(usize, &Bins)]) -> Vec<Bin> {
        let mut cells = vec![Bin::default(); axes.iter().map(|(_, bins)| bins.count).product()];
        for (world, finding) in self.findings.iter().enumerate() {
            let index = axes
                .iter()
                .rev()
                .fold(0, |index, (axis, bins)| index * bins.count + bins.of(self.columns[*axis][world]));
            let cell = &mut cells[index];
            cell.worlds += 1;
            cell.failing += usize::from(finding.status == Status::Fail);
            if cell.worst.is_none_or(|worst| by_badness(finding, &self.findings[worst], self.sample).is_gt()) {
                cell.worst = Some(world);
            }
        }
        cells
    }

    fn figure(&self, world: usize) -> f64 {
        self.findings[world].figures[0].into()
    }

    fn figure_label(&self) -> String {
        if self.sample.unit.is_empty() { self.name.to_owned() } else { format!("{} ({})", self.name, self.sample.unit) }
    }

    fn world_name(&self, world: Option<usize>) -> Option<String> {
        Some(WorldName { sweep: self.sweep?, world: world? }.to_string())
    }

    /// The mark on the worst world of all, which `spot` places.
    fn worst(&self, spot: impl Fn(usize) -> (f64, f64)) -> Option<Annotation> {
        let worlds = self.sweep.map(|_| 0..self.findings.len())?;
        let world = worlds.rev().max_by(|&a, &b| by_badness(&self.findings[a], &self.findings[b], self.sample))?;
        let ((x, y), figure) = (spot(world), amount(self.figure(world), &self.sample.unit));
        Some(Annotation::Worst { x, y, label: format!("world {}: {figure}", world + 1) })
    }

    /// How much the failing share, or else the worst figure, differs along a parameter.
    fn influence(&self, index: usize, axis: &Axis) -> (f64, f64) {
        let cells = self.cells(&[(index, &Bins::spanning(axis, 8))]);
        let spread = |value: &dyn Fn(&Bin) -> Option<f64>| {
            let values = || cells.iter().filter_map(value).filter(|value| value.is_finite());
            values().reduce(f64::max).zip(values().reduce(f64::min)).map_or(0.0, |(high, low)| high - low)
        };
        let failing = spread(&|cell| Some(cell.failing as f64 / cell.worlds as f64));
        (failing, spread(&|cell| Some(self.figure(cell.worst?))))
    }

    /// The worst figure along one parameter.
    fn curve(&self, index: usize, axis: &Axis, event: Option<Annotation>) -> Figure {
        let bins = Bins::spanning(axis, CURVE_BINS);
        let worlds: Vec<usize> = self.cells(&[(index, &bins)]).iter().filter_map(|cell| cell.worst).collect();
        let spot = |world: usize| (self.columns[index][world], self.figure(world));
        let failing = worlds.iter().copied().filter(|&world| self.findings[world].status == Status::Fail);
        let curve =
            Series { label: "worst world".into(), points: worlds.iter().copied().map(spot).collect(), dots: false };
        let failing = Series { label: "fails".into(), points: failing.map(spot).collect(), dots: true };
        let limit = self.sample.limit.map(|y| Annotation::Limit { y, label: "limit".into() });
        let plot = Plot {
            title: format!("{} against {}", self.name, axis.name),
            x_label: bins.label,
            y_label: self.figure_label(),
            series: [curve, failing].into_iter().filter(|series| !series.points.is_empty()).collect(),
            backdrop: None,
            annotations: [limit, event, self.worst(spot)].into_iter().flatten().collect(),
        };
        let worlds = worlds.into_iter().map(|world| self.world_name(Some(world))).collect();
        Figure { scales: [bins.scale, AxisScale::Linear], worlds, ..plot.into() }
    }

    /// `None` if every cell would look the same.
    fn map(&self, axes: &[Axis], [across, up]: [usize; 2]) -> Option<Figure> {
        let [x, y] = [across, up].map(|axis| Bins::mapping(&axes[axis], &self.columns[axis]));
        let cells = self.cells(&[(across, &x), (up, &y)]);
        let mut looks = cells.iter().filter_map(|cell| Some((cell.failing > 0, amount(self.figure(cell.worst?), ""))));
        let first = looks.next()?;
        looks.find(|look| *look != first)?;
        let spot = |world: usize| (self.columns[across][world], self.columns[up][world]);
        let failing = cells.iter().filter(|cell| cell.failing > 0).filter_map(|cell| cell.worst).map(spot);
        let series =
            [("pass/fail boundary", outline(&cells, &x, &y), false), ("a world fails", failing.collect(), true)];
        let series = series.into_iter().filter(|(_, points, _)| !points.is_empty());
        let grid = Grid {
            label: self.figure_label(),
            x: (x.edge(0), x.edge(x.count)),
            y: (y.edge(0), y.edge(y.count)),
            columns: x.count,
            values: cells.iter().map(|cell| cell.worst.map_or(f64::NAN, |world| self.figure(world))).collect(),
        };
        let plot = Plot {
            title: format!("{}: the worst world by {} and {}", self.name, axes[across].name, axes[up].name),
            x_label: x.label,
            y_label: y.label,
            series: series.map(|(label, points, dots)| Series { label: label.into(), points, dots }).collect(),
            backdrop: Some(Drawing::Grid(grid)),
            annotations: self.worst(spot).into_iter().collect(),
        };
        let worlds = cells.iter().map(|cell| self.world_name(cell.worst)).collect();
        Some(Figure { scales: [x.scale, y.scale], worlds, ..plot.into() })
    }
}

/// The edges between the cells in which some world fails and the rest, as a broken line.
fn outline(cells: &[Bin], x: &Bins, y: &Bins) -> Vec<(f64, f64)> {
    let fails =
        |column: usize, row: usize| column < x.count && row < y.count && cells[row * x.count + column].failing > 0;
    let mut outline = Vec::new();
    let all = (0..y.count).flat_map(|row| (0..x.count).map(move |column| (column, row)));
    for (column, row) in all.filter(|&(column, row)| fails(column, row)) {
        let (left, right, bottom, top) = (x.edge(column), x.edge(column + 1), y.edge(row), y.edge(row + 1));
        let sides = [
            (fails(column.wrapping_sub(1), row), [(left, bottom), (left, top)]),
            (fails(column + 1, row), [(right, bottom), (right, top)]),
            (fails(column, row.wrapping_sub(1)), [(left, bottom), (right, bottom)]),
            (fails(column, row + 1), [(left, top), (right, top)]),
        ];
        let outer = sides.into_iter().filter(|(shared, _)| !shared);
        outline.extend(outer.flat_map(|(_, [a, b])| [a, b, (f64::NAN, f64::NAN)]));
    }
    outline
}

impl Results {
    /// For each criterion, with its verdict on some world in `samples`: maps over the parameters that matter most to it.
    /// One whose figure hardly depends on them gets none. `sweep` says which of the scenario's this is.
    pub fn plots(&self, study: &Study, samples: &[Verdict], sweep: usize) -> Vec<Vec<Figure>> {
        let (columns, axes) = (self.space.columns(), &study.axes);
        let of_criterion = |(check, sample): (usize, &Verdict)| {
            let (name, findings) = (&study.criteria[check].name, self.findings(check).collect());
            let chart = Chart { name, sample, columns: &columns, findings, sweep: Some(sweep) };
            let mut ranked: Vec<_> =
                axes.iter().enumerate().map(|(index, axis)| (chart.influence(index, axis), index)).collect();
            ranked.sort_by(|(a, _), (b, _)| b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)));
            let top: Vec<usize> = ranked.into_iter().take(MAPPED_AXES).map(|(_, index)| index).collect();
            match top[..] {
                [only] => vec![chart.curve(only, &axes[only], None)],
                _ => top[1..].iter().filter_map(|&other| chart.map(axes, [top[0], other])).collect(),
            }
        };
        samples.iter().enumerate().map(of_criterion).collect()
    }
}

impl super::Boundary {
    /// The figure of criterion number `check` at every value tried, with the boundary marked.
    pub fn plot(&self, study: &Study, check: usize) -> Figure {
        let (values, findings): (Vec<f64>, _) =
            self.tried.iter().map(|(value, row)| (*value, row.findings[check])).unzip();
        let (name, columns, sample) = (&study.criteria[check].name, [values], &self.samples[check]);
        let mark = |x: f64| Annotation::Event { x, label: format!("first fails at {}", x as f32) };
        Chart { name, sample, columns: &columns, findings, sweep: None }.curve(
            0,
            &study.axes[0],
            self.failing.map(mark),
        )
    }
}
