//! How each model reads the chains: its links, and the colliders that each one meets.

use super::scene::{Assembly, SceneChain};
use crate::avatar::rig::Limit;
use crate::base::fault::{Fault, Faults};
use crate::sim::plan::{ColliderId, Kernel};
use std::collections::BTreeMap;

/// A joint that turns `node` toward `tail`. Under `particle` it is the particle at `tail`.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub node: usize,
    pub tail: usize,
    /// The chain entry whose settings, colliders and center it uses.
    pub entry: usize,
}

impl Link {
    /// Whether it is a root particle, which no node aims at.
    pub fn is_root(&self) -> bool {
        self.node == self.tail
    }

    /// Its limit, if the model obeys it.
    pub fn limit(&self, scene: &Assembly) -> Option<Limit> {
        scene.entries[self.entry].limit.filter(|_| scene.plan.settings.obeys_limits())
    }
}

/// The links in load order. Under `particle` each chain starts with its root, and they lie end to end.
pub fn links(scene: &Assembly) -> Vec<Link> {
    let heads = scene.chains.iter().flat_map(|chain| chain.entries.start..chain.entries.end - 1);
    let listed =
        heads.map(|entry| Link { node: scene.entries[entry].node, tail: scene.entries[entry + 1].node, entry });
    if !scene.traits.root_particles {
        return listed.collect();
    }
    // A node has one particle, so of several entries the last stands.
    let entry_of: BTreeMap<usize, usize> =
        scene.entries.iter().enumerate().map(|(at, entry)| (entry.node, at)).collect();
    let last_tail: BTreeMap<usize, usize> = listed.map(|link| (link.node, link.tail)).collect();
    let head_of: BTreeMap<usize, usize> = last_tail.iter().map(|(&node, &tail)| (tail, node)).collect();
    let mut tail_of: BTreeMap<usize, usize> = head_of.iter().map(|(&tail, &node)| (node, tail)).collect();
    let mut links = Vec::new();
    for root in scene.entries.iter().map(|entry| entry.node).filter(|node| !head_of.contains_key(node)) {
        if tail_of.contains_key(&root) {
            links.push(Link { node: root, tail: root, entry: entry_of[&root] });
        }
        let mut node = root;
        while let Some(tail) = tail_of.remove(&node) {
            links.push(Link { node, tail, entry: entry_of[&tail] });
            node = tail;
        }
    }
    links
}

/// The colliders that act on `chain`, in the order in which it meets them. Lists, not masks, so any number of groups.
pub fn colliders_of(scene: &Assembly, chain: &SceneChain, faults: &Faults) -> Vec<usize> {
    let (plan, actor) = (scene.plan, chain.id.actor);
    let groups = &plan.actors[actor].rig.groups;
    let selected = chain.chain.groups.iter().flat_map(|&listed| -> Vec<usize> {
        match listed {
            _ if faults.has(Fault::ColliderGroupWraps) => (listed % 32..groups.len()).step_by(32).collect(),
            31 if faults.has(Fault::ColliderGroupClamped) => (31..groups.len()).collect(),
            32.. if faults.has(Fault::ColliderGroupClamped) => Vec::new(),
            _ => vec![listed],
        }
    });
    let own = selected.flat_map(|group| &groups[group].colliders).map(|&collider| ColliderId::Own { actor, collider });
    let others = plan.actors[actor].collides_with.iter().flat_map(|&actor| {
        (0..plan.actors[actor].rig.colliders.len()).map(move |collider| ColliderId::Own { actor, collider })
    });
    let hitting = |index: &usize| plan.colliders[*index].hits.as_ref().is_none_or(|hits| hits.contains(&chain.id));
    let added = (0..plan.colliders.len()).filter(hitting).map(ColliderId::Scene);
    let mut list: Vec<usize> = own.chain(others).chain(added).map(|id| scene.collider(id)).collect();
    match scene.traits.kernel {
        Kernel::Vrm => {}
        Kernel::Particle => {
            list.sort_by_key(|&collider| (scene.colliders[collider].shape.at(0).kind(), collider));
            list.dedup();
        }
    }
    list
}
