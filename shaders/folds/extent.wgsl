// Twin: `src/sim/solver/kernel/folds/extent.rs`.

fn extent_add(op: FoldOp, best: vec4f, frame: u32, position: vec3f, rigid: vec4f) -> vec4f {
    let coordinate = at_least(best.x, at_least(at_least(abs(position.x), abs(position.y)), abs(position.z)));
    var link_squared = best.y;
    if op.parent != NONE {
        link_squared = at_least(link_squared, length_squared(sub3(position, parent_of(op))));
    }
    return vec4f(coordinate, link_squared, best.zw);
}
