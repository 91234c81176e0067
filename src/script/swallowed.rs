//! A check that raises an error has judged nothing. Its scenario ends with that error even if the script catches it.

use super::budget::is_spent;
use super::object::{names, wrap};
use crate::base::error::Error;
use mlua::{Function, Lua, MultiValue, Result, Table, Value};

/// The first error that a check has raised.
struct CheckError(mlua::Error);

/// Makes every check, a mistyped one included, and the searches that make checks remember their errors.
pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    let check: Table = lab.raw_get("check")?;
    names(std::slice::from_ref(&check)).iter().try_for_each(|name| wrap(lua, &check, name, remembering))?;
    check.metatable().iter().try_for_each(|metatable| wrap(lua, metatable, "__index", remembering))?;
    super::sweep::SEARCHES.iter().try_for_each(|name| wrap(lua, lab, name, remembering))
}

fn remembering(lua: &Lua, check: &Function, args: MultiValue) -> Result<MultiValue> {
    let mut tables = args.iter().filter_map(Value::as_table);
    let is_trial = tables.any(|options| matches!(options.raw_get("record"), Ok(Value::Boolean(false))));
    check.call(args).inspect_err(|error| {
        if !is_trial && !is_spent(lua) && lua.app_data_ref::<CheckError>().is_none() {
            lua.set_app_data(CheckError(error.clone()));
        }
    })
}

/// Fails if a check has raised an error. Call it when the script has come to its end regardless.
pub(super) fn refuse(lua: &Lua, explain: impl Fn(&mlua::Error) -> Error) -> std::result::Result<(), Error> {
    match lua.remove_app_data().map(|CheckError(error)| explain(&error)) {
        Some(Error::Input { place, cause }) => {
            let why = "The script caught this error, but a check that was not made cannot pass";
            Err(Error::input(place, format!("{cause}. {why}; to try one out, give it `record = false`")))
        }
        other => other.map_or(Ok(()), Err),
    }
}
