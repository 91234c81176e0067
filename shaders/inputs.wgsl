// The baked inputs. Twin: `src/sim/solver/kernel/inputs.rs`.

struct Spring {
    axis: vec3f, length: f32,
    gravity_direction: vec3f, inverse_length: f32,
    stiffness: f32, drag: f32, gravity: f32, radius: f32,
    reach: vec3f,
}

struct JointExtras {
    limit_frame: vec4f,
    angle_cosine: f32, angle_sine: f32, yaw_cosine: f32, yaw_sine: f32,
    start: vec3f, force_scale: f32,
}

struct Shape { point: vec3f, radius: f32, span: vec3f, inverse_span: f32 }

fn source_at(source: vec2u, index: u32) -> u32 { return source.x + source.y * index; }
fn gain(index: u32) -> f32 { return gains[index * job.worlds + world]; }

fn local_of(op: NodeOp) -> Affine {
    let at = source_at(op.local, row);
    return Affine(inputs[at + 1u].xyz, inputs[at + 2u].xyz, inputs[at + 3u].xyz, inputs[at].xyz);
}

fn scale_of(op: NodeOp) -> vec3f {
    let at = source_at(op.local, row);
    return vec3f(inputs[at + 1u].w, inputs[at + 2u].w, inputs[at + 3u].w);
}

fn spring_of(op: JointOp) -> Spring {
    let at = source_at(op.spring, row);
    let a = inputs[at];
    let b = inputs[at + 1u];
    var c = inputs[at + 2u];
    if op.gains != 0u {
        let which = (vec4u(op.gains) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu);
        c = pin4(c * vec4f(gain(which.x), gain(which.y), gain(which.z), gain(which.w)));
    }
    return Spring(a.xyz, a.w, b.xyz, b.w, c.x, c.y, c.z, c.w, inputs[at + 3u].xyz);
}

fn follow_of(op: JointOp) -> f32 { return inputs[source_at(op.spring, row) + 3u].w; }

fn velocity_of(op: JointOp) -> vec3f { return mul3(inputs[source_at(op.velocity, row)].xyz, gain(VELOCITY_GAIN)); }

fn joint_extras_of(op: JointOp) -> JointExtras {
    let at = source_at(op.extras, row);
    let b = inputs[at + 1u];
    let c = inputs[at + 2u];
    return JointExtras(inputs[at], b.x, b.y, b.z, b.w, c.xyz, c.w);
}

fn shape_of(op: ColliderOp, index: u32) -> Shape {
    let at = source_at(op.shape, index);
    var a = inputs[at];
    let b = inputs[at + 1u];
    if op.gain != 0u {
        a.w = mul(a.w, gain(op.gain));
    }
    return Shape(a.xyz, a.w, b.xyz, b.w);
}

fn last_shape_of(op: ColliderOp, index: u32) -> Shape {
    let at = source_at(op.shape, index) + 2u;
    return Shape(inputs[at].xyz, inputs[at].w, inputs[at + 1u].xyz, inputs[at + 1u].w);
}
