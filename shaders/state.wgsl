// A world's state, and the probe. Twin: `Bundle`, `Tail` and `Probe` in `src/sim/solver/kernel/mod.rs`.

// A node's slots: its position, three axes, and its swing.
const SWING = 4u;

// A joint's slots, and what their last words hold.
const POSITION = 0u; // contacts
const PREVIOUS = 1u; // last collider
const AIM = 2u; // length
const LAST_AIM = 3u; // guards
const HELD = 4u;

// A carried collider's slots hold its carrier's matrix on this frame and the last.

fn fetch(slot: u32) -> vec4f { return state[slot * job.worlds + world]; }
fn keep(slot: u32, value: vec4f) { state[slot * job.worlds + world] = value; }

fn fetch_affine(slot: u32) -> Affine {
    return Affine(fetch(slot + 1u).xyz, fetch(slot + 2u).xyz, fetch(slot + 3u).xyz, fetch(slot).xyz);
}

fn keep_affine(slot: u32, m: Affine) {
    keep(slot, vec4f(m.position, 0.0));
    keep(slot + 1u, vec4f(m.x, 0.0));
    keep(slot + 2u, vec4f(m.y, 0.0));
    keep(slot + 3u, vec4f(m.z, 0.0));
}

fn node_slot(node: u32) -> u32 { return island.node_slots + NODE_SLOTS * node; }
fn position_of(node: u32) -> vec3f { return fetch(node_slot(node)).xyz; }
fn matrix_of(node: u32) -> Affine { return fetch_affine(node_slot(node)); }
fn swing_of(node: u32) -> vec4f { return fetch(node_slot(node) + SWING); }
fn set_swing(node: u32, value: vec4f) { keep(node_slot(node) + SWING, value); }

fn tail(joint: u32, field: u32) -> vec4f { return fetch(island.joint_slots + JOINT_SLOTS * joint + field); }
fn set_tail(joint: u32, field: u32, value: vec4f) { keep(island.joint_slots + JOINT_SLOTS * joint + field, value); }

// A sound run is compiled with INSTRUMENTED false, so faults and taps cost it nothing.
fn has(fault: u32) -> bool { return INSTRUMENTED && (job.faults & fault) != 0u; }

// Leaves `shown` in the trace. Gives `value` back or, when running against a reference, what the trace held.
fn tap_as(substep: u32, joint: u32, stage: u32, value: vec4f, shown: vec4f) -> vec4f {
    if !INSTRUMENTED || job.tapping == 0u {
        return value;
    }
    let at = ((substep - job.first_substep) * job.joints + island.first_joint + joint) * 4u + stage;
    let reference = taps[at];
    taps[at] = shown;
    return select(value, reference, job.tapping == TAPPING_AGAINST);
}

fn tap(substep: u32, joint: u32, stage: u32, value: vec4f) -> vec4f { return tap_as(substep, joint, stage, value, value); }

fn tap_point(substep: u32, joint: u32, stage: u32, value: vec3f) -> vec3f {
    return tap_as(substep, joint, stage, vec4f(value, 0.0), vec4f(snapped3(value), 0.0)).xyz;
}
