// Twin: `src/sim/solver/kernel/folds/beyond.rs`.

fn rotated(direction: vec3f, rotation: vec4f) -> vec3f {
    let unturned = Affine(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0), vec3f());
    return affine_linear(turned(unturned, rotation), direction);
}

fn sine_past(angle: vec2f, bound: vec2f) -> f32 {
    let is_near = add(mul(angle.x, bound.x), mul(angle.y, bound.y)) > 0.0;
    return select(select(-1.0, 1.0, angle.x < bound.x), sub(mul(angle.y, bound.x), mul(angle.x, bound.y)), is_near);
}

fn beyond_add(op: FoldOp, best: vec4f, frame: u32, position: vec3f, rigid: vec4f) -> vec4f {
    if rigid.w < 0.0 {
        return best;
    }
    let at = source_at(op.rigid, frame);
    let bounds = inputs[at + 2u];
    let link = unit(rotated(rigid.xyz, swing_of(op.node)));
    let v = rotated(link, inputs[at + 1u]);
    var beyond: f32;
    if constants_of(op).x == 1.0 {
        beyond = sine_past(vec2f(v.y, root_of(add(mul(v.x, v.x), mul(v.z, v.z)))), bounds.xy);
    } else {
        let across = add(mul(v.y, v.y), mul(v.z, v.z));
        let factor = inverse_sqrt(across);
        let pitched = sine_past(vec2f(mul(v.y, factor), mul(abs(v.z), factor)), bounds.xy);
        beyond = at_least(pitched, sine_past(vec2f(mul(across, factor), abs(v.x)), bounds.zw));
    }
    let has_swung = length_squared(sub3(link, rigid.xyz)) > constants_of(op).y;
    return vec4f(at_least(best.x, beyond), at_least(best.y, select(LOWEST, beyond, has_swung)), best.zw);
}
