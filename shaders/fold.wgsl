// Folding a frame into a sweep's figures. Twins: `src/sim/solver/folds.rs` and `src/sim/solver/kernel/folding.rs`.
// `src/sim/solver/gpu/folds.rs` adds the constants, the files of `folds/`, and the switches that choose among them.

// By world, then figure, then word.
@group(0) @binding(5) var<storage, read_write> figures: array<atomic<u32>>;

struct FoldOp {
    fold: u32, node: u32, parent: u32, slot: u32,
    rigid: vec2u, first: u32, end: u32,
    // The rest is read only by the folds that need it.
    at: u32,
}

struct FoldExtras { joint: u32, first_hit: u32, end_hit: u32, gain: u32, figure: u32 }

fn fold_op(index: u32) -> FoldOp {
    let at = island.folds_at + 4u * index;
    let a = code[at];
    let b = code[at + 1u];
    return FoldOp(a.x, a.y, a.z, a.w, b.xy, b.z, b.w, at);
}

fn extras_of(op: FoldOp) -> FoldExtras {
    let c = code[op.at + 2u];
    return FoldExtras(c.x, c.y, c.z, c.w & 0xffu, c.w >> 8u);
}

fn constants_of(op: FoldOp) -> vec4f { return bitcast<vec4f>(code[op.at + 3u]); }

fn root_of(squared: f32) -> f32 { return mul(squared, inverse_sqrt(squared)); }

fn parent_of(op: FoldOp) -> vec3f { return snapped3(position_of(op.parent)); }

fn pushes(extras: FoldExtras) -> f32 { return tail(extras.joint, POSITION).w; }

fn pusher(extras: FoldExtras) -> f32 { return select(-1.0, tail(extras.joint, PREVIOUS).w, pushes(extras) > 0.0); }

fn point_of(node: u32, which: u32) -> vec3f {
    let joint = node_op(node).particle;
    if which == POINT_NODE || joint == NONE {
        return snapped3(position_of(node));
    }
    return snapped3(out_of_center(joint_op(joint).center, tail(joint, select(PREVIOUS, POSITION, which == POINT_PARTICLE)).xyz));
}

fn pushes_of(node: u32) -> f32 {
    let joint = node_op(node).particle;
    if joint == NONE {
        return 0.0;
    }
    return tail(joint, POSITION).w;
}

fn is_solid(op: ColliderOp) -> bool { return (op.kind == SPHERE || op.kind == CAPSULE) && !op.inside; }

// By the bits, as a comparison with NaN may give anything.
fn is_tame(point: vec3f) -> bool { return all((bitcast<vec3u>(point) & vec3u(0x7fffffffu)) < vec3u(WILD_BITS)); }

// Makes the host run this world in full, and take none of its figures.
fn disown_figures() { atomicOr(&figures[4u * world * job.figures + 1u], 1u); }

fn gap(op: ColliderOp, shape: Shape, point: vec3f, radius: f32) -> f32 {
    let offset = nearest_offset(op.kind, shape, point);
    if op.kind == PLANE {
        return sub(dot3(offset, shape.span), radius);
    }
    if op.kind != SPHERE && op.kind != CAPSULE {
        disown_figures();
    }
    let outside = sub(root_of(length_squared(offset)), shape.radius);
    return sub(select(outside, -outside, op.inside), radius);
}

fn swept_gap(before: Shape, after: Shape, origin: vec3f, to: vec3f, radius: f32) -> f32 {
    let share = between(mul(dot3(sub3(origin, before.point), before.span), before.inverse_span), 0.0, 1.0);
    let start = add3(origin, add3(sub3(after.point, before.point), mul3(sub3(after.span, before.span), share)));
    let path = sub3(to, start);
    var offset = sub3(start, after.point);
    let across = sub3(path, mul3(after.span, mul(dot3(path, after.span), after.inverse_span)));
    var along = between(-mul(dot3(offset, across), reciprocal(length_squared(across))), 0.0, 1.0);
    let on_axis = between(mul(dot3(add3(offset, mul3(path, along)), after.span), after.inverse_span), 0.0, 1.0);
    offset = sub3(offset, mul3(after.span, on_axis));
    along = between(-mul(dot3(offset, path), reciprocal(length_squared(path))), 0.0, 1.0);
    return sub(sub(root_of(length_squared(add3(offset, mul3(path, along)))), after.radius), radius);
}

fn rotated_left(hash: u32) -> u32 { return (hash << 11u) | (hash >> 21u); }

fn merge(op: FoldOp, value: vec4f) {
    let at = 4u * (world * job.figures + extras_of(op).figure);
    if op.fold == WATCH_FOLD {
        let words = bitcast<vec3u>(value.xyz);
        var hash = words.x * 0x9e3779b1u;
        hash = (rotated_left(hash) ^ words.y) * 0x9e3779b1u;
        atomicAdd(&figures[at], (rotated_left(hash) ^ words.z) * 0x9e3779b1u);
        atomicOr(&figures[at + 1u], u32(value.w != 0.0));
        return;
    }
    if op.fold == SQUARES_FOLD {
        var rest = mul(between(value.x, 0.0, LARGEST_TERM), 256.0);
        for (var word = 0u; word < 3u; word++) {
            atomicAdd(&figures[at + word], u32(rest));
            rest = mul(sub(rest, floor(rest)), 65536.0);
        }
        atomicOr(&figures[at + 3u], u32(value.x > LARGEST_TERM));
        return;
    }
    let bits = bitcast<vec4u>(snapped4(value));
    let keys = select(bits | vec4u(0x80000000u), ~bits, bits >= vec4u(0x80000000u));
    atomicMax(&figures[at], keys.x);
    atomicMax(&figures[at + 1u], keys.y);
    atomicMax(&figures[at + 2u], keys.z);
    atomicMax(&figures[at + 3u], keys.w);
}

fn observe(frame: u32) {
    // Our stages pass any NaN on to the ends of the chains, which are watched. A user's may not.
    for (var joint = 0u; USER_STAGES && joint < island.joints; joint++) {
        if !is_tame(tail(joint, POSITION).xyz) || !is_tame(tail(joint, PREVIOUS).xyz) {
            disown_figures();
        }
    }
    for (var index = 0u; index < island.folds; index++) {
        let op = fold_op(index);
        if frame + 1u < op.first || frame >= op.end {
            continue;
        }
        let position = snapped3(position_of(op.node));
        if frame == op.first {
            keep(op.slot, vec4f(select(LOWEST, 0.0, op.fold == WATCH_FOLD)));
        }
        if op.first <= frame {
            // Most frames set no record, and so write nothing.
            let best = fetch(op.slot);
            let better = fold_add(op, best, frame, position, inputs[source_at(op.rigid, frame)]);
            if any(better != best) {
                keep(op.slot, better);
            }
        }
        fold_remember(op, position);
        if frame + 1u == op.end {
            merge(op, fold_figure(op));
        }
    }
}

// Adds to a sum, which the window's first frame starts.
fn accumulate(op: FoldOp, slot: u32, frame: u32, value: vec4f, counts: bool) {
    let sum = select(fetch(op.slot + slot), vec4f(), frame == op.first);
    keep(op.slot + slot, select(sum, pin4(sum + value), counts));
}
