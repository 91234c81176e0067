//! The optional channels of a trajectory.

use crate::avatar::rig::Shape;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The solver's own point for a bone, in the world.
///
/// Under `vrm` it is the tail of the joint that aims at the bone. A chain's first node has no such tail, so there it is
/// the node's position, on this frame and the last.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Particle {
    /// After the frame's last substep.
    pub position: Vec3,
    /// The position that its velocity is measured from.
    pub previous: Vec3,
}

/// The pushes that a bone's particle got in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Contact {
    /// How many, over all substeps and colliders.
    pub count: u32,
    /// Index into [`Colliders::paths`] of the last one to push; meaningless if `count` is 0.
    pub collider: u32,
}

/// Colliders and hit radii as the scenario describes them, whatever the solver made of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Colliders {
    /// Each actor's own colliders, then the scene's.
    pub paths: Vec<ColliderPath>,
    /// For each bone, the colliders that ought to act on it, ascending. Empty for a chain's first node.
    pub acting_on: Vec<Vec<usize>>,
    /// Samples of the effective hit radius, in metres.
    pub hit_radii: Vec<f32>,
}

/// One collider through a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ColliderPath {
    /// What scripts and reports call it.
    pub name: String,
    /// Its shape in the world on each recorded frame, with its effective radius; `None` while it is removed.
    pub shapes: Vec<Option<Shape>>,
}

/// How the solver came to one frame. Warm-up steps are no part of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stepping {
    /// The frame's length in seconds, as the scenario gives it.
    pub frame_s: f64,
    /// The steps or substeps taken.
    pub substeps: u32,
    /// The length in seconds that the solver used in each one's forces.
    pub substep_s: f64,
    /// Time carried over to the next frame, in seconds.
    pub carried_s: f64,
    /// Time thrown away because the frame needed too many substeps, in seconds.
    pub dropped_s: f64,
    /// Whether the springs were paused.
    pub paused: bool,
    /// Why some actor's springs were reset, if they were. Frame 0 is not counted as a reset.
    pub reset: Option<Reset>,
}

/// Why springs were reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reset {
    /// An event asked for it.
    Asked,
    /// The solver took a root's jump for a teleport.
    Detected,
}

/// An event on the time axis.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// The first frame that shows it.
    pub frame: u32,
    /// Such as `reset`, `warm-up`, `pause` or `resume`.
    pub label: String,
}
