//! A joint limit as a script writes it, in degrees.

use super::arg::{Arg, FromArg, Options};
use crate::avatar::rig::{Limit, LimitRange};
use glam::DQuat;
use mlua::{Lua, Result, Table, Value};

/// A limit, or `false` for none.
#[derive(Clone, Copy)]
pub(super) struct LimitOrNone(pub Option<Limit>);

impl FromArg for LimitOrNone {
    fn from_arg(arg: &Arg) -> Result<Self> {
        match arg.value {
            Value::Boolean(false) => Ok(Self(None)),
            Value::Table(_) => arg.options(read_limit).map(Some).map(Self),
            _ => Err(arg.expected("a limit such as { cone = 20 }, or false")),
        }
    }
}

fn read_limit(keys: &Options) -> Result<Limit> {
    let angle = |key, largest: f64| match keys.get::<f64>(key)? {
        Some(degrees) if !(0.0..=largest).contains(&degrees.to_radians()) => {
            Err(keys.arg(key).expected(&format!("from 0 to {} degrees", largest.to_degrees())))
        }
        degrees => Ok(degrees.map(f64::to_radians)),
    };
    let [cone, hinge, pitch] = ["cone", "hinge", "pitch"].map(|key| angle(key, LimitRange::MAX_ANGLE));
    let (yaw, rotation) = (angle("yaw", LimitRange::MAX_YAW)?, keys.or("rotation", DQuat::IDENTITY)?);
    keys.refuse_unknown_keys()?;
    let range = match (cone?, hinge?, pitch?, yaw) {
        (Some(angle), None, None, None) => LimitRange::Cone { angle },
        (None, Some(angle), None, None) => LimitRange::Hinge { angle },
        (None, None, Some(pitch), Some(yaw)) => LimitRange::Spherical { pitch, yaw },
        _ => return Err(keys.error("give `cone`, or `hinge`, or both `pitch` and `yaw`")),
    };
    Ok(Limit { range, rotation })
}

/// The table that would be read as `limit`.
pub(super) fn limit_table(lua: &Lua, limit: &Limit) -> Result<Table> {
    let table = lua.create_table_from(limit.range.degrees())?;
    table.raw_set("rotation", limit.rotation.to_array())?;
    Ok(table)
}
