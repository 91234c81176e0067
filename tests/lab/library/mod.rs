//! The public library, which is a front for the types that the commands use.

mod released;

use crate::support::repo;
use glam::DVec3;
use serde_json::Value;
use springlab::check::{Bounds, Peak, Sag, Spec, Status};
use springlab::plan::{Action, Actor, ClipPlay, Clock, Event, JointChange, Model, Plan, SceneCollider, Track, Wind};
use springlab::rig::Shape;
use springlab::run::{Backend, RunOptions, Runner};
use springlab::{internals as inside, mannequin};

/// A plan in which no setting has its default.
fn busy_plan(model: Model) -> Plan {
    let clip = ClipPlay { speed: 1.5, ..ClipPlay::new(mannequin::clip("builtin:walk", "".as_ref()).unwrap()) };
    let actor = Actor { clip: Some(clip), ..Actor::new(mannequin::rig()) };
    let nodes = vec![actor.rig.chains[0].joints[0].node];
    let mut plan = Plan::new(actor, Clock::Steady { fps: 50.0, steps: 6 });
    let shape = Track::constant(Shape::Plane { point: DVec3::Y * 1.3, normal: DVec3::Y });
    plan.colliders.push(SceneCollider { name: "shelf".into(), shape, node: None, hits: None, enabled: true });
    let change = JointChange { gravity: Some(2.0), ..JointChange::default() };
    plan.events.push(Event { frame: 2, action: Action::SetJoints { actor: 0, nodes, change } });
    (plan.settings.model, plan.settings.particle.rate) = (model, 90.0);
    plan.settings.wind = Some(Wind { amplitude: 3.0, ..Wind::default() });
    plan
}

#[test]
fn a_run_through_the_front_is_the_run_inside() {
    let backend = Backend::Scalar;
    let front = Runner::new(RunOptions { backend, ..RunOptions::default() }).unwrap();
    let inner = inside::run::Runner::new(inside::run::RunOptions { backend, ..Default::default() }).unwrap();
    for model in Model::ALL {
        let plan = busy_plan(model);
        let same: inside::plan::Plan = serde_json::from_value(serde_json::to_value(&plan).unwrap()).unwrap();
        let (run, expected) = (front.run(plan).unwrap(), inner.run(same).unwrap());
        assert_eq!([&run.digest, &run.trajectory.digest()], [&expected.digest; 2], "{model}");
        assert_eq!(run.trajectory.contacts, expected.trajectory.contacts);

        let mut spec = Spec::from(Peak::default());
        for (max, status) in [(1e-6, Status::Fail), (1.0, Status::Pass)] {
            *spec.bounds_mut().unwrap()[1] = Bounds::at_most(max).max;
            assert_eq!(spec.judge(&run.trajectory, None).unwrap().status, status);
        }
    }
}

#[test]
fn every_model_and_check_can_be_named() {
    for model in inside::plan::Model::all() {
        assert_eq!(model.name().parse::<Model>().map(Model::name), Ok(model.name()));
    }
    for &kind in Spec::KINDS {
        assert_eq!(Spec::of_kind(kind).unwrap().kind(), kind);
    }
    assert_eq!(serde_json::to_value(Sag::default()).unwrap()["settings"]["model"], "vrm");
}

#[test]
fn a_plan_is_serialised_as_it_was_released() {
    let file = glob::glob(&repo("tests/lab/stored/samples/*.repro").to_string_lossy()).unwrap().flatten().next();
    let text = flate2::read::GzDecoder::new(std::fs::File::open(file.unwrap()).unwrap());
    let parts: Vec<Value> = serde_json::Deserializer::from_reader(text).into_iter().map(Result::unwrap).collect();
    let stored = &parts[0]["repro"]["runs"][0]["plan"];
    let plan: Plan = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!(&serde_json::to_value(plan).unwrap(), stored);
}
