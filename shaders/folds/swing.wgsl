// Twin: `src/sim/solver/kernel/folds/swing.rs`.

fn swing_add(op: FoldOp, best: vec4f, frame: u32, position: vec3f, rigid: vec4f) -> vec4f {
    return swing_of(op.node);
}
