//! Checks on trajectories made by hand, whose figures are known in closed form.

mod agreement;
mod any_trajectory;
mod contact;
mod motion;
mod response;
mod state;

use super::*;
use crate::base::verdict::{Annotation, Bounds, Direction, Monotonic, Series, Status, Verdict, amount};
use crate::trajectories::{Bone, Contact, Particle, Stepping, Trajectory};
use glam::{DVec3, Quat, Vec3};
use std::ops::Range;

/// A chain of bones `b0`, `b1`... at 60 fps. `row` gives each one's `w`, `p` and `r` on a frame.
fn recorded(bones: usize, frames: Range<u32>, row: impl Fn(u32, usize) -> [[f64; 3]; 3]) -> Trajectory {
    let bone = |at: usize| Bone {
        label: format!("b{at}"),
        parent: at.checked_sub(1),
        previous: at.checked_sub(1),
        chain: Some("b".into()),
        ..Bone::default()
    };
    let column = |which: usize| -> Vec<Vec3> {
        let samples = frames.clone().flat_map(|frame| (0..bones).map(move |bone| (frame, bone)));
        samples.map(|(frame, bone)| DVec3::from(row(frame, bone)[which]).as_vec3()).collect()
    };
    Trajectory {
        bones: (0..bones).map(bone).collect(),
        frames: frames.clone().collect(),
        times: frames.clone().map(|frame| f64::from(frame) / 60.0).collect(),
        world: column(0),
        parent: column(1),
        rigid: column(2),
        ..Trajectory::default()
    }
}

/// One bone, a metre below its parent, that moves along X over frames 100..160.
fn along_x(x: impl Fn(f64) -> f64) -> Trajectory {
    recorded(1, 100..160, |frame, _| [[x(f64::from(frame - 100)), 0.0, 0.0], [0.0, 1.0, 0.0], [0.0; 3]])
}

/// A hanging link of 0.1 m whose tip is `offset` from its rigid position on each of 61 frames.
fn link(offset: impl Fn(u32) -> [f64; 3]) -> Trajectory {
    recorded(2, 0..61, |frame, bone| {
        let (rigid, offset) = ([0.0, -0.1 * bone as f64, 0.0], DVec3::from(offset(frame)) * bone as f64);
        [(DVec3::from(rigid) + offset).into(), [0.0; 3], rigid]
    })
}

/// `run` with the channels of a sound solver that takes one step a frame and meets no collider.
fn with_channels(run: Trajectory) -> Trajectory {
    let (samples, bones) = (run.world.len(), run.bones.len());
    let particle =
        |at: usize| Particle { position: run.world[at], previous: run.world[at.checked_sub(bones).unwrap_or(at)] };
    let step = Stepping { frame_s: 1.0 / 60.0, substeps: 1, substep_s: 1.0 / 60.0, ..Stepping::default() };
    Trajectory {
        rotations: Some(vec![Quat::IDENTITY; samples]),
        particles: Some((0..samples).map(particle).collect()),
        contacts: Some(vec![Contact::default(); samples]),
        guards: Some(vec![0; samples]),
        stepping: Some(vec![step; run.frames.len()]),
        ..run
    }
}

/// A check written as a repro file holds it.
macro_rules! spec {
    ($kind:literal) => { spec!($kind: {}) };
    ($kind:literal: $options:tt) => { serde_json::from_value::<Spec>(serde_json::json!({ $kind: $options })).unwrap() };
}
use spec;

fn judged(spec: Spec, run: &Trajectory) -> Verdict {
    judge(&spec, &Evidence::of(run)).unwrap()
}

#[track_caller]
fn assert_figure(verdict: &Verdict, status: Status, figure: f64, tolerance: f64) {
    assert_eq!(verdict.status, status, "{}", verdict.detail);
    assert!((verdict.measured.unwrap() - figure).abs() <= tolerance, "not {figure}: {}", verdict.detail);
}

#[test]
fn every_kind_of_check_survives_a_round_trip_and_refuses_unknown_keys() {
    for kind in Spec::KINDS {
        let spec = Spec::of_kind(kind).unwrap();
        assert_eq!(serde_json::from_str::<Spec>(&serde_json::to_string(&spec).unwrap()).unwrap(), spec);
        assert!(serde_json::from_value::<Spec>(serde_json::json!({ *kind: { "bone": "a" } })).is_err());
    }
}

#[test]
fn no_check_passes_on_nan_an_empty_window_or_an_empty_selection() {
    let (sound, broken) = (along_x(|_| 0.0), along_x(|t| if t == 30.0 { f64::NAN } else { 0.0 }));
    // That one judges a receiver's counters, and no bone.
    for kind in Spec::KINDS.iter().filter(|&&kind| kind != "inputs_accounted") {
        let mut spec = Spec::of_kind(kind).unwrap();
        let verdict = judge(&spec, &Evidence::of(&broken).against(Some(&sound))).unwrap();
        assert_eq!((verdict.status, verdict.frame), (Status::Fail, Some(130)), "{kind}");

        spec.select(Selection { frames: Some([0, 100]), ..Selection::default() });
        let verdict = judge(&spec, &Evidence::of(&sound).against(Some(&sound))).unwrap();
        assert!(verdict.status == Status::Fail && verdict.lacks_rows(), "{kind}");

        spec.select(Selection { bones: Some("b9".into()), ..Selection::default() });
        let error = judge(&spec, &Evidence::of(&sound).against(Some(&sound))).unwrap_err().to_string();
        assert_eq!(error, format!("check.{kind}: bones: `b9` matches nothing; the nearest is `b0`"));
    }
}

#[test]
fn windows_are_half_open_in_frames_and_in_seconds() {
    let run = along_x(|t| t);
    assert_figure(&judged(spec!("peak": { "y": "x", "frames": [100, 110], "max": 9 }), &run), Status::Pass, 9.0, 0.0);
    assert_figure(&judged(spec!("stays": { "y": "x", "seconds": [2, 2.5], "min": 21 }), &run), Status::Fail, 20.0, 0.0);
    assert_figure(&judged(spec!("peak": { "y": "x", "seconds": [2, 2.5], "max": 49 }), &run), Status::Pass, 49.0, 0.0);
}

#[test]
fn a_run_that_another_bone_cut_short_does_not_pass() {
    let run = recorded(2, 0..20, |frame, bone| [[if (frame, bone) == (19, 1) { f64::NAN } else { 0.0 }; 3]; 3]);
    let verdict = judged(spec!("stable": { "bones": "b0", "frames": [0, 60] }), &run);
    assert_eq!(verdict.detail, "b1 is not finite on frame 19, which ended the run");
}

#[test]
fn the_bounds_of_that_are_inclusive_and_nan_is_outside_them() {
    let status = |value| Bounds { min: Some(1.0), max: Some(2.0) }.judge("that", "x", value, "").status;
    assert_eq!([1.0, 2.0].map(status), [Status::Pass; 2]);
    assert_eq!([0.999, 2.001, f64::NAN, f64::INFINITY].map(status), [Status::Fail; 4]);
    assert!(Bounds::default().validated(["min", "max"]).is_err());
}

#[test]
fn a_monotonic_response_is_strict() {
    let status = |y: [f64; 3]| {
        let response = Monotonic { x: vec![2.0, 1.0, 4.0], y: y.into(), direction: Direction::Falling, min_step: 0.0 };
        response.judge("lag").unwrap().status
    };
    assert_eq!(status([5.0, 6.0, 4.0]), Status::Pass);
    assert_eq!([[5.0, 6.0, 5.0], [5.0, 4.0, 3.0], [5.0, f64::NAN, 4.0]].map(status), [Status::Fail; 3]);
}

#[test]
fn a_long_curve_is_thinned_and_keeps_its_spike() {
    let series = Series::thinned("", (0..100_000).map(|x| (f64::from(x), f64::from(x == 54_321))));
    assert!(series.points.len() <= Series::MAX_POINTS && series.points.contains(&(54_321.0, 1.0)));
}

#[test]
fn a_summary_finds_the_range_and_frequency_of_a_sine() {
    let run = along_x(|t| 0.01 * (std::f64::consts::TAU * 5.0 * t / 60.0).sin());
    let summary = Curve { y: Quantity::X, ..Curve::default() }.summary(&run).unwrap();
    assert!((summary.range - 0.02).abs() < 1e-8 && (summary.frequency - 5.0).abs() < 1e-9, "{summary:?}");
}

#[test]
fn amounts_read_as_an_engineer_writes_them() {
    let written = [(0.0162, "m"), (7.0, "m"), (26.565, "deg"), (12345.0, ""), (1.2e-10, "m"), (-0.0, "s")];
    let expected = ["16.2 mm", "7 m", "26.57 deg", "12345", "1.2e-7 mm", "0 s"];
    assert_eq!(written.map(|(value, unit)| amount(value, unit)), expected);
}
