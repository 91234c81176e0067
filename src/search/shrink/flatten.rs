//! A plan as plain rigs that hold only what their springs use.
//!
//! Clips, constraints and the skeleton between are baked into the motion of the few nodes that carry something.

use crate::avatar::rig::{Node, Rig, Transform, Version};
use crate::base::error::Result;
use crate::sim::plan::{Action, Actor, ChainId, ColliderId, NodeId, NodeMotion, Plan, Poser, Track};
use glam::{DAffine3, DQuat, DVec3};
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

fn flatten_actor(
    actor: &mut Actor,
    colliders: &Renumbering,
    carriers: impl Iterator<Item = usize>,
    times: &[f64],
) -> Result<Renumbering> {
    let old = actor.rig.clone();
    let mut rig = Rig {
        chains: old.chains.iter().filter(|chain| chain.links() > 0).cloned().collect(),
        colliders: colliders.keys().map(|&index| old.colliders[index].clone()).collect(),
        groups: old.groups.clone(),
        ..Rig::default()
    };
    let turning: BTreeSet<usize> =
        rig.chains.iter().flat_map(|chain| &chain.joints[..chain.links()]).map(|joint| joint.node).collect();
    // Any other node is an anchor, which moves the same whatever the springs do.
    let swings = |node: usize| turning.contains(&node) || old.ancestors(node).any(|above| turning.contains(&above));
    let parent = |node: usize| old.nodes[node].parent.filter(|_| swings(node));
    let mut used: Vec<&mut usize> = rig.colliders.iter_mut().map(|collider| &mut collider.node).collect();
    for chain in &mut rig.chains {
        used.extend(chain.joints.iter_mut().map(|joint| &mut joint.node).chain(&mut chain.center));
    }
    let needed = used.iter().map(|node| **node).chain(carriers);
    let numbers = renumbering(needed.flat_map(|node| std::iter::successors(Some(node), |&node| parent(node))));
    used.into_iter().for_each(|node| *node = numbers[node]);
    rig.groups.iter_mut().flat_map(|group| &mut group.colliders).for_each(|collider| *collider = colliders[collider]);

    let lifted: Vec<(usize, bool)> =
        numbers.keys().map(|&node| (node, parent(node) != old.nodes[node].parent)).collect();
    let (rests, motions) = baked(actor, &lifted, times)?;
    let labels = old.labels();
    actor.nodes.clear();
    for ((&node, rest), poses) in numbers.keys().zip(rests).zip(motions) {
        let motion = NodeMotion {
            translation: track(poses.iter().map(|pose| pose.translation), rest.translation),
            rotation: track(poses.iter().map(|pose| pose.rotation), rest.rotation).filter(|_| !turning.contains(&node)),
            scale: track(poses.iter().map(|pose| pose.scale), rest.scale),
        };
        actor.nodes.extend((motion != NodeMotion::default()).then_some((rig.nodes.len(), motion)));
        let clashes = labels[node] == ROOT && (rest != Transform::IDENTITY || swings(node));
        let name = if clashes { format!("{node}:{ROOT}") } else { labels[node].clone() };
        rig.nodes.push(Node { name, parent: parent(node).map(|parent| numbers[&parent]), rest });
    }
    if old.version == Version::Vrm0 && !actor.keep_facing {
        actor.root = actor
            .root
            .map(|root| Transform { rotation: root.rotation * DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0), ..*root });
    }
    (actor.rig, actor.clip, actor.keep_facing) = (rig.into(), None, false);
    actor.expressions.clear();
    Ok(numbers)
}

/// The bind transform of each of `nodes`, and its transform on each frame. One that is lifted has no parent any more.
fn baked(actor: &Actor, nodes: &[(usize, bool)], times: &[f64]) -> Result<(Vec<Transform>, Vec<Vec<Transform>>)> {
    let poser = Poser::new(actor)?;
    let pick = |pose: &[Transform]| -> Vec<Transform> {
        let world = poser.hierarchy.world(&DAffine3::IDENTITY, pose);
        nodes.iter().map(|&(node, lifted)| if lifted { decomposed(&world[node]) } else { pose[node] }).collect()
    };
    let frames = if actor.clip.is_none() && actor.nodes.is_empty() { &times[..1] } else { times };
    let mut motions = vec![Vec::new(); nodes.len()];
    for (frame, &time) in (0..).zip(frames) {
        motions.iter_mut().zip(pick(&poser.pose(frame, time))).for_each(|(motion, pose)| motion.push(pose));
    }
    Ok((pick(&actor.rig.rest_pose()), motions))
}

/// A matrix's parts, without the rounding noise that would make a steady scale look animated.
fn decomposed(matrix: &DAffine3) -> Transform {
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    let rounded = |vector: DVec3| (vector * 1e12).round() / 1e12;
    Transform { translation: rounded(translation), rotation: rotation.normalize(), scale: rounded(scale) }
}

fn track<T: PartialEq + Default>(values: impl Iterator<Item = T>, rest: T) -> Option<Track<T>> {
    Some(values.collect()).filter(|track: &Track<T>| track.values() != [rest])
}
