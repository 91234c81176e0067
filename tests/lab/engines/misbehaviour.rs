//! Adapters that crash, hang or talk nonsense.
#![cfg(unix)]

use super::{script, statuses, with_template};
use crate::support::{Ended, Sandbox};
use std::time::Duration;

const ANSWER: &str = "        print(json.dumps(answer), flush=True)";

/// The template, which starts a helper, notes both their ids, and does `slip` before it answers the fifth request.
fn slipping(slip: &str) -> Sandbox {
    let sandbox = with_template();
    let start = "import os, subprocess, time, sys
helper = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(300)'])
open('ids', 'w').write(f'{os.getpid()} {helper.pid}')
print('last words', file=sys.stderr, flush=True)";
    let adapter =
        sandbox.read("adapter.py").replace(ANSWER, &format!("        if request['id'] == 5: {slip}\n{ANSWER}"));
    sandbox.write("adapter.py", format!("{start}\n{adapter}"));
    sandbox.write("s.lua", script("lab.check.stable(lab.simulate { avatar = strand, root = sway, seconds = 0.2 })"));
    sandbox
}

const RUN: [&str; 6] = ["run", "s.lua", "--backend", "scalar", "--engine", "adapter.py"];

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let held = (0..600).any(|_| holds() || (std::thread::sleep(Duration::from_millis(50)), false).1);
    assert!(held, "{what}");
}

fn leaves_no_process(sandbox: &Sandbox) {
    for id in sandbox.read("ids").split(' ') {
        // An orphan that has been killed stays a zombie where nothing reaps it.
        let state = || match std::fs::read_to_string(format!("/proc/{id}/stat")) {
            Ok(stat) => stat.split(' ').nth(2).unwrap_or_default().to_owned(),
            Err(_) if cfg!(target_os = "linux") => String::new(),
            Err(_) => Ended::of(std::process::Command::new("ps").args(["-o", "state=", "-p", id])).text,
        };
        eventually(&format!("process {id} is left"), || state().trim().is_empty() || state().starts_with('Z'));
    }
}

#[test]
#[ignore = "needs python"]
fn a_crash_or_nonsense_is_an_error_with_its_stderr_and_leaves_no_process() {
    for (slip, cause) in [
        ("os._exit(7)", "it ended (exit status: 7) before the answer to `step` on frame 3"),
        ("1 / 0", "ZeroDivisionError"),
        ("print('debug output')", "debug output"),
        ("answer['id'] = 4", "has the id 4, not 5"),
        ("answer['positions'].pop()", "has 4 positions and 5 rotations for 5 nodes"),
        ("answer['positions'][0] = [1, 2]", "not in the protocol"),
        ("answer['error'] = 'out of hair'", "failed: out of hair"),
        ("[sys.stdout.write('x' * 65536) for _ in iter(int, 1)]", "not in the protocol"),
    ] {
        let sandbox = slipping(slip);
        sandbox.run(RUN).exits(2).says(cause).says("last words").says("s.lua:5");
        leaves_no_process(&sandbox);
    }
}

#[test]
#[ignore = "needs python"]
fn a_hang_is_an_error_and_leaves_no_process() {
    let sandbox = slipping("time.sleep(300)");
    sandbox.run(RUN.iter().chain(&["--engine-timeout", "3"])).exits(2).says("did not come within 3 s");
    leaves_no_process(&sandbox);
}

#[test]
#[ignore = "needs python"]
fn no_process_outlives_a_lab_that_ends_or_is_killed() {
    let sandbox = slipping("pass");
    sandbox.run(RUN).exits(0);
    leaves_no_process(&sandbox);

    let sandbox = slipping("open('hung', 'w'); time.sleep(300)");
    let mut lab = sandbox.command().args(RUN).env("TMPDIR", sandbox.path("")).spawn().unwrap();
    eventually("the adapter never hung", || sandbox.path("hung").exists());
    lab.kill().and_then(|()| lab.wait()).unwrap();
    leaves_no_process(&sandbox);
}

#[test]
#[ignore = "needs python"]
fn an_engine_that_blows_up_fails_a_check_and_is_no_error() {
    let sandbox = slipping("answer['positions'][4] = [math.nan, math.inf, 0]");
    sandbox.run(RUN).exits(1);
    assert_eq!(statuses(&sandbox), ["stable fail"]);
}

#[test]
fn a_program_that_is_no_adapter_is_refused_before_any_scenario() {
    let refused = |engine: &str| Sandbox::new().run(["run", "--backend", "scalar", "--engine", engine]).exits(2);
    refused("./no-such-adapter").says("cannot be started");
    refused(r"C:\tools\adapter.exe --fast").says(r"`C:\tools\adapter.exe` cannot be started");
    refused("three_vrm").says("the nearest is `three-vrm`");
    refused("true").says("before its first line");
    refused(r#"echo '{"protocol": 2, "name": "later"}'"#).says("it speaks protocol 2");
}

#[test]
#[ignore = "needs python"]
fn check_fails_an_engine_whose_bones_do_not_follow_the_pose() {
    let sandbox = with_template();
    let frozen = "first = None if request['op'] == 'load' else first or answer; \
        print(json.dumps((first or answer) | {'id': request['id']}), flush=True)";
    let adapter = sandbox.read("adapter.py").replace(r#""supports": []"#, r#""supports": ["colliders", "center"]"#);
    sandbox.write(
        "frozen.py",
        adapter.replace("        print(json.dumps(answer), flush=True)", &format!("        {frozen}")),
    );
    sandbox.run(["check", "builtin:mannequin", "--engine", "frozen.py", "--backend", "scalar"]).exits(1);
    assert!(statuses(&sandbox).contains(&"follows_pose fail".to_owned()));
}
