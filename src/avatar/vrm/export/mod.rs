//! Writing a rig as VRM 1.0, VRM 0.x or bare springs.

mod figure;
mod skin;
pub(super) mod v0;
pub(super) mod v1;

pub use skin::{CarriedPoint, SkinPatch};

use super::t_pose::{add_bones, required_bones, t_pose};
use super::{Gltf, LoadOptions, from_gltf};
use crate::avatar::mesh::STAND_IN;
use crate::avatar::rig::HALF_TURN;
use crate::avatar::rig::{ConstraintKind, HumanBone, Rig, Shape, Version};
use crate::base::error::Result;
use glam::{DAffine3, DQuat, DVec3};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// `rig` as a document in the format `version`, with a plain figure for a mesh.
///
/// Nodes keep their indices and names. A rig is turned round when it enters or leaves 0.x, an implied tail becomes a
/// node named `<label>.tail`, and required humanoid bones that it lacks are added. What 0.x cannot hold is an error.
pub fn export(rig: &Rig, version: Version) -> Result<Gltf> {
    export_with(rig, version, STAND_IN, |exported, world| figure::patches(exported, world, rig.nodes.len()))
}

/// As [`export`], with a mesh called `name`, which `patches` makes from the exported rig and its world matrices.
pub fn export_with(
    rig: &Rig,
    version: Version,
    name: &str,
    patches: impl FnOnce(&Rig, &[DAffine3]) -> Vec<SkinPatch>,
) -> Result<Gltf> {
    let mut rig = rig.clone();
    let was_v0 = rig.version == Version::Vrm0;
    if version != Version::Bare {
        let also_in_v0 = [HumanBone::Chest, HumanBone::Neck].into_iter().filter(|_| version == Version::Vrm0);
        let bones: BTreeSet<HumanBone> = required_bones().chain(also_in_v0).collect();
        add_bones(&mut rig, bones, "stand_in_", |bone| t_pose(bone) * if was_v0 { HALF_TURN } else { DVec3::ONE });
    }
    if was_v0 != (version == Version::Vrm0) {
        turn_round(&mut rig);
    }
    let mut gltf = Gltf::empty();
    match version {
        Version::Vrm0 => v0::write(&mut gltf, &rig)?,
        _ => v1::write(&mut gltf, &mut rig, version == Version::Vrm1),
    }
    let world = rig.rest_world()?;
    skin::write(&mut gltf, name, &patches(&rig, &world), &world);
    Ok(gltf)
}

/// A copy of `rig` in another format: exported, then read back with `options`.
pub fn convert(rig: &Rig, version: Version, options: &LoadOptions) -> Result<Rig> {
    from_gltf(&export(rig, version)?, options)
}

/// A half turn about Y of every node's frame. Gravity is given in the world, so it stays.
fn turn_round(rig: &mut Rig) {
    for chain in &mut rig.chains {
        for (index, limit) in Vec::from_iter(chain.limits()) {
            let half_turn = DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0);
            chain.joints[index].limit =
                Some(limit.turned(chain.bone(&rig.nodes, index).normalize_or(DVec3::Y), half_turn));
        }
    }
    for node in &mut rig.nodes {
        let q = node.rest.rotation;
        node.rest.translation *= HALF_TURN;
        node.rest.rotation = DQuat::from_xyzw(-q.x, q.y, -q.z, q.w);
    }
    for collider in &mut rig.colliders {
        let turned = |shape: Shape| shape.placed(&DAffine3::from_scale(HALF_TURN), 1.0);
        collider.shapes_mut().for_each(|shape| *shape = turned(*shape));
        collider.base = collider.base.map(turned);
    }
    for tail in rig.chains.iter_mut().filter_map(|chain| chain.virtual_tail.as_mut()) {
        *tail *= HALF_TURN;
    }
    for constraint in &mut rig.constraints {
        if let ConstraintKind::Aim(axis) = &mut constraint.kind {
            *axis *= HALF_TURN;
        }
    }
}

/// Each node's children, with the next joint of a chain first, as 0.x needs.
fn children(rig: &Rig) -> Vec<Vec<usize>> {
    let following: BTreeSet<usize> =
        rig.chains.iter().flat_map(|chain| chain.joints.iter().skip(1)).map(|joint| joint.node).collect();
    let mut nodes: Vec<usize> = (0..rig.nodes.len()).collect();
    nodes.sort_by_key(|node| !following.contains(node));
    let mut children = vec![Vec::new(); nodes.len()];
    for node in nodes {
        if let Some(parent) = rig.nodes[node].parent {
            children[parent].push(node);
        }
    }
    children
}

/// Writes the nodes of `rig`, and a scene of the top-level ones, into an empty document.
pub fn write_nodes(gltf: &mut Gltf, rig: &Rig) {
    for (node, children) in rig.nodes.iter().zip(children(rig)) {
        let rest = node.rest;
        let mut entry = json!({ "name": node.name, "translation": rest.translation, "children": children });
        if rest.rotation != DQuat::IDENTITY {
            entry["rotation"] = json!(rest.rotation);
        }
        if rest.scale != DVec3::ONE {
            entry["scale"] = json!(rest.scale);
        }
        gltf.add("nodes", tidy(entry));
    }
    let top: Vec<usize> = (0..rig.nodes.len()).filter(|&node| rig.nodes[node].parent.is_none()).collect();
    gltf.json["scene"] = json!(gltf.add("scenes", json!({ "nodes": top })));
}

/// The VRM 1.0 `humanoid` object of `rig`.
pub fn humanoid_json(rig: &Rig) -> Value {
    let bones: Value = rig.humanoid.iter().map(|(bone, node)| (bone.name(), json!({ "node": node }))).collect();
    json!({ "humanBones": bones })
}

/// The VRM 1.0 `expressions` object that has these entries, each among the presets or the custom ones.
pub fn expressions_json<'a>(entries: impl Iterator<Item = (&'a str, Value)>) -> Value {
    let (preset, custom): (Vec<_>, Vec<_>) =
        entries.partition(|(name, _)| super::EXPRESSION_PRESETS.iter().any(|preset| preset.0 == *name));
    json!({ "preset": Value::from_iter(preset), "custom": Value::from_iter(custom) })
}

/// `object` without its empty lists and nulls, which the glTF schemas forbid.
fn tidy(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
    }
    object
}
