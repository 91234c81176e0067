//! A rig as `lab.rig` or, if it is still as it was loaded, as its document.

use super::lua::Lua;
use super::values::ValueWriter;
use crate::avatar::rig::{Chain, ColliderGroup, JointParams, Limit, Node, Rig};
use crate::search::shrink::flatten::ROOT;
use serde_json::Value;

pub(super) fn rig(values: &ValueWriter, rig: &Rig) -> Lua {
    if let Some(source) = &rig.source.0 {
        return document(source.json.clone());
    }
    let nodes = rig.nodes.iter().enumerate().filter(|(_, node)| node.name != ROOT);
    Lua::fields([
        ("nodes", Lua::list(nodes.map(|(index, it)| node(values, rig, index, it))).unless_empty()),
        ("chains", Some(Lua::list(rig.chains.iter().map(|it| chain(values, rig, it))))),
        ("groups", Lua::list((0..rig.groups.len()).map(|index| group(values, rig, index))).unless_empty()),
    ])
    .passed_to("lab.rig")
}

/// `json` without its meshes, with a line for each node and each extension.
fn document(mut json: Value) -> Lua {
    let nodes = json["nodes"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut);
    nodes.for_each(|node| node.retain(|key, _| key != "mesh" && key != "skin"));
    let member = |key: &str| {
        let lines: Vec<String> = match &json[key] {
            Value::Array(items) if key == "nodes" => items.iter().map(Value::to_string).collect(),
            Value::Object(all) if key == "extensions" => {
                all.iter().map(|(name, it)| format!("{name:?}: {it}")).collect()
            }
            other => return format!("{key:?}: {other}"),
        };
        let [open, close] = if key == "nodes" { ['[', ']'] } else { ['{', '}'] };
        format!("{key:?}: {open}\n      {}{close}", lines.join(",\n      "))
    };
    let members = ["asset", "scene", "scenes", "nodes", "extensionsUsed", "extensions"].map(member);
    Lua::code(format!("lab.avatar {{ document = [==[{{\n    {}\n  }}]==] }}", members.join(",\n    ")))
}

fn name(rig: &Rig, node: usize) -> Lua {
    Lua::text(&rig.nodes[node].name)
}

fn node(values: &ValueWriter, rig: &Rig, index: usize, Node { parent, rest, .. }: &Node) -> Lua {
    // Models differ on a joint with no parent, so it must not be given the rig's root for one.
    let parentless = rig.chains.iter().any(|chain| chain.joints[0].node == index).then(|| Lua::code(false));
    Lua::fields([
        ("name", Some(name(rig, index))),
        ("parent", parent.map_or(parentless, |parent| (rig.nodes[parent].name != ROOT).then(|| name(rig, parent)))),
        ("at", values.unless(&rest.translation.to_array(), &[0.0; 3])),
        ("rotation", values.unless(&rest.rotation.to_array(), &[0.0, 0.0, 0.0, 1.0])),
        ("scale", values.unless(&rest.scale.to_array(), &[1.0; 3])),
    ])
}

fn chain(values: &ValueWriter, rig: &Rig, chain: &Chain) -> Lua {
    let default = JointParams::default();
    let setting = |of: fn(&JointParams) -> f64| {
        let each: Vec<Lua> = chain.joints.iter().map(|joint| values.number(of(&joint.params))).collect();
        let written = if each.iter().all(|value| *value == each[0]) { each[0].clone() } else { Lua::list(each) };
        Some(written).filter(|written| *written != values.number(of(&default)))
    };
    let direction = |params: &JointParams| params.gravity_direction.to_array();
    let directions: Vec<[f64; 3]> = chain.joints.iter().map(|joint| direction(&joint.params)).collect();
    let gravity_direction = match directions.iter().all(|each| *each == directions[0]) {
        true => values.unless(&directions[0], &direction(&default)),
        false => Some(Lua::list(directions.iter().map(|each| values.parts(each)))),
    };
    let limits: Vec<Lua> = chain.turning().iter().map(|joint| limit(values, joint.limit)).collect();
    let limits = if limits.iter().all(|each| *each == limits[0]) { limits[0].clone() } else { Lua::list(limits) };
    Lua::fields([
        ("name", Some(Lua::text(&chain.name))),
        ("joints", Some(Lua::list(chain.joints.iter().map(|joint| name(rig, joint.node))))),
        ("tail", chain.virtual_tail.map(|tail| values.parts(&tail.to_array()))),
        ("stiffness", setting(|params| params.stiffness)),
        ("drag", setting(|params| params.drag)),
        ("gravity", setting(|params| params.gravity)),
        ("gravity_direction", gravity_direction),
        ("radius", setting(|params| params.radius)),
        ("limit", chain.limits().next().map(|_| limits)),
        ("center", chain.center.map(|center| name(rig, center))),
        ("groups", Lua::list(chain.groups.iter().map(Lua::code)).unless_empty()),
        ("missing", Lua::list(chain.dropped.iter().map(Lua::code)).unless_empty()),
    ])
}

fn limit(values: &ValueWriter, limit: Option<Limit>) -> Lua {
    let Some(Limit { range, rotation }) = limit else { return Lua::code(false) };
    let angles = range.degrees().into_iter().map(|(key, degrees)| (key, Some(values.number(degrees))));
    Lua::fields(angles.chain([("rotation", values.unless(&rotation.to_array(), &[0.0, 0.0, 0.0, 1.0]))]))
}

fn group(values: &ValueWriter, rig: &Rig, index: usize) -> Lua {
    let ColliderGroup { colliders, .. } = &rig.groups[index];
    let collider = |(place, &number): (usize, &usize)| {
        let collider = &rig.colliders[number];
        // Names are unique, so a collider that is listed again is written as a copy.
        let earlier = rig.groups[..index].iter().flat_map(|group| &group.colliders).chain(&colliders[..place]);
        let copy = "'".repeat(earlier.filter(|&&other| other == number).count());
        let node = (rig.nodes[collider.node].name != ROOT).then(|| name(rig, collider.node));
        values.collider(&(collider.name.clone() + &copy), &[collider.shape], vec![("node", node)])
    };
    Lua::fields([("colliders", Some(Lua::list(colliders.iter().enumerate().map(collider))))])
}
