//! Sweeps, boundaries and tuning, through the binary.

use super::needs_gpu;
use crate::support::{Ended, Sandbox, repo, shared};
use serde_json::Value;

const PRELUDE: &str = r#"
local lab = require("springlab")
local arm = lab.rig { chains = { { name = "arm", at = { 0, 1.5, 0 }, direction = { 1, 0, 0 }, links = 1, length = 0.1, drag = 1, gravity = 1 } } }
"#;

/// With all velocity lost in each step, the arm creeps to atan(gravity / stiffness), so 45 degrees divides the worlds.
fn sagging(keys: &str) -> String {
    format!("lab.sweep {{ avatar = arm, seconds = 3, checks = {{ lag = {{ max_degrees = 45 }} }}, {keys} }}")
}

const GRID: &str = "vary = { stiffness = { 0.9, 1.9, 2.9 }, gravity = { from = 0.5, to = 3, steps = 6 } }";

fn script(sandbox: &Sandbox, body: &str) {
    sandbox.write("s.lua", format!("{PRELUDE}lab.scenario('s', {{ split = true }}, function() {body} end)"));
}

fn run(sandbox: &Sandbox, body: &str, flags: &[&str]) -> Ended {
    script(sandbox, body);
    sandbox.run(["run", "s.lua"].iter().chain(flags))
}

const SIMD: [&str; 2] = ["--backend", "simd"];

fn scenario(sandbox: &Sandbox, out: &str) -> Value {
    sandbox.json(&format!("{out}/report.json"))["scenarios"][0].take()
}

fn attached(sandbox: &Sandbox, out: &str, ending: &str) -> Vec<u8> {
    let scenario = scenario(sandbox, out);
    let paths =
        scenario["files"].as_array().unwrap().iter().map(|file| file.as_str().or(file["path"].as_str()).unwrap());
    std::fs::read(sandbox.path(out).join(paths.into_iter().find(|path| path.ends_with(ending)).unwrap())).unwrap()
}

#[test]
fn a_grid_fails_where_the_closed_form_says_and_any_world_replays() {
    let sandbox = Sandbox::new();
    let body = format!(
        "local sweep = {}
        for world = 1, sweep.worlds do
          local row = sweep:row(world)
          assert(math.abs(row.lag - math.deg(math.atan(row.gravity, row.stiffness))) < 0.01)
          assert(row.passed == (row.gravity < row.stiffness))
        end
        local world = sweep:failures()[1]
        local alone = lab.check.lag(sweep:replay(world), {{ max_degrees = 45, record = false }})
        assert(not alone.passed and math.abs(alone.measured - sweep:row(world).lag) < 1e-3)",
        sagging(GRID)
    );
    run(&sandbox, &body, &SIMD).exits(1).says("9 of 18 worlds").says("gravity 3, stiffness 0.9");
    assert!(sandbox.read("reports/latest/index.html").contains("the worst world by"));
    assert!(attached(&sandbox, "reports/latest", ".parquet").starts_with(b"PAR1"));
}

/// A sweep's CSV without its last column, which must name `backend` on every row.
fn without_backend(sandbox: &Sandbox, out: &str, backend: &str) -> String {
    let table = String::from_utf8(attached(sandbox, out, ".csv")).unwrap();
    let rows = table.lines().map(|row| row.rsplit_once(',').unwrap());
    assert!(rows.clone().skip(1).all(|(_, made_by)| made_by == backend), "{table}");
    rows.map(|(rest, _)| format!("{rest}\n")).collect()
}

const RANDOM: &str =
    "worlds = 300, seed = 7, vary = { stiffness = { from = 0.5, to = 2 }, drag = { from = 0.2, to = 1 } }";

#[test]
#[ignore = "needs gpu"]
fn the_table_is_the_same_on_every_backend_batch_size_and_number_of_shards() {
    let sandbox = Sandbox::new();
    let table = |keys: &str, flags: &[&str]| {
        run(&sandbox, &(sagging(&format!("{RANDOM}, {keys}")) + ":save('t.csv')"), flags).exits(1);
        without_backend(&sandbox, "reports/latest", flags[1])
    };
    let whole = table("", &["--backend", "scalar", "--threads", "1"]);
    assert_eq!(whole.lines().count(), 301);
    needs_gpu();
    assert_eq!(table("batch = 100", &["--backend", "gpu"]), whole);
    assert_eq!(table("batch = 7", &SIMD), whole);
    assert!(!sandbox.path("reports/latest/sweeps").exists());
    for shard in ["1", "2"] {
        sandbox.run(["run", "s.lua", "--backend", "simd", "--shard", &format!("{shard}/2"), "--out", shard]).exits(0);
    }
    sandbox.run(["merge", "1", "2", "--out", "merged"]).exits(1).says("300 worlds already done");
    assert_eq!(without_backend(&sandbox, "merged", "simd"), whole);
}

#[test]
fn a_killed_sweep_resumes_and_a_damaged_batch_is_run_again() {
    let sandbox = Sandbox::new();
    let body = sagging(&RANDOM.replace("300", "3000, batch = 10")) + ":save('t.csv')";
    run(&sandbox, &body, &["--backend", "simd", "--out", "whole"]).exits(1);
    let mut child = sandbox.command().args(["run", "s.lua", "--backend", "simd", "--threads", "1"]).spawn().unwrap();
    let kept = |batch: usize| {
        Some(sandbox.path("reports/latest/sweeps").read_dir().ok()?.next()?.ok()?.path().join(format!("{batch}.batch")))
    };
    while !kept(2).is_some_and(|batch| batch.exists()) {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it could be killed");
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let mut damaged = std::fs::read(kept(1).unwrap()).unwrap();
    damaged[30] ^= 1;
    std::fs::write(kept(1).unwrap(), damaged).unwrap();
    run(&sandbox, &body, &SIMD).exits(1).says("resumed");
    assert_eq!(attached(&sandbox, "reports/latest", ".csv"), attached(&sandbox, "whole", ".csv"));
}

#[test]
#[ignore = "needs gpu"]
fn lockstep_catches_a_sweep_that_strays_on_the_gpu() {
    needs_gpu();
    let (sandbox, body) = (Sandbox::new(), sagging("vary = { stiffness = { 2, 3 } }"));
    run(&sandbox, &body, &[]).exits(0);
    run(&sandbox, &body, &["--fault", "gpu-rough-length"]).exits(1).says("in the simd sweep, but gpu gives");
}

#[test]
fn a_check_with_no_fold_is_given_to_every_world_in_full() {
    let body = "lab.sweep { avatar = arm, seconds = 3, vary = { gravity = { 0.5, 2 } }, checks = { sag = { gravity = 0.5 } } }";
    run(&Sandbox::new(), body, &SIMD).exits(1).says("1 of 2 worlds").says("was run in full");
}

#[test]
fn a_sweep_that_is_too_large_or_could_change_nothing_is_refused() {
    let sandbox = Sandbox::new();
    for (keys, cause) in [
        ("worlds = 2e9, vary = { drag = { from = 0, to = 1 } }", "the limit is 10000000"),
        ("vary = { drag = { from = 0, to = 1 } }", "say how many"),
        ("vary = { stifness = { 1, 2 } }", "the nearest is `stiffness`"),
        ("vary = { wind = { 1, 2 } }", "`particle` alone"),
        ("vary = { radius = { values = { 1, 2 }, scale = true } }", "authored as 0"),
        ("vary = { drag = { 0.1 }, tip = { set = 'drag', bones = 'arm_0', values = { 0.2 } } }", "already varies"),
        ("vary = { drag = { bones = 'leg', values = { 0.2 } } }", "matches no joint"),
        ("vary = { speed = { from = 1, to = 2, steps = 5000 } }", "variants to bake"),
    ] {
        run(&sandbox, &sagging(keys), &SIMD).exits(2).says(cause).says("s.lua:4");
    }
}

#[test]
fn a_boundary_is_found_to_its_tolerance() {
    let body = sagging("tolerance = 1e-3, vary = { gravity = { from = 0, to = 3 } }")
        .replace("lab.sweep", "local found = lab.boundary")
        + "lab.check.that('boundary', found.value, { min = 0.9999, max = 1.0011 }) assert(found.passing < 1.0001 and found.check == 'lag')";
    run(&Sandbox::new(), &body, &SIMD).exits(0);
}

#[test]
fn tuning_finds_the_nearest_passing_settings_or_fails() {
    let sandbox = Sandbox::new();
    let tune = |range: &str| {
        format!(
            "local tuned = lab.tune {{ avatar = arm, seconds = 3, worlds = 96, checks = {{ lag = {{ max_degrees = 30 }} }}, vary = {{ stiffness = {range} }} }}"
        )
    };
    // Gravity 1 sags by 30 degrees at a stiffness of the square root of 3.
    let nearest =
        tune("{ from = 0, to = 8 }") + "lab.check.that('nearest', tuned.values.stiffness, { min = 1.732, max = 1.74 })";
    run(&sandbox, &nearest, &SIMD).exits(0);
    run(&sandbox, &tune("{ from = 0, to = 1.5 }"), &SIMD).exits(1).says("no settings");
}

#[test]
#[ignore = "needs corpus"]
fn a_tuned_copy_of_a_real_avatar_has_the_tuned_runs_digest_and_the_same_binary_chunk() {
    let avatar = shared("corpus/avatars/farmgurl.vrm");
    let sandbox = Sandbox::new();
    let original = std::fs::read(avatar).unwrap();
    sandbox.write("a.vrm", &original);
    let keys = "root = function(t) return { position = { 0.1 * math.sin(6 * t), 0, 0 } } end, seconds = 1";
    let tune = "worlds = 32, vary = { stiffness = { from = 2, to = 4, scale = true } }, checks = { stable = {} }";
    run(&sandbox, &format!("lab.tune {{ avatar = 'a.vrm', {keys}, {tune}, save = 'tuned.vrm' }}"), &SIMD).exits(0);
    let (copy, digest) = (
        attached(&sandbox, "reports/latest", ".vrm"),
        scenario(&sandbox, "reports/latest")["runs"][0]["digest"].take(),
    );
    let after_json = |glb: &[u8]| glb[20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize..].to_vec();
    assert!(copy != original && after_json(&copy) == after_json(&original));
    sandbox.write("tuned.vrm", copy);
    run(&sandbox, &format!("lab.check.stable(lab.simulate {{ avatar = 'tuned.vrm', {keys} }})"), &SIMD).exits(0);
    assert_eq!(scenario(&sandbox, "reports/latest")["runs"][0]["digest"], digest);
}

#[test]
#[ignore = "needs gpu"]
fn a_world_that_the_users_shader_makes_nan_fails_on_that_shader() {
    needs_gpu();
    let sandbox = Sandbox::new();
    let ours = std::fs::read_to_string(repo("shaders/stages/predict.wgsl")).unwrap();
    let broken = "if spring.drag > 0.7 { return vec3f(bitcast<f32>(0x7fc00000u | zero)); }\n    let coasted";
    sandbox.write("nan/predict.wgsl", ours.replacen("let coasted", broken, 1));
    let body = "local sweep = lab.sweep { avatar = arm, seconds = 0.2, vary = { drag = { 0.1, 0.8, 0.9 } }, checks = { finite = {} } }
            assert(sweep:row(3).backend == 'gpu')";
    run(&sandbox, body, &["--backend", "gpu", "--shader", "nan"]).exits(1).says("2 of 3 worlds");
}

#[test]
fn a_check_that_the_model_could_not_fail_is_not_run_in_a_sweep_either() {
    let sandbox = Sandbox::new();
    let checks = "{ root_history = {}, roots_follow_animation = {}, no_guards = {}, link_length = {} }";
    run(
        &sandbox,
        &format!("lab.sweep {{ avatar = arm, seconds = 0.2, vary = {{ drag = {{ 0.2, 0.4 }} }}, checks = {checks} }}"),
        &[],
    )
    .exits(0);
    let scenario = scenario(&sandbox, "reports/latest");
    let statuses: Vec<_> =
        scenario["checks"].as_array().unwrap().iter().take(4).map(|check| &check["status"]).collect();
    assert_eq!(statuses, ["pass", "not_run", "not_run", "not_run"]);
    let compared = scenario["runs"][0]["comparisons"].to_string();
    assert!(
        compared.contains("scalar, with each world alone, gives 2 worlds the bits that the simd sweep did"),
        "{compared}"
    );
}
