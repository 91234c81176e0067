//! Invariants, and the one way to judge a run.

pub mod cloth;
mod comparison;
mod contract;
mod curve;
mod depth;
mod evidence;
mod folding;
mod gauge;
mod geometry;
mod judging;
pub mod kinds;
mod limbs;
mod prelude;
mod quantity;
mod remake;
mod roots;
mod scope;
mod sensing;
mod spec;
mod symmetry;
#[cfg(test)]
mod tests;
mod touch;
mod weights;

pub use contract::{Invariant, Reference};
pub use curve::Curve;
pub use evidence::Evidence;
pub use folding::{FoldBuilder, FoldReader, WorldVerdict, watched};
pub(crate) use geometry::point_clearance;
pub use judging::{fold, judge, judge_rerunning};
pub(crate) use kinds::for_each_check;
pub use kinds::settles::Rest;
pub use kinds::*;
pub use quantity::Quantity;
pub(crate) use scope::matching;
pub use scope::{Points, Selection};
pub use spec::Spec;
pub(crate) use touch::TOUCH;
