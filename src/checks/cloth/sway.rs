//! How much cloth moves, so that less clipping is not bought with stiff or flying cloth.

use super::outfit::Outfit;
use super::samples::{ClothSample, ClothSamples};
use crate::sim::replay::Replay;
use glam::{DVec3, Vec3};

/// Means over the cloth by area, in metres. A *displacement* is from where a sample would be if the springs were rigid.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sway {
    /// The root mean square of the displacement about its mean over time.
    pub swing: f64,
    /// The same, of chains that hang from the head.
    pub hair_swing: f64,
    /// The length of that mean: how far the cloth stands out, or trails.
    pub offset: f64,
}

/// Each sample's displacements, summed over frames.
pub struct Displacements<'a> {
    cloth: &'a ClothSamples,
    /// Of the vectors, and of their squares.
    sums: Vec<(DVec3, f64)>,
    frames: f64,
}

impl<'a> Displacements<'a> {
    /// Of no frame yet.
    pub fn new(cloth: &'a ClothSamples) -> Self {
        Self { cloth, sums: vec![(DVec3::ZERO, 0.0); cloth.samples.len()], frames: 0.0 }
    }

    /// Adds a frame: where the samples are, and where they would be.
    pub fn add(&mut self, sprung: &[Vec3], rigid: &[Vec3]) {
        for ((sum, squares), (sprung, rigid)) in self.sums.iter_mut().zip(sprung.iter().zip(rigid)) {
            let displacement = (*sprung - *rigid).as_dvec3();
            (*sum, *squares) = (*sum + displacement, *squares + displacement.length_squared());
        }
        self.frames += 1.0;
    }

    /// [`Sway::swing`] of the samples that `keep` admits.
    pub fn swing(&self, keep: impl Fn(&ClothSample) -> bool) -> f64 {
        let frames = self.frames.max(1.0);
        let variances =
            self.sums.iter().map(|(sum, squares)| (squares / frames - (*sum / frames).length_squared()).abs());
        self.cloth.mean(variances, keep).sqrt()
    }

    /// [`Sway::offset`] of the samples that `keep` admits.
    pub fn offset(&self, keep: impl Fn(&ClothSample) -> bool) -> f64 {
        self.cloth.mean(self.sums.iter().map(|(sum, _)| sum.length() / self.frames.max(1.0)), keep)
    }
}

impl Outfit {
    /// Of all the cloth, over the recorded frames at these `indices`.
    pub fn displacements(&self, replay: &Replay, indices: &[usize]) -> Displacements<'_> {
        let mut displacements = Displacements::new(&self.cloth);
        for &index in indices {
            let [sprung, rigid] =
                [replay.matrices(index), replay.rigid(index)].map(|it| self.cloth.positions(&self.mesh.palette(&it)));
            displacements.add(&sprung, &rigid);
        }
        displacements
    }

    /// Over the recorded frames at these `indices`.
    pub fn sway(&self, replay: &Replay, indices: &[usize]) -> Sway {
        let moved = self.displacements(replay, indices);
        let hair_swing = moved.swing(|sample| self.is_hair(sample.root));
        Sway { swing: moved.swing(|_| true), hair_swing, offset: moved.offset(|_| true) }
    }
}
