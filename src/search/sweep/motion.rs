//! Making a plan's motion larger or smaller, about its first pose.

use crate::avatar::rig::Transform;
use crate::input::clip::Keys;
use crate::sim::plan::{Plan, Track};
use glam::{DQuat, DVec3};
use std::sync::Arc;

fn turn(from: DQuat, to: DQuat, factor: f64) -> DQuat {
    let change = from.inverse() * to;
    DQuat::from_scaled_axis(if change.w < 0.0 { -change } else { change }.to_scaled_axis() * factor)
}

fn points(track: &Track<DVec3>, factor: f64) -> Track<DVec3> {
    track.map(|point| track.at(0).lerp(*point, factor))
}

/// Frame by frame, so that a turn past 180 degrees stays one.
fn rotations(track: &Track<DQuat>, factor: f64) -> Track<DQuat> {
    let (mut written, mut amplified) = (*track.at(0), *track.at(0));
    track.map(|&rotation| {
        amplified = (amplified * turn(std::mem::replace(&mut written, rotation), rotation, factor)).normalize();
        amplified
    })
}

fn keys<T: Copy>(keys: &mut Keys<T>, amplified: impl Fn(T, T) -> T) {
    if let Some(&(_, first)) = keys.0.first() {
        keys.0.iter_mut().for_each(|(_, value)| *value = amplified(first, *value));
    }
}

/// Multiplies every move and turn of the roots, nodes, clips and colliders by `factor`.
pub fn amplify(plan: &mut Plan, factor: f64) {
    if factor == 1.0 {
        return;
    }
    for actor in &mut plan.actors {
        let moved = points(&actor.root.map(|root| root.translation), factor);
        let turned = rotations(&actor.root.map(|root| root.rotation), factor);
        let roots = (0..).zip(actor.root.values());
        actor.root = roots
            .map(|(frame, root)| Transform { translation: *moved.at(frame), rotation: *turned.at(frame), ..*root })
            .collect();
        for motion in actor.nodes.values_mut() {
            motion.translation = motion.translation.as_ref().map(|track| points(track, factor));
            motion.rotation = motion.rotation.as_ref().map(|track| rotations(track, factor));
        }
        if let Some(play) = &mut actor.clip {
            let clip = Arc::make_mut(&mut play.clip);
            clip.rotations.values_mut().for_each(|track| keys(track, |first, now| first * turn(first, now, factor)));
            clip.hips.iter_mut().for_each(|track| keys(track, |first, now| first.lerp(now, factor)));
        }
    }
    for collider in &mut plan.colliders {
        collider.shape = collider.shape.map(|&now| now.moved_from(*collider.shape.at(0), factor));
    }
}
