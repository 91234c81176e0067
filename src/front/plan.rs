//! A run as plain data.

pub use crate::sim::plan::*;
