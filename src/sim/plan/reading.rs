//! The departures that lie in an engine's loader. They are edits of a loaded rig, so a plan can change its model
//! without reading its files again.

use super::{Departure, Plan};
use crate::avatar::rig::{Chain, Rig, Version};
use crate::avatar::vrm::LEAF_TAIL_M;
use crate::base::error::Result;
use glam::DVec3;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

type RigEdit = fn(&mut Rig) -> Result<()>;

/// Each departure, whether it is for 0.x rigs alone, and its edit. No edit renumbers chains or colliders.
const EDITS: [(Departure, bool, RigEdit); 6] = [
    (Departure::UnversionedColliders, false, use_unversioned_shapes),
    (Departure::ExtendedCollidersIgnored, false, use_base_shapes),
    (Departure::V0LeavesSwing, true, give_every_leaf_a_tail),
    (Departure::V0LeafTailFromParent, true, aim_tails_from_parents),
    (Departure::V0BranchesStartRigid, true, start_branches_rigid),
    (Departure::RepeatsDropped, false, drop_repeated_nodes),
];

impl Plan {
    /// This plan with its rigs as the model's own loader would have read them.
    pub fn as_read(&self) -> Result<Cow<'_, Self>> {
        let mut plan = self.with_gravity_in_world_axes();
        for (_, v0_only, edit) in EDITS.into_iter().filter(|&(departure, ..)| self.settings.departs(departure)) {
            for actor in plan.to_mut().actors.iter_mut().filter(|actor| !v0_only || actor.rig.version == Version::Vrm0)
            {
                edit(Arc::make_mut(&mut actor.rig))?;
            }
        }
        if self.settings.departs(Departure::ExtendedCollidersIgnored) {
            // They reach another engine in the avatar's file.
            for collider in &mut plan.to_mut().colliders {
                collider.shape = collider.shape.map(|shape| shape.stand_in());
            }
        }
        Ok(plan)
    }

    /// A plan of the same motion in which every gravity direction is in the world's axes.
    pub fn with_gravity_in_world_axes(&self) -> Cow<'_, Self> {
        let has_v0 = self.actors.iter().any(|actor| actor.rig.version == Version::Vrm0);
        if !(has_v0 && self.settings.departs(Departure::V0GravityMirrored)) {
            return Cow::Borrowed(self);
        }
        let mut plan = self.clone();
        plan.settings.departures.insert(Departure::V0GravityMirrored, false);
        for actor in plan.actors.iter_mut().filter(|actor| actor.rig.version == Version::Vrm0) {
            let mirror = self.gravity_mirror(actor);
            let joints = Arc::make_mut(&mut actor.rig).chains.iter_mut().flat_map(|chain| &mut chain.joints);
            joints.for_each(|joint| joint.params.gravity_direction *= mirror);
        }
        Cow::Owned(plan)
    }

    /// What multiplies an actor's gravity directions, as its file has them, to bring them into the world's axes.
    pub fn gravity_mirror(&self, actor: &super::Actor) -> DVec3 {
        let is_mirrored = actor.rig.version == Version::Vrm0 && self.settings.departs(Departure::V0GravityMirrored);
        // Unity's axes are the file's with Z mirrored, so they turn with the avatar when it is made to face +Z.
        if is_mirrored { actor.facing().transform_vector3(DVec3::new(1.0, 1.0, -1.0)) } else { DVec3::ONE }
    }
}

fn use_unversioned_shapes(rig: &mut Rig) -> Result<()> {
    for collider in &mut rig.colliders {
        collider.shape = collider.unversioned.take().unwrap_or(collider.shape);
    }
    Ok(())
}

fn use_base_shapes(rig: &mut Rig) -> Result<()> {
    rig.colliders.iter_mut().for_each(|collider| collider.shape = collider.base_shape());
    Ok(())
}

/// Each implied tail, with the node of its leaf.
fn tails(chains: &mut [Chain]) -> impl Iterator<Item = (usize, &mut DVec3)> {
    chains.iter_mut().filter_map(|chain| Some((chain.joints.last()?.node, chain.virtual_tail.as_mut()?)))
}

/// The loader follows three-vrm, and gives a leaf that carries a collider a tail of no length.
fn give_every_leaf_a_tail(rig: &mut Rig) -> Result<()> {
    for (leaf, tail) in tails(&mut rig.chains).filter(|(_, tail)| **tail == DVec3::ZERO) {
        *tail = rig.nodes[leaf].rest.translation.normalize_or_zero() * LEAF_TAIL_M;
    }
    Ok(())
}

fn aim_tails_from_parents(rig: &mut Rig) -> Result<()> {
    let world = rig.rest_world()?;
    for (leaf, tail) in tails(&mut rig.chains) {
        let parent = rig.nodes[leaf].parent.map_or(DVec3::ZERO, |parent| world[parent].translation);
        let (axes, onward) = (world[leaf].matrix3, (world[leaf].translation - parent).normalize_or_zero());
        let scale = axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());
        // A leaf that is scaled to nothing has no frame to put the tail in.
        *tail = Some(axes.inverse() * onward * (tail.length() * scale)).filter(|it| it.is_finite()).unwrap_or(*tail);
    }
    Ok(())
}

/// A branch is a chain that hangs from another which came from the same entry of a bone group's `bones`.
fn start_branches_rigid(rig: &mut Rig) -> Result<()> {
    let members =
        rig.chains.iter().flat_map(|chain| chain.joints.iter().map(|joint| (chain.entry.clone(), joint.node)));
    let members: BTreeSet<_> = members.collect();
    for chain in &mut rig.chains {
        let parent = chain.joints.first().and_then(|first| rig.nodes[first.node].parent);
        if parent.is_some_and(|parent| members.contains(&(chain.entry.clone(), parent))) {
            chain.joints.remove(0);
        }
    }
    Ok(())
}

fn drop_repeated_nodes(rig: &mut Rig) -> Result<()> {
    let mut listed = BTreeSet::new();
    for chain in &mut rig.chains {
        if chain.joints.last().is_some_and(|leaf| listed.contains(&leaf.node)) {
            chain.virtual_tail = None;
        }
        chain.joints.retain(|joint| listed.insert(joint.node));
    }
    Ok(())
}
