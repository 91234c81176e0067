// Folding a frame into a sweep's figures. Twins: `src/sim/solver/folds.rs` and `src/sim/solver/kernel/fold.rs`.

// By world, then figure, then word.
@group(0) @binding(5) var<storage, read_write> figures: array<atomic<u32>>;

const LOWEST: f32 = -1e9;
// The bits of 1e9.
const WILD = 0x4e6e6b28u;
const SHORTEST_SQUARED: f32 = 1e-12;

const WATCH = 0u;
const REACH = 1u;
const LAG = 2u;
const AWAY = 3u;
const FLUTTER = 4u;
const DRIFT = 5u;
const DEPTH = 6u;
const TUNNEL = 7u;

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

fn stirred(hash: vec3f, value: vec3f) -> vec3f {
    return bitcast<vec3f>(((bitcast<vec3u>(hash) * 33u + bitcast<vec3u>(value)) & vec3u(0x7fffffu)) | vec3u(0x3f800000u));
}

fn gap(op: ColliderOp, shape: Shape, point: vec3f, radius: f32) -> f32 {
    let offset = nearest_offset(op.kind, shape, point);
    if op.kind == PLANE {
        return sub(dot3(offset, shape.span), radius);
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

fn spread(sums: vec4f, mean: vec3f, inverse_count: f32) -> f32 {
    return add(mul(sub(sums.w, dot3(add3(mean, mean), sums.xyz)), inverse_count), length_squared(mean));
}

fn figure_of(op: FoldOp) -> vec4f {
    let constants = constants_of(op);
    if !PLAIN && op.fold == DRIFT {
        let mean = mul3(fetch(op.slot + 1u).xyz, constants.w);
        let along = dot3(mean, constants.xyz);
        return vec4f(along, -along, length_squared(mean), -length_squared(mean));
    }
    if !PLAIN && op.fold == FLUTTER {
        let mean = mul3(fetch(op.slot + 2u).xyz, constants.w);
        let whole = spread(fetch(op.slot + 2u), mean, constants.w);
        let first = spread(fetch(op.slot + 3u), mean, constants.z);
        let last = spread(fetch(op.slot + 4u), mean, constants.z);
        let ratio = mul(last, reciprocal(at_least(first, SHORTEST_SQUARED)));
        let judged = (vec2f(whole) > constants.xy) | (vec2(!(first > SHORTEST_SQUARED)) & (vec2f(last) > constants.xy));
        return vec4f(whole, select(vec2f(LOWEST), vec2f(ratio), judged), LOWEST);
    }
    return fetch(op.slot);
}

fn rotated_left(hash: u32) -> u32 { return (hash << 11u) | (hash >> 21u); }

fn merge(op: FoldOp, value: vec4f) {
    let at = 4u * (world * job.figures + extras_of(op).figure);
    if op.fold == WATCH {
        let words = bitcast<vec3u>(value.xyz);
        var hash = words.x * 0x9e3779b1u;
        hash = (rotated_left(hash) ^ words.y) * 0x9e3779b1u;
        atomicAdd(&figures[at], (rotated_left(hash) ^ words.z) * 0x9e3779b1u);
        atomicOr(&figures[at + 1u], u32(value.w != 0.0));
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
    for (var index = 0u; index < island.folds; index++) {
        let op = fold_op(index);
        let position = snapped3(position_of(op.node));
        if frame == 0u {
            keep(op.slot, vec4f(select(LOWEST, 0.0, op.fold == WATCH)));
        }
        if op.first <= frame && frame < op.end {
            // Most frames set no record, and so write nothing.
            let best = fetch(op.slot);
            let better = fold_node(op, best, frame, position);
            if any(better != best) {
                keep(op.slot, better);
            }
        }
        if !PLAIN && op.fold == TUNNEL {
            keep(op.slot + 1u, vec4f(position, pusher(extras_of(op).joint)));
        }
        if frame + 1u == op.end {
            merge(op, figure_of(op));
        }
    }
}

// Adds to a sum, which the window's first frame starts.
fn accumulate(op: FoldOp, slot: u32, frame: u32, value: vec4f, counts: bool) {
    let sum = select(fetch(op.slot + slot), vec4f(), frame == op.first);
    keep(op.slot + slot, select(sum, pin4(sum + value), counts));
}

fn fold_node(op: FoldOp, so_far: vec4f, frame: u32, position: vec3f) -> vec4f {
    let rigid = inputs[source_at(op.rigid, frame)];
    var best = so_far;
    switch op.fold {
        case WATCH: {
            // By the bits, as a comparison with NaN may give anything.
            let tame = all((bitcast<vec3u>(position) & vec3u(0x7fffffffu)) < vec3u(WILD));
            best = vec4f(stirred(best.xyz, position), select(1.0, best.w, tame));
        }
        case REACH: {
            best.x = at_least(best.x, at_least(at_least(abs(position.x), abs(position.y)), abs(position.z)));
            if op.parent != NONE {
                best.y = at_least(best.y, length_squared(sub3(position, snapped3(position_of(op.parent)))));
            }
        }
        case LAG: {
            let parent = snapped3(position_of(op.parent));
            let actual = sub3(position, parent);
            let ideal = sub3(rigid.xyz, parent);
            if length_squared(actual) > SHORTEST_SQUARED && length_squared(ideal) > SHORTEST_SQUARED {
                best.x = at_least(best.x, length_squared(sub3(unit(actual), unit(ideal))));
            }
        }
        case AWAY: {
            let near = vec2f(length_squared(sub3(position, rigid.xyz))) < constants_of(op).xy;
            best = vec4f(select(vec2f(f32(frame)), best.xy, near), best.zw);
        }
        case FLUTTER: {
            if PLAIN {
                break;
            }
            if frame == op.first {
                keep(op.slot + 1u, vec4f(position, 0.0));
            }
            let offset = sub3(position, fetch(op.slot + 1u).xyz);
            let terms = vec4f(offset, length_squared(offset));
            let third = (op.end - op.first) / 3u;
            accumulate(op, 2u, frame, terms, true);
            accumulate(op, 3u, frame, terms, frame < op.first + third);
            accumulate(op, 4u, frame, terms, frame >= op.end - third);
        }
        case DRIFT: {
            accumulate(op, 1u, frame, vec4f(sub3(position, rigid.xyz), 0.0), true);
        }
        case DEPTH: {
            let extras = extras_of(op);
            best.y = at_least(best.y, tail(extras.joint, POSITION).w);
            if rigid.w >= 0.0 {
                best.x = deepest(extras, frame, position, mul(rigid.w, gain(extras.gain)), best.x);
            }
        }
        default: {
            let extras = extras_of(op);
            best.w = at_least(best.w, tail(extras.joint, POSITION).w);
            if !PLAIN && rigid.w >= 0.0 {
                best = vec4f(tunnel(op, extras, frame, position, mul(rigid.w, gain(extras.gain)), best.xyz), best.w);
            }
        }
    }
    return best;
}

fn pusher(joint: u32) -> f32 { return select(-1.0, tail(joint, PREVIOUS).w, tail(joint, POSITION).w > 0.0); }

fn deepest(extras: FoldExtras, frame: u32, position: vec3f, radius: f32, so_far: f32) -> f32 {
    var depth = so_far;
    for (var hit = extras.first_hit; hit < extras.end_hit; hit++) {
        let collider = collider_op(hit);
        let shape = shape_of(collider, frame);
        if shape.inverse_span < 0.0 {
            continue;
        }
        if collider.kind == PLANE || collider.inside {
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
        if collider.kind != PLANE && !collider.inside {
            depth = -swept_gap(before, after, last.xyz, position, radius);
        }
        let pushed = last.w == f32(collider.index) || pusher(extras.joint) == f32(collider.index);
        let unseen = select(vec2f(), vec2f(select(at_least(depth, 0.0), 0.0, pushed)), vec2f(at_ends) < -constants_of(op).xy);
        best = vec3f(at_least(best.x, unseen.x), at_least(best.y, unseen.y), at_least(best.z, depth));
    }
    return best;
}
