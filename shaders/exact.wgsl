// Exact arithmetic. Twin: `src/base/num`.
//
// Every sum and product is pinned: its bits are ORed with a zero that the compiler cannot see, so a driver can neither
// fuse nor reorder it. XOR would not do, as two adjacent pins cancel.

const SNAP: f32 = 1e-12;
const TINY: f32 = 1e-20;

// Always 0. Each entry point sets it from a buffer.
var<private> zero: u32;

fn pin(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) | zero); }
fn pin3(v: vec3f) -> vec3f { return bitcast<vec3f>(bitcast<vec3u>(v) | vec3u(zero)); }
fn pin4(v: vec4f) -> vec4f { return bitcast<vec4f>(bitcast<vec4u>(v) | vec4u(zero)); }

fn add(a: f32, b: f32) -> f32 { return pin(a + b); }
fn sub(a: f32, b: f32) -> f32 { return pin(a - b); }
fn mul(a: f32, b: f32) -> f32 { return pin(a * b); }
fn add3(a: vec3f, b: vec3f) -> vec3f { return pin3(a + b); }
fn sub3(a: vec3f, b: vec3f) -> vec3f { return pin3(a - b); }
fn mul3(v: vec3f, factor: f32) -> vec3f { return pin3(v * factor); }
fn mul4(v: vec4f, factor: f32) -> vec4f { return pin4(v * factor); }

fn at_least(x: f32, low: f32) -> f32 { return select(x, low, x < low); }

fn between(x: f32, low: f32, high: f32) -> f32 {
    let raised = at_least(x, low);
    return select(raised, high, raised > high);
}

fn snapped3(v: vec3f) -> vec3f { return select(v, vec3f(), abs(v) < vec3f(SNAP)); }
fn snapped4(v: vec4f) -> vec4f { return select(v, vec4f(), abs(v) < vec4f(SNAP)); }

fn inverse_sqrt_guess(x: f32) -> f32 { return bitcast<f32>(0x5f375a86u - (bitcast<u32>(x) >> 1u)); }
fn newton_step(y: f32, half_x: f32) -> f32 { return add(y, mul(y, sub(0.5, mul(mul(half_x, y), y)))); }

// One Newton step short of `inverse_sqrt`.
fn rough_inverse_sqrt(x: f32) -> f32 {
    let half_x = mul(x, 0.5);
    return newton_step(newton_step(inverse_sqrt_guess(x), half_x), half_x);
}

fn inverse_sqrt(value: f32) -> f32 {
    let x = at_least(value, TINY);
    return newton_step(rough_inverse_sqrt(x), mul(x, 0.5));
}

fn reciprocal(x: f32) -> f32 {
    let root = inverse_sqrt(abs(x));
    let guess = select(mul(root, root), -mul(root, root), x < 0.0);
    return add(guess, mul(guess, sub(1.0, mul(x, guess))));
}

fn smooth_step(x: f32, low: f32, inverse_width: f32) -> f32 {
    let t = between(mul(sub(x, low), inverse_width), 0.0, 1.0);
    return mul(mul(t, t), sub(3.0, add(t, t)));
}

fn dot3(a: vec3f, b: vec3f) -> f32 {
    let products = pin3(a * b);
    return add(add(products.x, products.y), products.z);
}

fn cross3(a: vec3f, b: vec3f) -> vec3f { return sub3(pin3(a.yzx * b.zxy), pin3(a.zxy * b.yzx)); }
fn length_squared(v: vec3f) -> f32 { return dot3(v, v); }
fn unit(v: vec3f) -> vec3f { return mul3(v, inverse_sqrt(length_squared(v))); }
fn back_to(v: vec3f, earlier: vec3f, share: f32) -> vec3f { return sub3(v, mul3(sub3(v, earlier), share)); }

const IDENTITY = vec4f(0.0, 0.0, 0.0, 1.0);

struct Affine { x: vec3f, y: vec3f, z: vec3f, position: vec3f }

fn affine_linear(m: Affine, v: vec3f) -> vec3f { return add3(add3(mul3(m.x, v.x), mul3(m.y, v.y)), mul3(m.z, v.z)); }
fn affine_point(m: Affine, v: vec3f) -> vec3f { return add3(affine_linear(m, v), m.position); }
fn transposed(m: Affine, v: vec3f) -> vec3f { return vec3f(dot3(m.x, v), dot3(m.y, v), dot3(m.z, v)); }

fn dual(m: Affine) -> Affine {
    let x = cross3(m.y, m.z);
    let inverse_volume = reciprocal(dot3(m.x, x));
    let y = cross3(m.z, m.x);
    let z = cross3(m.x, m.y);
    return Affine(mul3(x, inverse_volume), mul3(y, inverse_volume), mul3(z, inverse_volume), m.position);
}

fn affine_back_to(m: Affine, earlier: Affine, share: f32) -> Affine {
    return Affine(
        back_to(m.x, earlier.x, share),
        back_to(m.y, earlier.y, share),
        back_to(m.z, earlier.z, share),
        back_to(m.position, earlier.position, share),
    );
}

fn stretched(m: Affine, scale: vec3f) -> Affine {
    return Affine(mul3(m.x, scale.x), mul3(m.y, scale.y), mul3(m.z, scale.z), m.position);
}

fn turned(m: Affine, rotation: vec4f) -> Affine {
    let q = rotation.xyz;
    let twice = add3(q, q);
    let squares = pin3(q * twice);
    // xy, yz, zx
    let pairs = pin3(q * twice.yzx);
    let w = mul3(twice, rotation.w);
    let diagonal = sub3(vec3f(1.0), add3(squares.yzx, squares.zxy));
    let sums = add3(pairs, w.zxy);
    let differences = sub3(pairs, w.zxy);
    return Affine(
        affine_linear(m, vec3f(diagonal.x, sums.x, differences.z)),
        affine_linear(m, vec3f(differences.x, diagonal.y, sums.y)),
        affine_linear(m, vec3f(sums.z, differences.y, diagonal.z)),
        m.position,
    );
}
