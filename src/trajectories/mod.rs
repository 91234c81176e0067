//! What a run recorded, whichever engine made it. Checks read this alone.

mod channels;
mod digest;
#[cfg(test)]
pub(crate) mod example;
mod file;
mod label;
mod pairing;
#[cfg(feature = "cli")]
mod rounding;
mod rows;

pub use channels::{ColliderPath, Colliders, Contact, Mark, Particle, Reset, Stepping};
pub use digest::Digest;
pub(crate) use digest::Digester;
pub use file::Axes;
pub(crate) use file::Inflated;
pub(crate) use label::Label;
pub(crate) use pairing::pair_rows;

use crate::base::num::are_finite;
use glam::{DAffine3, Quat, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;

/// Positions of bones over frames, with optional channels.
///
/// A *sample* vector has an entry for each bone on each recorded frame; see [`Trajectory::sample`].
/// A run that meets a non-finite value ends with that frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trajectory {
    /// The rows of each frame.
    pub bones: Vec<Bone>,
    /// Rising frame numbers, at an even stride.
    pub frames: Vec<u32>,
    /// Each recorded frame's time in seconds.
    pub times: Vec<f64>,
    /// Samples of `w`, the world position.
    pub world: Vec<Vec3>,
    /// Samples of `p`, the parent's world position.
    pub parent: Vec<Vec3>,
    /// Samples of `r`, where the bone would be if every spring joint had its bind rotation; empty if a file lacks it.
    pub rigid: Vec<Vec3>,
    /// Samples of the local rotation.
    pub rotations: Option<Vec<Quat>>,
    /// Samples of the solver's own points.
    pub particles: Option<Vec<Particle>>,
    /// Samples of the pushes that the solver gave.
    pub contacts: Option<Vec<Contact>>,
    /// Samples of how often a guard repaired the bone's particle in that frame. Only `particle` has guards.
    pub guards: Option<Vec<u32>>,
    /// The colliders, as the scenario describes them.
    pub colliders: Option<Colliders>,
    /// How each recorded frame was stepped.
    pub stepping: Option<Vec<Stepping>>,
    /// For each actor, its root on each recorded frame; empty if unknown.
    pub roots: Vec<Vec<DAffine3>>,
    /// Expression weights on each recorded frame, by name.
    pub expressions: BTreeMap<String, Vec<f64>>,
    /// Events, for plots and for checks on what follows them.
    pub marks: Vec<Mark>,
    /// The other engine that made it, in a live run.
    pub engine: Option<Engine>,
    /// How many of its first frames were seen to be finite as they were recorded, which saves checks from reading them for that.
    pub finite: FiniteFrames,
}

/// A count of frames. It is no part of a trajectory's value.
#[derive(Clone, Copy, Debug, Default)]
pub struct FiniteFrames(pub usize);

impl PartialEq for FiniteFrames {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Another engine than the lab's own solvers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Engine {
    /// As `--engine` names it.
    pub name: String,
    /// What it calls itself, with its version.
    pub title: String,
}

/// What kind of row a bone is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BoneKind {
    /// The head or tail of a joint.
    #[default]
    Spring,
    /// A 0.x leaf's virtual tail, labelled `<label>.tail`.
    Tail,
    /// A humanoid bone, labelled `human:<name>`.
    Human,
}

/// A row of every frame. Rows come by actor, then kind, then node index.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bone {
    /// Unique within the trajectory.
    pub label: String,
    /// What it stands for.
    pub kind: BoneKind,
    /// Index into the plan's actors.
    pub actor: usize,
    /// Its glTF node, if known. A virtual tail has its leaf's.
    pub node: Option<usize>,
    /// The spring row that `p` belongs to, if `p` is one's `w`. Never set on a `human:` row.
    pub parent: Option<usize>,
    /// The row before it in its chain; `None` for a chain's first node, even one that rides on another chain.
    pub previous: Option<usize>,
    /// The name of its chain, if known.
    pub chain: Option<String>,
}

impl Trajectory {
    /// Where sample vectors hold `bone` on the `index`-th recorded frame.
    pub fn sample(&self, index: usize, bone: usize) -> usize {
        index * self.bones.len() + bone
    }

    /// The part of a sample vector that is of the `index`-th recorded frame.
    #[inline]
    pub(crate) fn on_frame<'a, T>(&self, samples: &'a [T], index: usize) -> &'a [T] {
        &samples[self.sample(index, 0)..][..self.bones.len()]
    }

    /// Whether every sample of the recorded frames at these `indices` is finite.
    pub(crate) fn is_finite_on(&self, indices: Range<usize>) -> bool {
        fn all<T: bytemuck::Pod>(values: Option<&Vec<T>>, range: &Range<usize>) -> bool {
            are_finite(bytemuck::cast_slice(values.and_then(|values| values.get(range.clone())).unwrap_or_default()))
        }
        let range = &(self.sample(indices.start, 0)..self.sample(indices.end, 0));
        [&self.world, &self.parent, &self.rigid].into_iter().all(|points| all(Some(points), range))
            && all(self.rotations.as_ref(), range)
            && all(self.particles.as_ref(), range)
    }

    /// The position of `frame` among the recorded ones.
    pub fn frame_index(&self, frame: u32) -> Option<usize> {
        self.frames.binary_search(&frame).ok()
    }

    /// Whether the springs were left to move on the `index`-th recorded frame: it is not frame 0, a reset or a pause.
    pub(crate) fn is_stepped(&self, index: usize) -> bool {
        let stepping = self.stepping.as_ref().map(|stepping| stepping[index]);
        self.frames[index] != 0 && stepping.is_none_or(|stepping| stepping.reset.is_none() && !stepping.paused)
    }

    /// Whether that frame had a substep, without which particles are not brought up to date.
    pub(crate) fn has_substeps(&self, index: usize) -> bool {
        self.is_stepped(index) && self.stepping.as_ref().is_none_or(|stepping| stepping[index].substeps > 0)
    }

    /// Where a bone would be on that frame if the springs were rigid. The trajectory must record that.
    pub(crate) fn rigid_at(&self, index: usize, bone: usize) -> glam::DVec3 {
        self.rigid[self.sample(index, bone)].as_dvec3()
    }

    /// The row with exactly this label.
    pub fn bone(&self, label: &str) -> Option<usize> {
        self.bones.iter().position(|bone| bone.label == label)
    }
}
