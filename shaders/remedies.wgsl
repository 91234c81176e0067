// The collisions that remedies add to the `vrm` step. Twin: `src/sim/solver/kernel/remedies.rs`.

const RESTING: f32 = 1e-6;

fn remedied(substep: u32, joint: u32, op: JointOp, rest: Affine, start: Collided, metres: f32, radius: f32) -> Collided {
    var result = start;
    let last_round = select(0u, LINK_ROUNDS, (op.flags & LINK_COLLISION) != 0u);
    for (var lap = u32((op.flags & SWEPT_COLLISION) == 0u); lap <= last_round; lap++) {
        let contacts = result.contacts;
        result = collide_again(substep, joint, op, lap == 0u, rest, result, metres, radius);
        if result.contacts == contacts && lap > 0u {
            break;
        }
    }
    remember(joint, op, rest.position, add3(rest.position, result.arm));
    return result;
}

fn collide_again(substep: u32, joint: u32, op: JointOp, sweeps: bool, rest: Affine, start: Collided, metres: f32, radius: f32) -> Collided {
    var result = start;
    let head = rest.position;
    for (var hit = op.first_hit; hit < op.end_hit; hit++) {
        let collider = collider_op(island.hits_at + hit);
        var shape = shape_of(collider, substep);
        if collider.inside || collider.kind == PLANE || shape.inverse_span < 0.0 {
            continue;
        }
        if collider.carrier != NONE {
            shape = carried_by(shape, matrix_of(collider.carrier), collider.kind);
        }
        let reach = add(shape.radius, radius);
        var freed: vec4f;
        if sweeps {
            var last = shape;
            if collider.carrier == NONE {
                last = last_shape_of(collider, substep);
            }
            let push = swept_push(shape, last, tail(joint, LAST_AIM).xyz, add3(head, result.arm), reach);
            freed = vec4f(add3(result.arm, push.xyz), push.w);
        } else {
            freed = link_turned_aside(collider.kind, shape, head, result.arm, metres, reach);
        }
        if freed.w != 0.0 {
            var pushed = with_length(freed.xyz, metres);
            if (op.flags & ANY_LIMIT) != 0u {
                pushed = limit_applied_to(placed_limit(op.flags, rest, joint_extras_of(op)), pushed, metres);
            }
            result = Collided(pushed, result.contacts + 1.0, f32(collider.index));
        }
    }
    return result;
}

fn square_root(square: f32) -> f32 { return mul(at_least(square, 0.0), inverse_sqrt(square)); }

fn share_of_axis(shape: Shape, point: vec3f) -> f32 {
    return between(mul(dot3(sub3(point, shape.point), shape.span), shape.inverse_span), 0.0, 1.0);
}

fn nearest_on_axis(shape: Shape, start: vec3f, path: vec3f) -> vec3f {
    let across = sub3(path, mul3(shape.span, mul(dot3(path, shape.span), shape.inverse_span)));
    let on_lines = mul(dot3(sub3(shape.point, start), across), reciprocal(at_least(length_squared(across), TINY)));
    let guess = add3(shape.point, mul3(shape.span, share_of_axis(shape, add3(start, mul3(path, between(on_lines, 0.0, 1.0))))));
    let along = mul(dot3(sub3(guess, start), path), reciprocal(at_least(length_squared(path), TINY)));
    return add3(shape.point, mul3(shape.span, share_of_axis(shape, add3(start, mul3(path, between(along, 0.0, 1.0))))));
}

// The push, with 1 in `w` if the tail passed through.
fn swept_push(shape: Shape, last: Shape, earlier: vec3f, to: vec3f, reach: f32) -> vec4f {
    let start = add3(earlier, add3(sub3(shape.point, last.point), mul3(sub3(shape.span, last.span), share_of_axis(shape, to))));
    let path = sub3(to, start);
    let center = nearest_on_axis(shape, start, path);
    let direction = unit(path);
    let offset = sub3(start, center);
    let nearest = sub(0.0, dot3(offset, direction));
    let half_chord_squared = sub(mul(reach, reach), length_squared(add3(offset, mul3(direction, nearest))));
    let entry = sub(nearest, square_root(half_chord_squared));
    let normal = unit(add3(offset, mul3(direction, at_least(entry, 0.0))));
    let ahead = dot3(sub3(to, center), normal);
    let passed = (half_chord_squared > TINY) && (nearest > SNAP) && (nearest < dot3(path, direction));
    return vec4f(mul3(normal, sub(reach, ahead)), f32(passed && ((entry > SNAP) || (ahead < -SNAP))));
}

// The direction, with 1 in `w` if the link cuts the collider.
fn link_turned_aside(kind: u32, shape: Shape, head: vec3f, arm: vec3f, metres: f32, full_reach: f32) -> vec4f {
    let head_distance = square_root(length_squared(nearest_offset(kind, shape, head)));
    let allowed = sub(add(head_distance, head_distance), full_reach);
    let reach = select(full_reach, allowed, allowed < full_reach);
    let center = sub3(nearest_on_axis(shape, head, arm), head);
    let inverse_distance = inverse_sqrt(length_squared(center));
    let toward = mul3(center, inverse_distance);
    let link_squared = mul(metres, metres);
    let tangent_squared = sub(length_squared(center), mul(reach, reach));
    let by_tail = mul(add(link_squared, tangent_squared), mul(0.5, inverse_sqrt(link_squared)));
    let cosine = mul(select(square_root(tangent_squared), by_tail, link_squared < tangent_squared), inverse_distance);
    let inward = dot3(arm, toward);
    let aside = sub3(arm, mul3(toward, inward));
    let cuts = (reach > SNAP) && (inward > mul(add(cosine, RESTING), metres));
    let freed = add3(mul3(toward, cosine), mul3(unit(aside), square_root(sub(1.0, mul(cosine, cosine)))));
    return vec4f(freed, f32(cuts && (length_squared(aside) > TINY)));
}
