//! Mistakes that ports of the algorithm make, and that an edit of the plan can imitate.

use super::suspects::Suspect;
use crate::avatar::rig::{
    Chain, Collider, Joint, JointParams, Limit, LimitRange, Node, Rig, Shape, Transform, Version,
};
use crate::sim::plan::{Action, Actor, Clock, NodeMotion, Plan, Poser};
use glam::{DAffine3, DQuat, DVec3};
use std::sync::Arc;

/// What follows "behaves as if", and the edit.
type Slip = (&'static str, fn(&mut Plan));

const IN_THE_STEP: &[Slip] = &[
    ("inertia is multiplied by the drag, not by 1 - drag", |plan| each_params(plan, |it| it.drag = 1.0 - it.drag)),
    ("there is no inertia", |plan| each_params(plan, |it| it.drag = 1.0)),
    ("drag is applied twice", |plan| each_params(plan, |it| it.drag *= 2.0 - it.drag)),
    ("drag is cut to 0.99", |plan| each_params(plan, |it| it.drag = it.drag.min(0.99))),
    ("stiffness is ignored", |plan| each_params(plan, |it| it.stiffness = 0.0)),
    ("stiffness is always 1", |plan| each_params(plan, |it| it.stiffness = 1.0)),
    ("a stiffness of 0 is taken for a missing one", |plan| each_params(plan, |it| or(&mut it.stiffness, 1.0))),
    ("a drag of 0 is taken for a missing one", |plan| {
        let default = plan.settings.default_drag;
        each_params(plan, |it| or(&mut it.drag, default));
    }),
    ("gravity is ignored", |plan| each_params(plan, |it| it.gravity = 0.0)),
    ("gravity always points down", |plan| each_params(plan, |it| it.gravity_direction = DVec3::NEG_Y)),
    ("the X of `gravityDir` is mirrored", |plan| each_params(plan, |it| it.gravity_direction.x *= -1.0)),
    ("the Z of `gravityDir` is mirrored", |plan| each_params(plan, |it| it.gravity_direction.z *= -1.0)),
    ("gravity turns with the avatar's root", |plan| turn_gravity(plan, |_, _| None)),
    ("gravity turns with a joint's parent", |plan| turn_gravity(plan, |rig, node| rig.nodes[node].parent)),
    ("gravity turns with a joint's own node", |plan| turn_gravity(plan, |_, node| Some(node))),
    ("every step is taken to last 1/60 s", |plan| each_step(plan, |_| 1.0 / 60.0)),
    ("a step is cut to 1/60 s", |plan| each_step(plan, |length| length.min(1.0 / 60.0))),
    ("a step is cut to 1/30 s", |plan| each_step(plan, |length| length.min(1.0 / 30.0))),
    ("a step is cut to 0.05 s", |plan| each_step(plan, |length| length.min(0.05))),
    ("a step is cut to 0.1 s", |plan| each_step(plan, |length| length.min(0.1))),
    ("a reset in mid-run is ignored", |plan| plan.events.retain(|it| !matches!(it.action, Action::Reset { .. }))),
    ("a pause is ignored", |plan| plan.events.retain(|it| !matches!(it.action, Action::Pause { .. }))),
    ("a change of a joint's settings is ignored", |plan| {
        plan.events.retain(|it| !matches!(it.action, Action::SetJoints { .. }));
    }),
    ("the first link of a chain does not swing", |plan| {
        each_chain(plan, |chain| chain.joints.iter_mut().take(1).for_each(|joint| joint.limit = Some(LOCKED)));
    }),
    ("the last link of a chain does not swing", |plan| {
        each_chain(plan, |chain| {
            let last = chain.links().checked_sub(1);
            last.into_iter().for_each(|last| chain.joints[last].limit = Some(LOCKED));
        });
    }),
    ("a chain with no center has the avatar's root as one", |plan| center_on_root(plan, |own, root| own.or(root))),
    ("every chain's center is the avatar's root", |plan| center_on_root(plan, |_, root| root)),
    ("a center on node 0 is taken for none", |plan| each_chain(plan, |it| it.center = it.center.filter(|&at| at > 0))),
];

const IN_COLLIDERS: &[Slip] = &[
    ("colliders are ignored", |plan| each_chain(plan, |chain| chain.groups.clear())),
    ("the hit radius is ignored", |plan| each_params(plan, |it| it.radius = 0.0)),
    ("the hit radius has the wrong sign", |plan| each_params(plan, |it| it.radius *= -1.0)),
    ("a collider's offset is ignored", |plan| each_shape(plan, |it| *it = shifted(*it, -it.parts().0))),
    ("the X of a collider's offset is mirrored", |plan| mirror_shapes(plan, None, DVec3::new(-1.0, 1.0, 1.0))),
    ("the Z of a collider's offset is mirrored", |plan| mirror_shapes(plan, None, DVec3::new(1.0, 1.0, -1.0))),
    ("the X of a 0.x collider's offset is mirrored, not its Z", |plan| {
        mirror_shapes(plan, Some(Version::Vrm0), DVec3::new(-1.0, 1.0, -1.0));
    }),
    ("a collider does not turn with its node", |plan| {
        misplace_colliders(plan, |path, frame| Transform { rotation: DQuat::IDENTITY, ..path[frame] });
    }),
    ("a collider's offset is not scaled with its node", |plan| {
        misplace_colliders(plan, |path, frame| Transform { scale: DVec3::ONE, ..path[frame] });
    }),
    ("colliders are where they were on the last frame", |plan| {
        misplace_colliders(plan, |path, frame| path[frame.saturating_sub(1)]);
    }),
    ("colliders stay where they were on the first frame", |plan| misplace_colliders(plan, |path, _| path[0])),
    ("capsules are ignored", |plan| keep_colliders(plan, |it| !matches!(it.shape, Shape::Capsule { .. }))),
    ("a capsule's tail is measured from its offset", |plan| each_capsule(plan, |from, to| [from, from + to])),
    ("a capsule acts as a sphere at its tail", |plan| each_capsule(plan, |_, to| [to; 2])),
    ("a capsule has no ends", |plan| each_capsule(plan, |from, to| [from.lerp(to, -FAR), from.lerp(to, FAR)])),
    ("a capsule goes on past its tail", |plan| each_capsule(plan, |from, to| [from, from.lerp(to, FAR)])),
    ("a capsule goes on past its offset", |plan| each_capsule(plan, |from, to| [from.lerp(to, -FAR), to])),
    ("planes are ignored", |plan| keep_colliders(plan, |it| !matches!(it.shape, Shape::Plane { .. }))),
    ("a plane's normal has the wrong sign", |plan| {
        each_shape(plan, |shape| {
            if let Shape::Plane { normal, .. } = shape {
                *normal *= -1.0;
            }
        });
    }),
    ("`inside` is ignored", |plan| {
        each_shape(plan, |shape| {
            if let Shape::Sphere { inside, .. } | Shape::Capsule { inside, .. } = shape {
                *inside = false;
            }
        });
    }),
    ("only a group's first collider acts", |plan| each_group(plan, |colliders| colliders.truncate(1))),
    ("a group's colliders act last to first", |plan| each_group(plan, |colliders| colliders.reverse())),
    ("only a chain's first group acts", |plan| each_chain(plan, |chain| chain.groups.truncate(1))),
    ("a chain's groups act last to first", |plan| each_chain(plan, |chain| chain.groups.reverse())),
    ("groups act in the file's order, not the chain's", |plan| each_chain(plan, |chain| chain.groups.sort_unstable())),
    ("every group acts on every chain", |plan| {
        each_rig(plan, |rig| rig.chains.iter_mut().for_each(|chain| chain.groups = (0..rig.groups.len()).collect()));
    }),
];

const IN_LIMITS: &[Slip] = &[
    ("a limit's pitch and yaw are swapped", |plan| {
        each_limit(plan, |limit| {
            if let LimitRange::Spherical { pitch, yaw } = &mut limit.range {
                std::mem::swap(pitch, yaw);
            }
        });
    }),
    ("a limit's `rotation` is inverted", |plan| each_limit(plan, |limit| limit.rotation = limit.rotation.inverse())),
    ("a hinge turns about Z, not X", |plan| {
        each_limit(plan, |limit| {
            if matches!(limit.range, LimitRange::Hinge { .. }) {
                limit.rotation *= DQuat::from_xyzw(0.0, 1.0, 0.0, 1.0).normalize();
            }
        });
    }),
    ("a link takes its limit from the joint at its tail", |plan| {
        each_chain(plan, |chain| {
            (1..chain.joints.len()).for_each(|at| chain.joints[at - 1].limit = chain.joints[at].limit.take());
        });
    }),
];

/// How many of its own lengths a capsule with no end goes on for.
const FAR: f64 = 100.0;
const LOCKED: Limit = Limit { range: LimitRange::Cone { angle: 0.0 }, rotation: DQuat::IDENTITY };

/// Copies one setting, or all, from the second joint to the first.
type Borrowing = (&'static str, fn(&mut JointParams, JointParams));

const SETTINGS: [Borrowing; 7] = [
    ("settings", |own, other| *own = other),
    ("stiffness", |own, other| own.stiffness = other.stiffness),
    ("drag", |own, other| own.drag = other.drag),
    ("gravity", |own, other| (own.gravity, own.gravity_direction) = (other.gravity, other.gravity_direction)),
    ("gravity power", |own, other| own.gravity = other.gravity),
    ("gravity direction", |own, other| own.gravity_direction = other.gravity_direction),
    ("hit radius", |own, other| own.radius = other.radius),
];

/// Another joint of a chain, from the number of a link's own.
type Lender = (&'static str, fn(usize) -> usize);

const LENDERS: [Lender; 4] = [
    ("the joint at its tail", |own| own + 1),
    ("the joint before its own", |own| own.saturating_sub(1)),
    ("the chain's first joint", |_| 0),
    ("the chain's last joint", |_| usize::MAX),
];

pub(super) fn all() -> impl Iterator<Item = Suspect> {
    let borrowed = |((setting, copy), (lender, pick)): (Borrowing, Lender)| {
        Suspect::new(format!("a link takes its {setting} from {lender}"), move |plan| {
            each_chain(plan, |chain| {
                let listed = chain.joints.clone();
                for (own, joint) in chain.joints.iter_mut().enumerate() {
                    copy(&mut joint.params, listed[pick(own).min(listed.len() - 1)].params);
                }
            });
        })
    };
    let pairs = SETTINGS.into_iter().flat_map(|setting| LENDERS.map(|lender| (setting, lender)));
    let listed = [IN_THE_STEP, IN_COLLIDERS, IN_LIMITS].into_iter().flatten();
    listed.map(|&(clause, edit)| Suspect::new(clause, edit)).chain(pairs.map(borrowed))
}

fn or(value: &mut f64, default: f64) {
    if *value == 0.0 {
        *value = default;
    }
}

fn each_rig(plan: &mut Plan, edit: impl FnMut(&mut Rig)) {
    plan.actors.iter_mut().map(|actor| Arc::make_mut(&mut actor.rig)).for_each(edit);
}

fn each_chain(plan: &mut Plan, mut edit: impl FnMut(&mut Chain)) {
    each_rig(plan, |rig| rig.chains.iter_mut().for_each(&mut edit));
}

pub(super) fn each_joint(plan: &mut Plan, mut edit: impl FnMut(&mut Joint)) {
    each_chain(plan, |chain| chain.joints.iter_mut().for_each(&mut edit));
}

pub(super) fn each_params(plan: &mut Plan, mut edit: impl FnMut(&mut JointParams)) {
    each_joint(plan, |joint| edit(&mut joint.params));
    for event in &mut plan.events {
        let Action::SetJoints { change, .. } = &mut event.action else { continue };
        let mut params = change.applied_to(JointParams::default());
        edit(&mut params);
        change.gravity_direction = change.gravity_direction.and(Some(params.gravity_direction));
        let given = [&mut change.stiffness, &mut change.drag, &mut change.gravity, &mut change.radius];
        for (given, edited) in given.into_iter().zip([params.stiffness, params.drag, params.gravity, params.radius]) {
            *given = given.and(Some(edited));
        }
    }
}

/// `chosen` gives each chain's center, from its own and a node that follows the avatar's root.
fn center_on_root(plan: &mut Plan, chosen: fn(Option<usize>, Option<usize>) -> Option<usize>) {
    for actor in &mut plan.actors {
        let root = Some(add_node(actor, NodeMotion::default()));
        Arc::make_mut(&mut actor.rig).chains.iter_mut().for_each(|chain| chain.center = chosen(chain.center, root));
    }
}

fn each_limit(plan: &mut Plan, mut edit: impl FnMut(&mut Limit)) {
    each_joint(plan, |joint| joint.limit.iter_mut().for_each(&mut edit));
}

fn each_group(plan: &mut Plan, edit: impl Fn(&mut Vec<usize>)) {
    each_rig(plan, |rig| rig.groups.iter_mut().for_each(|group| edit(&mut group.colliders)));
}

pub(super) fn each_shape(plan: &mut Plan, mut edit: impl FnMut(&mut Shape)) {
    each_rig(plan, |rig| rig.colliders.iter_mut().flat_map(Collider::shapes_mut).for_each(&mut edit));
}

fn each_capsule(plan: &mut Plan, ends: impl Fn(DVec3, DVec3) -> [DVec3; 2]) {
    each_shape(plan, |shape| {
        if let Shape::Capsule { from, to, .. } = shape {
            [*from, *to] = ends(*from, *to);
        }
    });
}

fn each_step(plan: &mut Plan, length: fn(f64) -> f64) {
    let lengths = || (1..=plan.clock.steps()).map(|frame| plan.clock.step_length(frame));
    // A clip is sampled by the clock, so other lengths would give another motion.
    if lengths().any(|given| length(given) != given) && plan.actors.iter().all(|actor| actor.clip.is_none()) {
        plan.clock = Clock::Uneven(lengths().map(|given| if given > 0.0 { length(given) } else { 0.0 }).collect());
    }
}

fn keep_colliders(plan: &mut Plan, keep: fn(&Collider) -> bool) {
    each_rig(plan, |rig| {
        rig.groups.iter_mut().for_each(|group| group.colliders.retain(|&index| keep(&rig.colliders[index])));
    });
}

fn shifted(shape: Shape, by: DVec3) -> Shape {
    shape.placed(&DAffine3::from_translation(by), 1.0)
}

fn mirror_shapes(plan: &mut Plan, version: Option<Version>, mirror: DVec3) {
    each_rig(plan, |rig| {
        let colliders = rig.colliders.iter_mut().filter(|_| version.is_none_or(|version| version == rig.version));
        colliders.for_each(|collider| collider.shape.points_mut().for_each(|point| *point *= mirror));
    });
}

/// The matrix above an actor's nodes on `frame`.
fn above(actor: &Actor, frame: u32) -> DAffine3 {
    actor.root.at(frame).matrix() * actor.facing()
}

/// On each of `times`, every node's world matrix with the springs rigid.
fn rigid_motion(actor: &Actor, times: &[f64]) -> Vec<Vec<DAffine3>> {
    let Ok(poser) = Poser::new(actor) else { return Vec::new() };
    let on = |(frame, &time): (u32, &f64)| poser.hierarchy.world(&above(actor, frame), &poser.pose(frame, time));
    (0..).zip(times).map(on).collect()
}

/// Turns each joint's gravity as the node that `frame_of` gives, or else the root, is turned on frame 0.
fn turn_gravity(plan: &mut Plan, frame_of: fn(&Rig, usize) -> Option<usize>) {
    for actor in &mut plan.actors {
        let (Some(world), root, rig) = (rigid_motion(actor, &[0.0]).pop(), above(actor, 0), actor.rig.clone()) else {
            continue;
        };
        for joint in Arc::make_mut(&mut actor.rig).chains.iter_mut().flat_map(|chain| &mut chain.joints) {
            let turn = Transform::of_matrix(frame_of(&rig, joint.node).map_or(root, |node| world[node])).rotation;
            joint.params.gravity_direction = turn * joint.params.gravity_direction;
        }
    }
}

fn add_node(actor: &mut Actor, motion: NodeMotion) -> usize {
    let nodes = &mut Arc::make_mut(&mut actor.rig).nodes;
    nodes.push(Node { name: format!("stand-in {}", nodes.len()), ..Node::default() });
    actor.nodes.insert(nodes.len() - 1, motion);
    nodes.len() - 1
}

/// Puts each collider on a node of its own, which is where `wrong` says, given its true node's path in the world.
fn misplace_colliders(plan: &mut Plan, wrong: fn(&[Transform], usize) -> Transform) {
    let times = plan.clock.times();
    for actor in plan.actors.iter_mut().filter(|actor| !actor.rig.colliders.is_empty()) {
        let (world, rig) = (rigid_motion(actor, &times), actor.rig.clone());
        let swings = |node: usize| rig.chains.iter().flat_map(|chain| &chain.joints).any(|joint| joint.node == node);
        let animated = |it: &Collider| !swings(it.node) && !rig.ancestors(it.node).any(swings);
        for (index, collider) in rig.colliders.iter().enumerate().filter(|(_, it)| animated(it)) {
            let path: Vec<Transform> = world.iter().map(|nodes| Transform::of_matrix(nodes[collider.node])).collect();
            let local = |frame: usize| {
                Transform::of_matrix(above(actor, frame as u32).inverse() * wrong(&path, frame).matrix())
            };
            let locals: Vec<Transform> = (0..path.len()).map(local).collect();
            let motion = NodeMotion {
                translation: Some(locals.iter().map(|it| it.translation).collect()),
                rotation: Some(locals.iter().map(|it| it.rotation).collect()),
                scale: Some(locals.iter().map(|it| it.scale).collect()),
            };
            let node = add_node(actor, motion);
            Arc::make_mut(&mut actor.rig).colliders[index].node = node;
        }
    }
}
