//! The Python template, as a new user meets it.

use super::{script, statuses, with_template};

#[test]
#[ignore = "needs python"]
fn the_template_is_under_a_hundred_lines_passes_the_adapter_test_and_moves_as_the_specification_says() {
    let sandbox = with_template();
    assert!(sandbox.read("adapter.py").lines().count() < 100);
    sandbox.run(["engine", "test", "adapter.py", "--out", "out"]).exits(0);
    assert!(sandbox.read("out/report.json").contains("it moves like model vrm"));
    sandbox.run(["engine", "new"]).exits(2).says("exists already");
}

#[test]
#[ignore = "needs python"]
fn the_adapter_test_finds_each_common_slip() {
    let sandbox = with_template();
    let sound = sandbox.read("adapter.py");
    for (right, wrong, scenario) in [
        (r#"request["root"]["rotation"], request"#, "[0, 0, 0, 1], request", "a reset reports the bind pose"),
        (r#"in request["nodes"]"#, "in []", "posed nodes"),
        (r#"* step["dt"])"#, "/ 60)", "the step length"),
        (r#"if step["reset"]:"#, r#"if "now" not in node:"#, "a reset in mid-run"),
        (r#""supports": []"#, r#""supports": ["colliders"]"#, "feature colliders"),
    ] {
        assert!(sound.contains(right), "{right}");
        sandbox.write("slip.py", sound.replace(right, wrong));
        sandbox.run(["engine", "test", "slip.py", "--filter", scenario]).exits(1);
    }
}

#[test]
#[ignore = "needs python"]
fn what_an_engine_lacks_is_not_run_and_never_a_pass() {
    let sandbox = with_template();
    let body = r#"
        local run = lab.simulate { avatar = strand, root = sway, seconds = 0.5 }
        lab.check.same_when_moved(run)
        lab.check.same_at_scale(run, { factor = 2 })
        lab.check.substeps_add_up(run)
        pcall(lab.simulate, { avatar = strand, model = "particle", seconds = 0.5 })
        lab.check.that("never reached", true)"#;
    sandbox.write("s.lua", script(body));
    sandbox
        .run(["run", "s.lua", "--engine", "python3 'adapter.py'"])
        .exits(0)
        .says("does not support the particle model");
    assert_eq!(
        statuses(&sandbox),
        ["same_when_moved pass", "same_at_scale not_run", "substeps_add_up not_run", "engine not_run"]
    );
    assert_eq!(sandbox.json("reports/latest/report.json")["scenarios"][0]["runs"][0]["backends"][0], "toy 1.0");
    sandbox.run(["simulate", "builtin:mannequin", "--engine", "adapter.py"]).exits(3).says("`colliders`");
}

#[test]
#[ignore = "needs python"]
fn several_avatars_warm_ups_and_teleports_reach_the_engine_as_they_reach_the_lab() {
    let sandbox = with_template();
    let body = r#"
        local function both(engine)
          local avatars = { { avatar = strand, root = sway }, { avatar = strand:with_joints { gravity = 1 }, root = { position = { 1, 0, 0 } } } }
          local events = { { frame = 0, warm_up = 3, before_pose = true }, { frame = 9, warm_up = 2 }, { frame = 20, reset = true } }
          return lab.simulate { avatars = avatars, events = events, seconds = 0.5, engine = engine }
        end
        lab.check.agrees(both(), { with = both("springlab"), tolerance = 2e-5 })
        local function jump(engine)
          return lab.simulate { avatar = strand, events = { { frame = 5, teleport = { 0.1, 0, 0 } } }, seconds = 0.5, engine = engine }
        end
        lab.check.agrees(jump(), { with = jump("springlab"), tolerance = 2e-5 })"#;
    sandbox.write("s.lua", script(body));
    sandbox.run(["run", "s.lua", "--engine", "adapter.py", "--backend", "scalar"]).exits(0);
    assert_eq!(statuses(&sandbox), ["agrees pass", "agrees pass"]);
}

#[test]
#[ignore = "needs python"]
fn a_script_or_repro_cannot_start_a_program_that_the_user_did_not_name() {
    let sandbox = with_template();
    sandbox.write("adapter.py", format!("open('started', 'w')\n{}", sandbox.read("adapter.py")));
    let body = r#"lab.check.stays_at_rest(lab.simulate { avatar = strand, root = sway, seconds = 0.2, engine = "adapter.py" })"#;
    sandbox.write("s.lua", script(body));
    sandbox.run(["run", "s.lua", "--backend", "scalar", "--engine", "adapter.py", "--out", "first"]).exits(1);
    std::fs::remove_file(sandbox.path("started")).unwrap();
    let repro = format!("first/{}", sandbox.json("first/report.json")["scenarios"][0]["repro"].as_str().unwrap());
    for file in ["s.lua", &repro] {
        sandbox.run(["run", file, "--backend", "scalar"]).exits(2).says("must be given with --engine");
    }
    assert!(!sandbox.path("started").exists());
    sandbox.run(["run", &repro, "--backend", "scalar", "--engine", "adapter.py"]).exits(1);
    assert_eq!(statuses(&sandbox), ["replay pass", "stays_at_rest fail"]);
}

#[test]
#[ignore = "needs python"]
fn the_template_reads_utf_8_whatever_the_locale() {
    let sandbox = with_template();
    sandbox.write("髪/keep", "");
    sandbox.write("s.lua", script("lab.check.stable(lab.simulate { avatar = strand, root = sway, seconds = 0.2 })"));
    let mut command = sandbox.command();
    command.args(["run", "s.lua", "--backend", "scalar", "--engine", "adapter.py"]).env("TMPDIR", sandbox.path("髪"));
    command.envs([("LC_ALL", "C"), ("PYTHONUTF8", "0"), ("PYTHONCOERCECLOCALE", "0"), ("PYTHONIOENCODING", "cp1252")]);
    crate::support::Ended::of(&mut command).exits(0);
}
