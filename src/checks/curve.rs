//! A quantity over time, as a script plots or measures it.

use super::contract::options;
use super::quantity::Quantity;
use super::scope::{Halt, Judged, Points, Scope};
#[cfg(feature = "cli")]
use crate::base::dataframe::{DataColumn, Dataframe};
use crate::base::error::{Error, Result};
use crate::base::verdict::Bounds;
use crate::base::verdict::{Annotation, Plot};
use crate::trajectories::Trajectory;
use realfft::RealFftPlanner;
use serde::Serialize;

/// The dominant frequency is taken from the window's last frames, this many at most.
const MAX_SPECTRUM_FRAMES: usize = 1024;

options! {
    /// What `lab.plot` draws and `lab.measure` sums up.
    Curve {
        /// The quantity.
        y: Quantity = Quantity::Lag,
        /// Nodes or particles.
        on: Points = Points::Nodes,
        /// The plot's title, in place of the quantity's name.
        title: Option<String> = None,
    }
}

/// A quantity over the selected bones and frames. Every figure is NaN if any value is, or if the run was cut short.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The highest value.
    pub max: f64,
    /// The lowest value.
    pub min: f64,
    /// `max - min`.
    pub range: f64,
    /// Of all values.
    pub sum: f64,
    /// Of all values.
    pub mean: f64,
    /// About zero.
    pub rms: f64,
    /// The bone that has the highest value.
    pub bone: String,
    /// The first frame on which it has it.
    pub frame: u32,
    /// That bone's last value.
    pub last: f64,
    /// That bone's dominant frequency in hertz; 0 if its value is constant.
    pub frequency: f64,
}

impl Curve {
    /// Draws one run, or several named ones on a common time axis.
    pub fn plot(&self, runs: &[(&str, &Trajectory)]) -> Result<Plot> {
        let mut overlay: Option<Plot> = None;
        for &(name, run) in runs {
            let mut plot = self.plot_of(run).map_err(refusal)?;
            if runs.len() > 1 {
                plot.annotations.retain(|annotation| !matches!(annotation, Annotation::Worst { .. }));
                plot.series.truncate(1);
                plot.series.iter_mut().for_each(|series| series.label = format!("{name}: {}", series.label));
                plot.title = self.y.named().0.into();
            }
            match &mut overlay {
                Some(overlay) => overlay.series.append(&mut plot.series),
                None => overlay = Some(plot),
            }
        }
        let plot = overlay.ok_or_else(|| Error::input("runs", "there is no run to plot"))?;
        Ok(Plot { title: self.title.clone().unwrap_or(plot.title), ..plot })
    }

    fn plot_of(&self, run: &Trajectory) -> Judged<Plot> {
        let (selection, (figure, unit)) = (self.selection(), self.y.named());
        let scope = Scope::new(run, &selection)?.on(self.on)?;
        let gauge = scope.gauge(figure, unit, self.y.reader(&scope)?);
        let telling = if matches!(self.y, Quantity::Clearance | Quantity::LinkClearance) {
            |value: f64| -value
        } else {
            f64::abs
        };
        Ok(gauge.plot(&gauge.extremes(telling), Bounds::default()))
    }

    /// One row's values and their times, on the frames that have one. If the run was cut short, the last is NaN.
    pub fn column(&self, run: &Trajectory, bone: usize) -> Result<(Vec<f64>, Vec<f64>)> {
        let selection = self.selection();
        let scope = Scope::new(run, &selection)?.on(self.on).map_err(refusal)?;
        let read = self.y.reader(&scope).map_err(refusal)?;
        let values = scope.window.clone().filter_map(|index| Some((read(index, bone)?, run.times[index])));
        let column: (Vec<_>, _) =
            values.chain(scope.require_whole_run().is_err().then_some((f64::NAN, f64::NAN))).unzip();
        if column.0.is_empty() {
            return Err(Error::input("y", format!("the bone has no {} in the window", self.y.named().0)));
        }
        Ok(column)
    }

    /// A row for each selected bone and frame that has all of these `quantities`, each of which is a column of its name.
    #[cfg(feature = "cli")]
    pub fn dataframe(&self, run: &Trajectory, quantities: &[(String, Quantity)]) -> Result<Dataframe> {
        let selection = self.selection();
        let scope = Scope::new(run, &selection)?.on(self.on).map_err(refusal)?;
        scope.require_whole_run().map_err(refusal)?;
        let readers = quantities.iter().map(|(_, quantity)| quantity.reader(&scope).map_err(refusal));
        let (readers, mut rows) = (readers.collect::<Result<Vec<_>>>()?, Vec::new());
        let (mut columns, mut found) = (vec![Vec::new(); readers.len()], Vec::new());
        for (index, bone) in scope.samples() {
            found.clear();
            found.extend(readers.iter().map_while(|read| read(index, bone)));
            if found.len() == readers.len() {
                rows.push((index, bone));
                columns.iter_mut().zip(&found).for_each(|(column, &value)| column.push(value));
            }
        }
        let numbers = |name, unit, read: &dyn Fn(usize, usize) -> f64| {
            DataColumn::of_numbers(name, rows.iter().map(|&(index, bone)| read(index, bone)).collect()).in_unit(unit)
        };
        let bones = || rows.iter().map(|&(_, bone)| &run.bones[bone]);
        let fixed = [
            DataColumn::of_counts("frame", rows.iter().map(|&(index, _)| run.frames[index]).collect()),
            numbers("time_s", "s", &|index, _| run.times[index]),
            DataColumn::of_texts("bone", bones().map(|bone| bone.label.as_str())),
            DataColumn::of_texts("chain", bones().map(|bone| bone.chain.as_deref().unwrap_or_default())),
            numbers("wx", "m", &|index, bone| scope.position(index, bone).x),
            numbers("wy", "m", &|index, bone| scope.position(index, bone).y),
            numbers("wz", "m", &|index, bone| scope.position(index, bone).z),
        ];
        let asked = quantities.iter().zip(columns);
        let asked =
            asked.map(|((name, it), values)| DataColumn::of_numbers(name, values).in_unit(it.named().1.symbol()));
        Dataframe::of_columns(fixed.into_iter().chain(asked))
    }

    /// Sums up the quantity.
    pub fn summary(&self, run: &Trajectory) -> Result<Summary> {
        let selection = self.selection();
        let scope = Scope::new(run, &selection)?.on(self.on).map_err(refusal)?;
        let (read, (figure, unit)) = (self.y.reader(&scope).map_err(refusal)?, self.y.named());
        let sound = scope.require_finite().is_ok() && scope.require_whole_run().is_ok();
        let Some(&top) = scope.gauge(figure, unit, &read).extremes(|value| value).first().filter(|_| sound) else {
            let [max, min, range, sum, mean, rms, last, frequency] = [f64::NAN; 8];
            let broken = Summary { max, min, range, sum, mean, rms, bone: String::new(), frame: 0, last, frequency };
            return if sound {
                Err(Error::input("y", format!("no selected bone has any {figure} in the window")))
            } else {
                Ok(broken)
            };
        };
        let (mut count, mut min, mut sum, mut squares) = (0.0, top.value, 0.0, 0.0);
        for value in scope.samples().filter_map(|(index, bone)| read(index, bone)) {
            (count, min, sum, squares) = (count + 1.0, min.min(value), sum + value, squares + value * value);
        }
        Ok(Summary {
            max: top.value,
            min,
            range: top.value - min,
            sum,
            mean: sum / count,
            rms: (squares / count).sqrt(),
            bone: scope.label(top.bone).into(),
            frame: run.frames[top.index],
            last: scope.window.clone().rev().find_map(|index| read(index, top.bone)).unwrap_or(top.value),
            frequency: dominant_frequency(&scope, |index| read(index, top.bone)),
        })
    }
}

/// A plot or a summary has no verdict to give, so what would stop a check is an error.
fn refusal(halt: Halt) -> Error {
    halt.refusal("y")
}

/// The frequency in hertz of the strongest term of the Fourier series of `read`; 0 if it is constant.
pub(super) fn dominant_frequency(scope: &Scope, read: impl Fn(usize) -> Option<f64>) -> f64 {
    let last_frames = scope.window.clone().rev().take(MAX_SPECTRUM_FRAMES);
    let (times, values): (Vec<f64>, Vec<f64>) =
        last_frames.filter_map(|index| Some((scope.run.times[index], read(index)?))).unzip();
    let count = values.len();
    if values.iter().all(|&value| value == values[0]) {
        return 0.0;
    }
    let transform = RealFftPlanner::new().plan_fft_forward(count);
    let (mut swings, mut terms) = (Vec::from_iter(values.iter().map(|it| it - values[0])), transform.make_output_vec());
    transform.process(&mut swings, &mut terms).expect("both have the transform's lengths");
    let cycles = (1..terms.len()).max_by(|&a, &b| terms[a].norm_sqr().total_cmp(&terms[b].norm_sqr())).unwrap_or(0);
    let period = (times[0] - times[count - 1]) * count as f64 / (count - 1) as f64;
    cycles as f64 / period
}
