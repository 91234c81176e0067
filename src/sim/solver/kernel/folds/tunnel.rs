//! Twin: `shaders/folds/tunnel.wgsl`.

use crate::base::num::{Real, V4};
use crate::sim::solver::kernel::folding::*;

figure! {
    /// How deep a node's path between two frames cuts into a collider. The constants are two gaps, just under and just
    /// over what counts as touching.
    TunnelFold {
        /// Where it was not pushed, and touched at neither end by the smaller gap.
        maybe_unseen,
        /// The same by the larger gap.
        surely_unseen,
        /// Seen or not.
        depth,
        /// The most in a frame.
        pushes,
    }
}

impl Folding for TunnelFold {
    const SLOTS: u32 = 2;
    const READS_RIGID: bool = true;

    #[inline(always)]
    fn add<R: Real>(node: &FoldedNode<R>, slots: &mut [V4<R>]) {
        let (V4 { xyz: last, w: last_pusher }, [under, over, ..]) = (slots[1], node.op.constants);
        let ([maybe_unseen, surely_unseen, deepest, pushes], now) = (words(&mut slots[0]), node.position);
        *pushes = pushes.at_least(node.pushes());
        let Some(radius) = node.radius() else { return };
        let (zero, half) = (R::splat(0.0), R::splat(0.5));
        for collider in node.colliders() {
            let Some(before) = node.described(collider, node.frame - 1) else { continue };
            let Some(after) = node.described(collider, node.frame) else { continue };
            let at_ends = (-gap(collider, &before, last, radius)).at_least(-gap(collider, &after, now, radius));
            let depth = if is_solid(collider) { -swept_gap([&before, &after], [last, now], radius) } else { at_ends };
            let index = R::splat(collider.id as f32);
            let pushed = (last_pusher - index).abs().lt(half) | (node.pusher() - index).abs().lt(half);
            let unseen = R::select(pushed, zero, depth.at_least(zero));
            *maybe_unseen = maybe_unseen.at_least(R::select(at_ends.lt(R::splat(-under)), unseen, zero));
            *surely_unseen = surely_unseen.at_least(R::select(at_ends.lt(R::splat(-over)), unseen, zero));
            *deepest = deepest.at_least(depth);
        }
    }

    #[inline(always)]
    fn remember<R: Real>(node: &FoldedNode<R>, slots: &mut [V4<R>]) {
        slots[1] = V4 { xyz: node.position, w: node.pusher() };
    }
}
