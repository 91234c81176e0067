use crate::support::{Sandbox, shared};
use serde_json::{Value, json};
use springlab::mannequin;
use std::path::Path;

/// The mannequin with three of its chains, after `edit` to its springs.
fn avatar(sandbox: &Sandbox, edit: impl Fn(&mut Value)) {
    let mut gltf = mannequin::document(mannequin::AVATAR, Path::new("")).unwrap();
    let springs = &mut gltf.json["extensions"]["VRMC_springBone"];
    springs["springs"].as_array_mut().unwrap().drain(1..32);
    edit(springs);
    sandbox.write("avatar.vrm", gltf.to_glb().unwrap());
}

/// The scenario that `check` reports, having exited with `code`.
fn checked(sandbox: &Sandbox, args: &[&str], code: i32) -> Value {
    sandbox.run([&["check", "--backend", "scalar", "--out", "out"], args].concat()).exits(code);
    sandbox.json("out/report.json")["scenarios"][0].take()
}

fn warnings(scenario: &Value) -> Vec<(&str, &str)> {
    let warnings = scenario["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "warning");
    // What shows on the mesh has tests of its own.
    let warnings = warnings.filter(|it| it["trouble"] != "goes into the body");
    warnings.map(|it| (it["chain"].as_str().unwrap_or_default(), it["trouble"].as_str().unwrap())).collect()
}

#[test]
fn the_mannequin_is_healthy_under_every_model() {
    for model in ["vrm", "three-vrm", "particle"] {
        let scenario = checked(&Sandbox::new(), &[mannequin::AVATAR, "--model", model], 0);
        assert_eq!(warnings(&scenario), [], "{model}");
        let motions = scenario["runs"].as_array().unwrap().iter().map(|run| run["label"].as_str().unwrap());
        assert_eq!(
            Vec::from_iter(motions),
            ["stand", "walk", "run", "jump", "turn", "teleport", "run on the spot", "walk on the spot"]
        );
    }
}

#[test]
fn a_trouble_is_laid_at_its_chain_with_the_setting_to_look_at() {
    let sandbox = Sandbox::new();
    avatar(&sandbox, |springs| {
        springs["springs"][0]["joints"][0]["hitRadius"] = json!(0.055);
        springs["springs"][1]["joints"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|joint| (joint["dragForce"], joint["stiffness"]) = (json!(0), json!(0.05)));
    });
    let scenario = checked(&sandbox, &["avatar.vrm"], 0);
    assert_eq!(warnings(&scenario)[..2], [("hair1", "starts inside a collider"), ("hair1", "moves at rest")]);
    let of = |trouble: &str| {
        Vec::from_iter(scenario["findings"].as_array().unwrap().iter().filter(|it| it["trouble"] == trouble))
    };
    assert!(of("starts inside a collider")[0]["advice"].as_str().unwrap().contains("`hitRadius` from 55"));
    assert_eq!(Vec::from_iter(of("slow to settle").iter().map(|it| &it["chain"])), ["skirt15"]);
    assert!(sandbox.read("out/index.html").contains("starts inside a collider"));
}

#[test]
fn a_sag_is_blamed_on_gravity_only_where_less_gravity_mends_it() {
    let sandbox = Sandbox::new();
    avatar(&sandbox, |springs| {
        for (spring, gravity) in [(0, 0.001), (1, 1.5)] {
            for joint in springs["springs"][spring]["joints"].as_array_mut().unwrap() {
                joint["gravityPower"] = json!(gravity);
                joint["gravityDir"] = json!([0, 0, -1]);
            }
        }
        springs["springs"][0]["joints"][0]["hitRadius"] = json!(0.055);
    });
    let scenario = checked(&sandbox, &["avatar.vrm"], 0);
    let sags = scenario["findings"].as_array().unwrap().iter().filter(|it| it["trouble"] == "sags at rest");
    let advice = Vec::from_iter(sags.map(|it| it["advice"].as_str().unwrap()));
    assert!(advice[0].starts_with("Lower `hitRadius` until") && advice[0].contains("tried"), "{advice:?}");
    assert!(advice[1].starts_with("Quarter `gravityPower`: tried"), "{advice:?}");
    assert!(!scenario.to_string().contains("whips"));
}

#[test]
#[ignore = "needs corpus"]
fn what_shows_comes_first_and_the_page_says_that_it_holds_the_mesh() {
    let (avatar, clip) = (shared("corpus/avatars/churro.vrm"), shared("corpus/clips/run.vrma"));
    let sandbox = Sandbox::new();
    let scenario = checked(&sandbox, &[avatar.to_str().unwrap(), "--clip", clip.to_str().unwrap()], 0);
    assert_eq!(scenario["findings"][0]["trouble"], "goes into the body");
    let given = &sandbox.json("out/report.json")["scenarios"][1];
    assert!((given["tables"][0]["rows"][0][1].as_f64().unwrap() - 20.91).abs() < 0.21, "{}", given["tables"]);
    assert!(sandbox.read("out/index.html").contains("holds a copy of the avatar"));

    let bald = shared("corpus/avatars/vipe_hero_307.vrm");
    let scenario = checked(&sandbox, &[bald.to_str().unwrap()], 0);
    assert!(warnings(&scenario).contains(&("", "moves nothing drawn")));
    assert!(
        scenario["checks"].as_array().unwrap().iter().any(|it| it["kind"] == "clipping" && it["status"] == "not_run")
    );
}

#[test]
fn a_broken_solver_fails_the_battery() {
    let sandbox = Sandbox::new();
    avatar(&sandbox, |_| {});
    for fault in ["rotation-not-normalized", "physics-off"] {
        assert_eq!(checked(&sandbox, &["avatar.vrm", "--fault", fault], 1)["status"], "fail");
    }
}

#[test]
fn an_avatar_with_no_springs_is_never_a_pass() {
    let sandbox = Sandbox::new();
    avatar(&sandbox, |springs| springs["springs"] = json!([]));
    assert_eq!(checked(&sandbox, &["avatar.vrm"], 2)["status"], "error");
}

#[test]
#[ignore = "needs corpus"]
fn every_corpus_avatar_passes_and_shows_what_only_motion_can() {
    let corpus = shared("corpus");
    let expected = [
        ("godette.vrm", "moves at rest"),
        ("constraint_twist.vrm", "sensitive"),
        ("derived_v1_dressed.vrm", "sensitive"),
    ];
    for file in ["avatars", "rigs"].into_iter().flat_map(|folder| std::fs::read_dir(corpus.join(folder)).unwrap()) {
        let path = file.unwrap().path();
        let scenario = checked(&Sandbox::new(), &[path.to_str().unwrap()], 0);
        for (name, trouble) in expected.into_iter().filter(|(name, _)| path.ends_with(name)) {
            assert!(scenario["findings"].as_array().unwrap().iter().any(|it| it["trouble"] == trouble), "{name}");
        }
    }
}
