//! Twin: `shaders/folds/lag.wgsl`.

use crate::base::num::{Real, V4};
use crate::sim::solver::kernel::folding::*;

figure! {
    /// How far a link turns from its rigid direction.
    LagFold {
        /// Between the unit vectors from the parent to the node and to its rigid position.
        chord_squared,
    }
}

impl Folding for LagFold {
    const READS_RIGID: bool = true;

    #[inline(always)]
    fn add<R: Real>(node: &FoldedNode<R>, slots: &mut [V4<R>]) {
        let ([chord_squared, ..], parent, shortest) =
            (words(&mut slots[0]), node.parent(), R::splat(MICROMETRE_SQUARED));
        let (actual, ideal) = (node.position - parent, node.rigid() - parent);
        let measurable = actual.length_squared().gt(shortest) & ideal.length_squared().gt(shortest);
        let now = (actual.unit() - ideal.unit()).length_squared();
        *chord_squared = R::select(measurable, chord_squared.at_least(now), *chord_squared);
    }
}
