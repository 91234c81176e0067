// The length stage. Twin: `src/sim/solver/kernel/stages.rs`.

// `arm` brought to `metres`. Zero stays zero.
fn with_length(arm: vec3f, metres: f32) -> vec3f {
    return mul3(arm, mul(metres, inverse_sqrt(length_squared(arm))));
}
