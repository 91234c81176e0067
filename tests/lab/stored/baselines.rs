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
