// The collide stage. Twin: `src/sim/solver/kernel/stages.rs`.

// The push that frees a ball of `radius` at `point` from the collider, with 1 in `w`; all zeros if they do not overlap.
fn push_out(kind: u32, inside: bool, shape: Shape, point: vec3f, radius: f32) -> vec4f {
    let offset = nearest_offset(kind, shape, point);
    if kind == PLANE {
        let depth = sub(radius, dot3(offset, shape.span));
        return select(vec4f(), vec4f(mul3(shape.span, depth), 1.0), depth > SNAP);
    }
    if kind != SPHERE && kind != CAPSULE {
        return vec4f(poisoned_vector(), 1.0);
    }
    let distance_squared = length_squared(offset);
    let reach = add(shape.radius, select(radius, -radius, inside));
    let reach_squared = mul(reach, reach);
    if select((distance_squared < reach_squared), (distance_squared > reach_squared) || (reach < 0.0), inside) {
        // A point at the very centre has no direction to leave in, so its push is zero.
        return vec4f(mul3(offset, sub(mul(reach, inverse_sqrt(distance_squared)), 1.0)), 1.0);
    }
    return vec4f();
}
