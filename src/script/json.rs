//! Between Lua tables and JSON, and from there into any type that serde can read.

use super::arg::{Arg, FromArg};
use crate::base::error::unknown;
use mlua::{LuaSerdeExt, Result, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json, json};

/// How deep a table that becomes JSON may nest; a table that holds itself ends here.
const MAX_DEPTH: usize = 64;

/// An integer stays one and a float stays one. An empty table is an empty list, unless it came from an empty object.
impl FromArg for Json {
    fn from_arg(arg: &Arg) -> Result<Self> {
        json(arg, 0)
    }
}

fn json(arg: &Arg, depth: usize) -> Result<Json> {
    Ok(match &arg.value {
        value if value.is_nil() || value.is_null() => Json::Null,
        Value::Boolean(value) => (*value).into(),
        Value::Integer(whole) => (*whole).into(),
        Value::Number(number) if number.is_finite() => (*number).into(),
        Value::Number(_) => return Err(arg.expected("a finite number")),
        Value::String(text) => text.to_string_lossy().into(),
        Value::Table(_) if depth >= MAX_DEPTH => {
            return Err(arg.error(format!("tables nest more than {MAX_DEPTH} deep; does one hold itself?")));
        }
        Value::Table(table) if table.raw_len() > 0 || (table.is_empty() && !is_object(table)) => {
            arg.list()?.iter().map(|item| json(item, depth + 1)).collect::<Result<_>>()?
        }
        Value::Table(_) => {
            let entry = |(key, value)| Ok((key, json(&value, depth + 1)?));
            Json::Object(arg.entries()?.into_iter().map(entry).collect::<Result<_>>()?)
        }
        _ => return Err(arg.expected("a number, string, boolean or table")),
    })
}

fn is_object(table: &mlua::Table) -> bool {
    table.metatable().is_some_and(|metatable| metatable.raw_get("json_object").unwrap_or(false))
}

/// JSON as tables that a script may edit and hand back. Lists count from 1; the indices within them stay as they are.
pub(super) fn to_lua(lua: &mlua::Lua, json: &Json) -> Result<Value> {
    Ok(Value::Table(match json {
        Json::Array(items) => {
            lua.create_sequence_from(items.iter().map(|item| to_lua(lua, item)).collect::<Result<Vec<_>>>()?)?
        }
        Json::Object(entries) => {
            let table = lua.create_table()?;
            entries.iter().try_for_each(|(key, value)| table.raw_set(key.as_str(), to_lua(lua, value)?))?;
            table.set_metatable(Some(lua.create_table_from([("json_object", true)])?))?;
            table
        }
        plain => return lua.to_value(plain),
    }))
}

impl Arg {
    /// `base` with the fields that this option table gives; `nil` changes none. Its keys are `T`'s field names.
    pub fn overriding<T: Serialize + DeserializeOwned>(&self, base: &T) -> Result<T> {
        let field = |_: &str, _: &Json, arg: &Arg| match arg.value {
            // Lua makes no difference between 30 and 30.0.
            Value::Number(number) if number.fract() == 0.0 => arg.read::<i64>().map(Json::from),
            _ => arg.read(),
        };
        Ok(self.over_fields(json!(base), &[], field, |fields| serde_json::from_value(json!(fields)))?.0)
    }

    /// Puts this table's entries over `defaults`, one by one, so that an error names its key. `field` reads one, given
    /// its key and default. Those whose keys are among `others` are handed back as a table.
    pub fn over_fields<T>(
        &self,
        defaults: Json,
        others: &[&str],
        field: impl Fn(&str, &Json, &Arg) -> Result<Json>,
        build: impl Fn(&Map<String, Json>) -> serde_json::Result<T>,
    ) -> Result<(T, Arg)> {
        let (Json::Object(mut fields), rest) = (defaults, self.lua().create_table()?) else {
            unreachable!("options are a struct")
        };
        for (key, value) in self.entries_or_none()? {
            if others.contains(&key.as_str()) {
                rest.raw_set(key, value.value)?;
            } else if fields.contains_key(&key) {
                fields[&key] = field(&key, &fields[&key], &value)?;
                build(&fields).map_err(|cause| value.error(in_plain_words(&cause)))?;
            } else {
                let known = fields.keys().map(String::as_str).chain(others.iter().copied());
                return Err(self.error(unknown("key", &key, known)));
            }
        }
        Ok((build(&fields).map_err(|cause| self.error(cause))?, self.with(Value::Table(rest))))
    }
}

/// Serde's message for a value that is none of an option's choices, put as every other unknown name is.
fn in_plain_words(cause: &serde_json::Error) -> String {
    let message = cause.to_string().replace("expected u32", "expected a whole number, 0 or more");
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match quoted.split_first().filter(|_| message.starts_with("unknown variant")) {
        Some((typed, known)) => unknown("value", typed, known.iter().copied()),
        None => message,
    }
}
