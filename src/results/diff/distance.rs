//! How far apart two trajectories are, on the bones and frames that both have.

use crate::base::verdict::{Annotation, Plot, Series, amount};
use crate::trajectories::{Bone, Trajectory, pair_rows};
use glam::Vec3;

/// How many bones get a curve of their own.
const PLOTTED_BONES: usize = 4;
const MILLIMETRES: f64 = 1000.0;

/// Two trajectories, with their common rows and frames as pairs of indices.
pub(crate) struct Overlap<'a> {
    pub sides: [&'a Trajectory; 2],
    pub rows: Vec<[usize; 2]>,
    pub frames: Vec<[usize; 2]>,
}

/// The distances between one kind of point on both sides.
pub(crate) struct Distances<'a> {
    overlap: &'a Overlap<'a>,
    points: [&'a [Vec3]; 2],
    /// The largest on each common frame.
    pub by_frame: Vec<f64>,
    /// Each common row's largest, the worst first.
    pub by_bone: Vec<Peak>,
}

/// Where one bone is furthest off.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Peak {
    pub metres: f64,
    /// Index into [`Overlap::rows`].
    pub row: usize,
    /// Index into [`Overlap::frames`].
    pub frame: usize,
}

impl<'a> Overlap<'a> {
    pub fn new(a: &'a Trajectory, b: &'a Trajectory) -> Self {
        let rows = pair_rows(&a.bones, &b.bones)
            .into_iter()
            .enumerate()
            .filter_map(|(row, counterpart)| Some([row, counterpart?]));
        let frames = a.frames.iter().enumerate().filter_map(|(index, &frame)| Some([index, b.frame_index(frame)?]));
        Self { sides: [a, b], rows: rows.collect(), frames: frames.collect() }
    }

    /// The first side's label for a common row.
    pub fn label(&self, row: usize) -> &'a str {
        &self.sides[0].bones[self.rows[row][0]].label
    }

    /// The number of a common frame.
    pub fn frame(&self, frame: usize) -> u32 {
        self.sides[0].frames[self.frames[frame][0]]
    }

    /// The rows of one side that the other lacks.
    pub fn single_rows(&self, side: usize) -> impl Iterator<Item = &'a Bone> {
        singles(&self.sides[side].bones, &self.rows, side)
    }

    /// The frames of one side that the other lacks.
    pub fn single_frames(&self, side: usize) -> impl Iterator<Item = u32> {
        singles(&self.sides[side].frames, &self.frames, side).copied()
    }

    fn time(&self, frame: usize) -> f64 {
        self.sides[0].times[self.frames[frame][0]]
    }

    /// Measures between `points`, a sample vector of each side; `None` if nothing is in common.
    pub fn distances(&'a self, points: [&'a [Vec3]; 2]) -> Option<Distances<'a>> {
        if self.rows.is_empty() || self.frames.is_empty() {
            return None;
        }
        let mut found = Distances { overlap: self, points, by_frame: Vec::new(), by_bone: Vec::new() };
        let mut by_bone: Vec<_> = (0..self.rows.len()).map(|row| Peak { metres: 0.0, row, frame: 0 }).collect();
        for frame in 0..self.frames.len() {
            let mut largest = 0.0_f64;
            for peak in &mut by_bone {
                let metres = found.at(frame, peak.row);
                largest = largest.max(metres);
                if metres > peak.metres {
                    (peak.metres, peak.frame) = (metres, frame);
                }
            }
            found.by_frame.push(largest);
        }
        by_bone.sort_by(|a, b| b.metres.total_cmp(&a.metres).then(a.frame.cmp(&b.frame)));
        Some(Distances { by_bone, ..found })
    }
}

fn singles<'a, T>(all: &'a [T], pairs: &[[usize; 2]], side: usize) -> impl Iterator<Item = &'a T> + use<'a, T> {
    let mut paired = vec![false; all.len()];
    pairs.iter().for_each(|pair| paired[pair[side]] = true);
    all.iter().zip(paired).filter(|(_, paired)| !paired).map(|(single, _)| single)
}

impl Distances<'_> {
    /// Infinite where either side is not finite: a NaN agrees with nothing.
    fn at(&self, frame: usize, row: usize) -> f64 {
        let Overlap { sides, rows, frames } = self.overlap;
        let point = |side: usize| self.points[side][sides[side].sample(frames[frame][side], rows[row][side])];
        Some(point(0).as_dvec3().distance(point(1).as_dvec3())).filter(|it| it.is_finite()).unwrap_or(f64::INFINITY)
    }

    /// Where the worst bone is furthest off, in words.
    pub fn worst(&self) -> String {
        let Peak { metres, row, frame } = self.by_bone[0];
        let (label, frame) = (self.overlap.label(row), self.overlap.frame(frame));
        if metres.is_finite() {
            format!("{label} is {} off on frame {frame}", amount(metres, "m"))
        } else {
            format!("{label} is not finite on frame {frame}")
        }
    }

    /// The worst bones' distances over time, with `parting`, a common frame, marked.
    pub fn plot(&self, title: &str, parting: Option<usize>, tolerance: Option<f64>) -> Plot {
        let overlap = self.overlap;
        let curve = |label: &str, metres: &dyn Fn(usize) -> f64| {
            let point = |frame| (overlap.time(frame), metres(frame) * MILLIMETRES);
            Series::thinned(label, (0..overlap.frames.len()).map(point))
        };
        let bones = self.by_bone.iter().take(PLOTTED_BONES);
        let bones = bones.map(|peak| curve(overlap.label(peak.row), &|frame| self.at(frame, peak.row)));
        let Peak { metres, frame, .. } = self.by_bone[0];
        let marks = [
            tolerance
                .map(|it| Annotation::Limit { y: it * MILLIMETRES, label: format!("tolerance {}", amount(it, "m")) }),
            parting.map(|at| Annotation::Event { x: overlap.time(at), label: format!("frame {}", overlap.frame(at)) }),
            Some(Annotation::Worst { x: overlap.time(frame), y: metres * MILLIMETRES, label: amount(metres, "m") }),
        ];
        Plot {
            title: title.into(),
            x_label: "time (s)".into(),
            y_label: "distance (mm)".into(),
            series: bones.chain([curve("largest of all", &|frame| self.by_frame[frame])]).collect(),
            backdrop: None,
            annotations: marks.into_iter().flatten().collect(),
        }
    }
}
