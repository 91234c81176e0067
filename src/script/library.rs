//! The table `lab`, to which each file adds its part of the API.

use super::{avatar, checks, collider, data, declare, devices, faces, frames, inspect};
use super::{object, params, run, samples, simulate, sweep, vector};
use mlua::{Lua, Result, Table};

/// What `require("springlab")` gives.
pub(super) fn library(lua: &Lua) -> Result<Table> {
    let lab = object::strict_table(lua, "lab".into())?;
    avatar::register(lua, &lab)?;
    checks::register(lua, &lab)?;
    collider::register(lua, &lab)?;
    data::register(lua, &lab)?;
    faces::register(lua, &lab)?;
    devices::register(lua, &lab)?;
    frames::register(lua, &lab)?;
    inspect::register(lua)?;
    params::register(lua, &lab)?;
    samples::register(lua)?;
    run::register(lua)?;
    declare::register(lua, &lab)?;
    simulate::register(lua, &lab)?;
    sweep::register(lua, &lab)?;
    vector::register(lua, &lab)?;
    Ok(lab)
}
