//! Cutting frames from either end of a case.

use super::case::Case;
use crate::sim::plan::{Action, Clock, Plan, Track, Velocity};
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

/// Cuts `plan` to the frames from `first` to `last`.
pub(in crate::search) fn keep_in_plan(plan: &mut Plan, first: u32, last: u32) {
    fn cut<T: Clone>(track: &mut Track<T>, first: u32, last: u32) {
        let held = track.values().len() as u32 - 1;
        let values: Vec<T> = (first..=last.min(held).max(first)).map(|frame| track.at(frame).clone()).collect();
        *track = values.try_into().expect("the range is never empty");
    }
    if let Some(wind) = &mut plan.settings.wind {
        wind.phase += plan.clock.times()[first as usize];
    }
    plan.clock = match &plan.clock {
        Clock::Steady { fps, .. } => Clock::Steady { fps: *fps, steps: last - first },
        Clock::Uneven(lengths) => Clock::Uneven(lengths[first as usize..last as usize].to_vec()),
    };
    for actor in &mut plan.actors {
        cut(&mut actor.root, first, last);
        for motion in actor.nodes.values_mut() {
            motion.translation.iter_mut().chain(&mut motion.scale).for_each(|track| cut(track, first, last));
            motion.rotation.iter_mut().for_each(|track| cut(track, first, last));
        }
        actor.force.iter_mut().for_each(|track| cut(track, first, last));
        if let Velocity::Given(track) = &mut actor.velocity {
            cut(track, first, last);
        }
    }
    plan.colliders.iter_mut().for_each(|collider| cut(&mut collider.shape, first, last));
    // What happened before the new start is done at once, as its effect may last.
    plan.events.retain_mut(|event| {
        if let Action::Pause { frames } = &mut event.action {
            *frames = event.frame.saturating_add(*frames).min(last + 1).saturating_sub(event.frame.max(first));
        }
        let happens = event.frame <= last && event.action != Action::Pause { frames: 0 };
        event.frame = event.frame.saturating_sub(first);
        happens
    });
}
