//! The built-in scenarios, with and without their faults.

use super::{checks, items};
use crate::support::{Sandbox, needs, repo};

/// Each of the audit's eight bugs, the file written for it, and the check there that must catch it.
const EIGHT: [(&str, &str, &str); 8] = [
    ("write-back-desync", "write_back_desync", "agrees"),
    ("collapse-wrong-axis", "collapse_wrong_axis", "lag"),
    ("colliders-push-roots", "colliders_push_roots", "roots_follow_animation"),
    ("stale-root-history", "stale_root_history", "root_history"),
    ("bind-directions-dropped", "bind_directions_dropped", "sag"),
    ("no-inertia-compensation", "no_inertia_compensation", "lag"),
    ("collider-group-wraps", "collider_groups", "group_filtering"),
    ("velocity-ignored", "velocity_ignored", "drift"),
];

#[test]
fn particle_gives_the_independent_models_figures_with_each_bug_off_and_on() {
    let script = repo("tests/lab/audit/particle_figures.lua");
    Sandbox::new().run(["run", script.to_str().unwrap(), "--backend", "scalar"]).exits(0).says("8 scenarios");
}

#[test]
#[ignore = "needs gpu"]
fn each_of_the_eight_bugs_fails_its_own_check_while_the_backends_still_agree() {
    let sandbox = Sandbox::new();
    for (fault, file, kind) in EIGHT {
        sandbox.run(["run", &format!("builtin:audit/{file}.lua"), "--fault", fault]).exits(1);
        let failed: Vec<_> = checks(&sandbox).into_iter().filter(|(_, check)| check["status"] == "fail").collect();
        assert!(failed.iter().any(|(_, check)| check["kind"] == kind), "{fault} passes {kind}");
        assert!(failed.iter().all(|(_, check)| check["kind"] != "lockstep"), "{fault} differs between backends");
    }
    needs("gpu", !sandbox.json("reports/latest/report.json")["adapter"].is_null());
}

#[test]
fn clamping_groups_passes_the_audits_test_and_fails_groups_31_32_and_200() {
    let sandbox = Sandbox::new();
    let file = "builtin:audit/collider_groups.lua";
    sandbox
        .run(["run", file, "--filter", "particle", "--backend", "scalar", "--fault", "collider-group-clamped"])
        .exits(1);
    let report = sandbox.json("reports/latest/report.json");
    let passed = items(&report["scenarios"]).filter(|scenario| scenario["status"] == "pass");
    let passed: Vec<_> = passed.map(|scenario| scenario["name"].as_str().unwrap()).collect();
    assert_eq!(
        passed,
        ["group 32 leaves a chain of group 0 alone: particle", "group 31 moves its own chain: particle"]
    );
}

#[test]
fn every_field_report_gives_its_reference_figures_and_each_limit_is_a_known_failure() {
    let sandbox = Sandbox::new();
    sandbox.run(["run", "builtin:field", "--backend", "scalar", "--set", "runs=2"]).exits(0);
    let checks = checks(&sandbox);
    for number in 1..=24 {
        let own = checks
            .iter()
            .filter(|(scenario, _)| scenario["name"].as_str().unwrap().starts_with(&format!("F{number:02}")));
        let statuses: Vec<_> = own.map(|(_, check)| check["status"].as_str().unwrap()).collect();
        assert!(statuses.contains(&"pass") && !statuses.contains(&"not_run"), "F{number}: {statuses:?}");
        assert!(statuses.contains(&"known_failure") || ![1, 2, 11, 12].contains(&number), "F{number} is a limit");
    }
}
