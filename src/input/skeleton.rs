//! A humanoid's bind pose, measured once for the devices that pose it.

use super::normalised::Normalised;
use crate::avatar::rig::{HumanBone, Rig, Transform};
use crate::base::error::Result;
use glam::{DAffine3, DVec3};

/// A rig, with the conversions between its own nodes and the normalised humanoid.
#[derive(Clone, Debug)]
pub struct Skeleton<'a> {
    /// The avatar.
    pub rig: &'a Rig,
    /// Converts rotations.
    pub humanoid: Normalised,
    rest_world: Vec<DAffine3>,
}

impl<'a> Skeleton<'a> {
    /// Measures the bind pose of `rig`.
    pub fn new(rig: &'a Rig) -> Result<Self> {
        let rest_world = rig.rest_world()?;
        Ok(Self { rig, humanoid: Normalised::new(rig)?, rest_world })
    }

    /// The node of `bone`, if the rig has it.
    pub fn node(&self, bone: HumanBone) -> Option<usize> {
        self.rig.humanoid.get(&bone).copied()
    }

    /// The bind-pose matrix of the space that `node` moves in, relative to the root.
    pub fn rest_space(&self, node: usize) -> DAffine3 {
        self.rig.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| self.rest_world[parent])
    }

    /// The world matrix of the space that `node` moves in.
    pub fn space(&self, root: &DAffine3, pose: &[Transform], node: usize) -> DAffine3 {
        *root * self.rig.ancestors(node).fold(DAffine3::IDENTITY, |below, above| pose[above].matrix() * below)
    }

    /// The position of `bone` in the normalised humanoid: from its parent or, for the hips, from the root.
    pub fn offset(&self, pose: &[Transform], bone: HumanBone) -> Option<DVec3> {
        let node = self.node(bone)?;
        let position = self.rest_space(node).transform_point3(pose[node].translation);
        Some(self.humanoid.turn_point(position - self.anchor(bone)))
    }

    /// Gives `bone` the position that [`Self::offset`] reads. Does nothing if the rig lacks it.
    pub fn set_offset(&self, pose: &mut [Transform], bone: HumanBone, offset: DVec3) {
        if let Some(node) = self.node(bone) {
            let position = self.anchor(bone) + self.humanoid.turn_point(offset);
            pose[node].translation = self.rest_space(node).inverse().transform_point3(position);
        }
    }

    fn anchor(&self, bone: HumanBone) -> DVec3 {
        crate::avatar::vrm::above(bone, |it| self.node(it)).map_or(DVec3::ZERO, |at| self.rest_world[at].translation)
    }
}
