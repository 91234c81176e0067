//! What a script can read of an avatar: the values as they were loaded.

use super::arg::Arg;
use super::avatar::Avatar;
use super::json::to_lua;
use super::limit::limit_table;
use super::names::find_node;
use super::object::{field, method};
use super::vector::{shape, transform, vector};
use crate::avatar::rig::{Chain, Hierarchy, Joint, Rig, Version};
use crate::sim::plan::Actor;
use mlua::{IntoLua, Lua, Result, Table, Value};

pub(super) fn register(lua: &Lua) -> Result<()> {
    loaded(lua, "version", |_, rig, _| {
        Ok(match rig.version {
            Version::Vrm0 => "0.x",
            Version::Vrm1 => "1.0",
            Version::Bare => "bare",
        })
    })?;
    loaded(lua, "warnings", |_, rig, _| Ok(rig.warnings.iter().map(ToString::to_string).collect::<Vec<_>>()))?;
    loaded(lua, "expressions", |_, rig, _| Ok(rig.expressions.clone()))?;
    loaded(lua, "humanoid", |lua, rig, labels| {
        lua.create_table_from(rig.humanoid.iter().map(|(bone, &node)| (bone.name(), labels[node].as_str())))
    })?;
    loaded(lua, "nodes", nodes)?;
    loaded(lua, "chains", |lua, rig, labels| {
        rig.chains.iter().map(|each| chain(lua, each, labels)).collect::<Result<Vec<_>>>()
    })?;
    loaded(lua, "colliders", colliders)?;
    loaded(lua, "groups", groups)?;

    method(lua, "position", |lua, avatar: &Avatar, name: Value| {
        let (rig, name) = (avatar.as_loaded(lua)?, Arg::new(lua, "position", name));
        let node = find_node(&rig, &name.read::<String>()?, &name)?;
        let world = Hierarchy::new(&rig)?.world(&Actor::new(rig.clone()).facing(), &rig.rest_pose());
        vector(lua, world[node].translation)
    })?;
    method(lua, "document", |lua, avatar: &Avatar, version: Value| {
        super::budget::charge(lua, 500 * avatar.as_loaded(lua)?.nodes.len() as u64)?;
        to_lua(lua, &avatar.document(lua, Arg::new(lua, "document", version).read()?)?.json)
    })
}

/// Adds a field that is made from the rig and its labels.
fn loaded<R: IntoLua + 'static>(
    lua: &Lua,
    name: &'static str,
    get: fn(&Lua, &Rig, &[String]) -> Result<R>,
) -> Result<()> {
    field(lua, name, move |lua, avatar: &Avatar| {
        let rig = avatar.as_loaded(lua)?;
        super::budget::charge(lua, 100 * rig.nodes.len() as u64)?;
        get(lua, &rig, &rig.labels())
    })
}

fn nodes(lua: &Lua, rig: &Rig, labels: &[String]) -> Result<Vec<Table>> {
    let node = |(node, label): (&crate::avatar::rig::Node, &String)| {
        let table = transform(lua, &node.rest)?;
        table.raw_set("name", label.as_str())?;
        table.raw_set("parent", node.parent.map(|parent| labels[parent].as_str()))?;
        Ok(table)
    };
    rig.nodes.iter().zip(labels).map(node).collect()
}

fn chain(lua: &Lua, chain: &Chain, labels: &[String]) -> Result<Table> {
    let joint = |Joint { node, params, limit }: &Joint| {
        let table = lua.create_table_from([
            ("stiffness", params.stiffness),
            ("drag", params.drag),
            ("gravity", params.gravity),
            ("radius", params.radius),
        ])?;
        table.raw_set("node", labels[*node].as_str())?;
        table.raw_set("limit", limit.map(|limit| limit_table(lua, &limit)).transpose()?)?;
        table.raw_set("gravity_direction", vector(lua, params.gravity_direction)?)?;
        Ok(table)
    };
    let table = lua.create_table_from([("name", chain.name.as_str()), ("entry", chain.entry.as_str())])?;
    table.raw_set("joints", chain.joints.iter().map(joint).collect::<Result<Vec<_>>>()?)?;
    table.raw_set("center", chain.center.map(|center| labels[center].as_str()))?;
    table.raw_set("groups", chain.groups.as_slice())?;
    table.raw_set("tail", chain.virtual_tail.map(|tail| vector(lua, tail)).transpose()?)?;
    Ok(table)
}

fn colliders(lua: &Lua, rig: &Rig, labels: &[String]) -> Result<Vec<Table>> {
    let collider = |collider: &crate::avatar::rig::Collider| {
        let table = shape(lua, &collider.shape)?;
        table.raw_set("name", collider.name.as_str())?;
        table.raw_set("entry", collider.entry.as_str())?;
        table.raw_set("node", labels[collider.node].as_str())?;
        Ok(table)
    };
    rig.colliders.iter().map(collider).collect()
}

fn groups(lua: &Lua, rig: &Rig, _: &[String]) -> Result<Vec<Table>> {
    let group = |group: &crate::avatar::rig::ColliderGroup| {
        let table = lua.create_table_from([("name", group.name.as_str())])?;
        let names = group.colliders.iter().map(|&collider| rig.colliders[collider].name.as_str());
        table.raw_set("colliders", names.collect::<Vec<_>>())?;
        Ok(table)
    };
    rig.groups.iter().map(group).collect()
}
