//! What could not fail does not pass, and a known failure excuses only the breaking of a limit.

use super::{checks, items, script};
use crate::support::Sandbox;

const SCENE: &str = "avatar = strand, root = nudge, seconds = 0.5";
const HAND: &str = "colliders = { lab.sphere { center = { 0.13, 1.1, 0 }, radius = 0.12 } }";
const FAR: &str = "colliders = { lab.sphere { center = { 5, 5, 5 }, radius = 0.1 } }";

#[test]
fn a_check_that_could_not_fail_is_not_exercised_alone_or_swept() {
    let swept = |checks: &str| {
        format!("lab.sweep {{ {SCENE}, {HAND}, vary = {{ drag = {{ 0.2, 0.6 }} }}, checks = {{ {checks} }} }}")
    };
    let idle = [
        ("check.agrees(run, { with = run })".to_owned(), "with itself"),
        ("check.drift(run, { from = run, max = 0.001 })".into(), "with itself"),
        ("check.lag(run, { min_degrees = 0 })".into(), "from 0 to 180"),
        ("check.lag(run, { max_degrees = 180 })".into(), "from 0 to 180"),
        ("check.lag(run, { frames = { 0, 1 }, max_degrees = 1 })".into(), "frame 0 alone"),
        ("check.peak(run, { y = 'speed', min = 0 })".into(), "at least 0"),
        ("check.stays(run, { y = 'sag', min = -90 })".into(), "from -90 to 90"),
        ("check.stays(run, { y = 'contacts', max = 0 })".into(), "no collider"),
        ("check.continuous_rotations(run, { max_degrees = 200 })".into(), "from 0 to 180"),
        ("check.same_at_scale(run, { factor = 1 })".into(), "changes nothing"),
        ("check.same_when_moved(run, { yaw = 360, offset = { 0, 0, 0 } })".into(), "neither moves nor turns"),
        ("check.monotonic('m', { x = { 1, 1 }, y = { 1, 2 }, direction = 'rising' })".into(), "the same `x`"),
        ("check.stable(lab.simulate { avatar = strand, frames = 0 })".into(), "no step"),
        ("check.stable(lab.simulate { avatar = strand, dt = { 0, 0 } })".into(), "no step"),
        (format!("check.clearance(lab.simulate {{ {SCENE}, {HAND} }}, {{ min = -1 }})"), "large enough"),
        (swept("lag = { min_degrees = 0 }"), "from 0 to 180"),
        (swept("clearance = { min = -1 }"), "large enough"),
        (swept("no_tunnelling = { max_depth = 1 }"), "large enough"),
        (
            format!(
                "lab.sweep {{ {SCENE}, vary = {{ drag = {{ 0.2, 0.6 }}, radius = {{ 0.01, 0.02 }} }}, checks = {{ stable = {{}} }} }}"
            ),
            "changes neither",
        ),
        (
            "lab.sweep { avatar = strand, seconds = 0.2, vary = { speed = { 1, 2 } }, checks = { stable = {} } }"
                .into(),
            "changes neither",
        ),
        (
            format!(
                "lab.boundary {{ {SCENE}, {FAR}, vary = {{ drag = {{ 0.2, 0.6 }} }}, checks = {{ no_tunnelling = {{}} }} }}"
            ),
            "no contact",
        ),
        (
            format!("lab.boundary {{ {SCENE}, vary = {{ drag = {{ 0.2, 0.6 }} }}, checks = {{ no_guards = {{}} }} }}"),
            "no guards",
        ),
        (
            format!("lab.boundary {{ {SCENE}, vary = {{ radius = {{ 0.1, 0.2 }} }}, checks = {{ stable = {{}} }} }}"),
            "changes neither",
        ),
        (
            format!(
                "lab.tune {{ {SCENE}, worlds = 4, vary = {{ drag = {{ 0.2, 0.6 }} }}, checks = {{ root_history = {{}} }} }}"
            ),
            "no root particles",
        ),
    ];
    let sandbox = Sandbox::new();
    for (body, reason) in idle {
        sandbox.write("s.lua", script(&body));
        sandbox.run(["run", "s.lua", "--backend", "simd"]).exits(1);
        let (_, last) = checks(&sandbox).pop().unwrap();
        assert!(
            last["status"] == "not_exercised" && last["detail"].as_str().unwrap().contains(reason),
            "{body}: {last}"
        );
    }
}

#[test]
fn a_run_may_be_compared_with_a_later_part_of_itself() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.lua",
        script("check.agrees(run, { with = run, delay = 0.1, seconds = { 0.7, 0.9 }, tolerance = 0.1 })"),
    );
    sandbox.run(["run", "s.lua", "--backend", "simd"]).exits(0);
}

#[test]
fn a_known_failure_never_excuses_nan() {
    let sandbox = Sandbox::new();
    let wild = "lab.rig { chains = { { name = 'a', links = 2, length = 0.1 }, { name = 'b', links = 2, length = 0.1, stiffness = 3e38, gravity = 3e38 } } }";
    let (scene, known) = (format!("avatar = {wild}, root = nudge, seconds = 0.5"), "known_failure = 'it lags'");
    for body in [
        format!("check.lag(lab.simulate {{ {scene} }}, {{ max_degrees = 1, {known} }})"),
        format!("check.finite(lab.simulate {{ {scene} }}, {{ {known} }})"),
        format!("check.lag(lab.simulate {{ {scene} }}, {{ bones = '^a', min_degrees = 90, {known} }})"),
        format!("check.that('a figure', 0 / 0, {{ max = 1, {known} }})"),
        format!(
            "lab.sweep {{ {scene}, vary = {{ gravity = {{ 1, 3e38 }}, stiffness = {{ 1, 3e38 }} }}, checks = {{ settles = {{ {known} }} }} }}"
        ),
    ] {
        sandbox.write("s.lua", script(&body));
        sandbox.run(["run", "s.lua", "--backend", "simd"]).exits(1).says("excuses only the breaking of a limit");
    }
}

#[test]
fn a_suites_known_failure_excuses_one_check() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.lua",
        script("check.finite(run) check.lag(run, { max_degrees = 1 }) check.stable(run, { max_link = 0.01 })"),
    );
    let statuses = |known: &str, code| {
        sandbox.write("s.yaml", format!("scenarios: [{{ scripts: s.lua, known_failures: [{known}] }}]"));
        sandbox.run(["run", "s.yaml", "--backend", "simd"]).exits(code);
        let report = sandbox.json("reports/latest/report.json");
        items(&report["scenarios"][0]["checks"])
            .map(|check| check["status"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(statuses("{ reason: lags }", 1), ["pass", "fail", "fail"]);
    assert_eq!(statuses("{ check: lag, reason: lags }", 1), ["pass", "known_failure", "fail"]);
    assert_eq!(
        statuses("{ reason: torn }, { check: lag, reason: lags }", 0),
        ["pass", "known_failure", "known_failure"]
    );
    assert_eq!(statuses("{ check: finite, reason: old }", 1), ["pass", "fail", "fail", "fail"]);
}
