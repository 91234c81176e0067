//! `lab.plot`, `lab.measure` and `lab.table`: figures that a script shows or works with, and no check judges.

use super::options::read_curve;
use crate::base::dataframe::Dataframe;
use crate::checks::Curve;
use crate::results::outcome;
use crate::script::arg::Arg;
use crate::script::budget::{charge, check_time};
use crate::script::context::Context;
use crate::script::frames::{chart, listing, made};
use crate::script::object::{define, method};
use crate::script::run::ScriptRun;
use mlua::{Lua, LuaSerdeExt, Result, Table, Value};
use serde_json::Value as Json;

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    define(lua, lab, "plot", |lua, (runs, table): (Value, Value)| {
        let arg = Arg::new(lua, "plot", runs);
        let has_lists = arg.value.as_table().is_some_and(|table| table.raw_len() == 0 && !table.is_empty());
        if let Some(frame) = arg.object::<Dataframe>().or_else(|| has_lists.then(Dataframe::default)) {
            let plot = chart(&frame, &if has_lists { arg } else { arg.with(table) })?;
            return Context::of(lua).record_plot(lua, plot);
        }
        let runs: Vec<ScriptRun> = arg.one_or_many()?.iter().map(Arg::read).collect::<Result<_>>()?;
        let name = |run: &ScriptRun| run.label.clone().unwrap_or_else(|| format!("run {}", run.index + 1));
        let names: Vec<String> = runs.iter().map(name).collect();
        let named: Vec<_> = names.iter().zip(&runs).map(|(name, run)| (name.as_str(), &*run.trajectory)).collect();
        let plot = read_curve(&arg.with(table))?.plot(&named).map_err(|error| error.within("plot"))?;
        Context::of(lua).record_plot(lua, outcome::Figure { run: runs.first().map(|run| run.index), ..plot.into() })
    })?;
    define(lua, lab, "measure", |lua, (run, table): (Value, Value)| {
        let arg = Arg::new(lua, "measure", run);
        let run: ScriptRun = arg.read()?;
        check_time(lua)?;
        lua.to_value(&read_curve(&arg.with(table))?.summary(&run.trajectory).map_err(|error| error.within("measure"))?)
    })?;
    method(lua, "column", |lua, run: &ScriptRun, (quantity, bone, table): (Value, Value, Value)| {
        let arg = Arg::new(lua, "column", quantity);
        let y = serde_json::from_value(arg.read::<String>()?.into()).map_err(|cause| arg.error(cause))?;
        let (bone, curve) = (run.bone(&arg.with(bone))?, Curve { y, ..read_curve(&arg.with(table))? });
        charge(lua, 10 * run.trajectory.frames.len() as u64)?;
        Ok(curve.column(&run.trajectory, bone).map_err(|error| error.within("column"))?)
    })?;
    method(lua, "dataframe", |lua, run: &ScriptRun, (quantities, table): (Value, Value)| {
        let arg = Arg::new(lua, "dataframe", quantities);
        let quantity = |name: &Arg| {
            let text: String = name.read()?;
            Ok((text.clone(), serde_json::from_value(text.into()).map_err(|cause| name.error(cause))?))
        };
        let quantities: Vec<_> = arg.one_or_many()?.iter().map(quantity).collect::<Result<_>>()?;
        let frame = read_curve(&arg.with(table))?.dataframe(&run.trajectory, &quantities);
        made(lua, frame.map_err(|error| error.within("dataframe")))
    })?;
    define(lua, lab, "table", |lua, table: Value| {
        let table = Arg::new(lua, "table", table).options(|keys| {
            if let Some(data) = keys.arg("data").given() {
                return listing(keys.require("title")?, data);
            }
            let columns: Vec<String> = keys.require("columns")?;
            let rows = keys
                .require::<Vec<Arg>>("rows")?
                .iter()
                .map(|cells| row(cells, columns.len()))
                .collect::<Result<_>>()?;
            Ok(outcome::Listing::new(keys.require::<String>("title")?, columns, rows))
        })?;
        Context::of(lua).record_table(lua, table)
    })
}

/// A number that is not finite becomes an empty cell.
fn row(cells: &Arg, columns: usize) -> Result<Vec<Json>> {
    let cell = |cell: &Arg| match cell.value {
        Value::Number(number) => Ok(number.into()),
        Value::Table(_) => Err(cell.expected("a number, string or boolean")),
        _ => cell.read(),
    };
    let row: Vec<Json> = cells.list()?.iter().map(cell).collect::<Result<_>>()?;
    if row.len() == columns {
        Ok(row)
    } else {
        Err(cells.expected(&format!("a cell for each of the {columns} columns")))
    }
}
