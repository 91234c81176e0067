//! The keys of `lab.simulate` that belong to one avatar: what it is, and how it moves.

use super::arg::{Arg, FromArg, Options};
use super::avatar::Avatar;
use super::devices::keys::read_devices;
use super::names::find_node;
use super::timeline::ScriptClock;
use super::values::{NonNegative, Scale};
use crate::avatar::rig::Transform;
use crate::input::clip;
use crate::sim::bake;
use crate::sim::devices::{ClipChange, Devices};
use crate::sim::plan::{Actor, ClipPlay, NodeMotion, Plan, Track, Velocity};
use glam::{DQuat, DVec3};
use mlua::{Result, Value};
use std::path::{Path, PathBuf};

/// Reads one actor and its devices for `plan`, whose faults and settings bear on how its avatar is loaded.
pub(super) fn read_actor(keys: &Options, timeline: &ScriptClock, plan: &Plan) -> Result<(Actor, Devices)> {
    let avatar: Avatar =
        keys.arg_or_param("avatar")?.read::<Option<_>>()?.map_or_else(|| keys.require("avatar"), Ok)?;
    let mut actor = Actor::new(avatar.rig(&plan.faults, plan.settings.default_drag)?);
    // Before the motion is sampled, which takes seconds for a million frames.
    bake::check_size(&Plan::new(actor.clone(), timeline.clock.clone()))?;
    actor.keep_facing = keys.or("keep_facing", false)?;
    let (clip, changes) = read_clips(&keys.arg_or_param("clip")?, timeline)?;
    actor.clip = clip.map(|play| ClipPlay { speed: play.speed * timeline.retime.speed, ..play });
    if let Some(root) = keys.arg("root").given() {
        let poses = LocalParts::sample(root, timeline)?;
        actor.root = poses.iter().map(|pose| pose.over(Transform::IDENTITY)).collect();
    }
    for (name, motion) in keys.arg("nodes").entries_or_none()? {
        let node = find_node(&actor.rig, &name, &motion)?;
        move_node(&mut actor, node, &LocalParts::sample(&motion, timeline)?);
    }
    for (name, weight) in keys.arg("expressions").entries_or_none()? {
        actor.expressions.insert(name, timeline.track(&weight)?);
    }
    actor.force = keys.arg("force").given().map(|force| timeline.track(force)).transpose()?;
    let velocity = keys.arg("velocity");
    actor.velocity = match velocity.value {
        Value::Nil => Velocity::Unset,
        Value::String(_) => velocity.choice(&[("root", Velocity::Root)])?,
        _ => Velocity::Given(timeline.track(&velocity)?),
    };
    Ok((actor, Devices { changes, ..read_devices(keys, timeline)? }))
}

/// One clip, or a list in which each after the first says when it takes over.
fn read_clips(arg: &Arg, timeline: &ScriptClock) -> Result<(Option<ClipPlay>, Vec<ClipChange>)> {
    if arg.value.as_table().is_none_or(|table| table.raw_len() == 0) {
        return Ok((arg.read()?, Vec::new()));
    }
    let (list, mut changes) = (arg.list()?, Vec::<ClipChange>::new());
    for entry in &list[1..] {
        if !entry.value.is_table() {
            return Err(entry.expected("a table such as { file = \"builtin:run\", at = 1, fade = 0.3 }"));
        }
        let change = entry.options(|keys| {
            let (play, NonNegative(fade)) = (clip_play(keys)?, keys.or("fade", NonNegative(0.0))?);
            keys.require("at").map(|NonNegative(at)| ClipChange { at, fade, play })
        })?;
        if changes.last().is_some_and(|last| change.at <= last.at) {
            return Err(entry.error("its `at` must be later than that of the clip before"));
        }
        if !timeline.covers(change.at) {
            return Err(entry.error("its `at` is after the end of the run"));
        }
        changes.push(change);
    }
    Ok((Some(list[0].read()?), changes))
}

/// A path, or `{ file = ..., speed = ..., start = ..., loop = ... }`.
impl FromArg for ClipPlay {
    fn from_arg(arg: &Arg) -> Result<Self> {
        if arg.value.is_table() { arg.options(clip_play) } else { load_clip(&arg.read::<PathBuf>()?) }
    }
}

fn load_clip(file: &Path) -> Result<ClipPlay> {
    Ok(ClipPlay::new(clip::named(&file.to_string_lossy(), Path::new(""))?))
}

fn clip_play(keys: &Options) -> Result<ClipPlay> {
    let play = load_clip(&keys.require::<PathBuf>("file")?)?;
    let (speed, start) = (keys.or("speed", play.speed)?, keys.or("start", play.start)?);
    Ok(ClipPlay { speed, start, looped: keys.or("loop", play.looped)?, ..play })
}

/// The parts of a local transform that a script gave for one frame.
#[derive(Clone, Copy)]
struct LocalParts {
    position: Option<DVec3>,
    rotation: Option<DQuat>,
    scale: Option<DVec3>,
}

impl LocalParts {
    /// From a function of time that gives a table, or from a table whose values may be functions of time.
    fn sample(arg: &Arg, timeline: &ScriptClock) -> Result<Vec<Self>> {
        let moves = arg.value.is_function() || arg.entries()?.values().any(|part| part.value.is_function());
        let frames = if moves { timeline.times.len() } else { 1 };
        (0..frames)
            .map(|frame| timeline.on_frame(arg, frame))
            .enumerate()
            .map(|(frame, table)| {
                let table = table?;
                if !table.value.is_table() {
                    return Err(table.expected("a table such as { position = { 0, 0, 0 } }"));
                }
                table.options(|keys| Self::read(keys, |key| timeline.on_frame(&keys.arg(key), frame)))
            })
            .collect()
    }

    fn read(keys: &Options, now: impl Fn(&'static str) -> Result<Arg>) -> Result<Self> {
        let rotation = match (now("yaw")?.read::<Option<f64>>()?, now("rotation")?.read()?) {
            (Some(_), Some(_)) => return Err(keys.error("give `yaw` or `rotation`, not both")),
            (Some(yaw), None) => Some(DQuat::from_rotation_y(yaw.to_radians())),
            (None, rotation) => rotation,
        };
        let scale = now("scale")?.read::<Option<Scale>>()?.map(|Scale(scale)| scale);
        Ok(Self { position: now("position")?.read()?, rotation, scale })
    }

    fn over(&self, rest: Transform) -> Transform {
        Transform {
            translation: self.position.unwrap_or(rest.translation),
            rotation: self.rotation.unwrap_or(rest.rotation),
            scale: self.scale.unwrap_or(rest.scale),
        }
    }
}

/// A part that is never given stays with the clip; one that is given on some frames is at rest on the others.
fn move_node(actor: &mut Actor, node: usize, frames: &[LocalParts]) {
    fn track<T: Copy + PartialEq + Default>(
        given: impl Iterator<Item = Option<T>> + Clone,
        rest: T,
    ) -> Option<Track<T>> {
        given.clone().any(|part| part.is_some()).then(|| given.map(|part| part.unwrap_or(rest)).collect())
    }
    let rest = actor.rig.nodes[node].rest;
    let earlier = actor.nodes.remove(&node).unwrap_or_default();
    let motion = NodeMotion {
        translation: track(frames.iter().map(|frame| frame.position), rest.translation).or(earlier.translation),
        rotation: track(frames.iter().map(|frame| frame.rotation), rest.rotation).or(earlier.rotation),
        scale: track(frames.iter().map(|frame| frame.scale), rest.scale).or(earlier.scale),
    };
    actor.nodes.insert(node, motion);
}
