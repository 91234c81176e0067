//! What a command may replace, and what its report says when it judged nothing.

use super::*;

const MAIN_FILES: [&str; 4] = ["report.json", "index.html", "junit.xml", "summary.md"];

fn passing() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.lua", scenario("holds('a', true)"));
    sandbox
}

/// Runs a command that has no space within a word, which must be refused and leave `file` as it is.
#[track_caller]
fn spares(sandbox: &Sandbox, file: &str, command: &str, cause: &str) {
    let before = std::fs::read(sandbox.path(file)).unwrap();
    sandbox.run(command.split(' ')).exits(2).says(cause);
    assert!(std::fs::read(sandbox.path(file)).unwrap() == before, "{command}");
}

/// Every form of the last report says that the command ended in an error.
#[track_caller]
fn assert_in_error(sandbox: &Sandbox, code: i32) {
    let report = sandbox.json("reports/latest/report.json");
    assert!(report["passed"] == false && report["exit_code"] == code && report["error"]["message"].is_string());
    assert!(report["summary"].as_str().unwrap().starts_with("ERROR "));
    assert!(sandbox.read("reports/latest/junit.xml").contains("<error "));
    assert!(sandbox.read("reports/latest/summary.md").starts_with("## ERROR"));
    assert!(sandbox.read("reports/latest/index.html").contains("<title>ERROR"));
}

#[test]
fn no_output_replaces_an_input_or_a_recording() {
    let sandbox = passing();
    sandbox.run(["export", "builtin:mannequin", "--out", "a.glb"]).exits(0);
    sandbox.run(["vmc", "play", "builtin:jump", "--out", "take.vmcrec"]).exits(0);
    let header = b"RIFF\x64\x06\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0data\x40\x06\0\0";
    ["a.wav", "b.wav"].iter().for_each(|name| drop(sandbox.write(name, [&header[..], &[0; 1600]].concat())));
    let simulate = "simulate a.glb --backend scalar --frames 2 --animate";
    spares(&sandbox, "a.glb", &format!("{simulate} ./a.glb"), "inputs");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(".", sandbox.path("here")).unwrap();
        spares(&sandbox, "a.glb", &format!("{simulate} here/a.glb"), "inputs");
    }
    spares(&sandbox, "a.wav", "visemes a.wav --out a.wav", "inputs");
    sandbox.run("visemes a.wav --out w.csv --plot ./w.csv".split(' ')).exits(2).says("that `--out` names");
    sandbox.run(["vmc", "play", "builtin:jump", "--out", "take.vmcrec"]).exits(0);
    spares(&sandbox, "b.wav", "visemes a.wav --out a.csv --plot b.wav", "a recording");
    spares(&sandbox, "take.vmcrec", "vmc play builtin:walk --out take.vmcrec", "a recording");
    spares(&sandbox, "take.vmcrec", "vmc record --port 0 --seconds 0.1 --out take.vmcrec", "a recording");
    spares(&sandbox, "a.glb", "vmc record --port 0 --seconds 0.1 --out a.glb", "left as it is");
    spares(&sandbox, "s.lua", "shrink builtin:basics --fault physics-off --out s.lua", "not a file that");
    run(&sandbox, &["s.lua", "--shard", "1/1", "--out", "1"]).exits(0);
    spares(&sandbox, "1/report.json", "merge 1 --out 1", "inputs");
}

#[test]
fn a_report_replaces_only_a_reports_files() {
    let sandbox = passing();
    for name in MAIN_FILES {
        // Neither a folder that a report was in, nor the lack of its hidden files, says whose a file is.
        run(&sandbox, &["s.lua", "--out", "site"]).exits(0);
        std::fs::remove_file(sandbox.path("site/.springlab-files")).unwrap();
        run(&sandbox, &["s.lua", "--out", "site"]).exits(0);
        let path = format!("site/{name}");
        sandbox.write(&path, "mine");
        for command in ["run s.lua", "check builtin:mannequin", "accept s.lua", "audit s.lua"] {
            spares(&sandbox, &path, &format!("{command} --backend scalar --out site"), name);
        }
        assert!(name == "junit.xml" || sandbox.read("site/junit.xml").contains("<error "));
        std::fs::remove_file(sandbox.path(&path)).unwrap();
    }
    sandbox.write("site/audit.json", "mine");
    run(&sandbox, &["s.lua", "--out", "site"]).exits(0);
    spares(&sandbox, "site/audit.json", "audit s.lua --backend scalar --out site", "audit.json");
}

#[test]
fn a_file_of_the_earlier_report_stays_while_it_is_an_input() {
    let sandbox = Sandbox::new();
    sandbox.write("s.lua", scenario("local run = lab.simulate { avatar = strand, root = nudge, frames = 30 }; run:save('a.csv'); check.stable(run)"));
    run(&sandbox, &["s.lua"]).exits(0);
    let saved = format!("reports/latest/{}", scenarios(&sandbox, "reports/latest")[0]["files"][0].as_str().unwrap());
    sandbox.run(["check", &saved]).exits(0);
    assert!(sandbox.path(&saved).is_file());
    assert!(sandbox.json("reports/latest/report.json")["provenance"]["files"][&saved].is_string());
}

#[test]
fn a_failed_start_takes_the_place_of_the_last_report() {
    let sandbox = passing();
    sandbox.write("bad.yaml", "scenarios: [");
    let commands = [
        "run bad.yaml",
        "run s.lua --fault no-such-fault",
        "--threads 1 run s.lua --filter nothing --out=reports/latest",
        "check gone.vrm",
        "merge gone",
        "accept bad.yaml",
        "engine test adapter.py --no-such-flag",
    ];
    for command in commands {
        run(&sandbox, &["s.lua"]).exits(0);
        sandbox.run(command.split(' ')).exits(2);
        assert_in_error(&sandbox, 2);
    }
    run(&sandbox, &["s.lua", "--out", "earlier"]).exits(0);
    sandbox.run(["diff", "earlier", "reports/latest"]).exits(2).says("its command did not start");
    run(&sandbox, &["s.lua"]).exits(0);
    for command in
        ["run bad.yaml --list", "run bad.yaml --out other", "run --help", "diff gone reports/latest", "accept"]
    {
        sandbox.run(command.split(' '));
        assert_eq!(sandbox.json("reports/latest/report.json")["passed"], true, "{command}");
    }
}

#[test]
fn a_run_or_merge_in_which_no_check_ran_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("s.lua", scenario("check.root_history(lab.simulate { avatar = strand, root = nudge, frames = 5 })"));
    run(&sandbox, &["s.lua"]).exits(2).says("nothing was judged");
    assert_in_error(&sandbox, 2);
    assert_eq!(scenarios(&sandbox, "reports/latest")[0]["standing"], "not_run");
    run(&sandbox, &["s.lua", "--shard", "1/1", "--out", "1"]).exits(0);
    sandbox.run(["merge", "1"]).exits(2).says("nothing was judged");
    assert_in_error(&sandbox, 2);
}

#[test]
fn a_pass_names_the_scenarios_that_judged_nothing() {
    let sandbox = passing();
    sandbox.write("t.lua", scenario("check.root_history(lab.simulate { avatar = strand, root = nudge, frames = 5 })"));
    run(&sandbox, &["s.lua", "t.lua"]).exits(0).says("NOT RUN 1 of 2 scenarios judged nothing");
    assert!(sandbox.read("reports/latest/index.html").contains(r#"<header class="not_run""#));
    assert_eq!(sandbox.read("reports/latest/junit.xml").matches("<skipped ").count(), 1);
}

#[test]
fn an_engine_that_supports_nothing_does_not_pass_its_test() {
    let sandbox = Sandbox::new();
    sandbox.run(["engine", "new", "toy.py"]).exits(0);
    let refusing = "print(json.dumps({'id': request['id'], 'unsupported': 'everything'}), flush=True)";
    sandbox.write("toy.py", sandbox.read("toy.py").replace("print(json.dumps(answer), flush=True)", refusing));
    sandbox.run(["engine", "test", "toy.py", "--backend", "scalar"]).exits(2).says("nothing was judged");
    assert_in_error(&sandbox, 2);
    sandbox.run(["check", "builtin:mannequin", "--engine", "toy.py", "--backend", "scalar"]).exits(2);
}

#[test]
fn the_replay_command_runs_whatever_the_names_begin_with() {
    let sandbox = Sandbox::new();
    sandbox.write("-a.lua", scenario("holds('a', lab.param('-p', true))"));
    run(&sandbox, &["--set=-p=false", "--baselines=-b", "--", "-a.lua"]).exits(1);
    let replay = scenarios(&sandbox, "reports/latest")[0]["replay"].take();
    sandbox.run(replay.as_array().unwrap()[1..].iter().map(|word| word.as_str().unwrap())).exits(1).says("FAIL it: a");
}
