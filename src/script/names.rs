//! From the names and patterns in a script to the nodes and chains that they mean.

use super::arg::Arg;
use crate::avatar::rig::{Chain, HumanBone, Rig};
use crate::base::error::{nearest, unknown};
use crate::sim::plan::{ChainId, NodeId, Plan};
use mlua::Result;
use regex::Regex;
use std::collections::BTreeSet;

/// The node with the label `name`, or else the humanoid bone `human:<name>` or `<name>`. Errors are blamed on `arg`.
pub(super) fn find_node(rig: &Rig, name: &str, arg: &Arg) -> Result<usize> {
    let labels = rig.labels();
    let human = || rig.humanoid.get(&HumanBone::from_name(name.strip_prefix("human:").unwrap_or(name))?).copied();
    labels.iter().position(|label| label == name).or_else(human).ok_or_else(|| {
        let humans: Vec<String> = rig.humanoid.keys().map(|bone| format!("human:{}", bone.name())).collect();
        arg.error(unknown("node", name, labels.iter().chain(&humans).map(String::as_str)))
    })
}

/// The actor that `arg` names.
pub(super) fn find_actor(plan: &Plan, arg: &Arg) -> Result<usize> {
    arg.choice(&plan.actors.iter().map(|actor| actor.name.as_str()).zip(0..).collect::<Vec<_>>())
}

/// As [`find_node`], after `<avatar>/` if the plan has several.
pub(super) fn find_plan_node(plan: &Plan, arg: &Arg) -> Result<NodeId> {
    let name: String = arg.read()?;
    let within = |actor| Some((actor, name.strip_prefix(&plan.qualified(actor, ""))?));
    let Some((actor, name)) = (0..plan.actors.len()).find_map(within) else {
        return Err(arg.error(format!("with several avatars, say whose node it is: `{}`", plan.qualified(0, &name))));
    };
    Ok(NodeId { actor, node: find_node(&plan.actors[actor].rig, name, arg)? })
}

/// The candidates that a pattern, or any in a list, matches by one of their names. Each pattern must match some.
pub(super) fn matching<T: Copy + Ord>(arg: &Arg, what: &str, candidates: &[(T, String)]) -> Result<Vec<T>> {
    let mut found = BTreeSet::new();
    for pattern in arg.one_or_many()? {
        let regex: Regex = pattern.read()?;
        let mut matches = candidates.iter().filter(|(_, name)| regex.is_match(name)).peekable();
        if matches.peek().is_none() {
            let hint = nearest(regex.as_str(), candidates.iter().map(|(_, name)| name.as_str()));
            let hint = hint.map(|name| format!("; the nearest is `{name}`")).unwrap_or_default();
            return Err(pattern.error(format!("`{regex}` matches no {what}{hint}")));
        }
        found.extend(matches.map(|&(candidate, _)| candidate));
    }
    Ok(found.into_iter().collect())
}

/// The names by which a chain is selected: its own, and its joints' labels.
pub(super) fn chain_names<'a>(chain: &'a Chain, labels: &'a [String]) -> impl Iterator<Item = &'a String> {
    std::iter::once(&chain.name).chain(chain.joints.iter().map(|joint| &labels[joint.node]))
}

/// The plan's chains that `arg` selects.
pub(super) fn chains_matching(plan: &Plan, arg: &Arg) -> Result<Vec<ChainId>> {
    let mut candidates = Vec::new();
    for (actor, rig) in plan.actors.iter().map(|actor| &actor.rig).enumerate() {
        let labels = rig.labels();
        for (chain, names) in rig.chains.iter().map(|chain| chain_names(chain, &labels)).enumerate() {
            candidates.extend(names.map(|name| (ChainId { actor, chain }, plan.qualified(actor, name))));
        }
    }
    matching(arg, "chain", &candidates)
}

/// Each joint's node and label.
pub(super) fn joint_labels(rig: &Rig) -> Vec<(usize, String)> {
    let labels = rig.labels();
    rig.chains.iter().flat_map(|chain| &chain.joints).map(|joint| (joint.node, labels[joint.node].clone())).collect()
}

/// As [`matching`], but everything if `arg` is `nil`.
pub(super) fn selected<T: Copy + Ord>(arg: &Arg, what: &str, candidates: &[(T, String)]) -> Result<Vec<T>> {
    if arg.value.is_nil() {
        return Ok(candidates.iter().map(|&(candidate, _)| candidate).collect::<BTreeSet<_>>().into_iter().collect());
    }
    let found = matching(arg, what, candidates)?;
    if found.is_empty() { Err(arg.error("the list is empty, so it selects nothing")) } else { Ok(found) }
}
