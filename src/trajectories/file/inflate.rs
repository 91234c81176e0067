//! Reading through gzip, within limits.

use crate::base::files::MIB;
use flate2::bufread::MultiGzDecoder;
use std::io::{self, BufRead, BufReader, Read, Take};

/// The most that gzip may expand. The CSV of an avatar that stands still reaches about 50.
const MAX_EXPANSION: u64 = 250;
/// Data of this size may expand by any factor.
const HARMLESS_BYTES: u64 = 64 * MIB;

/// A file's bytes, decompressed if they are gzipped.
pub(crate) enum Inflated<R> {
    Plain(BufReader<R>),
    Gzipped {
        /// Reads through a `Take` that never ends, as a count of the bytes consumed.
        decoder: Box<MultiGzDecoder<Take<BufReader<R>>>>,
        produced: u64,
        limit: u64,
    },
}

impl<R: Read> Inflated<R> {
    /// Reading fails once gzip has given over `limit` bytes.
    pub fn new(bytes: R, limit: u64) -> io::Result<Self> {
        let mut bytes = BufReader::new(bytes);
        if !bytes.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
            return Ok(Self::Plain(bytes));
        }
        Ok(Self::Gzipped { decoder: Box::new(MultiGzDecoder::new(bytes.take(u64::MAX))), produced: 0, limit })
    }
}

impl<R: Read> Read for Inflated<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (decoder, produced, limit) = match self {
            Self::Plain(bytes) => return bytes.read(buffer),
            Self::Gzipped { decoder, produced, limit } => (decoder, produced, *limit),
        };
        let damaged = |cause| io::Error::other(format!("the gzip data is damaged or cut short ({cause})"));
        let count = decoder.read(buffer).map_err(damaged)?;
        *produced += count as u64;
        let consumed = u64::MAX - decoder.get_ref().limit();
        if *produced > limit {
            return Err(io::Error::other(format!("the file expands to over the limit of {} MiB", limit / MIB)));
        }
        if *produced > HARMLESS_BYTES.max(consumed * MAX_EXPANSION) {
            return Err(io::Error::other(format!("the file expands by over the limit of {MAX_EXPANSION} times")));
        }
        Ok(count)
    }
}
