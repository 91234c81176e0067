//! Invariants: a trajectory in, a verdict out.

mod agreement;
mod contact;
mod curve;
mod expressions;
mod gauge;
mod geometry;
mod inputs;
mod limbs;
mod motion;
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

use crate::base::verdict::{Annotation, Plot, Series, Status, Verdict};
pub(crate) use curve::Curve;
pub(crate) use geometry::point_clearance;
pub(crate) use inputs::Received;
pub use quantity::Quantity;
pub use response::Rest;
pub use scope::{Points, Selection};
pub use spec::*;
pub(crate) use touch::{NEAR, TOUCH};
