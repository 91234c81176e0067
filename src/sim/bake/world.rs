//! The scenario from frame to frame, with every spring joint in its bind rotation.

use super::links::Link;
use super::scene::{Assembly, NodePlacing};
use crate::avatar::rig::{JointParams, Shape, Transform};
use crate::sim::plan::{Action, Departure, Event, NodeId, Track};
use glam::{DAffine3, DQuat, DVec3};

/// The rigid-follow pose of one frame.
#[derive(Clone, Default)]
pub struct Posed {
    pub frame: u32,
    /// The share of the motion from the frame before that is still to come.
    remaining: f64,
    /// Each actor's root, without the half turn of a 0.x avatar.
    pub roots: Vec<Transform>,
    pub locals: Vec<Transform>,
    /// Each node's, then the one above each actor's top-level nodes, then the world's.
    pub matrices: Vec<DAffine3>,
}

impl Posed {
    /// `matrices` is only room: those of a pose that is done with, or none.
    fn new(
        scene: &Assembly,
        frame: u32,
        roots: Vec<Transform>,
        locals: Vec<Transform>,
        mut matrices: Vec<DAffine3>,
    ) -> Self {
        matrices.resize(locals.len(), DAffine3::IDENTITY);
        let tops = roots.iter().zip(&scene.plan.actors).map(|(root, actor)| root.matrix() * actor.facing());
        matrices.extend(tops.chain([DAffine3::IDENTITY]));
        for &NodePlacing { node, above, shift } in &scene.placements {
            let [above, own] = matrices.get_disjoint_mut([above, node]).expect("no node is above itself");
            match shift {
                Some(shift) => (own.matrix3, own.translation) = (above.matrix3, above.transform_point3(shift)),
                None => *own = *above * locals[node].matrix(),
            }
        }
        Self { frame, remaining: 0.0, roots, matrices, locals }
    }

    /// This pose, `remaining` of the way back to the last frame's.
    pub fn back_to(&self, scene: &Assembly, before: &Self, remaining: f64) -> Self {
        let blend = |now: &[Transform], before: &[Transform]| -> Vec<Transform> {
            now.iter()
                .zip(before)
                .map(|(&now, &then)| if now == then { now } else { now.lerp(then, remaining) })
                .collect()
        };
        let (roots, locals) = (blend(&self.roots, &before.roots), blend(&self.locals, &before.locals));
        Self { remaining, ..Self::new(scene, self.frame, roots, locals, Vec::new()) }
    }

    /// The value of `track` at this pose's instant.
    pub fn sample<T: Copy>(&self, track: &Track<T>, blend: impl Fn(T, T, f64) -> T) -> T {
        let now = *track.at(self.frame);
        if self.remaining == 0.0 { now } else { blend(now, *track.at(self.frame.saturating_sub(1)), self.remaining) }
    }

    /// A node's world scale along its longest axis if `scaled`, else 1.
    pub fn scale(&self, node: usize, scaled: bool) -> f64 {
        if scaled { self.axis_scales(node).max_element() } else { 1.0 }
    }

    /// A node's world scale along each of its axes.
    pub fn axis_scales(&self, node: usize) -> DVec3 {
        let axes = self.matrices[node].matrix3;
        DVec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length())
    }
}

pub struct World<'a> {
    pub scene: &'a Assembly<'a>,
    /// In order of their frames.
    events: Vec<&'a Event>,
    /// Those of the current frame.
    current: std::ops::Range<usize>,
    teleports: Vec<DVec3>,
    pub time: f64,
    pub posed: Posed,
    /// The pose of the frame before.
    pub before: Posed,
    /// Of each chain entry.
    pub params: Vec<JointParams>,
    /// Of each collider.
    pub enabled: Vec<bool>,
}

impl<'a> World<'a> {
    /// Before frame 0: the bind pose, at the origin and at frame 0's scale.
    pub fn new(scene: &'a Assembly<'a>) -> Self {
        let plan = scene.plan;
        let mut events: Vec<&Event> = plan.events.iter().collect();
        events.sort_by_key(|event| event.frame);
        let scaled = |scale| Transform { scale, ..Transform::IDENTITY };
        let roots = plan.actors.iter().map(|actor| scaled(actor.root.at(0).scale)).collect();
        Self {
            scene,
            events,
            current: 0..0,
            teleports: vec![DVec3::ZERO; plan.actors.len()],
            time: 0.0,
            before: Posed::default(),
            posed: Posed::new(scene, 0, roots, scene.nodes.iter().map(|node| node.rest).collect(), Vec::new()),
            params: scene.entries.iter().map(|entry| entry.params).collect(),
            enabled: scene.colliders.iter().map(|collider| collider.enabled).collect(),
        }
    }

    /// What happens on the current frame.
    pub fn actions(&self) -> impl Iterator<Item = &'a Action> + '_ {
        self.events[self.current.clone()].iter().map(|event| &event.action)
    }

    /// Moves on to `frame`.
    pub fn advance(&mut self, frame: u32, time: f64) {
        let scene = self.scene;
        self.current = self.current.end..self.events.partition_point(|event| event.frame <= frame);
        for index in self.current.clone() {
            self.apply(&self.events[index].action);
        }
        let mut poses = scene.posers.iter().map(|poser| poser.pose(frame, time));
        let mut locals = poses.next().unwrap_or_default();
        poses.for_each(|pose| locals.extend(pose));
        locals.extend(scene.nodes[locals.len()..].iter().map(|tail| tail.rest));
        let moving = || scene.moving.iter().map(|&index| (index, &scene.nodes[index]));
        for (index, node) in moving().filter(|(_, node)| node.turns) {
            locals[index].rotation = node.rest.rotation;
        }
        let roots = scene.plan.actors.iter().zip(&self.teleports).map(|(actor, &teleport)| {
            let root = actor.root.at(frame);
            Transform { translation: root.translation + teleport, ..*root }
        });
        let (roots, hidden): (Vec<_>, _) = (roots.collect(), 1.0 - scene.plan.settings.root_inertia.unwrap_or(1.0));
        for (index, node) in moving().filter(|(_, node)| node.in_world && frame > 0) {
            let actor = node.id.actor;
            locals[index] = moved_along(self.posed.locals[index], [self.posed.roots[actor], roots[actor]], hidden);
        }
        self.time = time;
        let room = std::mem::take(&mut self.before.matrices);
        self.before = std::mem::replace(&mut self.posed, Posed::new(scene, frame, roots, locals, room));
    }

    fn apply(&mut self, action: &Action) {
        match *action {
            Action::Teleport { actor, by } => self.teleports[actor] += by,
            Action::SetCollider { collider, enabled } => self.enabled[self.scene.collider(collider)] = enabled,
            Action::SetJoints { actor, ref nodes, change } => {
                let chosen: std::collections::BTreeSet<_> = nodes.iter().map(|&node| NodeId { actor, node }).collect();
                for (params, entry) in self.params.iter_mut().zip(&self.scene.entries) {
                    if chosen.contains(&self.scene.nodes[entry.node].id) {
                        *params = change.applied_to(*params);
                    }
                }
            }
            Action::Reset { .. } | Action::Pause { .. } | Action::WarmUp { .. } | Action::SetRate { .. } => {}
        }
    }

    /// The effective hit radius of a link's tail.
    pub fn hit_radius(&self, posed: &Posed, link: &Link, scale_radii: bool) -> f64 {
        let scale = posed.scale(link.node, scale_radii || self.scene.departs(Departure::HitRadiusScaled));
        let radius = self.params[link.entry].radius;
        if radius < 0.0 { 0.0 } else { radius * scale }
    }

    /// A collider with its effective radius: in the world or, if springs carry it, in its node's frame.
    pub fn shape(&self, posed: &Posed, collider: usize, carried: bool, scale_radii: bool) -> Shape {
        let collider = &self.scene.colliders[collider];
        let scale_radii =
            scale_radii || self.scene.departs(Departure::ColliderRadiiScaled) && !collider.shape.at(0).is_inside();
        let matrix = collider.node.filter(|_| !carried).map_or(DAffine3::IDENTITY, |node| posed.matrices[node]);
        posed
            .sample(&collider.shape, Shape::lerp)
            .placed(&matrix, collider.node.map_or(1.0, |node| posed.scale(node, scale_radii)))
    }
}

/// `space` after `share` of a root's move and turn.
fn moved_along(space: Transform, [from, to]: [Transform; 2], share: f64) -> Transform {
    let turn = DQuat::IDENTITY.slerp(to.rotation * from.rotation.inverse(), share);
    let translation = from.translation.lerp(to.translation, share) + turn * (space.translation - from.translation);
    Transform { translation, rotation: (turn * space.rotation).normalize(), ..space }
}
