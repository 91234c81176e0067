//! Checks reduced inside the kernel, so that a world of a sweep comes back as a few figures. Twin: `shaders/fold.wgsl`.

pub use super::kernel::folds::*;

use super::program::{InputAt, Quad};
use crate::base::num::Real;

/// Stands for "no value yet" in a figure, and is lower than any real one.
pub const LOWEST: f32 = -1e9;
/// A coordinate this large, or not finite, makes a world's figures meaningless.
pub const WILD: f32 = 1e9;

/// The most that one node may add to a [`total`].
pub const LARGEST_TERM: f32 = 255.0;

/// Declares a choice that the host hands to the kernels as a number.
macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($(#[$about])* $variant,)* }

        impl $name {
            /// In the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];
        }
    };
}

numbered! {
    /// What [`RangeFold`] reads on each frame. The *other* node is [`FoldOp::parent`].
    Sensor {
        /// The distance from the point.
        Distance,
        /// The offset from the point, along the direction.
        Along,
        /// How far the distance from the other node is from the offset.
        Link,
        /// The distance moved since the last frame, times the weight.
        Step,
        /// The chord between two unit vectors from the other node: to this one, and along the direction plus the offset
        /// times the way to the point.
        Aim,
        /// The chord between this frame's rotation and the last one's, as quaternions.
        Turn,
        /// How far the rotation's length is from 1.
        RotationLength,
        /// How often it was pushed.
        Pushes,
        /// How often a guard repaired it.
        Guards,
        /// The least gap to a collider. The weight is the hit radius.
        Gap,
        /// The same for the whole link from the other node.
        LinkGap,
        /// The lesser [`Sensor::Link`] from the other node or its particle. A weight above 0 leaves out frames with a push.
        Stretch,
    }
}

numbered! {
    /// Which of a node's points a [`Sensor`] reads.
    SensedPoint {
        /// The node itself.
        Node,
        /// Its particle.
        Particle,
        /// The position from which that particle's velocity is measured.
        PreviousParticle,
    }
}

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
    if fold == Fold::Squares {
        // In whole numbers, so that the order of the nodes does not matter.
        let mut rest = value[0].between(0.0, LARGEST_TERM) * 256.0;
        for word in &mut figure[..3] {
            *word += rest as u32;
            rest = rest.fract() * 65536.0;
        }
        figure[3] |= u32::from(value[0] > LARGEST_TERM);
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

/// The sum that [`SquaresFold`] made; `None` if a term was too large.
pub fn total([high, middle, low, too_large]: FoldWords) -> Option<f64> {
    (too_large == 0).then(|| (f64::from(high) + (f64::from(middle) + f64::from(low) / 65536.0) / 65536.0) / 256.0)
}

/// One node's share of the fingerprint, from what [`Real::stirred`] made of its three coordinates.
pub fn scrambled([x, y, z]: [f32; 3]) -> u32 {
    [x, y, z].iter().fold(0_u32, |hash, word| (hash.rotate_left(11) ^ word.to_bits()).wrapping_mul(0x9e37_79b1))
}
