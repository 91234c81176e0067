//! Twin: `shaders/folds/away.wgsl`.

use crate::base::num::{Real, V4};
use crate::sim::solver::kernel::folding::*;

figure! {
    /// The last frame on which a node was away from its rigid position. The constants are two squared distances, just
    /// under and just over what counts as away.
    AwayFold { last_maybe_away, last_surely_away, }
}

impl Folding for AwayFold {
    const READS_RIGID: bool = true;

    #[inline(always)]
    fn add<R: Real>(node: &FoldedNode<R>, slots: &mut [V4<R>]) {
        let ([maybe, surely, ..], [under, over, ..]) = (words(&mut slots[0]), node.op.constants);
        let (squared, now) = ((node.position - node.rigid()).length_squared(), R::splat(node.frame as f32));
        *maybe = R::select(squared.lt(R::splat(under)), *maybe, now);
        *surely = R::select(squared.lt(R::splat(over)), *surely, now);
    }
}
