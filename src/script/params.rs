//! Parameters: `lab.param`, and the keys that take their value from one.

use super::arg::{Arg, Options};
use super::context::Context;
use super::object::define;
use crate::base::error::Error;
use mlua::{IntoLua, Lua, Result, Table, Value};

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    define(lua, lab, "param", |lua, (key, default): (Value, Value)| {
        let key: String = Arg::new(lua, "param.key", key).read()?;
        Context::of(lua).param(&key).map_or(Ok(default.clone()), |text| parameter(lua, &key, text, &default))
    })
}

impl Options {
    /// The value of `key` or, if it is absent, of the parameter of that name.
    pub fn arg_or_param(&self, key: &'static str) -> Result<Arg> {
        let (arg, context) = (self.arg(key), self.whole().context());
        match arg.value.is_nil().then(|| context.param(key)).flatten() {
            Some(text) => Ok(arg.with(parameter(&arg.lua(), key, text, &Value::Nil)?)),
            None => Ok(arg),
        }
    }
}

/// `text` as a value of the same type as `default`; with no default, as a number or boolean if it reads as one.
fn parameter(lua: &Lua, key: &str, text: &str, default: &Value) -> Result<Value> {
    let number = || {
        let float = || text.trim().parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Number);
        text.trim().parse().ok().map(Value::Integer).or_else(float)
    };
    let boolean = || text.trim().to_lowercase().parse().ok().map(Value::Boolean);
    let (value, expected) = match default {
        Value::Integer(_) | Value::Number(_) => (number(), "a finite number"),
        Value::Boolean(_) => (boolean(), "true or false"),
        Value::Table(_) => {
            let json = serde_json::from_str(text).or_else(|_| serde_json::from_str(&format!("[{text}]"))).ok();
            let listed = json.map(|json: serde_json::Value| if json.is_number() { [json].into() } else { json });
            let table = listed.filter(|json| json.is_array() || json.is_object());
            (table.map(|json| super::json::to_lua(lua, &json)).transpose()?, "numbers with commas between, or JSON")
        }
        Value::Nil => return number().or_else(boolean).map_or_else(|| text.into_lua(lua), Ok),
        _ => return text.into_lua(lua),
    };
    value.ok_or_else(|| {
        Error::input(format!("parameter `{key}`"), format!("expected {expected}, found `{text}`")).into()
    })
}
