use super::*;

const BASELINES: &str = "reports/baselines";

#[test]
fn a_missing_baseline_fails_until_it_is_accepted() {
    let sandbox = project();
    lab(&sandbox, "run hair.lua --baselines kept").exits(1).says("there is no baseline in kept");
    assert!(!sandbox.path("kept").exists());
    lab(&sandbox, "accept --dry-run").exits(0).says("would be kept/hair-sway-");
    assert!(!sandbox.path("kept").exists());
    lab(&sandbox, "accept").exits(0).says("1 recorded");
    lab(&sandbox, "run hair.lua --baselines kept").exits(0);
    assert_eq!(check(&sandbox, "baseline")["status"], "pass");
}

#[test]
fn a_changed_run_names_its_frame_and_leaves_the_baseline_alone() {
    let sandbox = project();
    lab(&sandbox, "accept hair.lua").exits(0);
    let before = contents(&sandbox, BASELINES);
    // The root first moves on the frame after 0.25 s.
    lab(&sandbox, "run hair.lua --set swing=0.12").exits(1).says("first differs from its baseline on frame 16");
    let found = check(&sandbox, "baseline");
    assert!(found["frame"] == 16 && found["bone"] == "hair_3" && found["plot"].is_string(), "{found}");
    assert!(contents(&sandbox, BASELINES) == before);
    lab(&sandbox, "accept").exits(0).says("on frame 16").says("replaced");
    lab(&sandbox, "run hair.lua --set swing=0.12").exits(0);
    lab(&sandbox, "run hair.lua").exits(1);
    lab(&sandbox, "run hair.lua --no-baselines").exits(0);
}

#[test]
fn a_run_that_fails_its_own_checks_is_accepted_only_by_force() {
    let sandbox = project();
    lab(&sandbox, "accept hair.lua --set swing=1").exits(1).says("it fails stable");
    assert!(contents(&sandbox, BASELINES).is_empty());
    lab(&sandbox, "accept --force").exits(0).says("1 recorded");
}

#[test]
fn there_is_nothing_to_accept_after_a_run_without_baselines() {
    let sandbox = project();
    lab(&sandbox, "run hair.lua").exits(0);
    lab(&sandbox, "accept").exits(2).says("nothing to accept");
}

#[test]
fn a_suite_keeps_its_baselines_beside_itself_and_its_shards_can_be_accepted() {
    let sandbox = project();
    let entries =
        "  - { scripts: ../hair.lua, matrix: { swing: [0.1, 0.2] } }\n  - { scripts: ../hair.lua, baselines: false }";
    sandbox.write("suites/s.yaml", format!("baselines: kept\nscenarios:\n{entries}\n"));
    lab(&sandbox, "run suites/s.yaml --shard 1/2 --out one").exits(1);
    lab(&sandbox, "run suites/s.yaml --shard 2/2 --out two").exits(1);
    lab(&sandbox, "merge one two --out whole").exits(1);
    lab(&sandbox, "accept whole").exits(0).says("2 recorded");
    assert_eq!(contents(&sandbox, "suites/kept/s").len(), 2);
    lab(&sandbox, "run suites/s.yaml").exits(0);
}

#[test]
fn a_script_alone_is_not_held_to_its_suites_baselines() {
    let sandbox = project();
    sandbox.write("wide.yaml", "params: { swing: 0.2 }\nscenarios: [hair.lua]\n");
    lab(&sandbox, "accept wide.yaml").exits(0);
    lab(&sandbox, "run hair.lua").exits(0);
    lab(&sandbox, "run wide.yaml --set swing=0.1").exits(1);
}

#[test]
fn only_the_user_sends_baselines_outside_the_current_folder() {
    let (sandbox, outside) = (project(), Sandbox::new());
    sandbox.write("far.yaml", format!("baselines: '{}'\nscenarios: [hair.lua]\n", outside.path("kept").display()));
    lab(&sandbox, "accept far.yaml").exits(2).says("--baselines DIR");
    assert!(contents(&outside, "").is_empty());
    sandbox.run(["accept".as_ref(), "--baselines".as_ref(), outside.path("kept").as_os_str()]).exits(0);
    lab(&sandbox, "run far.yaml").exits(0);
}

#[test]
fn a_scenarios_name_leads_nowhere_outside_the_folders() {
    let sandbox = project();
    lab(&sandbox, "accept hair.lua --set name=../../x --set swing=1 --force --baselines a/kept --out a/out").exits(0);
    let strays: Vec<_> = contents(&sandbox, "").into_keys().filter(|path| !path.starts_with("a/out/")).collect();
    assert!(matches!(&strays[..], [baseline, _, _] if baseline.starts_with("a/kept/hair-x-")), "{strays:?}");
}

#[test]
#[cfg(unix)]
fn a_write_that_is_cut_short_leaves_baselines_and_history_whole() {
    let sandbox = project();
    lab(&sandbox, "accept suite.yaml").exits(0);
    lab(&sandbox, "run suite.yaml --set swing=0.2").exits(1);
    let kept = || [BASELINES, "reports/latest/history"].map(|folder| contents(&sandbox, folder));
    let before = kept();
    // Past the file size limit, a write fails as on a full disk; with the signal left on, it kills.
    for (signal, command) in [("''", "accept"), ("''", "run suite.yaml --backend scalar"), ("-", "accept")] {
        let line = format!("trap {signal} XFSZ; ulimit -c 0; ulimit -f 1; \"$0\" {command}; exit $?");
        let mut shell = std::process::Command::new("sh");
        let ended = Ended::of(shell.current_dir(sandbox.path("")).args(["-c", &line, env!("CARGO_BIN_EXE_springlab")]));
        assert!(ended.code >= 2, "{ended:?}");
        let mut after = kept();
        after.iter_mut().for_each(|files| files.retain(|path, _| signal == "''" || !path.contains("/.draft-")));
        assert!(after == before, "{command}");
    }
    lab(&sandbox, "run suite.yaml").exits(0);
}

#[test]
fn a_baseline_of_format_1_is_still_read() {
    let sandbox = project();
    sample(&sandbox, "hair-sway-b0cbca5c.baseline");
    lab(&sandbox, "run hair.lua --baselines .").exits(0);
    lab(&sandbox, "run hair.lua --baselines . --set swing=0.12").exits(1);
    // The root's swing grew by 2 cm, and the tip overshoots.
    assert!((0.02..0.04).contains(&check(&sandbox, "baseline")["measured"].as_f64().unwrap()));
}

/// A suite with baselines, and the Python template as `toy.py` and `other/toy.py`.
fn project_with_engines() -> Sandbox {
    let sandbox = project();
    sandbox.write("suite.yaml", "baselines: kept\nscenarios: [hair.lua]\n");
    ["toy.py", "other/toy.py"].iter().for_each(|file| drop(sandbox.run(["engine", "new", file]).exits(0)));
    sandbox
}

#[test]
fn each_engine_has_baselines_of_its_own() {
    let sandbox = project_with_engines();
    let status = |flags: &str, code| {
        lab(&sandbox, &format!("run suite.yaml {flags}")).exits(code);
        check(&sandbox, "baseline")["status"].take()
    };
    lab(&sandbox, "accept suite.yaml").exits(0);
    let own = contents(&sandbox, "kept");
    assert_eq!(status("--engine toy.py --baselines kept", 0), "not_run");
    assert_eq!(status("--engine toy.py", 0), "not_run");
    lab(&sandbox, "accept").exits(0).says("added    kept/suite/engine-toy-py-");
    assert!(own.iter().all(|(path, bytes)| contents(&sandbox, "kept")[path] == *bytes));
    assert_eq!(status("--engine ./toy.py", 0), "pass");
    assert_eq!(status("--engine other/toy.py", 0), "not_run");
    assert_eq!(status("--engine toy.py --set swing=0.1001", 1), "fail");
    assert_eq!(status("--engine toy.py --set swing=0.1000001", 1), "fail");
    assert_eq!(status("--engine toy.py --set swing=0.1000001 --baseline-tolerance 1e-5", 0), "pass");
    assert_eq!(status("--engine toy.py --set swing=0.1001 --baseline-tolerance 1e-5", 1), "fail");
}

#[test]
#[ignore = "needs gpu"]
fn a_shader_has_baselines_of_its_own() {
    crate::support::needs_gpu();
    let sandbox = project();
    sandbox.write("suite.yaml", "baselines: kept\nscenarios: [hair.lua]\n");
    let sound = std::fs::read_to_string(crate::support::repo("shaders/stages/predict.wgsl")).unwrap();
    sandbox.write("stages/predict.wgsl", &sound);
    let on_gpu = |command| sandbox.run([command, "suite.yaml", "--backend", "gpu", "--shader", "stages"]);
    on_gpu("run").exits(0).says("shader stages has no baseline");
    on_gpu("accept").exits(0).says("1 recorded");
    on_gpu("run").exits(0).says("2 checks (2 passed)");
    sandbox.write("stages/predict.wgsl", sound.replacen("let coasted = ", "let coasted = 0.999 * ", 1));
    on_gpu("run").exits(1).says("differs from its baseline");
}

#[test]
fn a_baseline_that_names_no_solver_still_holds_an_engine_in_a_named_folder() {
    let sandbox = project_with_engines();
    sample(&sandbox, "hair-sway-b0cbca5c.baseline");
    lab(&sandbox, "run hair.lua --baselines . --engine toy.py --set swing=0.12")
        .exits(1)
        .says("differs from its baseline");
}

#[test]
fn a_tolerance_is_judged_only_on_a_baseline_that_is_fine_enough() {
    let sandbox = project();
    lab(&sandbox, "accept suite.yaml").exits(0);
    lab(&sandbox, "run suite.yaml --set swing=0.1000001 --baseline-tolerance 0.001").exits(0);
    sandbox.write("suite.yaml", "baseline_tolerance: 0.00001\nscenarios: [hair.lua]\n");
    lab(&sandbox, "run suite.yaml --set swing=0.1000001").exits(1).says("too coarse");
    lab(&sandbox, "accept").exits(0).says("replaced");
    lab(&sandbox, "run suite.yaml").exits(0);
    let found = check(&sandbox, "baseline");
    assert!(found["limit"] == 1e-5 && (1e-9..1e-5).contains(&found["measured"].as_f64().unwrap()), "{found}");
    lab(&sandbox, "run suite.yaml --set swing=0.10002").exits(1).says("the tolerance is");
}

#[test]
fn orphans_are_reported_and_drafts_cleared() {
    let sandbox = project();
    for path in ["suite.yaml", "hair.lua"] {
        lab(&sandbox, &format!("accept {path} --baselines {path}.kept")).exits(0);
        let folder = if path == "hair.lua" { "hair.lua.kept" } else { "suite.yaml.kept/suite" };
        let [draft, notes] =
            [".draft-Ab12Cd", ".draft-notes.md"].map(|name| sandbox.write(&format!("{folder}/{name}"), "{"));
        let orphans = |flags: &str| {
            lab(&sandbox, &format!("run {path} --baselines {path}.kept{flags}"));
            report(&sandbox)["orphans"].as_array().map_or(0, Vec::len)
        };
        assert_eq!([orphans(""), orphans(" --set name=new --filter new"), orphans(" --set name=new")], [0, 0, 1]);
        assert!(sandbox.read("reports/latest/summary.md").contains("hair-sway-"));
        assert!(!draft.exists() && notes.exists());
    }
}

#[test]
fn a_run_that_is_not_finite_is_never_accepted() {
    let sandbox = project();
    sandbox.write("hair.lua", SCRIPT.replace("links = 3,", "links = 3, stiffness = 3e38, gravity = 3e38,"));
    lab(&sandbox, "accept hair.lua --force").exits(1).says("not finite, so it can be no baseline");
    assert!(contents(&sandbox, BASELINES).is_empty());
}

#[test]
fn accept_filters_by_name_before_file_as_run_does() {
    let sandbox = project();
    sandbox.write("hair.lua", [SCRIPT, &SCRIPT.replace(r#"lab.param("name", "sway")"#, r#""hair""#)].concat());
    lab(&sandbox, "run hair.lua --baselines kept").exits(1);
    lab(&sandbox, "accept --filter hair").exits(0).says("1 recorded");
}
