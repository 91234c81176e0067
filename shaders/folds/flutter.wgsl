// Twin: `src/sim/solver/kernel/folds/flutter.rs`.

fn spread(sums: vec4f, mean: vec3f, inverse_count: f32) -> f32 {
    return add(mul(sub(sums.w, dot3(add3(mean, mean), sums.xyz)), inverse_count), length_squared(mean));
}

fn flutter_add(op: FoldOp, best: vec4f, frame: u32, position: vec3f, rigid: vec4f) -> vec4f {
    if frame == op.first {
        keep(op.slot + 1u, vec4f(position, 0.0));
    }
    let offset = sub3(position, fetch(op.slot + 1u).xyz);
    let terms = vec4f(offset, length_squared(offset));
    let third = (op.end - op.first) / 3u;
    accumulate(op, 2u, frame, terms, true);
    accumulate(op, 3u, frame, terms, frame < op.first + third);
    accumulate(op, 4u, frame, terms, frame >= op.end - third);
    return best;
}

fn flutter_figure(op: FoldOp) -> vec4f {
    let constants = constants_of(op);
    let mean = mul3(fetch(op.slot + 2u).xyz, constants.w);
    let whole = spread(fetch(op.slot + 2u), mean, constants.w);
    let first = spread(fetch(op.slot + 3u), mean, constants.z);
    let last = spread(fetch(op.slot + 4u), mean, constants.z);
    let ratio = mul(last, reciprocal(at_least(first, MICROMETRE_SQUARED)));
    let judged = (vec2f(whole) > constants.xy) | (vec2(!(first > MICROMETRE_SQUARED)) & (vec2f(last) > constants.xy));
    return vec4f(whole, select(vec2f(LOWEST), vec2f(ratio), judged), LOWEST);
}
