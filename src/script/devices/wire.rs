//! Building and reading OSC. A message or bundle is a Lua string of its bytes, so any string is a datagram.
//!
//! Numbers go onto the wire as they are given: in Unity's axes, and finite or not.

use crate::input::vmc::osc::{self, Argument, MAX_DATAGRAM_BYTES};
use crate::input::vmc::{Message, Placement};
use crate::script::arg::{Arg, FromArg};
use crate::script::budget::charge_for_bytes;
use crate::script::object::define;
use glam::{DQuat, DVec3};
use mlua::{IntoLua, Lua, Result, Table, Value, Variadic};

/// The bytes of a datagram, or of an element of one.
pub(super) struct Bytes(pub Vec<u8>);

impl FromArg for Bytes {
    fn from_arg(arg: &Arg) -> Result<Self> {
        let bytes = arg.value.as_string().ok_or_else(|| arg.expected("a string of bytes"))?.as_bytes();
        if bytes.len() > MAX_DATAGRAM_BYTES {
            return Err(arg.error(format!("{} bytes; UDP carries {MAX_DATAGRAM_BYTES} at most", bytes.len())));
        }
        charge_for_bytes(&arg.lua(), bytes.len())?;
        Ok(Self(bytes.to_vec()))
    }
}

pub(super) fn register(lua: &Lua, vmc: &Table) -> Result<()> {
    let encoded = |lua: &Lua, message: Message| lua.create_string(message.bytes());
    define(lua, vmc, "message", |lua, (address, values): (Value, Variadic<Value>)| {
        let address = Arg::new(lua, "vmc.message", address);
        let arguments = values.into_iter().map(|value| argument(&address.with(value))).collect::<Result<Vec<_>>>()?;
        lua.create_string(osc::message(&address.read::<String>()?, arguments))
    })?;
    define(lua, vmc, "bundle", |lua, elements: Value| {
        let elements: Vec<Bytes> = Arg::new(lua, "vmc.bundle", elements).read()?;
        lua.create_string(osc::bundle(&elements.into_iter().map(|Bytes(bytes)| bytes).collect::<Vec<_>>()))
    })?;
    define(lua, vmc, "bone", move |lua, (name, table): (Value, Value)| {
        let name = Arg::new(lua, "vmc.bone", name);
        encoded(lua, Message::Bone(name.read()?, placement(&name.with(table))?))
    })?;
    define(lua, vmc, "root", move |lua, table: Value| {
        encoded(lua, Message::Root(placement(&Arg::new(lua, "vmc.root", table))?, None))
    })?;
    define(lua, vmc, "value", move |lua, (name, weight): (Value, Value)| {
        let name = Arg::new(lua, "vmc.value", name);
        encoded(lua, Message::Value(name.read()?, name.with(weight).any_number()?))
    })?;
    define(lua, vmc, "apply", move |lua, ()| encoded(lua, Message::Apply))?;
    define(lua, vmc, "decode", decode)
}

fn argument(arg: &Arg) -> Result<Argument> {
    match arg.value {
        Value::Integer(_) => arg.read().map(Argument::Int),
        Value::Number(number) => Ok(Argument::Float(number as f32)),
        Value::String(_) => arg.read().map(Argument::Text),
        Value::Boolean(value) => Ok(Argument::Bool(value)),
        _ => Err(arg.expected("a number, a string or a boolean")),
    }
}

/// The numbers of a list of `N`, unchecked; `None` for anything else.
fn unchecked<const N: usize>(arg: &Arg) -> Option<[f64; N]> {
    arg.list().ok()?.iter().map(|item| item.any_number().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn placement(table: &Arg) -> Result<Placement> {
    table.options(|keys| {
        let (position, rotation) = (keys.arg("position"), keys.arg("rotation"));
        let position =
            unchecked(&position).map_or_else(|| position.read(), |parts| Ok(Some(DVec3::from_array(parts))))?;
        let rotation =
            unchecked(&rotation).map_or_else(|| rotation.read(), |parts| Ok(Some(DQuat::from_array(parts))))?;
        Ok(Placement { position: position.unwrap_or_default(), rotation: rotation.unwrap_or_default() })
    })
}

/// A list of `{ address = ..., <arguments> }`; or `nil` and the damage.
fn decode(lua: &Lua, bytes: Value) -> Result<(Option<Vec<Table>>, Option<&'static str>)> {
    let value = |argument| match argument {
        Argument::Int(value) => value.into_lua(lua),
        Argument::Float(value) => value.into_lua(lua),
        Argument::Text(text) => text.into_lua(lua),
        Argument::Bool(value) => value.into_lua(lua),
        Argument::Other => false.into_lua(lua),
    };
    let table = |decoded: osc::Decoded| {
        let values = decoded.arguments.into_iter().flatten().map(value).collect::<Result<Vec<_>>>()?;
        let table = lua.create_sequence_from(values)?;
        table.raw_set("address", decoded.address).map(|()| table)
    };
    match osc::decode(&Arg::new(lua, "vmc.decode", bytes).read::<Bytes>()?.0) {
        Ok(messages) => Ok((Some(messages.into_iter().map(table).collect::<Result<_>>()?), None)),
        Err(damage) => Ok((None, Some(damage))),
    }
}
