// The rotate stage. Twin: `src/sim/solver/kernel/stages.rs`.

// The shortest rotation between two unit vectors, as a quaternion of any length; a half turn if `1 + a·b < opposed`.
fn swing(a: vec3f, b: vec3f, opposed: f32) -> vec4f {
    // Equal to `1 + a·b`, without the cancellation near a half turn.
    let turn = vec4f(cross3(a, b), mul(length_squared(add3(a, b)), 0.5));
    let half_turn = select(vec4f(0.0, -a.z, a.y, 0.0), vec4f(-a.y, a.x, 0.0, 0.0), abs(a.x) > abs(a.z));
    return select(turn, half_turn, turn.w < opposed);
}
