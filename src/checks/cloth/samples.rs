//! Points spread over cloth, each of which stands for a little of its area.

use crate::avatar::mesh::SkinnedMesh;
use glam::{Affine3A, Vec3, Vec4};

/// A point of a cloth triangle.
#[derive(Clone, Copy, Debug)]
pub struct ClothSample {
    /// Its triangle in the mesh.
    pub triangle: u32,
    /// Its place in that triangle.
    pub barycentric: Vec3,
    /// The area that it stands for, in the bind pose.
    pub area_cm2: f64,
    /// The first node of its triangle's chain.
    pub root: usize,
    /// Whether it is inside the body in the bind pose, as a hair's root is. It then never counts as clipped.
    pub exempt: bool,
}

/// Samples, ready to be skinned.
#[derive(Clone, Debug, Default)]
pub struct ClothSamples {
    /// In the order of their triangles.
    pub samples: Vec<ClothSample>,
    /// A sample is the sum of its terms: each a joint's matrix times a weighted point, whose weight is in `w`.
    terms: Vec<(usize, Vec4)>,
    /// Where each sample's terms end.
    ends: Vec<usize>,
}

/// The centroids of the `cuts` × `cuts` equal triangles that make up a triangle.
pub(super) fn centroids(cuts: usize) -> impl Iterator<Item = Vec3> {
    [(1.0 / 3.0, cuts), (2.0 / 3.0, cuts - 1)].into_iter().flat_map(move |(offset, rows): (f32, usize)| {
        (0..rows).flat_map(move |i| (0..rows - i).map(move |j| (i, j))).map(move |(i, j)| {
            let (u, v) = ((i as f32 + offset) / cuts as f32, (j as f32 + offset) / cuts as f32);
            Vec3::new(1.0 - u - v, u, v)
        })
    })
}

impl ClothSamples {
    /// Prepares these `samples` of `mesh`.
    pub fn new(mesh: &SkinnedMesh, samples: Vec<ClothSample>) -> Self {
        let (mut terms, mut ends) = (Vec::<(usize, Vec4)>::new(), Vec::new());
        for sample in &samples {
            let first = terms.len();
            let corners = mesh.triangles[sample.triangle as usize].corners;
            for (corner, share) in corners.into_iter().map(|it| it as usize).zip(sample.barycentric.to_array()) {
                for (joint, weight) in mesh.influences[corner].iter() {
                    let point = mesh.positions[corner].extend(1.0) * (weight * share);
                    match terms[first..].iter_mut().find(|(known, _)| *known == joint) {
                        Some((_, sum)) => *sum += point,
                        None => terms.push((joint, point)),
                    }
                }
            }
            ends.push(terms.len());
        }
        Self { samples, terms, ends }
    }

    /// About `count` of the samples that `keep` admits, evenly spread by area. Together they stand for the same area.
    pub fn thinned(&self, mesh: &SkinnedMesh, count: usize, seed: u64, keep: impl Fn(&ClothSample) -> bool) -> Self {
        let kept = || self.samples.iter().filter(|sample| keep(sample));
        let share = kept().map(|sample| sample.area_cm2).sum::<f64>() / count as f64;
        // Each stretch of area gives one sample, from a place that varies, lest the choice follow the mesh's own rows.
        let mut marks =
            (0..count).map(|at| (at as f64 + crate::base::num::random::unit(seed, at as u64, "")) * share).peekable();
        let (mut passed, mut chosen) = (0.0, Vec::new());
        for sample in kept() {
            passed += sample.area_cm2;
            let times = std::iter::from_fn(|| marks.next_if(|&mark| mark < passed)).count();
            chosen.extend((times > 0).then_some(ClothSample { area_cm2: share * times as f64, ..*sample }));
        }
        Self::new(mesh, chosen)
    }

    /// Where each sample is under `palette`.
    pub fn positions(&self, palette: &[Affine3A]) -> Vec<Vec3> {
        let moved = |&(joint, point): &(usize, Vec4)| {
            palette[joint].transform_vector3(point.truncate()) + Vec3::from(palette[joint].translation) * point.w
        };
        let mut start = 0;
        self.ends
            .iter()
            .map(|&end| self.terms[std::mem::replace(&mut start, end)..end].iter().map(moved).sum())
            .collect()
    }

    /// The mean of a figure for each sample, weighted by area, over those that `keep` admits; 0 if there are none.
    pub fn mean(&self, figures: impl Iterator<Item = f64>, keep: impl Fn(&ClothSample) -> bool) -> f64 {
        let kept = self.samples.iter().zip(figures).filter(|(sample, _)| keep(sample));
        let (sum, area) =
            kept.fold((0.0, 0.0), |(sum, area), (it, figure)| (sum + figure * it.area_cm2, area + it.area_cm2));
        if area > 0.0 { sum / area } else { 0.0 }
    }
}
