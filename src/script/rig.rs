//! `lab.rig`: an avatar built from a table.

use super::arg::{Arg, FromArg, Options};
use super::collider::ScriptCollider;
use super::limit::LimitOrNone;
use super::values::{NonNegative, Scale, UnitVector};
use crate::avatar::rig::{Chain, Collider, ColliderGroup, Hierarchy, Joint, JointParams, Limit, Node, Rig, Transform};
use crate::base::error::unknown;
use crate::sim::plan::JointChange;
use glam::{DQuat, DVec3};
use mlua::{Result, Value};
use std::collections::HashMap;

/// The most nodes in a rig that a script builds.
const MAX_NODES: usize = 65_536;
/// The node above all others.
const ROOT: &str = "root";

/// Reads the table given to `lab.rig`.
pub(super) fn build(table: &Arg) -> Result<Rig> {
    let list = |options: &Options, key| options.or::<Vec<Arg>>(key, Vec::new());
    let (nodes, chains, groups) =
        table.options(|keys| Ok((list(keys, "nodes")?, list(keys, "chains")?, list(keys, "groups")?)))?;
    let mut builder = RigBuilder::default();
    builder.add_node(ROOT.into(), None, Transform::IDENTITY, table)?;
    nodes.iter().try_for_each(|node| node.options(|keys| builder.read_node(keys)))?;
    chains.iter().try_for_each(|chain| chain.options(|keys| builder.read_chain(keys)))?;
    groups.iter().try_for_each(|group| group.options(|keys| builder.read_group(keys)))?;
    builder.finish(table)
}

/// Names are looked up last, so that parts may be listed in any order.
#[derive(Default)]
struct RigBuilder {
    rig: Rig,
    nodes: HashMap<String, usize>,
    /// Nodes, with their `parent`.
    parents: Vec<(usize, Arg)>,
    /// Each chain's `center` and `groups`.
    references: Vec<(Arg, Arg)>,
    colliders: Vec<ScriptCollider>,
}

impl RigBuilder {
    fn add_node(&mut self, name: String, parent: Option<usize>, rest: Transform, blamed: &Arg) -> Result<usize> {
        let index = self.rig.nodes.len();
        if index >= MAX_NODES {
            return Err(too_many_nodes(blamed));
        }
        if self.nodes.insert(name.clone(), index).is_some() {
            return Err(blamed.error(format!("the rig already has a node called `{name}`")));
        }
        self.rig.nodes.push(Node { name, parent, rest });
        Ok(index)
    }

    /// Adds a node at `at`, under `parent`.
    fn place(&mut self, name: String, keys: &Options) -> Result<usize> {
        let rest = Transform {
            translation: keys.or("at", DVec3::ZERO)?,
            rotation: keys.or("rotation", DQuat::IDENTITY)?,
            scale: keys.or("scale", Scale(DVec3::ONE))?.0,
        };
        let node = self.add_node(name, None, rest, keys.whole())?;
        self.parents.push((node, keys.arg("parent")));
        Ok(node)
    }

    fn read_node(&mut self, keys: &Options) -> Result<()> {
        self.place(keys.require("name")?, keys).map(drop)
    }

    fn read_chain(&mut self, keys: &Options) -> Result<()> {
        let number = self.rig.chains.len() + 1;
        let name = keys.or("name", format!("chain{number}"))?;
        let nodes = match keys.arg("joints").given() {
            Some(names) => self.listed_joints(names)?,
            None => self.add_joints(&name, keys)?,
        };
        let virtual_tail: Option<DVec3> = keys.get("tail")?;
        let params = joint_params(keys, nodes.len(), nodes.len() - usize::from(virtual_tail.is_none()))?;
        let limits = limits(&keys.arg("limit"), nodes.len() - usize::from(virtual_tail.is_none()))?;
        let mut dropped: Vec<usize> = keys.or("missing", Vec::new())?;
        dropped.sort_unstable();
        if dropped.last().is_some_and(|&place| place > nodes.len()) {
            return Err(keys.arg("missing").error(format!("the chain has only {} joints", nodes.len())));
        }
        self.references.push((keys.arg("center"), keys.arg("groups")));
        self.rig.chains.push(Chain {
            name,
            entry: format!("chains[{number}]"),
            joints: nodes
                .into_iter()
                .zip(params)
                .zip(limits)
                .map(|((node, params), limit)| Joint { node, params, limit })
                .collect(),
            virtual_tail,
            dropped,
            ..Chain::default()
        });
        Ok(())
    }

    /// Makes a chain's own nodes.
    fn add_joints(&mut self, name: &str, keys: &Options) -> Result<Vec<usize>> {
        let offsets = link_offsets(keys)?;
        let mut nodes = vec![self.place(format!("{name}_0"), keys)?];
        for (link, &offset) in offsets.iter().enumerate() {
            nodes.push(self.add_node(
                format!("{name}_{}", link + 1),
                Some(nodes[link]),
                Transform::at(offset),
                keys.whole(),
            )?);
        }
        Ok(nodes)
    }

    /// A chain over nodes that the rig already has.
    fn listed_joints(&self, names: &Arg) -> Result<Vec<usize>> {
        let nodes = names.list()?.iter().filter_map(|name| self.node(name).transpose()).collect::<Result<Vec<_>>>()?;
        if nodes.is_empty() { Err(names.error("the list is empty")) } else { Ok(nodes) }
    }

    fn read_group(&mut self, keys: &Options) -> Result<()> {
        let mut group = ColliderGroup { name: keys.or("name", String::new())?, colliders: Vec::new() };
        for arg in keys.require::<Arg>("colliders")?.one_or_many()? {
            let collider: ScriptCollider = arg.read()?;
            let index = self.colliders.iter().position(|known| known.is(&collider)).unwrap_or(self.colliders.len());
            if index == self.colliders.len() {
                let ((shape, node), name) = (collider.fixed()?, collider.name(index + 1));
                if self.rig.colliders.iter().any(|other| other.name == name) {
                    return Err(arg.error(format!("the rig already has a collider called `{name}`")));
                }
                let entry = format!("groups[{}].colliders[{}]", self.rig.groups.len() + 1, group.colliders.len() + 1);
                self.rig.colliders.push(Collider {
                    name,
                    entry,
                    ..Collider::new(self.node(node)?.unwrap_or(0), shape)
                });
                self.colliders.push(collider);
            }
            group.colliders.push(index);
        }
        self.rig.groups.push(group);
        Ok(())
    }

    fn node(&self, arg: &Arg) -> Result<Option<usize>> {
        let Some(name) = arg.read::<Option<String>>()? else { return Ok(None) };
        let known = self.rig.nodes.iter().map(|node| node.name.as_str());
        self.nodes.get(&name).map(|&node| Some(node)).ok_or_else(|| arg.error(unknown("node", &name, known)))
    }

    fn finish(mut self, table: &Arg) -> Result<Rig> {
        for (node, parent) in &self.parents {
            self.rig.nodes[*node].parent = match parent.value {
                Value::Boolean(false) => None,
                _ => self.node(parent)?.or(Some(0)),
            };
        }
        Hierarchy::new(&self.rig).map_err(|cycle| table.error(cycle))?;
        let is_link = |pair: &[Joint]| self.rig.ancestors(pair[1].node).any(|above| above == pair[0].node);
        if let Some(chain) = self.rig.chains.iter().find(|chain| !chain.joints.windows(2).all(is_link)) {
            return Err(table.error(format!("each of the `joints` of `{}` must be below the one before", chain.name)));
        }
        for (chain, (center, groups)) in self.references.iter().enumerate() {
            self.rig.chains[chain].center = self.node(center)?;
            self.rig.chains[chain].groups = find_groups(&self.rig, groups)?;
        }
        Ok(self.rig)
    }
}

fn too_many_nodes(blamed: &Arg) -> mlua::Error {
    blamed.error(format!("the rig has more than {MAX_NODES} nodes, which is the limit"))
}

/// Groups by name, or by their number counted from 0 as in a file.
pub(super) fn find_groups(rig: &Rig, arg: &Arg) -> Result<Vec<usize>> {
    let names: Vec<_> = rig.groups.iter().map(|group| group.name.as_str()).zip(0..).collect();
    let find = |group: &Arg| match group.value {
        Value::String(_) => group.choice(&names),
        _ => Some(group.read::<usize>()?)
            .filter(|&number| number < names.len())
            .ok_or_else(|| group.error(format!("the rig has {} groups, numbered from 0", names.len()))),
    };
    arg.one_or_many()?.iter().map(find).collect()
}

/// Each link, from one node to the next.
fn link_offsets(keys: &Options) -> Result<Vec<DVec3>> {
    let (links, length, direction) = (keys.get::<usize>("links")?, keys.arg("length"), keys.get("direction")?);
    if let Some(offsets) = keys.get("offsets")? {
        if links.is_some() || length.given().is_some() || direction.is_some() {
            return Err(keys.error("`offsets` takes the place of `links`, `length` and `direction`"));
        }
        return Ok(offsets);
    }
    let links = match length.value.as_table() {
        Some(lengths) => links.unwrap_or(lengths.raw_len()),
        None => keys.require("links")?,
    };
    if links > MAX_NODES {
        return Err(too_many_nodes(keys.whole()));
    }
    let UnitVector(direction) = direction.unwrap_or(UnitVector(DVec3::NEG_Y));
    let lengths: Vec<NonNegative> = each(&keys.require("length")?, links, links)?;
    Ok(lengths.into_iter().map(|NonNegative(length)| direction * length).collect())
}

/// One value for all `count` items, or a list with one for each. The items after the first `needed` take the last.
fn each<T: FromArg + Clone>(arg: &Arg, count: usize, needed: usize) -> Result<Vec<T>> {
    let mut values = if arg.value.is_table() { arg.read()? } else { vec![arg.read::<T>()?; count] };
    if !(needed..=count).contains(&values.len()) {
        return Err(arg.expected(&format!("one number, or a list of {needed}")));
    }
    if let Some(last) = values.last().cloned() {
        values.resize(count, last);
    }
    Ok(values)
}

fn joint_params(keys: &Options, joints: usize, links: usize) -> Result<Vec<JointParams>> {
    let mut params = vec![JointParams::default(); joints];
    type Field = fn(&mut JointParams) -> &mut f64;
    let fields: [(_, Field); 4] = [
        ("stiffness", |params| &mut params.stiffness),
        ("drag", |params| &mut params.drag),
        ("gravity", |params| &mut params.gravity),
        ("radius", |params| &mut params.radius),
    ];
    for (key, field) in fields {
        let Some(arg) = keys.get::<Arg>(key)? else { continue };
        params.iter_mut().zip(each(&arg, joints, links)?).for_each(|(params, value)| *field(params) = value);
    }
    if let Some(arg) = keys.get::<Arg>("gravity_direction")? {
        let is_list = arg.value.as_table().is_some_and(|table| matches!(table.raw_get(1), Ok(Value::Table(_))));
        let directions = if is_list { each(&arg, joints, links)? } else { vec![arg.read()?; joints] };
        params.iter_mut().zip(directions).for_each(|(params, direction)| params.gravity_direction = direction);
    }
    Ok(params)
}

/// One limit for all `links`, or a list with one for each. Joints after them have none.
fn limits(arg: &Arg, links: usize) -> Result<impl Iterator<Item = Option<Limit>> + use<>> {
    let limits: Vec<LimitOrNone> = match &arg.value {
        Value::Nil => Vec::new(),
        Value::Table(list) if list.raw_len() == links => arg.read()?,
        Value::Table(list) if list.raw_len() > 0 => {
            return Err(arg.expected(&format!("one limit, or a list of {links}")));
        }
        _ => vec![arg.read()?; links],
    };
    Ok(limits.into_iter().map(|limit| limit.0).chain(std::iter::repeat(None)))
}

/// The keys that change a joint's settings.
pub(super) const JOINT_KEYS: [&str; 5] = ["stiffness", "drag", "gravity", "gravity_direction", "radius"];

/// Reads those keys, each from what `value` gives for it.
pub(super) fn joint_change(value: impl Fn(&'static str) -> Result<Arg>) -> Result<JointChange> {
    let [stiffness, drag, gravity, gravity_direction, radius] = JOINT_KEYS.map(value);
    Ok(JointChange {
        stiffness: stiffness?.read()?,
        drag: drag?.read()?,
        gravity: gravity?.read()?,
        gravity_direction: gravity_direction?.read()?,
        radius: radius?.read()?,
    })
}

/// Refuses a table of joint settings that has an unknown key or, if `idle`, none that is known.
pub(super) fn require_a_change(keys: &Options, idle: bool) -> Result<()> {
    keys.refuse_unknown_keys()?;
    if idle { Err(keys.error("it changes no setting")) } else { Ok(()) }
}
