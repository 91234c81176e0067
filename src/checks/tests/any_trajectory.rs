//! Every check on random small trajectories, as a file or another engine might bring them.

use super::*;
use crate::avatar::rig::Shape;
use crate::trajectories::{ColliderPath, Colliders, Mark, Reset};
use proptest::prelude::*;

/// Few values, so that points coincide; and now and then an extreme one.
fn coordinate() -> impl Strategy<Value = f64> {
    prop_oneof![300 => (-2..3).prop_map(|step| 0.05 * f64::from(step)), 1 => Just(3e38), 1 => Just(f64::NAN)]
}

prop_compose! {
    fn trajectory()(
        bones in 1..4_usize,
        frames in 0..14_u32,
        points in prop::collection::vec(prop::array::uniform3(coordinate()), 23),
        steps in prop::collection::vec(0..3_u32, 14),
        absent in any::<[bool; 4]>(),
    ) -> Trajectory {
        let point = |at: usize| points[at % points.len()];
        let mut run = with_channels(recorded(bones, 0..frames, |frame, bone| [0, 1, 2].map(|which| point(frame as usize * 5 + bone * 3 + which))));
        run.times = (0..frames as usize).map(|frame| f64::from(steps[..frame].iter().sum::<u32>()) / 60.0).collect();
        for (stepping, &step) in run.stepping.iter_mut().flatten().zip(&steps) {
            (stepping.substeps, stepping.paused, stepping.reset) = (step, step == 0, (step == 2 && absent[0]).then_some(Reset::Detected));
        }
        for (contact, &step) in run.contacts.iter_mut().flatten().zip(&steps) {
            *contact = Contact { count: step, collider: step - step.min(1) };
        }
        let shape = |at: usize| (steps[at] > 0).then_some(Shape::Capsule { from: point(at).into(), to: point(at + 1).into(), radius: 0.05, inside: absent[1] });
        let paths = vec![ColliderPath { name: "one".into(), shapes: (0..frames as usize).map(shape).collect() }];
        run.colliders = (!absent[2]).then(|| Colliders { paths, acting_on: vec![vec![0]; bones], hit_radii: vec![0.01; run.world.len()] });
        run.marks.push(Mark { frame: steps[0] * 9, label: "warm-up".into() });
        if absent[3] {
            run.rigid.clear();
        }
        run
    }
}

proptest! {
    #![proptest_config(crate::base::testing::seeded(256))]

    #[test]
    fn no_check_panics_or_passes_without_a_finite_figure(run in trajectory(), other in trajectory(), window in prop::option::of([0..6_u32, 5..20_u32])) {
        let bounded = [spec!("lag": { "max_degrees": 90 }), spec!("drift": { "max": 0.1 }), spec!("stays": { "y": "speed", "max": 9 })];
        for mut spec in Spec::KINDS.iter().filter_map(|kind| Spec::of_kind(kind)).chain(bounded) {
            spec.select(Selection { frames: window, ..Selection::default() });
            if let Ok(verdict) = judge(&spec, &Evidence::of(&run).against(Some(&other))) && verdict.status == Status::Pass {
                prop_assert!(verdict.measured.is_some() && verdict.limit.is_some(), "{verdict:?}");
            }
        }
        let curve = Curve { y: Quantity::LinkClearance, frames: window, ..Curve::default() };
        let _ = (curve.plot(&[("a", &run), ("b", &other)]), curve.summary(&run));
    }
}
