//! What a run recorded, whichever engine made it. Checks read this alone.

use super::mirror::{Mirror, frozen, shared};
use super::rig::Shape;
use crate::base::error::Result;
use crate::trajectories as inner;
use glam::{DAffine3, Quat, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

pub use inner::{Axes, Bone, BoneKind, Contact, Digest, Engine, Mark, Particle, Reset, Stepping};

shared!(Bone, Contact, Engine, Mark, Particle, Stepping);

frozen! {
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
    }
    from |_| inner::Trajectory::default();
}

frozen! {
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
    from |_| inner::Colliders::default();
}

frozen! {
    /// One collider through a run.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    pub struct ColliderPath {
        /// What scripts and reports call it.
        pub name: String,
        /// Its shape in the world on each recorded frame, with its effective radius; `None` while it is removed.
        pub shapes: Vec<Option<Shape>>,
    }
    from |_| inner::ColliderPath::default();
}

impl Trajectory {
    /// Where sample vectors hold `bone` on the `index`-th recorded frame.
    pub fn sample(&self, index: usize, bone: usize) -> usize {
        index * self.bones.len() + bone
    }

    /// The position of `frame` among the recorded ones.
    pub fn frame_index(&self, frame: u32) -> Option<usize> {
        self.frames.binary_search(&frame).ok()
    }

    /// The row with exactly this label.
    pub fn bone(&self, label: &str) -> Option<usize> {
        self.bones.iter().position(|bone| bone.label == label)
    }

    /// The digest. Labels, `human:` rows and the other channels play no part, and a NaN's bits never do.
    pub fn digest(&self) -> Digest {
        self.inward().digest()
    }

    /// The same run with only these rows, in this order. A link to a row that is left out is cut.
    pub fn keep_rows(&self, rows: &[usize]) -> Self {
        Self::known(&self.inward().keep_rows(rows))
    }

    /// The 12 columns of the CSV and one for each other sample channel, as a polars dataframe.
    #[cfg(feature = "parquet")]
    pub fn dataframe(&self) -> polars::prelude::DataFrame {
        self.inward().dataframe()
    }

    /// Whether [`Trajectory::write`] knows the format that `path` names. Ask before a long run.
    pub fn can_write(path: &Path) -> Result<()> {
        inner::Trajectory::can_write(path)
    }

    /// Writes a `.csv`, `.csv.gz` or `.parquet` file, whole or not at all. Only Parquet holds the other channels.
    pub fn write(&self, path: &Path) -> Result<()> {
        self.inward().write(path)
    }

    /// Whether `path` is named like a file that [`Trajectory::read`] takes.
    pub fn is_file_name(path: &Path) -> bool {
        inner::Trajectory::is_file_name(path)
    }

    /// Reads a CSV, Parquet or positions JSON file, gzipped or not, whatever it is called.
    pub fn read(path: &Path, axes: Axes) -> Result<Self> {
        Self::outward(&inner::Trajectory::read(path, axes)?)
    }
}
