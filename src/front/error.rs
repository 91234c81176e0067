//! Errors and warnings, each with its place.

pub use crate::base::error::{Error, Result, Warning};
