//! Handing vectors, rotations and shapes to a script.

use super::arg::{Arg, FromArg};
use super::object::{classes, define};
use super::sandbox::own_chunk;
use crate::avatar::rig::{Shape, Transform};
use crate::input::clip::Keys;
use glam::{DQuat, DVec3};
use mlua::{Function, IntoLua, Lua, Result, Table, Value};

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
    define(lua, lab, "keyframes", |lua, keys: Value| keyframes(lua, &Arg::new(lua, "keyframes", keys)))?;
    define(lua, lab, "smoothstep", |lua, (from, to, at): (Value, Value, Value)| {
        let number = |name, value| Arg::new(lua, format!("smoothstep.{name}"), value).read::<f64>();
        let (from, to, at) = (number("from", from)?, number("to", to)?, number("t", at)?);
        let share = if from == to { f64::from(at >= to) } else { ((at - from) / (to - from)).clamp(0.0, 1.0) };
        Ok(share * share * (3.0 - 2.0 * share))
    })
}

/// The function of time that joins `{ time, value }` pairs. The first value tells numbers, vectors and rotations apart.
fn keyframes(lua: &Lua, keys: &Arg) -> Result<Function> {
    fn joined<T: FromArg + Copy + 'static, R: IntoLua + 'static>(
        lua: &Lua,
        pairs: &[[Arg; 2]],
        mix: fn(T, T, f64) -> T,
        give: fn(&Lua, T) -> Result<R>,
    ) -> Result<Function> {
        let keys = Keys(pairs.iter().map(|[time, value]| Ok((time.read()?, value.read()?))).collect::<Result<_>>()?);
        if let Some(key) = keys.0.windows(2).position(|pair| pair[1].0 < pair[0].0) {
            return Err(pairs[key + 1][0].error("the times must not fall"));
        }
        lua.create_function(move |lua, time: f64| keys.sample(time, mix).map(|value| give(lua, value)).transpose())
    }
    let pairs: Vec<[Arg; 2]> = keys.read()?;
    match pairs.first().ok_or_else(|| keys.error("the list is empty"))? {
        [_, value] if !value.value.is_table() => joined(lua, &pairs, |a: f64, b, t| a + (b - a) * t, |_, it| Ok(it)),
        [_, value] if value.read::<DQuat>().is_ok() => joined(lua, &pairs, |a: DQuat, b, t| a.slerp(b, t), quaternion),
        _ => joined(lua, &pairs, DVec3::lerp, vector),
    }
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
    let table = lua.create_table_from([("shape", value.kind().name())])?;
    for (key, point) in value.named_vectors() {
        table.raw_set(key, vector(lua, point)?)?;
    }
    if let Some(radius) = value.radius() {
        table.raw_set("radius", radius)?;
        table.raw_set("inside", value.is_inside())?;
    }
    Ok(table)
}
