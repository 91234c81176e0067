//! Cutting a plan to some of its frames.

use super::{Action, Clock, Plan, Track, Velocity};

/// Cuts `plan` to the frames from `first` to `last`.
pub fn keep_in_plan(plan: &mut Plan, first: u32, last: u32) {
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
