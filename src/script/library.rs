//! The table `lab`, to which each file adds its part of the API.

use super::budget::charge;
use super::{avatar, checks, collider, data, declare, devices, faces, frames, inspect, sandbox, swallowed};
use super::{object, params, run, samples, simulate, sweep, vector};
use mlua::{Lua, Result, Table};

/// The instructions that it costs to call a function whose work no other limit counts.
const HEAVY_COST: u64 = 100_000;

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
    swallowed::register(lua, &lab)?;
    for name in sweep::SEARCHES.into_iter().chain(["load_face", "transfer"]) {
        object::wrap(lua, &lab, name, |lua, work, args| charge(lua, HEAVY_COST).and_then(|()| work.call(args)))?;
    }
    Ok(lab)
}

/// The name of every check that a script can make.
pub fn check_kinds() -> Vec<String> {
    let lua = sandbox::new(Default::default(), None).expect("the library depends on no input");
    object::names(&[library(&lua).and_then(|lab| lab.raw_get("check")).expect("the library has checks")])
}
