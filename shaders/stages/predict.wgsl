// The predict stage. Twin: `src/sim/solver/kernel/stages.rs`.

// The `vrm` tail before any constraint, relative to the head, as `arm` is. `rest` is the unit bind direction.
fn predict_tail(arm: vec3f, velocity: vec3f, rest: vec3f, spring: Spring, seconds: f32) -> vec3f {
    let coasted = add3(arm, mul3(velocity, sub(1.0, spring.drag)));
    let pulled = add3(coasted, mul3(rest, mul(spring.stiffness, seconds)));
    return add3(pulled, mul3(spring.gravity_direction, mul(spring.gravity, seconds)));
}

// A particle before any constraint. `air` is the acceleration from wind and character velocity, and `rest` is where
// stiffness pulls it, by the share `pull`.
fn predict_particle(position: vec3f, velocity: vec3f, air: vec3f, rest: vec3f, pull: f32, spring: Spring, substep: Substep) -> vec3f {
    let drag = between(mul(spring.drag, substep.drag_scale), 0.0, 0.99);
    let kept = between(sub(1.0, mul(drag, mul(60.0, substep.seconds))), 0.01, 1.0);
    let acceleration = add3(mul3(spring.gravity_direction, mul(spring.gravity, substep.gravity_scale)), air);
    let moved = add3(position, add3(mul3(velocity, kept), mul3(acceleration, substep.force_scale)));
    return add3(moved, mul3(sub3(rest, moved), pull));
}
