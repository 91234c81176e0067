//! Twin: `shaders/folds/swing.wgsl`.

use crate::base::num::{Real, V4};
use crate::sim::solver::kernel::folding::*;

figure! {
    /// The rotation that a node's joint adds, on the window's last frame. Each needs a figure to itself.
    SwingFold { x, y, z, w, }
}

impl Folding for SwingFold {
    #[inline(always)]
    fn add<R: Real>(node: &FoldedNode<R>, slots: &mut [V4<R>]) {
        slots[0] = node.swing();
    }
}
