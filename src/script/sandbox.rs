//! A Lua state that repeats exactly and reaches nothing outside itself.

use super::budget::{self, ScriptLimits, charge};
use super::key_order;
use super::object::define;
use crate::base::error::Error;
use mlua::chunk::{Chunk, ChunkMode};
use mlua::{Lua, LuaOptions, Result, StdLib, Table, Value};
use std::time::Duration;

/// The chunk name of our own Lua code, which messages pass over.
pub(super) const OWN_CHUNK: &str = "[springlab]";

/// Makes a state with the repeatable library and its limits.
pub(super) fn new(limits: ScriptLimits, time_limit: Option<Duration>) -> Result<Lua> {
    let libraries = StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH;
    let lua = Lua::new_with(libraries, LuaOptions::default())?;
    budget::install(&lua, limits, time_limit)?;

    let globals = lua.globals();
    for name in ["dofile", "loadfile", "collectgarbage", "warn"] {
        globals.raw_remove(name)?;
    }
    replace_maths(&lua, &globals.get("math")?)?;
    replace_random(&lua, &globals.get("math")?)?;
    let spend = lua.create_function(charge)?;
    let is_fatal = lua.create_function(|lua, problem: Value| Ok(is_fatal(lua, &problem)))?;
    own_chunk(&lua, include_str!("lua/repeatable.lua")).call::<()>((is_fatal, key_order::scanner(&lua)?, spend))?;
    Ok(lua)
}

/// Lua code of ours. An error inside it is blamed on the script's line that called it.
pub(super) fn own_chunk<'a>(lua: &Lua, code: &'a str) -> Chunk<'a> {
    lua.load(code).set_name(format!("={OWN_CHUNK}")).set_mode(ChunkMode::Text)
}

fn is_fatal(lua: &Lua, problem: &Value) -> bool {
    let fatal_in_itself = match problem {
        Value::String(text) => *text == "not enough memory",
        Value::Error(error) => {
            matches!(error.downcast_ref(), Some(Error::Machine(_)))
                || error.chain().any(|cause| matches!(cause.downcast_ref(), Some(mlua::Error::MemoryError(_))))
        }
        _ => false,
    };
    fatal_in_itself || budget::is_spent(lua)
}

/// The C library's results differ between systems; `libm`'s do not.
fn replace_maths(lua: &Lua, math: &Table) -> Result<()> {
    type Unary = fn(f64) -> f64;
    let unary: [(&str, Unary); 6] = [
        ("sin", libm::sin),
        ("cos", libm::cos),
        ("tan", libm::tan),
        ("asin", libm::asin),
        ("acos", libm::acos),
        ("exp", libm::exp),
    ];
    for (name, function) in unary {
        math.raw_set(name, lua.create_function(move |lua, x: f64| charge(lua, 10).map(|()| function(x)))?)?;
    }
    define(lua, math, "atan", |_, (y, x): (f64, Option<f64>)| Ok(libm::atan2(y, x.unwrap_or(1.0))))?;
    define(lua, math, "log", |_, (x, base): (f64, Option<f64>)| {
        Ok(match base {
            None => libm::log(x),
            Some(2.0) => libm::log2(x),
            Some(10.0) => libm::log10(x),
            Some(base) => libm::log(x) / libm::log(base),
        })
    })?;
    // Left by some builds for Lua 5.3's sake.
    ["cosh", "sinh", "tanh", "log10", "pow"].into_iter().try_for_each(|name| math.raw_remove(name))
}

/// Lua 5.4's own generator is the same everywhere; only its seeding from the clock has to go.
fn replace_random(lua: &Lua, math: &Table) -> Result<()> {
    let seed: mlua::Function = math.get("randomseed")?;
    seed.call::<()>(0)?;
    define(lua, math, "randomseed", move |_, (first, second): (Option<f64>, Option<i64>)| {
        let first =
            first.map_or(0, |number| if number.fract() == 0.0 { number as i64 } else { number.to_bits() as i64 });
        seed.call::<()>((first, second.unwrap_or(0)))
    })
}
