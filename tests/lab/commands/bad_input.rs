//! Every mistake exits with 2 and names its place.

use super::*;
use serde_json::json;

/// Runs each body as a scenario of one script, and expects its words at its line.
fn each_is_refused(cases: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    let line = |(index, (body, _)): (usize, &(&str, &str))| format!("lab.scenario('{index}', function() {body} end)");
    sandbox.write("s.lua", script(&cases.iter().enumerate().map(line).collect::<Vec<_>>().join("\n")));
    run(&sandbox, &["s.lua"]).exits(2);
    for ((found, (body, words)), line) in scenarios(&sandbox, "reports/latest").iter().zip(cases).zip(2..) {
        let message = found["error"]["message"].as_str().unwrap_or_else(|| panic!("`{body}` was accepted"));
        assert!(message.starts_with(&format!("s.lua:{line}: ")) && message.contains(words), "`{body}`: {message}");
    }
}

#[test]
fn an_unknown_key_names_its_line_and_the_nearest_known_one() {
    each_is_refused(&[
        ("lab.simulate { avatar = strand, seconds = 1, fsp = 30 }", "unknown key `fsp`; the nearest is `fps`"),
        ("lab.simulate { avatar = strand, secnds = 1 }", "unknown key `secnds`; the nearest is `seconds`"),
        ("lab.simulate { avtar = strand, seconds = 1 }", "the nearest is `avatar`"),
        ("lab.rig { chains = { { links = 1, length = 1, stifness = 1 } } }", "the nearest is `stiffness`"),
        ("lab.sphere { centre = { 0, 0, 0 }, radius = 1 }", "the nearest is `center`"),
        ("lab.simulate { avatar = strand, seconds = 1, particle = { rat = 1 } }", "the nearest is `rate`"),
        (
            "lab.simulate { avatar = strand, seconds = 1, root = function() return { pos = 1 } end }",
            "unknown key `pos`",
        ),
        ("lab.simulate { avatar = strand, seconds = 1, events = { { at = 0, rest = true } } }", "nearest is `reset`"),
        ("lab.simulate { avatar = strand, seconds = 1, model = 'particles' }", "the nearest is `particle`"),
        ("lab.simulate { avatar = strand, seconds = 1, faults = { 'physics-of' } }", "the nearest is `physics-off`"),
        ("lab.simulat {}", "the nearest is `simulate`"),
        ("lab.simulate { avatar = strand, frames = 1 }:postion('hair_1')", "the nearest is `position`"),
        ("lab.simulate { avatar = strand, frames = 1 }:position('hair_9')", "unknown bone `hair_9`"),
    ]);
}

#[test]
fn a_value_that_makes_no_sense_is_an_error_and_never_a_default() {
    each_is_refused(&[
        ("lab.rig { chains = { { links = 1, length = 0/0 } } }", "chains[1].length: expected a finite number"),
        ("lab.rig { chains = { { links = 1, length = 1, drag = 1/0 } } }", "drag: expected a finite number"),
        ("lab.rig { chains = { { links = 1, length = 1, gravity = 1e39 } } }", "gravity: expected a finite number"),
        ("lab.rig { chains = { { links = 1.5, length = 1 } } }", "links: expected a whole number"),
        ("lab.rig { chains = { { links = 1e9, length = 1 } } }", "more than 65536 nodes"),
        ("lab.rig { chains = { links = 1, length = 1 } }", "is a pair of braces missing?"),
        ("lab.rig { nodes = { { name = 'a', parent = 'b' }, { name = 'b', parent = 'a' } } }", "form a cycle"),
        ("lab.sphere { center = { 0, 1 }, radius = 1 }", "center: expected a vector of 3 numbers, found a list of 2"),
        ("lab.sphere { center = { 0, 0, 0 }, radius = '1' }", "found the string \"1\""),
        ("lab.plane { point = { 0, 0, 0 }, normal = { 0, 0, 0 } }", "a direction cannot be zero"),
        ("lab.simulate { avatar = strand, seconds = 1, fps = 0 }", "fps: expected a finite number above 0"),
        ("lab.simulate { avatar = strand, seconds = 1e9 }", "more than 1000000 frames"),
        ("lab.simulate { avatar = 'builtin:mannequin', frames = 999999, root = error }", "the limit is 32000000"),
        ("lab.simulate { avatar = strand, seconds = 1, dt = { 0 } }", "more than 1000000 frames"),
        (
            "lab.simulate { avatar = strand, seconds = 1, root = function(t) return { yaw = 1 / (t - 0.5) } end }",
            "root(0.5).yaw",
        ),
        ("lab.simulate { avatar = strand, seconds = 1, root = function() end }", "found nothing"),
        ("lab.simulate { avatar = strand, seconds = 1, events = { { at = 2, reset = true } } }", "after the run's end"),
        ("lab.simulate { avatar = strand, seconds = 1, events = { [2] = { at = 0, reset = true } } }", "is nil"),
        ("lab.simulate { avatar = strand, seconds = 1, clip = 'builtin:walk' }", "needs an avatar with a humanoid"),
        ("strand:with_joints { bones = 'skirt', drag = 1 }", "`skirt` matches no joint"),
        ("lab.simulate { avatar = strand, frames = 1 }:position('hair_1', 2)", "the run has frames 0 to 1"),
        ("lab.simulate { avatar = strand, frames = 1 }.position('hair_1')", "call it with a colon"),
        ("local t = {}; t.t = t; lab.avatar { document = t }", "does one hold itself?"),
        ("local _ = lab.vector(1, 2, 3) + 1", "expected a vector"),
        ("lab.scenario('inner', function() end)", "inside another"),
        ("error({})", ""),
    ]);
}

#[test]
fn a_broken_avatar_names_the_file_and_the_script_line() {
    let sandbox = Sandbox::new();
    let document = |nodes| json!({ "asset": { "version": "2.0" }, "nodes": nodes }).to_string();
    let json = document(json!([{ "name": "a" }]));
    let glb = [
        b"glTF".as_slice(),
        &2_u32.to_le_bytes(),
        &4096_u32.to_le_bytes(),
        &4076_u32.to_le_bytes(),
        b"JSON",
        json.as_bytes(),
    ];
    sandbox.write("cut.vrm", glb.concat());
    sandbox.write("text.vrm", "not an avatar");
    sandbox.write("cycle.gltf", document(json!([{ "name": "a", "children": [1] }, { "name": "b", "children": [0] }])));
    sandbox.write("huge.gltf", document(json!([{ "name": "a", "translation": [7, 0, 0] }])).replace('7', "1e999"));
    for (file, words) in
        [("cut.vrm", ""), ("text.vrm", "glTF"), ("cycle.gltf", "cycle"), ("huge.gltf", ""), ("absent.vrm", "")]
    {
        sandbox.write("s.lua", scenario(&format!("lab.simulate {{ avatar = '{file}', seconds = 1 }}")));
        run(&sandbox, &["s.lua"]).exits(2).says(&format!("s.lua:2: {file}")).says(words);
        sandbox.run(["simulate", file, "--backend", "scalar"]).exits(2).says(file).says(words);
    }
}

#[test]
fn one_broken_scenario_neither_stops_the_others_nor_loses_their_report() {
    let sandbox = Sandbox::new();
    sandbox.write("all/a.lua", "local lab = require('springlab')\nlab.scenario('x', function(\n");
    let three = "lab.scenario('before', function() leaked = true; holds('a', true) end)
        lab.scenario('broken', function() holds('kept', true); error('oh') end)
        lab.scenario('after', function() holds('isolated', leaked == nil) end)";
    sandbox.write("all/b.lua", script(three));
    run(&sandbox, &["all", "--threads", "1"]).exits(2).says("all/a.lua:3: ").says("all/b.lua:3: oh");
    assert_eq!(statuses(&sandbox), ["a.lua: error", "before: pass", "broken: error", "after: pass"]);
    assert_eq!(scenarios(&sandbox, "reports/latest")[2]["checks"][0]["name"], "kept");
}

#[test]
fn a_long_path_is_named_in_full() {
    let (sandbox, path) = (Sandbox::new(), format!("{}/a b.LUA", "髪".repeat(30)));
    sandbox.write(&path, scenario("local x = nil + 1").replace('\n', "\r\n"));
    run(&sandbox, &[&path]).exits(2).says(&format!("{path}:2: attempt to perform arithmetic"));
}

#[test]
fn nothing_to_run_is_never_a_pass() {
    let sandbox = Sandbox::new();
    sandbox.write("module.lua", "return {}");
    sandbox.write("empty/notes.txt", "");
    sandbox.write("s.lua", scenario("holds('a', true)"));
    for args in
        [&["module.lua"][..], &["empty"], &["absent.lua"], &["s.lua", "--filter", "other"], &["s.lua", "--tag", "x"]]
    {
        run(&sandbox, args).exits(2);
    }
    run(&sandbox, &["module.lua", "s.lua"]).exits(0);
    sandbox.write("forgot.lua", script("for _ in ipairs {} do lab.scenario('never', print) end"));
    run(&sandbox, &["."]).exits(2).says("forgot.lua: nothing to run");
    assert_eq!(statuses(&sandbox), ["forgot.lua: error", "it: pass"]);
    run_body("lab.simulate { avatar = strand, frames = 1 }").exits(1);
}

#[test]
fn a_setting_that_nothing_uses_or_that_does_not_parse_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("s.lua", scenario("check.that('speed', lab.param('speed', 1), { min = 2, max = 2 })"));
    run(&sandbox, &["s.lua", "--set", "speed=2"]).exits(0);
    run(&sandbox, &["s.lua"]).exits(1);
    run(&sandbox, &["s.lua", "--set", "sped=2"]).exits(2).says("the nearest is `speed`");
    run(&sandbox, &["s.lua", "--set", "speed=fast"]).exits(2).says("s.lua:2: parameter `speed`");
    run(&sandbox, &["s.lua", "--fault", "physics-of"]).exits(2).says("physics-off");
}

#[test]
fn with_no_gpu_a_run_says_so_unless_one_is_required() {
    let sandbox = Sandbox::new();
    sandbox.write("s.lua", scenario("check.stable(lab.simulate { avatar = strand, frames = 2 })"));
    let without_gpu =
        |args: &[&str]| Ended::of(sandbox.command().env("WGPU_ADAPTER_NAME", "no such adapter").args(args));
    without_gpu(&["run", "s.lua"]).exits(0).says("springlab doctor");
    assert!(sandbox.json("reports/latest/report.json")["adapter"].is_null());
    let checks = &scenarios(&sandbox, "reports/latest")[0]["checks"];
    assert_eq!((&checks[0]["status"], &checks[1]["status"]), (&json!("pass"), &json!("not_run")));
    without_gpu(&["run", "s.lua", "--require-gpu"]).exits(3);
    without_gpu(&["doctor"]).exits(0).says("mesa-vulkan-drivers");
    without_gpu(&["doctor", "--require-gpu"]).exits(3);
}

#[test]
fn the_wrong_kind_of_file_is_sent_to_the_command_that_takes_it() {
    let sandbox = Sandbox::new();
    for (command, file, advice) in [("check", "a.LUA", "`springlab run`"), ("inspect", "a.csv", "`springlab check`")] {
        sandbox.write(file, "a");
        sandbox.run([command, file]).exits(2).says(advice);
    }
}

#[test]
fn a_report_folder_that_cannot_be_made_is_refused_before_any_scenario_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("taken", "");
    let ended = run(&sandbox, &["--out", "taken/report"]).exits(2).says("taken/report: no file can be made there");
    assert!(!ended.text.contains("pass"), "{}", ended.text);
}
