// The start-up arithmetic self-test. Twin: `src/sim/solver/gpu/self_test.rs`.

// Each case is two vectors, the last word of the first being 0. It is replaced by its results.
@group(0) @binding(0) var<storage, read_write> cases: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    zero = bitcast<u32>(cases[2u * id.x].w);
    let a = cases[2u * id.x].xyz;
    let b = cases[2u * id.x + 1u].xyz;
    // Sums that a driver would like to fuse, reorder or fold away.
    let cancelled = sub3(add3(mul3(a, 1.0), b), a);
    let frame = turned(Affine(a, b, cross3(a, b), a), vec4f(unit(b), 0.5));
    cases[2u * id.x] = snapped4(vec4f(affine_point(frame, cancelled), smooth_step(a.x, 0.15, 5.0)));
    cases[2u * id.x + 1u] = snapped4(vec4f(back_to(a, b, 0.3), reciprocal(dot3(a, b))));
}
