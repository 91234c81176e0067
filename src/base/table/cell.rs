//! One cell of a CSV file: text that a spreadsheet must not run, and numbers as spreadsheets save them.

use crate::base::text::shortened;
use std::borrow::Cow;
use std::str::FromStr;

/// Whether a spreadsheet would take `text` for a formula, had it no apostrophes in front.
fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// `text`, behind the apostrophe that keeps a spreadsheet from running it, if it needs one.
pub(super) fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`guarded`].
pub(super) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

/// `value`, if it is a count.
pub(super) fn whole(value: f64) -> Option<u32> {
    Some(value as u32).filter(|&count| f64::from(count) == value)
}

/// Reads one file's numbers, whose decimal mark is a point or a comma, but the same throughout.
#[derive(Debug, Default)]
pub(super) struct Numbers {
    comma: Option<bool>,
}

impl Numbers {
    /// A real number, `nan` or `inf`.
    pub fn real<T: FromStr>(&mut self, cell: &str) -> Result<T, String> {
        let cell = cell.trim();
        if self.comma == Some(false)
            && let Ok(value) = cell.parse()
        {
            return Ok(value);
        }
        let value = respelt(cell).parse().map_err(|_| match cell {
            "" => "the cell is empty; write `nan` for a value that is not a number".to_owned(),
            _ => format!("`{}` is not a number", shortened(cell)),
        })?;
        let comma = cell.contains(',');
        if (comma || cell.contains('.')) && *self.comma.get_or_insert(comma) != comma {
            return Err(format!("`{cell}` has another decimal mark than earlier numbers; save without digit grouping"));
        }
        Ok(value)
    }

    /// A whole number from zero up, which a spreadsheet may have given decimals.
    pub fn count(&mut self, cell: &str) -> Result<u32, String> {
        let cell = cell.trim();
        if let Ok(count) = cell.parse() {
            return Ok(count);
        }
        if cell.is_empty() {
            return Err("the cell is empty".into());
        }
        let grouped = |(front, back): (&str, &str)| back.len() == 3 && !front.starts_with('0');
        if cell.rsplit_once(['.', ',']).is_some_and(grouped) {
            return Err(format!("`{}` may have decimals or grouped digits; save it with neither", shortened(cell)));
        }
        whole(self.real(cell)?).ok_or_else(|| format!("`{}` is not a whole number from 0 up", shortened(cell)))
    }
}

/// A number as Rust spells it.
fn respelt(cell: &str) -> String {
    // Microsoft's C library writes `-nan(ind)`.
    cell.strip_suffix("(ind)").unwrap_or(cell).replace(',', ".").replace('\u{2212}', "-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_spreadsheets_and_c_libraries_write_them() {
        for (cell, value) in [("0,25", 0.25), (" -1.5E-02 ", -0.015), ("\u{2212}2", -2.0), ("-Inf", f64::NEG_INFINITY)]
        {
            assert_eq!(Numbers::default().real(cell), Ok(value));
        }
        for cell in ["nan", "NaN", "-nan", "-nan(ind)"] {
            assert!(Numbers::default().real::<f32>(cell).unwrap().is_nan());
        }
        assert_eq!(Numbers::default().count("12,00"), Ok(12));
    }

    #[test]
    fn grouped_digits_are_never_taken_for_decimals() {
        let mut numbers = Numbers::default();
        assert_eq!(numbers.real("0.5"), Ok(0.5));
        assert!(numbers.real::<f64>("1,234").unwrap_err().contains("decimal mark"));
        assert!(numbers.real::<f64>("1,234.5").is_err());
        assert!(numbers.count("1.000").unwrap_err().contains("grouped"));
    }
}
