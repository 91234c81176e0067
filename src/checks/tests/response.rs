//! The invariants on response.

use super::*;
use crate::trajectories::Reset;

#[test]
fn the_settle_time_is_that_of_the_last_frame_with_lag_above_the_tolerance() {
    let run = link(|frame| [if frame == 5 || frame == 30 { 0.002 } else { 0.0 }, 0.0, 0.0]);
    assert_figure(&judged(spec!("settles": { "within": 0.5 }), &run), Status::Pass, 0.5, 1e-12);
    assert_figure(&judged(spec!("settles": { "within": 0.4 }), &run), Status::Fail, 0.5, 1e-12);
}

#[test]
fn a_sagging_chain_settles_only_to_its_final_pose() {
    let run = link(|frame| [0.001 * f64::from(frame.min(12)) * 1.5, 0.0, 0.0]);
    assert_eq!(judged(spec!("settles"), &run).status, Status::Fail);
    assert_figure(&judged(spec!("settles": { "to": "final" }), &run), Status::Pass, 11.0 / 60.0, 1e-12);
    assert_eq!(judged(spec!("settles": { "to": "final", "within": 1 }), &run).status, Status::NotExercised);
    assert_figure(&judged(spec!("stays_at_rest"), &run), Status::Fail, 0.018, 1e-8);
    assert_eq!(judged(spec!("stays_at_rest": { "frames": [12, 61] }), &run).status, Status::Pass);
}

#[test]
fn steady_gives_the_size_and_frequency_of_a_shake() {
    let verdict = judged(spec!("steady"), &link(|frame| [0.05, 0.0, 0.001 * f64::from(frame % 6)]));
    assert_figure(&verdict, Status::Fail, 0.005, 1e-8);
    assert!((verdict.figures["frequency_hz"] - 10.0).abs() < 1e-9);
}

#[test]
fn a_pause_carries_speed_over_and_a_reset_does_not() {
    let swinging = with_channels(link(|frame| [0.002 * f64::from(frame), 0.0, 0.0]));
    let (mut paused, mut reset) = (swinging.clone(), swinging);
    paused.stepping.as_mut().unwrap()[20].paused = true;
    reset.stepping.as_mut().unwrap()[20].reset = Some(Reset::Asked);
    assert_figure(&judged(spec!("no_kick"), &paused), Status::Pass, 0.0, 1e-7);
    assert_figure(&judged(spec!("no_kick"), &reset), Status::Fail, 0.002, 1e-7);
}

#[test]
fn sag_follows_each_models_closed_form() {
    let expected = |model: &str, gravity: f64| {
        let sag = spec!("sag": { "gravity": gravity, "gravity_direction": [1, 0, 0], "settings": { "model": model } });
        let verdict = judged(sag, &link(|_| [0.0; 3]));
        assert_eq!(verdict.status, Status::Fail);
        verdict.figures["expected_degrees"]
    };
    assert!((expected("vrm", 0.5) - 26.57).abs() < 0.005 && (expected("particle", 1.0) - 2.21).abs() < 0.005);
}
