//! Joint limits. Twin: `shaders/limit.wgsl`.

use super::inputs::JointExtras;
use super::stages::with_length;
use crate::base::num::{Affine, Real, V3};
use crate::sim::solver::program::JointOp;

/// A direction whose squared distance from a pole is below this lies on the pole.
const POLE_SQUARED: f32 = 1e-12;

/// A joint's limit, in this step's pose.
pub struct PlacedLimit<R> {
    is_cone: bool,
    /// From limit space to the world.
    frame: Affine<R>,
    /// Its transpose takes the world to limit space, up to a scale.
    inverse: Affine<R>,
    extras: JointExtras<R>,
}

impl<R: Real> PlacedLimit<R> {
    /// `rest` is the joint's matrix with its bind rotation.
    #[inline(always)]
    pub fn new(flags: u32, rest: &Affine<R>, extras: JointExtras<R>) -> Self {
        let frame = rest.turned(extras.limit_frame);
        let inverse = if flags & JointOp::GENERAL != 0 { frame.dual() } else { frame };
        Self { is_cone: flags & JointOp::CONE_LIMIT != 0, frame, inverse, extras }
    }

    /// `arm`, which has `length`, within the limit. One that is within it already keeps its bits.
    #[inline(always)]
    pub fn applied_to(&self, arm: V3<R>, length: R) -> V3<R> {
        let direction = self.inverse.transposed(arm).unit();
        let (outside, edge) = match self.is_cone {
            true => cone_edge(direction, &self.extras),
            false => spherical_edge(direction, &self.extras),
        };
        V3::select(outside, with_length(self.frame.linear(edge), length), arm)
    }
}

/// Where `direction` is outside a cone, and where it then goes. Cosines stand in for angles.
#[inline(always)]
fn cone_edge<R: Real>(direction: V3<R>, limit: &JointExtras<R>) -> (R::Mask, V3<R>) {
    let V3 { x, y, z } = direction;
    // Not `1 - y * y`, which cancels near the poles.
    let across = x * x + z * z;
    let (factor, off_pole) = (limit.angle_sine * across.inverse_sqrt(), across.gt(R::splat(POLE_SQUARED)));
    let (x, z) = (R::select(off_pole, factor * x, R::splat(0.0)), R::select(off_pole, factor * z, limit.angle_sine));
    (y.lt(limit.angle_cosine), V3 { x, y: limit.angle_cosine, z })
}

/// The same for a spherical limit, and for a hinge, which is one with no yaw.
#[inline(always)]
fn spherical_edge<R: Real>(direction: V3<R>, limit: &JointExtras<R>) -> (R::Mask, V3<R>) {
    let (V3 { x, y, z }, zero) = (direction, R::splat(0.0));
    let across = y * y + z * z;
    let (factor, off_pole) = (across.inverse_sqrt(), across.gt(R::splat(POLE_SQUARED)));
    let (cosine, sine) = (R::select(off_pole, factor * y, R::splat(1.0)), R::select(off_pole, factor * z, zero));
    let (pitched, yawed) = (cosine.lt(limit.angle_cosine), x.abs().gt(limit.yaw_sine));
    let cosine = R::select(pitched, limit.angle_cosine, cosine);
    let sine = R::select(pitched, R::select(z.lt(zero), -limit.angle_sine, limit.angle_sine), sine);
    let sideways = R::select(yawed, R::select(x.lt(zero), -limit.yaw_sine, limit.yaw_sine), x);
    let in_plane = R::select(yawed, limit.yaw_cosine, across * factor);
    (pitched | yawed, V3 { x: sideways, y: in_plane * cosine, z: in_plane * sine })
}
