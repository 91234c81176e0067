//! Trajectory files: the 12-column CSV, our Parquet, and vrm-conformance's positions.

mod bare;
mod columns;
mod conformance;
mod grid;
mod header;
mod inflate;
#[cfg(test)]
mod tests;

pub(crate) use inflate::Inflated;

use super::Trajectory;
use crate::base::error::{At, Error, Result, unknown};
use crate::base::files;
use crate::base::table::{MAX_TABLE_BYTES, Table, count_rows, read_sheet};
use flate2::Compression;
use flate2::write::GzEncoder;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::str::FromStr;

/// The axes that a file's positions are given in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Axes {
    /// Ours: right-handed, +Y up.
    #[default]
    Gltf,
    /// Left-handed, +Y up, avatars facing +Z. X is negated on reading.
    Unity,
}

impl Axes {
    /// Each with the name that scripts and flags take.
    pub const NAMED: [(&str, Self); 2] = [("gltf", Self::Gltf), ("unity", Self::Unity)];
}

impl FromStr for Axes {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let found = Self::NAMED.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(typed));
        found.map(|(_, axes)| axes).ok_or_else(|| unknown("axes", typed, Self::NAMED.map(|(name, _)| name)))
    }
}

impl Trajectory {
    /// The 12 columns of the CSV and one for each other sample channel, as a polars dataframe.
    #[cfg(feature = "parquet")]
    pub fn dataframe(&self) -> polars::prelude::DataFrame {
        columns::with_channels(columns::positions(self), self).dataframe()
    }

    /// Whether [`Trajectory::write`] knows the format that `path` names. Ask before a long run.
    pub fn can_write(path: &Path) -> Result<()> {
        match format_of(path) {
            ("csv", _) | ("parquet", false) => Ok(()),
            _ => Err(Error::input(path.display(), "a trajectory is written as .csv, .csv.gz or .parquet")),
        }
    }

    /// Writes a `.csv`, `.csv.gz` or `.parquet` file, whole or not at all. Only Parquet holds the other channels.
    pub fn write(&self, path: &Path) -> Result<()> {
        Self::can_write(path)?;
        files::write_with(path, |out| self.write_into(path, out))
    }

    /// The contents of a file called `name`, which [`Trajectory::can_write`].
    pub(crate) fn write_into(&self, name: &Path, out: impl Write) -> io::Result<()> {
        let table = columns::positions(self);
        match format_of(name) {
            ("parquet", _) => {
                let mut table = columns::with_channels(table, self);
                table.notes.insert(header::KEY.into(), header::written(self));
                table.parquet_into(out)
            }
            _ if self.rigid.len() != self.world.len() => {
                Err(io::Error::other("the CSV needs rigid-follow positions, which this trajectory lacks"))
            }
            (_, false) => table.csv_into(out),
            (_, true) => {
                let mut out = GzEncoder::new(out, Compression::fast());
                table.csv_into(&mut out)?;
                out.try_finish()
            }
        }
    }

    /// Whether `path` is named like a file that [`Trajectory::read`] takes.
    pub fn is_file_name(path: &Path) -> bool {
        format_of(path) != ("", false)
    }

    /// Reads a CSV, Parquet or positions JSON file, gzipped or not, whatever it is called.
    pub fn read(path: &Path, axes: Axes) -> Result<Self> {
        Self::from_bytes(files::open(path, MAX_TABLE_BYTES)?, axes).map_err(|error| error.within(path.display()))
    }

    fn from_bytes(mut file: impl Read + Seek, axes: Axes) -> Result<Self> {
        let mut bytes = inflated(&mut file)?;
        let start = bytes.fill_buf().at("byte 0")?;
        let mut trajectory = if start.starts_with(b"PAR1") {
            let mut whole = Vec::new();
            bytes.read_to_end(&mut whole).at("the gzip stream")?;
            let table = Table::from_parquet(whole).at("its contents")?;
            if let Some(note) = table.notes.get(header::KEY) {
                return match axes {
                    Axes::Gltf => header::read(note, &table),
                    Axes::Unity => Err(Error::input("axes", "springlab wrote this file, so its axes are not Unity's")),
                };
            }
            bare::from_table(table, |row| format!("row {}", row + 1))?
        } else if conformance::opens(start) {
            conformance::read(bytes)?
        } else {
            count_rows(bytes)?;
            file.rewind().at("byte 0")?;
            let (table, lines) = read_sheet(inflated(file)?, &columns::positions(&Self::default()))?;
            bare::from_table(table, |row| format!("line {}", lines[row]))?
        };
        if axes == Axes::Unity {
            let points = [&mut trajectory.world, &mut trajectory.parent, &mut trajectory.rigid];
            points.into_iter().flatten().for_each(|point| point.x = -point.x);
        }
        Ok(trajectory)
    }
}

fn inflated(file: impl Read) -> Result<impl BufRead> {
    Ok(BufReader::with_capacity(1 << 16, Inflated::new(file, MAX_TABLE_BYTES).at("byte 0")?))
}

/// The format that a name stands for, empty if none, and whether it ends in `.gz`.
fn format_of(path: &Path) -> (&'static str, bool) {
    let gzipped = files::extension(path) == "gz";
    let inner = if gzipped { files::extension(&path.with_extension("")) } else { files::extension(path) };
    let known = ["csv", "tsv", "txt", "parquet", "json"].into_iter().find(|known| *known == inner);
    (known.unwrap_or_default(), gzipped)
}
