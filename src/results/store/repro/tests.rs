use super::*;
use crate::avatar::rig::Shape;
use crate::base::testing::{mutations, seeded};
use crate::checks::Stable;
use crate::results::store::testing::{run_of, scenario};
use crate::sim::plan::{Action, ChainId, Clock, Event, NodeId, SceneCollider, Track};
use crate::sim::run::Runner;
use crate::trajectories::Trajectory;
use crate::trajectories::example::example;
use proptest::prelude::*;

fn torn() -> Trajectory {
    let mut trajectory = example(4);
    trajectory.world[15].z = 3.0;
    trajectory
}

/// A scenario whose second run fails `stable`, and whose own figure is `figure`.
fn file(figure: f64) -> Vec<u8> {
    let mut outcome = scenario("torn", [example(4), torn()], figure);
    let spec = Spec::from(Stable::default());
    let check = Check::new(judge(&spec, &Evidence::of(&torn())).unwrap(), Some(5), Some(1));
    outcome.checks.push(Check { spec: Some(spec), ..check });
    attach(&mut outcome);
    outcome.repro.unwrap().bytes.unwrap().to_vec()
}

fn replayed(figure: f64, now: impl Fn(&ReproRun) -> Trajectory) -> Vec<(String, Status)> {
    let mut outcome = Outcome::default();
    Repro::from_bytes(&file(figure)).unwrap().replay(&mut outcome, |run| Ok(run_of(now(run)))).unwrap();
    outcome.checks.into_iter().map(|check| (check.verdict.name, check.verdict.status)).collect()
}

#[test]
fn a_failure_keeps_only_the_run_that_it_needs_and_fails_again() {
    assert_eq!(replayed(1.0, |_| torn()), [("replay".into(), Status::Pass), ("stable".into(), Status::Fail)]);
}

#[test]
fn other_bits_fail_the_replay_and_the_check_is_made_afresh() {
    let mut stepped = example(4);
    stepped.stepping.iter_mut().flatten().for_each(|stepping| stepping.reset = None);
    assert_eq!(replayed(1.0, |_| stepped.clone()), [("replay".into(), Status::Fail), ("stable".into(), Status::Pass)]);
}

#[test]
fn a_scripts_own_figure_stands_only_while_the_runs_are_the_same() {
    let same = |run: &ReproRun| if run.digest == torn().digest() { torn() } else { example(4) };
    assert_eq!(replayed(11.0, same)[2], ("lag".into(), Status::Fail));
    assert_eq!(replayed(11.0, |_| example(4))[2], ("lag".into(), Status::NotRun));
}

#[test]
fn a_pass_or_a_failure_with_no_plan_leaves_no_file() {
    for mut outcome in [scenario("sound", [example(2)], 1.0), scenario("no run", [], 11.0)] {
        attach(&mut outcome);
        assert!(outcome.repro.is_none());
    }
}

#[test]
fn an_edited_or_later_file_is_refused() {
    let text = String::from_utf8(gunzip(&file(1.0), u64::MAX).unwrap()).unwrap();
    assert!(Repro::from_bytes(text.as_bytes()).is_ok());
    for (from, to, words) in
        [("\"fps\":60.0", "\"fps\":30.0", "was changed"), ("\"format\":1", "\"format\":2", "format 2")]
    {
        let error = Repro::from_bytes(text.replace(from, to).as_bytes()).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

/// The repro of a short run of a real strand, with a collider and an event, as the JSON that the checksum covers.
fn strand() -> String {
    let packed = include_bytes!("../../../../tests/lab/stored/samples/sway.repro");
    let mut repro = Repro::from_bytes(packed).unwrap();
    let plan = Arc::make_mut(&mut repro.runs[0].plan);
    plan.clock = Clock::Steady { fps: 60.0, steps: 2 };
    plan.actors[0].root = Track::default();
    plan.events.push(Event { frame: 1, action: Action::Reset { actor: Some(0) } });
    let shape = Track::constant(Shape::Sphere { center: glam::DVec3::ZERO, radius: 0.1, inside: false });
    let (node, hits) = (Some(NodeId { actor: 0, node: 0 }), Some(vec![ChainId { actor: 0, chain: 0 }]));
    plan.colliders.push(SceneCollider { name: "ball".into(), node, hits, ..SceneCollider::new(shape) });
    serde_json::to_string(&repro).unwrap()
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn an_edit_with_a_fresh_checksum_is_refused_or_replayed(mutation in mutations()) {
        let Ok(repro) = serde_json::from_slice::<Box<RawValue>>(&mutation.applied(strand().into())) else { return Ok(()) };
        let bytes = serde_json::to_vec(&Envelope { format: FORMAT, checksum: checksum(&repro), repro: &repro }).unwrap();
        let runner = Runner::scalar();
        let mut outcome = Outcome::default();
        if Repro::from_bytes(&bytes).and_then(|repro| repro.replay(&mut outcome, |run| runner.run(run.plan.clone()))).is_ok() {
            prop_assert_eq!(&outcome.checks[0].verdict.kind, "replay");
        }
    }

    #[test]
    fn a_mutated_file_is_refused_or_is_the_same_repro(mutation in mutations(), inside in any::<bool>()) {
        let sound = file(1.0);
        let bytes = mutation.applied(if inside { gunzip(&sound, u64::MAX).unwrap() } else { sound.clone() });
        prop_assert!(Repro::from_bytes(&bytes).map_or(true, |repro| repro.to_bytes() == sound));
    }
}
