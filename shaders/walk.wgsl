// What both models do with nodes, centers and carried colliders. Twin: `src/sim/solver/kernel/walk.rs`.

// The node placed last, which is usually the next one's parent, and its matrix.
var<private> placed_node: u32 = NONE;
var<private> placed_matrix: Affine;

fn remember(joint: u32, op: JointOp, head: vec3f, end: vec3f) {
    set_tail(joint, AIM, vec4f(snapped3(in_center(op.center, head)), 0.0));
    set_tail(joint, LAST_AIM, vec4f(snapped3(end), 0.0));
}

fn frame_of(op: NodeOp) -> Affine {
    if op.parent == NONE {
        return local_of(op);
    }
    var parent = placed_matrix;
    if op.parent != placed_node {
        parent = matrix_of(op.parent);
    }
    let position = affine_point(parent, inputs[source_at(op.local, row)].xyz);
    if (op.flags & ROTATED) == 0u {
        return Affine(parent.x, parent.y, parent.z, position);
    }
    let local = local_of(op);
    return Affine(affine_linear(parent, local.x), affine_linear(parent, local.y), affine_linear(parent, local.z), position);
}

fn scaled(op: NodeOp, frame: Affine) -> Affine {
    if (op.flags & SCALED) == 0u {
        return frame;
    }
    return stretched(frame, scale_of(op));
}

fn place(node: u32, op: NodeOp, frame: Affine, rotation: vec4f) {
    placed_node = node;
    placed_matrix = scaled(op, turned(frame, rotation));
    if PLAIN && (op.flags & FORWARDED) != 0u {
        keep(node_slot(node), vec4f(placed_matrix.position, 0.0));
    } else {
        keep_affine(node_slot(node), placed_matrix);
    }
}

fn center_space(center: u32) -> Affine {
    let m = matrix_of(center);
    if (node_op(center).flags & UNTURNED_CENTER) == 0u {
        return m;
    }
    return Affine(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0), m.position);
}

fn out_of_center(center: u32, point: vec3f) -> vec3f {
    if center == NONE {
        return point;
    }
    return affine_point(center_space(center), point);
}

fn in_center(center: u32, point: vec3f) -> vec3f {
    if center == NONE {
        return point;
    }
    let m = center_space(center);
    return transposed(dual(m), sub3(point, m.position));
}

fn hold(step: Step) {
    for (var joint = 0u; joint < island.joints; joint++) {
        let op = joint_op(joint);
        set_tail(joint, HELD, vec4f(in_center(op.center, position_of(op.tail)), 0.0));
    }
    for (var node = 0u; node < island.nodes; node++) {
        if (step.flags & RESET) != 0u {
            set_swing(node, IDENTITY);
        }
        var op = node_op(node);
        op.flags &= ~FORWARDED;
        place(node, op, frame_of(op), swing_of(node));
    }
    for (var joint = 0u; joint < island.joints; joint++) {
        hold_tail(joint, step);
    }
}

fn hold_tail(joint: u32, step: Step) {
    let op = joint_op(joint);
    let reset = (step.flags & RESET) != 0u;
    var point = position_of(op.tail);
    if reset {
        let spring = spring_of(op);
        var start = mul3(spring.axis, spring.length);
        if (op.flags & GIVEN_START) != 0u {
            start = joint_extras_of(op).start;
        }
        point = affine_point(matrix_of(op.node), start);
    }
    point = in_center(select(op.center, NONE, reset && has(TAILS_START_IN_WORLD_SPACE)), point);
    var position = tail(joint, POSITION).xyz;
    var previous = tail(joint, PREVIOUS).xyz;
    if reset {
        position = snapped3(point);
        if row == 0u || !has(RESET_KEEPS_HISTORY) {
            previous = position;
        }
    } else if (step.flags & CARRY) != 0u {
        let shift = sub3(point, tail(joint, HELD).xyz);
        position = snapped3(add3(position, shift));
        previous = snapped3(add3(previous, shift));
    }
    let continues = (step.flags & CONTINUES) != 0u;
    set_tail(joint, POSITION, vec4f(position, select(0.0, tail(joint, POSITION).w, continues)));
    set_tail(joint, PREVIOUS, vec4f(previous, select(0.0, tail(joint, PREVIOUS).w, continues)));
    set_tail(joint, LAST_AIM, vec4f(tail(joint, LAST_AIM).xyz, 0.0));
    if (op.flags & ANY_REMEDY) != 0u && (step.flags & (RESET | CARRY)) != 0u {
        remember(joint, op, position_of(op.node), position_of(op.tail));
    }
}

// A new kind of shape stops the shader from compiling here, until `carried_by`, `nearest_offset`, `push_out`, the
// remedies and the folds' distances all know it.
const_assert SHAPE_KINDS == 3u;

// NaN, which ends the run as a failure.
fn poisoned_vector() -> vec3f { return vec3f(bitcast<f32>(0x7fc00000u | zero)); }

fn carried_by(shape: Shape, carrier: Affine, kind: u32) -> Shape {
    var span = affine_linear(carrier, shape.span);
    if kind == PLANE {
        span = unit(affine_linear(dual(carrier), shape.span));
    }
    let root = inverse_sqrt(length_squared(span));
    let inverse_span = select(mul(root, root), shape.inverse_span, shape.inverse_span < 0.0);
    return Shape(affine_point(carrier, shape.point), shape.radius, span, inverse_span);
}

// To `point` from a sphere's centre, or from the nearest point of a capsule's segment.
fn nearest_offset(kind: u32, shape: Shape, point: vec3f) -> vec3f {
    let offset = sub3(point, shape.point);
    switch kind {
        case SPHERE, PLANE: { return offset; }
        case CAPSULE: { return sub3(offset, mul3(shape.span, between(mul(dot3(offset, shape.span), shape.inverse_span), 0.0, 1.0))); }
        default: { return poisoned_vector(); }
    }
}

// Whether `point` is so far beyond `reach` of a sphere's or capsule's axis that no rounding could matter. It only skips
// exact work that would find nothing, so it needs no pins.
fn is_well_beyond(kind: u32, shape: Shape, point: vec3f, reach: f32) -> bool {
    var offset = point - shape.point;
    var slack = 0.0;
    if kind == CAPSULE {
        slack = dot(offset, offset) * 1e-6;
        offset -= shape.span * saturate(dot(offset, shape.span) * shape.inverse_span);
    }
    return (kind == SPHERE || kind == CAPSULE) && dot(offset, offset) > reach * reach * 1.01 + slack;
}

fn contact(op: ColliderOp, shape: Shape, point: vec3f, radius: f32) -> vec4f {
    let ignored = has(PLANE_IGNORES_BEHIND) && op.kind == PLANE && !(dot3(sub3(point, shape.point), shape.span) > 0.0);
    if ignored || shape.inverse_span < 0.0 || (PLAIN && is_well_beyond(op.kind, shape, point, shape.radius + radius)) {
        return vec4f();
    }
    return push_out(op.kind, op.inside, shape, point, radius);
}

fn normalized(turn: vec4f) -> vec4f {
    if has(ROTATION_NOT_NORMALIZED) {
        return snapped4(mul4(turn, 0.5));
    }
    return unit_rotation(turn);
}

fn unit_rotation(turn: vec4f) -> vec4f {
    return snapped4(mul4(turn, inverse_sqrt(add(length_squared(turn.xyz), mul(turn.w, turn.w)))));
}

// `with_length`, unless this GPU is to be caught out.
fn restore_length(arm: vec3f, metres: f32) -> vec3f {
    if has(GPU_ROUGH_LENGTH) {
        return mul3(arm, mul(metres, rough_inverse_sqrt(at_least(length_squared(arm), TINY))));
    }
    return with_length(arm, metres);
}
