// Twin: `src/sim/solver/kernel/folds/range.rs`.

fn sensed(op: FoldOp, node: u32) -> vec3f { return point_of(node, u32(constants_of(op).y)); }

fn length_error(link: vec3f, metres: f32) -> f32 { return abs(sub(root_of(length_squared(link)), metres)); }

fn quad_squared(quad: vec4f) -> f32 { return add(length_squared(quad.xyz), mul(quad.w, quad.w)); }

fn least_gap(op: FoldOp, frame: u32, of_link: bool, end: vec3f, unswept_radius: f32) -> f32 {
    let extras = extras_of(op);
    let radius = mul(unswept_radius, gain(extras.gain));
    var depth = LOWEST;
    for (var hit = extras.first_hit; hit < extras.end_hit; hit++) {
        let collider = collider_op(hit);
        let shape = shape_of(collider, frame);
        if shape.inverse_span < 0.0 {
            continue;
        }
        var here = -gap(collider, shape, end, radius);
        if of_link && is_solid(collider) {
            here = -swept_gap(shape, shape, sensed(op, op.parent), end, radius);
        } else if of_link {
            here = at_least(-gap(collider, shape, sensed(op, op.parent), radius), here);
        }
        depth = at_least(depth, here);
    }
    return select(depth, -depth, depth > LOWEST);
}

fn range_reading(op: FoldOp, frame: u32, first: vec4f) -> f32 {
    let second = inputs[source_at(op.rigid, frame) + 1u];
    let at = sensed(op, op.node);
    let sensor = u32(constants_of(op).x);
    switch sensor {
        case SENSOR_DISTANCE: { return root_of(length_squared(sub3(at, first.xyz))); }
        case SENSOR_ALONG: { return dot3(sub3(at, first.xyz), second.xyz); }
        case SENSOR_LINK: { return length_error(sub3(at, sensed(op, op.parent)), second.w); }
        case SENSOR_STEP: { return mul(root_of(length_squared(sub3(at, fetch(op.slot + 1u).xyz))), first.w); }
        case SENSOR_AIM: {
            let head = sensed(op, op.parent);
            let actual = sub3(at, head);
            let ideal = add3(second.xyz, mul3(sub3(first.xyz, head), second.w));
            let measurable = length_squared(actual) > MICROMETRE_SQUARED && length_squared(ideal) > MICROMETRE_SQUARED;
            return select(LOWEST, root_of(length_squared(sub3(unit(actual), unit(ideal)))), measurable);
        }
        case SENSOR_TURN: {
            let apart = quad_squared(pin4(swing_of(op.node) - fetch(op.slot + 1u)));
            let opposed = quad_squared(pin4(swing_of(op.node) + fetch(op.slot + 1u)));
            return root_of(select(apart, opposed, opposed < apart));
        }
        case SENSOR_ROTATIONLENGTH: { return abs(sub(root_of(quad_squared(swing_of(op.node))), 1.0)); }
        case SENSOR_PUSHES: { return pushes_of(op.node); }
        case SENSOR_GUARDS: {
            let joint = extras_of(op).joint;
            if joint == NONE {
                return 0.0;
            }
            return tail(joint, LAST_AIM).w;
        }
        case SENSOR_GAP, SENSOR_LINKGAP: { return least_gap(op, frame, sensor == SENSOR_LINKGAP, at, first.w); }
        case SENSOR_STRETCH: {
            let from_particle = length_error(sub3(at, sensed(op, op.parent)), second.w);
            let from_node = length_error(sub3(at, parent_of(op)), second.w);
            let excused = mul(add(pushes_of(op.node), pushes_of(op.parent)), first.w) > 0.0;
            return select(select(from_particle, from_node, from_node < from_particle), LOWEST, excused);
        }
        default: {
            disown_figures();
            return LOWEST;
        }
    }
}

fn range_add(op: FoldOp, best: vec4f, frame: u32, position: vec3f, rigid: vec4f) -> vec4f {
    let extras = extras_of(op);
    var better = best;
    if extras.joint != NONE {
        better.z = at_least(best.z, pushes(extras));
    }
    if rigid.w >= 0.0 {
        let value = range_reading(op, frame, rigid);
        better.x = at_least(best.x, value);
        better.y = at_least(best.y, select(value, -value, value > LOWEST));
    }
    return better;
}

fn range_remember(op: FoldOp, position: vec3f) {
    switch u32(constants_of(op).x) {
        case SENSOR_STEP: { keep(op.slot + 1u, vec4f(sensed(op, op.node), 0.0)); }
        case SENSOR_TURN: { keep(op.slot + 1u, swing_of(op.node)); }
        default: {}
    }
}
