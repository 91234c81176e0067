//! From a script's table to a check's options, whose fields are its keys.

use crate::check::Spec;
use crate::error::unknown;
use crate::script::arg::Arg;
use glam::DVec3;
use mlua::{Result, Value};
use serde_json::{Map, Value as Json, json};

/// `base` with the options that `table` gives, and a table of those of its keys that are among `others`.
pub(in crate::script) fn read_spec(base: &Spec, table: &Arg, others: &[&str]) -> Result<(Spec, Arg)> {
    let kind = base.kind();
    read_fields(json!(base)[kind].take(), table, others, |fields| serde_json::from_value(json!({ kind: fields })))
}

/// Puts the entries of `table` over `defaults`, one by one, so that an error names its key.
pub(super) fn read_fields<T>(
    defaults: Json,
    table: &Arg,
    others: &[&str],
    build: impl Fn(&Map<String, Json>) -> serde_json::Result<T>,
) -> Result<(T, Arg)> {
    let (Json::Object(mut fields), rest) = (defaults, table.lua().create_table()?) else {
        unreachable!("options are a struct")
    };
    for (key, value) in table.given().map(Arg::entries).transpose()?.unwrap_or_default() {
        if others.contains(&key.as_str()) {
            rest.raw_set(key, value.value)?;
        } else if fields.contains_key(&key) {
            fields[&key] = field(&key, &fields[&key], &value)?;
            build(&fields).map_err(|cause| value.error(in_plain_words(&cause)))?;
        } else {
            return Err(table.error(unknown(
                "key",
                &key,
                fields.keys().map(String::as_str).chain(others.iter().copied()),
            )));
        }
    }
    Ok((build(&fields).map_err(|cause| table.error(cause))?, table.with(Value::Table(rest))))
}

fn field(key: &str, default: &Json, arg: &Arg) -> Result<Json> {
    Ok(match (key, default) {
        ("frames", _) => json!(arg.read::<[u32; 2]>()?),
        ("seconds", _) => json!(arg.read::<[f64; 2]>()?),
        ("along", _) | (_, Json::Array(_)) => json!(arg.read::<DVec3>()?),
        ("bones" | "chains" | "colliders" | "on" | "title", _) | (_, Json::String(_)) => arg.read::<String>()?.into(),
        (_, Json::Bool(_)) => arg.read::<bool>()?.into(),
        (_, Json::Object(_)) => arg.read()?,
        // Lua makes no difference between 30 and 30.0.
        _ => arg.read::<u32>().map(Json::from).or_else(|_| arg.read::<f64>().map(Json::from))?,
    })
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
