//! One column of a dataframe: numbers, text or conditions.

use crate::base::error::{At, Error, Result};
use crate::base::table::Column;
use crate::base::text::shortened;
use polars::prelude::{self as pl, IntoColumn, NewChunkedArray};

/// A named column, with its unit or none.
#[derive(Clone, Debug)]
pub struct DataColumn {
    pub(super) values: pl::Column,
    pub unit: String,
}

/// One value of a column.
#[derive(Clone, Debug, PartialEq)]
pub enum CellValue {
    Whole(i64),
    Real(f64),
    Text(String),
    Condition(bool),
}

/// A row that a join left empty is NaN.
fn widened<T: pl::PolarsNumericType>(column: &pl::ChunkedArray<T>, widen: impl Fn(T::Native) -> f64) -> Vec<f64> {
    if column.has_nulls() {
        return column.iter().map(|value| value.map_or(f64::NAN, &widen)).collect();
    }
    column.downcast_iter().flat_map(|chunk| chunk.values().as_slice()).map(|&value| widen(value)).collect()
}

impl DataColumn {
    fn new(values: impl IntoColumn) -> Self {
        Self { values: values.into_column(), unit: String::new() }
    }

    pub fn of_numbers(name: &str, values: Vec<f64>) -> Self {
        Self::new(pl::Float64Chunked::from_vec(name.into(), values))
    }

    pub fn of_counts(name: &str, values: Vec<u32>) -> Self {
        Self::new(pl::UInt32Chunked::from_vec(name.into(), values))
    }

    pub fn of_texts<'a>(name: &str, values: impl Iterator<Item = &'a str>) -> Self {
        Self::new(pl::StringChunked::from_iter_values(name.into(), values))
    }

    pub fn of_conditions(name: &str, values: impl Iterator<Item = bool>) -> Self {
        Self::new(pl::BooleanChunked::from_iter_values(name.into(), values))
    }

    pub fn named(self, name: &str) -> Self {
        Self { values: self.values.with_name(name.into()), ..self }
    }

    pub fn in_unit(self, unit: &str) -> Self {
        Self { unit: unit.into(), ..self }
    }

    pub fn name(&self) -> &str {
        self.values.name().as_str()
    }

    /// Its name, with its unit in brackets.
    pub fn heading(&self) -> String {
        if self.unit.is_empty() { self.name().into() } else { format!("{} ({})", self.name(), self.unit) }
    }

    pub fn rows(&self) -> usize {
        self.values.len()
    }

    pub fn is_text(&self) -> bool {
        *self.values.dtype() == pl::DataType::String
    }

    fn lacks(&self, what: &str) -> Error {
        Error::input(format!("column `{}`", self.name()), format!("it does not hold {what}"))
    }

    /// A condition counts as 1 or 0.
    pub fn numbers(&self) -> Result<Vec<f64>> {
        let (values, name) = (&self.values, self.name());
        Ok(match values.dtype() {
            pl::DataType::Float64 => widened(values.f64().at(name)?, |value| value),
            pl::DataType::Float32 => widened(values.f32().at(name)?, f64::from),
            pl::DataType::UInt32 => widened(values.u32().at(name)?, f64::from),
            pl::DataType::Boolean => self.conditions()?.iter().map(|it| it.map_or(f64::NAN, f64::from)).collect(),
            _ => {
                let odd = self.texts().ok().and_then(|texts| (1..).zip(texts).find(|it| it.1.parse::<f64>().is_err()));
                let example = odd.map(|(row, text)| format!(": row {row} is `{}`", shortened(text)));
                return Err(self.lacks(&format!("numbers{}", example.unwrap_or_default())));
            }
        })
    }

    pub fn texts(&self) -> Result<impl Iterator<Item = &str>> {
        Ok(self.values.str().map_err(|_| self.lacks("text"))?.iter().map(Option::unwrap_or_default))
    }

    pub(super) fn conditions(&self) -> Result<&pl::BooleanChunked> {
        self.values.bool().map_err(|_| self.lacks("conditions, such as `column:gt(0)` gives"))
    }

    pub fn truths(&self) -> Result<Vec<bool>> {
        Ok(self.conditions()?.iter().map(Option::unwrap_or_default).collect())
    }

    pub(super) fn widened(&self) -> Result<Self> {
        Ok(Self::of_numbers(self.name(), self.numbers()?).in_unit(&self.unit))
    }

    /// `count` values from row `first`, which is counted from 0.
    pub fn cells(&self, first: usize, count: usize) -> Result<Vec<CellValue>> {
        let part = Self { values: self.values.slice(first as i64, count), unit: String::new() };
        let whole = |value: f64| if value.is_nan() { CellValue::Real(value) } else { CellValue::Whole(value as i64) };
        let cells: Vec<CellValue> = match part.values.dtype() {
            pl::DataType::String => part.texts()?.map(|text| CellValue::Text(text.into())).collect(),
            pl::DataType::Boolean => part.truths()?.into_iter().map(CellValue::Condition).collect(),
            pl::DataType::UInt32 => part.numbers()?.into_iter().map(whole).collect(),
            _ => part.numbers()?.into_iter().map(CellValue::Real).collect(),
        };
        Ok(cells)
    }

    pub(super) fn stored(&self) -> Result<Column> {
        Ok(match self.values.dtype() {
            pl::DataType::String => Column::Text(self.texts()?.collect()),
            pl::DataType::Float32 => Column::Single(self.numbers()?.into_iter().map(|it| it as f32).collect()),
            pl::DataType::UInt32 | pl::DataType::Boolean if !self.values.has_nulls() => {
                Column::Count(self.numbers()?.into_iter().map(|it| it as u32).collect())
            }
            _ => Column::Double(self.numbers()?),
        })
    }
}
