//! The ways to make a flattened plan smaller. What a cut leaves unused, flattening removes.

use super::case::Case;
use crate::avatar::rig::{Chain, Rig, Transform};
use crate::base::error::Result;
use crate::sim::plan::{Action, Actor, ColliderId, Plan, Poser, Track, Velocity};
use glam::{DAffine3, DQuat, DVec3};
use std::sync::Arc;

/// Something in a plan. Its name finds it in a compared run whose rig is listed differently.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Part {
    actor: usize,
    index: usize,
    name: String,
}

/// One kind of cut.
pub(super) struct Cut {
    list: fn(&Plan) -> Vec<Part>,
    /// Does nothing to a plan that lacks the part.
    pub apply: fn(&mut Plan, &Part),
}

impl Cut {
    /// Its parts in the judged run, then those that only the other has.
    pub fn parts(&self, case: &Case) -> Vec<Part> {
        let mut parts = (self.list)(&case.runs[0].plan);
        let others: Vec<Part> = case.runs[1..]
            .iter()
            .flat_map(|take| (self.list)(&take.plan))
            .filter(|part| !parts.contains(part))
            .collect();
        parts.extend(others);
        parts
    }
}

/// The cuts that remove most come first.
pub(super) const ALL: &[Cut] = &[
    Cut { list: chains, apply: |plan, part| edit_chain(plan, part, |chain| chain.joints.clear()) },
    Cut { list: colliders, apply: drop_collider },
    Cut { list: scene_colliders, apply: drop_scene_collider },
    Cut { list: |plan| numbered(plan.events.len()), apply: |plan, part| remove(&mut plan.events, part.index) },
    Cut { list: chains, apply: |plan, part| edit_chain(plan, part, drop_last_link) },
    Cut { list: chains, apply: |plan, part| edit_chain(plan, part, drop_first_link) },
    Cut { list: chains, apply: |plan, part| edit_chain(plan, part, even_out_settings) },
    Cut {
        list: chains,
        apply: |plan, part| edit_chain(plan, part, |chain| chain.joints.iter_mut().for_each(|it| it.limit = None)),
    },
    Cut { list: groups, apply: drop_group },
    Cut { list: actors, apply: drop_actor },
    Cut { list: chains, apply: |plan, part| edit_chain(plan, part, |chain| chain.center = None) },
    Cut { list: chains, apply: |plan, part| edit_chain(plan, part, |chain| chain.dropped.clear()) },
    Cut { list: colliders, apply: |plan, part| drop(rehang_collider(plan, part)) },
    Cut { list: actors, apply: |plan, part| edit_actor(plan, part, |actor| actor.velocity = Velocity::Unset) },
    Cut { list: actors, apply: |plan, part| edit_actor(plan, part, |actor| actor.force = None) },
    Cut { list: actors, apply: |plan, part| edit_root(plan, part, |root, first| root.translation = first.translation) },
    Cut { list: actors, apply: |plan, part| edit_root(plan, part, |root, first| root.rotation = first.rotation) },
    Cut { list: actors, apply: |plan, part| edit_root(plan, part, |root, first| root.scale = first.scale) },
    Cut {
        list: actors,
        apply: |plan, part| edit_root(plan, part, |root, first| root.translation -= first.translation),
    },
    Cut { list: actors, apply: |plan, part| edit_root(plan, part, |root, _| root.rotation = DQuat::IDENTITY) },
    Cut {
        list: nodes,
        apply: |plan, part| edit_node(plan, part, |rest, motion| freeze(&mut rest.rotation, &mut motion.rotation)),
    },
    Cut {
        list: nodes,
        apply: |plan, part| {
            edit_node(plan, part, |rest, motion| freeze(&mut rest.translation, &mut motion.translation))
        },
    },
    Cut {
        list: nodes,
        apply: |plan, part| edit_node(plan, part, |rest, motion| freeze(&mut rest.scale, &mut motion.scale)),
    },
    Cut { list: nodes, apply: |plan, part| edit_node(plan, part, |rest, _| rest.rotation = DQuat::IDENTITY) },
    Cut { list: nodes, apply: |plan, part| edit_node(plan, part, |rest, _| rest.scale = DVec3::ONE) },
    Cut { list: scene_colliders, apply: freeze_scene_collider },
    Cut { list: |_| numbered(1), apply: |plan, _| plan.settings.wind = None },
    Cut {
        list: |plan| named(0, plan.settings.departures.keys().map(ToString::to_string)),
        apply: |plan, part| plan.settings.departures.retain(|departure, _| departure.name() != part.name),
    },
    Cut {
        list: |plan| named(0, plan.settings.remedies.iter().map(ToString::to_string)),
        apply: |plan, part| plan.settings.remedies.retain(|remedy| remedy.name() != part.name),
    },
    Cut { list: |_| numbered(1), apply: |plan, _| plan.settings.root_inertia = None },
    Cut {
        list: faults,
        apply: |plan, part| plan.faults = plan.faults.iter().filter(|fault| fault.name() != part.name).collect(),
    },
];

/// Empties every chain that does not hold the trajectory row `bone`.
pub(super) fn keep_chains_of(plan: &mut Plan, bone: &str) {
    for actor in 0..plan.actors.len() {
        let label = bone.strip_prefix(&plan.qualified(actor, "")).unwrap_or_default();
        let Rig { nodes, chains, .. } = Arc::make_mut(&mut plan.actors[actor].rig);
        let is_bone = |node: usize| [label, label.trim_end_matches(".tail")].contains(&nodes[node].name.as_str());
        chains
            .iter_mut()
            .filter(|chain| !chain.joints.iter().any(|joint| is_bone(joint.node)))
            .for_each(|chain| chain.joints.clear());
    }
}

fn named(actor: usize, names: impl IntoIterator<Item = String>) -> Vec<Part> {
    names.into_iter().enumerate().map(|(index, name)| Part { actor, index, name }).collect()
}

fn numbered(count: usize) -> Vec<Part> {
    named(0, vec![String::new(); count])
}

fn of_rigs(plan: &Plan, names: fn(&Rig) -> Vec<String>) -> Vec<Part> {
    plan.actors.iter().enumerate().flat_map(|(index, actor)| named(index, names(&actor.rig))).collect()
}

fn chains(plan: &Plan) -> Vec<Part> {
    let first_node = |rig: &Rig, chain: &Chain| chain.joints.first().map(|joint| rig.nodes[joint.node].name.clone());
    let of_actor = |(index, Actor { rig, .. }): (usize, &Actor)| {
        named(index, rig.chains.iter().map(|it| first_node(rig, it).unwrap_or_default()))
    };
    plan.actors.iter().enumerate().flat_map(of_actor).collect()
}

fn colliders(plan: &Plan) -> Vec<Part> {
    of_rigs(plan, |rig| rig.colliders.iter().map(|collider| collider.name.clone()).collect())
}

fn groups(plan: &Plan) -> Vec<Part> {
    of_rigs(plan, |rig| vec![String::new(); rig.groups.len()])
}

fn nodes(plan: &Plan) -> Vec<Part> {
    of_rigs(plan, |rig| rig.nodes.iter().map(|node| node.name.clone()).collect())
}

fn actors(plan: &Plan) -> Vec<Part> {
    numbered(plan.actors.len())
}

fn scene_colliders(plan: &Plan) -> Vec<Part> {
    named(0, plan.colliders.iter().map(|collider| collider.name.clone()))
}

fn faults(plan: &Plan) -> Vec<Part> {
    named(0, plan.faults.iter().map(|fault| fault.name().into()))
}

/// The index of `part` among `parts`: its own if that has its name, or else the first that has.
fn find(parts: &[Part], part: &Part) -> Option<usize> {
    let alike = parts.iter().filter(|it| (it.actor, &it.name) == (part.actor, &part.name));
    alike.min_by_key(|it| it.index != part.index).map(|it| it.index)
}

fn rig_of<'a>(plan: &'a mut Plan, part: &Part) -> &'a mut Rig {
    Arc::make_mut(&mut plan.actors[part.actor].rig)
}

fn remove<T>(items: &mut Vec<T>, index: usize) {
    if index < items.len() {
        items.remove(index);
    }
}

/// Removes `gone` from a list of indices, and closes the gap.
fn close_gap(indices: &mut Vec<usize>, gone: usize) {
    indices.retain_mut(|index| moves_up(index, gone));
}

/// Closes the gap that `gone` leaves; false if `index` is that very one.
fn moves_up(index: &mut usize, gone: usize) -> bool {
    let stays = *index != gone;
    *index -= usize::from(*index > gone);
    stays
}

fn edit_chain(plan: &mut Plan, part: &Part, edit: fn(&mut Chain)) {
    if let Some(index) = find(&chains(plan), part) {
        edit(&mut rig_of(plan, part).chains[index]);
    }
}

fn drop_last_link(chain: &mut Chain) {
    if chain.links() > 1 && chain.virtual_tail.take().is_none() {
        chain.joints.pop();
        chain.dropped.iter_mut().for_each(|place| *place = chain.joints.len().min(*place));
    }
}

fn drop_first_link(chain: &mut Chain) {
    if chain.links() > 1 {
        chain.joints.remove(0);
        chain.dropped.iter_mut().for_each(|place| *place = place.saturating_sub(1));
    }
}

fn even_out_settings(chain: &mut Chain) {
    let first = chain.joints[0].params;
    chain.joints.iter_mut().for_each(|joint| joint.params = first);
}

fn drop_collider(plan: &mut Plan, part: &Part) {
    if let Some(index) = find(&colliders(plan), part) {
        rig_of(plan, part).groups.iter_mut().for_each(|group| group.colliders.retain(|&collider| collider != index));
    }
}

fn drop_group(plan: &mut Plan, part: &Part) {
    if find(&groups(plan), part) == Some(part.index) {
        let rig = rig_of(plan, part);
        rig.groups.remove(part.index);
        rig.chains.iter_mut().for_each(|chain| close_gap(&mut chain.groups, part.index));
    }
}

/// Moves a collider, as it lies on frame 0, onto the node that carries the first chain, so that its own can go.
fn rehang_collider(plan: &mut Plan, part: &Part) -> Result<()> {
    let Some(index) = find(&colliders(plan), part) else { return Ok(()) };
    let poser = Poser::new(&plan.actors[part.actor])?;
    let world = poser.hierarchy.world(&DAffine3::IDENTITY, &poser.pose(0, 0.0));
    let rig = rig_of(plan, part);
    let carrier = rig.chains.first().and_then(|chain| rig.ancestors(chain.joints[0].node).last());
    let collider = &mut rig.colliders[index];
    if let Some(carrier) = carrier.filter(|&carrier| carrier != collider.node) {
        collider.shape = collider.shape.placed(&(world[carrier].inverse() * world[collider.node]), 1.0);
        collider.node = carrier;
    }
    Ok(())
}

fn drop_scene_collider(plan: &mut Plan, part: &Part) {
    if let Some(index) = find(&scene_colliders(plan), part) {
        plan.colliders[index].hits = Some(Vec::new());
    }
}

fn freeze_scene_collider(plan: &mut Plan, part: &Part) {
    if let Some(index) = find(&scene_colliders(plan), part) {
        plan.colliders[index].shape = Track::constant(*plan.colliders[index].shape.at(0));
    }
}

fn drop_actor(plan: &mut Plan, &Part { index: gone, .. }: &Part) {
    if plan.actors.len() < 2 || gone >= plan.actors.len() {
        return;
    }
    plan.actors.remove(gone);
    plan.actors.iter_mut().for_each(|actor| close_gap(&mut actor.collides_with, gone));
    for collider in &mut plan.colliders {
        collider.hits.iter_mut().for_each(|hits| hits.retain_mut(|id| moves_up(&mut id.actor, gone)));
        if collider.node.as_mut().is_some_and(|id| !moves_up(&mut id.actor, gone)) {
            collider.hits = Some(Vec::new());
        }
    }
    plan.events.retain_mut(|event| match &mut event.action {
        Action::Teleport { actor, .. }
        | Action::Reset { actor: Some(actor) }
        | Action::SetJoints { actor, .. }
        | Action::SetCollider { collider: ColliderId::Own { actor, .. }, .. } => moves_up(actor, gone),
        _ => true,
    });
}

fn edit_actor(plan: &mut Plan, part: &Part, edit: impl FnMut(&mut Actor)) {
    plan.actors.get_mut(part.index).into_iter().for_each(edit);
}

/// `edit` is given the root on each frame, and on the first.
fn edit_root(plan: &mut Plan, part: &Part, edit: fn(&mut Transform, Transform)) {
    edit_actor(plan, part, |actor| {
        let mut roots = actor.root.values().to_vec();
        roots.iter_mut().for_each(|root| edit(root, *actor.root.at(0)));
        actor.root = roots.into_iter().collect();
    });
}

fn edit_node(plan: &mut Plan, part: &Part, edit: fn(&mut Transform, &mut crate::sim::plan::NodeMotion)) {
    if let Some(index) = find(&nodes(plan), part) {
        let actor = &mut plan.actors[part.actor];
        edit(&mut Arc::make_mut(&mut actor.rig).nodes[index].rest, actor.nodes.entry(index).or_default());
    }
}

/// Holds a track at its first value, which becomes the bind value.
fn freeze<T: Copy>(rest: &mut T, track: &mut Option<Track<T>>) {
    *rest = track.take().map_or(*rest, |track| *track.at(0));
}
