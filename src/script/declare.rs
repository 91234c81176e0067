//! `lab.scenario`.

use super::arg::Arg;
use super::budget::{fatal, in_script};
use super::context::Context;
use super::object::define;
use crate::base::error::Error;
use mlua::{Function, Lua, Result, Table, Value};
use std::collections::HashSet;

/// The most scenarios in one script.
const MAX_SCENARIOS: usize = 10_000;

/// One call of `lab.scenario`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declared {
    /// Unique within the script.
    pub name: String,
    /// Where it is declared.
    pub line: Option<u32>,
    /// For selecting it.
    pub tags: Vec<String>,
    /// Whether every shard does a part of its sweep, rather than one shard all of it.
    pub split: bool,
}

#[derive(Default)]
struct Declarations {
    bodies: Vec<(Declared, Function)>,
    names: HashSet<String>,
    /// The scenario that is to be run. The others are passed over at once, as each of them evaluates the file too.
    only: Option<String>,
}

/// Calls `top_level`, and gives the scenarios that it declared with their bodies: all of them, or `only` that one.
pub(super) fn declared_by(
    lua: &Lua,
    top_level: &Function,
    only: Option<&Declared>,
) -> Result<Vec<(Declared, Function)>> {
    lua.set_app_data(Declarations { only: only.map(|scenario| scenario.name.clone()), ..Declarations::default() });
    let returned: Value = in_script(lua, top_level, ())?;
    let Declarations { bodies, .. } = lua.remove_app_data().unwrap_or_default();
    if bodies.is_empty() && returned.is_nil() {
        let cause = "nothing to run: it neither calls `lab.scenario` nor returns a value, as a module would";
        return Err(mlua::Error::runtime(cause));
    }
    Ok(bodies)
}

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    define(lua, lab, "scenario", |lua, (name, second, third): (Value, Value, Value)| {
        let is_other = |only: &String| name.as_string().is_some_and(|name| name.to_string_lossy() != *only);
        if lua.app_data_ref::<Declarations>().is_some_and(|declared| declared.only.as_ref().is_some_and(is_other)) {
            return Ok(());
        }
        let (options, body) = if third.is_nil() && !second.is_table() { (third, second) } else { (second, third) };
        let name = Arg::new(lua, "scenario.name", name).read()?;
        let (tags, split) = Arg::new(lua, "scenario", options).options(|keys| {
            let tags = keys.arg("tags").one_or_many()?.iter().map(Arg::read).collect::<Result<_>>()?;
            Ok((tags, keys.or("split", false)?))
        })?;
        let body = Arg::new(lua, "scenario.body", body).read()?;
        declare(lua, Declared { name, line: Context::of(lua).line(lua), tags, split }, body)
    })
}

fn declare(lua: &Lua, declared: Declared, body: Function) -> Result<()> {
    let refuse = |cause: String| Err(Error::input("scenario", cause).into());
    let Some(mut declarations) = lua.app_data_mut::<Declarations>() else {
        return refuse("a scenario cannot be declared inside another".into());
    };
    if declarations.bodies.len() >= MAX_SCENARIOS {
        return Err(fatal(lua, format!("the script declares more than {MAX_SCENARIOS} scenarios")));
    }
    if !declarations.names.insert(declared.name.clone()) {
        return refuse(format!("the script already has a scenario called `{}`", declared.name));
    }
    declarations.bodies.push((declared, body));
    Ok(())
}
