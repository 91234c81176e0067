//! `lab.check`, `lab.plot` and `lab.measure`.

use super::{checks, script};
use crate::support::{Ended, Sandbox, repo};
use serde_json::json;
use springlab::check::Spec;

fn ran(body: &str) -> (Ended, Sandbox) {
    let sandbox = Sandbox::new();
    sandbox.write("mine.lua", script(body));
    (sandbox.run(["run", "mine.lua", "--backend", "scalar"]), sandbox)
}

fn statuses(sandbox: &Sandbox) -> Vec<String> {
    checks(sandbox).iter().map(|(_, check)| check["status"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_failed_check_is_recorded_at_its_line_and_the_script_goes_on() {
    let (ended, sandbox) = ran("check.lag(run, { bones = 'hair_1', max_degrees = 1 })\ncheck.stable(run)");
    ended.exits(1).says("mine.lua:6");
    let checks = checks(&sandbox);
    let fields = |at: usize| ["name", "status", "limit", "line"].map(|key| checks[at].1[key].clone());
    assert_eq!(json!([fields(0), fields(1)]), json!([["lag", "fail", 1.0, 6], ["stable", "pass", 0.5, 7]]));
    assert_eq!(checks[0].1["bone"], "hair_1");
}

#[test]
fn a_mistake_in_a_check_is_an_error_that_names_its_line_and_key() {
    let mistakes = [
        ("check.lag(run, { min_degree = 2 })", "unknown key `min_degree`; the nearest is `min_degrees`"),
        ("check.stable(run, { known_falure = 'x' })", "the nearest is `known_failure`"),
        ("check.stabel(run)", "the nearest is `stable`"),
        ("check.stable({})", "expected a run"),
        ("check.stable(run, { bones = 'hiar_4' })", "`hiar_4` matches nothing; the nearest is `hair_4`"),
        ("check.stable(run, { bones = '(' })", "unclosed group"),
        ("check.stable(run, { frames = { 9, 3 } })", "the window ends before it starts"),
        ("check.stable(run, { max_link = 0 / 0 })", "check.stable.max_link: expected a finite number"),
        ("check.stable(run, { max_link = '3' })", "check.stable.max_link: expected a finite number"),
        ("check.lag(run)", "give a finite `min_degrees` or `max_degrees`"),
        ("check.drift(run, { min = 1 })", "`from` is required"),
        ("check.drift(run, { from = run, min = 1, along = { 0, 0, 0 } })", "along: it has no direction"),
        ("check.that('x', 1)", "or the check cannot fail"),
        ("check.that('x', 1, { min = 2, max = 1 })", "`min` is above `max`"),
        ("check.that('x', nil, { min = 2 })", "expected a number"),
        ("check.peak(run, { near = 1 })", "give both `near` and `tolerance`"),
        ("check.same_at_rate(run, { fps = 60 })", "it is the run's own rate"),
        ("check.same_when_delayed(run, { delay = 1e9 })", "the second run must have from 1 to"),
        ("lab.plot(run, { y = 'lagg' })", "the nearest is `lag`"),
    ];
    for (body, cause) in mistakes {
        ran(body).0.exits(2).says("mine.lua:6").says(cause);
    }
}

#[test]
fn a_known_failure_excuses_a_failure_and_nothing_else() {
    let known = |check: &str, keys: &str| format!("check.{check}(run, {{ known_failure = 'why', {keys} }})\n");
    let body = [
        known("lag", "max_degrees = 1"),
        known("stable", ""),
        known("stable", "frames = { 90, 99 }"),
        known("no_kick", ""),
    ];
    assert_eq!(statuses(&ran(&body.concat()).1), ["known_failure", "fail", "fail", "not_exercised"]);
}

#[test]
fn a_check_that_the_model_could_not_fail_is_not_run() {
    let (_, sandbox) = ran("check.no_guards(run)\ncheck.root_history(run)\ncheck.roots_follow_animation(run)");
    assert_eq!(statuses(&sandbox), ["not_run"; 3]);
}

#[test]
fn a_verdict_that_is_not_recorded_does_not_count_as_a_check() {
    let (ended, sandbox) = ran("assert(check.stable(run, { record = false }).passed)");
    ended.exits(1);
    assert!(statuses(&sandbox).is_empty());
}

#[test]
fn a_run_that_met_nan_fails_checks_and_measures_as_nan() {
    let (_, sandbox) = ran(r#"
        local rig = lab.rig { chains = { { name = "a", at = { 0, 5, 0 }, length = { 0.1, 1e-8, 0.1 } } } }
        local broken = lab.simulate { avatar = rig, root = nudge, seconds = 1, faults = "unguarded-normalize" }
        check.no_flutter(broken, { frames = { 30, 60 }, bones = "a_1" })
        check.that("peak", lab.measure(broken, { y = "lag", bones = "a_1" }).max, { max = 180 })
        lab.plot(broken)"#);
    assert_eq!(statuses(&sandbox), ["fail", "fail"]);
}

#[test]
fn symmetries_hold_with_clips_events_wind_and_moving_colliders() {
    let (ended, _) = ran(r#"
        local avatar = lab.avatar("builtin:mannequin"):only { chains = "^hair[12]$", colliders = false }
        local ball = lab.sphere { center = function(t) return { 0.6 - t, 1.3, -0.1 } end, radius = 0.05 }
        for _, model in ipairs { "vrm", "particle" } do
          local busy = lab.simulate {
            avatar = avatar:with_joints { gravity = 0.1, gravity_direction = { 1, -1, 0 }, drag = 0.6 },
            model = model, particle = { dead_zone = false, inertia_compensation = false },
            clip = "builtin:walk", root = nudge, seconds = 0.8,
            velocity = { 0, 0, 1 }, wind = { amplitude = 2 }, scale_forces = true, scale_radii = true,
            colliders = { ball }, events = { { at = 0.2, teleport = { 0.02, 0, 0 } }, { at = 0.3, pause = 0.1 } },
          }
          check.same_when_moved(busy)
          check.same_when_delayed(busy, { delay = 0.35 })
          check.same_at_scale(busy, { factor = 2 })
          check.same_when_reordered(busy)
        end"#);
    ended.exits(0);
}

#[test]
fn a_twin_at_another_rate_samples_the_scripts_functions_again() {
    let (ended, _) = ran(r#"
        local calls = 0
        local counted = lab.simulate { avatar = strand, seconds = 1, root = function(t) calls = calls + 1 return nudge(t) end }
        calls = 0
        check.same_at_rate(counted, { fps = 90, record = false })
        check.that("samples", calls, { min = 91, max = 91 })"#);
    ended.exits(0);
}

#[test]
fn an_avatar_that_the_other_version_cannot_hold_is_not_run() {
    let (ended, sandbox) = ran("check.same_across_versions(lab.simulate { avatar = 'builtin:mannequin', frames = 1 })");
    ended.says("VRM 0.x cannot hold this");
    assert_eq!(statuses(&sandbox), ["not_run"]);
}

#[test]
fn the_stubs_and_the_manual_name_every_check_and_option() {
    let read = |path: &str| std::fs::read_to_string(repo(path)).unwrap();
    let (stubs, index) = (read("src/script/stubs/checks.lua"), read("docs/checks.md"));
    for kind in Spec::KINDS.iter().filter(|kind| stubs.contains(&format!("function lab.check.{kind}("))) {
        assert!(index.contains(&format!("`{kind}`")), "docs/checks.md lacks {kind}");
        let own = stubs
            .split("function lab.check.")
            .take_while(|part| !part.starts_with(&format!("{kind}(")))
            .last()
            .unwrap();
        for key in json!(Spec::of_kind(kind).unwrap())[kind].as_object().unwrap().keys().skip(4) {
            assert!(own.contains(&format!("---@field {key}?")), "the stub of {kind} lacks {key}");
        }
    }
}
