//! An avatar as plain data: skeleton, spring chains, colliders and constraints.

use super::mirror::{Mirror, frozen, shared};
use crate::avatar::rig as inner;
use crate::base::error::{Result, Warning};
use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

pub use inner::{ColliderGroup, ConstraintKind, HumanBone, Node, Pose, Transform, Version, rotation_between};

shared!(ColliderGroup, ConstraintKind, Node, Transform, Version, Warning);

frozen! {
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
    }
    from |_| inner::Rig::default();
    /// What was loaded and has no field here. It is not serialised, and plays no part in comparisons.
    #[serde(skip)]
    kept in source: Source;
}

/// A rig as it was loaded, with its document for another engine to load. Edits to the rig do not reach it.
#[derive(Clone, Debug, Default)]
pub struct Source(Option<Arc<inner::Rig>>);

impl PartialEq for Source {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Rig {
    /// Each node's label: its name, or `<index>:<name>` where that is empty or not unique.
    pub fn labels(&self) -> Vec<String> {
        self.inward().labels()
    }

    /// The bind pose.
    pub fn rest_pose(&self) -> Pose {
        self.nodes.iter().map(|node| node.rest).collect()
    }

    /// The parent of `node`, then its parent, and so on.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(self.nodes[node].parent, |&above| self.nodes[above].parent).take(self.nodes.len())
    }

    /// How many joints turn, over all chains.
    pub fn joint_count(&self) -> usize {
        self.chains.iter().map(Chain::links).sum()
    }
}

frozen! {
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
    from |_| inner::Chain::default();
    known by entry, name;
}

impl Chain {
    /// How many joints turn: those that have a tail to aim at.
    pub fn links(&self) -> usize {
        self.inward().links()
    }
}

frozen! {
    /// One entry of a chain.
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
    pub struct Joint {
        /// Its node.
        pub node: usize,
        /// Its settings.
        pub params: JointParams,
    }
    from |_| inner::Joint::default();
    known by node;
}

frozen! {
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
    from |_| inner::JointParams::default();
}

impl Default for JointParams {
    fn default() -> Self {
        Self::known(&inner::JointParams::default())
    }
}

frozen! {
    /// A shape fixed to one of the avatar's nodes.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    pub struct Collider {
        /// Unique within the rig; what scripts and reports call it.
        pub name: String,
        /// The JSON entry that it came from, for messages.
        pub entry: String,
        /// The node that carries it.
        pub node: usize,
        /// In that node's frame.
        pub shape: Shape,
    }
    from |it| inner::Collider::new(it.node, it.shape.inward());
    known by entry, name;
}

frozen! {
    /// A collider's geometry, in metres.
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(rename_all = "snake_case")]
    #[allow(missing_docs, reason = "the fields are the geometry's usual names")]
    pub enum Shape {
        /// Keeps joints out or, with `inside`, in.
        Sphere { center: DVec3, radius: f64, inside: bool },
        /// Keeps joints out or, with `inside`, in.
        Capsule { from: DVec3, to: DVec3, radius: f64, inside: bool },
        /// Keeps joints on the side that `normal` points to.
        Plane { point: DVec3, normal: DVec3 },
    }
}

impl Shape {
    /// This shape under a node's matrix. Engines differ on whether radii scale, so the caller gives the factor.
    pub fn placed(self, matrix: &DAffine3, radius_scale: f64) -> Self {
        Self::known(&self.inward().placed(matrix, radius_scale))
    }
}

frozen! {
    /// Makes one node's rotation follow another node.
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
    pub struct Constraint {
        /// The node that is turned.
        pub node: usize,
        /// The node that it follows.
        pub source: usize,
        /// How it follows.
        pub kind: ConstraintKind,
        /// From 0, the bind rotation, to 1.
        pub weight: f64,
    }
    from |it| inner::Constraint::new(it.node, it.source, it.kind);
    known by node;
}

impl Constraint {
    /// The nodes whose rotation this constraint reads.
    pub fn inputs(&self, rig: &Rig) -> Vec<usize> {
        self.inward().inputs(&rig.inward())
    }
}

/// A rig's constraints, each after those that it depends on.
#[derive(Clone, Debug)]
pub struct ConstraintOrder {
    inner: inner::ConstraintOrder,
    /// One for each constraint left out because of a cycle.
    pub warnings: Vec<Warning>,
}

impl ConstraintOrder {
    /// Orders the constraints of `rig`.
    pub fn new(rig: &Rig) -> Self {
        Self::around(inner::ConstraintOrder::new(&rig.inward()))
    }

    pub(super) fn around(inner: inner::ConstraintOrder) -> Self {
        Self { warnings: inner.warnings.clone(), inner }
    }

    /// Turns the constrained nodes of `pose`.
    pub fn apply(&self, rig: &Rig, pose: &mut [Transform]) {
        self.inner.apply(&rig.inward(), pose);
    }
}

/// A rig's nodes in an order that has every parent before its children.
#[derive(Clone, Debug)]
pub struct Hierarchy(pub(super) inner::Hierarchy);

impl Hierarchy {
    /// Orders the nodes depth first, or names one that lies on a cycle.
    pub fn new(rig: &Rig) -> Result<Self> {
        inner::Hierarchy::new(&rig.inward()).map(Self)
    }

    /// Node indices, depth first.
    pub fn order(&self) -> &[usize] {
        self.0.order()
    }

    /// Every node's world matrix, with `root` above the top-level nodes.
    pub fn world(&self, root: &DAffine3, pose: &[Transform]) -> Vec<DAffine3> {
        self.0.world(root, pose)
    }

    /// Every node's rotation relative to the root.
    pub fn world_rotations(&self, pose: &[Transform]) -> Vec<DQuat> {
        self.0.world_rotations(pose)
    }
}
