// Joint limits. Twin: `src/sim/solver/kernel/limit.rs`.

const POLE_SQUARED: f32 = 1e-12;

struct PlacedLimit { is_cone: bool, frame: Affine, inverse: Affine, extras: JointExtras }

fn placed_limit(flags: u32, rest: Affine, extras: JointExtras) -> PlacedLimit {
    let frame = turned(rest, extras.limit_frame);
    var inverse = frame;
    if (flags & GENERAL) != 0u {
        inverse = dual(frame);
    }
    return PlacedLimit((flags & CONE_LIMIT) != 0u, frame, inverse, extras);
}

fn limit_applied_to(limit: PlacedLimit, arm: vec3f, metres: f32) -> vec3f {
    let direction = unit(transposed(limit.inverse, arm));
    var edge: vec4f;
    if limit.is_cone {
        edge = cone_edge(direction, limit.extras);
    } else {
        edge = spherical_edge(direction, limit.extras);
    }
    return select(arm, with_length(affine_linear(limit.frame, edge.xyz), metres), edge.w != 0.0);
}

// Where a direction goes, with 1 in `w` if it is outside the cone.
fn cone_edge(direction: vec3f, limit: JointExtras) -> vec4f {
    let across = add(mul(direction.x, direction.x), mul(direction.z, direction.z));
    let factor = mul(limit.angle_sine, inverse_sqrt(across));
    let scaled = vec2f(mul(factor, direction.x), mul(factor, direction.z));
    let around = select(vec2f(0.0, limit.angle_sine), scaled, across > POLE_SQUARED);
    return vec4f(around.x, limit.angle_cosine, around.y, f32(direction.y < limit.angle_cosine));
}

fn spherical_edge(direction: vec3f, limit: JointExtras) -> vec4f {
    let across = add(mul(direction.y, direction.y), mul(direction.z, direction.z));
    let factor = inverse_sqrt(across);
    // The pitch's cosine and sine.
    var pitch = select(vec2f(1.0, 0.0), vec2f(mul(factor, direction.y), mul(factor, direction.z)), across > POLE_SQUARED);
    let pitched = pitch.x < limit.angle_cosine;
    let yawed = abs(direction.x) > limit.yaw_sine;
    pitch = select(pitch, vec2f(limit.angle_cosine, select(limit.angle_sine, -limit.angle_sine, direction.z < 0.0)), pitched);
    let sideways = select(direction.x, select(limit.yaw_sine, -limit.yaw_sine, direction.x < 0.0), yawed);
    let in_plane = select(mul(across, factor), limit.yaw_cosine, yawed);
    return vec4f(sideways, mul(in_plane, pitch.x), mul(in_plane, pitch.y), f32(pitched || yawed));
}
