//! The invariants on state and on the solver's bookkeeping.

use super::*;
use crate::trajectories::Reset;

fn still() -> Trajectory {
    with_channels(link(|_| [0.0; 3]))
}

#[test]
fn a_check_whose_channel_is_absent_is_not_run() {
    let kinds = ["unit_rotations", "continuous_rotations", "roots_follow_animation", "root_history", "no_guards"];
    for kind in kinds.into_iter().chain(["substeps_add_up", "clearance", "no_tunnelling", "group_filtering", "no_kick"])
    {
        assert_eq!(judged(Spec::of_kind(kind).unwrap(), &link(|_| [0.0; 3])).status, Status::NotRun, "{kind}");
    }
    let positions_alone = Trajectory { rigid: Vec::new(), ..link(|_| [0.0; 3]) };
    assert_eq!(judged(spec!("lag": { "max_degrees": 1 }), &positions_alone).status, Status::NotRun);
    assert_eq!(judged(spec!("stable"), &positions_alone).status, Status::Pass);
}

#[test]
fn a_check_with_nothing_to_judge_is_not_exercised() {
    for kind in ["attached", "root_history", "settles", "no_kick"] {
        assert_eq!(judged(Spec::of_kind(kind).unwrap(), &still()).status, Status::NotExercised, "{kind}");
    }
}

#[test]
fn a_non_finite_rotation_fails_although_positions_are_finite() {
    let mut run = still();
    run.rotations.as_mut().unwrap()[21] = Quat::NAN;
    assert_eq!(judged(spec!("finite"), &run).detail, "b1 is not finite on frame 10");
}

#[test]
fn stretch_is_seen_on_particles_unless_a_collider_pushed_them() {
    let mut run = still();
    run.particles.as_mut().unwrap()[21].position.y -= 0.01;
    assert_figure(&judged(spec!("link_length"), &run), Status::Fail, 0.01, 1e-7);
    assert_eq!(judged(spec!("link_length": { "on": "nodes" }), &run).status, Status::Pass);
    run.contacts.as_mut().unwrap()[21].count = 1;
    assert_eq!(judged(spec!("link_length"), &run).status, Status::Pass);
    assert_eq!(judged(spec!("link_length": { "in_contact": true }), &run).status, Status::Fail);
}

#[test]
fn a_quaternion_and_its_negative_are_the_same_rotation() {
    let mut run = still();
    run.rotations.as_mut().unwrap()[21] = -Quat::IDENTITY;
    assert_figure(&judged(spec!("continuous_rotations"), &run), Status::Pass, 0.0, 0.0);
    run.rotations.as_mut().unwrap()[21] = Quat::from_rotation_y(1.5) * 1.001;
    assert_figure(&judged(spec!("continuous_rotations"), &run), Status::Fail, 1.5_f64.to_degrees(), 1e-4);
    assert_figure(&judged(spec!("unit_rotations"), &run), Status::Fail, 0.001, 1e-6);
}

#[test]
fn a_branch_that_slips_round_its_parent_is_not_attached() {
    let branch = |at: [f64; 3]| {
        let rigid = [[0.0; 3], [0.0, -0.1, 0.0], [0.03, 0.0, 0.0]];
        let mut run = recorded(3, 0..2, |_, bone| [if bone == 2 { at } else { rigid[bone] }, [0.0; 3], rigid[bone]]);
        (run.bones[2].parent, run.bones[2].previous) = (Some(0), None);
        judged(spec!("attached"), &run)
    };
    assert_figure(&branch([0.03, 0.0, 0.0]), Status::Pass, 0.0, 0.0);
    assert_figure(&branch([0.0, 0.03, 0.0]), Status::Fail, 0.13 - 0.03_f64.hypot(0.1), 1e-7);
}

#[test]
fn a_root_particle_and_its_history_follow_the_animation() {
    let mut run = with_channels(recorded(1, 0..10, |frame, _| [[f64::from(frame), 0.0, 0.0]; 3]));
    assert_eq!(
        [spec!("root_history"), spec!("roots_follow_animation")].map(|spec| judged(spec, &run).status),
        [Status::Pass; 2]
    );
    run.particles.as_mut().unwrap()[4] = Particle { position: Vec3::X * 4.25, previous: Vec3::X * 3.5 };
    assert_figure(&judged(spec!("root_history"), &run), Status::Fail, 0.5, 0.0);
    assert_figure(&judged(spec!("roots_follow_animation"), &run), Status::Fail, 0.25, 0.0);
}

#[test]
fn guards_and_detected_resets_are_counted_but_an_asked_reset_is_not() {
    let mut run = still();
    run.stepping.as_mut().unwrap()[3].reset = Some(Reset::Asked);
    assert_figure(&judged(spec!("no_guards"), &run), Status::Pass, 0.0, 0.0);
    run.stepping.as_mut().unwrap()[30].reset = Some(Reset::Detected);
    run.guards.as_mut().unwrap()[21] = 2;
    let verdict = judged(spec!("no_guards"), &run);
    assert_eq!((verdict.measured, verdict.frame, verdict.bone.as_deref()), (Some(3.0), Some(10), Some("b1")));
}

#[test]
fn carried_time_adds_up_and_a_stale_step_length_does_not() {
    let mut run = still();
    let steps = run.stepping.as_mut().unwrap();
    (steps[5].substeps, steps[5].carried_s, steps[6].substeps) = (0, 1.0 / 60.0, 2);
    assert_eq!(judged(spec!("substeps_add_up"), &run).status, Status::Pass);
    run.stepping.as_mut().unwrap()[9].substep_s = 1.0 / 120.0;
    assert_figure(&judged(spec!("substeps_add_up"), &run), Status::Fail, 1.0 / 120.0, 1e-12);
}
