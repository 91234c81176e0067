//! The VRM 0.x extension, for the rigs that it can hold.

use super::{children, write_nodes};
use crate::avatar::rig::{Chain, Collider, Rig, Shape, Version};
use crate::avatar::vrm::{EXPRESSION_PRESETS, Gltf, VRM0};
use crate::base::error::{Error, Result};
use glam::DVec3;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

pub(super) fn write(gltf: &mut Gltf, rig: &Rig) -> Result<()> {
    let (labels, children) = (rig.labels(), children(rig));
    if let Some(constraint) = rig.constraints.first() {
        return Err(cannot_hold(&labels[constraint.node], "it has no node constraints"));
    }
    check_chains(rig, &labels, &children)?;
    let (collider_groups, numbers) = collider_groups(rig)?;
    let bones: Value =
        rig.humanoid.iter().map(|(bone, node)| json!({ "bone": bone.old_name(), "node": node })).collect();
    write_nodes(gltf, rig);
    gltf.add("extensionsUsed", json!(VRM0));
    gltf.json["extensions"][VRM0] = json!({
        "specVersion": "0.0",
        "exporterVersion": "springlab",
        "meta": { "title": "springlab rig", "author": "springlab export", "licenseName": "Redistribution_Prohibited" },
        "humanoid": { "humanBones": bones },
        "blendShapeMaster": { "blendShapeGroups": Value::from_iter(rig.expressions.iter().map(|name| expression(rig, name))) },
        "secondaryAnimation": { "boneGroups": bone_groups(rig, &children, &numbers), "colliderGroups": collider_groups },
    });
    Ok(())
}

pub fn cannot_hold(what: &str, why: &str) -> Error {
    Error::input(what, format!("VRM 0.x cannot hold this: {why}"))
}

/// In 0.x everything below a chain's first node swings, with one set of settings, and each joint aims at its child.
fn check_chains(rig: &Rig, labels: &[String], children: &[Vec<usize>]) -> Result<()> {
    let members: BTreeSet<usize> = rig.chains.iter().flat_map(|chain| &chain.joints).map(|joint| joint.node).collect();
    for chain in &rig.chains {
        let refuse = |why: String| Err(cannot_hold(&chain.name, &why));
        if chain.limits().next().is_some() {
            return refuse("it has no joint limits".into());
        }
        for (index, joint) in chain.joints.iter().enumerate() {
            let (label, below) = (&labels[joint.node], &children[joint.node]);
            let is_tail = index == chain.links();
            if !is_tail && joint.params != chain.joints[0].params {
                return refuse(format!("a chain has one set of settings, and those of `{label}` differ"));
            }
            if below.first() != chain.joints.get(index + 1).map(|next| &next.node) {
                return refuse(format!(
                    "a chain runs from child to child down to a leaf, and this does not at `{label}`"
                ));
            }
            if let Some(&stray) = below.iter().find(|child| !members.contains(child)) {
                return refuse(format!("`{}` is below a joint, so it would swing too", labels[stray]));
            }
            if is_tail && rig.colliders.iter().any(|collider| collider.node == joint.node) {
                return refuse(format!("the collider on `{label}` would be taken for its tail"));
            }
        }
    }
    Ok(())
}

/// An entry of a collider group.
pub fn sphere_json(collider: &Collider) -> Result<Value> {
    match collider.shape {
        Shape::Sphere { center, radius, inside: false } => {
            let offset = vector(center * DVec3::new(1.0, 1.0, -1.0));
            Ok(json!({ "offset": offset, "radius": radius, "extras": { "name": collider.name } }))
        }
        Shape::Sphere { inside: true, .. } | Shape::Capsule { .. } | Shape::Plane { .. } => {
            Err(cannot_hold(&collider.name, "its only colliders are spheres that keep joints out"))
        }
    }
}

/// The 0.x groups, each on one node, and which of them make up each of the rig's groups.
fn collider_groups(rig: &Rig) -> Result<(Vec<Value>, Vec<Vec<usize>>)> {
    let (mut groups, mut numbers) = (Vec::new(), Vec::new());
    for group in &rig.groups {
        let first = groups.len();
        for run in group.colliders.chunk_by(|&a, &b| rig.colliders[a].node == rig.colliders[b].node) {
            let spheres = run.iter().map(|&index| sphere_json(&rig.colliders[index])).collect::<Result<Vec<_>>>()?;
            groups.push(json!({ "node": rig.colliders[run[0]].node, "colliders": spheres }));
        }
        numbers.push((first..groups.len()).collect());
    }
    Ok((groups, numbers))
}

/// A bone group for each chain, except the branches that an earlier one brings with the same settings.
fn bone_groups(rig: &Rig, children: &[Vec<usize>], numbers: &[Vec<usize>]) -> Vec<Value> {
    let mut chains: Vec<&Chain> = rig.chains.iter().filter(|chain| chain.links() > 0).collect();
    if rig.version != Version::Vrm0 {
        // Of two entries for a node the later stands, so a branch must follow its trunk.
        chains.sort_by_cached_key(|chain| rig.ancestors(chain.joints[0].node).count());
    }
    let mut implied: BTreeMap<usize, &Chain> = BTreeMap::new();
    let mut groups = Vec::new();
    for chain in chains {
        let (root, params) = (chain.joints[0].node, chain.joints[0].params);
        let alike = |trunk: &Chain| {
            (trunk.joints[0].params, trunk.center, &trunk.groups) == (params, chain.center, &chain.groups)
        };
        if !implied.remove(&root).is_some_and(alike) {
            groups.push(json!({
                "bones": [root],
                "stiffiness": params.stiffness,
                "gravityPower": params.gravity,
                "gravityDir": vector(params.gravity_direction),
                "dragForce": params.drag,
                "hitRadius": params.radius,
                "center": chain.center.map_or(json!(-1), Value::from),
                "colliderGroups": Vec::from_iter(chain.groups.iter().flat_map(|&group| &numbers[group])),
            }));
        }
        implied.extend(
            chain.joints.iter().flat_map(|joint| children[joint.node].iter().skip(1)).map(|&branch| (branch, chain)),
        );
    }
    groups
}

/// 0.x has no overrides, so they are left out.
fn expression(rig: &Rig, name: &str) -> Value {
    let mut group = match EXPRESSION_PRESETS.iter().find(|preset| preset.0 == name) {
        Some(&("surprised", old)) => json!({ "name": old, "presetName": "unknown" }),
        Some((_, old)) => json!({ "name": old, "presetName": old.to_lowercase() }),
        None => json!({ "name": name, "presetName": "unknown" }),
    };
    if rig.expression_rules.get(name).is_some_and(|rule| rule.binary) {
        group["isBinary"] = true.into();
    }
    group
}

pub fn vector(v: DVec3) -> Value {
    json!({ "x": v.x, "y": v.y, "z": v.z })
}
