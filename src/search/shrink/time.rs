//! Cutting frames from either end of a case.

use super::case::Case;
use crate::sim::plan::keep_in_plan;
use std::ops::RangeInclusive;

/// Two times closer than this, in seconds, fall on the same frame.
const SAME_TIME: f64 = 1e-9;

/// Takes this many frames from a case.
pub(super) type TimeCut = fn(&Case, u32) -> Case;

/// `case` without its last `frames`.
pub(super) fn cut_end(case: &Case, frames: u32) -> Case {
    keep(case, 0..=case.runs[0].plan.clock.steps() - frames)
}

/// `case` without its first `frames`: it starts later, at rest.
pub(super) fn cut_start(case: &Case, frames: u32) -> Case {
    keep(case, frames..=case.runs[0].plan.clock.steps())
}

/// Keeps these frames of the judged run. The other may be on another clock, so it loses the same time.
fn keep(case: &Case, frames: RangeInclusive<u32>) -> Case {
    let (first, last) = frames.into_inner();
    let times = case.runs[0].plan.clock.times();
    let (start, end_cut) = (times[first as usize], times[times.len() - 1] - times[last as usize]);
    let mut case = case.clone();
    for plan in case.runs.iter_mut().map(|take| &mut take.plan) {
        let own = plan.clock.times();
        let frame_at = |time: f64| own[..own.len() - 1].partition_point(|&reached| reached < time - SAME_TIME) as u32;
        let (from, to) =
            if own == times { (first, last) } else { (frame_at(start), frame_at(own[own.len() - 1] - end_cut)) };
        keep_in_plan(plan, from, to.max(from));
    }
    if let Some(spec) = &mut case.spec {
        let mut selection = spec.selection();
        // Half a step past the last frame closes a window in seconds just after it.
        let end = times[last as usize] - start + 0.5 * case.runs[0].plan.clock.step_length(last - first);
        selection.frames = selection.frames.map(|edges| edges.map(|frame| frame.min(last + 1).saturating_sub(first)));
        selection.seconds =
            selection.seconds.map(|edges| edges.map(|time| ((time - start).clamp(0.0, end) * 1e9).round() / 1e9));
        spec.select(selection);
    }
    case
}
