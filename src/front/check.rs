//! Invariants: a trajectory in, a verdict out.

pub use crate::base::verdict::{Annotation, Bounds, Drawing, Grid, Plot, Series, Status, Verdict};
pub use crate::checks::*;
