// The buffers, and the operations in them. Twin: `src/sim/solver/program.rs`; `src/sim/solver/gpu/encode.rs` packs them.
// Flags, kinds of shape and faults are declared by `shared_constants` in `src/sim/solver/gpu/shader.rs`.

struct Dispatch {
    zero: u32,
    faults: u32,
    dead_zone: f32,
    islands: u32,
    worlds: u32,
    first_step: u32,
    end_step: u32,
    // Where the substeps start in `inputs`.
    substeps_at: u32,
    // What `output` and `taps` start with, and how many entries each has for a frame or a substep.
    first_frame: u32,
    first_substep: u32,
    samples: u32,
    joints: u32,
    tapping: u32,
    // Of each world, in a sweep.
    figures: u32,
    first_world: u32,
    end_world: u32,
}

@group(0) @binding(0) var<uniform> job: Dispatch;
@group(0) @binding(1) var<storage, read> code: array<vec4u>;
@group(0) @binding(2) var<storage, read> inputs: array<vec4f>;
// By gain, then world.
@group(0) @binding(3) var<storage, read> gains: array<f32>;
// By slot, then world, so that neighbouring threads touch neighbouring memory.
@group(0) @binding(4) var<storage, read_write> state: array<vec4f>;
// Binding 5 is the output, which `record.wgsl` or `fold.wgsl` declares.
@group(0) @binding(6) var<storage, read_write> taps: array<vec4f>;
// Counts the threads that took all their steps.
@group(0) @binding(7) var<storage, read_write> finished: atomic<u32>;

// Where an island's operations start in `code` and its slots in `state`, and how many it has.
struct Island {
    nodes_at: u32, joints_at: u32, colliders_at: u32, hits_at: u32,
    visits_at: u32, steps_at: u32, first_joint: u32, folds_at: u32,
    nodes: u32, joints: u32, colliders: u32, visits: u32,
    node_slots: u32, joint_slots: u32, carrier_slots: u32, folds: u32,
}

struct NodeOp { local: vec2u, parent: u32, flags: u32, particle: u32, sample: u32 }

struct JointOp {
    spring: vec2u, velocity: vec2u,
    node: u32, tail: u32, center: u32, flags: u32,
    first_hit: u32, end_hit: u32, gains: u32,
    extras: vec2u,
}

struct ColliderOp { shape: vec2u, kind: u32, inside: bool, gain: u32, carrier: u32, index: u32 }
struct Visit { node: u32, joint: u32, source: u32, to: u32 }
struct Step { flags: u32, first_substep: u32, end_substep: u32, frame: u32 }

struct Substep {
    gust: vec3f, wind: f32,
    seconds: f32, force_scale: f32, gravity_scale: f32, drag_scale: f32,
    stiffness_scale: f32, compensation: f32, remaining: f32, history: f32,
}

// This thread's island and world, and the step that it is taking.
var<private> island: Island;
var<private> world: u32;
var<private> row: u32;

fn island_at(index: u32) -> Island {
    let a = code[4u * index];
    let b = code[4u * index + 1u];
    let c = code[4u * index + 2u];
    let d = code[4u * index + 3u];
    return Island(a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y, c.z, c.w, d.x, d.y, d.z, d.w);
}

fn node_op(node: u32) -> NodeOp {
    let a = code[island.nodes_at + 2u * node];
    let b = code[island.nodes_at + 2u * node + 1u];
    return NodeOp(a.xy, a.z, a.w, b.x, b.y);
}

// In a PLAIN program the rarer cases are known not to occur, and saying so here compiles them out.
fn joint_op(joint: u32) -> JointOp {
    let at = island.joints_at + 4u * joint;
    let a = code[at];
    let b = code[at + 1u];
    let c = code[at + 2u];
    let flags = select(b.w, b.w & PLAIN_JOINT_FLAGS, PLAIN);
    return JointOp(a.xy, a.zw, b.x, b.y, select(b.z, NONE, PLAIN), flags, c.x, c.y, c.z, code[at + 3u].xy);
}

fn collider_op(at: u32) -> ColliderOp {
    let a = code[at];
    var kind = (a.y >> 8u) & 0xffu;
    if PLAIN {
        // A plain program has these two kinds alone, and saying so compiles the others out.
        kind = select(SPHERE, CAPSULE, kind == CAPSULE);
    }
    let inside = !PLAIN && (a.y & 0x10000u) != 0u;
    return ColliderOp(vec2u(a.x, a.y & 0xffu), kind, inside, a.y >> 24u, select(a.z, NONE, PLAIN), a.w);
}

fn visit_at(index: u32) -> Visit {
    let a = code[island.visits_at + index];
    return Visit(a.x, a.y, a.z, a.w);
}

fn step_at(index: u32) -> Step {
    let a = code[island.steps_at + index];
    return Step(a.x, a.y, a.z, a.w);
}

fn substep_at(index: u32) -> Substep {
    let a = inputs[job.substeps_at + 3u * index];
    let b = inputs[job.substeps_at + 3u * index + 1u];
    let c = inputs[job.substeps_at + 3u * index + 2u];
    return Substep(a.xyz, a.w, b.x, b.y, b.z, b.w, c.x, c.y, c.z, c.w);
}
