//! Invariants: a trajectory in, a verdict out.

mod agreement;
mod contact;
mod curve;
mod expressions;
pub(crate) mod face;
mod figure;
mod gauge;
mod geometry;
mod inputs;
mod limbs;
mod motion;
mod plot;
mod quantity;
mod response;
mod scope;
mod spec;
mod state;
mod stepping;
mod symmetry;
#[cfg(test)]
mod tests;
mod touch;
mod twin;
mod verdict;

pub(crate) use curve::Curve;
pub(crate) use face::{Allowance, Amplitude, Defect, Exam};
pub use figure::Bounds;
pub(crate) use figure::{Direction, Monotonic, amount};
pub(crate) use geometry::point_clearance;
pub(crate) use inputs::Received;
pub use plot::{Annotation, Drawing, Grid, Plot, Series};
pub use quantity::Quantity;
pub use response::Rest;
pub use scope::{Points, Selection};
pub use spec::*;
pub(crate) use touch::{NEAR, TOUCH};
pub use verdict::{Status, Verdict};
