//! An avatar's mesh on the frames of a scene, with the cloth that clips on each.

use crate::avatar::mesh::CENTROID;
use crate::checks::cloth::Outfit;
use crate::results::outcome::WornMesh;
use crate::sim::plan::Plan;
use crate::sim::replay::Replay;
use crate::trajectories::Trajectory;
use glam::{Affine3A, Vec3};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Where a run has been measured on some frames, each stands for those within this many of it.
const MEASURED_REACH: usize = 2;

pub(in crate::report) struct SceneMesh {
    pub outfit: Arc<Outfit>,
    /// The triangles that show.
    pub drawn: Vec<usize>,
    /// The skinning matrices on each frame.
    pub palettes: Vec<Vec<Affine3A>>,
    /// On each frame, the positions in `drawn` of the triangles that clip.
    pub clipped: Vec<Vec<usize>>,
}

impl SceneMesh {
    /// On the recorded frames at the positions `kept`. `None` for a run that has no rotations to pose it by.
    pub fn new(worn: &WornMesh, plan: &Plan, run: &Trajectory, kept: &[usize]) -> Option<Self> {
        let (replay, outfit) = (Replay::new(plan, run, worn.actor).ok()?, worn.outfit.clone());
        let reach = if worn.measured.is_empty() { 0 } else { MEASURED_REACH };
        let (mut covered, mut wanted) = (BTreeSet::from_iter(worn.measured.iter().map(|it| it.index)), Vec::new());
        for &index in kept.iter().filter(|_| outfit.unmeasurable().is_none()) {
            if covered.range(index.saturating_sub(reach)..=index + reach).next().is_none() {
                wanted.push((index + reach).min(run.frames.len() - 1));
                covered.extend(wanted.last());
            }
        }
        let measured = [&worn.measured[..], &outfit.measure(&replay, &wanted).frames].concat();
        let mut shows: Vec<bool> =
            (0..outfit.mesh.triangles.len()).map(|it| outfit.mesh.is_drawn(it, CENTROID)).collect();
        measured.iter().flat_map(|frame| &frame.triangles).for_each(|&triangle| shows[triangle as usize] = true);
        let drawn: Vec<usize> = (0..shows.len()).filter(|&triangle| shows[triangle]).collect();
        let clipped = |&index: &usize| {
            let nearest = measured.iter().min_by_key(|frame| frame.index.abs_diff(index));
            nearest
                .iter()
                .flat_map(|frame| &frame.triangles)
                .filter_map(|&it| drawn.binary_search(&(it as usize)).ok())
                .collect()
        };
        let palettes = kept.iter().map(|&index| outfit.mesh.palette(&replay.matrices(index))).collect();
        Some(Self { clipped: kept.iter().map(clipped).collect(), palettes, drawn, outfit })
    }

    /// The corners of the drawn triangles on the scene's `index`-th frame.
    pub fn posed(&self, index: usize) -> Vec<[Vec3; 3]> {
        let mesh = &self.outfit.mesh;
        let places = Vec::from_iter((0..mesh.positions.len() as u32).map(|it| mesh.vertex(&self.palettes[index], it)));
        self.drawn.iter().map(|&it| mesh.triangles[it].corners.map(|corner| places[corner as usize])).collect()
    }
}
