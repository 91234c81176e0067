//! Two vectors of lanes, worked on together. A joint's step is one long chain of dependent operations, so a processor
//! waits for much of it. With two chains, it works on one while it waits for the other.

use super::{MAX_LANES, Real};
use std::ops::{Add, BitAnd, BitOr, Mul, Neg, Not, Sub};

#[derive(Clone, Copy)]
pub struct LanePair<R>(R, R);

macro_rules! operators {
    ($($trait:ident $method:ident ($($other:ident)?),)*) => {$(
        impl<R: $trait<Output = R>> $trait for LanePair<R> {
            type Output = Self;
            #[inline(always)]
            fn $method(self $(, $other: Self)?) -> Self {
                Self(self.0.$method($($other.0)?), self.1.$method($($other.1)?))
            }
        }
    )*};
}

operators! {
    Add add (other),
    Sub sub (other),
    Mul mul (other),
    BitAnd bitand (other),
    BitOr bitor (other),
    Neg neg (),
    Not not (),
}

impl<R: Real> Real for LanePair<R> {
    type Mask = LanePair<R::Mask>;
    const LANES: usize = 2 * R::LANES;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(R::splat(value), R::splat(value))
    }
    #[inline(always)]
    fn from_lanes(values: [f32; MAX_LANES]) -> Self {
        let mut later = values;
        later.copy_within(R::LANES.., 0);
        Self(R::from_lanes(values), R::from_lanes(later))
    }
    #[inline(always)]
    fn lane(&self, lane: usize) -> f32 {
        if lane < R::LANES { self.0.lane(lane) } else { self.1.lane(lane - R::LANES) }
    }
    #[inline(always)]
    fn lt(self, other: Self) -> Self::Mask {
        LanePair(self.0.lt(other.0), self.1.lt(other.1))
    }
    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self(R::select(mask.0, yes.0, no.0), R::select(mask.1, yes.1, no.1))
    }
    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        R::any(mask.0 | mask.1)
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs(), self.1.abs())
    }
    #[inline(always)]
    fn inverse_sqrt_guess(self) -> Self {
        Self(self.0.inverse_sqrt_guess(), self.1.inverse_sqrt_guess())
    }
    #[inline(always)]
    fn stirred(self, value: Self) -> Self {
        Self(self.0.stirred(value.0), self.1.stirred(value.1))
    }
    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        Self(self.0.at_least(floor.0), self.1.at_least(floor.1))
    }
    #[inline(always)]
    fn accelerated<T>(work: impl FnOnce() -> T) -> T {
        R::accelerated(work)
    }
}
