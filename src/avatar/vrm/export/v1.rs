//! `VRMC_vrm`, `VRMC_springBone` and their companions.

use super::{expressions_json, humanoid_json, tidy, write_nodes};
use crate::avatar::rig::{Chain, Collider, Constraint, ConstraintKind, Joint, Node, OVERRIDDEN, Rig, Shape, Transform};
use crate::avatar::vrm::limits::limit_json;
use crate::avatar::vrm::nodes::{AIM_AXES, ROLL_AXES};
use crate::avatar::vrm::{CONSTRAINT, EXTENDED_COLLIDER, Gltf, LIMIT, SPRINGS, VRM1};
use glam::DVec3;
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub(super) fn write(gltf: &mut Gltf, rig: &mut Rig, with_humanoid: bool) {
    make_tails_nodes(rig);
    write_nodes(gltf, rig);
    if with_humanoid {
        gltf.add("extensionsUsed", json!(VRM1));
        gltf.json["extensions"][VRM1] = json!({
            "specVersion": "1.0",
            "meta": { "name": "springlab rig", "authors": ["springlab export"], "licenseUrl": "https://vrm.dev/licenses/1.0/" },
            "humanoid": humanoid_json(rig),
            "expressions": expressions_json(rig.expressions.iter().map(|name| (name.as_str(), expression(rig, name)))),
        });
    }
    write_springs(gltf, rig);
    for constraint in &rig.constraints {
        gltf.json["nodes"][constraint.node]["extensions"][CONSTRAINT] =
            json!({ "specVersion": "1.0", "constraint": constraint_json(constraint) });
    }
    if !rig.constraints.is_empty() {
        gltf.add("extensionsUsed", json!(CONSTRAINT));
    }
}

/// Adds the tail nodes in the order of their leaves, which is that of a trajectory's tail rows.
fn make_tails_nodes(rig: &mut Rig) {
    let labels = rig.labels();
    let leaf = |chain: &Chain| chain.joints.last().copied().zip(chain.virtual_tail);
    let tails: BTreeMap<usize, DVec3> =
        rig.chains.iter().filter_map(leaf).map(|(joint, tail)| (joint.node, tail)).collect();
    let nodes: BTreeMap<usize, usize> = tails.keys().copied().zip(rig.nodes.len()..).collect();
    for (leaf, tail) in tails {
        rig.nodes.push(Node { name: format!("{}.tail", labels[leaf]), parent: Some(leaf), rest: Transform::at(tail) });
    }
    for chain in &mut rig.chains {
        chain.joints.extend(leaf(chain).map(|(joint, _)| Joint::new(nodes[&joint.node], joint.params)));
        chain.virtual_tail = None;
    }
}

fn write_springs(gltf: &mut Gltf, rig: &Rig) {
    let mut groups = Vec::new();
    let mut numbers = Vec::new();
    for group in &rig.groups {
        numbers.push((!group.colliders.is_empty()).then_some(groups.len()));
        groups
            .extend((!group.colliders.is_empty()).then(|| json!({ "name": group.name, "colliders": group.colliders })));
    }
    let spring = |chain: &Chain| {
        let mut joints: Value = chain.joints.iter().map(joint_json).collect();
        chain.limits().for_each(|(index, limit)| joints[index]["extensions"][LIMIT] = limit_json(&limit));
        let groups: Vec<usize> = chain.groups.iter().filter_map(|&group| numbers[group]).collect();
        tidy(json!({ "name": chain.name, "joints": joints, "colliderGroups": groups, "center": chain.center }))
    };
    let springs: Value = rig.chains.iter().map(spring).collect();
    let colliders: Vec<Value> = rig.colliders.iter().map(collider_json).collect();
    gltf.add("extensionsUsed", json!(SPRINGS));
    if colliders.iter().any(|collider| collider.get("extensions").is_some()) {
        gltf.add("extensionsUsed", json!(EXTENDED_COLLIDER));
    }
    if rig.has_limits() {
        gltf.add("extensionsUsed", json!(LIMIT));
    }
    gltf.json["extensions"][SPRINGS] =
        tidy(json!({ "specVersion": "1.0", "colliders": colliders, "colliderGroups": groups, "springs": springs }));
}

fn joint_json(&Joint { node, params, .. }: &Joint) -> Value {
    json!({
        "node": node,
        "hitRadius": params.radius,
        "stiffness": params.stiffness,
        "gravityPower": params.gravity,
        "gravityDir": params.gravity_direction,
        "dragForce": params.drag,
    })
}

pub fn shape_json(shape: Shape) -> Value {
    let mut body = match shape {
        Shape::Sphere { center, radius, .. } => json!({ "offset": center, "radius": radius }),
        Shape::Capsule { from, to, radius, .. } => json!({ "offset": from, "tail": to, "radius": radius }),
        Shape::Plane { point, normal } => json!({ "offset": point, "normal": normal }),
    };
    if shape.is_inside() {
        body["inside"] = json!(true);
    }
    let kind = shape.kind().name();
    json!({ kind: body })
}

pub fn collider_json(collider: &Collider) -> Value {
    let base = collider.base_shape();
    let mut entry = json!({ "node": collider.node, "shape": shape_json(base), "extras": { "name": collider.name } });
    if base != collider.shape {
        entry["extensions"][EXTENDED_COLLIDER] = json!({ "specVersion": "1.0", "shape": shape_json(collider.shape) });
    } else if let Some(shape) = collider.unversioned {
        entry["extensions"][EXTENDED_COLLIDER] = json!({ "shape": shape_json(shape) });
    }
    entry
}

fn constraint_json(&Constraint { source, kind, weight, .. }: &Constraint) -> Value {
    let name =
        |axes: &[(&'static str, DVec3)], axis: DVec3| axes.iter().find(|known| known.1 == axis).map(|known| known.0);
    match kind {
        ConstraintKind::Rotation => json!({ "rotation": { "source": source, "weight": weight } }),
        ConstraintKind::Roll(axis) => {
            json!({ "roll": { "source": source, "weight": weight, "rollAxis": name(&ROLL_AXES, axis.abs()) } })
        }
        ConstraintKind::Aim(axis) => {
            json!({ "aim": { "source": source, "weight": weight, "aimAxis": name(&AIM_AXES, axis) } })
        }
    }
}

fn expression(rig: &Rig, name: &str) -> Value {
    let Some(rule) = rig.expression_rules.get(name) else { return json!({}) };
    let overrides = OVERRIDDEN.into_iter().zip(rule.overrides).map(|((key, _), how)| (key, json!(how)));
    overrides.chain([("isBinary", rule.binary.into())]).collect()
}
