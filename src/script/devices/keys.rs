//! The keys `layers`, `ik`, `vmc` and `speech` of `lab.simulate`.

use super::{audio, pose, stream};
use crate::script::arg::Options;
use crate::script::timeline::ScriptClock;
use crate::sim::devices::Devices;
use mlua::Result;

/// Reads one avatar's devices.
pub fn read_devices(keys: &Options, timeline: &ScriptClock) -> Result<Devices> {
    let layers = keys.arg("layers").one_or_many()?;
    Ok(Devices {
        changes: Vec::new(),
        vmc: keys.arg("vmc").given().map(stream::sender).transpose()?,
        layers: layers.iter().map(|layer| pose::layer(layer, timeline)).collect::<Result<_>>()?,
        ik: keys.arg("ik").given().map(|table| pose::hands(table, timeline)).transpose()?,
        speech: keys.arg("speech").given().map(audio::speech).transpose()?,
    })
}
