//! An actor as the file that an engine loads.
//!
//! The scenario's colliders go into that file, each moving one on a node of its own, so an adapter needs no code for them.

use crate::avatar::rig::{Chain, Collider, ColliderGroup, Node, Rig, Shape, Transform, Version, rotation_between};
use crate::avatar::vrm::{self, Gltf, LoadOptions};
use crate::base::error::{Error, Result};
use crate::sim::plan::{ChainId, Plan, SceneCollider};
use glam::DVec3;

/// A file, and the nodes that were added to it.
pub struct Parcel<'a> {
    pub gltf: Gltf,
    /// The rig that the file holds, less any nodes that its format demands.
    pub rig: Rig,
    /// The collider that each added node carries, in the order of those nodes.
    pub carried: Vec<&'a SceneCollider>,
}

/// The local transform, on `frame`, of the node that carries `collider`, in an avatar under `root`.
pub fn carrier(collider: &SceneCollider, frame: u32, root: &Transform) -> Transform {
    let ((_, first, _), (anchor, axis, _)) = (collider.shape.at(0).parts(), collider.shape.at(frame).parts());
    let rotation = rotation_between(first, axis);
    if collider.node.is_some() {
        return Transform { rotation, ..Transform::at(anchor) };
    }
    let translation = root.matrix().inverse().transform_point3(anchor);
    Transform { translation, rotation: root.rotation.inverse() * rotation, scale: root.scale.recip() }
}

/// `root` with the half turn that makes a 0.x avatar face +Z.
pub fn facing(plan: &Plan, actor: usize, root: Transform) -> Transform {
    if plan.actors[actor].is_turned() { root.half_turned() } else { root }
}

/// Why the plan's colliders cannot be put on nodes, if they cannot.
pub fn uncarried(plan: &Plan) -> Option<String> {
    let resized = plan.colliders.iter().filter(|collider| !collider.gauge).find(|collider| {
        let ((_, first, radius), has_size) = (collider.shape.at(0).parts(), collider.shape.at(0).radius().is_some());
        let mut shapes = collider.shape.values().iter().map(Shape::parts);
        has_size && shapes.any(|(_, axis, now)| now != radius || (axis.length() - first.length()).abs() > 1e-9)
    });
    let mut scales = plan.actors.iter().flat_map(|actor| actor.root.values()).map(|root| root.scale);
    let sheared = scales.any(|scale| scale != DVec3::splat(scale.x) || scale.x == 0.0);
    let what = match resized {
        Some(collider) => format!("resizing the collider `{}` in mid-run", collider.name),
        None if sheared && plan.colliders.iter().any(|it| it.node.is_none()) => {
            "colliders that stand in the world beside an unevenly scaled avatar".into()
        }
        None => return None,
    };
    Some(what + ", as colliders travel in the avatar's file")
}

impl<'a> Parcel<'a> {
    /// An untouched avatar travels as its own file, so that the engine's loader is under test too.
    pub fn new(plan: &'a Plan, actor: usize, reads_bare_files: bool) -> Result<Self> {
        let (mut rig, mut carried) = (Rig::clone(&plan.actors[actor].rig), Vec::new());
        let options = LoadOptions { default_drag: plan.settings.default_drag, ..LoadOptions::default() };
        let root = facing(plan, actor, *plan.actors[actor].root.at(0));
        for collider in plan.colliders.iter().filter(|collider| !collider.gauge) {
            let (mut node, mut shape) = (collider.node.map(|id| id.node), *collider.shape.at(0));
            if node.is_none() || collider.shape.values().len() > 1 {
                shape = shape.placed(&Transform::at(-shape.parts().0).matrix(), 1.0);
                rig.nodes.push(Node { name: collider.name.clone(), parent: node, rest: carrier(collider, 0, &root) });
                node = Some(rig.nodes.len() - 1);
                carried.push(collider);
            }
            let hit = |chain| collider.hits.as_ref().is_none_or(|hits| hits.contains(&ChainId { actor, chain }));
            let chains = rig.chains.iter_mut().enumerate().filter(|&(index, _)| hit(index));
            chains.for_each(|(_, chain)| chain.groups.push(rig.groups.len()));
            let name = || collider.name.clone();
            rig.groups.push(ColliderGroup { name: name(), colliders: vec![rig.colliders.len()] });
            rig.colliders.push(Collider {
                name: name(),
                entry: name(),
                ..Collider::new(node.unwrap_or_default(), shape)
            });
        }
        let readable = reads_bare_files || rig.version != Version::Bare;
        let own = rig.source.0.as_deref().filter(|own| readable && vrm::from_gltf(own, &options).as_ref() == Ok(&rig));
        let gltf = match own {
            Some(own) => own.packed().map_err(|error: Error| error.within(&own.name))?,
            None => written(&rig, &options)?,
        };
        Ok(Self { gltf, rig, carried })
    }
}

/// `rig` as VRM 0.x if it was that and still fits, and otherwise as 1.0, with its nodes as they are.
fn written(rig: &Rig, options: &LoadOptions) -> Result<Gltf> {
    let springs = |rig: &Rig| {
        let chain = |chain: &Chain| chain.joints.iter().map(|joint| joint.node).collect::<Vec<_>>();
        let mut chains: Vec<_> = rig.chains.iter().map(chain).collect();
        chains.sort();
        chains
    };
    let same = |gltf: &Gltf| vrm::from_gltf(gltf, options).is_ok_and(|read| springs(&read) == springs(rig));
    let old = (rig.version == Version::Vrm0).then(|| vrm::export(rig, Version::Vrm0).ok()).flatten().filter(same);
    old.map_or_else(|| vrm::export(&Rig { version: Version::Vrm1, ..rig.clone() }, Version::Vrm1), Ok)
}
