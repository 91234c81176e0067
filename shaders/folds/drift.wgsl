// Twin: `src/sim/solver/kernel/folds/drift.rs`.

fn drift_add(op: FoldOp, best: vec4f, frame: u32, position: vec3f, rigid: vec4f) -> vec4f {
    accumulate(op, 1u, frame, vec4f(sub3(position, rigid.xyz), 0.0), true);
    return best;
}

fn drift_figure(op: FoldOp) -> vec4f {
    let constants = constants_of(op);
    let mean = mul3(fetch(op.slot + 1u).xyz, constants.w);
    let along = dot3(mean, constants.xyz);
    return vec4f(along, -along, length_squared(mean), -length_squared(mean));
}
