//! What the checks that compare two runs share.

use super::prelude::*;
use crate::base::verdict::ROWS_JUDGED;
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
