//! The run object: what a script can read of a trajectory.

use super::arg::{Arg, FromArg};
use super::budget::charge;
use super::context::Context;
use super::names::selected;
use super::object::{field, method, object};
use super::recipe::Recipe;
use super::values::{Positive, file_name};
use crate::base::error::{At, Warning, unknown};
use crate::report::{Animation, Medium};
use crate::results::outcome::RunRecord;
use crate::sim::run::Run;
use crate::trajectories::Trajectory;
use mlua::{Lua, Result, Value};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

/// A run, or a trajectory that was read, as a script holds it.
#[derive(Clone)]
pub(super) struct ScriptRun {
    /// What was recorded.
    pub trajectory: Arc<Trajectory>,
    /// With its plan; `None` for a trajectory that was read.
    pub run: Option<Rc<Run>>,
    /// What makes its plan again on another clock.
    pub recipe: Option<Recipe>,
    /// The engine that ran it, if not our own solvers.
    pub engine: Option<String>,
    /// What sampling its inputs left behind.
    pub logs: Rc<[crate::sim::devices::Log]>,
    /// What reports call it.
    pub label: Option<String>,
    /// Its place among the scenario's runs.
    pub index: usize,
}

object!(ScriptRun, "Run");

/// Whatever is given a run goes through its rows, which costs instructions.
impl FromArg for ScriptRun {
    fn from_arg(arg: &Arg) -> Result<Self> {
        let run: Self = arg.object().ok_or_else(|| arg.expected("a run from `lab.simulate`"))?;
        charge(&arg.lua(), 2_000 + run.trajectory.world.len() as u64 / 4).map(|()| run)
    }
}

impl ScriptRun {
    /// Records a trajectory that no plan made. `record` comes from [`RunRecord::of_trajectory`].
    pub fn without_plan(lua: &Lua, record: RunRecord) -> Result<Self> {
        let (trajectory, label) = (record.trajectory.clone().unwrap_or_default(), record.label.clone());
        let index = Context::of(lua).record_run(lua, record)?;
        Ok(Self { trajectory, run: None, recipe: None, engine: None, logs: Rc::default(), label, index })
    }

    /// The row with exactly the label that `arg` gives.
    pub fn bone(&self, arg: &Arg) -> Result<usize> {
        let label: String = arg.read()?;
        self.trajectory.bone(&label).ok_or_else(|| match &self.run {
            Some(run) if label.contains("human:") && !run.plan.humanoid => {
                arg.error(format!("`{label}` is recorded only with `humanoid = true`"))
            }
            _ => arg.error(unknown("bone", &label, self.trajectory.bones.iter().map(|bone| bone.label.as_str()))),
        })
    }

    /// The place of a frame among the recorded ones, the last by default; `None` if a non-finite value ended the run
    /// before it.
    pub fn frame(&self, arg: &Arg) -> Result<Option<usize>> {
        let frames = &self.trajectory.frames;
        let last = self.last_frame();
        let frame = arg.read::<Option<u32>>()?.unwrap_or(last);
        match self.trajectory.frame_index(frame) {
            None if frame <= last && frames.last().is_some_and(|&ended| frame > ended) => Ok(None),
            None => {
                let first = frames.first().unwrap_or(&0);
                Err(arg.error(format!("frame {frame} is not recorded; the run has frames {first} to {last}")))
            }
            found => Ok(found),
        }
    }

    pub fn last_frame(&self) -> u32 {
        let recorded = || self.trajectory.frames.last().copied().unwrap_or(0);
        self.run.as_ref().map_or_else(recorded, |run| run.plan.clock.steps())
    }

    fn record<T>(&self, lua: &Lua, get: impl FnOnce(&RunRecord) -> T) -> Result<T> {
        Ok(get(&Context::of(lua).outcome().runs[self.index]))
    }

    /// The rows that a pattern selects; all of them for `nil`.
    pub fn rows(&self, arg: &Arg) -> Result<Vec<usize>> {
        let labels: Vec<_> = self.trajectory.bones.iter().map(|bone| bone.label.clone()).enumerate().collect();
        selected(arg, "bone", &labels)
    }
}

pub(super) fn register(lua: &Lua) -> Result<()> {
    field(lua, "frames", |_, run: &ScriptRun| Ok(run.last_frame()))?;
    field(lua, "seconds", |_, run: &ScriptRun| Ok(run.trajectory.times.last().copied()))?;
    field(lua, "label", |_, run: &ScriptRun| Ok(run.label.clone()))?;
    field(lua, "digest", |lua, run: &ScriptRun| run.record(lua, |record| record.digest.to_string()))?;
    field(lua, "model", |lua, run: &ScriptRun| run.record(lua, |record| record.model.clone()))?;
    field(lua, "backends", |lua, run: &ScriptRun| run.record(lua, |record| record.backends.clone()))?;
    field(lua, "settings", |lua, run: &ScriptRun| {
        super::json::to_lua(lua, &run.record(lua, |record| record.settings.clone())?.into())
    })?;
    field(lua, "warnings", |lua, run: &ScriptRun| {
        run.record(lua, |record| record.warnings.iter().map(Warning::to_string).collect::<Vec<_>>())
    })?;
    method(lua, "bones", |lua, run: &ScriptRun, pattern: Value| {
        let rows = run.rows(&Arg::new(lua, "bones", pattern))?;
        Ok(rows.into_iter().map(|row| run.trajectory.bones[row].label.clone()).collect::<Vec<_>>())
    })?;
    method(lua, "time", |lua, run: &ScriptRun, frame: Value| {
        Ok(run.frame(&Arg::new(lua, "time", frame))?.map_or(f64::NAN, |index| run.trajectory.times[index]))
    })?;
    method(lua, "frame_at", |lua, run: &ScriptRun, time: Value| {
        let time: f64 = Arg::new(lua, "frame_at", time).read()?;
        let Trajectory { times, frames, .. } = &*run.trajectory;
        let after = times.partition_point(|&recorded| recorded < time).min(times.len().saturating_sub(1));
        let off = |&index: &usize| times.get(index).map_or(f64::INFINITY, |recorded| (recorded - time).abs());
        let nearest = [after.saturating_sub(1), after].into_iter().min_by(|a, b| off(a).total_cmp(&off(b)));
        Ok(nearest.and_then(|index| frames.get(index).copied()))
    })?;
    method(lua, "save", save)?;
    method(lua, "animate", animate)
}

fn save(lua: &Lua, run: &ScriptRun, (name, options): (Value, Value)) -> Result<()> {
    let arg = Arg::new(lua, "save", name);
    let name = file_name(&arg)?;
    Trajectory::can_write(Path::new(&name))?;
    let rows = arg.with(options).options(|keys| run.rows(&keys.arg("bones")))?;
    let mut bytes = Vec::new();
    run.trajectory.keep_rows(&rows).write_into(Path::new(&name), &mut bytes).at(&name)?;
    Context::of(lua).attach(lua, &name, bytes)
}

fn animate(lua: &Lua, run: &ScriptRun, (name, options): (Value, Value)) -> Result<()> {
    let arg = Arg::new(lua, "animate", name);
    let name = file_name(&arg)?;
    let medium = Medium::of(Path::new(&name))?;
    let usual = Animation::default();
    let (animation, mesh) = arg.with(options).options(|keys| {
        let animation = Animation {
            frames: keys.or("frames", usual.frames)?,
            bone: keys.get("bone")?,
            yaw: keys.or("yaw", usual.yaw)?,
            speed: keys.or("speed", Positive(usual.speed))?.0,
        };
        match keys.or("mesh", false)? {
            true if medium != Medium::Gif => Err(keys.error("only a GIF can show the `mesh`")),
            mesh => Ok((animation, mesh)),
        }
    })?;
    let context = Context::of(lua);
    let mut record = context.outcome().runs[run.index].clone();
    if mesh {
        record.show_meshes()?;
        if record.meshes.is_empty() {
            return Err(arg.error("no avatar of this run has a mesh"));
        }
    }
    let bytes = animation.render(&record, medium)?;
    context.attach(lua, &name, bytes)
}
