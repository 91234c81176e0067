//! Twin: `shaders/folds/extent.wgsl`.

use crate::base::num::{Real, V4};
use crate::sim::solver::kernel::folding::*;
use crate::sim::solver::program::NONE;

figure! {
    /// How far a node goes from the origin, and from its parent.
    ExtentFold { largest_coordinate, longest_link_squared, }
}

impl Folding for ExtentFold {
    #[inline(always)]
    fn add<R: Real>(node: &FoldedNode<R>, slots: &mut [V4<R>]) {
        let ([coordinate, link_squared, ..], at) = (words(&mut slots[0]), node.position);
        *coordinate = coordinate.at_least(at.x.abs().at_least(at.y.abs()).at_least(at.z.abs()));
        if node.op.parent != NONE {
            *link_squared = link_squared.at_least((at - node.parent()).length_squared());
        }
    }
}
