//! An avatar as plain data: skeleton, spring chains, colliders and constraints.

mod collider;
mod constraint;
mod expression;
mod humanoid;
mod limit;
mod pose;

pub use collider::{Collider, ColliderGroup, Shape, ShapeKind};
pub use constraint::{Constraint, ConstraintKind, ConstraintOrder};
pub use expression::{ExpressionOverride, ExpressionRule, OVERRIDDEN, show_expressions};
pub use humanoid::HumanBone;
pub use limit::{Limit, LimitRange};
pub use pose::{HALF_TURN, Hierarchy, Pose, Transform, rotation_between, twist_about};

use super::mesh::MeshSource;
use super::vrm::Gltf;
use crate::base::error::Warning;
use crate::base::text::tally;
use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The format that a rig came from. A 0.x rig is kept as stored, facing -Z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Version {
    /// VRM 0.x.
    Vrm0,
    /// VRM 1.0.
    Vrm1,
    /// Springs with no VRM around them: a bare glTF, or a rig built in a script.
    #[default]
    Bare,
}

/// Everything about an avatar that bears on its motion. Every index in it is valid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rig {
    /// The format that it came from.
    pub version: Version,
    /// In glTF order, so a parent may follow its child.
    pub nodes: Vec<Node>,
    /// The node of each humanoid bone.
    pub humanoid: BTreeMap<HumanBone, usize>,
    /// Presets by their VRM 1.0 names, and custom expressions.
    pub expressions: Vec<String>,
    /// The expressions that are binary, or override others.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub expression_rules: BTreeMap<String, ExpressionRule>,
    /// In load order.
    pub chains: Vec<Chain>,
    /// Those that groups refer to.
    pub colliders: Vec<Collider>,
    /// Numbered as in the file: a broken group stays, empty.
    pub groups: Vec<ColliderGroup>,
    /// Node constraints, in any order.
    pub constraints: Vec<Constraint>,
    /// What loading skipped or assumed.
    pub warnings: Vec<Warning>,
    /// The document that it was read from, for another engine to load. Edits to the rig do not reach it.
    #[serde(skip)]
    pub source: RigDocument,
    /// What is drawn, which is read only when asked for.
    #[serde(skip)]
    pub mesh: MeshSource,
}

/// The document that a rig was read from. It is no part of the rig's value.
#[derive(Clone, Debug, Default)]
pub struct RigDocument(pub Option<Arc<Gltf>>);

impl PartialEq for RigDocument {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// A node of the skeleton.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// May be empty or repeated; see [`Rig::labels`].
    pub name: String,
    /// `None` for a node directly under the avatar's root.
    pub parent: Option<usize>,
    /// The local transform in the bind pose.
    pub rest: Transform,
}

/// A run of joints, each a descendant of the one before.
///
/// A 1.0 spring is one chain, whose last joint is only a tail. A 0.x bone group is cut into runs of first children,
/// in pre-order, and each run ends in a virtual tail.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    /// The spring's name, or else that of its first node.
    pub name: String,
    /// The JSON entry that it came from, for messages.
    pub entry: String,
    /// Root first.
    pub joints: Vec<Joint>,
    /// The point, in the last joint's frame, at which that joint aims.
    pub virtual_tail: Option<DVec3>,
    /// The node in whose space inertia is kept.
    pub center: Option<usize>,
    /// Indices into [`Rig::groups`], in listed order.
    pub groups: Vec<usize>,
    /// For each entry dropped because its node is missing, how many of `joints` came before it.
    pub dropped: Vec<usize>,
}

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

    /// The joints that turn: all but a last one that has no tail.
    pub(crate) fn turning(&self) -> &[Joint] {
        &self.joints[..self.links()]
    }

    /// The JSON entry of its spring or, in 0.x, of the bone group that it shares with other chains.
    pub fn spring_entry(&self) -> &str {
        self.entry.split_once(".bones[").map_or(&self.entry, |(group, _)| group)
    }

    /// The link from joint number `index`, in that joint's bind frame. As in the engines, it is the tail's own
    /// translation even where the link skips nodes.
    pub fn bone(&self, nodes: &[Node], index: usize) -> DVec3 {
        let tail = self.joints.get(index + 1).map(|next| nodes[next.node].rest.translation).or(self.virtual_tail);
        tail.unwrap_or_default()
    }

    /// The limits that govern a link, each with the number of its joint.
    pub fn limits(&self) -> impl Iterator<Item = (usize, Limit)> + '_ {
        self.turning().iter().enumerate().filter_map(|(index, joint)| Some((index, joint.limit?)))
    }

    /// How many joints turn: those that have a tail to aim at.
    pub fn links(&self) -> usize {
        (self.joints.len() + usize::from(self.virtual_tail.is_some())).saturating_sub(1)
    }
}

/// One entry of a chain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Joint {
    /// Its node.
    pub node: usize,
    /// Its settings.
    pub params: JointParams,
    /// The directions in which its link may point. It has no effect on a joint that is only a tail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<Limit>,
}

impl Joint {
    /// A joint with no limit.
    pub fn new(node: usize, params: JointParams) -> Self {
        Self { node, params, limit: None }
    }
}

/// A joint's settings, in the specification's units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct JointParams {
    /// The pull toward the bind direction.
    pub stiffness: f64,
    /// The share of velocity lost in a step.
    pub drag: f64,
    /// Gravity power.
    pub gravity: f64,
    /// In world space; not normalised.
    pub gravity_direction: DVec3,
    /// Hit radius, in metres.
    pub radius: f64,
}

impl Default for JointParams {
    fn default() -> Self {
        Self { stiffness: 1.0, drag: 0.4, gravity: 0.0, gravity_direction: DVec3::NEG_Y, radius: 0.0 }
    }
}

impl Rig {
    /// Every node's matrix in the bind pose, relative to the root.
    pub(crate) fn rest_world(&self) -> crate::base::error::Result<Vec<DAffine3>> {
        Ok(Hierarchy::new(self)?.world(&DAffine3::IDENTITY, &self.rest_pose()))
    }

    /// Each node's label: its name, or `<index>:<name>` where that is empty or not unique.
    pub fn labels(&self) -> Vec<String> {
        let uses = tally(self.nodes.iter().map(|node| node.name.as_str()));
        let label = |(index, Node { name, .. }): (usize, &Node)| match uses[name.as_str()] {
            1 if !name.is_empty() => name.clone(),
            _ => format!("{index}:{name}"),
        };
        self.nodes.iter().enumerate().map(label).collect()
    }

    /// The bind pose.
    pub fn rest_pose(&self) -> Pose {
        self.nodes.iter().map(|node| node.rest).collect()
    }

    /// The parent of `node`, then its parent, and so on.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(self.nodes[node].parent, |&above| self.nodes[above].parent).take(self.nodes.len())
    }

    /// Whether any link has a limit.
    pub fn has_limits(&self) -> bool {
        self.chains.iter().any(|chain| chain.limits().next().is_some())
    }

    /// How many joints turn, over all chains.
    pub fn joint_count(&self) -> usize {
        self.chains.iter().map(Chain::links).sum()
    }
}
