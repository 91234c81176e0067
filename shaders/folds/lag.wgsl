// Twin: `src/sim/solver/kernel/folds/lag.rs`.

fn lag_add(op: FoldOp, best: vec4f, frame: u32, position: vec3f, rigid: vec4f) -> vec4f {
    let parent = parent_of(op);
    let actual = sub3(position, parent);
    let ideal = sub3(rigid.xyz, parent);
    // Most frames are far from a record. This only skips exact work that would change nothing, so it needs no pins.
    let cosine = dot(actual, ideal) * inverseSqrt(dot(actual, actual)) * inverseSqrt(dot(ideal, ideal));
    if 2.0001 - 2.0 * cosine < best.x {
        return best;
    }
    var chord_squared = best.x;
    if length_squared(actual) > MICROMETRE_SQUARED && length_squared(ideal) > MICROMETRE_SQUARED {
        chord_squared = at_least(chord_squared, length_squared(sub3(unit(actual), unit(ideal))));
    }
    return vec4f(chord_squared, best.yzw);
}
