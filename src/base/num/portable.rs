//! Lanes that every processor has.

use super::{INVERSE_SQRT_SEED, MANTISSA, MAX_LANES, ONE, Real};
use bytemuck::cast;
use wide::{f32x8, u32x8};

impl Real for f32 {
    type Mask = bool;
    const LANES: usize = 1;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }
    #[inline(always)]
    fn from_lanes(values: [f32; MAX_LANES]) -> Self {
        values[0]
    }
    #[inline(always)]
    fn lane(&self, _: usize) -> f32 {
        *self
    }
    #[inline(always)]
    fn lt(self, other: Self) -> bool {
        self < other
    }
    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }
    #[inline(always)]
    fn any(mask: bool) -> bool {
        mask
    }
    #[inline(always)]
    fn abs(self) -> Self {
        f32::abs(self)
    }
    #[inline(always)]
    fn inverse_sqrt_guess(self) -> Self {
        f32::from_bits(INVERSE_SQRT_SEED.wrapping_sub(self.to_bits() >> 1))
    }
    #[inline(always)]
    fn stirred(self, value: Self) -> Self {
        f32::from_bits(self.to_bits().wrapping_mul(33).wrapping_add(value.to_bits()) & MANTISSA | ONE)
    }
}

impl Real for f32x8 {
    type Mask = f32x8;
    const LANES: usize = 8;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        f32x8::splat(value)
    }
    #[inline(always)]
    fn from_lanes(values: [f32; MAX_LANES]) -> Self {
        f32x8::from_array(values.as_chunks().0[0])
    }
    #[inline(always)]
    fn lane(&self, lane: usize) -> f32 {
        self.as_array()[lane]
    }
    #[inline(always)]
    fn lt(self, other: Self) -> Self {
        self.simd_lt(other)
    }
    #[inline(always)]
    fn select(mask: Self, yes: Self, no: Self) -> Self {
        (mask & yes) | (!mask & no)
    }
    #[inline(always)]
    fn any(mask: Self) -> bool {
        mask.any()
    }
    #[inline(always)]
    fn abs(self) -> Self {
        f32x8::abs(self)
    }
    #[inline(always)]
    fn inverse_sqrt_guess(self) -> Self {
        cast(u32x8::splat(INVERSE_SQRT_SEED) - (cast::<_, u32x8>(self) >> 1_u32))
    }
    #[inline(always)]
    fn stirred(self, value: Self) -> Self {
        let (hash, value): (u32x8, u32x8) = (cast(self), cast(value));
        cast(((hash << 5_u32) + hash + value) & u32x8::splat(MANTISSA) | u32x8::splat(ONE))
    }
}
