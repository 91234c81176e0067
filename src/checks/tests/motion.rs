//! VRMMetalKit's synthetic cases for lag, flutter and stability, and the weak points of its definitions.

use super::*;

#[test]
fn lag_is_the_angle_seen_from_the_parent() {
    let run = recorded(1, 100..160, |_, _| [[0.0; 3], [0.0, 1.0, 0.0], [0.5, 0.0, 0.0]]);
    let verdict = judged(spec!("lag": { "min_degrees": 10 }), &run);
    assert_figure(&verdict, Status::Pass, 26.57, 0.005);
    assert_eq!((verdict.limit, verdict.frame, verdict.bone.as_deref()), (Some(10.0), Some(100), Some("b0")));
    assert!(verdict.plot.unwrap().annotations.iter().any(|mark| matches!(mark, Annotation::Limit { y: 10.0, .. })));
}

#[test]
fn lag_fails_on_a_rigid_bone_and_on_one_with_no_angle() {
    assert_figure(&judged(spec!("lag": { "min_degrees": 5 }), &along_x(|_| 0.0)), Status::Fail, 0.0, 0.0);
    assert_eq!(
        judged(spec!("lag": { "max_degrees": 5 }), &recorded(1, 0..9, |_, _| [[0.0; 3]; 3])).status,
        Status::Fail
    );
}

#[test]
fn flutter_gives_the_published_figures() {
    let cases = [
        (0.001, 0.1, Status::Pass, 0.198e-3, 0.092, "m"),
        (0.001, 0.0, Status::Fail, 0.702e-3, 1.061, ""),
        (0.05, 0.1, Status::Fail, 9.88e-3, 0.092, "m"),
    ];
    for (size, decay, status, rms, ratio, unit) in cases {
        let run = along_x(|t| size * (-decay * t).exp() * (0.5 * t).sin());
        let verdict = judged(spec!("no_flutter": { "max_rms": 0.005, "max_ratio": 0.5 }), &run);
        assert_eq!((verdict.status, verdict.unit.as_str()), (status, unit), "{}", verdict.detail);
        assert!((verdict.figures["rms"] / rms - 1.0).abs() < 0.003 && (verdict.figures["ratio"] - ratio).abs() < 5e-4);
    }
}

#[test]
fn flutter_ignores_the_ratio_of_noise_and_fails_a_still_start_with_a_moving_end() {
    let noise = judged(spec!("no_flutter"), &along_x(|t| 1e-5 * t.sin()));
    assert_eq!((noise.status, noise.figures.get("ratio")), (Status::Pass, None));
    let late = along_x(|t| if t < 40.0 { 0.0 } else { 0.001 * (t % 2.0 - 0.5) });
    assert_eq!(judged(spec!("no_flutter": { "max_ratio": 2 }), &late).status, Status::Fail);
}

#[test]
fn flutter_needs_nine_frames() {
    let status = |end: u32| judged(spec!("no_flutter": { "frames": [100, end] }), &along_x(|_| 0.0)).status;
    assert_eq!([108, 109].map(status), [Status::Fail, Status::Pass]);
}

/// Two bones at rest, of which the second is at `w` from frame 5 on.
fn displaced(w: [f64; 3]) -> Trajectory {
    recorded(2, 0..10, |frame, bone| [if bone == 1 && frame >= 5 { w } else { [0.0; 3] }, [0.0; 3], [0.0; 3]])
}

#[test]
fn stability_names_the_first_offender_and_counts_each_kind() {
    let long = judged(spec!("stable"), &displaced([7.0, 0.0, 0.0]));
    assert_figure(&long, Status::Fail, 7.0, 0.0);
    assert_eq!((long.limit, long.frame, long.bone.as_deref()), (Some(0.5), Some(5), Some("b1")));
    assert_eq!((long.figures["rows_too_long"], long.figures["rows_too_far"]), (5.0, 0.0));

    let far = judged(spec!("stable"), &displaced([50.0; 3]));
    assert_eq!((far.status, far.measured, far.limit), (Status::Fail, Some(50.0), Some(10.0)));

    let broken = judged(spec!("stable"), &displaced([f64::NAN; 3]));
    assert_eq!(
        (broken.status, broken.figures["rows_not_finite"], broken.figures["rows_too_far"]),
        (Status::Fail, 5.0, 0.0)
    );
}

#[test]
fn stability_ignores_nan_outside_the_selection() {
    assert_eq!(judged(spec!("stable": { "bones": "b0" }), &displaced([f64::NAN; 3])).status, Status::Pass);
}

#[test]
fn max_link_spares_a_bone_whose_parent_is_no_spring_node() {
    assert_eq!(judged(spec!("stable": { "max_link": 0.3 }), &along_x(|_| 0.0)).status, Status::Pass);
}

#[test]
fn drift_is_the_difference_of_means_along_a_direction() {
    let (still, blown) = (along_x(|_| 0.0), along_x(|t| -0.02 + 0.01 * (t % 2.0 - 0.5)));
    let drift = |x: f64| {
        judge(&spec!("drift": { "along": [x, 0, 0], "min": 0.005 }), &Evidence::of(&blown).against(Some(&still)))
            .unwrap()
    };
    assert_figure(&drift(-3.0), Status::Pass, 0.02, 1e-8);
    assert_figure(&drift(1.0), Status::Fail, -0.02, 1e-8);
    let broken = along_x(|_| f64::NAN);
    assert_eq!(
        judge(&spec!("drift": { "max": 1 }), &Evidence::of(&still).against(Some(&broken))).unwrap().status,
        Status::Fail
    );
}

#[test]
fn the_quick_search_for_the_peak_lag_finds_what_measuring_every_frame_does() {
    for seed in 0..200 {
        let size = 10_f64.powi(-(seed % 6));
        let draw = |frame: u32, axis| size * (crate::base::num::random::unit(seed as u64, frame.into(), axis) - 0.5);
        let run = link(|frame| ["x", "y", "z"].map(|axis| draw(frame, axis)));
        let quick = judged(spec!("lag": { "max_degrees": 0 }), &run);
        let plain = judged(spec!("peak": { "y": "lag", "max": 0 }), &run);
        assert_eq!((quick.measured, quick.frame), (plain.measured, plain.frame), "seed {seed}");
    }
}

#[test]
fn the_quick_search_of_stable_finds_what_measuring_every_frame_does() {
    for seed in 0..50 {
        let run = link(|frame| ["x", "y", "z"].map(|axis| crate::base::num::random::unit(seed, frame.into(), axis)));
        let figures = judged(spec!("stable": { "max_link": 9 }), &run).figures;
        let lengths = run.world.iter().map(|at| at.as_dvec3().length());
        let coordinates = run.world.iter().map(|at| f64::from(at.abs().max_element()));
        assert_eq!(figures["longest_link"], lengths.fold(0.0, f64::max));
        assert_eq!(figures["largest_coordinate"], coordinates.fold(0.0, f64::max));
    }
}
