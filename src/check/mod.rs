//! Invariants: a trajectory in, a verdict out.

mod curve;
mod figure;
mod gauge;
mod geometry;
mod motion;
mod pairing;
mod plot;
mod quantity;
mod scope;
mod spec;
mod state;
#[cfg(test)]
mod tests;
mod verdict;

pub use curve::{Curve, Summary};
pub use figure::{Bounds, Direction, Monotonic, amount};
pub use plot::{Annotation, Drawing, Grid, Plot, Series};
pub use quantity::Quantity;
pub use scope::{Points, Selection};
pub use spec::*;
pub use verdict::{Status, Verdict};
