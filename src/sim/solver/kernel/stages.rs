//! The four stages, as pure functions. Twins: `shaders/stages/*.wgsl`, which users may replace.

use super::inputs::{LaneShape, Spring};
use crate::avatar::rig::ShapeKind;
use crate::base::num::{Real, SNAP, V3, V4};
use crate::sim::solver::program::{ColliderOp, Substep};

/// The `vrm` tail before any constraint, relative to the head, as `arm` is.
#[inline(always)]
pub fn predict_tail<R: Real>(arm: V3<R>, velocity: V3<R>, rest: V3<R>, spring: &Spring<R>, seconds: R) -> V3<R> {
    arm + velocity * (R::splat(1.0) - spring.drag)
        + rest * (spring.stiffness * seconds)
        + spring.gravity_direction * (spring.gravity * seconds)
}

/// A particle before any constraint. `rest` is where stiffness pulls it, by the share `pull`.
#[inline(always)]
pub fn predict_particle<R: Real>(
    position: V3<R>,
    velocity: V3<R>,
    air: V3<R>,
    (rest, pull): (V3<R>, R),
    spring: &Spring<R>,
    substep: &Substep,
) -> V3<R> {
    let drag = (spring.drag * R::splat(substep.drag_scale)).between(0.0, 0.99);
    let kept = (R::splat(1.0) - drag * (R::splat(60.0) * R::splat(substep.seconds))).between(0.01, 1.0);
    let acceleration = spring.gravity_direction * (spring.gravity * R::splat(substep.gravity_scale)) + air;
    let moved = position + (velocity * kept + acceleration * R::splat(substep.force_scale));
    moved + (rest - moved) * pull
}

/// `arm` brought to `length`. Zero stays zero.
#[inline(always)]
pub fn with_length<R: Real>(arm: V3<R>, length: R) -> V3<R> {
    arm * (length * arm.length_squared().inverse_sqrt())
}

/// To `point` from a sphere's centre, or from the nearest point of a capsule's segment.
#[inline(always)]
pub fn nearest_offset<R: Real>(kind: ShapeKind, shape: &LaneShape<R>, point: V3<R>) -> V3<R> {
    let offset = point - shape.point;
    match kind {
        ShapeKind::Sphere | ShapeKind::Plane => offset,
        ShapeKind::Capsule => offset - shape.span * (offset.dot(shape.span) * shape.inverse_span).between(0.0, 1.0),
    }
}

/// The lanes in which a ball of `radius` at `point` overlaps the collider, and the push that would free it there.
/// `None` if there are none.
#[inline(always)]
pub fn push_out<R: Real>(op: &ColliderOp, shape: &LaneShape<R>, point: V3<R>, radius: R) -> Option<(R::Mask, V3<R>)> {
    let offset = nearest_offset(op.kind, shape, point);
    match op.kind {
        ShapeKind::Plane => {
            let depth = radius - offset.dot(shape.span);
            let hit = depth.gt(R::splat(SNAP));
            if R::any(hit) { Some((hit, shape.span * depth)) } else { None }
        }
        ShapeKind::Sphere | ShapeKind::Capsule => {
            let (squared, reach) = (offset.length_squared(), shape.radius + if op.inside { -radius } else { radius });
            let hit =
                if op.inside { squared.gt(reach * reach) | reach.lt(R::splat(0.0)) } else { squared.lt(reach * reach) };
            // A point at the very centre has no direction to leave in, so its push is zero.
            if R::any(hit) { Some((hit, offset * (reach * squared.inverse_sqrt() - R::splat(1.0)))) } else { None }
        }
    }
}

/// The shortest rotation between two unit vectors, not yet normalised; a half turn if `1 + from·to < opposed`.
#[inline(always)]
pub fn swing<R: Real>(from: V3<R>, to: V3<R>, opposed: f32) -> V4<R> {
    // Equal to `1 + from·to`, without the cancellation near a half turn.
    let turn = V4 { xyz: from.cross(to), w: (from + to).length_squared() * R::splat(0.5) };
    let flipped = turn.w.lt(R::splat(opposed));
    if !R::any(flipped) {
        return turn;
    }
    let zero = R::splat(0.0);
    let (about_z, about_x) = (V3 { x: -from.y, y: from.x, z: zero }, V3 { x: zero, y: -from.z, z: from.y });
    V4::select(flipped, V4 { xyz: V3::select(from.x.abs().gt(from.z.abs()), about_z, about_x), w: zero }, turn)
}
