//! What outlives a run: baselines, history and repro files. Each format has a version, and each write is whole.

pub mod baseline;
pub mod history;
pub mod repro;
#[cfg(test)]
mod testing;

use crate::base::error::{At, Result};
use crate::base::files::{self, gzip};
use crate::trajectories::Inflated;
use std::io::Read;

/// A name as part of a file's name on any system: at most 40 lower-case letters, digits and dashes.
fn slug(name: &str) -> String {
    let slug = files::slug(name, |letter| letter.is_ascii_alphanumeric(), 40);
    if slug.is_empty() { "scenario".into() } else { slug }
}

/// At most `limit` bytes from gzip, whose checksum is verified. Bytes that are not gzipped are given as they are.
fn gunzip(packed: &[u8], limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Inflated::new(packed, limit).and_then(|mut packed| packed.read_to_end(&mut bytes)).at("contents")?;
    Ok(bytes)
}
