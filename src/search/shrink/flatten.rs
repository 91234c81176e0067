//! A plan as plain rigs that hold only what their springs use.
//!
//! Clips, constraints and the skeleton between are baked into the motion of the few nodes that carry something.

use crate::avatar::rig::{Node, Rig, Transform};
use crate::base::error::Result;
use crate::sim::plan::{Action, Actor, ChainId, ColliderId, NodeId, NodeMotion, Plan, Poser, Track};
use glam::{DAffine3, DVec3};
use std::collections::{BTreeMap, BTreeSet};

/// The node that `lab.rig` puts above all others.
pub(super) const ROOT: &str = "root";

/// The new index of each thing that is kept.
type Renumbering = BTreeMap<usize, usize>;

fn renumbering(kept: impl IntoIterator<Item = usize>) -> Renumbering {
    BTreeSet::from_iter(kept).into_iter().zip(0..).collect()
}

/// Drops chains with no link, colliders in no group or never switched on, and what only they needed. Labels stay.
pub(super) fn flatten(plan: &mut Plan) -> Result<()> {
    // A flat rig is of no version, so what the model makes of a 0.x file must be in it.
    *plan = plan.as_read()?.into_owned();
    plan.humanoid = false;
    let times = plan.clock.times();
    let (mut nodes, mut chains, mut colliders) = (Vec::new(), Vec::new(), Vec::new());
    for actor in &plan.actors {
        chains.push(renumbering((0..actor.rig.chains.len()).filter(|&chain| actor.rig.chains[chain].links() > 0)));
        colliders.push(renumbering(actor.rig.groups.iter().flat_map(|group| group.colliders.clone())));
    }
    let scene = prune_scene(plan, &chains);
    for (index, actor) in plan.actors.iter_mut().enumerate() {
        let carriers = plan.colliders.iter().filter_map(|collider| collider.node).filter(|id| id.actor == index);
        nodes.push(flatten_actor(actor, &colliders[index], carriers.map(|id| id.node), &times)?);
    }
    for NodeId { actor, node } in plan.colliders.iter_mut().filter_map(|collider| collider.node.as_mut()) {
        *node = nodes[*actor][node];
    }
    let moved = |index: &mut usize, numbers: &Renumbering| numbers.get(index).map(|&new| *index = new).is_some();
    plan.events.retain_mut(|event| match &mut event.action {
        Action::SetJoints { actor, nodes: changed, .. } => {
            let joints = || plan.actors[*actor].rig.chains.iter().flat_map(|chain| &chain.joints);
            changed.retain_mut(|node| moved(node, &nodes[*actor]) && joints().any(|joint| joint.node == *node));
            !changed.is_empty()
        }
        Action::SetCollider { collider: ColliderId::Own { actor, collider }, .. } => {
            moved(collider, &colliders[*actor])
        }
        Action::SetCollider { collider: ColliderId::Scene(collider), .. } => moved(collider, &scene),
        _ => true,
    });
    Ok(())
}

fn prune_scene(plan: &mut Plan, chains: &[Renumbering]) -> Renumbering {
    for hits in plan.colliders.iter_mut().filter_map(|collider| collider.hits.as_mut()) {
        *hits =
            hits.iter().filter_map(|id| Some(ChainId { chain: *chains[id.actor].get(&id.chain)?, ..*id })).collect();
    }
    let acts = |&index: &usize| {
        let (collider, added) =
            (&plan.colliders[index], Action::SetCollider { collider: ColliderId::Scene(index), enabled: true });
        let is_on = collider.enabled || plan.events.iter().any(|event| event.action == added);
        is_on && !collider.hits.as_ref().is_some_and(Vec::is_empty)
    };
    let kept = renumbering((0..plan.colliders.len()).filter(acts));
    plan.colliders = kept.keys().map(|&index| plan.colliders[index].clone()).collect();
    kept
}

/// Which nodes of a rig the springs move.
struct Swinging<'a> {
    rig: &'a Rig,
    /// The joints, whose rotation a spring writes.
    turning: BTreeSet<usize>,
}

impl Swinging<'_> {
    fn has(&self, node: usize) -> bool {
        self.turning.contains(&node) || self.rig.ancestors(node).any(|above| self.turning.contains(&above))
    }

    /// A node's parent once flattened. A node that no spring moves needs none, as its motion is baked.
    fn parent(&self, node: usize) -> Option<usize> {
        self.rig.nodes[node].parent.filter(|_| self.has(node))
    }
}

/// Keeps the nodes of the actor's chains, of `colliders` and of `carriers`, and gives their new numbers.
fn flatten_actor(
    actor: &mut Actor,
    colliders: &Renumbering,
    carriers: impl Iterator<Item = usize>,
    times: &[f64],
) -> Result<Renumbering> {
    let old = actor.rig.clone();
    let mut rig = springs_alone(&old, colliders);
    let joints = rig.chains.iter().flat_map(|chain| chain.turning());
    let swinging = Swinging { rig: &old, turning: joints.map(|joint| joint.node).collect() };

    let mut needed: Vec<usize> = carriers.collect();
    visit_nodes(&mut rig, |node| needed.push(*node));
    let with_parents = |node| std::iter::successors(Some(node), |&node| swinging.parent(node));
    let numbers = renumbering(needed.into_iter().flat_map(with_parents));
    visit_nodes(&mut rig, |node| *node = numbers[node]);

    (rig.nodes, actor.nodes) = baked_nodes(actor, &swinging, &numbers, times)?;
    // The new rig is not a 0.x one, so the root takes over the half turn that made it face +Z.
    if actor.is_turned() {
        actor.root = actor.root.map(|root| root.half_turned());
    }
    (actor.rig, actor.clip, actor.keep_facing) = (rig.into(), None, false);
    actor.expressions.clear();
    Ok(numbers)
}

/// The chains of `rig` that have a link, and its `colliders`. They still refer to the nodes of `rig`.
fn springs_alone(rig: &Rig, colliders: &Renumbering) -> Rig {
    let chains = rig.chains.iter().filter(|chain| chain.links() > 0).cloned().collect();
    let mut groups = rig.groups.clone();
    groups.iter_mut().flat_map(|group| &mut group.colliders).for_each(|collider| *collider = colliders[collider]);
    let colliders = colliders.keys().map(|&index| rig.colliders[index].clone()).collect();
    Rig { chains, colliders, groups, ..Rig::default() }
}

/// Visits each reference that a collider or chain has to a node.
fn visit_nodes(rig: &mut Rig, mut visit: impl FnMut(&mut usize)) {
    rig.colliders.iter_mut().for_each(|collider| visit(&mut collider.node));
    for chain in &mut rig.chains {
        chain.joints.iter_mut().map(|joint| &mut joint.node).chain(&mut chain.center).for_each(&mut visit);
    }
}

/// The `kept` nodes, and the motions that stand for the actor's clip, constraints and other nodes.
fn baked_nodes(
    actor: &Actor,
    swinging: &Swinging,
    kept: &Renumbering,
    times: &[f64],
) -> Result<(Vec<Node>, BTreeMap<usize, NodeMotion>)> {
    let (poser, labels) = (Poser::new(actor)?, actor.rig.labels());
    // A node that has lost its parent takes its transform from the root.
    let transforms = |pose: &[Transform]| -> Vec<Transform> {
        let world = poser.hierarchy.world(&DAffine3::IDENTITY, pose);
        let keeps_parent = |node: usize| swinging.parent(node) == actor.rig.nodes[node].parent;
        kept.keys().map(|&node| if keeps_parent(node) { pose[node] } else { decomposed(&world[node]) }).collect()
    };
    let times = if actor.clip.is_none() && actor.nodes.is_empty() { &times[..1] } else { times };
    let frames: Vec<_> = (0..).zip(times).map(|(frame, &time)| transforms(&poser.pose(frame, time))).collect();
    let (mut nodes, mut motions) = (Vec::new(), BTreeMap::new());
    for ((&old, &new), rest) in kept.iter().zip(transforms(&actor.rig.rest_pose())) {
        let (poses, is_joint) = (frames.iter().map(|frame| frame[new]), swinging.turning.contains(&old));
        let motion = NodeMotion {
            translation: track(poses.clone().map(|pose| pose.translation), rest.translation),
            rotation: track(poses.clone().map(|pose| pose.rotation), rest.rotation).filter(|_| !is_joint),
            scale: track(poses.map(|pose| pose.scale), rest.scale),
        };
        motions.extend((motion != NodeMotion::default()).then_some((new, motion)));
        let clashes = labels[old] == ROOT && (rest != Transform::IDENTITY || swinging.has(old));
        let name = if clashes { format!("{old}:{ROOT}") } else { labels[old].clone() };
        nodes.push(Node { name, parent: swinging.parent(old).map(|parent| kept[&parent]), rest });
    }
    Ok((nodes, motions))
}

/// A matrix's parts, without the rounding noise that would make a steady scale look animated.
fn decomposed(matrix: &DAffine3) -> Transform {
    let Transform { translation, rotation, scale } = Transform::of_matrix(*matrix);
    let rounded = |vector: DVec3| (vector * 1e12).round() / 1e12;
    Transform { translation: rounded(translation), rotation, scale: rounded(scale) }
}

fn track<T: PartialEq + Default>(values: impl Iterator<Item = T>, rest: T) -> Option<Track<T>> {
    Some(values.collect()).filter(|track: &Track<T>| track.values() != [rest])
}
