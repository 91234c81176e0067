//! An engine that takes substeps, with and without a report of them.

use super::{script, statuses, with_template};
use crate::support::Sandbox;

const SUBSTEPPED: &str = include_str!("substepped.py");

/// A ball that crosses the strand's tip between frames 5 and 6, at `speed`, beside one that stays away.
fn swiped(speed: u32, checks: &str) -> Sandbox {
    let sandbox = with_template();
    sandbox.write("substepped.py", SUBSTEPPED);
    let body = format!(
        r#"local far = lab.sphere {{ name = "far", center = {{ 5, 0, 0 }}, radius = 0.03 }}
        local ball = lab.sphere {{ name = "ball", center = function(t) return {{ {speed} * (t - 5.45 / 60), 1.1, 0.01 }} end, radius = 0.03 }}
        local run = lab.simulate {{ avatar = strand, colliders = {{ far, ball }}, frames = 10 }}
        {checks}"#
    );
    sandbox.write("s.lua", script(&body));
    sandbox
}

fn run(sandbox: &Sandbox, engine: &str) -> crate::support::Ended {
    sandbox.run(["run", "s.lua", "--backend", "scalar", "--engine", engine])
}

#[test]
#[ignore = "needs python"]
fn hair_that_a_substep_hit_has_not_been_tunnelled() {
    let checks = "lab.check.no_tunnelling(run) lab.check.substeps_add_up(run) lab.check.no_push_without_overlap(run)";
    let sandbox = swiped(24, &format!("lab.check.finite(run) {checks}"));
    run(&sandbox, "python3 substepped.py").exits(0).says("a substep may have pushed it");
    assert_eq!(
        statuses(&sandbox)[1..],
        ["no_tunnelling not_run", "substeps_add_up not_run", "no_push_without_overlap not_run"]
    );
    run(&sandbox, "python3 substepped.py tell").exits(0);
    assert_eq!(statuses(&sandbox)[1..], ["no_tunnelling pass", "substeps_add_up pass", "no_push_without_overlap pass"]);
}

#[test]
#[ignore = "needs python"]
fn a_ball_too_fast_for_the_substeps_tunnels_with_or_without_a_report() {
    let sandbox = swiped(120, "lab.check.no_tunnelling(run)");
    for engine in ["python3 substepped.py", "python3 substepped.py tell"] {
        run(&sandbox, engine).exits(1);
        assert_eq!(statuses(&sandbox), ["no_tunnelling fail"]);
    }
}

#[test]
#[ignore = "needs python"]
fn a_contact_is_laid_at_its_bone_and_collider_and_a_wrong_one_is_an_error() {
    let checks = r#"local first = run:contacts()[1]
        lab.check.that("the first contact", first.bone == "hair_4" and first.collider == "ball" and first.frame == 6)"#;
    let sandbox = swiped(24, checks);
    run(&sandbox, "python3 substepped.py tell").exits(0);
    for (right, wrong, cause) in [
        (r#""collider": index"#, r#""collider": 7"#, "the file has no collider 7"),
        (r#""node": node["joint"]["node"]"#, r#""node": 0"#, "node 0 is no joint"),
    ] {
        sandbox.write("slip.py", SUBSTEPPED.replace(right, wrong));
        run(&sandbox, "python3 slip.py tell").exits(2).says("`contacts` of frame 6").says(cause);
    }
}
