//! What the checks that compare two runs share.

use super::prelude::*;
use crate::base::verdict::ROWS_JUDGED;
use glam::Vec3;
use std::collections::HashMap;

/// The reference run, whole, with the counterparts of the selected bones; and for each row of this run, its counterpart.
pub(super) fn other_run<'a>(scope: &Scope<'a>, key: &str, shared: bool) -> Judged<(Scope<'a>, Vec<Option<usize>>)> {
    let run = scope.reference(key)?;
    let rows: HashMap<&str, usize> = run.bones.iter().map(|bone| bone.label.as_str()).zip(0..).collect();
    let counterparts: Vec<Option<usize>> =
        scope.run.bones.iter().map(|bone| rows.get(bone.label.as_str()).copied()).collect();
    let bones: Vec<usize> = scope.bones.iter().filter_map(|&bone| counterparts[bone]).collect();
    if let Some(&lone) = scope.bones.iter().find(|&&bone| counterparts[bone].is_none() && (!shared || bones.is_empty()))
    {
        let missing = scope.bones.len() - bones.len();
        let finding = format!("the other run lacks {missing} of the selected bones, such as {}", scope.label(lone));
        let verdict = Bounds::at_most(0.0).verdict(missing as f64, "", &finding);
        return Err(Verdict { bone: Some(scope.label(lone).into()), ..verdict }.with_figure(ROWS_JUDGED, 0.0).into());
    }
    Ok((Scope { run, bones, window: 0..run.frames.len(), particles: None, ..scope.clone() }, counterparts))
}

/// The greatest distance of a selected bone from its rigid-follow position.
pub(super) fn peak_lag(scope: &Scope) -> Judged<f64> {
    scope.require_rigid()?;
    Ok(scope.samples().map(|(index, bone)| scope.lag(index, bone).length()).fold(0.0, f64::max))
}

/// Each selected bone's mean position over the window, by row.
pub(super) fn mean_positions(scope: &Scope) -> Vec<DVec3> {
    let mut sums = vec![DVec3::ZERO; scope.run.bones.len()];
    for (index, bone) in scope.samples() {
        sums[bone] += scope.position(index, bone);
    }
    sums.into_iter().map(|sum| sum / scope.window.len() as f64).collect()
}

impl RunAlignment {
    /// The positions of `other` on the frames of `run`, and in its place; NaN where it has none.
    pub(super) fn applied(self, run: &Trajectory, other: &Trajectory) -> Trajectory {
        let RunAlignment { place, delay } = self;
        let position = |time: f64, row: usize| {
            let before = other.times.partition_point(|&their| their <= time + SAME_TIME).checked_sub(1)?;
            let at = |index| place.transform_point3(other.world[other.sample(index, row)].as_dvec3());
            let since = time - other.times[before];
            if since <= SAME_TIME {
                return Some(at(before).as_vec3());
            }
            let step = other.times.get(before + 1)? - other.times[before];
            Some(at(before).lerp(at(before + 1), since / step).as_vec3())
        };
        let samples = run.times.iter().flat_map(|time| (0..other.bones.len()).map(move |row| (time + delay, row)));
        Trajectory {
            bones: other.bones.clone(),
            frames: run.frames.clone(),
            times: run.times.clone(),
            world: samples.map(|(time, row)| position(time, row).unwrap_or(Vec3::NAN)).collect(),
            ..Trajectory::default()
        }
    }
}

/// For each of the kernel's rows, where the reference run's bone of that name is on each frame. `None` unless it has
/// them all, throughout the window.
pub(super) fn reference_paths(kernel: &FoldBuilder, alignment: RunAlignment) -> Option<Vec<(usize, Vec<DVec3>)>> {
    let (run, other) = (kernel.rigid, alignment.applied(kernel.rigid, kernel.reference?));
    let path = |row: usize| {
        let theirs = other.bone(&run.bones[row].label)?;
        let at =
            |frame| if kernel.window.contains(&frame) { other.world[other.sample(frame, theirs)] } else { Vec3::ZERO };
        let path: Vec<DVec3> = (0..run.frames.len()).map(|frame| at(frame).as_dvec3()).collect();
        path.iter().all(|point| point.is_finite()).then_some((row, path))
    };
    kernel.rows()?.into_iter().map(path).collect()
}
