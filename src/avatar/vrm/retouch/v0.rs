//! Editing VRM 0.x's `secondaryAnimation` in place.

use super::{edit_members, edit_settings, indices, push, settings};
use crate::avatar::rig::{Chain, Rig};
use crate::avatar::vrm::VRM0;
use crate::avatar::vrm::export::v0::{cannot_hold, sphere_json, vector};
use crate::base::error::Result;
use serde_json::{Value, json};

pub(super) fn edit(json: &mut Value, authored: &Rig, wanted: &Rig) -> Result<()> {
    if let Some(chain) = wanted.chains.iter().find(|chain| chain.limits().next().is_some()) {
        return Err(cannot_hold(&chain.name, "it has no joint limits"));
    }
    let Some(animation) = json.pointer_mut(&format!("/extensions/{VRM0}/secondaryAnimation")) else { return Ok(()) };
    let groups = 0..wanted.groups.len();
    let numbers: Vec<Vec<usize>> =
        groups.map(|it| edit_group(animation, authored, wanted, it)).collect::<Result<_>>()?;
    if let Some(Value::Array(groups)) = animation.get_mut("boneGroups") {
        let edited =
            groups.iter().enumerate().flat_map(|(at, group)| bone_groups(group, at, [authored, wanted], &numbers));
        *groups = edited.collect();
    }
    Ok(())
}

/// Gives the numbers of the file's groups, each on one node, that make up the rig's group number `index`.
fn edit_group(animation: &mut Value, authored: &Rig, wanted: &Rig, index: usize) -> Result<Vec<usize>> {
    let members = Vec::from_iter(wanted.groups[index].colliders.iter().map(|&it| &wanted.colliders[it]));
    let Some(before) = authored.groups.get(index) else {
        let runs = members.chunk_by(|a, b| a.node == b.node).map(|run| {
            let spheres = run.iter().map(|it| sphere_json(it)).collect::<Result<Vec<_>>>()?;
            Ok(push(&mut animation["colliderGroups"], json!({ "node": run[0].node, "colliders": spheres })))
        });
        return runs.collect();
    };
    let mut kept = Vec::new();
    for before in before.colliders.iter().map(|&it| &authored.colliders[it]) {
        if let Some(after) = members.iter().find(|it| it.entry == before.entry) {
            let mut sphere = animation["colliderGroups"][index]["colliders"][indices(&before.entry)[1]].clone();
            edit_members(&mut sphere, &sphere_json(before)?, &sphere_json(after)?);
            kept.push(sphere);
        }
    }
    if !before.colliders.is_empty() {
        animation["colliderGroups"][index]["colliders"] = kept.into();
    }
    Ok(vec![index])
}

/// What becomes of bone group number `index`: one for each run of its roots that still have the same settings.
fn bone_groups(group: &Value, index: usize, rigs: [&Rig; 2], numbers: &[Vec<usize>]) -> Vec<Value> {
    let chains = |bone: usize| rigs.map(|rig| rig.chains.iter().find(|chain| indices(&chain.entry) == [index, bone]));
    let bones = group["bones"].as_array().map_or(&[][..], Vec::as_slice);
    let Some(before) = (0..bones.len()).find_map(|bone| chains(bone)[0]) else { return vec![group.clone()] };
    // A root that the loader skipped stays as it is.
    let after = |(at, bone)| Some((bone, if chains(at)[0].is_some() { chains(at)[1]? } else { before }));
    let roots: Vec<(&Value, &Chain)> = bones.iter().enumerate().filter_map(after).collect();
    let key = |it: &Chain| {
        (settings(&it.joints[0].params), it.joints[0].params.gravity_direction, it.center, it.groups.clone())
    };
    let edited = |run: &[(&Value, &Chain)]| {
        let (mut group, after) = (group.clone(), run[0].1);
        group["bones"] = run.iter().map(|&(bone, _)| bone.clone()).collect();
        edit_settings(&mut group, [before, after].map(|it| &it.joints[0].params), "stiffiness", vector);
        if after.center != before.center {
            group["center"] = after.center.map_or(json!(-1), Value::from);
        }
        if after.groups != before.groups {
            group["colliderGroups"] = json!(Vec::from_iter(after.groups.iter().flat_map(|&it| &numbers[it])));
        }
        group
    };
    roots.chunk_by(|a, b| key(a.1) == key(b.1)).map(edited).collect()
}
