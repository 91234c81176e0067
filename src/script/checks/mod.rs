//! `lab.check`: every kind of [`Spec`], and the two checks on a script's own figures.

mod asked;
mod exhibits;
mod options;

pub(super) use asked::{Asked, Handling};

use super::arg::Arg;
use super::frames::{judge_every_row, numbers};
use super::object::{define, namespace};
use super::run::ScriptRun;
use crate::base::dataframe::DataColumn;
use crate::base::verdict::{Bounds, Direction, Monotonic, Verdict};
use crate::checks::Spec;
use asked::or_near;
use mlua::{Lua, Result, Table, Value};

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    let check = namespace(lua, lab, "check")?;
    for &kind in Spec::KINDS {
        define(lua, &check, kind, move |lua, (run, table): (Value, Value)| {
            let run = Arg::new(lua, format!("check.{kind}"), run);
            let (judged, asked) = (run.read::<ScriptRun>()?, Asked::read(kind, &run.with(table), &[])?);
            asked.judge(lua, &judged, |second| judged.second_plan(&asked.spec, second), |_| ())
        })?;
    }
    define(lua, &check, "that", that)?;
    define(lua, &check, "monotonic", monotonic)?;
    exhibits::register(lua, lab)
}

/// `check.that(name, figure or column, { min, max })`, or `check.that(name, condition)`.
fn that(lua: &Lua, (name, value, table): (Value, Value, Value)) -> Result<Value> {
    let table = Arg::new(lua, "check.that", table);
    let (name, value): (String, _) =
        (Arg::new(lua, "check.that.name", name).read()?, Arg::new(lua, "check.that.value", value));
    let (verdict, handling, run) = table.options(|keys| {
        let (handling, run) = (Handling::read(keys)?, keys.get::<ScriptRun>("run")?);
        if let Value::Boolean(holds) = value.value {
            let verdict = Bounds::at_least(1.0).judge("that", &name, holds.into(), "");
            return Ok((Verdict { detail: format!("it is {holds}"), plot: None, ..verdict }, handling, run));
        }
        let bound = |key| keys.arg(key).given().map(Arg::any_number).transpose();
        let (bounds, unit) =
            (or_near(Bounds { min: bound("min")?, max: bound("max")? }, keys)?, keys.or("unit", String::new())?);
        keys.refuse_unknown_keys()?;
        let bounds = bounds.validated(["min", "max"]).map_err(|error| error.within("check.that"))?;
        let verdict = match value.object::<DataColumn>() {
            Some(column) => {
                judge_every_row(&name, &column.numbers()?, bounds, if unit.is_empty() { &column.unit } else { &unit })
            }
            None => bounds.judge("that", &name, value.any_number()?, &unit),
        };
        Ok((verdict, handling, run))
    })?;
    handling.conclude(lua, verdict, run.as_ref())
}

fn monotonic(lua: &Lua, (name, table): (Value, Value)) -> Result<Value> {
    let name: String = Arg::new(lua, "check.monotonic.name", name).read()?;
    let (response, handling) = Arg::new(lua, "check.monotonic", table).options(|keys| {
        let directions = [("rising", Direction::Rising), ("falling", Direction::Falling)];
        let response = Monotonic {
            x: keys
                .arg("x")
                .object::<DataColumn>()
                .map_or_else(|| keys.require("x"), |column| Ok(column.numbers()?))?,
            y: numbers(&keys.require("y")?)?,
            direction: keys.require::<Arg>("direction")?.choice(&directions)?,
            min_step: keys.or("min_step", 0.0)?,
        };
        Ok((response, Handling::read(keys)?))
    })?;
    handling.conclude(lua, response.judge(&name).map_err(|error| error.within("check.monotonic"))?, None)
}
