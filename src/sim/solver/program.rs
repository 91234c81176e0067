//! A baked plan: flat tables that every backend steps through. Twin: `shaders/program.wgsl`.

use super::folds::FoldOp;
use crate::avatar::rig::{Shape, ShapeKind};
use crate::base::fault::{Fault, Faults};
use crate::sim::plan::Kernel;
use bytemuck::{Pod, Zeroable};

/// An absent index.
pub const NONE: u32 = u32::MAX;

/// Four words of input.
pub type Quad = [f32; 4];

/// Where an input lies in [`Program::inputs`]. A constant has a stride of 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct InputAt {
    /// Its first quad on row 0.
    pub offset: u32,
    /// Quads from one row to the next.
    pub stride: u32,
}

impl InputAt {
    /// Its first quad on `row`.
    #[inline(always)]
    pub fn at(self, row: usize) -> usize {
        self.offset as usize + self.stride as usize * row
    }
}

/// A node that springs turn or carry. Indices in this and the other operations count within the island.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct NodeOp {
    /// A row for each step: the position, three axes, and the scale in the axes' last words. In the world if there
    /// is no parent.
    pub local: InputAt,
    /// The simulated node above it.
    pub parent: u32,
    /// `ROTATED` and the constants after it.
    pub flags: u32,
    /// The joint whose tail is recorded as this node's particle.
    pub particle: u32,
    /// Its place among a frame's samples; `NONE` for a center that is only read.
    pub sample: u32,
}

impl NodeOp {
    /// Quads of input.
    pub const WIDTH: usize = 4;
    /// Its local axes are not the identity's.
    pub const ROTATED: u32 = 1;
    /// Its local scale is not 1.
    pub const SCALED: u32 = 2;
    /// As a center it has the world's axes. The bit before this one is the GPU encoder's.
    pub const UNTURNED_CENTER: u32 = 8;
}

/// A link from `node` to `tail`, and the particle at its end.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct JointOp {
    /// A row for each step: axis and length; gravity direction and inverse length; stiffness, drag, gravity and radius;
    /// the tail's place in the node's frame, and the share of its head's move that it follows under `FIXED_STEP`.
    pub spring: InputAt,
    /// A row for each step: the character velocity or, in the `vrm` kernel, the external force.
    pub velocity: InputAt,
    /// A row for each step, if a flag needs them: the rotation from limit space to the node's bind frame; the cosine
    /// and sine of the limit's angle, and of its yaw; where a reset puts the tail, and what multiplies the force.
    pub extras: InputAt,
    /// The node that it turns.
    pub node: u32,
    /// The node that it aims at.
    pub tail: u32,
    /// The node in whose space its tail is kept.
    pub center: u32,
    /// Where its colliders start in [`Island::hits`].
    pub first_hit: u32,
    /// Where they end.
    pub end_hit: u32,
    /// `GENERAL` and the constants after it.
    pub flags: u32,
    /// A byte each for stiffness, drag, gravity and radius: the gain that multiplies it.
    pub gains: u32,
}

impl JointOp {
    /// Quads of input in `spring`.
    pub const WIDTH: usize = 4;
    /// Quads of input in `extras`.
    pub const EXTRAS_WIDTH: usize = 3;
    /// Needs the slower path: uneven scale, a skipped node, or a center on the joint itself.
    pub const GENERAL: u32 = 1;
    /// Measures its length to where the tail node was last put, as three-vrm does.
    pub const STALE: u32 = 2;
    /// A kinematic particle: `node` and `tail` are the same.
    pub const ROOT: u32 = 4;
    /// Under `bind-directions-dropped`, its direction was never uploaded.
    pub const UNAIMED: u32 = 8;
    /// Its length is given in metres, and does not follow its node's scale.
    pub const FIXED_LENGTH: u32 = 1 << 4;
    /// A reset puts its tail where `extras` says.
    pub const GIVEN_START: u32 = 1 << 5;
    /// Its length is not restored after a plane or an inside collider.
    pub const UNRESTORED_LENGTH: u32 = 1 << 6;
    /// It meets a capsule as a sphere at the capsule's nearest point to its head.
    pub const CAPSULE_FROM_HEAD: u32 = 1 << 7;
    /// It has a cone limit.
    pub const CONE_LIMIT: u32 = 1 << 8;
    /// It has a spherical limit, or a hinge.
    pub const SPHERICAL_LIMIT: u32 = 1 << 9;
    /// An external force acts on it.
    pub const EXTERNAL_FORCE: u32 = 1 << 10;
    /// It takes several steps in a frame, and its tail follows a share of its head's move.
    pub const FIXED_STEP: u32 = 1 << 11;
    /// Its whole link collides.
    pub const LINK_COLLISION: u32 = 1 << 12;
    /// Its tail meets colliders all along their paths.
    pub const SWEPT_COLLISION: u32 = 1 << 13;
    /// It has any remedy that the kernel must know of.
    pub const ANY_REMEDY: u32 = Self::FIXED_STEP | Self::LINK_COLLISION | Self::SWEPT_COLLISION;
    /// It has a limit of any shape.
    pub const ANY_LIMIT: u32 = Self::CONE_LIMIT | Self::SPHERICAL_LIMIT;
}

/// A collider that some joint of the island meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColliderOp {
    /// A row for each substep: a point and the radius; the segment or normal, and the segment's inverse squared length,
    /// which is negative while the collider is removed. In the world, or in the carrier's frame. Under
    /// `SWEPT_COLLISION` the shape of the substep before follows.
    pub shape: InputAt,
    /// What those numbers describe.
    pub kind: ShapeKind,
    /// Whether it keeps joints in.
    pub inside: bool,
    /// The simulated node that carries it.
    pub carrier: u32,
    /// The gain that multiplies its radius.
    pub gain: u32,
    /// Its index among the plan's colliders.
    pub id: u32,
}

impl ColliderOp {
    /// Quads of input.
    pub const WIDTH: usize = 2;

    /// Quads in a row of input, with the last substep's shape or without.
    pub fn width(is_swept: bool) -> usize {
        Self::WIDTH << u32::from(is_swept)
    }

    /// The operation for `shape`, as yet with no input and no gain.
    pub fn new(shape: &Shape, carrier: u32, id: u32) -> Self {
        Self { shape: InputAt::default(), kind: shape.kind(), inside: shape.is_inside(), carrier, gain: 0, id }
    }
}

/// One stop on the walk through an island: a node's matrix is made, after its joint has turned it, if it names one.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Visit {
    /// The node.
    pub node: u32,
    /// Its joint, `NONE`, or `KEEP_WORLD_ROTATION`.
    pub joint: u32,
    /// Under `particle`, write-back aims the node from this particle...
    pub from: u32,
    /// ...to this one.
    pub to: u32,
}

impl Visit {
    /// In place of a joint: the node is turned so that it has the world rotation that it was last given.
    pub const KEEP_WORLD_ROTATION: u32 = NONE - 1;
}

/// Chains tied together by branching, or by a collider or center that one carries. One thread or lane walks it.
#[derive(Clone, Debug, Default)]
pub struct Island {
    /// Parents first.
    pub nodes: Vec<NodeOp>,
    /// In the order in which they run.
    pub joints: Vec<JointOp>,
    /// Each collider once.
    pub colliders: Vec<ColliderOp>,
    /// The joints' lists of colliders.
    pub hits: Vec<u32>,
    /// The walk of one step.
    pub visits: Vec<Visit>,
    /// What a sweep keeps of each frame.
    pub folds: Vec<FoldOp>,
    /// The folds' lists of colliders. Their rows are frames, and each `id` is an index into `colliders`.
    pub fold_hits: Vec<ColliderOp>,
    /// Index into [`Program::timelines`].
    pub timeline: usize,
    /// The number of its first joint among all the program's.
    pub first_joint: usize,
}

/// One step. Its number is the row of the nodes' and joints' inputs.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Step {
    /// `RESET`, `CARRY`, `STILL`, `CONTINUES`.
    pub flags: u32,
    /// Where its substeps start in [`Program::substeps`].
    pub first_substep: u32,
    /// Where they end. With none, the joints keep their rotations.
    pub end_substep: u32,
    /// The frame that is recorded after it.
    pub frame: u32,
}

impl Step {
    /// Joints go back to rest.
    pub const RESET: u32 = 1;
    /// Tails ride along with their nodes.
    pub const CARRY: u32 = 2;
    /// Velocities are cleared afterwards.
    pub const STILL: u32 = 4;
    /// It is not its frame's first, so the count of contacts goes on.
    pub const CONTINUES: u32 = 8;
}

/// What one substep is told; under `vrm` a step has one. Its number is the row of the colliders' inputs.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Substep {
    /// The wind's direction, times the gust.
    pub gust: [f32; 3],
    /// The wind's amplitude.
    pub wind: f32,
    /// The step length in the forces, in seconds.
    pub seconds: f32,
    /// Turns an acceleration into a displacement.
    pub force_scale: f32,
    /// Turns gravity power into an acceleration.
    pub gravity_scale: f32,
    /// Multiplies drag.
    pub drag_scale: f32,
    /// Turns stiffness into the share of the way to rest.
    pub stiffness_scale: f32,
    /// 1 if inertia compensation acts, else 0.
    pub compensation: f32,
    /// The share of the frame's motion that is still to come.
    pub remaining: f32,
    /// The same for a root's previous position.
    pub history: f32,
}

/// How often at most a link meets each collider under `LINK_COLLISION`. One round is exact for a single sphere.
pub const LINK_ROUNDS: u32 = 4;

/// The gain of every input that is not swept: always 1.
pub const UNIT_GAIN: usize = 0;
/// The gain of the character velocity.
pub const VELOCITY_GAIN: usize = 1;
/// The gain of the wind.
pub const WIND_GAIN: usize = 2;
/// How many gains every world has at least.
pub const FIXED_GAINS: usize = 3;

macro_rules! kernel_faults {
    ($($name:ident),*) => {
        /// The faults that a kernel can ask about. A fault's place here is its bit in [`Program::faults`].
        #[derive(Clone, Copy)]
        #[allow(missing_docs, dead_code, reason = "they are described in the catalogue, and some are in WGSL alone")]
        pub enum KernelFault { $($name),* }

        /// The same, as the catalogue has them.
        pub const KERNEL_FAULTS: &[Fault] = &[$(Fault::$name),*];
    };
}

kernel_faults! {
    CollapseWrongAxis, CollidersPushRoots, StaleRootHistory, BindDirectionsDropped, NoInertiaCompensation,
    NoDistancePass, TailsStartInWorldSpace, UnguardedNormalize, ResetKeepsHistory, PlaneIgnoresBehind,
    RotationNotNormalized, GpuRoughLength, GpuSubstepsSeeLastInput, LimitSkippedAfterCollision
}

/// The bits of those of `faults` that live inside the kernels.
pub fn fault_bits(faults: &Faults) -> u32 {
    KERNEL_FAULTS.iter().enumerate().map(|(bit, &fault)| u32::from(faults.has(fault)) << bit).sum()
}

/// Everything that a backend needs. Read-only, and shared by all worlds.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// What steps it.
    pub kernel: Kernel,
    /// Write-back ignores a bend whose cosine is above this.
    pub dead_zone: f32,
    /// See [`fault_bits`].
    pub faults: u32,
    /// The units of work.
    pub islands: Vec<Island>,
    /// The steps of each group of actors that resets together. They differ in nothing else.
    pub timelines: Vec<Vec<Step>>,
    /// The substeps of all steps.
    pub substeps: Vec<Substep>,
    /// What [`InputAt`]s point into.
    pub inputs: Vec<Quad>,
    /// Samples in each frame.
    pub samples: usize,
    /// Joints over all islands.
    pub joints: usize,
    /// The figures that the folds make of each world.
    pub figures: usize,
}

impl Program {
    /// The steps of the first timeline, whose frames and substep ranges all timelines keep to.
    pub fn steps(&self) -> &[Step] {
        &self.timelines[0]
    }

    /// The substeps of step number `row`, whether or not every timeline takes them.
    pub fn substeps_of(&self, row: usize) -> std::ops::Range<usize> {
        let start = |row: usize| self.steps().get(row).map_or(self.substeps.len(), |step| step.first_substep as usize);
        start(row)..start(row + 1)
    }
}

/// What is recorded of one node on one frame.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Sample {
    /// Its position, and how often a guard fired.
    pub position: Quad,
    /// The rotation that its joint adds to the bind rotation.
    pub swing: Quad,
    /// Its particle, and how often that was pushed.
    pub particle: Quad,
    /// The particle's previous position, and the island's collider that last pushed it.
    pub previous: Quad,
}

impl Sample {
    /// Whether the node's position and rotation are finite. A world stops at the first that is not.
    pub fn is_finite(&self) -> bool {
        crate::base::num::are_finite([self.position, self.swing].as_flattened())
    }
}

/// The stages after which a joint's value can be tapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Inertia and forces; for a root particle, following the animation.
    Predict,
    /// Restoring the link's length.
    Length,
    /// All collisions.
    Collide,
    /// Turning the node.
    Rotate,
}

impl Stage {
    /// In the order of a trace.
    pub const ALL: [Stage; 4] = [Stage::Predict, Stage::Length, Stage::Collide, Stage::Rotate];

    /// Also the name of its file under `shaders/stages`.
    pub fn name(self) -> &'static str {
        ["predict", "length", "collide", "rotate"][self as usize]
    }
}

/// One joint's value after each stage of one substep.
pub type Taps = [Quad; 4];
