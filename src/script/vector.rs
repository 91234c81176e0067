//! Handing vectors, rotations and shapes to a script.

use super::arg::Arg;
use super::object::{classes, define};
use super::sandbox::own_chunk;
use crate::rig::{Shape, Transform};
use glam::{DQuat, DVec3};
use mlua::{Lua, Result, Table, Value};

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    let (vectors, quaternions, vector_methods, quaternion_methods): (Table, Table, Table, Table) =
        own_chunk(lua, include_str!("lua/vector.lua")).call(())?;
    lua.set_named_registry_value("Vector", vectors)?;
    lua.set_named_registry_value("Quaternion", quaternions)?;
    classes(lua)?.raw_set("Vector", [vector_methods, lua.create_table()?])?;
    classes(lua)?.raw_set("Quaternion", [quaternion_methods, lua.create_table()?])?;

    define(lua, lab, "vector", |lua, parts: mlua::Variadic<Value>| {
        let given = match parts.as_slice() {
            [whole] => whole.clone(),
            _ => Value::Table(lua.create_sequence_from(parts)?),
        };
        vector(lua, Arg::new(lua, "vector", given).read::<DVec3>()?)
    })?;
    define(lua, lab, "rotation", |lua, turn: Value| quaternion(lua, Arg::new(lua, "rotation", turn).read()?))?;
    define(lua, lab, "pow", |_, (x, y): (f64, f64)| Ok(libm::pow(x, y)))?;
    define(lua, lab, "smoothstep", |lua, (from, to, at): (Value, Value, Value)| {
        let number = |name, value| Arg::new(lua, format!("smoothstep.{name}"), value).read::<f64>();
        let (from, to, at) = (number("from", from)?, number("to", to)?, number("t", at)?);
        let share = if from == to { f64::from(at >= to) } else { ((at - from) / (to - from)).clamp(0.0, 1.0) };
        Ok(share * share * (3.0 - 2.0 * share))
    })
}

fn list_of_class(lua: &Lua, class: &str, parts: &[f64]) -> Result<Table> {
    let list = lua.create_sequence_from(parts.iter().copied())?;
    list.set_metatable(lua.named_registry_value(class)?)?;
    Ok(list)
}

/// A `springlab.Vector`.
pub(super) fn vector(lua: &Lua, value: impl Into<DVec3>) -> Result<Table> {
    list_of_class(lua, "Vector", &value.into().to_array())
}

/// A `springlab.Quaternion`.
pub(super) fn quaternion(lua: &Lua, value: DQuat) -> Result<Table> {
    list_of_class(lua, "Quaternion", &value.to_array())
}

/// `{ position, rotation, scale }`.
pub(super) fn transform(lua: &Lua, value: &Transform) -> Result<Table> {
    lua.create_table_from([
        ("position", vector(lua, value.translation)?),
        ("rotation", quaternion(lua, value.rotation)?),
        ("scale", vector(lua, value.scale)?),
    ])
}

/// `{ shape = "sphere", ... }` with the keys that make one.
pub(super) fn shape(lua: &Lua, value: &Shape) -> Result<Table> {
    let (kind, points, size) = match *value {
        Shape::Sphere { center, radius, inside } => ("sphere", vec![("center", center)], Some((radius, inside))),
        Shape::Capsule { from, to, radius, inside } => {
            ("capsule", vec![("from", from), ("to", to)], Some((radius, inside)))
        }
        Shape::Plane { point, normal } => ("plane", vec![("point", point), ("normal", normal)], None),
    };
    let table = lua.create_table_from([("shape", kind)])?;
    for (key, point) in points {
        table.raw_set(key, vector(lua, point)?)?;
    }
    if let Some((radius, inside)) = size {
        table.raw_set("radius", radius)?;
        table.raw_set("inside", inside)?;
    }
    Ok(table)
}
