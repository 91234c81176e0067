//! Eight AVX2 lanes, chosen at run time: `wide` picks its instructions at build time, so a stock build gets SSE2.
//!
//! Safety: the type is private to `num`, and [`super::Width::run`] names it only after detecting AVX2. That is all that
//! the intrinsics here require.

use super::{INVERSE_SQRT_SEED, MANTISSA, MAX_LANES, ONE, Real};
use std::arch::x86_64::*;
use std::mem::transmute;
use std::ops::{Add, BitAnd, BitOr, Mul, Neg, Not, Sub};

#[derive(Clone, Copy)]
pub(super) struct Avx2(__m256);

macro_rules! operators {
    ($($trait:ident $method:ident $intrinsic:ident,)*) => {$(
        impl $trait for Avx2 {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    )*};
}

operators! {
    Add add _mm256_add_ps,
    Sub sub _mm256_sub_ps,
    Mul mul _mm256_mul_ps,
    BitAnd bitand _mm256_and_ps,
    BitOr bitor _mm256_or_ps,
}

impl Neg for Avx2 {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(unsafe { _mm256_xor_ps(self.0, _mm256_set1_ps(-0.0)) })
    }
}

impl Not for Avx2 {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(unsafe { _mm256_xor_ps(self.0, _mm256_castsi256_ps(_mm256_set1_epi32(-1))) })
    }
}

impl Real for Avx2 {
    type Mask = Self;
    const LANES: usize = 8;
    const IS_FASTER_IN_PAIRS: bool = true;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(unsafe { _mm256_set1_ps(value) })
    }
    #[inline(always)]
    fn from_lanes(values: [f32; MAX_LANES]) -> Self {
        Self(unsafe { transmute::<[f32; 16], [__m256; 2]>(values) }[0])
    }
    #[inline(always)]
    fn lane(&self, lane: usize) -> f32 {
        unsafe { transmute::<&__m256, &[f32; 8]>(&self.0)[lane] }
    }
    #[inline(always)]
    fn lt(self, other: Self) -> Self {
        Self(unsafe { _mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0) })
    }
    #[inline(always)]
    fn select(mask: Self, yes: Self, no: Self) -> Self {
        Self(unsafe { _mm256_blendv_ps(no.0, yes.0, mask.0) })
    }
    #[inline(always)]
    fn any(mask: Self) -> bool {
        unsafe { _mm256_movemask_ps(mask.0) != 0 }
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(unsafe { _mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0) })
    }
    #[inline(always)]
    fn inverse_sqrt_guess(self) -> Self {
        unsafe {
            let halved = _mm256_srli_epi32::<1>(_mm256_castps_si256(self.0));
            Self(_mm256_castsi256_ps(_mm256_sub_epi32(_mm256_set1_epi32(INVERSE_SQRT_SEED as i32), halved)))
        }
    }
    #[inline(always)]
    fn stirred(self, value: Self) -> Self {
        let sum = unsafe {
            let (hash, value) = (_mm256_castps_si256(self.0), _mm256_castps_si256(value.0));
            _mm256_castsi256_ps(_mm256_add_epi32(_mm256_add_epi32(_mm256_slli_epi32::<5>(hash), hash), value))
        };
        Self(sum) & Self::splat(f32::from_bits(MANTISSA)) | Self::splat(f32::from_bits(ONE))
    }

    /// The same select, in one instruction: `max` gives its second operand for a NaN or a tie.
    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        Self(unsafe { _mm256_max_ps(floor.0, self.0) })
    }

    #[inline(always)]
    fn accelerated<T>(work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        unsafe { with_avx2(work) }
    }
}
