//! Comparing two runs.

use super::*;

/// One bone that moves along X at 1 m/s for a second.
fn at_rate(fps: u32) -> Trajectory {
    let run = recorded(1, 0..fps + 1, |frame, _| [[f64::from(frame) / f64::from(fps), 0.0, 0.0], [0.0; 3], [0.0; 3]]);
    Trajectory { times: run.frames.iter().map(|&frame| f64::from(frame) / f64::from(fps)).collect(), ..run }
}

#[test]
fn by_default_every_bit_of_position_and_rotation_must_agree() {
    let run = with_channels(link(|_| [0.01, 0.0, 0.0]));
    let (mut moved, mut turned) = (run.clone(), run.clone());
    moved.world[21].x = moved.world[21].x.next_up();
    turned.rotations.as_mut().unwrap()[21].x = 1e-9;
    let verdicts = [&run.clone(), &moved, &turned]
        .map(|other| judge(&spec!("agrees"), &Evidence::of(&run).against(Some(other))).unwrap());
    assert_eq!(
        verdicts.map(|verdict| verdict.status.fails().then_some(verdict.frame)),
        [None, Some(Some(10)), Some(Some(10))]
    );
}

#[test]
fn runs_at_other_rates_are_compared_at_equal_times() {
    for (ours, theirs) in [(60, 144), (144, 60), (30, 120), (120, 30), (50, 60)] {
        let verdict = judge(
            &spec!("agrees": { "tolerance": 1e-6 }),
            &Evidence::of(&at_rate(ours)).against(Some(&at_rate(theirs))),
        )
        .unwrap();
        assert_figure(&verdict, Status::Pass, 0.0, 1e-6);
    }
}

#[test]
fn the_other_run_is_scaled_turned_and_shifted_in_that_order() {
    let [run, other] = [[1.0, 5.0, -2.0], [1.0, 0.0, 0.0]].map(|at| recorded(1, 0..2, |_, _| [at; 3]));
    let agrees = spec!("agrees": { "scale": 2, "yaw": 90, "offset": [1, 5, 0], "tolerance": 1e-9 });
    assert_figure(&judge(&agrees, &Evidence::of(&run).against(Some(&other))).unwrap(), Status::Pass, 0.0, 1e-9);
}

#[test]
fn a_missing_bone_or_a_shorter_run_is_no_agreement() {
    let still = |bones, frames| recorded(bones, frames, |_, _| [[0.0; 3]; 3]);
    let status = |spec: Spec, other: Trajectory| {
        judge(&spec, &Evidence::of(&still(2, 0..10)).against(Some(&other))).unwrap().status
    };
    assert_eq!(status(spec!("agrees"), still(1, 0..10)), Status::Fail);
    assert_eq!(status(spec!("agrees": { "shared": true }), still(1, 0..10)), Status::Pass);
    assert_eq!(status(spec!("agrees"), still(2, 0..9)), Status::Fail);
}

#[test]
fn a_symmetry_of_springs_that_never_moved_is_not_exercised() {
    let still = link(|_| [0.0; 3]);
    assert_eq!(
        judge(&spec!("repeatable"), &Evidence::of(&still).against(Some(&still))).unwrap().status,
        Status::NotExercised
    );
}

#[test]
fn exactly_the_symmetries_have_a_twin() {
    use crate::sim::plan::{Actor, Clock, Plan};
    let plan = Plan::new(Actor::new(crate::avatar::rig::Rig::default()), Clock::Steady { fps: 60.0, steps: 10 });
    for spec in Spec::KINDS.iter().filter_map(|kind| Spec::of_kind(kind)) {
        assert_eq!(spec.second_plan_of(&plan).unwrap().is_some(), spec.is_symmetry(), "{}", spec.kind());
    }
}

#[test]
fn a_twin_at_another_rate_keeps_the_motion_and_its_events_at_their_times() {
    use crate::avatar::rig::{Rig, Transform};
    use crate::sim::plan::{Action, Actor, Clock, Event, Plan};
    let root = (0..=30).map(|frame| Transform::at(DVec3::X * f64::from(frame) / 30.0)).collect();
    let mut plan = Plan::new(Actor { root, ..Actor::new(Rig::default()) }, Clock::Steady { fps: 30.0, steps: 30 });
    plan.events.push(Event { frame: 10, action: Action::Pause { frames: 5 } });

    let second = spec!("same_at_rate": { "fps": 90 }).second_plan_of(&plan).unwrap().unwrap();
    assert_eq!(second.events, [Event { frame: 30, action: Action::Pause { frames: 15 } }]);
    assert!(
        (0..=90).all(|frame| (second.actors[0].root.at(frame).translation.x - f64::from(frame) / 90.0).abs() < 1e-12)
    );
}
