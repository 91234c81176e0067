//! A table as a polars dataframe and as a Parquet file.

use super::{Column, MAX_ROWS, MAX_TABLE_BYTES, Table};
use crate::base::error::{At, Result};
use crate::base::files;
use polars::prelude::{self as pl, ArrowDataType as Arrow, IntoColumn, NewChunkedArray, SchemaExt};
use polars_parquet::parquet::metadata::{ColumnChunkMetadata, RowGroupMetadata};
use polars_parquet::parquet::read::{BasicDecompressor, PageReader};
use polars_parquet::read::schema::parquet_to_arrow_schema;
use polars_parquet::read::{column_iter_to_arrays, infer_schema, read_metadata};
use polars_parquet::write as pages;
use std::io::{self, Cursor, Write};
use std::path::Path;

/// The most values in a Parquet file, all of which are in memory at once.
const MAX_CELLS: usize = 640_000_000;
const ROWS_IN_A_GROUP: usize = 1 << 18;
/// What the parser of a page's header may allocate beyond the size of its column.
const HEADER_ROOM: usize = 1 << 20;
/// The metadata in which Arrow writers describe the columns. It is no note of the table's.
const ARROW_SCHEMA: &str = "ARROW:schema";

impl Table {
    /// The table as a polars dataframe.
    pub fn dataframe(&self) -> pl::DataFrame {
        self.dataframe_of(0..self.rows())
    }

    fn dataframe_of(&self, rows: std::ops::Range<usize>) -> pl::DataFrame {
        let column = |(name, column): &(String, Column)| {
            let (name, rows) = (name.as_str().into(), rows.clone());
            match column {
                Column::Single(values) => pl::Float32Chunked::from_vec(name, values[rows].to_vec()).into_column(),
                Column::Double(values) => pl::Float64Chunked::from_vec(name, values[rows].to_vec()).into_column(),
                Column::Count(values) => pl::UInt32Chunked::from_vec(name, values[rows].to_vec()).into_column(),
                Column::Text(texts) => {
                    pl::StringChunked::from_iter_values(name, rows.map(|row| texts.get(row))).into_column()
                }
            }
        };
        pl::DataFrame::new(rows.len(), self.columns.iter().map(column).collect())
            .expect("a table's columns have one length and different names")
    }

    /// Writes a Parquet file, whole or not at all.
    pub fn write_parquet(&self, path: &Path) -> Result<()> {
        files::write_with(path, |out| self.parquet_into(out))
    }

    pub(crate) fn parquet_into(&self, out: impl Write) -> io::Result<()> {
        self.pages_into(out).map_err(io::Error::other)
    }

    /// Writes plain pages. The dataframe writer insists on dictionaries, which are slow and merge -0 with 0.
    fn pages_into(&self, out: impl Write) -> pl::PolarsResult<()> {
        let level = pl::CompatLevel::newest();
        let options = pages::WriteOptions {
            statistics: pages::StatisticsOptions::empty(),
            version: pages::Version::V1,
            compression: pages::CompressionOptions::Zstd(None),
            data_page_size: None,
        };
        let mut file = pages::FileWriter::try_new(out, self.dataframe_of(0..0).schema().to_arrow(level), options)?;
        for start in (0..self.rows()).step_by(ROWS_IN_A_GROUP) {
            let group = self.dataframe_of(start..self.rows().min(start + ROWS_IN_A_GROUP));
            for batch in group.iter_chunks(level, false) {
                let encodings = vec![vec![pages::Encoding::Plain]; self.columns.len()].into();
                let (rows, fields) = (batch.len() as u64, file.parquet_schema().fields().to_vec());
                file.write(rows, pages::row_group_iter(batch, encodings, fields, options))?;
            }
        }
        let note = |(key, value): (&String, &String)| pages::KeyValue { key: key.clone(), value: Some(value.clone()) };
        file.end(Some(self.notes.iter().map(note).collect())).map(drop)
    }

    /// Reads a Parquet file. Columns that hold neither numbers nor text are left out, and a duration is in seconds.
    pub fn read_parquet(path: &Path) -> Result<Self> {
        Self::from_parquet(files::read(path, MAX_TABLE_BYTES)?).at(path.display())
    }

    pub(crate) fn from_parquet(bytes: Vec<u8>) -> Result<Self, String> {
        match crate::base::panics::caught(|| decode(&bytes)) {
            Some(Ok(table)) => Ok(table),
            Some(Err(cause)) => Err(format!("cannot be read as Parquet: {cause}")),
            None => Err("cannot be read as Parquet: the file is damaged".into()),
        }
    }
}

fn decode(bytes: &[u8]) -> pl::PolarsResult<Table> {
    let metadata = read_metadata(&mut Cursor::new(bytes))?;
    let refuse = |cause: String| Err(pl::PolarsError::ComputeError(cause.into()));
    let groups = &metadata.row_groups;
    let rows = groups.iter().map(|group| group.num_rows()).fold(0, usize::saturating_add);
    if rows != metadata.num_rows {
        return refuse(format!("it claims {} rows, and its row groups {rows}", metadata.num_rows));
    }
    if rows > MAX_ROWS || rows * metadata.schema().columns().len() > MAX_CELLS {
        return refuse(format!("it has {rows} rows; the limits are {MAX_ROWS} rows and {MAX_CELLS} values"));
    }
    let chunks = groups.iter().flat_map(|group| group.parquet_columns());
    if chunks.clone().map(|chunk| chunk.uncompressed_size() as u64).fold(0, u64::saturating_add) > MAX_TABLE_BYTES {
        return refuse(format!("it expands to over the limit of {} MiB", MAX_TABLE_BYTES / files::MIB));
    }
    if !chunks.into_iter().all(|chunk| pages_fit(chunk, bytes)) {
        return refuse("the file is damaged".into());
    }
    let notes = metadata.key_value_metadata.iter().flatten().filter(|note| note.key != ARROW_SCHEMA);
    let notes = notes.filter_map(|note| Some((note.key.clone(), note.value.clone()?))).collect();
    let mut table = Table { notes, ..Table::default() };
    let declared = infer_schema(&metadata).unwrap_or_default();
    // Parquet's own types say how values are stored. Arrow's add only how to show them, as categories for one.
    for stored in parquet_to_arrow_schema(metadata.schema().fields()).iter_values() {
        let name = stored.name.as_str();
        let Some(kind) = readable(&stored.dtype) else {
            table.unread.insert(name.into());
            continue;
        };
        let field = pl::ArrowField::new(stored.name.clone(), kind, stored.is_nullable);
        let mut column = values_of(&column(&field, groups, bytes)?)?;
        if column.rows() != rows {
            return refuse(format!("column `{name}` does not have the file's {rows} rows"));
        }
        if let (Some(Arrow::Duration(unit)), Column::Double(ticks)) =
            (declared.get(name).map(|it| &it.dtype), &mut column)
        {
            let in_a_second = match unit {
                pl::ArrowTimeUnit::Second => 1.0,
                pl::ArrowTimeUnit::Millisecond => 1e3,
                pl::ArrowTimeUnit::Microsecond => 1e6,
                pl::ArrowTimeUnit::Nanosecond => 1e9,
            };
            ticks.iter_mut().for_each(|ticks| *ticks /= in_a_second);
        }
        table = table.with(name, column);
    }
    Ok(table)
}

/// The type to read a column as, if it holds numbers or text.
fn readable(stored: &Arrow) -> Option<Arrow> {
    match stored {
        Arrow::Int8 | Arrow::Int16 | Arrow::Int32 => Some(Arrow::Int32),
        Arrow::UInt8 | Arrow::UInt16 | Arrow::UInt32 => Some(Arrow::UInt32),
        Arrow::Int64 | Arrow::UInt64 | Arrow::Float32 | Arrow::Float64 | Arrow::Utf8View => Some(stored.clone()),
        _ => None,
    }
}

/// Decodes one column by itself, so that a type which this build of polars lacks in another does not stop it.
fn column(field: &pl::ArrowField, groups: &[RowGroupMetadata], file: &[u8]) -> pl::PolarsResult<pl::Series> {
    let mut arrays = Vec::new();
    for chunk in groups.iter().filter_map(|group| group.columns_under_root_iter(&field.name)?.next()) {
        let pages = pages_of(chunk, file).map(|pages| BasicDecompressor::new(pages, Vec::new()));
        let stored = &chunk.descriptor().descriptor.primitive_type;
        arrays.extend(column_iter_to_arrays(pages.into_iter().collect(), vec![stored], field.clone(), None)?.0);
    }
    match arrays.is_empty() {
        true => Ok(pl::Series::new_empty(field.name.clone(), &pl::DataType::from_arrow_field(field))),
        false => pl::Series::from_arrow_chunks(field.name.clone(), arrays),
    }
}

fn pages_of(chunk: &ColumnChunkMetadata, file: &[u8]) -> Option<PageReader> {
    let range = chunk.byte_range();
    let bytes = file.get(range.start as usize..range.end as usize)?;
    Some(PageReader::new(Cursor::new(bytes.to_vec().into()), chunk, Vec::new(), bytes.len() + HEADER_ROOM))
}

/// polars allocates what a page's header claims, and a failed allocation cannot be caught.
fn pages_fit(chunk: &ColumnChunkMetadata, file: &[u8]) -> bool {
    let Some(mut pages) = pages_of(chunk, file) else { return false };
    let (most_values, most_bytes) = (MAX_CELLS.min(chunk.num_values() as usize), chunk.uncompressed_size() as usize);
    pages.all(|page| match page {
        Ok(pages::CompressedPage::Data(page)) => {
            page.num_values() <= most_values && page.uncompressed_size() <= most_bytes
        }
        other => other.is_ok(),
    })
}

/// An empty cell is read as NaN, which is how pandas writes one, or as empty text.
fn values_of(column: &pl::Series) -> pl::PolarsResult<Column> {
    Ok(match column.dtype() {
        pl::DataType::String => Column::Text(column.str()?.iter().map(Option::unwrap_or_default).collect()),
        pl::DataType::Float32 => Column::Single(numbers_of(column.f32()?, f32::NAN)),
        pl::DataType::UInt32 if !column.has_nulls() => Column::Count(numbers_of(column.u32()?, 0)),
        _ => Column::Double(numbers_of(column.cast(&pl::DataType::Float64)?.f64()?, f64::NAN)),
    })
}

fn numbers_of<T: pl::PolarsNumericType>(column: &pl::ChunkedArray<T>, empty: T::Native) -> Vec<T::Native> {
    if column.has_nulls() {
        return column.iter().map(|value| value.unwrap_or(empty)).collect();
    }
    column.downcast_iter().map(|chunk| chunk.values().as_slice()).collect::<Vec<_>>().concat()
}
