//! Reading a table from CSV as programs write it and as spreadsheets save it.

use super::cell::{Numbers, unguarded};
use super::{Column, MAX_ROWS, Table, Texts};
use crate::base::error::{At, Error, Result};
use crate::base::files::{self, MIB};
use csv::{ByteRecord, ReaderBuilder, Terminator};
use std::io::{BufRead, Read};

/// The longest row, together with the empty lines before it.
const MAX_ROW_BYTES: u64 = 4 * MIB;
/// The most rows of empty cells: twice what a spreadsheet holds.
const MAX_EMPTY_ROWS: usize = 1 << 21;
/// How far into a file the header is looked for.
const HEAD_BYTES: u64 = 16 * 1024;
const SEPARATORS: [u8; 4] = *b",;\t|";

/// Refuses a file with too many rows, in a tenth of the time that it would take to read them.
pub(crate) fn count_rows(mut bytes: impl BufRead) -> Result<()> {
    let (mut line, mut rows) = (Vec::new(), 0);
    for number in 1..=MAX_ROWS + MAX_EMPTY_ROWS {
        line.clear();
        let read = bytes.by_ref().take(MAX_ROW_BYTES).read_until(b'\n', &mut line).at(format_args!("line {number}"))?;
        // Whatever else is wrong, reading says.
        if read == 0 || read as u64 == MAX_ROW_BYTES {
            break;
        }
        rows += usize::from(line.iter().any(u8::is_ascii_digit));
        if rows > MAX_ROWS {
            return Err(Error::input(format!("line {number}"), too_many_rows()));
        }
    }
    Ok(())
}

fn too_many_rows() -> String {
    format!("the limit is {MAX_ROWS} rows")
}

/// All the names in the header that has the columns of `like`.
#[cfg(feature = "cli")]
pub(crate) fn headings(bytes: impl Read, like: &Table) -> Result<Vec<String>> {
    Ok(HeadingRow::find(&head_of(&mut files::decode(bytes))?, like)?.names)
}

fn head_of(text: &mut impl Read) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    text.take(HEAD_BYTES).read_to_end(&mut head).at("line 1").map(|_| head)
}

/// Reads the columns that `like` has, and gives each row's line with them.
pub(crate) fn read_sheet(bytes: impl Read, like: &Table) -> Result<(Table, Vec<u32>)> {
    let mut text = files::decode(bytes);
    let head = head_of(&mut text)?;
    let header = HeadingRow::find(&head, like)?;
    let ending = [header.line_end];
    let rest = head[header.end..].chain(text).chain(&ending[..]);
    let mut reader = dialect(header.separator, header.line_end).from_reader(rest.take(MAX_ROW_BYTES));

    let mut rows = Rows::new(&header, like);
    let mut record = ByteRecord::new();
    let mut line = header.line;
    loop {
        let more = reader.read_byte_record(&mut record).at(format_args!("line {}", line + 1))?;
        if reader.get_ref().limit() == 0 {
            let cause = format!("the row is longer than the limit of {} MiB; is a quote open?", MAX_ROW_BYTES / MIB);
            return Err(Error::input(format!("line {}", line + 1), cause));
        }
        if !more {
            return Ok((rows.table, rows.lines));
        }
        reader.get_mut().set_limit(MAX_ROW_BYTES);
        // The reader counts line feeds, so a file with none is counted by its rows.
        let last_line = (header.line + reader.position().line() as usize - 1).max(line + 1);
        if let Err(cause) = rows.push(&record, last_line) {
            let feeds = record.as_slice().iter().filter(|&&byte| byte == b'\n').count();
            return Err(Error::input(format!("line {}", last_line.saturating_sub(feeds).max(line + 1)), cause));
        }
        line = last_line;
    }
}

/// An empty table with the columns of a sheet whose layout is not known. Its header is the first line of several names that
/// has a line of as many cells under it, and a column holds numbers if its cell there is one.
pub(super) fn layout_of(bytes: impl Read) -> Result<Table> {
    let head = head_of(&mut files::decode(bytes))?;
    let line_end = if head.contains(&b'\n') { b'\n' } else { b'\r' };
    let sheets = SEPARATORS.map(|separator| {
        let is_filled = |row: &Vec<String>| row.concat().bytes().any(|byte| !SEPARATORS.contains(&byte));
        rows_in(&head, separator, line_end).filter(is_filled).collect::<Vec<_>>()
    });
    let is_number = |cell: &String| Numbers::default().real::<f64>(cell).is_ok();
    let longest = sheets.iter().map(Vec::len).max().unwrap_or(0);
    for sheet in (0..longest).flat_map(|at| sheets.iter().filter_map(move |sheet| sheet.get(at..))) {
        let [names, cells, ..] = sheet else { continue };
        let named = names.iter().zip(cells).filter(|(name, _)| !name.is_empty());
        if named.clone().count() > 1 && names.len() == cells.len() && !names.iter().any(is_number) {
            let kind = |cell| if is_number(cell) { Column::Double(Vec::new()) } else { Column::Text(Texts::default()) };
            return Ok(named.fold(Table::default(), |table, (name, cell)| table.with(name, kind(cell))));
        }
    }
    Err(Error::input("line 1", "there is no header of two or more names with a row under it"))
}

/// A reader whose rows end at one byte alone, so that its line count is exact. A CR before it stays in the last cell.
fn dialect(separator: u8, line_end: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator).terminator(Terminator::Any(line_end));
    builder
}

/// The line that names the columns.
struct HeadingRow {
    separator: u8,
    line_end: u8,
    line: usize,
    /// Where the next line starts.
    end: usize,
    names: Vec<String>,
}

impl HeadingRow {
    /// The first of the lines that name the most of the wanted columns. Whatever is above it is a title.
    fn find(head: &[u8], like: &Table) -> Result<Self> {
        let line_end = if head.contains(&b'\n') || !head.contains(&b'\r') { b'\n' } else { b'\r' };
        let (mut best, mut most, mut end) = (None, 0, 0);
        for (line, text) in (1..).zip(head.split_inclusive(|&byte| byte == line_end)) {
            end += text.len();
            for separator in
                SEPARATORS.into_iter().filter(|separator| text.contains(separator) || like.columns.len() < 2)
            {
                let names = rows_in(text, separator, line_end).next().unwrap_or_default();
                let header = Self { separator, line_end, line, end, names };
                let found = like.columns.iter().filter(|(name, _)| header.cells_called(name).next().is_some()).count();
                if found > most {
                    (best, most) = (Some(header), found);
                }
            }
            if most == like.columns.len() {
                break;
            }
        }
        let wanted = || like.columns.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(",");
        let header =
            best.ok_or_else(|| Error::input("line 1", format!("there is no header; expected {}", wanted())))?;
        for (name, _) in &like.columns {
            let cause = match header.cells_called(name).count() {
                1 => continue,
                0 => format!("the header has no column `{name}`; expected {}", wanted()),
                _ => format!("the header has the column `{name}` more than once"),
            };
            return Err(Error::input(format!("line {}", header.line), cause));
        }
        Ok(header)
    }

    fn cells_called(&self, name: &str) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(move |&cell| self.names[cell].eq_ignore_ascii_case(name))
    }
}

/// The trimmed cells of each row of `text`.
fn rows_in(text: &[u8], separator: u8, line_end: u8) -> impl Iterator<Item = Vec<String>> {
    let trimmed = |cell: &[u8]| unguarded(String::from_utf8_lossy(cell).trim().trim_matches('"')).to_owned();
    let records = dialect(separator, line_end).from_reader(text).into_byte_records().flatten();
    records.map(move |record| record.iter().map(trimmed).collect())
}

/// The rows read so far.
struct Rows {
    table: Table,
    lines: Vec<u32>,
    /// For each of the table's columns, its cell in a row.
    cells: Vec<usize>,
    width: usize,
    numbers: Numbers,
    empty: usize,
}

impl Rows {
    fn new(header: &HeadingRow, like: &Table) -> Self {
        let emptied = |column: &Column| match column {
            Column::Single(_) => Column::Single(Vec::new()),
            Column::Double(_) => Column::Double(Vec::new()),
            Column::Count(_) => Column::Count(Vec::new()),
            Column::Text(_) => Column::Text(Texts::default()),
        };
        Self {
            table: like.columns.iter().fold(Table::default(), |table, (name, kind)| table.with(name, emptied(kind))),
            lines: Vec::new(),
            cells: like.columns.iter().flat_map(|(name, _)| header.cells_called(name)).collect(),
            width: header.names.len(),
            numbers: Numbers::default(),
            empty: 0,
        }
    }

    fn push(&mut self, record: &ByteRecord, line: usize) -> Result<(), String> {
        if record.as_slice().trim_ascii().is_empty() {
            self.empty += 1;
            return if self.empty > MAX_EMPTY_ROWS {
                Err(format!("over {MAX_EMPTY_ROWS} rows are empty"))
            } else {
                Ok(())
            };
        }
        if self.lines.len() == MAX_ROWS {
            return Err(too_many_rows());
        }
        let spills = (self.width..record.len()).any(|cell| !record[cell].trim_ascii().is_empty());
        if spills || self.cells.iter().any(|&cell| cell >= record.len()) {
            return Err(format!("the row has {} cells, and the header {}", record.len(), self.width));
        }
        let text = str::from_utf8(record.as_slice()).map_err(|_| NOT_UTF8)?;
        let cell_at = |cell: usize| {
            let found = record.range(cell).and_then(|range| text.get(range)).ok_or(NOT_UTF8)?;
            Ok::<_, &str>(if cell + 1 == record.len() { found.trim_end_matches('\r') } else { found })
        };
        // Spaces around a name are its own, unless the numbers beside it are padded too.
        let padded = self.table.columns.iter().zip(&self.cells).any(|((_, column), &cell)| {
            !matches!(column, Column::Text(_)) && (record[cell].starts_with(b" ") || record[cell].ends_with(b" "))
        });
        for ((name, column), &cell) in self.table.columns.iter_mut().zip(&self.cells) {
            let cell = cell_at(cell)?;
            let pushed = match column {
                Column::Single(values) => self.numbers.real(cell).map(|value| values.push(value)),
                Column::Double(values) => self.numbers.real(cell).map(|value| values.push(value)),
                Column::Count(values) => self.numbers.count(cell).map(|value| values.push(value)),
                Column::Text(texts) => {
                    texts.push(unguarded(if padded { cell.trim() } else { cell }));
                    Ok(())
                }
            };
            pushed.map_err(|cause| format!("column `{name}`: {cause}"))?;
        }
        self.lines.push(line as u32);
        Ok(())
    }
}

const NOT_UTF8: &str = "the text is not UTF-8; save the file as \"CSV UTF-8\"";

#[test]
fn rows_are_counted_up_to_the_limit_with_the_header_and_empty_ones_left_out() {
    let count = |rows| count_rows(format!("a,b\n,\n\n{}", "1\n".repeat(rows)).as_bytes()).map_err(|it| it.to_string());
    assert_eq!([MAX_ROWS, MAX_ROWS + 1].map(count), [Ok(()), Err("line 32000004: the limit is 32000000 rows".into())]);
}
