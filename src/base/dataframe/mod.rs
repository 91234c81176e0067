//! Dataframes for scripts. polars selects, filters, sorts, groups and joins, always keeping the rows' order.
//!
//! Sums are plain loops in row order: polars' own depend on its chunks and threads, and its `max` skips NaN.

mod column;
mod grouped;
mod spectrum;
mod statistic;

pub use column::{CellValue, DataColumn};
pub use grouped::Aggregate;
pub use spectrum::amplitudes;
pub use statistic::Statistic;

use super::error::{At, Error, Result, unknown};
use super::table::Table;
use polars::prelude::{self as pl, DataFrameJoinOps};
use std::collections::BTreeMap;

/// Named columns of equal length.
#[derive(Clone, Debug, Default)]
pub struct Dataframe {
    frame: pl::DataFrame,
    /// Of the columns that have one.
    units: BTreeMap<String, String>,
}

impl From<&Table> for Dataframe {
    fn from(table: &Table) -> Self {
        Self { frame: table.dataframe(), units: BTreeMap::new() }
    }
}

impl Dataframe {
    pub fn rows(&self) -> usize {
        self.frame.height()
    }

    pub fn names(&self) -> Vec<&str> {
        self.frame.columns().iter().map(|column| column.name().as_str()).collect()
    }

    /// The column called `name`, in any letter case if there is none in this one.
    pub fn column(&self, name: &str) -> Result<DataColumn> {
        let alike = || self.frame.columns().iter().find(|column| column.name().eq_ignore_ascii_case(name));
        let found = self.frame.column(name).ok().or_else(alike);
        let values = found.ok_or_else(|| unknown("column", name, self.names())).at("dataframe")?;
        let unit = self.units.get(values.name().as_str()).cloned().unwrap_or_default();
        Ok(DataColumn { values: values.clone(), unit })
    }

    pub fn columns(&self) -> Result<Vec<DataColumn>> {
        self.names().into_iter().map(|name| self.column(name)).collect()
    }

    /// Adds a column at the right, or replaces the one of its name.
    pub fn with(mut self, DataColumn { values, unit }: DataColumn) -> Result<Self> {
        let name = values.name().to_string();
        if self.frame.width() > 0 && values.len() != self.rows() {
            let cause = format!("it has {} rows, and the dataframe {}", values.len(), self.rows());
            return Err(Error::input(format!("column `{name}`"), cause));
        }
        self.frame.with_column(values).at(&name)?;
        self.units.insert(name, unit);
        Ok(self)
    }

    pub fn of_columns(columns: impl IntoIterator<Item = DataColumn>) -> Result<Self> {
        columns.into_iter().try_fold(Self::default(), Self::with)
    }

    fn like(&self, frame: pl::DataFrame) -> Self {
        Self { frame, units: self.units.clone() }
    }

    /// The names as this dataframe spells them.
    fn spelt(&self, names: &[String]) -> Result<Vec<String>> {
        names.iter().map(|name| Ok(self.column(name)?.name().to_owned())).collect()
    }

    pub fn select(&self, names: &[String]) -> Result<Self> {
        Ok(self.like(self.frame.select(self.spelt(names)?).at("select")?))
    }

    pub fn filter(&self, keep: &DataColumn) -> Result<Self> {
        if keep.rows() != self.rows() {
            return Err(Error::input(
                "filter",
                format!("it has {} rows, and the dataframe {}", keep.rows(), self.rows()),
            ));
        }
        Ok(self.like(self.frame.filter(keep.conditions()?).at("filter")?))
    }

    /// Equal rows keep their order, and NaN counts as the greatest value.
    pub fn sort(&self, by: &[String], descending: bool) -> Result<Self> {
        let order = pl::SortMultipleOptions::new().with_order_descending(descending).with_maintain_order(true);
        Ok(self.like(self.frame.sort(self.spelt(by)?, order).at("sort")?))
    }

    pub fn head(&self, rows: usize) -> Self {
        self.like(self.frame.head(Some(rows)))
    }

    fn take(&self, rows: Vec<u32>) -> Result<Self> {
        Ok(self.like(self.frame.take(&pl::IdxCa::from_vec("".into(), rows)).at("dataframe")?))
    }

    /// Adds the rows of one with the same columns.
    pub fn append(&mut self, more: &Self) -> Result<()> {
        self.frame.vstack_mut(&more.frame).map(drop).at("append")
    }

    /// Each row with the one of `other` that has its keys. Without one it is dropped or, with `keep_all`, gets NaN.
    pub fn join(&self, other: &Self, on: &[String], suffix: &str, keep_all: bool) -> Result<Self> {
        let (mut left, mut right) = (self.clone(), other.clone());
        for key in on {
            let (ours, theirs) = (self.column(key)?, other.column(key)?);
            if ours.values.dtype() != theirs.values.dtype() {
                (left, right) = (left.with(ours.widened()?)?, right.with(theirs.widened()?)?);
            }
        }
        if let Some(rows) = right.row_groups(on)?.iter().find(|rows| rows.len() > 1) {
            let cause = format!("rows {} and {} of the other dataframe have the same keys", rows[0] + 1, rows[1] + 1);
            return Err(Error::input("join", cause));
        }
        let how = pl::JoinArgs {
            suffix: Some(suffix.into()),
            maintain_order: pl::MaintainOrderJoin::Left,
            ..pl::JoinArgs::new(if keep_all { pl::JoinType::Left } else { pl::JoinType::Inner })
        };
        let mut joined =
            self.like(left.frame.join(&right.frame, left.spelt(on)?, right.spelt(on)?, how, None).at("join")?);
        for (name, unit) in &other.units {
            let name = if self.names().contains(&name.as_str()) { format!("{name}{suffix}") } else { name.clone() };
            joined.units.insert(name, unit.clone());
        }
        Ok(joined)
    }

    /// As a table that can be written.
    pub fn table(&self) -> Result<Table> {
        self.columns()?.iter().try_fold(Table::default(), |table, it| Ok(table.with(it.name(), it.stored()?)))
    }
}
