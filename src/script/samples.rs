//! The run's methods that read one channel. A frame after a non-finite value has ended the run reads as NaN.

use super::arg::Arg;
use super::budget::charge;
use super::object::{field, method};
use super::run::ScriptRun;
use super::vector::{quaternion, shape, transform, vector};
use crate::avatar::rig::Transform;
use crate::trajectories::{Reset, Trajectory};
use glam::{DAffine3, DQuat, Vec3};
use mlua::{IntoLuaMulti, Lua, Result, Table, Value};
use std::ops::Range;

pub(super) fn register(lua: &Lua) -> Result<()> {
    point(lua, "position", |run| &run.world)?;
    point(lua, "parent", |run| &run.parent)?;
    point(lua, "rigid", |run| &run.rigid)?;
    sampled(
        lua,
        "rotation",
        |run| run.rotations.as_deref(),
        |lua, turn| quaternion(lua, turn.map_or(DQuat::NAN, |turn| turn.as_dquat())),
    )?;
    sampled(
        lua,
        "particle",
        |run| run.particles.as_deref(),
        |lua, particle| {
            let [position, previous] =
                particle.map_or([Vec3::NAN; 2], |particle| [particle.position, particle.previous]);
            Ok((vector(lua, position)?, vector(lua, previous)?))
        },
    )?;
    sampled(
        lua,
        "radius",
        |run| Some(run.colliders.as_ref()?.hit_radii.as_slice()),
        |_, radius| Ok(radius.map_or(f64::NAN, f64::from)),
    )?;
    field(lua, "colliders", |_, run: &ScriptRun| {
        let paths = run.trajectory.colliders.iter().flat_map(|colliders| &colliders.paths);
        Ok(paths.map(|path| path.name.clone()).collect::<Vec<_>>())
    })?;
    method(lua, "collider", collider)?;
    method(lua, "contacts", contacts)?;
    method(lua, "stepping", stepping)?;
    method(lua, "root", root)?;
    method(lua, "expression", |lua, run: &ScriptRun, (name, frame): (Value, Value)| {
        let name = Arg::new(lua, "expression", name);
        let tracks: Vec<_> = run.trajectory.expressions.iter().map(|(name, track)| (name.as_str(), track)).collect();
        let weights = name.choice(&tracks)?;
        Ok(run.frame(&name.with(frame))?.map_or(f64::NAN, |index| weights[index]))
    })
}

/// A script that was written for the lab's solvers is not wrong to ask an engine for what they record.
fn absent(arg: &Arg, run: &ScriptRun) -> mlua::Error {
    let error = arg.error("the trajectory does not record that");
    match &run.trajectory.engine {
        Some(engine) => arg.context().give_up(&arg.lua(), &format!("{error} in engine `{}`", engine.name)),
        None => error,
    }
}

fn point(lua: &Lua, name: &'static str, channel: fn(&Trajectory) -> &[Vec3]) -> Result<()> {
    sampled(lua, name, move |run| Some(channel(run)), |lua, point| vector(lua, point.unwrap_or(Vec3::NAN)))
}

/// Adds `run:<name>(bone, frame)`.
fn sampled<T: Copy + 'static, R: IntoLuaMulti + 'static>(
    lua: &Lua,
    name: &'static str,
    channel: impl Fn(&Trajectory) -> Option<&[T]> + 'static,
    give: fn(&Lua, Option<T>) -> Result<R>,
) -> Result<()> {
    method(lua, name, move |lua, run: &ScriptRun, (bone, frame): (Value, Value)| {
        let arg = Arg::new(lua, name, bone);
        let (bone, index) = (run.bone(&arg)?, run.frame(&arg.with(frame))?);
        let samples =
            channel(&run.trajectory).filter(|samples| !samples.is_empty()).ok_or_else(|| absent(&arg, run))?;
        give(lua, index.map(|index| samples[run.trajectory.sample(index, bone)]))
    })
}

fn collider(lua: &Lua, run: &ScriptRun, (name, frame): (Value, Value)) -> Result<Option<Table>> {
    let arg = Arg::new(lua, "collider", name);
    let paths = &run.trajectory.colliders.as_ref().ok_or_else(|| absent(&arg, run))?.paths;
    let path = arg.choice(&paths.iter().map(|path| (path.name.as_str(), path)).collect::<Vec<_>>())?;
    run.frame(&arg.with(frame))?.and_then(|index| path.shapes[index]).map(|placed| shape(lua, &placed)).transpose()
}

/// One entry for each bone on each frame on which it was pushed.
fn contacts(lua: &Lua, run: &ScriptRun, options: Value) -> Result<Vec<Table>> {
    let (arg, recorded) = (Arg::new(lua, "contacts", options), &run.trajectory);
    let (rows, frames): (_, Range<u32>) =
        arg.options(|keys| Ok((run.rows(&keys.arg("bones"))?, keys.or("frames", 0..u32::MAX)?)))?;
    let contacts = recorded.contacts.as_ref().ok_or_else(|| absent(&arg, run))?;
    // An empty list would say that nothing touched.
    let last = frames.end.saturating_sub(1).min(run.last_frame());
    if !recorded.frames.iter().any(|it| frames.contains(it)) || recorded.frames.last() < Some(&last) {
        return Err(arg.error("the run did not record these frames: it is shorter, or a non-finite value ended it"));
    }
    charge(lua, (rows.len() * recorded.frames.len()) as u64)?;
    let mut log = Vec::new();
    for (index, &frame) in recorded.frames.iter().enumerate().filter(|(_, frame)| frames.contains(frame)) {
        for &row in &rows {
            let contact = contacts[recorded.sample(index, row)];
            if contact.count > 0 {
                let path = recorded.colliders.as_ref().and_then(|known| known.paths.get(contact.collider as usize));
                let entry = lua.create_table_from([("frame", frame), ("count", contact.count)])?;
                entry.raw_set("time", recorded.times[index])?;
                entry.raw_set("bone", recorded.bones[row].label.as_str())?;
                entry.raw_set("collider", path.map(|path| path.name.as_str()))?;
                log.push(entry);
            }
        }
    }
    Ok(log)
}

fn stepping(lua: &Lua, run: &ScriptRun, frame: Value) -> Result<Table> {
    let arg = Arg::new(lua, "stepping", frame);
    let all = run.trajectory.stepping.as_ref().ok_or_else(|| absent(&arg, run))?;
    let step = all[run.frame(&arg)?.ok_or_else(|| arg.error("a non-finite value ended the run before that frame"))?];
    let table = lua.create_table_from([
        ("dt", step.frame_s),
        ("substep", step.substep_s),
        ("carried", step.carried_s),
        ("dropped", step.dropped_s),
    ])?;
    table.raw_set("substeps", step.substeps)?;
    table.raw_set("paused", step.paused)?;
    table.raw_set("reset", step.reset.map(|reset| if reset == Reset::Asked { "asked" } else { "detected" }))?;
    Ok(table)
}

fn root(lua: &Lua, run: &ScriptRun, (frame, avatar): (Value, Value)) -> Result<Table> {
    let arg = Arg::new(lua, "root", frame);
    let actor = match (&run.run, arg.with(avatar).given()) {
        (Some(run), Some(name)) => super::names::find_actor(&run.plan, name)?,
        _ => 0,
    };
    let roots = run.trajectory.roots.get(actor).ok_or_else(|| absent(&arg, run))?;
    let (scale, rotation, translation) =
        run.frame(&arg)?.map_or(DAffine3::NAN, |index| roots[index]).to_scale_rotation_translation();
    transform(lua, &Transform { translation, rotation, scale })
}
