//! Named columns of numbers and text, and their Parquet and CSV files.

mod cell;
mod csv;
#[cfg_attr(not(feature = "parquet"), path = "no_parquet.rs")]
mod parquet;
mod sheet;

#[cfg(feature = "cli")]
pub(crate) use sheet::headings;
pub(crate) use sheet::{count_rows, read_sheet};

use crate::base::error::{At, Error, Result};
use crate::base::files::{self, MIB};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

/// The most rows in a table or trajectory file.
pub const MAX_ROWS: usize = 32_000_000;
/// The largest table or trajectory file, once decompressed.
pub const MAX_TABLE_BYTES: u64 = 6144 * MIB;

/// Columns of equal length, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    columns: Vec<(String, Column)>,
    /// The columns of a Parquet file that were left out for their type.
    unread: BTreeSet<String>,
    /// Kept in a Parquet file's metadata. CSV has no place for them.
    pub notes: BTreeMap<String, String>,
}

/// The values of one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// Single-precision numbers.
    Single(Vec<f32>),
    /// Double-precision numbers.
    Double(Vec<f64>),
    /// Whole numbers from zero up.
    Count(Vec<u32>),
    /// Text.
    Text(Texts),
}

/// A column of text that holds each distinct value once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texts {
    distinct: Vec<String>,
    code_of: HashMap<String, u32>,
    codes: Vec<u32>,
}

impl Texts {
    /// Appends a row.
    pub fn push(&mut self, text: &str) {
        let code = self.code_of.get(text).copied().unwrap_or_else(|| {
            let code = self.distinct.len() as u32;
            self.distinct.push(text.to_owned());
            self.code_of.insert(text.to_owned(), code);
            code
        });
        self.codes.push(code);
    }

    /// The text of `row`.
    pub fn get(&self, row: usize) -> &str {
        &self.distinct[self.codes[row] as usize]
    }

    /// The text of each row.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.codes.len()).map(|row| self.get(row))
    }

    /// Each value once, in the order of first appearance.
    pub fn distinct(&self) -> &[String] {
        &self.distinct
    }

    /// For each row, its index into [`Texts::distinct`].
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// These rows, `times` over.
    pub fn repeated(self, times: usize) -> Self {
        Self { codes: self.codes.repeat(times), ..self }
    }
}

impl<T: AsRef<str>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        let mut texts = Self::default();
        rows.into_iter().for_each(|text| texts.push(text.as_ref()));
        texts
    }
}

impl Column {
    fn rows(&self) -> usize {
        match self {
            Self::Single(values) => values.len(),
            Self::Double(values) => values.len(),
            Self::Count(values) => values.len(),
            Self::Text(texts) => texts.codes.len(),
        }
    }
}

impl Table {
    /// Adds a column at the right, or replaces the one of that name.
    ///
    /// # Panics
    /// If its length differs from the other columns'.
    pub fn with(mut self, name: impl Into<String>, column: Column) -> Self {
        let name = name.into();
        assert!(self.columns.is_empty() || self.rows() == column.rows(), "column `{name}` has another length");
        match self.columns.iter_mut().find(|(known, _)| *known == name) {
            Some((_, earlier)) => *earlier = column,
            None => self.columns.push((name, column)),
        }
        self
    }

    /// How many rows it has.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |(_, column)| column.rows())
    }

    /// The column called `name`, in any letter case if there is none in this one.
    pub fn column(&self, name: &str) -> Option<&Column> {
        let exact = self.columns.iter().find(|(known, _)| known == name);
        let found = exact.or_else(|| self.columns.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)));
        found.map(|(_, column)| column)
    }

    fn required(&self, name: &str) -> Result<&Column> {
        let cause = match self.unread.contains(name) {
            true => "its type is not read; cast it to whole numbers, 32-bit or 64-bit floats, or text",
            false => "there is no such column",
        };
        self.column(name).ok_or_else(|| Error::input(format!("column `{name}`"), cause))
    }

    /// A numeric column of any kind, widened.
    pub fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        match self.required(name)? {
            Column::Single(values) => Ok(values.iter().map(|&value| value.into()).collect()),
            Column::Double(values) => Ok(values.clone()),
            Column::Count(values) => Ok(values.iter().map(|&value| value.into()).collect()),
            Column::Text(_) => Err(Error::input(format!("column `{name}`"), "it holds text, not numbers")),
        }
    }

    /// A numeric column of any kind, in single precision.
    pub fn singles(&self, name: &str) -> Result<Vec<f32>> {
        match self.required(name)? {
            Column::Single(values) => Ok(values.clone()),
            _ => Ok(self.numbers(name)?.into_iter().map(|value| value as f32).collect()),
        }
    }

    /// A numeric column whose values are all whole and not negative.
    pub fn counts(&self, name: &str) -> Result<Vec<u32>> {
        if let Column::Count(values) = self.required(name)? {
            return Ok(values.clone());
        }
        let count = |(row, value): (usize, f64)| {
            let place = || format!("column `{name}`, row {}", row + 1);
            cell::whole(value).ok_or_else(|| Error::input(place(), format!("{value} is not a whole number from 0 up")))
        };
        self.numbers(name)?.into_iter().enumerate().map(count).collect()
    }

    /// A text column.
    pub fn texts(&self, name: &str) -> Result<&Texts> {
        match self.required(name)? {
            Column::Text(texts) => Ok(texts),
            _ => Err(Error::input(format!("column `{name}`"), "it holds numbers, not text")),
        }
    }

    /// Reads every column of a Parquet or CSV file.
    #[cfg(feature = "cli")]
    pub fn read(path: &Path) -> Result<Self> {
        match files::extension(path).as_str() {
            "parquet" => Self::read_parquet(path),
            _ => {
                let like = sheet::layout_of(files::open(path, MAX_TABLE_BYTES)?);
                Self::read_csv(path, &like.map_err(|error| error.within(path.display()))?)
            }
        }
    }

    /// The contents of a file called `name`, which ends in `.parquet` or `.csv`.
    pub fn bytes_of(&self, name: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match files::extension(Path::new(name)).as_str() {
            "parquet" => self.parquet_into(&mut bytes).at(name)?,
            "csv" => self.csv_into(&mut bytes).at(name)?,
            _ => return Err(Error::input(name, "a table is saved as `.parquet` or `.csv`")),
        }
        Ok(bytes)
    }

    /// Reads from a CSV file the columns that `like` has, with the kinds that they have there.
    pub fn read_csv(path: &Path, like: &Table) -> Result<Self> {
        let file = files::open(path, MAX_TABLE_BYTES)?;
        read_sheet(file, like).map(|(table, _)| table).map_err(|error| error.within(path.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXTS: [&str; 10] = ["<script>", "=1+1", "'=1+1", "'a", "../x", "a,\"b", "髪", " a ", "two\nlines", "-x"];

    fn sample() -> Table {
        let singles = vec![0.0, -0.0, 0.1, 1e-30, 3e38, f32::INFINITY, 1.0, 1.0, 1.0, -2.5];
        Table::default()
            .with("world", Column::Count((0..10).collect()))
            .with("=name", Column::Text(TEXTS.into_iter().collect()))
            .with("single", Column::Single(singles))
            .with("double", Column::Double((0..10).map(|step| f64::from(step) / 60.0).collect()))
    }

    #[test]
    fn parquet_keeps_every_bit_and_the_notes() -> Result<()> {
        let folder = tempfile::tempdir().unwrap();
        let mut table = sample();
        table.notes.insert("format".into(), "1".into());
        table.write_parquet(&folder.path().join("t.parquet"))?;
        let read = Table::read_parquet(&folder.path().join("t.parquet"))?;
        assert_eq!(read, table);
        assert_eq!(read.singles("single")?[1].to_bits(), (-0.0f32).to_bits());
        Ok(())
    }

    #[test]
    fn a_table_with_no_rows_keeps_its_columns() -> Result<()> {
        let folder = tempfile::tempdir().unwrap();
        let table = Table::default().with("a", Column::Double(vec![])).with("b", Column::Text(Texts::default()));
        table.write_parquet(&folder.path().join("t.parquet"))?;
        assert_eq!(Table::read_parquet(&folder.path().join("t.parquet"))?, table);
        Ok(())
    }

    #[test]
    fn a_page_that_claims_a_negative_count_is_refused() -> Result<()> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("t.parquet");
        sample().write_parquet(&path)?;
        let mut bytes = std::fs::read(&path).unwrap();
        // In Thrift's compact form: the data page's header, whose first field is 10 with its sign in the lowest bit.
        let header = bytes.windows(3).position(|window| window == [0x2c, 0x15, 20]).unwrap();
        bytes[header + 2] = 21;
        assert!(Table::from_parquet(bytes).unwrap_err().ends_with("the file is damaged"));
        Ok(())
    }

    #[test]
    fn csv_reads_back_the_same_and_starts_no_formula() -> Result<()> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("t.csv");
        sample().write_csv(&path)?;
        assert_eq!(Table::read_csv(&path, &sample())?, sample());
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(text.starts_with("world,'=name,single,double\n0,<script>,0.0000000,0.0000000\n1,'=1+1,"), "{text}");
        Ok(())
    }
}
