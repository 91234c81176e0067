//! Devices in a script, and what it can learn of them after a run.

mod audio;
pub mod keys;
mod pose;
mod stream;
mod wire;

use super::arg::Arg;
use super::context::Context;
use super::json::to_lua;
use super::names::{find_actor, selected};
use super::object::{define, method, namespace};
use super::run::ScriptRun;
use crate::base::verdict::Verdict;
use crate::input::viseme::Audio;
use crate::input::vmc::{EncoderOptions, PresetNames, Rotations};
use crate::sim::devices::{add_spectrogram, perform, weights_plot};
use mlua::{Lua, Result, Table, Value};
use serde_json::json;
use stream::ScriptStream;

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    let vmc = namespace(lua, lab, "vmc")?;
    wire::register(lua, &vmc)?;
    stream::register(lua, &vmc)?;
    audio::register(lua, lab)?;
    define(lua, &vmc, "encode", encode)?;
    method(lua, "vmc", receiver)?;
    define(lua, lab, "plot_weights", plot_weights)
}

/// Puts the run's spectrogram behind a check's plot of weights.
pub(super) fn illustrate(verdict: &mut Verdict, run: &ScriptRun) {
    let plot = verdict.plot.as_mut().filter(|plot| plot.y_label == "weight");
    if let (Some(plot), Some(audio), Some(&seconds)) = (plot, only_audio(run), run.trajectory.times.last()) {
        add_spectrogram(plot, audio, seconds);
    }
}

/// The run's audio, unless several avatars each have their own.
fn only_audio(run: &ScriptRun) -> Option<&Audio> {
    let mut heard = run.logs.iter().filter_map(|log| log.audio.as_deref());
    heard.next().filter(|_| heard.next().is_none())
}

/// The actor that `avatar` names; the first for `nil`.
fn actor(run: &ScriptRun, avatar: &Arg) -> Result<usize> {
    run.run.as_ref().zip(avatar.given()).map_or(Ok(0), |(run, name)| find_actor(&run.plan, name))
}

fn receiver(lua: &Lua, run: &ScriptRun, avatar: Value) -> Result<Value> {
    let avatar = Arg::new(lua, "vmc", avatar);
    let actor = actor(run, &avatar)?;
    let log = run.logs.iter().filter(|log| log.actor == actor).find_map(|log| log.vmc.as_ref());
    let log = log.ok_or_else(|| avatar.error("the avatar was given no `vmc` stream"))?;
    let mut told = json!(log.counters());
    told["names"] = json!(log.counts.outcomes);
    told["stale_frames"] = log.stale.len().into();
    if let Some(serde_json::Value::Object(mut status)) = log.status.map(|status| json!(status)) {
        status.retain(|_, value| !value.is_null());
        told["status"] = status.into();
    }
    if let Some(seconds) = log.sender_time {
        told["sender_time"] = seconds.into();
    }
    to_lua(lua, &told)
}

fn plot_weights(lua: &Lua, (run, table): (Value, Value)) -> Result<()> {
    let arg = Arg::new(lua, "plot_weights", run);
    let run: ScriptRun = arg.read()?;
    let all: Vec<_> =
        run.trajectory.expressions.iter().map(|(name, weights)| (name.as_str(), weights.as_slice())).collect();
    if all.is_empty() {
        return Err(arg.error("nothing in the run sets an expression"));
    }
    let plot = arg.with(table).options(|keys| {
        let names: Vec<_> = all.iter().map(|&(name, _)| name.to_owned()).enumerate().collect();
        let chosen = selected(&keys.arg("expressions"), "expression", &names)?;
        let plot = weights_plot(&run.trajectory.times, chosen.into_iter().map(|at| all[at]), only_audio(&run));
        Ok(crate::base::verdict::Plot { title: keys.get("title")?.unwrap_or(plot.title), ..plot })
    })?;
    Context::of(lua).record_plot(lua, plot)
}

fn encode(lua: &Lua, (run, table): (Value, Value)) -> Result<ScriptStream> {
    let (arg, default) = (Arg::new(lua, "vmc.encode", run), EncoderOptions::default());
    let run: ScriptRun = arg.read()?;
    let plan = &run.run.as_ref().ok_or_else(|| arg.error("a trajectory that was read has no avatar to encode"))?.plan;
    let (actor, options) = arg.with(table).options(|keys| {
        let options = EncoderOptions {
            rotations: keys.choice("rotations", default.rotations, &Rotations::NAMED)?,
            names: keys.choice("names", default.names, &PresetNames::NAMED)?,
            max_bytes: keys.get::<u16>("max_bytes")?.map_or(default.max_bytes, usize::from),
        };
        Ok((actor(&run, &keys.arg("avatar"))?, options))
    })?;
    ScriptStream::new(lua, perform(plan, actor, options)?)
}
