//! From a script's table to a check's options, whose fields are its keys.

use crate::checks::{Curve, Spec};
use crate::script::arg::Arg;
use glam::DVec3;
use mlua::Result;
use serde_json::{Value as Json, from_value, json};

/// `base` with the options that `table` gives, and a table of those of its keys that are among `others`.
pub(super) fn read_spec(base: &Spec, table: &Arg, others: &[&str]) -> Result<(Spec, Arg)> {
    let kind = base.kind();
    table.over_fields(json!(base)[kind].take(), others, field, |fields| from_value(json!({ kind: fields })))
}

pub(super) fn read_curve(table: &Arg) -> Result<Curve> {
    Ok(table.over_fields(json!(Curve::default()), &[], field, |fields| from_value(json!(fields)))?.0)
}

fn field(key: &str, default: &Json, arg: &Arg) -> Result<Json> {
    Ok(match (key, default) {
        ("frames", _) => json!(arg.read::<[u32; 2]>()?),
        ("seconds", _) => json!(arg.read::<[f64; 2]>()?),
        ("along", _) | (_, Json::Array(_)) => json!(arg.read::<DVec3>()?),
        ("bones" | "chains" | "colliders" | "on" | "title" | "parts" | "flesh", _) | (_, Json::String(_)) => {
            arg.read::<String>()?.into()
        }
        (_, Json::Bool(_)) => arg.read::<bool>()?.into(),
        ("settings", _) | (_, Json::Object(_)) => arg.read()?,
        // Lua makes no difference between 30 and 30.0.
        _ => arg.read::<u32>().map(Json::from).or_else(|_| arg.read::<f64>().map(Json::from))?,
    })
}
