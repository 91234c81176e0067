use crate::support::{Sandbox, shared};
use serde_json::{Value, json};
use springlab::mannequin;
use std::path::Path;

fn inspected(file: &str) -> Value {
    serde_json::from_str(&Sandbox::new().run(["inspect", file, "--json"]).exits(0).text).unwrap()
}

fn counts(found: &Value) -> [Value; 4] {
    ["chains", "joints", "colliders", "groups"].map(|key| found["counts"][key].clone())
}

/// Each file's counts and oddities, from `corpus/SOURCES.md`.
const CORPUS: [(&str, [u32; 4], &[&str]); 16] = [
    (
        "avatars/godette.vrm",
        [8, 16, 4, 2],
        &["`stiffiness` is 4", "large collider: radius 1", "starts inside a collider"],
    ),
    (
        "avatars/churro.vrm",
        [4, 18, 1, 1],
        &["leftEye is the spring joint", "rightEye", "zigzag", "`hitRadius` is 8", "has no bones"],
    ),
    ("avatars/farmgurl.vrm", [1, 5, 1, 1], &["unusual height", "no fingers", "has no bones"]),
    (
        "avatars/vipe_hero_307.vrm",
        [7, 16, 3, 3],
        &["node in two chains", "`gravityPower` is", "large collider: radius 20"],
    ),
    (
        "avatars/constraint_twist.vrm",
        [22, 57, 13, 12],
        &["capsule: ", "an aim constraint", "rotated rest pose", "`dragForce` is 0.05"],
    ),
    ("avatars/derived_v1_dressed.vrm", [34, 192, 15, 6], &["capsule: ", "rotated rest pose", "is the center of"]),
    (
        "avatars/derived_v1_scaled.vrm",
        [7, 26, 5, 5],
        &[
            "by 0.01",
            "by 1.3",
            "by 0.8",
            "plane: ",
            "inside sphere: ",
            "inside capsule: ",
            "a roll constraint",
            "a rotation constraint",
        ],
    ),
    (
        "avatars/derived_v0_branching.vrm",
        [10, 32, 6, 4],
        &[
            "3-way fork",
            "duplicate",
            "empty or missing",
            "not ASCII",
            "slanted gravity",
            "node 0, ",
            "listed later",
            "rotated leaf",
        ],
    ),
    ("rigs/chain_stiffness_0.vrm", [1, 3, 0, 0], &["no stiffness", "exactly vertical"]),
    ("rigs/sphere.vrm", [1, 3, 1, 1], &["starts inside a collider"]),
    ("rigs/capsule.vrm", [1, 3, 1, 1], &["starts inside a collider"]),
    ("rigs/ext_plane.vrm", [1, 3, 1, 1], &["three-vrm refuses the file"]),
    ("rigs/ext_plane_fallback.vrm", [1, 3, 1, 1], &["the base shape is used"]),
    ("rigs/ext_inside_capsule_angle.vrm", [1, 3, 1, 1], &["does not simulate angleLimit"]),
    ("rigs/cubes_sphere.glb", [1, 4, 1, 1], &["by 0.25", "scaled collider: by 0.5", "no humanoid"]),
    ("rigs/derived_skip_defaults.glb", [2, 5, 0, 0], &["default settings", "skips a node", "listed before its parent"]),
];

#[test]
#[ignore = "needs corpus"]
fn the_corpus_has_its_documented_counts_and_oddities() {
    let corpus = shared("corpus");
    for (file, expected, oddities) in CORPUS {
        let found = inspected(corpus.join(file).to_str().unwrap());
        assert_eq!(counts(&found), expected.map(Value::from), "{file}");
        let line = |it: &Value| format!("{}: {}\n", it["trouble"].as_str().unwrap(), it["detail"].as_str().unwrap());
        let text: String = found["findings"].as_array().unwrap().iter().map(line).collect();
        oddities.iter().for_each(|oddity| assert!(text.contains(oddity), "{file}: no `{oddity}` in\n{text}"));
    }
}

#[test]
fn the_mannequin_is_whole_and_has_nothing_wrong() {
    let found = inspected("builtin:mannequin");
    assert_eq!(
        (&found["format"], &found["kind"], counts(&found)),
        (&json!(1), &json!("avatar"), [34, 200, 13, 3].map(Value::from))
    );
    assert_eq!(found["humanoid"].as_object().unwrap().len(), 55);
    let warnings = found["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "warning");
    assert_eq!(Vec::from_iter(warnings), Vec::<&Value>::new());
    assert_eq!(inspected("builtin:run")["seconds"], 0.75);
}

#[test]
fn a_collider_cycle_is_named() {
    let mut gltf = mannequin::document(mannequin::AVATAR, Path::new("")).unwrap();
    let springs = &mut gltf.json["extensions"]["VRMC_springBone"];
    // The hands' colliders move onto two strands that collide with them.
    springs["colliders"][11]["node"] = springs["springs"][0]["joints"][2]["node"].clone();
    springs["colliders"][12]["node"] = springs["springs"][1]["joints"][2]["node"].clone();
    let sandbox = Sandbox::new();
    let found = inspected(sandbox.write("cycle.vrm", gltf.to_glb().unwrap()).to_str().unwrap());
    let cyclic = found["findings"].as_array().unwrap().iter().filter(|finding| finding["trouble"] == "collider cycle");
    assert_eq!(Vec::from_iter(cyclic.map(|finding| &finding["chain"])), ["hair1", "hair2"]);
}

#[test]
fn a_file_that_is_no_avatar_exits_with_2_and_names_the_place() {
    let sandbox = Sandbox::new();
    sandbox.run(["export", "builtin:mannequin", "--out", "whole.vrm"]).exits(0);
    let nodes = |nodes: &str| format!(r#"{{ "asset": {{ "version": "2.0" }}, "nodes": {nodes} }}"#).into_bytes();
    let files = [
        (std::fs::read(sandbox.path("whole.vrm")).unwrap()[..5000].to_vec(), "bad.vrm: the file is truncated"),
        (b"Not Found".to_vec(), "bad.vrm: not a glTF file"),
        (nodes(r#"[{ "children": [1] }, { "children": [0] }]"#), "the nodes form a cycle"),
        (nodes(r#"[{ "translation": [0, NaN, 0] }]"#), "bad.vrm: nodes[0].translation[1]"),
    ];
    for (bytes, words) in files {
        sandbox.write("bad.vrm", bytes);
        for command in ["inspect", "simulate", "check"] {
            sandbox.run([command, "bad.vrm"]).exits(2).says(words);
        }
    }
    sandbox.run(["inspect", "builtin:manequin"]).exits(2).says("the nearest is `builtin:mannequin`");
}
