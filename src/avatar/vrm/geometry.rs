//! Where a chain lies, and what acts on it.

use crate::avatar::rig::{Chain, Rig};
use glam::{DAffine3, DVec3};
use std::collections::BTreeSet;

impl Chain {
    /// The position of each joint, and then of the virtual tail, given every node's `world` matrix.
    pub(crate) fn points(&self, world: &[DAffine3]) -> Vec<DVec3> {
        let tail =
            self.joints.last().zip(self.virtual_tail).map(|(leaf, tail)| world[leaf.node].transform_point3(tail));
        self.joints.iter().map(|joint| world[joint.node].translation).chain(tail).collect()
    }

    /// The colliders of `rig` that its groups hold.
    pub(crate) fn colliders(&self, rig: &Rig) -> BTreeSet<usize> {
        self.groups.iter().flat_map(|&group| &rig.groups[group].colliders).copied().collect()
    }
}
