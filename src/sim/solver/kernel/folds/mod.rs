//! Folding each frame into a sweep's figures. Twin: `shaders/fold.wgsl`.
//!
//! A fold is one file here, which `build.rs` finds, and its twin of the same name in `shaders/folds/`.

use super::folding::{FoldedNode, Folding};
use crate::base::num::{Real, V4};
use crate::sim::solver::folds::FoldOp;

include!(concat!(env!("OUT_DIR"), "/folds.rs"));

macro_rules! folds {
    ($($name:literal => $variant:ident, $kernel:ident,)*) => {
        /// What is kept of one node. Each word of a figure is the maximum over its frames and then over its nodes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fold { $($variant,)* }

        impl Fold {
            /// Each with its name and its WGSL.
            pub const ALL: &[(Self, &str, &str)] = &[$(
                (Self::$variant, $name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/folds/", $name, ".wgsl"))),
            )*];

            /// See [`Folding::SLOTS`].
            pub fn slots(self) -> u32 {
                match self { $(Self::$variant => $kernel::SLOTS,)* }
            }

            /// See [`Folding::READS_RIGID`].
            pub fn reads_rigid(self) -> bool {
                match self { $(Self::$variant => $kernel::READS_RIGID,)* }
            }

            #[inline(always)]
            pub(super) fn observe<R: Real>(self, node: &FoldedNode<R>, slots: &mut [V4<R>]) {
                match self { $(Self::$variant => $kernel::observe(node, slots),)* }
            }

            pub(super) fn figure<R: Real>(self, op: &FoldOp, slots: &[V4<R>]) -> V4<R> {
                match self { $(Self::$variant => $kernel::figure(op, slots),)* }
            }
        }
    };
}

for_each_fold!(folds);
