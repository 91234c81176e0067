//! Trackers, hand targets and microphones as sources of motion.
//!
//! They are sampled on the simulated clock into an actor's tracks before any stepping, so a [`Plan`] stays plain data
//! and no solver or other engine knows of them.

mod changes;
mod compositor;
mod log;
mod performer;
#[cfg(test)]
mod tests;
mod tracks;

pub use changes::ClipChange;
pub use log::{Log, add_spectrogram, weights_plot};
pub use performer::{perform, reenact};

use crate::avatar::rig::Transform;
use crate::base::error::{Error, Result};
use crate::input::ik::Goal;
use crate::input::layers::{LayerPose, Mode};
use crate::input::skeleton::Skeleton;
use crate::input::viseme::{self, Audio};
use crate::input::vmc::{self, Stream};
use crate::sim::plan::{Action, Actor, Plan, Poser, Track};
use changes::Playlist;
use compositor::{Compositor, DeviceFrame};
use glam::DVec3;
use std::sync::Arc;
use tracks::Tracks;

/// The most steps in a run that has devices: over an hour at 60 fps. Every bone that they move gets a value on each.
const MAX_DEVICE_FRAMES: u32 = 250_000;

/// What drives one avatar, over its clip and node tracks.
#[derive(Clone, Debug, Default)]
pub struct Devices {
    /// The clips that follow the actor's own, in order of time.
    pub changes: Vec<ClipChange>,
    /// A VMC sender.
    pub vmc: Option<(Arc<Stream>, vmc::VmcOptions)>,
    /// Scripted layers. Those of one priority act in listed order, after a device of that priority.
    pub layers: Vec<Layer>,
    /// Hand targets and finger curls.
    pub ik: Option<Hands>,
    /// A microphone.
    pub speech: Option<(Arc<Audio>, viseme::VisemeOptions)>,
}

/// A scripted pose layer.
#[derive(Clone, Debug)]
pub struct Layer {
    /// Higher ones act later.
    pub priority: i32,
    /// How it combines with those below.
    pub mode: Mode,
    /// What it asks for.
    pub poses: Track<LayerPose>,
}

impl Layer {
    /// The priority of a layer that names none: just below arm IK.
    pub const DEFAULT_PRIORITY: i32 = 6;
}

/// The arm IK layer's inputs.
#[derive(Clone, Debug)]
pub struct Hands {
    /// The layer's weight, which multiplies each goal's.
    pub weight: Track<f64>,
    /// The left hand's, then the right's.
    pub goals: [Track<Goal>; 2],
}

impl Devices {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        !self.moves_bones() && self.speech.is_none() && self.layers.is_empty()
    }

    fn moves_bones(&self) -> bool {
        let has_bones = |layer: &Layer| layer.poses.values().iter().any(|pose| !pose.bones.is_empty());
        !self.changes.is_empty() || self.vmc.is_some() || self.ik.is_some() || self.layers.iter().any(has_bones)
    }

    /// Writes their motion into the tracks of one of the plan's actors. `times` is their own time on each frame.
    pub fn drive(&self, plan: &mut Plan, actor: usize, times: &[f64]) -> Result<Log> {
        let base = plan.actors[actor].clone();
        if plan.clock.steps() > MAX_DEVICE_FRAMES {
            return Err(Error::input("frames", format!("a run with devices may have {MAX_DEVICE_FRAMES} at most")));
        }
        if self.moves_bones() && base.rig.humanoid.is_empty() {
            return Err(Error::input("avatar", "clips, VMC, IK and pose layers need an avatar with a humanoid"));
        }
        let (poser, skeleton) = (Poser::new(&base)?, Skeleton::new(&base.rig)?);
        let mut compositor = Compositor::new(self, &base, &skeleton, &plan.faults)?;
        let playlist = Playlist::new(&base, &self.changes)?;
        let mut tracks = Tracks::new(&base, plan.clock.times());
        for ((frame, run_time), (&time, shift)) in
            (0..).zip(plan.clock.times()).zip(times.iter().zip(teleports(plan, actor)))
        {
            let below = poser.animated(frame, run_time);
            let (pose, mut weights) = playlist.frame(frame, [time, run_time], &below);
            let mut made = compositor.frame(frame, time, shift, &pose);
            weights.append(&mut made.replaced);
            tracks.push(&below, DeviceFrame { replaced: weights, ..made });
        }
        let mut log = compositor.finish(actor);
        log.warnings.extend(self.changes.iter().flat_map(|change| change.play.clip.warnings.clone()));
        tracks.write(&mut plan.actors[actor]);
        Ok(log)
    }
}

/// How far events have shifted an actor's root, on each frame.
fn teleports(plan: &Plan, actor: usize) -> Vec<DVec3> {
    let mut shifts = vec![DVec3::ZERO; plan.clock.steps() as usize + 1];
    for event in &plan.events {
        if let (Action::Teleport { actor: moved, by }, Some(shift)) =
            (&event.action, shifts.get_mut(event.frame as usize))
            && *moved == actor
        {
            *shift += by;
        }
    }
    (1..shifts.len()).for_each(|frame| shifts[frame] = shifts[frame] + shifts[frame - 1]);
    shifts
}

/// Converts a root between VMC's +Z facing and this actor's. Applied twice, it changes nothing.
fn as_facing(actor: &Actor, skeleton: &Skeleton, root: Transform) -> Transform {
    let (translation, rotation) =
        (skeleton.humanoid.turn_point(root.translation), skeleton.humanoid.turn(root.rotation));
    if actor.keep_facing { Transform { translation, rotation, ..root } } else { root }
}

fn shifted(root: Transform, shift: DVec3) -> Transform {
    Transform { translation: root.translation + shift, ..root }
}
