//! The keys `layers`, `ik`, `vmc` and `speech` of `lab.simulate`, and what a script can learn of them afterwards.

mod audio;
mod pose;
mod stream;
mod wire;

use super::arg::{Arg, Options};
use super::context::Context;
use super::json::to_lua;
use super::names::{find_actor, selected};
use super::object::{define, method, namespace};
use super::recipe::Notes;
use super::run::ScriptRun;
use super::timeline::ScriptClock;
use crate::base::verdict::Verdict;
use crate::checks::Spec;
use crate::input::viseme::Audio;
use crate::sim::devices::{Devices, Log, add_spectrogram, weights_plot};
use crate::sim::plan::Plan;
use mlua::{Lua, Result, Table, Value};
use serde_json::json;

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    let vmc = namespace(lua, lab, "vmc")?;
    wire::register(lua, &vmc)?;
    stream::register(lua, &vmc)?;
    audio::register(lua, lab)?;
    method(lua, "vmc", receiver)?;
    define(lua, lab, "plot_weights", plot_weights)
}

/// Reads one avatar's devices.
pub(super) fn read(keys: &Options, timeline: &ScriptClock) -> Result<Devices> {
    let layers = keys.arg("layers").one_or_many()?;
    Ok(Devices {
        vmc: keys.arg("vmc").given().map(stream::sender).transpose()?,
        layers: layers.iter().map(|layer| pose::layer(layer, timeline)).collect::<Result<_>>()?,
        ik: keys.arg("ik").given().map(|table| pose::hands(table, timeline)).transpose()?,
        speech: keys.arg("speech").given().map(audio::speech).transpose()?,
    })
}

/// Samples the [`Devices`] in `notes`, one for each actor, into a plan that has its events.
pub(super) fn drive(plan: &mut Plan, timeline: &ScriptClock, notes: &mut Notes) -> Result<()> {
    let mut logs = Vec::new();
    for (actor, devices) in notes.all::<Devices>().enumerate().filter(|(_, devices)| !devices.is_empty()) {
        logs.push(devices.drive(plan, actor, &timeline.times)?);
        plan.humanoid |= !plan.actors[actor].rig.humanoid.is_empty();
    }
    for log in logs {
        notes.warnings.extend_from_slice(&log.warnings);
        notes.attach(log);
    }
    Ok(())
}

/// Gives a check what it needs to know of the run's devices.
pub(super) fn inform(spec: &mut Spec, run: &ScriptRun) -> Result<()> {
    Ok(run.run.as_ref().map_or(Ok(()), |done| Log::inform(run.notes.all(), &done.plan, spec))?)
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
    let mut heard = run.notes.all::<Log>().filter_map(|log| log.audio.as_deref());
    heard.next().filter(|_| heard.next().is_none())
}

/// The actor that `avatar` names; the first for `nil`.
fn actor(run: &ScriptRun, avatar: &Arg) -> Result<usize> {
    run.run.as_ref().zip(avatar.given()).map_or(Ok(0), |(run, name)| find_actor(&run.plan, name))
}

fn receiver(lua: &Lua, run: &ScriptRun, avatar: Value) -> Result<Value> {
    let avatar = Arg::new(lua, "vmc", avatar);
    let actor = actor(run, &avatar)?;
    let log = run.notes.all::<Log>().filter(|log| log.actor == actor).find_map(|log| log.vmc.as_ref());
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
