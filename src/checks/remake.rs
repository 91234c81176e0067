//! The changes to a plan that symmetries make.

use crate::avatar::rig::{Chain, HALF_TURN, Shape, Transform, Version};
use crate::avatar::vrm::{self, LoadOptions};
use crate::base::error::{Error, Result};
use crate::sim::plan::{Action, ChainId, Clock, ColliderId, Event, MAX_FRAMES, Plan, Track, Velocity};
use glam::{DAffine3, DQuat, DVec3};
use std::collections::BTreeSet;
use std::sync::Arc;

/// `plan` with the whole world scaled, turned and then shifted.
pub(super) fn placed(plan: &Plan, scale: f64, turn: DQuat, offset: DVec3) -> Plan {
    let matrix = DAffine3::from_scale_rotation_translation(DVec3::splat(scale), turn, offset);
    let mut second = plan.clone();
    for actor in &mut second.actors {
        actor.root = actor.root.map(|root| Transform {
            translation: matrix.transform_point3(root.translation),
            rotation: turn * root.rotation,
            scale: root.scale * scale,
        });
        actor.force = actor.force.as_ref().map(|track| track.map(|&force| turn * force));
        if let Velocity::Given(track) = &mut actor.velocity {
            *track = track.map(|&velocity| matrix.transform_vector3(velocity));
        }
        let mirror = plan.gravity_mirror(actor);
        for joint in Arc::make_mut(&mut actor.rig).chains.iter_mut().flat_map(|chain| &mut chain.joints) {
            joint.params.gravity_direction = mirror * (turn * (mirror * joint.params.gravity_direction));
        }
    }
    for collider in second.colliders.iter_mut().filter(|collider| collider.node.is_none()) {
        collider.shape = collider.shape.map(|shape| shape.placed(&matrix, scale));
    }
    for event in &mut second.events {
        match &mut event.action {
            Action::Teleport { by, .. } => *by = matrix.transform_vector3(*by),
            Action::SetJoints { change, .. } => {
                change.gravity_direction = change.gravity_direction.map(|down| turn * down)
            }
            _ => {}
        }
    }
    if let Some(wind) = &mut second.settings.wind {
        (wind.direction, wind.amplitude) = (turn * wind.direction, wind.amplitude * scale);
    }
    second
}

/// `plan` with each actor's chains listed last to first.
pub(super) fn reordered(plan: &Plan) -> Plan {
    let mut second = plan.clone();
    second.actors.iter_mut().for_each(|actor| Arc::make_mut(&mut actor.rig).chains.reverse());
    for hit in second.colliders.iter_mut().flat_map(|collider| collider.hits.iter_mut().flatten()) {
        hit.chain = plan.actors[hit.actor].rig.chains.len() - 1 - hit.chain;
    }
    second
}

/// The steps that cover `seconds` at `fps`, which the option `key` asked for.
pub(super) fn steps_in(key: &str, seconds: f64, fps: f64) -> Result<u32> {
    match (seconds * fps - 1e-6).ceil() {
        steps if fps > 0.0 && (1.0..=f64::from(MAX_FRAMES)).contains(&steps) => Ok(steps as u32),
        _ => Err(Error::input(key, format!("the second run must have from 1 to {MAX_FRAMES} frames"))),
    }
}

/// `plan` on another clock. Its tracks are interpolated linearly, and each event waits for the next frame.
pub(super) fn resampled(plan: &Plan, clock: Clock) -> Plan {
    let (old, new) = (plan.clock.times(), clock.times());
    let source = |&time: &f64| {
        let before = old.partition_point(|&old| old <= time).saturating_sub(1);
        (before as u32, old.get(before + 1).map_or(0.0, |next| (time - old[before]) / (next - old[before])))
    };
    let moved = |frame: u32| new.partition_point(|&new| new < old[(frame as usize).min(old.len() - 1)] - 1e-9) as u32;
    let mut second = Plan { clock, ..with_tracks_from(plan, &new.iter().map(source).collect::<Vec<_>>()) };
    for Event { frame, action } in &mut second.events {
        if let Action::Pause { frames } = action {
            *frames = moved(frame.saturating_add(*frames)) - moved(*frame);
        }
        *frame = moved(*frame);
    }
    second
}

/// `plan` after a wait of about `delay` seconds, which a reset ends. Only what outlasts a reset can tell them apart.
pub(super) fn delayed(plan: &Plan, delay: f64) -> Result<Plan> {
    let steps = plan.clock.steps();
    let fps = f64::from(steps) / plan.clock.times()[steps as usize];
    let wait = steps_in("delay", delay, fps)?;
    let clock = match &plan.clock {
        Clock::Steady { fps, steps } => Clock::Steady { fps: *fps, steps: steps + wait },
        Clock::Uneven(lengths) => Clock::Uneven([vec![1.0 / fps; wait as usize], lengths.clone()].concat()),
    };
    let waited = clock.times()[wait as usize];
    let sources: Vec<_> = (0..=clock.steps()).map(|frame| (frame.saturating_sub(wait), 0.0)).collect();
    let mut second = Plan { clock, ..with_tracks_from(plan, &sources) };
    second.events.iter_mut().for_each(|event| event.frame += wait);
    second.events.insert(0, Event { frame: wait, action: Action::Reset { actor: None } });
    for play in second.actors.iter_mut().filter_map(|actor| actor.clip.as_mut()) {
        // A hair later, so that rounding does not put a loop's first instant at the end of the one before.
        play.start += play.speed * (1e-10 - waited);
    }
    if let Some(wind) = &mut second.settings.wind {
        wind.phase -= waited;
    }
    Ok(second)
}

/// `plan` with each frame's values taken from one of its frames, and a share of the way to the next.
fn with_tracks_from(plan: &Plan, sources: &[(u32, f64)]) -> Plan {
    fn resample<T: Copy>(track: &mut Track<T>, sources: &[(u32, f64)], blend: impl Fn(T, T, f64) -> T) {
        let value = |&(frame, share): &(u32, f64)| {
            if share == 0.0 { *track.at(frame) } else { blend(*track.at(frame), *track.at(frame + 1), share) }
        };
        if track.values().len() > 1
            && let Ok(resampled) = Track::try_from(sources.iter().map(value).collect::<Vec<_>>())
        {
            *track = resampled;
        }
    }
    let mut second = plan.clone();
    for actor in &mut second.actors {
        resample(&mut actor.root, sources, Transform::lerp);
        for motion in actor.nodes.values_mut() {
            motion
                .translation
                .iter_mut()
                .chain(&mut motion.scale)
                .for_each(|track| resample(track, sources, DVec3::lerp));
            motion.rotation.iter_mut().for_each(|track| resample(track, sources, DQuat::slerp));
        }
        actor.expressions.values_mut().for_each(|track| resample(track, sources, |a, b, share| a + (b - a) * share));
        actor.force.iter_mut().for_each(|track| resample(track, sources, DVec3::lerp));
        if let Velocity::Given(track) = &mut actor.velocity {
            resample(track, sources, DVec3::lerp);
        }
    }
    second.colliders.iter_mut().for_each(|collider| resample(&mut collider.shape, sources, Shape::lerp));
    second
}

/// `plan` with each 0.x avatar exported as 1.0, and any other as 0.x, and loaded again.
pub(super) fn converted(plan: &Plan) -> Result<Plan> {
    // The two versions face opposite ways, so whatever is given in a node's frame turns round with it.
    let mut second = plan.clone();
    let options = LoadOptions { strict: false, default_drag: plan.settings.default_drag, faults: plan.faults.clone() };
    for actor in &mut second.actors {
        let was_v0 = actor.rig.version == Version::Vrm0;
        actor.rig = vrm::convert(&actor.rig, if was_v0 { Version::Vrm1 } else { Version::Vrm0 }, &options)?.into();
        if std::mem::take(&mut actor.keep_facing) && was_v0 {
            actor.root = actor.root.map(|root| root.half_turned());
        }
        for motion in actor.nodes.values_mut() {
            motion.translation = motion.translation.as_ref().map(|track| track.map(|&at| at * HALF_TURN));
            motion.rotation =
                motion.rotation.as_ref().map(|track| track.map(|q| DQuat::from_xyzw(-q.x, q.y, -q.z, q.w)));
        }
    }
    for collider in second.colliders.iter_mut().filter(|collider| collider.node.is_some()) {
        collider.shape = collider.shape.map(|shape| shape.placed(&DAffine3::from_scale(HALF_TURN), 1.0));
    }
    // 0.x cuts chains up in its own way, so a chain is found again by the nodes that it turns.
    for hits in second.colliders.iter_mut().filter_map(|collider| collider.hits.as_mut()) {
        let nodes =
            |actor: usize, chain: &Chain| chain.joints.iter().map(|joint| (actor, joint.node)).collect::<Vec<_>>();
        let hit: BTreeSet<_> =
            hits.iter().flat_map(|id| nodes(id.actor, &plan.actors[id.actor].rig.chains[id.chain])).collect();
        hits.clear();
        for (actor, chains) in second.actors.iter().map(|actor| &actor.rig.chains).enumerate() {
            let is_hit = |&chain: &usize| nodes(actor, &chains[chain]).iter().any(|node| hit.contains(node));
            hits.extend((0..chains.len()).filter(is_hit).map(|chain| ChainId { actor, chain }));
        }
    }
    let mut switched = second.events.iter().map(|event| &event.action);
    if switched.any(|action| matches!(action, Action::SetCollider { collider: ColliderId::Own { .. }, .. })) {
        return Err(Error::input("events", "converting an avatar renumbers the colliders that they add or remove"));
    }
    Ok(second)
}
