use super::*;
use crate::avatar::rig::{Chain, Joint, JointParams, Node, Rig, Transform};
use crate::base::fault::{Fault, Subject};
use crate::base::testing::seeded;
use crate::base::verdict::Status;
use crate::checks::{Evidence, WithinLimits, judge};
use crate::sim::plan::arbitrary::Dice;
use crate::sim::plan::{Actor, Clock, Departure, Model, Track};
use glam::DVec3;
use proptest::prelude::*;
use std::sync::LazyLock;

/// Compiling a kernel takes seconds, so the tests of one process share a device.
pub(crate) static LOCKSTEP: LazyLock<Runner> = LazyLock::new(|| {
    let runner =
        Runner::new(RunOptions { require_gpu: std::env::var_os("CI").is_some(), ..RunOptions::default() }).unwrap();
    if runner.adapter().is_none() {
        eprintln!("NOT RUN: the GPU's part in the property tests needs an adapter");
    }
    runner
});

fn assert_agreement(run: &Run) {
    for verdict in &run.comparisons {
        let excused = verdict.status == Status::NotRun && LOCKSTEP.adapter().is_none();
        assert!(verdict.status == Status::Pass || excused, "{}", verdict.detail);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(150) })]

    #[test]
    fn all_backends_agree_on_random_plans(seed: u64) {
        let mut dice = Dice(seed, 0);
        let mut plan = dice.plan();
        let run = LOCKSTEP.run(plan.clone()).unwrap();
        assert_agreement(&run);
        prop_assert_eq!(run.trajectory.frames.len() as u32, plan.clock.steps() + 1);
        prop_assert!(run.trajectory.rotations.iter().flatten().all(|rotation| (rotation.length() - 1.0).abs() < 1e-5));

        let shared: Vec<_> = Fault::ALL.iter().filter(|fault| fault.subject() < Subject::Gpu).collect();
        plan.faults = (0..2).map(|_| *shared[dice.below(shared.len())]).collect();
        assert_agreement(&LOCKSTEP.run(plan).unwrap());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(150) })]

    #[test]
    fn no_link_of_a_random_plan_leaves_its_limit(seed: u64) {
        let mut plan = Dice(seed, 0).plan();
        // A step that works on a copy of the pose limits a link against where its parent was.
        plan.settings.departures.extend([(Departure::LimitsIgnored, false), (Departure::PoseCopied, false)]);
        prop_assume!(plan.settings.obeys_limits());
        // The last substep comes before the frame's own pose, so a tail that is animated has moved on since it was limited.
        if plan.settings.is_remedied(crate::sim::plan::Remedy::FixedStep) {
            plan.actors.iter_mut().flat_map(|actor| actor.nodes.values_mut()).for_each(|node| node.translation = None);
        }
        let run = Runner::scalar().run(plan).unwrap();
        let verdict = judge(&WithinLimits::default().into(), &Evidence::of_run(&run)).unwrap();
        prop_assert!(verdict.status != Status::Fail, "{} under {:?}", verdict.detail, run.plan.settings);
    }
}

/// One link of 0.1 m along +X.
fn arm(params: JointParams, steps: u32) -> Plan {
    let node = |name: &str, parent, x| Node { name: name.into(), parent, rest: Transform::at(DVec3::X * x) };
    let chain = Chain { joints: vec![Joint::new(0, params), Joint::new(1, params)], ..Chain::default() };
    let rig =
        Rig { nodes: vec![node("head", None, 0.0), node("tip", Some(0), 0.1)], chains: vec![chain], ..Rig::default() };
    Plan::new(Actor::new(rig), Clock::Steady { fps: 60.0, steps })
}

#[test]
fn a_world_stops_at_its_first_non_finite_value_with_one_digest() {
    for model in Model::all() {
        let mut plan = arm(JointParams { gravity: 3e38, ..JointParams::default() }, 10);
        plan.settings.model = model;
        let run = LOCKSTEP.run(plan.clone()).unwrap();
        assert_agreement(&run);
        assert_eq!(run.trajectory.frames, [0, 1], "{model}");
        let simd = Runner::new(RunOptions { backend: Backend::Simd, ..RunOptions::default() }).unwrap();
        assert_eq!(simd.run(plan).unwrap().digest, run.digest);
    }
}

#[test]
fn motion_that_dies_away_to_nothing_stays_in_lockstep() {
    for model in Model::all() {
        let mut plan = arm(JointParams { stiffness: 4.0, ..JointParams::default() }, 600);
        (plan.settings.model, plan.settings.particle.dead_zone) = (model, false);
        plan.actors[0].root = [DVec3::new(0.0, 0.05, 0.02), DVec3::ZERO].map(Transform::at).into_iter().collect();
        let run = LOCKSTEP.run(plan).unwrap();
        assert_agreement(&run);
        assert!(run.trajectory.world.last().unwrap().y.abs() < 1e-10, "{model}");
    }
}

#[test]
fn a_plan_that_cannot_be_run_is_refused_with_its_place() {
    let refusal = |change: fn(&mut Plan)| {
        let mut plan = arm(JointParams::default(), 10);
        change(&mut plan);
        bake(&plan).unwrap_err().to_string()
    };
    assert!(refusal(|plan| Arc::make_mut(&mut plan.actors[0].rig).chains[0].joints[1].node = 9).contains("no node 9"));
    assert!(refusal(|plan| Arc::make_mut(&mut plan.actors[0].rig).chains[0].joints.reverse()).contains("not below"));
    assert!(refusal(|plan| plan.clock = Clock::Steady { fps: 0.0, steps: 1 }).starts_with("fps"));
    let far = refusal(|plan| plan.actors[0].root = Track::constant(Transform::at(DVec3::splat(1e39))));
    assert!(far.starts_with("head: on frame 0"), "{far}");
}
