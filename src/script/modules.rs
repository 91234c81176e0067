//! `require`, `print`, and the loading of a script's text.

use super::budget::in_script;
use super::context::Context;
use super::object::define;
use super::source;
use crate::base::error::Error;
use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, MultiValue, Result, Table, Value};
use std::path::{Path, PathBuf};

/// Sets the globals `require` and `print`.
pub(super) fn install(lua: &Lua, lab: Table) -> Result<()> {
    let loaded = lua.create_table()?;
    define(lua, &lua.globals(), "require", move |lua, name: String| match name.as_str() {
        "springlab" => Ok(Value::Table(lab.clone())),
        _ => require(lua, &loaded, &name),
    })?;
    let tostring: Function = lua.globals().get("tostring")?;
    define(lua, &lua.globals(), "print", move |lua, values: MultiValue| {
        let shown = |value| Ok(tostring.call::<mlua::LuaString>(value)?.to_string_lossy());
        Context::of(lua).print(lua, values.into_iter().map(shown).collect::<Result<Vec<_>>>()?.join("\t"))
    })
}

/// Compiles a script or module.
pub(super) fn compile(lua: &Lua, path: &Path, text: &str) -> Result<Function> {
    let context = Context::of(lua);
    context.sources.borrow_mut().push(path.display().to_string());
    context.inputs.borrow_mut().insert(path.to_owned());
    // As Lua does in a file, pass over a first line such as `#!/usr/bin/env springlab run`.
    let code = if text.starts_with('#') { text.trim_start_matches(|letter| letter != '\n') } else { text };
    lua.load(code).set_name(format!("@{}", path.display())).set_mode(ChunkMode::Text).into_function()
}

fn require(lua: &Lua, loaded: &Table, name: &str) -> Result<Value> {
    let path = find(lua, name)?;
    let key = std::fs::canonicalize(&path).unwrap_or_else(|_| path.clone()).display().to_string();
    match loaded.raw_get(key.as_str())? {
        Value::Nil => loaded.raw_set(key.as_str(), Value::NULL)?,
        loading if loading.is_null() => return Err(Error::input("require", format!("`{name}` requires itself")).into()),
        module => return Ok(module),
    }
    let module =
        source::read(&path).map_err(Into::into).and_then(|text| in_script(lua, &compile(lua, &path, &text)?, name));
    let module = module.map(|module: Value| if module.is_nil() { Value::Boolean(true) } else { module });
    loaded.raw_set(key, module.clone().unwrap_or(Value::Nil))?;
    module
}

/// `a.b` is `a/b.lua` or `a/b/init.lua`; a name with a slash is a path. Either is beside the caller, or the script.
fn find(lua: &Lua, name: &str) -> Result<PathBuf> {
    let context = Context::of(lua);
    let stem = if name.contains('/') { name.trim_end_matches(".lua").to_owned() } else { name.replace('.', "/") };
    let beside = |from: &Path| [".lua", "/init.lua"].map(|end| source::beside(from, &format!("{stem}{end}")));
    let candidates = [beside(&context.caller(lua)), beside(&context.script)].concat();
    let missing = || Error::input("require", format!("no module `{name}`: there is no {}", candidates[0].display()));
    Ok(candidates.iter().find(|path| source::is_file(path)).ok_or_else(missing)?.clone())
}
