// The VRMC_springBone step, with the departures that real engines make from it. Twin: `src/sim/solver/kernel/vrm.rs`.

const OPPOSED: f32 = 1e-8;

fn step_model(step: Step) {
    if step.first_substep == step.end_substep {
        return;
    }
    let seconds = substep_at(step.first_substep).seconds;
    for (var index = 0u; index < island.visits; index++) {
        let visit = visit_at(index);
        let op = node_op(visit.node);
        let frame = frame_of(op);
        var rotation: vec4f;
        if !PLAIN && visit.joint == KEEP_WORLD_ROTATION {
            rotation = keep_world_rotation(visit.node, op, frame);
            set_swing(visit.node, rotation);
        } else if visit.joint != NONE {
            rotation = step_joint(step, seconds, visit.joint, op, frame);
            set_swing(visit.node, rotation);
        } else {
            rotation = swing_of(visit.node);
        }
        place(visit.node, op, frame, rotation);
    }
}

fn keep_world_rotation(node: u32, op: NodeOp, frame: Affine) -> vec4f {
    let kept = scaled(op, matrix_of(node));
    let inverse = dual(frame);
    return unit_rotation(rotation_of_axes(unit(transposed(inverse, kept.x)), unit(transposed(inverse, kept.y)), unit(transposed(inverse, kept.z))));
}

fn step_joint(step: Step, seconds: f32, joint: u32, node: NodeOp, frame: Affine) -> vec4f {
    let substep = step.first_substep;
    let op = joint_op(joint);
    let spring = spring_of(op);
    let head = frame.position;
    let general = (op.flags & GENERAL) != 0u;
    let rest = scaled(node, frame);
    let along = affine_linear(rest, spring.axis);
    let inverse_scale = inverse_sqrt(length_squared(along));

    var metres = mul(spring.length, mul(length_squared(along), inverse_scale));
    var inverse_length = mul(spring.inverse_length, inverse_scale);
    if (op.flags & (GENERAL | STALE)) != 0u {
        var bone: vec3f;
        if general {
            place(op.node, node, frame, swing_of(op.node));
            bone = affine_linear(placed_matrix, spring.reach);
        }
        if (op.flags & STALE) != 0u {
            bone = sub3(position_of(op.tail), head);
        }
        inverse_length = inverse_sqrt(length_squared(bone));
        metres = mul(length_squared(bone), inverse_length);
    }

    if (op.flags & FIXED_LENGTH) != 0u {
        metres = spring.length;
        inverse_length = spring.inverse_length;
    }

    let position = tail(joint, POSITION).xyz;
    var velocity = sub3(position, tail(joint, PREVIOUS).xyz);
    if op.center != NONE {
        velocity = affine_linear(center_space(op.center), velocity);
    }
    var arm = sub3(out_of_center(op.center, position), head);
    arm = predict_tail(arm, velocity, mul3(along, inverse_scale), spring, seconds);
    if (op.flags & EXTERNAL_FORCE) != 0u {
        arm = add3(arm, mul3(velocity_of(op), mul(joint_extras_of(op).force_scale, seconds)));
    }
    var collided: Collided;
    if (op.flags & FIXED_STEP) != 0u {
        arm = add3(arm, mul3(sub3(head, out_of_center(op.center, tail(joint, AIM).xyz)), follow_of(op)));
        if (step.flags & CONTINUES) != 0u {
            collided = Collided(arm, tail(joint, POSITION).w, tail(joint, PREVIOUS).w);
        }
    }
    arm = tap_point(substep, joint, PREDICT, arm);
    collided.arm = tap_point(substep, joint, LENGTH, restore_length(arm, metres));
    collided = constrain_tail(substep, op, rest, collided, metres, spring.radius);
    if (op.flags & ANY_REMEDY) != 0u {
        collided = remedied(substep, joint, op, rest, collided, metres, spring.radius);
    }
    arm = tap_point(substep, joint, COLLIDE, collided.arm);
    set_tail(joint, PREVIOUS, vec4f(position, collided.last_collider));
    set_tail(joint, POSITION, vec4f(snapped3(in_center(op.center, add3(head, arm))), collided.contacts));

    var direction = mul3(arm, inverse_length);
    if (op.flags & UNRESTORED_LENGTH) != 0u {
        direction = unit(arm);
    }
    if has(UNGUARDED_NORMALIZE) && length_squared(sub3(add3(head, arm), head)) < TINY {
        // What 0 / 0 gives.
        direction = poisoned_vector();
    }
    var to = mul3(transposed(rest, direction), inverse_scale);
    if general {
        to = unit(transposed(dual(rest), direction));
    }
    return tap(substep, joint, ROTATE, normalized(swing(spring.axis, to, OPPOSED)));
}

struct Collided { arm: vec3f, contacts: f32, last_collider: f32 }

fn constrain_tail(substep: u32, op: JointOp, rest: Affine, start: Collided, metres: f32, radius: f32) -> Collided {
    var result = start;
    let head = rest.position;
    let is_limited = (op.flags & ANY_LIMIT) != 0u;
    var limit: PlacedLimit;
    if is_limited {
        limit = placed_limit(op.flags, rest, joint_extras_of(op));
        result.arm = limit_applied_to(limit, start.arm, metres);
    }
    var point = add3(head, result.arm);
    for (var hit = op.first_hit; hit < op.end_hit; hit++) {
        let collider = collider_op(island.hits_at + hit);
        var shape = shape_of(collider, substep);
        if collider.carrier != NONE {
            shape = carried_by(shape, matrix_of(collider.carrier), collider.kind);
        }
        if (op.flags & CAPSULE_FROM_HEAD) != 0u && collider.kind == CAPSULE && !collider.inside {
            shape = sphere_nearest_to(shape, head);
        }
        let push = contact(collider, shape, point, radius);
        if push.w != 0.0 {
            var pushed = add3(result.arm, push.xyz);
            if (op.flags & UNRESTORED_LENGTH) == 0u || !(collider.inside || collider.kind == PLANE) {
                pushed = with_length(pushed, metres);
            }
            if is_limited && !has(LIMIT_SKIPPED_AFTER_COLLISION) {
                pushed = limit_applied_to(limit, pushed, metres);
            }
            result = Collided(pushed, result.contacts + 1.0, f32(collider.index));
            point = add3(head, result.arm);
        }
    }
    return result;
}

fn sphere_nearest_to(capsule: Shape, head: vec3f) -> Shape {
    let share = share_of_axis(capsule, head);
    let inverse_span = select(0.0, capsule.inverse_span, capsule.inverse_span < 0.0);
    return Shape(add3(capsule.point, mul3(capsule.span, share)), capsule.radius, vec3f(), inverse_span);
}

fn rotation_of_axes(x: vec3f, y: vec3f, z: vec3f) -> vec4f {
    let sum = add(x.x, y.y);
    let difference = sub(x.x, y.y);
    // xy, yz, zx
    let pairs = add3(vec3f(x.y, y.z, z.x), vec3f(y.x, z.y, x.z));
    let w = sub3(vec3f(y.z, z.x, x.y), vec3f(z.y, x.z, y.x));
    let by_x = vec4f(add(sub(1.0, z.z), difference), pairs.x, pairs.z, w.x);
    let by_y = vec4f(pairs.x, sub(sub(1.0, z.z), difference), pairs.y, w.y);
    let by_z = vec4f(pairs.z, pairs.y, sub(add(1.0, z.z), sum), w.z);
    let by_w = vec4f(w, add(add(1.0, z.z), sum));
    return select(select(by_w, by_z, sum < 0.0), select(by_y, by_x, difference > 0.0), z.z < 0.0);
}
