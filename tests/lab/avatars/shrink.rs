use crate::support::{Ended, Sandbox, shared};

fn scenario(sandbox: &Sandbox, body: &str) {
    sandbox.write("big.lua", format!("local lab = require('springlab')\nlab.scenario('big', function()\n{body}\nend)"));
}

/// Shrinks `big.lua`, and runs the result alone in another folder. Gives what `shrink` said, and the script.
fn shrunk(sandbox: &Sandbox, backend: &str, more: &[&str]) -> (Ended, String) {
    let said =
        sandbox.run([&["shrink", "big.lua", "--out", "small.lua", "--backend", backend], more].concat()).exits(0);
    let script = sandbox.read("small.lua");
    assert!(script.lines().count() < 40 && !script.contains("builtin:") && !script.contains(".vrm"), "{script}");
    run_alone(&script, backend).exits(1);
    (said, script)
}

fn run_alone(script: &str, backend: &str) -> Ended {
    let elsewhere = Sandbox::new();
    elsewhere.write("small.lua", script);
    elsewhere.run(["run", "small.lua", "--backend", backend])
}

#[test]
#[ignore = "needs corpus"]
fn a_fault_in_a_real_avatars_run_shrinks_to_one_chain_that_passes_without_it() {
    let corpus = shared("corpus");
    let sandbox = Sandbox::new();
    for (avatar, model, check, fault) in [
        ("constraint_twist", "particle", "link_length", "no-distance-pass"),
        ("churro", "vrm", "unit_rotations", "rotation-not-normalized"),
    ] {
        let files = format!("avatar = [[{0}/avatars/{avatar}.vrm]], clip = [[{0}/clips/run.vrma]]", corpus.display());
        scenario(&sandbox, &format!("lab.check.{check}(lab.simulate {{ {files}, model = '{model}', seconds = 2 }})"));
        let (said, script) = shrunk(&sandbox, "scalar", &["--fault", fault]);
        said.says("after    1 chain, 1 joint, 0 colliders");
        run_alone(&script.replace(&format!("\"{fault}\""), ""), "scalar").exits(0);
    }
}

#[test]
fn a_check_that_asks_for_motion_keeps_enough_of_it_to_pass_when_sound() {
    let sandbox = Sandbox::new();
    scenario(
        &sandbox,
        "local run = lab.simulate { avatar = 'builtin:mannequin', clip = 'builtin:turn', seconds = 1 }
         lab.check.lag(run, { bones = '^hair7_', min_degrees = 10 })",
    );
    let (_, script) = shrunk(&sandbox, "scalar", &["--fault", "physics-off"]);
    run_alone(&script.replace("\"physics-off\"", ""), "scalar").exits(0);
}

#[test]
fn a_difference_between_two_runs_shrinks_both_together() {
    let sandbox = Sandbox::new();
    scenario(
        &sandbox,
        "local function under(model)
           return lab.simulate { avatar = 'builtin:mannequin', clip = 'builtin:run', model = model, seconds = 1 }
         end
         lab.check.agrees(under 'three-vrm', { with = under 'vrm', tolerance = 0.002 })",
    );
    let (said, script) = shrunk(&sandbox, "scalar", &[]);
    said.says("after    1 chain");
    assert_eq!((script.matches("lab.rig").count(), script.matches("lab.simulate").count()), (1, 2), "{script}");
}

#[test]
fn only_the_collider_and_the_event_that_matter_are_kept() {
    let sandbox = Sandbox::new();
    scenario(
        &sandbox,
        r#"local function strand(name, x) return { name = name, at = { x, 1.5, 0 }, links = 4, length = 0.1, radius = 0.02 } end
         local fast = lab.sphere { name = 'a "fast" hand', radius = 0.03, center = function(t) return { 12 * t - 6.1, 1.1, 0.005 } end }
         local run = lab.simulate {
           avatars = {
             { name = 'near', avatar = lab.rig { chains = { strand('hair', 0) } } },
             { name = 'far', avatar = lab.rig { chains = { strand('tail', 50) } } },
           },
           colliders = { lab.plane { point = { 0, 0, 0 }, normal = { 0, 1, 0 } } },
           events = { { frame = 3, reset = true }, { frame = 5, pause = 0.1 }, { frame = 20, add = fast } },
           seconds = 1,
         }
         lab.check.no_tunnelling(run)"#,
    );
    let (said, script) = shrunk(&sandbox, "scalar", &[]);
    said.says("after    1 chain, 1 joint, 1 collider, 1 step");
    assert!(!script.contains("pause") && !script.contains("avatars"), "{script}");
}

#[test]
fn a_check_on_a_whole_window_keeps_its_window() {
    let sandbox = Sandbox::new();
    scenario(
        &sandbox,
        "local rig = lab.rig { chains = { { at = { 0, 1.5, 0 }, links = 3, length = 0.1, drag = 0, stiffness = 0.05 } } }
         local root = { position = lab.keyframes { { 0, { 0, 0, 0 } }, { 0.2, { 0.1, 0, 0 } } } }
         lab.check.no_flutter(lab.simulate { avatar = rig, root = root, seconds = 4 }, { frames = { 120, 180 } })",
    );
    let (_, script) = shrunk(&sandbox, "scalar", &[]);
    let window = regex::Regex::new(r"frames = \{ (\d+), (\d+) \}").unwrap().captures(&script).unwrap();
    assert_eq!(window[2].parse::<u32>().unwrap() - window[1].parse::<u32>().unwrap(), 60, "{script}");
}

#[test]
fn what_cannot_be_shrunk_is_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    let shrink = || sandbox.run(["shrink", "big.lua", "--backend", "scalar"]).exits(2);
    scenario(&sandbox, "lab.check.that('a sum', 1, { max = 2 })");
    shrink().says("nothing to shrink");
    scenario(&sandbox, "lab.check.that('a sum', 3, { max = 2 })");
    shrink().says("a sum: it cannot be shrunk");
}

#[test]
fn keyframes_join_numbers_vectors_and_rotations() {
    let sandbox = Sandbox::new();
    scenario(
        &sandbox,
        "local number = lab.keyframes { { 1, 10 }, { 3, 20 } }
         lab.check.that('numbers', number(0) == 10 and number(2) == 15 and number(9) == 20)
         lab.check.that('vectors', lab.keyframes { { 0, { 0, 0, 0 } }, { 4, { x = 0, y = 8, z = 0 } } }(1).y == 2)
         lab.check.that('rotations', lab.keyframes { { 0, { yaw = 0 } }, { 3, { yaw = 90 } } }(1):angle(), { min = 29.999, max = 30.001 })
         lab.check.that('falling times', not pcall(lab.keyframes, { { 1, 0 }, { 0, 1 } }))
         local sideways = { nodes = { { name = 'a' }, { name = 'b' } }, chains = { { joints = { 'a', 'b' } } } }
         lab.check.that('joints that are no line', not pcall(lab.rig, sideways))",
    );
    sandbox.run(["run", "big.lua", "--backend", "scalar"]).exits(0);
}

#[test]
fn a_repro_file_shrinks_as_its_script_does() {
    let sandbox = Sandbox::new();
    scenario(
        &sandbox,
        "lab.check.unit_rotations(lab.simulate { avatar = 'builtin:mannequin', clip = 'builtin:walk', frames = 20 })",
    );
    let fault = ["--fault", "rotation-not-normalized"];
    let (_, script) = shrunk(&sandbox, "scalar", &fault);
    sandbox.run([&["run", "big.lua", "--backend", "scalar", "--out", "out"][..], &fault].concat()).exits(1);
    let repro = format!("out/{}", sandbox.json("out/report.json")["scenarios"][0]["repro"].as_str().unwrap());
    sandbox.run(["shrink", &repro, "--backend", "scalar", "--out", "again"]).exits(0);
    assert_eq!(sandbox.read("again/shrunk.lua"), script);
}
