// Twin: `src/sim/solver/kernel/folds/watch.rs`.

fn stirred(hash: vec3f, value: vec3f) -> vec3f {
    return bitcast<vec3f>(((bitcast<vec3u>(hash) * 33u + bitcast<vec3u>(value)) & vec3u(0x7fffffu)) | vec3u(0x3f800000u));
}

fn watch_add(op: FoldOp, best: vec4f, frame: u32, position: vec3f, rigid: vec4f) -> vec4f {
    return vec4f(stirred(best.xyz, position), select(1.0, best.w, is_tame(position)));
}
