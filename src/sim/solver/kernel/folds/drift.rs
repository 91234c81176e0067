//! Twin: `shaders/folds/drift.wgsl`.

use crate::base::num::{Real, V4};
use crate::sim::solver::folds::FoldOp;
use crate::sim::solver::kernel::folding::*;

figure! {
    /// A node's mean offset from a point, which stands in for its rigid position: along the direction that the constants
    /// give, and its squared length. A figure keeps maxima alone, so the least of each is negated.
    DriftFold { most_along, least_along_negated, most_squared, least_squared_negated, }
}

impl Folding for DriftFold {
    const SLOTS: u32 = 2;

    #[inline(always)]
    fn add<R: Real>(node: &FoldedNode<R>, slots: &mut [V4<R>]) {
        slots[1].xyz = slots[1].xyz + (node.position - node.rigid());
    }

    fn figure<R: Real>(op: &FoldOp, slots: &[V4<R>]) -> V4<R> {
        let V4 { xyz: direction, w: inverse_count } = V4::<R>::splat(op.constants);
        let mean = slots[1].xyz * inverse_count;
        let (along, squared) = (mean.dot(direction), mean.length_squared());
        quad([along, -along, squared, -squared])
    }
}
