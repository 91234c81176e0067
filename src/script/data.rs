//! `lab.load_trajectory`.

use super::arg::Arg;
use super::avatar::Avatar;
use super::context::Context;
use super::object::define;
use super::run::ScriptRun;
use crate::base::error::Warning;
use crate::results::outcome::RunRecord;
use crate::sim::imported::place_colliders;
use crate::trajectories::{Axes, Trajectory};
use mlua::{Lua, Result, Table, Value};
use std::sync::Arc;

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    define(lua, lab, "load_trajectory", load_trajectory)
}

fn load_trajectory(lua: &Lua, (path, options): (Value, Value)) -> Result<ScriptRun> {
    let (arg, context) = (Arg::new(lua, "load_trajectory", path), Context::of(lua));
    let name: String = arg.read()?;
    let (axes, avatar, label) = arg.with(options).options(|keys| {
        let axes = keys.choice("axes", Axes::default(), &Axes::NAMED)?;
        Ok((axes, keys.get::<Avatar>("avatar")?, keys.or("label", name.clone())?))
    })?;
    let mut trajectory = Trajectory::read(&context.input(lua, &name), axes)?;
    let unplaced = match avatar {
        Some(avatar) => place_colliders(&mut trajectory, &*avatar.as_loaded(lua)?)?,
        None => None,
    };
    let warnings = unplaced.iter().map(|verdict| Warning::new("avatar", &verdict.detail)).collect();
    let record = RunRecord::of_trajectory("file", Arc::new(trajectory));
    ScriptRun::without_plan(lua, RunRecord { label: Some(label), warnings, ..record })
}
