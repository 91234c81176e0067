// Recording a frame. Twin: `Bundle::sample` in `src/sim/solver/kernel/mod.rs`.

// By frame, then node.
@group(0) @binding(5) var<storage, read_write> output: array<vec4f>;

fn observe(frame: u32) {
    for (var node = 0u; node < island.nodes; node++) {
        let op = node_op(node);
        if op.sample == NONE {
            continue;
        }
        var guards = 0.0;
        var particle = vec4f();
        var previous = vec4f();
        if op.particle != NONE {
            let center = joint_op(op.particle).center;
            guards = tail(op.particle, LAST_AIM).w;
            particle = tail(op.particle, POSITION);
            particle = vec4f(snapped3(out_of_center(center, particle.xyz)), particle.w);
            previous = tail(op.particle, PREVIOUS);
            previous = vec4f(snapped3(out_of_center(center, previous.xyz)), previous.w);
        }
        let at = ((frame - job.first_frame) * job.samples + op.sample) * 4u;
        output[at] = vec4f(snapped3(position_of(node)), guards);
        output[at + 1u] = swing_of(node);
        output[at + 2u] = particle;
        output[at + 3u] = previous;
    }
}
