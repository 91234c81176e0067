//! How much cloth is inside the body on the frames of a run, how deep, and where.

use super::outfit::Outfit;
use super::samples::ClothSamples;
use super::solid::Solid;
use crate::avatar::rig::HumanBone;
use crate::sim::replay::Replay;
use crate::trajectories::Trajectory;
use glam::Affine3A;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// The unit of areas.
pub const AREA: &str = "cm²";
/// Cloth that is no deeper than this merely lies on the body.
pub const LEAST_DEPTH_M: f32 = 0.002;
/// Rounding must not put the triangle that a ray met out of the reach of the search for the nearest.
const REACH_MARGIN_M: f32 = 1e-4;
/// [`usual_frames`] leaves out the start, where springs leave their rest, and takes this many frames a second.
const SETTLING_S: f64 = 1.0;
const USUAL_RATE: f64 = 15.0;

/// Clipping over some frames of a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clipped {
    /// In the order in which they were asked for.
    pub frames: Vec<ClippedFrame>,
    /// The largest first.
    pub places: Vec<ClippedPlace>,
    /// The mean of the frames' areas.
    pub mean_cm2: f64,
    /// The greatest, in metres.
    pub depth: f64,
}

/// Clipping on one frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClippedFrame {
    /// Its position among the recorded frames.
    pub index: usize,
    /// The sum over its clipped samples.
    pub area_cm2: f64,
    /// The greatest of their depths, in metres.
    pub depth: f64,
    /// The mesh's triangles that have a clipped sample, ascending.
    pub triangles: Vec<u32>,
}

/// Clipping of one chain in one part of the body.
#[derive(Clone, Debug, PartialEq)]
pub struct ClippedPlace {
    /// The label of the chain's first node.
    pub chain: String,
    /// That node.
    pub root: usize,
    /// `None` for what hangs on no humanoid bone.
    pub part: Option<HumanBone>,
    /// The mean over the frames.
    pub area_cm2: f64,
    /// The greatest, in metres.
    pub depth: f64,
    /// The position, among the recorded frames, of the first on which its area is largest.
    pub worst_index: usize,
    /// Its area on each measured frame.
    pub areas_cm2: Vec<f64>,
}

/// The area and depth of each chain, by its first node, in each part.
type ByPlace = BTreeMap<(usize, Option<HumanBone>), (f64, f64)>;

/// The frames on which avatars are compared: 15 a second, after the first second if the run is longer than that.
pub fn usual_frames(run: &Trajectory) -> Vec<usize> {
    let (Some(first), Some(last)) = (run.times.first(), run.times.last()) else { return Vec::new() };
    let stride = ((run.times.len() - 1) as f64 / (last - first) / USUAL_RATE).round().clamp(1.0, 1e9) as usize;
    let settled = run.times.partition_point(|time| time - first < SETTLING_S - 1e-6);
    (if settled + stride < run.times.len() { settled } else { 0 }..run.times.len()).step_by(stride.max(1)).collect()
}

impl ClippedPlace {
    /// The part's VRM 1.0 name.
    pub fn part_name(&self) -> &'static str {
        part_name(self.part)
    }

    /// Such as `skirt3_0 in leftUpperLeg`.
    pub fn name(&self) -> String {
        format!("{} in {}", self.chain, self.part_name())
    }
}

fn part_name(part: Option<HumanBone>) -> &'static str {
    part.map_or("body", HumanBone::name)
}

impl Clipped {
    /// The first frame that has the largest area.
    pub fn peak(&self) -> Option<&ClippedFrame> {
        self.frames.iter().rev().max_by(|a, b| a.area_cm2.total_cmp(&b.area_cm2))
    }
}

impl ClothSamples {
    /// The area of those that are deep enough in `solid` under `palette`, exempt or not. It finds no depths, and so is quick.
    pub fn clipped_cm2(&self, palette: &[Affine3A], solid: &Solid) -> f64 {
        let is_clipped = |point| solid.inside(point).is_some() && solid.nearest(point, LEAST_DEPTH_M).is_none();
        let samples = self.samples.iter().zip(self.positions(palette));
        samples.filter(|&(_, point)| is_clipped(point)).fold(0.0, |area, (sample, _)| area + sample.area_cm2)
    }
}

impl Outfit {
    /// The names of the parts that the body has.
    pub fn part_names(&self) -> Vec<&'static str> {
        let parts: std::collections::BTreeSet<_> = self.body.iter().map(|&(_, part)| part).collect();
        parts.into_iter().map(part_name).collect()
    }

    /// Measures the recorded frames at these `indices`.
    pub fn measure(&self, replay: &Replay, indices: &[usize]) -> Clipped {
        self.measure_some(replay, indices, |_, _| true)
    }

    /// The same, of those places that `keep` admits, given the chain's first node and the part's name.
    pub fn measure_some(
        &self,
        replay: &Replay,
        indices: &[usize],
        keep: impl Fn(usize, &str) -> bool + Sync,
    ) -> Clipped {
        let (frames, by_place): (Vec<ClippedFrame>, Vec<ByPlace>) =
            indices.par_iter().map(|&index| self.frame(replay, index, &keep)).unzip();
        let (labels, count) = (replay.rig().labels(), frames.len().max(1) as f64);
        let found: std::collections::BTreeSet<_> = by_place.iter().flat_map(BTreeMap::keys).copied().collect();
        let place = |(root, part): (usize, Option<HumanBone>)| {
            let (areas_cm2, depths): (Vec<f64>, Vec<f64>) =
                by_place.iter().map(|frame| frame.get(&(root, part)).copied().unwrap_or_default()).unzip();
            let worst = (0..indices.len()).rev().max_by(|&a, &b| areas_cm2[a].total_cmp(&areas_cm2[b]));
            ClippedPlace {
                chain: labels[root].clone(),
                root,
                part,
                area_cm2: areas_cm2.iter().sum::<f64>() / count,
                depth: depths.into_iter().fold(0.0, f64::max),
                worst_index: worst.map_or(0, |worst| indices[worst]),
                areas_cm2,
            }
        };
        let mut places: Vec<ClippedPlace> = found.into_iter().map(place).collect();
        places.sort_by(|a, b| b.area_cm2.total_cmp(&a.area_cm2));
        Clipped {
            mean_cm2: frames.iter().fold(0.0, |sum, frame| sum + frame.area_cm2) / count,
            depth: frames.iter().map(|frame| frame.depth).fold(0.0, f64::max),
            frames,
            places,
        }
    }

    fn frame(&self, replay: &Replay, index: usize, keep: impl Fn(usize, &str) -> bool) -> (ClippedFrame, ByPlace) {
        let palette = self.mesh.palette(&replay.matrices(index));
        let solid = self.solid(&palette);
        let (mut frame, mut places) = (ClippedFrame { index, ..ClippedFrame::default() }, ByPlace::new());
        for (sample, point) in self.cloth.samples.iter().zip(self.cloth.positions(&palette)).filter(|it| !it.0.exempt) {
            let nearest = solid.inside(point).and_then(|reach| solid.nearest(point, reach + REACH_MARGIN_M));
            let Some((depth, triangle)) = nearest.filter(|&(depth, _)| depth > LEAST_DEPTH_M) else { continue };
            let (depth, (_, part)) = (f64::from(depth), self.body[triangle]);
            if keep(sample.root, part_name(part)) {
                let (area, deepest) = places.entry((sample.root, part)).or_default();
                (*area, *deepest) = (*area + sample.area_cm2, deepest.max(depth));
                (frame.area_cm2, frame.depth) = (frame.area_cm2 + sample.area_cm2, frame.depth.max(depth));
                frame.triangles.push(sample.triangle);
            }
        }
        frame.triangles.dedup();
        (frame, places)
    }
}
