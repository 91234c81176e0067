// Twin: `src/sim/solver/kernel/folds/squares.rs`.

fn squares_add(op: FoldOp, best: vec4f, frame: u32, position: vec3f, rigid: vec4f) -> vec4f {
    accumulate(op, 1u, frame, vec4f(length_squared(sub3(position, rigid.xyz))), true);
    return best;
}

fn squares_figure(op: FoldOp) -> vec4f { return vec4f(mul(fetch(op.slot + 1u).w, constants_of(op).w)); }
