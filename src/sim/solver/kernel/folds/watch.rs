//! Twin: `shaders/folds/watch.wgsl`.

use crate::base::num::{Real, V4};
use crate::sim::solver::folds::WILD;
use crate::sim::solver::kernel::folding::*;

/// Makes a world's fingerprint, and watches for [`WILD`] values. Its figure is merged as no other is.
pub struct WatchFold;

impl Folding for WatchFold {
    #[inline(always)]
    fn add<R: Real>(node: &FoldedNode<R>, slots: &mut [V4<R>]) {
        let (V4 { xyz: hash, w: wild }, at, limit) = (slots[0], node.position, R::splat(WILD));
        let tame = at.x.abs().lt(limit) & at.y.abs().lt(limit) & at.z.abs().lt(limit);
        let wild = R::select(tame, wild, R::splat(1.0));
        slots[0] = quad([hash.x.stirred(at.x), hash.y.stirred(at.y), hash.z.stirred(at.z), wild]);
    }
}
