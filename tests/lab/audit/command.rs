//! `springlab audit`.

use super::{items, script};
use crate::support::{Ended, Sandbox, needs_gpu};
use serde_json::{Value, json};
use springlab::check::Spec;
use springlab::fault::Fault;

fn audited(body: &str, flags: &[&str]) -> (Ended, Value) {
    let sandbox = Sandbox::new();
    sandbox.write("mine.lua", script(body));
    let ended = sandbox.run([&["audit", "mine.lua", "--backend", "scalar"], flags].concat());
    (ended, sandbox.json("reports/latest/audit.json"))
}

fn fault<'a>(audit: &'a Value, name: &str) -> &'a Value {
    items(&audit["faults"]).find(|fault| fault["name"] == name).unwrap()
}

#[test]
#[ignore = "needs gpu"]
fn the_built_in_scenarios_catch_every_fault_and_fail_every_kind_of_check() {
    needs_gpu();
    let sandbox = Sandbox::new();
    sandbox.run(["audit", "--set", "runs=2"]).exits(0).says("0 idle checks, 0 false alarms");
    let audit = sandbox.json("reports/latest/audit.json");
    assert_eq!(items(&audit["faults"]).count(), Fault::ALL.len());
    for fault in items(&audit["faults"]) {
        assert!(items(&fault["caught_by"]).any(|kind| kind != "script error"), "{fault}");
    }
    for kind in Spec::KINDS.iter().chain(&["that", "monotonic"]) {
        assert!(items(&audit["checks"]).any(|check| check["kind"] == *kind), "no scenario uses {kind}");
    }
    for check in items(&audit["checks"]) {
        assert!(check["ran"] == true && items(&check["failed_by"]).next().is_some(), "no fault fails {check}");
    }
    let origin = |name| [&fault(&audit, name)["origin"], &fault(&audit, name)["seen_in"]];
    assert_eq!(origin("capsule-as-sphere"), ["seen", "UniVRM #2205"]);
    assert_eq!(origin("drag-ignored"), [&json!("synthetic"), &Value::Null]);
    let page = sandbox.read("reports/latest/index.html");
    assert!(page.contains("(seen in UniVRM #2205)") && page.contains("(a synthetic mutant)"));
    let report = sandbox.json("reports/latest/report.json");
    let catch = &fault(&report["audit"], "no-inertia-compensation")["catches"][0];
    let overlay = sandbox.read(&format!("reports/latest/{}", catch["plot"]["file"].as_str().unwrap()));
    assert!(overlay.contains("sound: arm_1") && overlay.contains("faulty: arm_1"));
}

#[test]
fn a_users_scenario_is_told_what_it_would_miss_and_what_is_none_of_its_business() {
    let (ended, audit) = audited("check.lag(run, { min_degrees = 2 })", &[]);
    ended.exits(1).says("these scenarios would miss these").says("no scenario depends on the `particle` model");
    assert_eq!(fault(&audit, "physics-off")["caught_by"], json!(["lag"]));
    assert_eq!(fault(&audit, "physics-off")["catches"][0]["line"], 6);
    assert_eq!(fault(&audit, "drag-ignored")["status"], "survived");
    for name in ["velocity-ignored", "vmc-wrong-flip", "gpu-rough-length"] {
        assert_eq!(
            (&fault(&audit, name)["status"], &fault(&audit, name)["caught_by"]),
            (&json!("not_run"), &json!([]))
        );
    }
}

#[test]
fn a_check_that_nothing_fails_is_idle_unless_bad_input_does() {
    let (_, audit) = audited("check.that('one', 1, { min = 0 })\ncheck.lag(run, { min_degrees = 2 })", &[]);
    assert_eq!(audit["idle_checks"], json!(["that"]));
    let (_, audit) = audited("check.that('one', 1, { min = 2, known_failure = 'it is one' })", &[]);
    assert_eq!((&audit["idle_checks"], &audit["checks"][0]["bad_input"]), (&json!([]), &json!(["nudged"])));
}

#[test]
fn a_check_that_never_ran_is_idle() {
    let (_, audit) = audited("check.root_history(run)\ncheck.lag(run, { min_degrees = 2 })", &[]);
    assert_eq!((&audit["idle_checks"], &audit["checks"][1]["ran"]), (&json!(["root_history"]), &json!(false)));
}

#[test]
fn a_line_that_nothing_fails_is_named_although_its_kind_is_not_idle() {
    let (ended, audit) = audited("check.lag(run, { min_degrees = 2 })\ncheck.lag(run, { max_degrees = 179.99 })", &[]);
    ended.says("mine.lua:7: lag");
    assert_eq!((&audit["idle_checks"], &audit["unproven"]), (&json!([]), &json!(["mine.lua:7: lag"])));
}

#[test]
fn a_check_that_fails_with_no_fault_on_is_a_false_alarm_and_catches_nothing() {
    let (ended, audit) = audited("check.lag(run, { min_degrees = 179 })", &["--fault", "physics-off"]);
    ended.exits(1).says("1 false alarm");
    assert_eq!((&audit["passed"], &fault(&audit, "physics-off")["status"]), (&json!(false), &json!("survived")));
}

#[test]
fn named_faults_must_be_caught_and_no_others() {
    let body = "check.stable(run)\ncheck.lag(run, { min_degrees = 2 })";
    audited(body, &["--fault", "physics-off"]).0.exits(0).says("1 of 1 fault caught");
    audited(body, &["--fault", "velocity-ignored"]).0.exits(1).says("would miss this fault: velocity-ignored");
}

#[test]
fn a_broken_script_is_an_error_and_no_pass() {
    let (ended, audit) = audited("check.lag(run, { min_degree = 2 })", &[]);
    ended.exits(2).says("mine.lua:6");
    assert_eq!(audit["passed"], false);
}

#[test]
fn audit_json_keeps_its_first_format() {
    let (_, audit) = audited("check.that('swings', run:position('hair_4', 20).x < 0.05)", &["--fault", "physics-off"]);
    assert_eq!(audit, serde_json::from_str::<Value>(include_str!("audit-1.json")).unwrap());
}
