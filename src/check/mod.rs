//! Invariants: a trajectory in, a verdict out.

mod plot;
mod verdict;

pub use plot::{Annotation, Drawing, Grid, Plot, Series};
pub use verdict::{Status, Verdict};
