//! Local transforms, and the walk that turns them into world matrices.

use super::Rig;
use crate::base::error::{Error, Result};
use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

/// Half a turn about Y, as a scale. VRM 0.x and 1.0 face opposite ways.
pub const HALF_TURN: DVec3 = DVec3::new(-1.0, 1.0, -1.0);

/// A node's translation, rotation and scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    /// In metres.
    pub translation: DVec3,
    /// Of unit length.
    pub rotation: DQuat,
    /// Per axis.
    pub scale: DVec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE };

    /// A translation alone.
    pub fn at(translation: DVec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// The same, with half a turn about its own Y first.
    pub(crate) fn half_turned(self) -> Self {
        Self { rotation: self.rotation * DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0), ..self }
    }

    /// A matrix's parts.
    pub(crate) fn of_matrix(matrix: DAffine3) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        Self { translation, rotation: rotation.normalize(), scale }
    }

    /// The transform `share` of the way to `next`.
    pub(crate) fn lerp(self, next: Self, share: f64) -> Self {
        Self {
            translation: self.translation.lerp(next.translation, share),
            rotation: self.rotation.slerp(next.rotation, share),
            scale: self.scale.lerp(next.scale, share),
        }
    }

    /// Scale, then rotation, then translation.
    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// A local transform for each node of a rig.
pub type Pose = Vec<Transform>;

/// The shortest rotation from one direction to another, with three.js's choice of half turn. No turn if either is zero.
pub fn rotation_between(from: DVec3, to: DVec3) -> DQuat {
    let (from, to) = (from.normalize_or_zero(), to.normalize_or_zero());
    let (axis, w) = match 1.0 + from.dot(to) {
        w if w >= 1e-8 => (from.cross(to), w),
        _ if from.x.abs() > from.z.abs() => (DVec3::new(-from.y, from.x, 0.0), 0.0),
        _ => (DVec3::new(0.0, -from.z, from.y), 0.0),
    };
    DQuat::from_vec4(axis.extend(w)).normalize()
}

/// The part of `rotation` that is about the unit `axis`, in radians from -π to π. The rest only swings the axis.
pub fn twist_about(axis: DVec3, rotation: DQuat) -> f64 {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    2.0 * libm::atan2(rotation.xyz().dot(axis), rotation.w)
}

/// A rig's nodes in an order that has every parent before its children.
#[derive(Clone, Debug)]
pub struct Hierarchy {
    order: Vec<usize>,
    parents: Vec<Option<usize>>,
}

impl Hierarchy {
    /// Orders the nodes depth first, or names one that lies on a cycle.
    pub fn new(rig: &Rig) -> Result<Self> {
        let parents: Vec<_> = rig.nodes.iter().map(|node| node.parent).collect();
        let mut children = vec![Vec::new(); parents.len()];
        let mut pending = Vec::new();
        for (node, parent) in parents.iter().enumerate().rev() {
            match parent.map(|parent| children.get_mut(parent)) {
                Some(Some(siblings)) => siblings.push(node),
                Some(None) => return Err(Error::input(format!("nodes[{node}]"), "its parent does not exist")),
                None => pending.push(node),
            }
        }
        let mut order = Vec::with_capacity(parents.len());
        let mut reached = vec![false; parents.len()];
        while let Some(node) = pending.pop() {
            order.push(node);
            reached[node] = true;
            pending.extend(&children[node]);
        }
        if let Some(stray) = reached.iter().position(|reached| !reached) {
            let node = rig.ancestors(stray).last().unwrap_or(stray);
            let cause = format!("`{}` is its own ancestor: the nodes form a cycle", rig.nodes[node].name);
            return Err(Error::input(format!("nodes[{node}]"), cause));
        }
        Ok(Self { order, parents })
    }

    /// Node indices, depth first.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// Every node's world matrix, with `root` above the top-level nodes.
    pub fn world(&self, root: &DAffine3, pose: &[Transform]) -> Vec<DAffine3> {
        let mut world = vec![*root; pose.len()];
        for &node in &self.order {
            world[node] = self.parents[node].map_or(*root, |parent| world[parent]) * pose[node].matrix();
        }
        world
    }

    /// Every node's rotation relative to the root.
    pub fn world_rotations(&self, pose: &[Transform]) -> Vec<DQuat> {
        let mut world = vec![DQuat::IDENTITY; pose.len()];
        for &node in &self.order {
            world[node] = self.parents[node].map_or(DQuat::IDENTITY, |parent| world[parent]) * pose[node].rotation;
        }
        world
    }
}
