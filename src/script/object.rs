//! Putting functions into `lab`, and methods and fields onto its objects.
//!
//! A class keeps its members in tables, so that any file can add one and a mistyped name gets the nearest known one.

use super::budget::in_lab;
use crate::base::error::{Error, unknown};
use mlua::{
    AnyUserData, FromLuaMulti, Function, IntoLua, IntoLuaMulti, Lua, MetaMethod, MultiValue, Result, Table, Value,
};
use mlua::{UserData, UserDataMethods};

/// Sets `table[name]` to a function.
pub(super) fn define<A: FromLuaMulti, R: IntoLuaMulti>(
    lua: &Lua,
    table: &Table,
    name: &str,
    function: impl Fn(&Lua, A) -> Result<R> + 'static,
) -> Result<()> {
    table.raw_set(name, lua.create_function(move |lua, args| in_lab(lua, || function(lua, args)))?)
}

/// Replaces the function `table[name]` with `around`, which is given that function and the arguments.
pub(super) fn wrap(
    lua: &Lua,
    table: &Table,
    name: &str,
    around: fn(&Lua, &Function, MultiValue) -> Result<MultiValue>,
) -> Result<()> {
    let inner: Function = table.raw_get(name)?;
    table.raw_set(name, lua.create_function(move |lua, args| around(lua, &inner, args))?)
}

/// Makes `lab.<name>`, a table of functions in which a mistyped name is an error.
pub(super) fn namespace(lua: &Lua, lab: &Table, name: &str) -> Result<Table> {
    let table = strict_table(lua, format!("lab.{name}"))?;
    lab.raw_set(name, &table)?;
    Ok(table)
}

/// A table in which looking up an absent name is an error.
pub(super) fn strict_table(lua: &Lua, name: String) -> Result<Table> {
    let (table, metatable) = (lua.create_table()?, lua.create_table()?);
    define(lua, &metatable, "__index", move |_, (table, key): (Table, Value)| -> Result<()> {
        Err(no_such_member(&name, &key.to_string()?, &[table]))
    })?;
    table.set_metatable(Some(metatable))?;
    Ok(table)
}

fn no_such_member(owner: &str, key: &str, tables: &[Table]) -> mlua::Error {
    Error::input(owner, unknown("name", key, names(tables).iter().map(String::as_str))).into()
}

/// The sorted keys of some tables.
pub(super) fn names(tables: &[Table]) -> Vec<String> {
    let keys = tables.iter().flat_map(|table| table.pairs::<String, Value>().flatten().map(|(name, _)| name));
    let mut names: Vec<String> = keys.collect();
    names.sort();
    names
}

/// A Rust value that scripts hold. [`object!`] implements it.
pub(super) trait Object: UserData + 'static {
    /// Its class in the editor stubs, without `springlab.`.
    const CLASS: &'static str;
}

/// Makes a type an [`Object`] of a class. Given what to expect in its place, it can be read as an argument too.
macro_rules! object {
    ($type:ty, $class:literal $(, $expected:literal)?) => {
        impl mlua::UserData for $type {
            fn add_methods<M: mlua::UserDataMethods<Self>>(methods: &mut M) {
                crate::script::object::members(methods);
            }
        }
        impl crate::script::object::Object for $type {
            const CLASS: &'static str = $class;
        }
        $(impl crate::script::arg::FromArg for $type {
            fn from_arg(arg: &crate::script::arg::Arg) -> mlua::Result<Self> {
                arg.object().ok_or_else(|| arg.expected($expected))
            }
        })?
    };
}
pub(super) use object;

/// Makes an object answer to what [`method`] and [`field`] have added to its class.
pub(super) fn members<T: Object>(methods: &mut impl UserDataMethods<T>) {
    methods.add_meta_function(MetaMethod::Index, |lua, (object, key): (AnyUserData, String)| {
        let [methods, fields] = class(lua, T::CLASS)?;
        match (methods.raw_get::<Value>(key.as_str())?, fields.raw_get::<Option<Function>>(key.as_str())?) {
            (Value::Nil, Some(getter)) => getter.call(object),
            (Value::Nil, None) => Err(no_such_member(&T::CLASS.to_lowercase(), &key, &[methods, fields])),
            (method, _) => Ok(method),
        }
    });
}

/// Every class by name, each a pair of tables: its methods, and its fields' getters.
pub(super) fn classes(lua: &Lua) -> Result<Table> {
    if let Some(classes) = lua.named_registry_value("classes")? {
        return Ok(classes);
    }
    lua.set_named_registry_value("classes", lua.create_table()?)?;
    classes(lua)
}

fn class(lua: &Lua, name: &str) -> Result<[Table; 2]> {
    if let Some(class) = classes(lua)?.raw_get(name)? {
        return Ok(class);
    }
    classes(lua)?.raw_set(name, [lua.create_table()?, lua.create_table()?])?;
    class(lua, name)
}

/// Adds `object:name(...)` to the class of `T`.
pub(super) fn method<T: Object, A: FromLuaMulti, R: IntoLuaMulti>(
    lua: &Lua,
    name: &'static str,
    function: impl Fn(&Lua, &T, A) -> Result<R> + 'static,
) -> Result<()> {
    let [methods, _] = class(lua, T::CLASS)?;
    define(lua, &methods, name, move |lua, (object, args): (Value, MultiValue)| {
        let Some(object) = object.as_userdata().and_then(|object| object.borrow::<T>().ok()) else {
            let usage = format!("call it with a colon, as in `{}:{name}(...)`", T::CLASS.to_lowercase());
            return Err(Error::input(name, usage).into());
        };
        function(lua, &object, A::from_lua_multi(args, lua)?)
    })
}

/// Adds `object.name` to the class of `T`.
pub(super) fn field<T: Object, R: IntoLua>(
    lua: &Lua,
    name: &'static str,
    getter: impl Fn(&Lua, &T) -> Result<R> + 'static,
) -> Result<()> {
    let [_, fields] = class(lua, T::CLASS)?;
    define(lua, &fields, name, move |lua, object: mlua::UserDataRef<T>| getter(lua, &object))
}
