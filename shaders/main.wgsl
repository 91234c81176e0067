// One thread walks one island of one world. Twin: `Bundle::step` in `src/sim/solver/kernel/mod.rs`.

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
    // A sweep gives a workgroup one island, which lets the compiler see that all its threads read the same operations.
    let index = select(id.x, group.y, FOLDS);
    world = select(0u, job.first_world + id.x, FOLDS);
    if index >= job.islands || world >= job.end_world {
        return;
    }
    zero = job.zero;
    island = island_at(index);
    for (row = job.first_step; row < job.end_step; row++) {
        let step = step_at(row);
        if step.first_substep == step.end_substep {
            hold(step);
        }
        step_model(step);
        if (step.flags & STILL) != 0u {
            for (var joint = 0u; joint < island.joints; joint++) {
                set_tail(joint, PREVIOUS, vec4f(tail(joint, POSITION).xyz, tail(joint, PREVIOUS).w));
            }
        }
        if step.frame != NONE {
            observe(step.frame);
        }
    }
    // Mesa 22 silently ends every loop once a thread has run about 65,535 iterations. This one would then fall short.
    var laps = 0u;
    while laps < 3u + zero {
        laps++;
    }
    if laps == 3u && row == job.end_step {
        atomicAdd(&finished, 1u);
    }
}
