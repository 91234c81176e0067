//! VMC streams in a script: making them, changing them as a network would, and the key `vmc`.

use super::wire::Bytes;
use crate::base::num::random;
use crate::input::vmc::{self, Datagram, Packing, Positions, Rotations, Stream, WhenStale};
use crate::script::arg::{Arg, FromArg, Options};
use crate::script::budget::{charge, charge_for_bytes};
use crate::script::context::Context;
use crate::script::object::{define, field, method, object};
use crate::script::values::NonNegative;
use mlua::{Lua, Result, Table, Value};
use regex::Regex;
use std::path::PathBuf;
use std::sync::Arc;

/// A stream as a script holds it. It never changes: each method gives a new one.
#[derive(Clone)]
pub(super) struct ScriptStream(Arc<Stream>);

object!(ScriptStream, "Stream");

impl ScriptStream {
    pub fn new(lua: &Lua, stream: Stream) -> Result<Self> {
        let bytes: usize = stream.datagrams().iter().map(|datagram| size_of::<Datagram>() + datagram.bytes.len()).sum();
        charge_for_bytes(lua, bytes).map(|()| Self(stream.into()))
    }
}

/// A stream object, or the path of a recording or capture.
impl FromArg for ScriptStream {
    fn from_arg(arg: &Arg) -> Result<Self> {
        match arg.value {
            Value::String(_) => Self::new(&arg.lua(), Stream::load(&arg.read::<PathBuf>()?, None)?),
            _ => arg.object().ok_or_else(|| arg.expected("a stream, or the path of a recording or packet capture")),
        }
    }
}

/// Reads the key `vmc`: a stream, or a table with one and the receiver's options.
pub(super) fn sender(arg: &Arg) -> Result<(Arc<Stream>, vmc::VmcOptions)> {
    let with_defaults = |ScriptStream(stream)| {
        let rotations = stream.origin.rotations_in_a_script();
        (stream, vmc::VmcOptions { rotations, rotations_assumed: true, ..vmc::VmcOptions::default() })
    };
    if !arg.value.is_table() {
        return arg.read().map(with_defaults);
    }
    arg.options(|keys| {
        let stream: Option<ScriptStream> = keys.get("stream")?;
        let (_, default) = with_defaults(stream.clone().unwrap_or_else(|| ScriptStream(Arc::default())));
        let positions = [("hips", Positions::Hips), ("none", Positions::None), ("all", Positions::All)];
        let when_stale = [("hold", WhenStale::Hold), ("release", WhenStale::Release)];
        let stale_after = match keys.arg("stale_after") {
            never if never.value == Value::Boolean(false) => f64::INFINITY,
            limit => limit.read::<Option<_>>()?.map_or(default.stale_after, |NonNegative(seconds)| seconds),
        };
        let options = vmc::VmcOptions {
            rotations: keys.choice("rotations", default.rotations, &Rotations::NAMED)?,
            rotations_assumed: keys.arg("rotations").given().is_none(),
            positions: keys.choice("positions", default.positions, &positions)?,
            stale_after,
            when_stale: keys.choice("when_stale", default.when_stale, &when_stale)?,
            mixed_reality: keys.or("mixed_reality", default.mixed_reality)?,
            expressions: keys.or("expressions", Vec::new())?,
        };
        Ok((stream.map_or_else(|| keys.require("stream"), Ok)?.0, options))
    })
}

pub(super) fn register(lua: &Lua, vmc: &Table) -> Result<()> {
    define(lua, vmc, "stream", listed)?;
    define(lua, vmc, "load", |lua, (path, table): (Value, Value)| {
        let path = Arg::new(lua, "vmc.load", path);
        let port = path.with(table).options(|keys| keys.get("port"))?;
        ScriptStream::new(lua, Stream::load(&path.read::<PathBuf>()?, port)?)
    })?;
    field(lua, "seconds", |_, stream: &ScriptStream| Ok(stream.0.end().max(0.0)))?;
    method(lua, "datagrams", |lua, stream: &ScriptStream, ()| {
        let entry = |datagram: &Datagram| {
            let entry = lua.create_sequence_from([lua.create_string(&datagram.bytes)?])?;
            entry.raw_set("at", datagram.time).map(|()| entry)
        };
        charge(lua, stream.0.datagrams().len() as u64)?;
        stream.0.datagrams().iter().map(entry).collect::<Result<Vec<_>>>()
    })?;
    method(lua, "merge", |lua, stream: &ScriptStream, other: Value| {
        ScriptStream::new(lua, stream.0.merged(&Arg::new(lua, "merge", other).read::<ScriptStream>()?.0))
    })?;
    method(lua, "delay", delay)?;
    method(lua, "drop", |lua, stream: &ScriptStream, table: Value| {
        ScriptStream::new(lua, Arg::new(lua, "drop", table).options(|keys| disturb(&stream.0, keys, |_, _| None))?)
    })?;
    method(lua, "repack", |lua, stream: &ScriptStream, size: Value| {
        let size = Arg::new(lua, "repack", size);
        let named = [("single", Packing::Single), ("whole", Packing::Bundles(vmc::osc::MAX_DATAGRAM_BYTES))];
        let packing =
            if size.value.is_string() { size.choice(&named)? } else { Packing::Bundles(size.read::<u16>()?.into()) };
        ScriptStream::new(lua, stream.0.repacked(packing))
    })?;
    method(lua, "save", |lua, stream: &ScriptStream, name: Value| {
        let name = Arg::new(lua, "save", name);
        let bytes = vmc::recording::of(&stream.0).map_err(|cause| name.error(cause))?;
        Context::of(lua).attach(lua, &name.read::<String>()?, bytes)
    })
}

/// `vmc.stream { { at = 0.5, <datagram>, <datagram> }, ... }`.
fn listed(lua: &Lua, list: Value) -> Result<ScriptStream> {
    let mut datagrams = Vec::new();
    for entry in Arg::new(lua, "vmc.stream", list).list()? {
        let table = entry.value.as_table().ok_or_else(|| entry.expected("a table such as { at = 0, vmc.apply() }"))?;
        let (sent, named) = (lua.create_table()?, lua.create_table()?);
        table
            .for_each(|key: Value, value: Value| (if key.is_integer() { &sent } else { &named }).raw_set(key, value))?;
        let time = entry.with(Value::Table(named)).options(|keys| keys.require("at"))?;
        let sent: Vec<Bytes> = entry.with(Value::Table(sent)).read()?;
        datagrams.extend(sent.into_iter().map(|Bytes(bytes)| Datagram::new(time, bytes)));
    }
    ScriptStream::new(lua, Stream::new(datagrams))
}

fn delay(lua: &Lua, stream: &ScriptStream, table: Value) -> Result<ScriptStream> {
    let delayed = Arg::new(lua, "delay", table).options(|keys| {
        let (by, jitter): (Option<f64>, Option<NonNegative>) = (keys.get("by")?, keys.get("jitter")?);
        let jitter = jitter.map(|NonNegative(seconds)| seconds);
        let by = if jitter.is_some() { by.unwrap_or(0.0) } else { keys.require("by")? };
        disturb(&stream.0, keys, |time, luck| Some(time + by + jitter.unwrap_or(0.0) * luck))
    })?;
    ScriptStream::new(lua, delayed)
}

/// Gives the datagrams that `keys` select the time that `arrival` makes of their own and of a random number in `0..1`.
fn disturb(stream: &Stream, keys: &Options, arrival: impl Fn(f64, f64) -> Option<f64>) -> Result<Stream> {
    let (matching, seed) = (keys.get::<Regex>("matching")?, keys.or("seed", 0)?);
    let ([from, to], share) = (keys.or("seconds", [f64::NEG_INFINITY, f64::INFINITY])?, keys.or("share", 1.0)?);
    keys.refuse_unknown_keys()?;
    let (chosen, rest) = match matching {
        Some(pattern) => stream.partition(|text| pattern.is_match(text)),
        None => (Stream::new(stream.datagrams().to_vec()), stream.retimed(|_| None)),
    };
    let (mut index, mut selected) = (0, 0);
    let changed = chosen.retimed(|datagram| {
        index += 1;
        let in_window = !datagram.is_before(from) && datagram.is_before(to);
        if !in_window || random::unit(seed, index, "chosen") >= share {
            return Some(datagram.time);
        }
        selected += 1;
        arrival(datagram.time, random::unit(seed, index, "jitter"))
    });
    if selected == 0 { Err(keys.error("it selects nothing in the stream")) } else { Ok(rest.merged(&changed)) }
}
