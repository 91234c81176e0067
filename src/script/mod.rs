//! The Lua API: it builds plans, runs them and records checks.
//!
//! Each scenario runs in a state of its own, in which the whole file is evaluated again. A file that adds to the API
//! has a `register` function, listed in [`library`], and a file of stubs under `src/script/stubs/`.

mod actor;
mod arg;
mod avatar;
mod budget;
mod checks;
mod collider;
mod context;
mod data;
mod devices;
mod events;
mod faces;
mod failure;
mod inspect;
mod json;
mod modules;
mod names;
mod object;
mod recipe;
mod rig;
mod run;
mod samples;
mod sandbox;
mod scenario;
mod simulate;
pub mod source;
mod stubs;
mod sweep;
mod timeline;
mod values;
mod vector;
mod watchdog;

pub use context::{DEFERRED, KEPT_WORK, Lab, Variant};
pub use scenario::{Declared, Finished, Script};
pub use stubs::stubs;
pub use watchdog::supervised;

use mlua::{Lua, Result, Table};

/// What `require("springlab")` gives.
fn library(lua: &Lua) -> Result<Table> {
    let lab = object::strict_table(lua, "lab".into())?;
    avatar::register(lua, &lab)?;
    checks::register(lua, &lab)?;
    collider::register(lua, &lab)?;
    data::register(lua, &lab)?;
    faces::register(lua, &lab)?;
    devices::register(lua, &lab)?;
    run::register(lua)?;
    scenario::register(lua, &lab)?;
    simulate::register(lua, &lab)?;
    sweep::register(lua, &lab)?;
    vector::register(lua, &lab)?;
    Ok(lab)
}
