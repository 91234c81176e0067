//! What is worked out within each group of rows: sums, differences, rolling windows and spectra.

use super::{DataColumn, Dataframe, Statistic, amplitudes};
use crate::base::error::{At, Error, Result};
use polars::prelude as pl;

/// A time this near to a window's start, in seconds, is outside it.
const SAME_TIME: f64 = 1e-9;

/// A new column: a statistic of an old one.
pub struct Aggregate {
    pub name: String,
    pub statistic: Statistic,
    pub of: DataColumn,
}

impl Aggregate {
    fn column(&self, values: Vec<f64>) -> DataColumn {
        match self.statistic {
            Statistic::Count => DataColumn::of_counts(&self.name, values.into_iter().map(|it| it as u32).collect()),
            _ => DataColumn::of_numbers(&self.name, values).in_unit(&self.of.unit),
        }
    }

    /// Anything can be counted.
    fn numbers(&self) -> Result<Vec<f64>> {
        if self.statistic == Statistic::Count { Ok(vec![0.0; self.of.rows()]) } else { self.of.numbers() }
    }
}

fn picked(values: &[f64], rows: &[u32]) -> Vec<f64> {
    rows.iter().map(|&row| values[row as usize]).collect()
}

impl Dataframe {
    /// The rows of each group, ascending; the groups in the order of their first rows. With no keys there is one.
    pub fn row_groups(&self, by: &[String]) -> Result<Vec<Vec<u32>>> {
        let by = self.spelt(by)?;
        if by.is_empty() || self.rows() == 0 {
            return Ok(Some(Vec::from_iter(0..self.rows() as u32))
                .filter(|rows| !rows.is_empty())
                .into_iter()
                .collect());
        }
        let groups = self.frame.group_by_stable(by).at("by")?.into_groups();
        let rows = |group| match group {
            pl::GroupsIndicator::Idx((_, rows)) => rows.to_vec(),
            pl::GroupsIndicator::Slice([first, count]) => (first..first + count).collect(),
        };
        Ok(groups.iter().map(rows).collect())
    }

    /// The groups of `by`, in each of which `time` must rise.
    fn signals(&self, by: &[String], time: &DataColumn) -> Result<(Vec<Vec<u32>>, Vec<f64>)> {
        let (groups, times) = (self.row_groups(by)?, time.numbers()?);
        let rises = |pair: &&[u32]| times[pair[0] as usize] < times[pair[1] as usize];
        if let Some(pair) = groups.iter().flat_map(|rows| rows.windows(2)).find(|pair| !rises(pair)) {
            let cause =
                format!("it does not rise at row {}; sort by it, and say what the signals are `by`", pair[1] + 1);
            return Err(Error::input(format!("column `{}`", time.name()), cause));
        }
        Ok((groups, times))
    }

    /// The `by` columns on these rows.
    fn keys(&self, by: &[String], rows: Vec<u32>) -> Result<Self> {
        if by.is_empty() { Ok(Self::default()) } else { self.select(by)?.take(rows) }
    }

    /// A dataframe for each group.
    pub fn split(&self, by: &[String]) -> Result<Vec<Self>> {
        self.row_groups(by)?.into_iter().map(|rows| self.take(rows)).collect()
    }

    /// A row for each group: its keys and the aggregates.
    pub fn group(&self, by: &[String], aggregates: &[Aggregate]) -> Result<Self> {
        let groups = self.row_groups(by)?;
        aggregates.iter().try_fold(self.keys(by, groups.iter().map(|rows| rows[0]).collect())?, |frame, it| {
            let values = it.numbers()?;
            frame.with(it.column(groups.iter().map(|rows| it.statistic.of(&picked(&values, rows))).collect()))
        })
    }

    /// Adds each column's change since the group's last row or, with `as_rate`, that over the time between. A group's first row
    /// has no such figure, and is left out.
    pub fn differences(&self, by: &[String], time: &DataColumn, columns: &[DataColumn], as_rate: bool) -> Result<Self> {
        let (groups, times) = self.signals(by, time)?;
        let mut steps: Vec<[usize; 2]> =
            groups.iter().flat_map(|rows| rows.windows(2)).map(|pair| [pair[1] as usize, pair[0] as usize]).collect();
        steps.sort_unstable();
        columns.iter().try_fold(self.take(steps.iter().map(|&[row, _]| row as u32).collect())?, |frame, column| {
            let values = column.numbers()?;
            let span = |row: usize, last: usize| if as_rate { times[row] - times[last] } else { 1.0 };
            let changes = steps.iter().map(|&[row, last]| (values[row] - values[last]) / span(row, last));
            let per = if as_rate && !column.unit.is_empty() { "/s" } else { "" };
            frame.with(
                DataColumn::of_numbers(column.name(), changes.collect()).in_unit(&format!("{}{per}", column.unit)),
            )
        })
    }

    /// Adds each aggregate over the group's last `seconds`, up to and with the row. `spend` is told how many values that will read.
    pub fn rolling<E: From<Error>>(
        &self,
        (by, time, seconds): (&[String], &DataColumn, f64),
        aggregates: &[Aggregate],
        spend: impl FnOnce(usize) -> Result<(), E>,
    ) -> Result<Self, E> {
        let (groups, times) = self.signals(by, time)?;
        let start = |rows: &[u32], end: usize| {
            rows[..end].partition_point(|&row| times[row as usize] <= times[rows[end] as usize] - seconds + SAME_TIME)
        };
        let starts: Vec<Vec<usize>> =
            groups.iter().map(|rows| (0..rows.len()).map(|end| start(rows, end)).collect()).collect();
        spend(
            aggregates.len()
                * starts.iter().flat_map(|it| it.iter().enumerate()).map(|(end, start)| end + 1 - start).sum::<usize>(),
        )?;
        let mut frame = self.clone();
        for aggregate in aggregates {
            let (values, mut rolled) = (aggregate.numbers()?, vec![0.0; self.rows()]);
            for (rows, starts) in groups.iter().zip(&starts) {
                let signal = picked(&values, rows);
                for (end, (&row, &start)) in rows.iter().zip(starts).enumerate() {
                    rolled[row as usize] = aggregate.statistic.of(&signal[start..=end]);
                }
            }
            frame = frame.with(aggregate.column(rolled))?;
        }
        Ok(frame)
    }

    /// For each group, a row for each frequency: its keys, `frequency_hz` and `amplitude`.
    pub fn spectrum(&self, by: &[String], time: &DataColumn, column: &DataColumn) -> Result<Self> {
        let ((groups, times), values) = (self.signals(by, time)?, column.numbers()?);
        let (mut firsts, mut lines) = (Vec::new(), Vec::new());
        for rows in groups {
            lines.extend(amplitudes(&picked(&times, &rows), &picked(&values, &rows)).at("spectrum")?);
            firsts.resize(lines.len(), rows[0]);
        }
        let (frequencies, sizes) = lines.into_iter().unzip();
        let frame = self.keys(by, firsts)?.with(DataColumn::of_numbers("frequency_hz", frequencies).in_unit("Hz"))?;
        frame.with(DataColumn::of_numbers("amplitude", sizes).in_unit(&column.unit))
    }
}
