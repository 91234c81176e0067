// Twin: `src/sim/solver/kernel/folds/away.rs`.

fn away_add(op: FoldOp, best: vec4f, frame: u32, position: vec3f, rigid: vec4f) -> vec4f {
    let near = vec2f(length_squared(sub3(position, rigid.xyz))) < constants_of(op).xy;
    return vec4f(select(vec2f(f32(frame)), best.xy, near), best.zw);
}
