// Twin: `src/sim/solver/kernel/folds/tunnel.rs`.

fn tunnel(op: FoldOp, extras: FoldExtras, frame: u32, position: vec3f, radius: f32, so_far: vec3f) -> vec3f {
    let last = fetch(op.slot + 1u);
    var best = so_far;
    for (var hit = extras.first_hit; hit < extras.end_hit; hit++) {
        let collider = collider_op(hit);
        let before = shape_of(collider, frame - 1u);
        let after = shape_of(collider, frame);
        if before.inverse_span < 0.0 || after.inverse_span < 0.0 {
            continue;
        }
        let at_ends = at_least(-gap(collider, before, last.xyz, radius), -gap(collider, after, position, radius));
        var depth = at_ends;
        if is_solid(collider) {
            depth = -swept_gap(before, after, last.xyz, position, radius);
        }
        let pushed = last.w == f32(collider.index) || pusher(extras) == f32(collider.index);
        let unseen = select(vec2f(), vec2f(select(at_least(depth, 0.0), 0.0, pushed)), vec2f(at_ends) < -constants_of(op).xy);
        best = vec3f(at_least(best.x, unseen.x), at_least(best.y, unseen.y), at_least(best.z, depth));
    }
    return best;
}

fn tunnel_add(op: FoldOp, best: vec4f, frame: u32, position: vec3f, rigid: vec4f) -> vec4f {
    let extras = extras_of(op);
    var depths = best.xyz;
    if rigid.w >= 0.0 {
        depths = tunnel(op, extras, frame, position, mul(rigid.w, gain(extras.gain)), depths);
    }
    return vec4f(depths, at_least(best.w, pushes(extras)));
}

fn tunnel_remember(op: FoldOp, position: vec3f) {
    keep(op.slot + 1u, vec4f(position, pusher(extras_of(op))));
}
