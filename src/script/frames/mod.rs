//! Dataframes in scripts: where they come from, and their methods.

mod charts;
mod columns;
mod cost;

pub(super) use charts::chart;
pub(super) use columns::{judge_every_row, numbers};
pub(super) use cost::made;

use super::arg::{Arg, Options};
use super::context::Context;
use super::object::{define, field, method, object};
use super::values::Positive;
use super::values::file_name;
use crate::base::dataframe::{Aggregate, CellValue, DataColumn, Dataframe, Statistic};
use crate::base::table::Table as FileTable;
use crate::results::outcome::Listing;
use crate::results::store::history::History;
use columns::names;
use cost::spend;
use mlua::{Lua, Result, Table, Value};
use serde_json::Value as Json;

/// The most rows that a report shows of a dataframe.
const MAX_SHOWN_ROWS: usize = 2_000;

object!(Dataframe, "Dataframe", "a dataframe");

fn at_least_one(arg: &Arg) -> Result<Vec<String>> {
    Some(names(arg)?)
        .filter(|names| !names.is_empty())
        .ok_or_else(|| arg.expected("a column's name, or a list of them"))
}

/// `{ peak = { "max", "lag" } }`.
fn aggregates(frame: &Dataframe, arg: &Arg) -> Result<Vec<Aggregate>> {
    let aggregate = |(name, pair): (String, Arg)| match pair.list()?.as_slice() {
        [statistic, of] => {
            Ok(Aggregate { name, statistic: statistic.choice(&Statistic::NAMED)?, of: columns::of(frame, of)? })
        }
        _ => Err(pair.expected("a statistic and a column, such as { \"max\", \"lag\" }")),
    };
    arg.entries_or_none()?.into_iter().map(aggregate).collect()
}

/// What tells one signal from another, and the column of time: by default `bone` and `time_s`.
fn signal_keys(frame: &Dataframe, keys: &Options) -> Result<(Vec<String>, DataColumn)> {
    let usual = || frame.names().into_iter().filter(|&name| name == "bone").map(String::from).collect();
    let by = keys.arg("by").given().map(names).transpose()?.unwrap_or_else(usual);
    Ok((by, frame.column(&keys.or("time", "time_s".to_owned())?)?))
}

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    columns::register(lua)?;
    sources(lua, lab)?;
    reshaping(lua)?;
    over_time(lua)?;
    field(lua, "rows", |_, frame: &Dataframe| Ok(frame.rows()))?;
    field(lua, "columns", |_, frame: &Dataframe| Ok(Vec::from_iter(frame.names().into_iter().map(String::from))))?;
    method(lua, "column", |lua, frame: &Dataframe, name: Value| {
        Ok(frame.column(&Arg::new(lua, "column", name).read::<String>()?)?)
    })?;
    method(lua, "row", |lua, frame: &Dataframe, number: Value| {
        let arg = Arg::new(lua, "row", number);
        let row = (arg.read::<u32>()? as usize).checked_sub(1).filter(|&row| row < frame.rows());
        let row = row.ok_or_else(|| arg.error(format!("the dataframe has rows 1 to {}", frame.rows())))?;
        let cells = frame.columns()?.into_iter().map(|it| Ok((it.name().to_owned(), it.cells(row, 1)?.pop())));
        lua.create_table_from(cells.collect::<Result<Vec<_>>>()?)
    })?;
    method(lua, "save", |lua, frame: &Dataframe, name: Value| {
        let name = file_name(&Arg::new(lua, "save", name))?;
        Context::of(lua).attach(lua, &name, frame.table()?.bytes_of(&name)?)
    })
}

fn sources(lua: &Lua, lab: &Table) -> Result<()> {
    define(lua, lab, "dataframe", |lua, source: Value| {
        let arg = Arg::new(lua, "dataframe", source);
        if arg.value.is_string() {
            let path = Context::of(lua).input(lua, &arg.read::<String>()?);
            return made(lua, FileTable::read(&path).map(|table| (&table).into()));
        }
        made(lua, Dataframe::of_columns(named_columns(&Dataframe::default(), &arg)?))
    })?;
    define(lua, lab, "history", |lua, folder: Value| {
        let folder = Context::of(lua).input(lua, &Arg::new(lua, "history", folder).read::<String>()?);
        made(lua, History::new(folder).dataframe())
    })
}

/// `{ name = column }`, in the order of the names.
fn named_columns(frame: &Dataframe, arg: &Arg) -> Result<Vec<DataColumn>> {
    arg.entries()?.iter().map(|(name, column)| Ok(columns::of(frame, column)?.named(name))).collect()
}

fn reshaping(lua: &Lua) -> Result<()> {
    method(lua, "select", |lua, frame: &Dataframe, list: Value| {
        Ok(frame.select(&at_least_one(&Arg::new(lua, "select", list))?)?)
    })?;
    method(lua, "filter", |lua, frame: &Dataframe, keep: Value| {
        made(lua, frame.filter(&columns::of(frame, &Arg::new(lua, "filter", keep))?))
    })?;
    method(lua, "derive", |lua, frame: &Dataframe, table: Value| {
        Ok(named_columns(frame, &Arg::new(lua, "derive", table))?
            .into_iter()
            .try_fold(frame.clone(), Dataframe::with)?)
    })?;
    method(lua, "sort", |lua, frame: &Dataframe, (by, table): (Value, Value)| {
        let by = Arg::new(lua, "sort", by);
        made(lua, frame.sort(&at_least_one(&by)?, by.with(table).options(|keys| keys.or("descending", false))?))
    })?;
    method(lua, "head", |lua, frame: &Dataframe, rows: Value| {
        Ok(frame.head(Arg::new(lua, "head", rows).read::<u32>()? as usize))
    })?;
    method(lua, "group", |lua, frame: &Dataframe, (by, table): (Value, Value)| {
        let by = Arg::new(lua, "group", by);
        let aggregates = aggregates(frame, &by.with(table))?;
        spend(lua, frame.rows() * (1 + aggregates.len()))?;
        Ok(frame.group(&names(&by)?, &aggregates)?)
    })?;
    method(lua, "split", |lua, frame: &Dataframe, by: Value| {
        spend(lua, frame.rows() * frame.names().len())?;
        Ok(frame.split(&at_least_one(&Arg::new(lua, "split", by))?)?)
    })?;
    method(lua, "join", |lua, frame: &Dataframe, (other, table): (Value, Value)| {
        let other = Arg::new(lua, "join", other);
        let (on, suffix, keep_all) = other.with(table).options(|keys| {
            let keep_all = keys.choice("how", false, &[("inner", false), ("left", true)])?;
            Ok((at_least_one(&keys.require("on")?)?, keys.or("suffix", "_right".to_owned())?, keep_all))
        })?;
        made(lua, frame.join(&other.read()?, &on, &suffix, keep_all))
    })
}

fn over_time(lua: &Lua) -> Result<()> {
    method(lua, "differences", |lua, frame: &Dataframe, (wanted, table): (Value, Value)| {
        let wanted = Arg::new(lua, "differences", wanted);
        let ((by, time), as_rate) =
            wanted.with(table).options(|keys| Ok((signal_keys(frame, keys)?, keys.or("rate", false)?)))?;
        made(lua, frame.differences(&by, &time, &named_columns(frame, &wanted)?, as_rate))
    })?;
    method(lua, "rolling", |lua, frame: &Dataframe, (wanted, table): (Value, Value)| {
        let wanted = Arg::new(lua, "rolling", wanted);
        let ((by, time), Positive(seconds)) =
            wanted.with(table).options(|keys| Ok((signal_keys(frame, keys)?, keys.require("seconds")?)))?;
        frame.rolling((&by, &time, seconds), &aggregates(frame, &wanted)?, |values| spend(lua, values))
    })?;
    method(lua, "spectrum", |lua, frame: &Dataframe, (column, table): (Value, Value)| {
        let column = Arg::new(lua, "spectrum", column);
        let (by, time) = column.with(table).options(|keys| signal_keys(frame, keys))?;
        made(lua, frame.spectrum(&by, &time, &columns::of(frame, &column)?))
    })
}

/// A dataframe as a table of the report.
pub(super) fn listing(title: String, data: &Arg) -> Result<Listing> {
    let frame: Dataframe = data.read()?;
    if frame.rows() > MAX_SHOWN_ROWS {
        return Err(data.error(format!(
            "it has {} rows, and a table at most {MAX_SHOWN_ROWS}; use `head` or `save`",
            frame.rows()
        )));
    }
    let (columns, mut rows) = (frame.columns()?, vec![Vec::new(); frame.rows()]);
    for column in &columns {
        for (row, cell) in rows.iter_mut().zip(column.cells(0, frame.rows())?) {
            row.push(match cell {
                CellValue::Whole(value) => Json::from(value),
                CellValue::Real(value) => value.into(),
                CellValue::Text(text) => text.into(),
                CellValue::Condition(holds) => holds.into(),
            });
        }
    }
    Ok(Listing::new(title, columns.iter().map(DataColumn::heading).collect(), rows))
}
