//! `new`, `--watch`, completions and the built-in scenarios.

use super::*;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

#[test]
fn a_new_project_passes_and_is_never_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.run(["new", "my hair"]).exits(0).says("springlab run 'my hair/suite.yaml'");
    run(&sandbox, &["my hair/suite.yaml"]).exits(0);
    assert!(sandbox.read("my hair/.springlab/springlab.lua").contains("function lab.simulate("));
    run(&sandbox, &["my hair", "--fault", "physics-off"]).exits(1);

    sandbox.write("my hair/suite.yaml", "mine");
    sandbox.run(["new", "my hair"]).exits(0).says("kept");
    assert_eq!(sandbox.read("my hair/suite.yaml"), "mine");
}

#[test]
fn the_built_in_scenarios_need_no_file() {
    let sandbox = Sandbox::new();
    run(&sandbox, &[]).exits(0).says("reports/latest/index.html");
    run(&sandbox, &["builtin:nightly.yaml", "--list"]).exits(0).says("builtin:basics/strand.lua");
}

#[test]
fn watch_runs_again_when_a_module_is_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("lib/answer.lua", "return 1");
    sandbox.write("s.lua", scenario("holds('answer', require('lib.answer') == 2)"));
    let args = ["run", "s.lua", "--backend", "scalar", "--watch"];
    let mut child = sandbox.command().args(args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (sender, rounds) = mpsc::channel();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
    std::thread::spawn(move || lines.filter(|line| line.starts_with("Watching")).try_for_each(|_| sender.send(())));
    let next_round = || rounds.recv_timeout(Duration::from_secs(120)).map(|()| statuses(&sandbox));

    let first = next_round();
    std::fs::rename(sandbox.write("lib/answer.tmp", "return 2"), sandbox.path("lib/answer.lua")).unwrap();
    let second = next_round();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!([first.unwrap(), second.unwrap()], [["it: fail"], ["it: pass"]]);
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        Sandbox::new().run(["completions", shell]).exits(0).says("require-gpu");
    }
}
