//! Editing `VRMC_springBone` in place.

use super::{edit_members, edit_settings, indices, push};
use crate::avatar::rig::{Chain, Collider, Rig};
use crate::avatar::vrm::export::v1::{collider_json, shape_json};
use crate::avatar::vrm::limits::limit_json;
use crate::avatar::vrm::{EXTENDED_COLLIDER, Gltf, LIMIT, SPRINGS};
use serde_json::{Value, json};

pub(super) fn edit(gltf: &mut Gltf, authored: &Rig, wanted: &Rig) {
    let extension = &mut gltf.json["extensions"][SPRINGS];
    let numbers: Vec<usize> = wanted.colliders.iter().map(|it| edit_collider(extension, authored, it)).collect();
    for (index, group) in wanted.groups.iter().enumerate() {
        let members = Vec::from_iter(group.colliders.iter().map(|&it| numbers[it]));
        let Some(before) = authored.groups.get(index) else {
            push(&mut extension["colliderGroups"], json!({ "name": group.name, "colliders": members }));
            continue;
        };
        // A group may not be empty, so one that has been emptied stays, and springs stop listing it.
        let listed = before.colliders.iter().flat_map(|&it| indices(&authored.colliders[it].entry));
        if !members.is_empty() && !listed.eq(members.iter().copied()) {
            extension["colliderGroups"][index]["colliders"] = json!(members);
        }
    }
    let mut removed = Vec::new();
    for before in &authored.chains {
        let number = indices(&before.entry)[0];
        let is_same = |it: &&Chain| it.entry == before.entry && it.joints[0].node == before.joints[0].node;
        match wanted.chains.iter().find(is_same) {
            Some(after) => edit_spring(&mut extension["springs"][number], [(authored, before), (wanted, after)]),
            None => removed.push(number),
        }
    }
    removed.dedup();
    if let Some(springs) = extension.get_mut("springs").and_then(Value::as_array_mut) {
        removed.into_iter().rev().for_each(|number| drop(springs.remove(number)));
    }
    let is_declared = gltf.json["extensionsUsed"].as_array().is_some_and(|names| names.contains(&json!(LIMIT)));
    if wanted.has_limits() && !authored.has_limits() && !is_declared {
        gltf.add("extensionsUsed", json!(LIMIT));
    }
}

/// Gives the collider's number in the file.
fn edit_collider(extension: &mut Value, authored: &Rig, after: &Collider) -> usize {
    let Some(before) = authored.colliders.iter().find(|it| it.entry == after.entry) else {
        return push(&mut extension["colliders"], collider_json(after));
    };
    let number = indices(&before.entry)[0];
    let entry = &mut extension["colliders"][number];
    let extended = format!("/extensions/{EXTENDED_COLLIDER}");
    let is_extended = entry.pointer(&format!("{extended}/specVersion")).is_some_and(|version| version == "1.0");
    let places = [
        (
            if is_extended || entry.get("shape").is_none() { extended.as_str() } else { "" },
            Some((before.shape, after.shape)),
        ),
        (&extended, before.unversioned.zip(after.unversioned)),
    ];
    for (place, shapes) in places {
        let Some((before, after)) = shapes else { continue };
        let kind = before.kind().name();
        let pointer =
            [place, ""].map(|it| format!("{it}/shape/{kind}")).into_iter().find(|it| entry.pointer(it).is_some());
        if let Some(body) = pointer.and_then(|pointer| entry.pointer_mut(&pointer)) {
            edit_members(body, &shape_json(before)[kind], &shape_json(after)[kind]);
        }
    }
    number
}

fn edit_spring(spring: &mut Value, chains: [(&Rig, &Chain); 2]) {
    let [(_, before), (_, after)] = chains;
    let [listed, groups] = chains.map(|(rig, chain)| {
        Vec::from_iter(chain.groups.iter().filter(|&&group| !rig.groups[group].colliders.is_empty()))
    });
    if groups != listed {
        set(spring, "colliderGroups", (!groups.is_empty()).then(|| json!(groups)));
    }
    if after.center != before.center {
        set(spring, "center", after.center.map(Value::from));
    }
    for (before, after) in before.joints.iter().zip(&after.joints) {
        let mut joints = spring["joints"].as_array_mut().into_iter().flatten();
        let Some(joint) = joints.find(|joint| joint["node"].as_f64() == Some(before.node as f64)) else { continue };
        edit_settings(joint, [&before.params, &after.params], "stiffness", |vector| json!(vector));
        if before.limit != after.limit {
            set(&mut joint["extensions"], LIMIT, after.limit.as_ref().map(limit_json));
        }
    }
}

fn set(object: &mut Value, key: &str, value: Option<Value>) {
    match (value, object.as_object_mut()) {
        (None, Some(object)) => drop(object.shift_remove(key)),
        (value, _) => value.into_iter().for_each(|value| object[key] = value),
    }
}
