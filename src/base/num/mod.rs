//! Exact arithmetic over lanes. Twin: `shaders/exact.wgsl`.
//!
//! Only `+`, `-`, `*`, comparisons and selects touch a float, because only those give the same bits on every GPU.
//! Everything is inlined by force, so that it is compiled with the instruction set of [`Real::accelerated`].

#[cfg(target_arch = "x86_64")]
mod avx2;
mod pair;
mod portable;
pub mod random;
mod vector;

pub use pair::LanePair;
pub use vector::{Affine, V3, V4};

use std::ops::{Add, BitAnd, BitOr, Mul, Neg, Not, Sub};

/// The most lanes that any [`Real`] has.
pub const MAX_LANES: usize = 16;

/// Values nearer to zero than this are stored as +0: motion that dies away reaches subnormals, which GPUs flush.
pub const SNAP: f32 = 1e-12;

/// The least argument of [`Real::inverse_sqrt`].
pub const TINY: f32 = 1e-20;

const INVERSE_SQRT_SEED: u32 = 0x5f37_5a86;
const MANTISSA: u32 = 0x7f_ffff;
const ONE: u32 = 1.0_f32.to_bits();

/// One `f32` in each of several lanes. Lanes never mix.
pub trait Real:
    Copy + Send + Sync + 'static + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    /// A truth value in each lane.
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;
    /// How many lanes.
    const LANES: usize;
    /// Whether it is one register, of which a [`LanePair`] keeps the processor busier.
    const IS_FASTER_IN_PAIRS: bool = false;

    /// `value` in every lane.
    fn splat(value: f32) -> Self;
    /// The first [`Self::LANES`] of `values`.
    fn from_lanes(values: [f32; MAX_LANES]) -> Self;
    /// The value in one of its lanes.
    fn lane(&self, lane: usize) -> f32;
    /// False where either side is NaN.
    fn lt(self, other: Self) -> Self::Mask;
    /// `yes` where `mask` holds, else `no`.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Whether any lane holds. Only for skipping work that a select would discard.
    fn any(mask: Self::Mask) -> bool;
    /// Clears the sign bit.
    fn abs(self) -> Self;
    /// `1 / sqrt(self)` to about 3%, from the bits alone.
    fn inverse_sqrt_guess(self) -> Self;
    /// A running hash, kept in the mantissa of a number from 1 to 2, with the mantissa of `value` stirred in.
    fn stirred(self, value: Self) -> Self;

    /// Runs `work` compiled for this type's instruction set. It must be an `#[inline(always)]` closure.
    #[inline(always)]
    fn accelerated<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    /// False where either side is NaN.
    #[inline(always)]
    fn gt(self, other: Self) -> Self::Mask {
        other.lt(self)
    }

    /// Keeps a NaN in `self`, so that a blow-up stays visible.
    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        Self::select(self.lt(floor), floor, self)
    }

    /// Limits `self` to `low..=high`, keeping a NaN.
    #[inline(always)]
    fn between(self, low: f32, high: f32) -> Self {
        let (raised, high) = (self.at_least(Self::splat(low)), Self::splat(high));
        Self::select(raised.gt(high), high, raised)
    }

    /// 1 where `mask` holds, else 0.
    #[inline(always)]
    fn count(mask: Self::Mask) -> Self {
        Self::select(mask, Self::splat(1.0), Self::splat(0.0))
    }

    /// +0 for anything within [`SNAP`] of it.
    #[inline(always)]
    fn snapped(self) -> Self {
        Self::select(self.abs().lt(Self::splat(SNAP)), Self::splat(0.0), self)
    }

    /// `1 / sqrt(max(self, TINY))`, by three Newton steps.
    #[inline(always)]
    fn inverse_sqrt(self) -> Self {
        let x = self.at_least(Self::splat(TINY));
        let half = x * Self::splat(0.5);
        newton_step(newton_step(newton_step(x.inverse_sqrt_guess(), half), half), half)
    }

    /// `1 / self`, for magnitudes from 1e-20 up.
    #[inline(always)]
    fn reciprocal(self) -> Self {
        let root = self.abs().inverse_sqrt();
        let guess = Self::select(self.lt(Self::splat(0.0)), -(root * root), root * root);
        guess + guess * (Self::splat(1.0) - self * guess)
    }

    /// The smoothstep from 0 at `low` to 1 at `low + 1 / inverse_width`.
    #[inline(always)]
    fn smooth_step(self, low: f32, inverse_width: f32) -> Self {
        let t = ((self - Self::splat(low)) * Self::splat(inverse_width)).between(0.0, 1.0);
        (t * t) * (Self::splat(3.0) - (t + t))
    }
}

/// Whether all of `values` are finite. It takes no branch for each, and so runs on SIMD lanes.
pub fn are_finite(values: &[f32]) -> bool {
    // One more than the largest exponent carries into the sign.
    values.iter().fold(0, |carried, value| carried | (value.abs().to_bits() + (1 << 23))) >> 31 == 0
}

/// Rises from 0 to 1 as `share` does, starting and ending level. For the host; kernels have [`Real::smooth_step`].
pub fn eased(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Written as a correction to `y`, which rounds without bias; `y * (1.5 - ...)` always falls short.
#[inline(always)]
fn newton_step<R: Real>(y: R, half_x: R) -> R {
    y + y * (R::splat(0.5) - (half_x * y) * y)
}

/// Work that can be done at any lane width.
pub trait LaneWork {
    /// What it gives.
    type Output;
    /// Does it with `R`.
    fn run<R: Real>(self) -> Self::Output;
}

/// Which lanes the CPU uses. All give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// One lane.
    Scalar,
    /// What [`Width::Widest`] is without AVX2.
    #[cfg(test)]
    Portable,
    /// Eight lanes: AVX2 if this processor has it, else the instructions that the build may assume.
    Widest,
}

impl Width {
    /// Does `work` at this width.
    pub fn run<W: LaneWork>(self, work: W) -> W::Output {
        match self {
            Self::Scalar => work.run::<f32>(),
            #[cfg(target_arch = "x86_64")]
            Self::Widest if is_x86_feature_detected!("avx2") => work.run::<avx2::Avx2>(),
            _ => work.run::<wide::f32x8>(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples() -> impl Iterator<Item = f32> {
        (0..20_000).map(|draw| libm::exp(80.0 * random::unit(7, draw, "exponent") - 40.0) as f32)
    }

    #[test]
    fn roots_and_reciprocals_are_within_two_units_in_the_last_place() {
        for x in samples() {
            let error = |ours: f32, truth: f64| (f64::from(ours) / truth - 1.0).abs();
            assert!(error(x.inverse_sqrt(), 1.0 / f64::from(x).sqrt()) < 2.0 * f64::from(f32::EPSILON), "{x}");
            assert!(error((-x).reciprocal(), -1.0 / f64::from(x)) < 2.0 * f64::from(f32::EPSILON), "{x}");
        }
        assert_eq!((1.0.inverse_sqrt(), 1.0.reciprocal()), (1.0_f32, 1.0_f32));
    }

    #[test]
    fn every_width_gives_the_scalar_bits() {
        struct Mix;
        impl LaneWork for Mix {
            type Output = Vec<u32>;
            fn run<R: Real>(self) -> Vec<u32> {
                let mix = |x: R| (x.inverse_sqrt() - (-x).reciprocal() * x.smooth_step(0.15, 5.0)).snapped();
                samples().map(|x| mix(R::splat(x)).lane(R::LANES - 1).to_bits()).collect()
            }
        }
        assert_eq!(Width::Scalar.run(Mix), Width::Portable.run(Mix));
        assert_eq!(Width::Scalar.run(Mix), Width::Widest.run(Mix));
    }
}
