//! A whole trajectory in about a byte for each sample: rounded positions, and hashes that notice any changed bit.

use crate::base::error::{At, Error, Result};
use crate::base::files::MIB;
use crate::results::store::{gunzip, gzip};
use crate::trajectories::{Bone, Label, Trajectory};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Positions that only show a change, which the hashes decide on, are kept to this many metres.
pub(super) const STEP_M: f64 = 1e-4;
/// Those that a tolerance is judged on are kept to as little as this: about the precision of an `f32` at 1 m.
pub(super) const FINEST_STEP_M: f64 = 1e-7;
/// The largest motion once decompressed: 21 million samples, more than a scenario may hold.
const MAX_MOTION_BYTES: u64 = 256 * MIB;
const NOT_FINITE: i32 = i32::MIN;
/// How often each coordinate is differenced over time. Smooth motion then leaves small numbers.
const DIFFERENCES: usize = 2;

/// One run as a baseline keeps it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct KeptMotion {
    /// Each row's label and parent.
    pub bones: Vec<(String, Option<usize>)>,
    /// Of every bit of every row's position and rotation, for each frame from 0.
    pub frame_hashes: Vec<u32>,
    /// The same, for each row over all frames.
    pub bone_hashes: Vec<u32>,
    /// What positions are rounded to, in metres.
    #[serde(default = "usual_step", skip_serializing_if = "is_usual_step")]
    pub step_m: f64,
    /// In steps of `step_m`, by row, then axis, then frame.
    #[serde(skip)]
    pub steps: Vec<i32>,
}

fn usual_step() -> f64 {
    STEP_M
}

fn is_usual_step(step_m: &f64) -> bool {
    *step_m == STEP_M
}

/// The furthest that a run is from a baseline, in metres. Rounding leaves the true figure between `least` and `most`.
#[derive(Default)]
pub(super) struct Furthest {
    pub least: f64,
    pub metres: f64,
    pub most: f64,
}

impl KeptMotion {
    /// Whether every position is finite.
    pub fn is_finite(&self) -> bool {
        !self.steps.contains(&NOT_FINITE)
    }

    /// How far `run` is from it; `None` unless both are finite and have the same bones and frames.
    pub fn furthest(&self, run: &Trajectory) -> Option<Furthest> {
        let (frames, rows) = (self.frame_hashes.len(), self.bones.len());
        let same_bones = self.bones.iter().map(|(label, _)| label).eq(run.bones.iter().map(|bone| &bone.label));
        if !same_bones || frames != run.frames.len() || !self.is_finite() || !run.world.iter().all(|it| it.is_finite())
        {
            return None;
        }
        let (mut found, half) = (Furthest::default(), self.step_m / 2.0);
        for (index, row) in (0..frames).flat_map(|index| (0..rows).map(move |row| (index, row))) {
            let kept = [0, 1, 2].map(|axis| f64::from(self.steps[(row * 3 + axis) * frames + index]) * self.step_m);
            let off = (run.world[run.sample(index, row)].as_dvec3() - DVec3::from(kept)).abs();
            found.least = found.least.max((off - half).max(DVec3::ZERO).length());
            found.metres = found.metres.max(off.length());
            found.most = found.most.max((off + half).length());
        }
        Some(found)
    }

    pub fn of(trajectory: &Trajectory, step_m: f64) -> Self {
        let (frames, rows) = (trajectory.frames.len(), trajectory.bones.len());
        let (mut frame_hashes, mut bone_hashes) = (vec![0_u64; frames], vec![0_u64; rows]);
        let mut steps = vec![0; frames * rows * 3];
        for (index, row) in (0..frames).flat_map(|index| (0..rows).map(move |row| (index, row))) {
            let sample = trajectory.sample(index, row);
            let hash = sample_hash(trajectory, sample).to_le_bytes();
            frame_hashes[index] = xxh3_64_with_seed(&hash, frame_hashes[index]);
            bone_hashes[row] = xxh3_64_with_seed(&hash, bone_hashes[row]);
            for (axis, value) in trajectory.world[sample].to_array().into_iter().enumerate() {
                let rounded = ((f64::from(value) / step_m).round() as i32).max(NOT_FINITE + 1);
                steps[(row * 3 + axis) * frames + index] = if value.is_finite() { rounded } else { NOT_FINITE };
            }
        }
        let shortened = |hashes: Vec<u64>| hashes.into_iter().map(|hash| hash as u32).collect();
        Self {
            bones: trajectory.bones.iter().map(|bone| (bone.label.clone(), bone.parent)).collect(),
            frame_hashes: shortened(frame_hashes),
            bone_hashes: shortened(bone_hashes),
            step_m,
            steps,
        }
    }

    /// The rounded positions, on frames from 0 that have no times.
    pub fn trajectory(&self) -> Trajectory {
        let (frames, rows) = (self.frame_hashes.len(), self.bones.len());
        let metres = |steps: i32| if steps == NOT_FINITE { f32::NAN } else { (f64::from(steps) * self.step_m) as f32 };
        let point = |index: usize, row: usize| {
            Vec3::from_array([0, 1, 2].map(|axis| metres(self.steps[(row * 3 + axis) * frames + index])))
        };
        let samples = || (0..frames).flat_map(|index| (0..rows).map(move |row| (index, row)));
        let bone = |(label, parent): &(String, Option<usize>)| {
            let kind = Label::parse(label).kind;
            Bone { label: label.clone(), kind, parent: *parent, previous: *parent, ..Bone::default() }
        };
        Trajectory {
            bones: self.bones.iter().map(bone).collect(),
            frames: (0..frames as u32).collect(),
            times: vec![0.0; frames],
            world: samples().map(|(index, row)| point(index, row)).collect(),
            parent: samples().map(|(index, row)| point(index, self.bones[row].1.unwrap_or(row))).collect(),
            ..Trajectory::default()
        }
    }

    /// Base64 of the gzip of: a line of JSON, then the residuals' first bytes, second bytes, and so on.
    pub fn packed(&self) -> String {
        let mut steps = self.steps.clone();
        let frames = self.frame_hashes.len().max(1);
        for (own, above) in self.references().rev() {
            (0..3 * frames).for_each(|at| steps[own + at] = steps[own + at].wrapping_sub(steps[above + at]));
        }
        for track in steps.chunks_mut(frames) {
            for _ in 0..DIFFERENCES {
                (1..track.len()).rev().for_each(|at| track[at] = track[at].wrapping_sub(track[at - 1]));
            }
        }
        let mut bytes = serde_json::to_vec(self).expect("labels and hashes are valid JSON");
        bytes.push(b'\n');
        for plane in 0..4 {
            // The sign goes into the lowest bit, so that small numbers of either sign have zeros above.
            bytes.extend(steps.iter().map(|&step| ((step << 1) ^ (step >> 31)).to_le_bytes()[plane]));
        }
        BASE64_STANDARD.encode(gzip(&bytes, Compression::default()))
    }

    pub fn unpacked(packed: &str) -> Result<Self> {
        let bytes = gunzip(&BASE64_STANDARD.decode(packed).at("motion")?, MAX_MOTION_BYTES)?;
        let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
        let mut motion: Self = serde_json::from_slice(parts.next().unwrap_or_default()).at("motion")?;
        let (planes, frames, rows) = (parts.next().unwrap_or_default(), motion.frame_hashes.len(), motion.bones.len());
        let count = frames * rows * 3;
        let parents_exist = motion.bones.iter().all(|(_, parent)| parent.is_none_or(|parent| parent < rows));
        if planes.len() != 4 * count
            || motion.bone_hashes.len() != rows
            || frames == 0
            || !parents_exist
            || motion.step_m <= 0.0
        {
            return Err(Error::input("motion", "its bones, frames and positions do not fit together"));
        }
        let folded = (0..count).map(|at| u32::from_le_bytes([0, 1, 2, 3].map(|plane| planes[plane * count + at])));
        let mut steps: Vec<i32> = folded.map(|folded| (folded >> 1) as i32 ^ -((folded & 1) as i32)).collect();
        for track in steps.chunks_mut(frames) {
            for _ in 0..DIFFERENCES {
                (1..track.len()).for_each(|at| track[at] = track[at].wrapping_add(track[at - 1]));
            }
        }
        for (own, above) in motion.references() {
            (0..3 * frames).for_each(|at| steps[own + at] = steps[own + at].wrapping_add(steps[above + at]));
        }
        motion.steps = steps;
        Ok(motion)
    }

    /// Where each row but the first starts, and the earlier row that it is stored against: its parent, if it can be.
    fn references(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        let start = |row: usize| row * 3 * self.frame_hashes.len();
        let above = |row: usize| self.bones[row].1.filter(|&parent| parent < row).unwrap_or(row - 1);
        (1..self.bones.len()).map(move |row| (start(row), start(above(row))))
    }
}

/// Like the digest, it is blind to the sign of zero and to a NaN's bits.
fn sample_hash(trajectory: &Trajectory, sample: usize) -> u64 {
    let [x, y, z] = trajectory.world[sample].to_array();
    let [i, j, k, w] = trajectory.rotations.as_ref().map_or([0.0; 4], |rotations| rotations[sample].to_array());
    let values = [x, y, z, i, j, k, w];
    let finite = values.iter().all(|value| value.is_finite());
    if finite { xxh3_64(values.map(|value| (value + 0.0).to_le_bytes()).as_flattened()) } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trajectories::example::example;

    #[test]
    fn packing_loses_nothing_but_half_a_step() -> Result<()> {
        let mut trajectory = example(30);
        trajectory.world[179] = Vec3::new(f32::NAN, 1e30, -1e30);
        trajectory.bones[0].parent = Some(5);
        let motion = KeptMotion::of(&trajectory, STEP_M);
        assert_eq!(KeptMotion::unpacked(&motion.packed())?, motion);
        let rounded = motion.trajectory().world;
        assert!(rounded[..179].iter().zip(&trajectory.world).all(|(a, b)| a.abs_diff_eq(*b, 0.51 * STEP_M as f32)));
        assert!(rounded[179].x.is_nan() && rounded[179].y > 2e5 && rounded[179].z < -2e5);
        Ok(())
    }
}
