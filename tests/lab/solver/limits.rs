//! Joint limits, departures from the specification, and the external force.

use super::{needs_gpu, passes};
use crate::support::{Sandbox, repo};
use glam::{DQuat, DVec3};
use springlab::internals::plan::{Actor, Clock, Departure, Model, Plan};
use springlab::internals::rig::{Chain, Joint, JointParams, Limit, LimitRange, Node, Rig, Transform};
use springlab::internals::run::{RunOptions, Runner};

/// The direction of a link of 1 m along `axis` after one step that would have left it along `toward`.
fn after_one_step(runner: &Runner, limit: Limit, (bind, axis): (DQuat, DVec3), toward: DVec3) -> DVec3 {
    let params =
        JointParams { stiffness: 0.0, gravity: 1.0, gravity_direction: toward - bind * axis, ..Default::default() };
    let nodes = vec![
        Node { name: "head".into(), parent: None, rest: Transform { rotation: bind, ..Transform::IDENTITY } },
        Node { name: "tip".into(), parent: Some(0), rest: Transform::at(axis) },
    ];
    let joints = vec![Joint { limit: Some(limit), ..Joint::new(0, params) }, Joint::new(1, params)];
    let rig = Rig { nodes, chains: vec![Chain { joints, ..Chain::default() }], ..Rig::default() };
    let run = runner.run(Plan::new(Actor::new(rig), Clock::Steady { fps: 1.0, steps: 1 })).unwrap();
    assert!(run.comparisons.iter().all(|verdict| !verdict.status.fails()), "{:?}", run.comparisons);
    run.trajectory.world[3].as_dvec3()
}

#[test]
#[allow(clippy::approx_constant, reason = "the figures are those of the worked cases")]
#[ignore = "needs gpu"]
fn the_worked_cases_hold_in_the_solvers_and_in_the_rule_that_judges_them() {
    let cone = |degrees: f64| LimitRange::Cone { angle: degrees.to_radians() };
    let hinge = |degrees: f64| LimitRange::Hinge { angle: degrees.to_radians() };
    let spherical = LimitRange::Spherical { pitch: 45_f64.to_radians(), yaw: 30_f64.to_radians() };
    let cases = [
        (cone(30.0), [0.28, 0.96, 0.0], [0.28, 0.96, 0.0]),
        (cone(30.0), [0.48, 0.6, 0.64], [0.3, 0.866025, 0.4]),
        (cone(120.0), [0.36, -0.8, -0.48], [0.519615, -0.5, -0.692820]),
        (cone(0.0), [0.48, 0.6, 0.64], [0.0, 1.0, 0.0]),
        (cone(240.0), [0.36, -0.8, -0.48], [0.36, -0.8, -0.48]),
        (cone(30.0), [0.0, -1.0, 0.0], [0.0, 0.866025, 0.5]),
        (hinge(45.0), [0.48, 0.8, 0.36], [0.0, 0.911922, 0.410365]),
        (hinge(45.0), [0.48, 0.36, -0.8], [0.0, 0.707107, -0.707107]),
        (hinge(180.0), [0.36, -0.8, -0.48], [0.0, -0.857493, -0.514496]),
        (hinge(45.0), [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]),
        (hinge(45.0), [0.6, -0.8, 0.0], [0.0, 0.707107, 0.707107]),
        (hinge(45.0), [0.0, -1.0, 0.0], [0.0, 0.707107, 0.707107]),
        (spherical, [0.36, 0.8, 0.48], [0.36, 0.8, 0.48]),
        (spherical, [0.36, 0.48, 0.8], [0.36, 0.659697, 0.659697]),
        (spherical, [-0.8, 0.48, 0.36], [-0.5, 0.692820, 0.519615]),
        (spherical, [0.64, -0.6, -0.48], [0.5, 0.612372, -0.612372]),
        (spherical, [1.0, 0.0, 0.0], [0.5, 0.866025, 0.0]),
        (spherical, [0.0, -1.0, 0.0], [0.0, 0.707107, 0.707107]),
        (spherical, [0.0, -1.0, -0.0], [0.0, 0.707107, 0.707107]),
    ];
    needs_gpu();
    let runner = Runner::new(RunOptions { require_gpu: true, ..RunOptions::default() }).unwrap();
    for (range, toward, expected) in cases {
        let limit = Limit { range, rotation: DQuat::IDENTITY };
        let stepped = after_one_step(&runner, limit, (DQuat::IDENTITY, DVec3::Y), toward.into());
        for found in [stepped, range.clamped(toward.into())] {
            assert!(found.distance(expected.into()) < 2e-6, "{range:?} takes {toward:?} to {found}");
        }
    }

    let limit = Limit { range: hinge(20.0), rotation: DQuat::from_rotation_y(60_f64.to_radians()) };
    let link = (DQuat::from_rotation_z(90_f64.to_radians()), DVec3::new(0.6, -0.8, 0.0));
    let found = after_one_step(&runner, limit, link, DVec3::new(0.48, 0.6, 0.64));
    assert!(found.distance(DVec3::new(0.888592, 0.447401, 0.101172)) < 2e-6, "{found}");
}

#[test]
fn each_departure_does_alone_what_it_says() {
    let report = passes("departures.lua").json("reports/latest/report.json");
    let tried = Vec::from_iter(report["scenarios"].as_array().unwrap().iter().map(|scenario| &scenario["name"]));
    assert_eq!(tried, Vec::from_iter(Departure::ALL.iter().map(|departure| departure.name())));
}

#[test]
fn the_stubs_and_the_manual_name_every_model_and_departure() {
    for file in ["src/script/stubs/springlab.lua", "docs/models.md"] {
        let text = std::fs::read_to_string(repo(file)).unwrap();
        let mut names = Model::all().map(Model::name).chain(Departure::ALL.iter().map(|departure| departure.name()));
        assert_eq!(names.find(|name| !text.contains(name)), None, "{file}");
    }
}

#[test]
fn a_force_and_timed_settings_act_as_gravity_does() {
    passes("forces.lua");
}

#[test]
fn limits_are_loaded_written_swept_and_judged() {
    passes("limits.lua");
}

#[test]
fn a_limit_and_a_force_survive_a_repro_file_and_shrinking() {
    let sandbox = Sandbox::new();
    let script = r#"local lab = require("springlab")
        lab.scenario("hair", function()
          local limit = { pitch = 15, yaw = 25, rotation = { yaw = 30 } }
          local avatar = lab.rig { chains = { { name = "hair", links = 3, length = 0.1, limit = limit } } }
          local departures = { limits_ignored = true, capsule_from_head = true }
          lab.check.within_limits(lab.simulate { avatar = avatar, force = { 2, 0, 0 }, frames = 8, departures = departures })
        end)"#;
    sandbox.write("hair.lua", script);
    sandbox.run(["run", "hair.lua", "--backend", "scalar", "--out", "first"]).exits(1);
    let repro = sandbox.json("first/report.json")["scenarios"][0]["repro"].as_str().unwrap().to_owned();
    let repro = format!("first/{repro}");
    sandbox.run(["run", &repro, "--backend", "scalar"]).exits(1).says("beyond the limit");
    sandbox.run(["shrink", &repro, "--backend", "scalar", "--out", "small.lua"]);
    let small = sandbox.read("small.lua");
    assert!(["pitch = 15", "force", "limits_ignored"].iter().all(|kept| small.contains(kept)), "{small}");
    assert!(!small.contains("capsule_from_head"), "{small}");
    sandbox.run(["run", "small.lua", "--backend", "scalar"]).exits(1).says("beyond the limit");
}
