//! Distances to colliders, in double precision. No solver shares this code, so none can share its mistakes.

use crate::avatar::rig::Shape;
use glam::DVec3;

/// How far along the segment, from 0 to 1, its nearest point to `point` lies.
fn share_along([from, to]: [DVec3; 2], point: DVec3) -> f64 {
    let length_squared = from.distance_squared(to);
    if length_squared > 0.0 { ((point - from).dot(to - from) / length_squared).clamp(0.0, 1.0) } else { 0.0 }
}

fn point_to_segment(point: DVec3, segment: [DVec3; 2]) -> f64 {
    point.distance(segment[0].lerp(segment[1], share_along(segment, point)))
}

/// The nearest points are either inside both segments, on their common perpendicular, or at an end of one.
fn segment_to_segment(a: [DVec3; 2], b: [DVec3; 2]) -> f64 {
    let (u, v) = (a[1] - a[0], b[1] - b[0]);
    let normal = u.cross(v);
    let share = (b[0] - a[0]).cross(v).dot(normal) / normal.length_squared();
    let crossing = if (0.0..=1.0).contains(&share) { a[0] + u * share } else { a[0] };
    let from_a = [a[0], a[1], crossing].map(|point| point_to_segment(point, b));
    let from_b = b.map(|point| point_to_segment(point, a));
    from_a.into_iter().chain(from_b).fold(f64::INFINITY, f64::min)
}

/// From `point` to the surface; negative on the forbidden side.
pub(crate) fn point_clearance(shape: &Shape, point: DVec3) -> f64 {
    let signed = |outside: f64, inside| if inside { -outside } else { outside };
    match *shape {
        Shape::Sphere { center, radius, inside } => signed(point.distance(center) - radius, inside),
        Shape::Capsule { from, to, radius, inside } => signed(point_to_segment(point, [from, to]) - radius, inside),
        Shape::Plane { point: on, normal } => (point - on).dot(normal.normalize()),
    }
}

/// The least clearance of any point of `segment`.
pub(super) fn segment_clearance(shape: &Shape, segment: [DVec3; 2]) -> f64 {
    match *shape {
        Shape::Sphere { center, radius, inside: false } => segment_to_segment(segment, [center; 2]) - radius,
        Shape::Capsule { from, to, radius, inside: false } => segment_to_segment(segment, [from, to]) - radius,
        // The allowed side is convex, so an end is the worst.
        Shape::Sphere { .. } | Shape::Capsule { .. } | Shape::Plane { .. } => {
            point_clearance(shape, segment[0]).min(point_clearance(shape, segment[1]))
        }
    }
}

/// The least clearance of a point on its way from `path[0]` to `path[1]` while the collider goes from one of `shapes`
/// to the other. A capsule is taken to move as the point of its axis that was nearest does.
pub(super) fn swept_clearance(shapes: [&Shape; 2], path: [DVec3; 2]) -> f64 {
    let (Some((before, _)), Some((after, radius))) = (shapes[0].solid(), shapes[1].solid()) else {
        return match shapes[1] {
            Shape::Sphere { .. } | Shape::Capsule { .. } | Shape::Plane { .. } => {
                point_clearance(shapes[0], path[0]).min(point_clearance(shapes[1], path[1]))
            }
        };
    };
    let carried = (after[0] - before[0]).lerp(after[1] - before[1], share_along(before, path[0]));
    segment_to_segment([path[0] + carried, path[1]], after) - radius
}
