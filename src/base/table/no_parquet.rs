//! Takes the place of the Parquet reader and writer in a build without the `parquet` feature.

use super::Table;
use std::io::{self, Write};

const ABSENT: &str = "springlab was built without its `parquet` feature";

impl Table {
    pub(crate) fn parquet_into(&self, _: impl Write) -> io::Result<()> {
        Err(io::Error::other(ABSENT))
    }

    pub(crate) fn from_parquet(_: Vec<u8>) -> Result<Self, String> {
        Err(ABSENT.into())
    }
}
