//! `engine conform`, on a solver that shares nothing with the lab: sound, and with one bug at a time.

use super::with_template;
use crate::support::{Ended, Sandbox};
use serde_json::Value;
use springlab::internals::in_parallel;

const SOLVER: &str = include_str!("solver.py");

/// Engines differ on where the tail of a link that skips nodes starts. The rigs allow for that, and a shrunk script does not.
const START_AS_THE_MODEL: (&str, &str) = (
    "self.space().local(self.shown_tail())",
    r#"self.space().local(self.shown_tail() if self.child is None else self.avatar.world(self.node).point(self.avatar.nodes[self.child].get("translation", ZERO)))"#,
);

/// A sandbox with the solver in it as `solver.py`, and each of these pieces of its text replaced.
fn with_solver(edits: &[(&str, &str)]) -> Sandbox {
    let (sandbox, mut text) = (with_template(), SOLVER.to_owned());
    for (right, wrong) in edits {
        let right = right.replace(r"\n", "\n");
        assert_eq!(text.matches(&right).count(), 1, "{right}");
        text = text.replace(&right, &wrong.replace(r"\n", "\n"));
    }
    sandbox.write("solver.py", text);
    sandbox
}

fn conform(sandbox: &Sandbox, flags: &[&str]) -> Ended {
    sandbox.run(["engine", "conform", "solver.py", "--out", "out"].iter().chain(flags))
}

/// The mechanism, the finding and the script of each rig that is blamed.
pub(super) fn blamed(sandbox: &Sandbox) -> Vec<[String; 3]> {
    let report = sandbox.json("out/report.json");
    let rigs = report["scenarios"].as_array().unwrap().iter().filter(|rig| rig["findings"].is_array());
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    rigs.map(|rig| [&rig["findings"][0]["trouble"], &rig["findings"][0]["detail"], &rig["files"][0]].map(text))
        .collect()
}

#[test]
#[ignore = "needs python"]
fn the_sound_solver_passes_every_rig() {
    let sandbox = with_solver(&[]);
    let ended = conform(&sandbox, &[]).exits(0).says(" kept, 0 broken, 0 not run");
    ended.says(" met, 0 missed, 0 hidden by a miss, 0 not run");
    // A mechanism that is misspelt, or comes later, would leave a rig with no foundation.
    let (report, mut earlier) = (sandbox.json("out/report.json"), Vec::new());
    for rig in report["scenarios"].as_array().unwrap() {
        let tags = rig["tags"].as_array().unwrap().iter();
        let after: Vec<_> = tags.filter_map(|tag| tag.as_str()?.strip_prefix("after ")).collect();
        assert!(
            after.is_empty() == earlier.is_empty() && after.iter().all(|it| earlier.contains(it)),
            "{}",
            rig["name"]
        );
        earlier.extend(rig["name"].as_str().unwrap().split(": ").next());
    }
}

#[test]
#[ignore = "needs python"]
fn each_planted_bug_is_blamed_on_its_mechanism_alone_and_leaves_a_script_that_shows_it() {
    let bugs: Vec<&str> = include_str!("bugs.txt").split("\n\n").filter(|entry| entry.starts_with('@')).collect();
    assert!(bugs.len() >= 35);
    in_parallel(&bugs, |bug| {
        let lines =
            |mark: char| bug.lines().filter_map(move |line| Some(line.strip_prefix(mark)?.get(1..).unwrap_or("")));
        let sandbox = with_solver(&Vec::from_iter(lines('-').zip(lines('+'))));
        let (mechanism, _) = lines('@').next().unwrap().split_once(" | ").unwrap();
        conform(&sandbox, &[]).exits(1).says(&format!("FAIL {mechanism}: "));
        let found = blamed(&sandbox);
        let [[named, said, script]] = found.as_slice() else { panic!("{bug}\n{found:#?}") };
        assert!(named == mechanism && lines('=').all(|words| said.contains(words)), "{bug}\n{found:#?}");

        let script = format!("out/{script}");
        let replay = || sandbox.run(["run", &script, "--engine", "solver.py", "--backend", "scalar"]);
        assert_ne!(replay().code, 0, "{bug}");
        sandbox.write("solver.py", SOLVER.replace(START_AS_THE_MODEL.0, START_AS_THE_MODEL.1));
        replay().exits(0);
    });
}

#[test]
#[ignore = "needs python"]
fn two_bugs_are_two_causes() {
    let edits = [("1 - self.drag", "self.drag"), ("clamp(share, 0, 1)", "max(share, 0)"), ("0.07", "0.1")];
    // A leaf's swing builds on inertia, so its bug shows once that is mended.
    for (edits, causes) in [(&edits[..], ["inertia", "capsule end"]), (&edits[1..], ["capsule end", "0.x leaf"])] {
        let sandbox = with_solver(edits);
        conform(&sandbox, &[]).exits(1);
        assert_eq!(Vec::from_iter(blamed(&sandbox).into_iter().map(|[it, ..]| it)), causes);
    }
}

/// Takes four substeps with its drag converted to them, and pushes the middle of a link out of colliders too.
const BETTER: [(&str, &str); 3] = [
    (
        r#"            for joint in self.joints:\n                joint.step(request["dt"],"#,
        r#"            for joint in self.joints * 4:\n                joint.step(request["dt"] / 16,"#,
    ),
    ("1 - self.drag", "(1 - self.drag) ** 0.25"),
    (
        "            if depth > 0:",
        r"            if depth <= 0:\n                direction, depth = collider.overlap(avatar, times(add(head, tail), 0.5), hit_radius)\n            if depth > 0:",
    ),
];

#[test]
#[ignore = "needs python"]
fn a_better_solver_keeps_the_laws_and_misses_only_figures() {
    let sandbox = with_solver(&BETTER);
    conform(&sandbox, &["--laws"]).exits(0).says(" kept, 0 broken, 0 not run");
    conform(&sandbox, &[]).exits(1).says("judge it with --laws");
    let field = ["run", "builtin:field", "--engine", "solver.py", "--backend", "scalar", "--filter", "F(06|12|13|22)"];
    sandbox.run(field).exits(0).says("a figure of the specification's algorithm");
    sandbox.run(field.iter().chain(&["--set", "figures=true"])).exits(1);
}

#[test]
#[ignore = "needs python"]
fn an_engine_that_never_moves_or_runs_nothing_does_not_pass() {
    let frozen = with_solver(&[(r#"elif request["dt"] > 0:"#, "elif False:")]);
    conform(&frozen, &["--laws"]).exits(1).says("FAIL swing: ");
    let refusing = with_solver(&[(r#"{"id": request["id"]}"#, r#"{"id": request["id"], "unsupported": "it"}"#)]);
    conform(&refusing, &[]).exits(1).says("the engine ran none of the rigs");
    frozen.run(["engine", "conform", "springlab"]).exits(2);
}

#[test]
#[ignore = "needs python"]
fn what_the_template_lacks_is_not_run() {
    let sandbox = with_template();
    sandbox.run(["engine", "conform", "adapter.py", "--out", "out"]).exits(0).says("(`colliders`)");
    let report = sandbox.json("out/report.json");
    let rigs = report["scenarios"].as_array().unwrap().iter();
    let sphere = rigs.into_iter().find(|rig| rig["name"].as_str().unwrap().starts_with("sphere: ")).unwrap();
    assert!(sphere["checks"].as_array().unwrap().iter().all(|check| check["status"] == "not_run"));
}
