//! Twin: `shaders/folds/depth.wgsl`.

use crate::base::num::{Real, V4};
use crate::sim::solver::kernel::folding::*;
use crate::sim::solver::kernel::stages::nearest_offset;

figure! {
    /// How deep a node goes into a collider, and the most pushes that it gets in a frame.
    DepthFold { depth, pushes, }
}

impl Folding for DepthFold {
    const READS_RIGID: bool = true;

    #[inline(always)]
    fn add<R: Real>(node: &FoldedNode<R>, slots: &mut [V4<R>]) {
        let [depth, pushes, ..] = words(&mut slots[0]);
        *pushes = pushes.at_least(node.pushes());
        let Some(radius) = node.radius() else { return };
        for collider in node.colliders() {
            let Some(shape) = node.described(collider, node.frame) else { continue };
            if !is_solid(collider) {
                *depth = depth.at_least(-gap(collider, &shape, node.position, radius));
                continue;
            }
            // Compare squared distances first, and take the square root only when this could be the deepest yet.
            let squared = nearest_offset(collider.kind, &shape, node.position).length_squared();
            let reach = shape.radius + radius;
            let deeper = squared.lt((reach - *depth) * (reach - *depth).abs());
            if R::any(deeper) {
                *depth = R::select(deeper, reach - root(squared), *depth);
            }
        }
    }
}
