//! The normalised humanoid: a skeleton that faces +Z and whose rest rotations are all identity.

use crate::avatar::rig::{Hierarchy, HumanBone, Rig, Transform, Version};
use crate::base::error::Result;
use glam::{DAffine3, DQuat, DVec3};
use std::collections::BTreeMap;

/// Converts between normalised motion and one rig's own nodes.
#[derive(Clone, Debug)]
pub struct Normalised {
    bones: BTreeMap<HumanBone, RestBone>,
    hips_parent: DAffine3,
    hips_height: f64,
    faces_back: bool,
}

#[derive(Clone, Copy, Debug)]
struct RestBone {
    node: usize,
    local: DQuat,
    parent_world: DQuat,
}

impl Normalised {
    /// Measures the rest pose of `rig`.
    pub fn new(rig: &Rig) -> Result<Self> {
        let (hierarchy, rest) = (Hierarchy::new(rig)?, rig.rest_pose());
        let (world, rotations) = (hierarchy.world(&DAffine3::IDENTITY, &rest), hierarchy.world_rotations(&rest));
        let rest_bone = |node: usize| RestBone {
            node,
            local: rest[node].rotation,
            parent_world: rig.nodes[node].parent.map_or(DQuat::IDENTITY, |parent| rotations[parent]),
        };
        let hips = rig.humanoid.get(&HumanBone::Hips).copied();
        Ok(Self {
            bones: rig.humanoid.iter().map(|(&bone, &node)| (bone, rest_bone(node))).collect(),
            hips_parent: hips.and_then(|hips| rig.nodes[hips].parent).map_or(DAffine3::IDENTITY, |above| world[above]),
            hips_height: hips.map_or(0.0, |hips| world[hips].translation.y),
            faces_back: rig.version == Version::Vrm0,
        })
    }

    /// The height of the hips at rest, in metres.
    pub fn hips_height(&self) -> f64 {
        self.hips_height
    }

    /// Gives `bone` a normalised rotation. Does nothing if the rig lacks it.
    pub fn set_rotation(&self, pose: &mut [Transform], bone: HumanBone, rotation: DQuat) {
        if let Some(&RestBone { node, local, parent_world }) = self.bones.get(&bone) {
            pose[node].rotation = (parent_world.inverse() * self.turn(rotation) * parent_world * local).normalize();
        }
    }

    /// The normalised rotation of `bone`, if the rig has it.
    pub fn rotation(&self, pose: &[Transform], bone: HumanBone) -> Option<DQuat> {
        let &RestBone { node, local, parent_world } = self.bones.get(&bone)?;
        Some(self.turn(parent_world * pose[node].rotation * local.inverse() * parent_world.inverse()))
    }

    /// Puts the hips at `position`, relative to the avatar's root.
    pub fn set_hips(&self, pose: &mut [Transform], position: DVec3) {
        if let Some(hips) = self.bones.get(&HumanBone::Hips) {
            pose[hips.node].translation = self.hips_parent.inverse().transform_point3(self.turn_point(position));
        }
    }

    /// Where the hips are, relative to the avatar's root.
    pub fn hips(&self, pose: &[Transform]) -> Option<DVec3> {
        let hips = self.bones.get(&HumanBone::Hips)?;
        Some(self.turn_point(self.hips_parent.transform_point3(pose[hips.node].translation)))
    }

    /// Between the normalised axes and the file's; its own inverse.
    pub fn turn(&self, q: DQuat) -> DQuat {
        if self.faces_back { DQuat::from_xyzw(-q.x, q.y, -q.z, q.w) } else { q }
    }

    /// As [`Self::turn`], for a point or direction.
    pub fn turn_point(&self, p: DVec3) -> DVec3 {
        if self.faces_back { DVec3::new(-p.x, p.y, -p.z) } else { p }
    }
}
