//! `diff` of two avatars.

use crate::support::Sandbox;
use serde_json::{Value, json};

/// The mannequin as `plain.gltf`, and with its springs edited as `edited.gltf`.
fn with_edit(edit: impl FnOnce(&mut Value)) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(["export", "builtin:mannequin", "--out", "plain.vrm"]).exits(0);
    let bytes = std::fs::read(sandbox.path("plain.vrm")).unwrap();
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let whole: Value = serde_json::from_slice(&bytes[20..20 + length]).unwrap();
    let mut gltf = json!({ "asset": whole["asset"], "nodes": whole["nodes"], "extensions": whole["extensions"] });
    for node in gltf["nodes"].as_array_mut().unwrap() {
        node.as_object_mut().unwrap().retain(|key, _| key != "mesh" && key != "skin");
    }
    edit(&mut gltf["extensions"]["VRMC_springBone"]);
    sandbox.write("edited.gltf", gltf.to_string());
    sandbox
}

fn failing(sandbox: &Sandbox) -> Vec<String> {
    let report = sandbox.json("reports/latest/report.json");
    let checks = report["scenarios"][0]["checks"].as_array().unwrap().iter();
    checks.filter(|check| check["status"] == "fail").map(|check| check["name"].as_str().unwrap().into()).collect()
}

#[test]
fn the_collider_that_an_export_moved_is_named() {
    let sandbox = with_edit(|springs| {
        let colliders = springs["colliders"].as_array_mut().unwrap();
        let head = colliders
            .iter_mut()
            .find(|it| it["shape"]["sphere"]["radius"].as_f64().is_some_and(|it| (it - 0.095).abs() < 1e-6));
        let sphere = &mut head.unwrap()["shape"]["sphere"];
        sphere["radius"] = json!(0.095 * 1.3);
        sphere["offset"][1] = json!(sphere["offset"][1].as_f64().unwrap() + 0.02);
    });
    sandbox.run(["diff", "plain.vrm", "edited.gltf"]).exits(1).says("collider `head` moved by 48.5 mm");
    assert_eq!(failing(&sandbox), ["colliders"]);
}

#[test]
fn the_order_of_entries_is_no_difference() {
    let sandbox = with_edit(|springs| springs["springs"].as_array_mut().unwrap().reverse());
    sandbox.run(["diff", "builtin:mannequin", "edited.gltf"]).exits(0);
}

#[test]
fn a_changed_setting_a_lost_group_and_a_lost_chain_each_fail_their_own_check() {
    let sandbox = with_edit(|springs| {
        springs["springs"][0]["joints"][1]["dragForce"] = json!(0.99);
        springs["springs"][1]["colliderGroups"] = json!([]);
        springs["springs"].as_array_mut().unwrap().pop();
    });
    sandbox.run(["diff", "plain.vrm", "edited.gltf"]).exits(1).says("and then 0.99").says("in plain.vrm only");
    assert_eq!(failing(&sandbox), ["same_joints", "joint_settings", "collider_groups"]);
    sandbox.write("bones.csv", "frame\n");
    sandbox.run(["diff", "bones.csv", "plain.vrm"]).exits(2).says("this is an avatar and bones.csv is not");
}
