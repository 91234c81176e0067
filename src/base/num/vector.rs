//! Vectors, quaternions and matrices of lanes. Twin: `shaders/exact.wgsl`.

use super::Real;
use std::ops::{Add, Mul, Sub};

/// A point or direction in each lane.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "coordinates")]
pub struct V3<R> {
    pub x: R,
    pub y: R,
    pub z: R,
}

/// A quaternion, or four words of input, in each lane.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "coordinates")]
pub struct V4<R> {
    pub xyz: V3<R>,
    pub w: R,
}

/// A matrix's three axes and its translation, in each lane.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "columns")]
pub struct Affine<R> {
    pub x: V3<R>,
    pub y: V3<R>,
    pub z: V3<R>,
    pub position: V3<R>,
}

impl<R: Real> Add for V3<R> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<R: Real> Sub for V3<R> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<R: Real> Mul<R> for V3<R> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: R) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

impl<R: Real> V3<R> {
    /// The same vector in every lane.
    #[inline(always)]
    pub fn splat([x, y, z]: [f32; 3]) -> Self {
        Self { x: R::splat(x), y: R::splat(y), z: R::splat(z) }
    }

    /// `yes` where `mask` holds, else `no`.
    #[inline(always)]
    pub fn select(mask: R::Mask, yes: Self, no: Self) -> Self {
        Self { x: R::select(mask, yes.x, no.x), y: R::select(mask, yes.y, no.y), z: R::select(mask, yes.z, no.z) }
    }

    /// Summed in the order x, y, z.
    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    /// Its dot product with itself.
    #[inline(always)]
    pub fn length_squared(self) -> R {
        self.dot(self)
    }

    /// Of unit length; zero stays zero.
    #[inline(always)]
    pub fn unit(self) -> Self {
        self * self.length_squared().inverse_sqrt()
    }

    /// Goes `share` of the way back to `earlier`. Exact for a share of 0, and for equal ends.
    #[inline(always)]
    pub fn back_to(self, earlier: Self, share: R) -> Self {
        self - (self - earlier) * share
    }

    /// See [`Real::snapped`].
    #[inline(always)]
    pub fn snapped(self) -> Self {
        Self { x: self.x.snapped(), y: self.y.snapped(), z: self.z.snapped() }
    }
}

impl<R: Real> V4<R> {
    /// The same words in every lane.
    #[inline(always)]
    pub fn splat([x, y, z, w]: [f32; 4]) -> Self {
        Self { xyz: V3::splat([x, y, z]), w: R::splat(w) }
    }

    /// The quaternion that does not turn.
    #[inline(always)]
    pub fn identity() -> Self {
        Self::splat([0.0, 0.0, 0.0, 1.0])
    }

    /// `yes` where `mask` holds, else `no`.
    #[inline(always)]
    pub fn select(mask: R::Mask, yes: Self, no: Self) -> Self {
        Self { xyz: V3::select(mask, yes.xyz, no.xyz), w: R::select(mask, yes.w, no.w) }
    }

    /// Each word times `factor`.
    #[inline(always)]
    pub fn scaled(self, factor: R) -> Self {
        Self { xyz: self.xyz * factor, w: self.w * factor }
    }

    /// Word by word.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        let (a, b) = (self.xyz, other.xyz);
        Self { xyz: V3 { x: a.x * b.x, y: a.y * b.y, z: a.z * b.z }, w: self.w * other.w }
    }

    /// See [`Real::snapped`].
    #[inline(always)]
    pub fn snapped(self) -> Self {
        Self { xyz: self.xyz.snapped(), w: self.w.snapped() }
    }

    /// The words of one lane.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> [f32; 4] {
        [self.xyz.x.lane(lane), self.xyz.y.lane(lane), self.xyz.z.lane(lane), self.w.lane(lane)]
    }
}

impl<R: Real> Affine<R> {
    /// `direction` under the axes alone.
    #[inline(always)]
    pub fn linear(&self, direction: V3<R>) -> V3<R> {
        self.x * direction.x + self.y * direction.y + self.z * direction.z
    }

    /// `point` under the whole matrix.
    #[inline(always)]
    pub fn point(&self, point: V3<R>) -> V3<R> {
        self.linear(point) + self.position
    }

    /// `direction` under the transposed axes, which undo a rotation.
    #[inline(always)]
    pub fn transposed(&self, direction: V3<R>) -> V3<R> {
        V3 { x: self.x.dot(direction), y: self.y.dot(direction), z: self.z.dot(direction) }
    }

    /// The inverse transpose of the axes. It carries normals, and its [`Self::transposed`] undoes [`Self::linear`].
    #[inline(always)]
    pub fn dual(&self) -> Self {
        let x = self.y.cross(self.z);
        let inverse_volume = self.x.dot(x).reciprocal();
        let (y, z) = (self.z.cross(self.x), self.x.cross(self.y));
        Self { x: x * inverse_volume, y: y * inverse_volume, z: z * inverse_volume, position: self.position }
    }

    /// See [`V3::back_to`].
    #[inline(always)]
    pub fn back_to(&self, earlier: &Self, share: R) -> Self {
        Self {
            x: self.x.back_to(earlier.x, share),
            y: self.y.back_to(earlier.y, share),
            z: self.z.back_to(earlier.z, share),
            position: self.position.back_to(earlier.position, share),
        }
    }

    /// With each axis scaled.
    #[inline(always)]
    pub fn stretched(&self, scale: V3<R>) -> Self {
        Self { x: self.x * scale.x, y: self.y * scale.y, z: self.z * scale.z, position: self.position }
    }

    /// Turned by a unit quaternion, in its own frame.
    #[inline(always)]
    pub fn turned(&self, rotation: V4<R>) -> Self {
        let (q, one) = (rotation.xyz, R::splat(1.0));
        let twice = q + q;
        let (xx, yy, zz) = (q.x * twice.x, q.y * twice.y, q.z * twice.z);
        let (xy, yz, zx) = (q.x * twice.y, q.y * twice.z, q.z * twice.x);
        let w = twice * rotation.w;
        Self {
            x: self.linear(V3 { x: one - (yy + zz), y: xy + w.z, z: zx - w.y }),
            y: self.linear(V3 { x: xy - w.z, y: one - (zz + xx), z: yz + w.x }),
            z: self.linear(V3 { x: zx + w.y, y: yz - w.x, z: one - (xx + yy) }),
            position: self.position,
        }
    }
}
