//! The invariants on contact, and the geometry under them.

use super::*;
use crate::avatar::rig::Shape;
use crate::checks::geometry::{point_clearance, segment_clearance};
use crate::trajectories::{ColliderPath, Colliders};
use proptest::prelude::*;

/// A still link, with a hit radius of 0.01, and a ball of radius 0.03 whose centre is `center` on each frame.
fn with_ball(center: impl Fn(f64) -> [f64; 3]) -> Trajectory {
    let ball = |frame: u32| Some(Shape::Sphere { center: center(frame.into()).into(), radius: 0.03, inside: false });
    let paths = vec![ColliderPath { name: "ball".into(), shapes: (0..61).map(ball).collect() }];
    let colliders = Colliders { paths, acting_on: vec![vec![], vec![0]], hit_radii: vec![0.01; 122] };
    Trajectory { colliders: Some(colliders), ..with_channels(link(|_| [0.0; 3])) }
}

fn pushed(mut run: Trajectory) -> Trajectory {
    run.contacts.iter_mut().flatten().skip(1).step_by(2).for_each(|contact| contact.count = 1);
    run
}

#[test]
fn clearance_reports_peak_depth_and_frames_inside() {
    let run = with_ball(|frame| [if (10.0..13.0).contains(&frame) { 0.03 } else { 0.2 }, -0.1, 0.0]);
    let verdict = judged(spec!("clearance"), &run);
    assert_figure(&verdict, Status::Fail, -0.01, 1e-8);
    assert_eq!((verdict.frame, verdict.figures["frames_inside"]), (Some(10), 3.0));
    assert_figure(&judged(spec!("clearance": { "min": -0.02, "max_frames": 2 }), &run), Status::Fail, 3.0, 0.0);
    assert_eq!(
        [2, 3].map(|frames| judged(spec!("recovers": { "within": frames }), &run).status),
        [Status::Fail, Status::Pass]
    );
}

#[test]
fn a_collider_between_two_joints_is_seen_by_the_link_alone() {
    let run = with_ball(|frame| [0.01 * (frame - 30.0), -0.05, 0.005]);
    assert_eq!(judged(spec!("clearance"), &run).status, Status::NotExercised);
    assert_figure(&judged(spec!("link_clearance"), &run), Status::Fail, -0.035, 1e-8);
}

#[test]
fn tunnelling_is_a_crossing_that_no_frame_shows() {
    let crossing = |step: f64| judged(spec!("no_tunnelling"), &with_ball(|frame| [step * (frame - 30.5), -0.1, 0.005]));
    assert_figure(&crossing(0.2), Status::Fail, 0.035, 1e-8);
    assert_figure(&crossing(0.01), Status::Pass, 0.0, 0.0);
    assert_eq!(judged(spec!("no_tunnelling"), &with_ball(|_| [1.0; 3])).status, Status::NotExercised);
}

#[test]
fn a_push_from_afar_fails() {
    let verdict = |x: f64| judged(spec!("no_push_without_overlap"), &pushed(with_ball(|_| [x, -0.1, 0.0])));
    assert_figure(&verdict(0.04), Status::Pass, 0.0, 1e-8);
    assert_figure(&verdict(0.06), Status::Fail, 0.02, 1e-8);
}

#[test]
fn group_filtering_needs_a_foreign_collider_in_the_way() {
    let mut run = with_ball(|_| [0.0, -0.1, 0.0]);
    assert_eq!(judged(spec!("group_filtering"), &run).status, Status::NotExercised);
    run.colliders.as_mut().unwrap().acting_on[1].clear();
    assert_eq!(judged(spec!("group_filtering"), &run).status, Status::Pass);
    assert_eq!(judged(spec!("group_filtering"), &pushed(run)).status, Status::Fail);
}

#[test]
fn rest_in_contact_catches_a_buzz_a_spin_and_a_lost_contact() {
    let resting = pushed(with_ball(|_| [0.04, -0.1, 0.0]));
    assert_eq!(judged(spec!("rests_in_contact"), &resting).status, Status::Pass);

    let buzzing = Trajectory { world: link(|frame| [1e-4 * f64::from(frame % 2), 0.0, 0.0]).world, ..resting.clone() };
    assert_figure(&judged(spec!("rests_in_contact"), &buzzing), Status::Fail, 1e-4, 1e-9);

    let mut spinning = resting;
    spinning.rotations.as_mut().unwrap()[100] = Quat::from_rotation_y(0.01);
    assert_eq!(judged(spec!("rests_in_contact"), &spinning).unit, "deg");

    let left = with_ball(|frame| [if frame < 50.0 { 0.04 } else { 0.05 }, -0.1, 0.0]);
    assert_figure(&judged(spec!("rests_in_contact"), &left), Status::Fail, 11.0, 0.0);
}

proptest! {
    #![proptest_config(crate::base::testing::seeded(256))]

    #[test]
    fn a_links_clearance_is_the_least_of_its_points(ends in any::<[[i8; 3]; 4]>(), kind in 0..5) {
        // Few distinct coordinates, so that parallel and zero-length segments occur.
        let [from, to, a, b] = ends.map(|end| DVec3::from(end.map(|part| f64::from(part / 48))));
        let shape = match kind {
            0 | 1 => Shape::Sphere { center: from, radius: 0.5, inside: kind == 1 },
            2 | 3 => Shape::Capsule { from, to, radius: 0.5, inside: kind == 3 },
            _ => Shape::Plane { point: from, normal: to + 0.5 },
        };
        let sampled = (0..=500).map(|at| point_clearance(&shape, a.lerp(b, f64::from(at) / 500.0))).fold(f64::MAX, f64::min);
        prop_assert!((-1e-12..0.01).contains(&(sampled - segment_clearance(&shape, [a, b]))));
    }
}
