//! Checks reduced inside the kernel, so that a world of a sweep comes back as a few figures. Twin: `shaders/fold.wgsl`.

pub use super::kernel::folds::*;

use super::program::{InputAt, Quad};
use crate::base::num::Real;

/// Stands for "no value yet" in a figure, and is lower than any real one.
pub const LOWEST: f32 = -1e9;
/// A coordinate this large, or not finite, makes a world's figures meaningless.
pub const WILD: f32 = 1e9;

/// One fold on one node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FoldOp {
    /// What is kept.
    pub fold: Fold,
    /// The node.
    pub node: u32,
    /// Its parent, if the fold needs one.
    pub parent: u32,
    /// The joint whose pushes it gets.
    pub joint: u32,
    /// A row for each frame: its rigid position, and its hit radius or, if the springs did not step, -1. For
    /// a fold that does not read it, whatever its check put there.
    pub rigid: InputAt,
    /// The window's first frame.
    pub first: u32,
    /// The frame after its last.
    pub end: u32,
    /// Where its colliders start in the island's `fold_hits`.
    pub first_hit: u32,
    /// Where they end.
    pub end_hit: u32,
    /// The gain of its hit radius.
    pub gain: u32,
    /// Which of a world's figures it goes into. Figure 0 is the watch's.
    pub figure: u32,
    /// Its first slot among the island's.
    pub slot: u32,
    /// The limits, or the direction, that its [`Fold`] names; in the last word, the reciprocal of the window's length.
    pub constants: Quad,
}

/// A figure on its way back from a backend, as words whose maximum is the figure's. All zeros is no value.
pub type FoldWords = [u32; 4];

/// Adds one node's result to its world's figure.
pub fn merge(figure: &mut FoldWords, fold: Fold, value: Quad) {
    if fold == Fold::Watch {
        figure[0] = figure[0].wrapping_add(scrambled([value[0], value[1], value[2]]));
        figure[1] |= u32::from(value[3] != 0.0);
        return;
    }
    for (key, word) in figure.iter_mut().zip(value) {
        let bits = word.snapped().to_bits();
        *key = (*key).max(if bits >> 31 == 1 { !bits } else { bits | 1 << 31 });
    }
}

/// The values of a figure that is not the watch's; `None` for a word that got none.
pub fn values(figure: FoldWords) -> [Option<f64>; 4] {
    figure.map(|key| {
        let value = f32::from_bits(if key >> 31 == 1 { key ^ 1 << 31 } else { !key });
        (value > LOWEST).then_some(value.into())
    })
}

/// One node's share of the fingerprint, from what [`Real::stirred`] made of its three coordinates.
pub fn scrambled([x, y, z]: [f32; 3]) -> u32 {
    [x, y, z].iter().fold(0_u32, |hash, word| (hash.rotate_left(11) ^ word.to_bits()).wrapping_mul(0x9e37_79b1))
}
