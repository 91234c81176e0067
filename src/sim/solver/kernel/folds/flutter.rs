//! Twin: `shaders/folds/flutter.wgsl`.

use crate::base::num::{Real, V3, V4};
use crate::sim::solver::folds::{FoldOp, LOWEST};
use crate::sim::solver::kernel::folding::*;

figure! {
    /// A node's movement about its mean. The constants are two squared noise floors, just under and just over the
    /// check's, and the reciprocal of a third of the window.
    FlutterFold {
        /// Of the distance from the mean.
        mean_square,
        /// Of the last third's movement to the first's, over the nodes that are above the lower floor.
        most_ratio_squared,
        /// The same for the higher floor, which fewer are above.
        least_ratio_squared,
    }
}

/// The slots: the window's first position, from which offsets keep the sums small, and the sums of those offsets.
const ORIGIN: usize = 1;
const WHOLE: usize = 2;
const FIRST_THIRD: usize = 3;
const LAST_THIRD: usize = 4;

/// The mean squared distance from `mean` of the offsets that `sums` adds up, with their squares in its last word.
#[inline(always)]
fn spread<R: Real>(sums: V4<R>, mean: V3<R>, inverse_count: R) -> R {
    (sums.w - (mean + mean).dot(sums.xyz)) * inverse_count + mean.length_squared()
}

impl Folding for FlutterFold {
    const SLOTS: u32 = 5;

    #[inline(always)]
    fn add<R: Real>(node: &FoldedNode<R>, slots: &mut [V4<R>]) {
        let (op, frame) = (node.op, node.frame);
        if frame == op.first {
            slots[ORIGIN].xyz = node.position;
        }
        let (offset, third) = (node.position - slots[ORIGIN].xyz, (op.end - op.first) / 3);
        for (slot, counts) in
            [(WHOLE, true), (FIRST_THIRD, frame < op.first + third), (LAST_THIRD, frame >= op.end - third)]
        {
            if counts {
                slots[slot] = V4 { xyz: slots[slot].xyz + offset, w: slots[slot].w + offset.length_squared() };
            }
        }
    }

    fn figure<R: Real>(op: &FoldOp, slots: &[V4<R>]) -> V4<R> {
        let [low_floor, high_floor, inverse_third, inverse_count] = op.constants.map(R::splat);
        let (mean, stillest, none) = (slots[WHOLE].xyz * inverse_count, R::splat(MICROMETRE_SQUARED), R::splat(LOWEST));
        let whole = spread(slots[WHOLE], mean, inverse_count);
        let [first, last] = [FIRST_THIRD, LAST_THIRD].map(|slot| spread(slots[slot], mean, inverse_third));
        let ratio = last * first.at_least(stillest).reciprocal();
        let judged = |floor: R| R::select(whole.gt(floor) | (!first.gt(stillest) & last.gt(floor)), ratio, none);
        quad([whole, judged(low_floor), judged(high_floor), none])
    }
}
