// Twin: `src/sim/solver/kernel/folds/depth.rs`.

fn deepest(extras: FoldExtras, frame: u32, position: vec3f, radius: f32, so_far: f32) -> f32 {
    var depth = so_far;
    for (var hit = extras.first_hit; hit < extras.end_hit; hit++) {
        let collider = collider_op(hit);
        let shape = shape_of(collider, frame);
        if shape.inverse_span < 0.0 {
            continue;
        }
        if !is_solid(collider) {
            depth = at_least(depth, -gap(collider, shape, position, radius));
            continue;
        }
        if is_well_beyond(collider.kind, shape, position, shape.radius + radius - depth) {
            continue;
        }
        let squared = length_squared(nearest_offset(collider.kind, shape, position));
        let reach = add(shape.radius, radius);
        if squared < mul(sub(reach, depth), abs(sub(reach, depth))) {
            depth = sub(reach, root_of(squared));
        }
    }
    return depth;
}

fn depth_add(op: FoldOp, best: vec4f, frame: u32, position: vec3f, rigid: vec4f) -> vec4f {
    let extras = extras_of(op);
    var depth = best.x;
    if rigid.w >= 0.0 {
        depth = deepest(extras, frame, position, mul(rigid.w, gain(extras.gain)), depth);
    }
    return vec4f(depth, at_least(best.y, pushes(extras)), best.zw);
}
