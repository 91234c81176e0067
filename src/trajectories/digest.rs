//! One short name for every bit of a run's motion.

use super::{BoneKind, Trajectory};
use crate::base::num::are_finite;
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};
use std::ops::Range;
use xxhash_rust::xxh3::Xxh3;

/// A versioned hash of every spring row's position and rotation on every frame, such as `v1:5f0c…`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Digest(String);

impl Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Trajectory {
    /// The digest. Labels, `human:` rows and the other channels play no part, and a NaN's bits never do.
    pub fn digest(&self) -> Digest {
        Digester::new(self).finish(self, self.frames.len())
    }
}

/// Makes a digest a few frames at a time, so that a run can hash each while it is still in the cache.
pub struct Digester {
    hash: Xxh3,
    /// The rows that are hashed, in runs of neighbours.
    rows: Vec<Range<usize>>,
    /// One frame's position and rotation of each of them.
    values: Vec<[f32; 7]>,
    /// How many frames are hashed; `None` once one was not finite, which ends the digest.
    frames: Option<usize>,
}

impl Digester {
    /// For a trajectory that has its bones.
    pub fn new(Trajectory { bones, .. }: &Trajectory) -> Self {
        let rows: Vec<usize> = (0..bones.len()).filter(|&row| bones[row].kind != BoneKind::Human).collect();
        let mut hash = Xxh3::new();
        hash.update(&(rows.len() as u64).to_le_bytes());
        let runs = rows.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len());
        Self { hash, rows: runs.collect(), values: Vec::with_capacity(rows.len()), frames: Some(0) }
    }

    /// Goes on until the first `frames` recorded frames are hashed.
    pub fn follow(&mut self, run: &Trajectory, frames: usize) {
        while let Some(index) = self.frames.filter(|&done| done < frames) {
            self.frames = self.add(run, index).then_some(index + 1);
        }
    }

    /// The digest of the first `frames` recorded frames.
    pub fn finish(mut self, run: &Trajectory, frames: usize) -> Digest {
        self.follow(run, frames);
        Digest(format!("v1:{:032x}", self.hash.digest128()))
    }

    /// False if the frame is not finite.
    fn add(&mut self, run: &Trajectory, index: usize) -> bool {
        let row = |at: &Vec3, turn: &Quat| [at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w];
        self.values.clear();
        for rows in &self.rows {
            let samples = run.sample(index, rows.start)..run.sample(index, rows.end);
            let world = run.world[samples.clone()].iter();
            match &run.rotations {
                Some(rotations) => self.values.extend(world.zip(&rotations[samples]).map(|(at, turn)| row(at, turn))),
                None => self.values.extend(world.map(|at| row(at, &Quat::from_array([0.0; 4])))),
            }
        }
        let not_finite = match are_finite(self.values.as_flattened()) {
            true => None,
            false => self.values.iter().position(|row| !are_finite(row)),
        };
        self.values.truncate(not_finite.unwrap_or(usize::MAX));
        // Adding zero turns -0 into +0, whose sign no driver keeps.
        self.values.as_flattened_mut().iter_mut().for_each(|it| *it = f32::from_ne_bytes((*it + 0.0).to_le_bytes()));
        self.hash.update(&run.frames[index].to_le_bytes());
        self.hash.update(bytemuck::cast_slice(&self.values));
        if let Some(ordinal) = not_finite {
            self.hash.update(b"not finite");
            self.hash.update(&(ordinal as u64).to_le_bytes());
        }
        not_finite.is_none()
    }
}
