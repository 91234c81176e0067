//! Twin: `shaders/folds/squares.wgsl`.

use crate::base::num::{Real, V4};
use crate::sim::solver::folds::FoldOp;
use crate::sim::solver::kernel::folding::*;

/// A node's mean squared distance from a point, which stands in for its rigid position. The nodes' figures are added
/// up, and [`crate::sim::solver::folds::total`] reads them.
pub struct SquaresFold;

impl Folding for SquaresFold {
    const SLOTS: u32 = 2;

    #[inline(always)]
    fn add<R: Real>(node: &FoldedNode<R>, slots: &mut [V4<R>]) {
        slots[1].w = slots[1].w + (node.position - node.rigid()).length_squared();
    }

    fn figure<R: Real>(op: &FoldOp, slots: &[V4<R>]) -> V4<R> {
        quad([slots[1].w * R::splat(op.constants[3]); 4])
    }
}
