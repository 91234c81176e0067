//! Lockstep's alarm, the GPU's absence, and a user's own stages.

use super::needs_gpu;
use crate::support::{Ended, Sandbox};

const BRUSHED: &str = r#"
local lab = require("springlab")
lab.scenario("brushed", function()
  local run = lab.simulate {
    avatar = lab.rig { chains = { { name = "hair", at = { 0, 1.5, 0 }, links = 4, length = 0.1, radius = 0.02, gravity = 0.2 } } },
    colliders = { lab.capsule { from = { 0.1, 1.1, -0.2 }, to = { 0.1, 1.1, 0.2 }, radius = 0.03 } },
    root = function(t) return { position = { 0.3 * math.max(t - 0.1, 0), 0, 0 } } end,
    seconds = 1,
  }
  lab.check.stable(run)
end)"#;

fn brushed(sandbox: &Sandbox, flags: &[&str]) -> Ended {
    sandbox.write("brushed.lua", BRUSHED);
    sandbox.run(["run", "brushed.lua"].iter().chain(flags))
}

#[test]
#[ignore = "needs gpu"]
fn a_fault_on_the_gpu_alone_is_traced_to_its_frame_substep_stage_and_joint() {
    needs_gpu();
    let sandbox = Sandbox::new();
    brushed(&sandbox, &["--fault", "gpu-rough-length", "--backend", "simd"]).exits(0);
    let rough = brushed(&sandbox, &["--fault", "gpu-rough-length"]).exits(1);
    rough
        .says("gpu leaves scalar at frame 1, substep 1, stage length, joint hair_0")
        .says("scalar has (")
        .says("gpu has (");
    // The root first moves on frame 7, and only its first substep sees the wrong input.
    let late = brushed(&sandbox, &["--fault", "gpu-substeps-see-last-input", "--set", "model=particle"]).exits(1);
    late.says("frame 7, substep 1, stage kinematic, joint hair_0");
}

#[test]
fn with_no_adapter_the_gpu_comparison_is_not_run() {
    let sandbox = Sandbox::new();
    sandbox.write("brushed.lua", BRUSHED);
    let run = |flags: &[&str]| {
        Ended::of(
            sandbox.command().env("WGPU_ADAPTER_NAME", "no such adapter").args(["run", "brushed.lua"]).args(flags),
        )
    };
    run(&[]).exits(0).says("not run");
    let report = sandbox.json("reports/latest/report.json");
    assert!(report["adapter"].is_null());
    assert_eq!(report["scenarios"][0]["runs"][0]["backends"], serde_json::json!(["scalar", "simd"]));
    assert_eq!(report["scenarios"][0]["checks"][1]["status"], "not_run");
    run(&["--require-gpu"]).exits(3);
    run(&["--backend", "gpu"]).exits(3);
}

/// Plain WGSL, with none of our pins.
const COLLIDE: &str = "
fn push_out(kind: u32, inside: bool, shape: Shape, point: vec3f, radius: f32) -> vec4f {
    let along = clamp(dot(point - shape.point, shape.span) * shape.inverse_span, 0.0, 1.0);
    let offset = point - (shape.point + shape.span * along);
    let depth = shape.radius + radius - length(offset);
    return select(vec4f(), vec4f(normalize(offset) * depth, 1.0), depth > 0.0);
}";

#[test]
#[ignore = "needs gpu"]
fn a_users_correct_shader_passes_and_a_planted_bug_is_traced_to_its_stage() {
    needs_gpu();
    let sandbox = Sandbox::new();
    sandbox.write("right/collide.wgsl", COLLIDE);
    sandbox.write(
        "right/length.wgsl",
        "fn with_length(arm: vec3f, metres: f32) -> vec3f { return normalize(arm) * metres; }",
    );
    brushed(&sandbox, &["--shader", "right"]).exits(0);
    assert_eq!(sandbox.json("reports/latest/report.json")["adapter"]["tier"], "tolerance");

    sandbox.write("wrong/collide.wgsl", COLLIDE.replace("shape.radius + radius", "shape.radius"));
    brushed(&sandbox, &["--shader", "wrong"]).exits(1).says("stage collide, joint hair_3");
}

#[test]
#[ignore = "needs gpu"]
fn a_mistake_in_a_users_shader_is_blamed_on_its_line() {
    needs_gpu();
    let sandbox = Sandbox::new();
    sandbox.write("typo/collide.wgsl", COLLIDE.replace("length(offset)", "lenght(offset)"));
    brushed(&sandbox, &["--shader", "typo"]).exits(2).says("collide.wgsl:5").says("lenght");
    sandbox.write("types/collide.wgsl", COLLIDE.replace("depth > 0.0", "depth"));
    brushed(&sandbox, &["--shader", "types"]).exits(2).says("collide.wgsl:6");
    sandbox.write("misnamed/colide.wgsl", COLLIDE);
    brushed(&sandbox, &["--shader", "misnamed"]).exits(2).says("the nearest is `collide`");
}
