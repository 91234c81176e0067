//! What `check` says of where the models of engines disagree.

use crate::support::Sandbox;
use serde_json::{Value, json};

/// Three strands with a center, so that none lags: one beside a capsule, one with a limit that gravity tries, and one with neither.
/// A fourth has no center and no drag of its own.
fn rig() -> Value {
    let mut nodes = vec![json!({ "name": "root", "children": [1, 3, 5, 7] })];
    let mut springs = Vec::new();
    for (index, name) in ["beside", "limited", "calm", "dragless"].into_iter().enumerate() {
        let head = nodes.len();
        nodes.push(json!({ "name": name, "translation": [index as f64, 1.5, 0.0], "children": [head + 1] }));
        nodes.push(json!({ "name": format!("{name}_tip"), "translation": [0.0, -0.4, 0.0] }));
        springs.push(
            json!({ "name": name, "center": 0, "joints": [{ "node": head, "dragForce": 0.4 }, { "node": head + 1 }] }),
        );
    }
    springs[0]["colliderGroups"] = json!([0]);
    let limit = json!({ "VRMC_springBone_limit": { "specVersion": "1.0", "limit": { "cone": { "angle": 0.1 } } } });
    springs[1]["joints"][0] =
        json!({ "node": 3, "dragForce": 0.4, "gravityPower": 1, "gravityDir": [1, 0, 0], "extensions": limit });
    springs[3] = json!({ "name": "dragless", "joints": [{ "node": 7 }, { "node": 8 }] });
    let capsule = json!({ "capsule": { "offset": [0.02, 0.5, 0.0], "tail": [0.02, 2.0, 0.0], "radius": 0.08 } });
    json!({
        "asset": { "version": "2.0" }, "scene": 0, "scenes": [{ "nodes": [0] }], "nodes": nodes,
        "extensionsUsed": ["VRMC_springBone", "VRMC_springBone_limit"],
        "extensions": { "VRMC_springBone": {
            "specVersion": "1.0", "springs": springs,
            "colliders": [{ "node": 0, "shape": capsule }], "colliderGroups": [{ "colliders": [0] }],
        } },
    })
}

/// The chain, the trouble and the named causes of each finding that has a ghost.
fn disagreements(model: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.write("rig.gltf", rig().to_string());
    sandbox.run(["check", "rig.gltf", "--backend", "scalar", "--model", model]).exits(0);
    let scenario = sandbox.json("reports/latest/report.json")["scenarios"][0].take();
    let line = |finding: &Value| {
        let text = |key: &str| finding[key].as_str().unwrap_or_else(|| panic!("no {key} in {finding}"));
        assert!(
            text("bone").ends_with("_tip") && finding["frame"].is_u64() && finding["plot"].is_object(),
            "{finding}"
        );
        let causes = text("detail").split("(`").skip(1).map(|rest| rest.split('`').next().unwrap());
        format!("{} {}: {}", text("chain"), text("trouble"), Vec::from_iter(causes).join(" "))
    };
    let with_ghosts = scenario["findings"].as_array().unwrap().iter().filter(|it| !it["ghost"].is_null());
    let mut lines: Vec<String> = with_ghosts.map(line).collect();
    lines.sort();
    lines
}

#[test]
fn each_chain_that_differs_is_given_its_own_cause() {
    let expected = [
        "beside differs in UniVRM: capsule_from_head",
        "dragless differs in UniVRM: default_drag",
        "dragless differs in three-vrm: stale_length",
        "limited differs in three-vrm: limits_ignored",
    ];
    assert_eq!(disagreements("vrm"), expected);
}

#[test]
fn under_an_engines_model_the_others_are_compared_with_that() {
    let lines = disagreements("univrm");
    for expected in
        ["beside differs in three-vrm: capsule_from_head", "beside differs from the specification: capsule_from_head"]
    {
        assert!(lines.iter().any(|line| line == expected), "{lines:?}");
    }
    assert!(lines.iter().all(|line| !line.starts_with("calm")), "{lines:?}");
}
