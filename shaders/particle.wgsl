// The substepped Verlet step of the `particle` model. Twin: `src/sim/solver/kernel/particle.rs`.

const DOWN = vec3f(0.0, -1.0, 0.0);
const OPPOSED: f32 = 1e-6;
const MILLIMETRE_SQUARED: f32 = 1e-6;
const MAX_VELOCITY: f32 = 1.0;
const MAX_MOVE: f32 = 2.0;
const MAX_STRAY: f32 = 10.0;

struct Parent { before: vec3f, rise: f32, after: vec3f }

fn over(step: vec3f, limit: f32) -> bool { return length_squared(step) > limit * limit; }

fn step_model(step: Step) {
    if step.first_substep == step.end_substep && (step.flags & (RESET | CARRY)) == 0u {
        return;
    }
    capture();
    for (var index = step.first_substep; index < step.end_substep; index++) {
        run_substep(index, step);
    }
    if step.first_substep != step.end_substep {
        write_back(step.end_substep - 1u);
    }
}

// Gives a joint its aim for this frame, keeping the last one, and clears its count of guards.
fn take_aim(joint: u32, aim: vec3f, metres: f32) {
    set_tail(joint, LAST_AIM, vec4f(tail(joint, AIM).xyz, 0.0));
    set_tail(joint, AIM, vec4f(aim, metres));
}

fn capture() {
    for (var index = 0u; index < island.visits; index++) {
        let visit = visit_at(index);
        let op = node_op(visit.node);
        let frame = frame_of(op);
        place(visit.node, op, frame, swing_of(visit.node));
        if op.particle != NONE && (joint_op(op.particle).flags & ROOT) != 0u {
            take_aim(op.particle, snapped3(frame.position), 0.0);
        }
        if visit.joint != NONE {
            let joint = joint_op(visit.joint);
            let spring = spring_of(joint);
            let along = affine_linear(scaled(op, frame), spring.axis);
            let inverse_scale = inverse_sqrt(length_squared(along));
            let dropped = has(BIND_DIRECTIONS_DROPPED) && (joint.flags & UNAIMED) != 0u;
            let aim = select(snapped3(mul3(along, inverse_scale)), vec3f(), dropped);
            take_aim(visit.joint, aim, mul(spring.length, mul(length_squared(along), inverse_scale)));
        }
    }
    for (var index = 0u; index < island.colliders; index++) {
        let carrier = collider_op(island.colliders_at + index).carrier;
        if carrier != NONE {
            let slot = island.carrier_slots + CARRIER_SLOTS * index;
            keep_affine(slot + 4u, fetch_affine(slot));
            keep_affine(slot, matrix_of(carrier));
        }
    }
}

fn run_substep(index: u32, step: Step) {
    let seen = select(index, step.end_substep - 1u, has(GPU_SUBSTEPS_SEE_LAST_INPUT));
    let substep = substep_at(seen);
    var parent: Parent;
    for (var joint = 0u; joint < island.joints; joint++) {
        let op = joint_op(joint);
        let spring = spring_of(op);
        let root = (op.flags & ROOT) != 0u;
        let position = tail(joint, POSITION);
        var previous = tail(joint, PREVIOUS);
        // A frame's first substep starts the counts afresh.
        var counts = select(vec2f(position.w, previous.w), vec2f(), index == step.first_substep);
        if root {
            previous = vec4f(root_history(joint, position.xyz, substep), 0.0);
            parent = follow_animation(index, joint, previous.xyz, substep);
        } else {
            parent = advance(index, joint, op, position.xyz, previous.xyz, spring, substep, parent);
            previous = position;
        }
        var pushed = parent.after;
        if !root || has(COLLIDERS_PUSH_ROOTS) {
            pushed = collide_particle(seen, op, pushed, spring.radius, substep, &counts);
        }
        set_tail(joint, POSITION, vec4f(tap_point(index, joint, COLLIDE, snapped3(pushed)), counts.x));
        set_tail(joint, PREVIOUS, vec4f(previous.xyz, counts.y));
    }
}

fn root_history(joint: u32, position: vec3f, substep: Substep) -> vec3f {
    if has(STALE_ROOT_HISTORY) {
        return position;
    }
    let last_aim = tail(joint, LAST_AIM).xyz;
    return select(last_aim, snapped3(back_to(tail(joint, AIM).xyz, last_aim, substep.history)), substep.history < 1.0);
}

fn follow_animation(index: u32, joint: u32, previous: vec3f, substep: Substep) -> Parent {
    let animated = back_to(tail(joint, AIM).xyz, tail(joint, LAST_AIM).xyz, substep.remaining);
    let position = tap_point(index, joint, PREDICT, animated);
    return Parent(position, sub(position.y, previous.y), position);
}

fn advance(index: u32, joint: u32, op: JointOp, position: vec3f, previous: vec3f, spring: Spring, substep: Substep, parent: Parent) -> Parent {
    let final_aim = tail(joint, AIM);
    let last_aim = tail(joint, LAST_AIM);
    let metres = final_aim.w;
    var guards = 0.0;
    let blended = back_to(final_aim.xyz, last_aim.xyz, substep.remaining);
    let aim = select(final_aim.xyz, unit(blended), length_squared(blended) > MILLIMETRE_SQUARED);
    let aimed = length_squared(aim) > MILLIMETRE_SQUARED;

    var velocity = sub3(position, previous);
    let rise = velocity.y;
    if over(velocity, MAX_VELOCITY) {
        velocity = mul3(unit(velocity), MAX_VELOCITY);
        guards += 1.0;
    }
    if !has(NO_INERTIA_COMPENSATION) {
        let share = mul(smooth_step(parent.rise, 0.002, 55.555557), substep.compensation);
        velocity.y = sub(velocity.y, mul(parent.rise, share));
    }
    let wind = mul(mul(substep.wind, gain(WIND_GAIN)), smooth_step(spring.drag, 0.15, 5.0));
    let air = sub3(mul3(substep.gust, wind), mul3(velocity_of(op), 0.5));
    var pull = mul(spring.stiffness, substep.stiffness_scale);
    pull = select(0.0, pull, aimed && (metres > 0.0) && (pull > 0.001));
    var moved = predict_particle(position, velocity, air, add3(parent.before, mul3(aim, metres)), pull, spring, substep);
    if over(sub3(moved, position), MAX_MOVE) {
        moved = add3(position, mul3(unit(sub3(moved, position)), MAX_MOVE));
        guards += 1.0;
    }
    if over(sub3(moved, parent.before), MAX_STRAY) {
        moved = add3(parent.before, mul3(DOWN, at_least(metres, 0.01)));
        guards += 1.0;
    }
    moved = tap_point(index, joint, PREDICT, moved);

    if !has(NO_DISTANCE_PASS) {
        let arm = sub3(moved, parent.after);
        var recovery = select(DOWN, aim, aimed);
        if has(COLLAPSE_WRONG_AXIS) {
            recovery = DOWN;
            if joint + 1u < island.joints && (joint_op(joint + 1u).flags & ROOT) == 0u {
                recovery = tail(joint + 1u, AIM).xyz;
            }
        }
        moved = add3(parent.after, restore_length(select(arm, recovery, length_squared(arm) < MICROMETRE_SQUARED), metres));
    }
    if guards != 0.0 {
        set_tail(joint, LAST_AIM, vec4f(last_aim.xyz, last_aim.w + guards));
    }
    return Parent(position, rise, tap_point(index, joint, LENGTH, moved));
}

// `counts` holds the contacts so far, and the last collider.
fn collide_particle(index: u32, op: JointOp, start: vec3f, radius: f32, substep: Substep, counts: ptr<function, vec2f>) -> vec3f {
    var point = start;
    var pushed = start;
    var kind = SPHERE;
    for (var hit = op.first_hit; hit < op.end_hit; hit++) {
        let collider = collider_op(island.hits_at + hit);
        if collider.kind != kind {
            point = pushed;
            kind = collider.kind;
        }
        let push = contact(collider, substep_shape(index, collider, substep), point, radius);
        if push.w != 0.0 {
            pushed = add3(pushed, push.xyz);
            *counts = vec2f((*counts).x + 1.0, f32(collider.index));
        }
    }
    return pushed;
}

fn substep_shape(index: u32, collider: ColliderOp, substep: Substep) -> Shape {
    let shape = shape_of(collider, index);
    if collider.carrier == NONE {
        return shape;
    }
    let slot = island.carrier_slots + CARRIER_SLOTS * collider.index;
    return carried_by(shape, affine_back_to(fetch_affine(slot), fetch_affine(slot + 4u), substep.remaining), collider.kind);
}

fn write_back(substep: u32) {
    for (var index = 0u; index < island.visits; index++) {
        let visit = visit_at(index);
        let op = node_op(visit.node);
        let frame = frame_of(op);
        var rotation = swing_of(visit.node);
        if visit.joint != NONE {
            let joint = joint_op(visit.joint);
            let chord = sub3(tail(visit.to, POSITION).xyz, tail(visit.source, POSITION).xyz);
            var rest = scaled(op, frame);
            if (joint.flags & GENERAL) != 0u {
                rest = dual(rest);
            }
            let axis = spring_of(joint).axis;
            let to = unit(transposed(rest, chord));
            let turn = select(normalized(swing(axis, to, OPPOSED)), IDENTITY, dot3(axis, to) > job.dead_zone);
            rotation = tap(substep, visit.joint, ROTATE, select(turn, rotation, length_squared(chord) < MILLIMETRE_SQUARED));
            set_swing(visit.node, rotation);
        }
        place(visit.node, op, frame, rotation);
    }
}
