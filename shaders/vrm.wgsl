// The VRMC_springBone step, for the `vrm` and `three-vrm` models. Twin: `src/sim/solver/kernel/vrm.rs`.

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
        if visit.joint != NONE {
            rotation = step_joint(step.first_substep, seconds, visit.joint, op, frame);
            set_swing(visit.node, rotation);
        } else {
            rotation = swing_of(visit.node);
        }
        place(visit.node, op, frame, rotation);
    }
}

fn step_joint(substep: u32, seconds: f32, joint: u32, node: NodeOp, frame: Affine) -> vec4f {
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

    let position = tail(joint, POSITION).xyz;
    var velocity = sub3(position, tail(joint, PREVIOUS).xyz);
    if op.center != NONE {
        velocity = affine_linear(matrix_of(op.center), velocity);
    }
    var arm = sub3(out_of_center(op.center, position), head);
    arm = tap_point(substep, joint, PREDICT, predict_tail(arm, velocity, mul3(along, inverse_scale), spring, seconds));
    arm = tap_point(substep, joint, LENGTH, restore_length(arm, metres));
    let collided = collide_tail(substep, op, head, arm, metres, spring.radius);
    arm = tap_point(substep, joint, COLLIDE, collided.arm);
    set_tail(joint, PREVIOUS, vec4f(position, collided.last_collider));
    set_tail(joint, POSITION, vec4f(snapped3(in_center(op.center, add3(head, arm))), collided.contacts));

    var direction = mul3(arm, inverse_length);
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

fn collide_tail(substep: u32, op: JointOp, head: vec3f, start: vec3f, metres: f32, radius: f32) -> Collided {
    var result = Collided(start, 0.0, 0.0);
    var point = add3(head, start);
    for (var hit = op.first_hit; hit < op.end_hit; hit++) {
        let collider = collider_op(island.hits_at + hit);
        var shape = shape_of(collider, substep);
        if collider.carrier != NONE {
            shape = carried_by(shape, matrix_of(collider.carrier), collider.kind);
        }
        let push = contact(collider, shape, point, radius);
        if push.w != 0.0 {
            result = Collided(with_length(add3(result.arm, push.xyz), metres), result.contacts + 1.0, f32(collider.index));
            point = add3(head, result.arm);
        }
    }
    return result;
}
