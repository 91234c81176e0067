//! How numbers, vectors, rotations, names and paths are written in a script.

use super::arg::{Arg, FromArg};
use crate::base::fault::{Fault, Faults};
use crate::sim::plan::Model;
use glam::{DQuat, DVec3, EulerRot};
use mlua::{Function, Result, Value};
use regex::Regex;
use std::ops::Range;
use std::path::PathBuf;

/// A number above zero.
#[derive(Clone, Copy)]
pub(super) struct Positive(pub f64);

/// A number that is zero or more.
#[derive(Clone, Copy)]
pub(super) struct NonNegative(pub f64);

/// A vector of some length, brought to length 1.
#[derive(Clone, Copy)]
pub(super) struct UnitVector(pub DVec3);

/// A scale: one factor, or one for each axis.
#[derive(Clone, Copy)]
pub(super) struct Scale(pub DVec3);

impl Arg {
    /// Any number, NaN and infinity included: for a figure that a check is to judge.
    pub fn any_number(&self) -> Result<f64> {
        match self.value {
            Value::Integer(whole) => Ok(whole as f64),
            Value::Number(number) => Ok(number),
            _ => Err(self.expected("a number")),
        }
    }

    fn number_that(&self, what: &str, holds: impl Fn(f64) -> bool) -> Result<f64> {
        self.any_number().ok().filter(|&number| number.is_finite() && holds(number)).ok_or_else(|| self.expected(what))
    }

    fn is_list(&self) -> bool {
        self.value.as_table().is_some_and(|table| table.raw_len() > 0)
    }
}

impl FromArg for Arg {
    fn from_arg(arg: &Arg) -> Result<Self> {
        Ok(arg.clone())
    }
}

impl FromArg for f64 {
    fn from_arg(arg: &Arg) -> Result<Self> {
        // The solvers work in single precision, where a larger number is infinite.
        arg.number_that("a finite number", |number| (number as f32).is_finite())
    }
}

impl FromArg for Positive {
    fn from_arg(arg: &Arg) -> Result<Self> {
        arg.number_that("a finite number above 0", |number| number > 0.0)?;
        arg.read().map(Self)
    }
}

impl FromArg for NonNegative {
    fn from_arg(arg: &Arg) -> Result<Self> {
        arg.number_that("a finite number, 0 or more", |number| number >= 0.0)?;
        arg.read().map(Self)
    }
}

macro_rules! whole_numbers {
    ($($whole:ty),*) => {$(
        impl FromArg for $whole {
            fn from_arg(arg: &Arg) -> Result<Self> {
                let exact = |number: f64| (number.fract() == 0.0).then_some(number as i128);
                let whole = arg.value.as_integer().map(i128::from).or_else(|| arg.value.as_number().and_then(exact));
                let what = if Self::MIN == 0 { "a whole number, 0 or more" } else { "a whole number" };
                let whole = whole.filter(|&whole| whole >= 0 || Self::MIN != 0).ok_or_else(|| arg.expected(what))?;
                Self::try_from(whole).map_err(|_| arg.expected(&format!("a number from {} to {}", Self::MIN, Self::MAX)))
            }
        }
    )*};
}

whole_numbers!(u8, u16, u32, u64, usize, i32, i64);

impl FromArg for bool {
    fn from_arg(arg: &Arg) -> Result<Self> {
        arg.value.as_boolean().ok_or_else(|| arg.expected("true or false"))
    }
}

impl FromArg for String {
    fn from_arg(arg: &Arg) -> Result<Self> {
        arg.value.as_string().map(|text| text.to_string_lossy()).ok_or_else(|| arg.expected("a string"))
    }
}

impl FromArg for Function {
    fn from_arg(arg: &Arg) -> Result<Self> {
        arg.value.as_function().cloned().ok_or_else(|| arg.expected("a function"))
    }
}

impl<T: FromArg> FromArg for Option<T> {
    fn from_arg(arg: &Arg) -> Result<Self> {
        if arg.value.is_nil() { Ok(None) } else { arg.read().map(Some) }
    }
}

impl<T: FromArg> FromArg for Vec<T> {
    fn from_arg(arg: &Arg) -> Result<Self> {
        arg.list()?.iter().map(Arg::read).collect()
    }
}

impl<T: FromArg, const N: usize> FromArg for [T; N] {
    fn from_arg(arg: &Arg) -> Result<Self> {
        let wrong = || arg.expected(&format!("a list of {N}"));
        arg.value.as_table().ok_or_else(wrong)?;
        arg.read::<Vec<T>>()?.try_into().map_err(|_| wrong())
    }
}

/// `{ first, end }`: half-open, and never empty.
impl FromArg for Range<u32> {
    fn from_arg(arg: &Arg) -> Result<Self> {
        match arg.read::<[u32; 2]>()? {
            [first, end] if first < end => Ok(first..end),
            [first, end] => Err(arg.error(format!("the window {first}..{end} holds no frame; its end is left out"))),
        }
    }
}

/// `{ 1, 2, 3 }` or `{ x = 1, y = 2, z = 3 }`.
impl FromArg for DVec3 {
    fn from_arg(arg: &Arg) -> Result<Self> {
        match arg.value.as_table().map(|table| table.raw_len()) {
            Some(3) => arg.read().map(Self::from_array),
            Some(0) => arg.options(|axes| Ok(Self::new(axes.require("x")?, axes.require("y")?, axes.require("z")?))),
            _ => Err(arg.expected("a vector of 3 numbers")),
        }
    }
}

impl FromArg for UnitVector {
    fn from_arg(arg: &Arg) -> Result<Self> {
        arg.read::<DVec3>()?.try_normalize().map(Self).ok_or_else(|| arg.error("a direction cannot be zero"))
    }
}

impl FromArg for Scale {
    fn from_arg(arg: &Arg) -> Result<Self> {
        Ok(Self(if arg.value.is_table() { arg.read()? } else { DVec3::splat(arg.read()?) }))
    }
}

/// A quaternion `{ x, y, z, w }`, `{ axis = ..., degrees = ... }`, or any of `{ yaw = ..., pitch = ..., roll = ... }`.
impl FromArg for DQuat {
    fn from_arg(arg: &Arg) -> Result<Self> {
        let unit = |parts: [f64; 4]| {
            let unit = glam::DVec4::from_array(parts).try_normalize();
            unit.map(Self::from_vec4).ok_or_else(|| arg.error("a quaternion cannot be zero"))
        };
        let forms =
            "a quaternion { x, y, z, w }, { axis = ..., degrees = ... } or { yaw = ..., pitch = ..., roll = ... }";
        match arg.value.as_table() {
            Some(table) if table.raw_len() == 4 => unit(arg.read()?),
            Some(table) if !arg.is_list() => arg.options(|turn| {
                if table.contains_key("w")? {
                    return unit([turn.require("x")?, turn.require("y")?, turn.require("z")?, turn.require("w")?]);
                }
                if table.contains_key("axis")? || table.contains_key("degrees")? {
                    let UnitVector(axis) = turn.require("axis")?;
                    return Ok(Self::from_axis_angle(axis, turn.require::<f64>("degrees")?.to_radians()));
                }
                let angle = |key| turn.or(key, 0.0).map(f64::to_radians);
                Ok(Self::from_euler(EulerRot::YXZ, angle("yaw")?, angle("pitch")?, angle("roll")?))
            }),
            _ => Err(arg.expected(forms)),
        }
    }
}

impl FromArg for Regex {
    fn from_arg(arg: &Arg) -> Result<Self> {
        Self::new(&arg.read::<String>()?).map_err(|cause| arg.error(cause))
    }
}

/// A file to read, relative to the script that names it.
impl FromArg for PathBuf {
    fn from_arg(arg: &Arg) -> Result<Self> {
        Ok(arg.context().input(&arg.lua(), &arg.read::<String>()?))
    }
}

impl FromArg for Model {
    fn from_arg(arg: &Arg) -> Result<Self> {
        arg.read::<String>()?.parse().map_err(|cause| arg.error(cause))
    }
}

impl FromArg for Fault {
    fn from_arg(arg: &Arg) -> Result<Self> {
        arg.read::<String>()?.parse().map_err(|cause| arg.error(cause))
    }
}

/// A name, a list of names or `nil`, together with the faults of the command line.
impl FromArg for Faults {
    fn from_arg(arg: &Arg) -> Result<Self> {
        let mut faults = arg.context().faults().clone();
        faults.extend(arg.one_or_many()?.iter().map(Arg::read).collect::<Result<Vec<Fault>>>()?);
        Ok(faults)
    }
}

/// The name of a file for the report's folder.
pub(super) fn file_name(arg: &Arg) -> Result<String> {
    let name: String = arg.read()?;
    if name.contains(['/', '\\']) {
        return Err(arg.error("give a file name with no folder: the file goes into the report's folder"));
    }
    Ok(name)
}
