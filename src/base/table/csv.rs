//! Writing a table as CSV.

use super::cell::guarded;
use super::{Column, Table};
use crate::base::error::Result;
use crate::base::files;
use std::fmt::{Display, Write as _};
use std::io::{self, Write};
use std::path::Path;

/// The fewest decimals that a real number is written with.
const DECIMALS: usize = 7;

impl Table {
    /// Writes a CSV file, whole or not at all. Numbers read back exactly, and text never starts a formula.
    pub fn write_csv(&self, path: &Path) -> Result<()> {
        files::write_with(path, |out| self.csv_into(out))
    }

    pub(crate) fn csv_into(&self, out: impl Write) -> io::Result<()> {
        let mut out = csv::Writer::from_writer(out);
        out.write_record(self.columns.iter().map(|(name, _)| guarded(name).into_owned()))?;
        let mut cell = String::new();
        for row in 0..self.rows() {
            for (_, column) in &self.columns {
                cell.clear();
                match column {
                    // Adding zero turns -0 into 0.
                    Column::Single(values) => write_decimal(&mut cell, values[row] + 0.0),
                    Column::Double(values) => write_decimal(&mut cell, values[row] + 0.0),
                    Column::Count(values) => cell += &values[row].to_string(),
                    Column::Text(texts) => cell += &guarded(texts.get(row)),
                }
                out.write_field(&cell)?;
            }
            out.write_record(None::<&[u8]>)?;
        }
        out.flush()
    }
}

/// Fills an empty cell with the shortest digits that read back as `value`, padded to [`DECIMALS`].
fn write_decimal(cell: &mut String, value: impl Display) {
    write!(cell, "{value}").expect("a string takes any text");
    if !cell.ends_with(|last: char| last.is_ascii_digit()) {
        return cell.make_ascii_lowercase();
    }
    let point = cell.find('.').unwrap_or_else(|| {
        cell.push('.');
        cell.len() - 1
    });
    cell.extend(std::iter::repeat_n('0', (point + 1 + DECIMALS).saturating_sub(cell.len())));
}
