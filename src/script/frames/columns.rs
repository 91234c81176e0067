//! Columns in scripts: their arithmetic, comparisons and statistics.

use super::cost::spend;
use crate::base::dataframe::{CellValue, DataColumn, Dataframe, Statistic};
use crate::base::table::MAX_ROWS;
use crate::base::verdict::{Bounds, ROWS_JUDGED, Status, Verdict};
use crate::script::arg::Arg;
use crate::script::budget::in_lab;
use crate::script::object::{Object, members, method};
use mlua::{IntoLua, Lua, MetaMethod, Result, UserData, UserDataMethods, Value};

type Arithmetic = fn(f64, f64) -> f64;
type Logic = fn(bool, bool) -> bool;
/// Whether two values that are less, equal or greater pass.
type RowTest = [bool; 3];
type Derivation = fn(f64) -> f64;

const OPERATORS: [(MetaMethod, Arithmetic); 6] = [
    (MetaMethod::Add, |a, b| a + b),
    (MetaMethod::Sub, |a, b| a - b),
    (MetaMethod::Mul, |a, b| a * b),
    (MetaMethod::Div, |a, b| a / b),
    (MetaMethod::Pow, libm::pow),
    (MetaMethod::Unm, |a, _| -a),
];
const LOGIC: [(MetaMethod, Logic); 3] =
    [(MetaMethod::BAnd, |a, b| a && b), (MetaMethod::BOr, |a, b| a || b), (MetaMethod::BNot, |a, _| !a)];
const COMPARISONS: [(&str, RowTest); 6] = [
    ("lt", [true, false, false]),
    ("le", [true, true, false]),
    ("eq", [false, true, false]),
    ("ne", [true, false, true]),
    ("ge", [false, true, true]),
    ("gt", [false, false, true]),
];
const TRANSFORMS: [(&str, Derivation); 4] =
    [("abs", f64::abs), ("sqrt", f64::sqrt), ("log", libm::log), ("floor", f64::floor)];

impl Object for DataColumn {
    const CLASS: &'static str = "Column";
}

impl UserData for DataColumn {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        members(methods);
        methods.add_meta_method(MetaMethod::Len, |_, column, ()| Ok(column.rows()));
        for (operator, apply) in OPERATORS {
            methods.add_meta_function(operator, move |lua, (a, b): (Value, Value)| {
                in_lab(lua, || {
                    let (like, [a, b]) = operands(&Arg::new(lua, "arithmetic on a column", a), b)?;
                    let keeps_unit = matches!(operator, MetaMethod::Add | MetaMethod::Sub | MetaMethod::Unm);
                    let values = a.numbers()?.into_iter().zip(b.numbers()?).map(|(a, b)| apply(a, b)).collect();
                    Ok(DataColumn::of_numbers(like.name(), values).in_unit(if keeps_unit { &like.unit } else { "" }))
                })
            });
        }
        for (operator, apply) in LOGIC {
            methods.add_meta_function(operator, move |lua, (a, b): (Value, Value)| {
                in_lab(lua, || {
                    let (like, [a, b]) = operands(&Arg::new(lua, "logic on a column", a), b)?;
                    let truths = a.truths()?.into_iter().zip(b.truths()?).map(|(a, b)| apply(a, b));
                    Ok(DataColumn::of_conditions(like.name(), truths))
                })
            });
        }
    }
}

impl IntoLua for CellValue {
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        match self {
            Self::Whole(value) => value.into_lua(lua),
            Self::Real(value) => value.into_lua(lua),
            Self::Text(text) => text.into_lua(lua),
            Self::Condition(holds) => holds.into_lua(lua),
        }
    }
}

/// A column, the name of one of `frame`'s, a list, or a number for every row.
pub(super) fn of(frame: &Dataframe, arg: &Arg) -> Result<DataColumn> {
    let column = match &arg.value {
        Value::String(_) => return Ok(frame.column(&arg.read::<String>()?)?),
        Value::Table(_) => of_list(arg)?,
        _ => constant(arg, frame.rows())?,
    };
    if !frame.names().is_empty() && column.rows() != frame.rows() {
        return Err(arg.error(format!("it has {} rows, and the dataframe {}", column.rows(), frame.rows())));
    }
    Ok(column)
}

/// A column's name, or a list of them.
pub(super) fn names(arg: &Arg) -> Result<Vec<String>> {
    arg.one_or_many()?.iter().map(Arg::read).collect()
}

/// A list of numbers, or a column of them.
pub(in crate::script) fn numbers(arg: &Arg) -> Result<Vec<f64>> {
    match arg.object::<DataColumn>() {
        Some(column) => Ok(column.numbers()?),
        None => arg.list()?.iter().map(Arg::any_number).collect(),
    }
}

fn of_list(arg: &Arg) -> Result<DataColumn> {
    let items = arg.list()?;
    let count = |item: &Arg| item.value.as_integer().and_then(|whole| u32::try_from(whole).ok());
    Ok(match items.first().map(|first| &first.value) {
        _ if items.len() > MAX_ROWS => return Err(arg.error(format!("the limit is {MAX_ROWS} rows"))),
        Some(Value::String(_)) => {
            let texts: Vec<String> = items.iter().map(Arg::read).collect::<Result<_>>()?;
            DataColumn::of_texts("", texts.iter().map(String::as_str))
        }
        Some(Value::Boolean(_)) => {
            DataColumn::of_conditions("", items.iter().map(Arg::read).collect::<Result<Vec<bool>>>()?.into_iter())
        }
        _ => match items.iter().map(count).collect::<Option<Vec<u32>>>() {
            Some(counts) => DataColumn::of_counts("", counts),
            None => DataColumn::of_numbers("", items.iter().map(Arg::any_number).collect::<Result<_>>()?),
        },
    })
}

/// A column as it is, or one value for each of `rows`.
fn constant(arg: &Arg, rows: usize) -> Result<DataColumn> {
    Ok(match arg.value {
        Value::String(_) => DataColumn::of_texts("", std::iter::repeat_n(arg.read::<String>()?.as_str(), rows)),
        Value::Boolean(holds) => DataColumn::of_conditions("", std::iter::repeat_n(holds, rows)),
        Value::Number(_) | Value::Integer(_) => DataColumn::of_numbers("", vec![arg.any_number()?; rows]),
        _ => arg.object().ok_or_else(|| arg.expected("a column"))?,
    })
}

/// The first of the two that is a column, and both as columns of its length.
fn operands(first: &Arg, second: Value) -> Result<(DataColumn, [DataColumn; 2])> {
    let second = first.with(second);
    let like: DataColumn = first.object().or_else(|| second.object()).ok_or_else(|| first.expected("a column"))?;
    spend(&first.lua(), 3 * like.rows())?;
    let both = [constant(first, like.rows())?, constant(&second, like.rows())?];
    if both[0].rows() != both[1].rows() {
        return Err(first.error(format!("one has {} rows, and the other {}", both[0].rows(), both[1].rows())));
    }
    Ok((like, both))
}

fn compared(lua: &Lua, column: &DataColumn, other: Value, name: &str, passes: RowTest) -> Result<DataColumn> {
    let (_, [a, b]) = operands(&Arg::new(lua, name, column.clone().into_lua(lua)?), other)?;
    let orders: Vec<_> = match a.is_text() {
        true => a.texts()?.zip(b.texts()?).map(|(a, b)| Some(a.cmp(b))).collect(),
        false => a.numbers()?.into_iter().zip(b.numbers()?).map(|(a, b)| a.partial_cmp(&b)).collect(),
    };
    // If NaN were simply false, a filter would drop the very rows that show a run to have blown up.
    let truths =
        orders.iter().enumerate().map(|(row, order)| order.map(|it| passes[(it as i8 + 1) as usize]).ok_or(row));
    let truths: Vec<bool> = truths.collect::<std::result::Result<_, _>>().map_err(|row| {
        Arg::new(lua, name, Value::Nil)
            .error(format!("row {} is NaN; if that is expected, filter by `is_finite()` first", row + 1))
    })?;
    Ok(DataColumn::of_conditions(column.name(), truths.into_iter()))
}

pub(super) fn register(lua: &Lua) -> Result<()> {
    for (name, passes) in COMPARISONS {
        method(lua, name, move |lua, column: &DataColumn, other: Value| compared(lua, column, other, name, passes))?;
    }
    for (name, apply) in TRANSFORMS {
        method(lua, name, move |lua, column: &DataColumn, (): ()| {
            spend(lua, column.rows())?;
            let changed = DataColumn::of_numbers(column.name(), column.numbers()?.into_iter().map(apply).collect());
            Ok(changed.in_unit(if name == "abs" { &column.unit } else { "" }))
        })?;
    }
    for (name, statistic) in Statistic::NAMED.into_iter().filter(|&(_, it)| it != Statistic::Count) {
        method(lua, name, move |lua, column: &DataColumn, (): ()| {
            spend(lua, column.rows())?;
            Ok(statistic.of(&column.numbers()?))
        })?;
    }
    method(lua, "is_finite", |lua, column: &DataColumn, (): ()| {
        spend(lua, column.rows())?;
        Ok(DataColumn::of_conditions(column.name(), column.numbers()?.into_iter().map(f64::is_finite)))
    })?;
    method(lua, "matches", |lua, column: &DataColumn, pattern: Value| {
        let pattern = Arg::new(lua, "matches", pattern);
        let regex = regex::Regex::new(&pattern.read::<String>()?).map_err(|cause| pattern.error(cause))?;
        spend(lua, 10 * column.rows())?;
        Ok(DataColumn::of_conditions(column.name(), column.texts()?.map(|text| regex.is_match(text))))
    })?;
    method(lua, "in_unit", |lua, column: &DataColumn, unit: Value| {
        Ok(column.clone().in_unit(&Arg::new(lua, "in_unit", unit).read::<String>()?))
    })?;
    method(lua, "values", |lua, column: &DataColumn, (): ()| {
        spend(lua, 10 * column.rows())?;
        Ok(column.cells(0, column.rows())?)
    })
}

/// The verdict of `check.that` on the row of `values` that comes nearest to breaking `bounds`, or goes furthest past them.
pub(in crate::script) fn judge_every_row(name: &str, values: &[f64], bounds: Bounds, unit: &str) -> Verdict {
    let excess = |value: f64| bounds.excess(value);
    let Some((row, &worst)) = values.iter().enumerate().rev().max_by(|a, b| excess(*a.1).total_cmp(&excess(*b.1)))
    else {
        let verdict = Verdict { name: name.into(), ..Verdict::new("that", Status::Fail, "the column has no rows") };
        return verdict.with_figure(ROWS_JUDGED, 0.0);
    };
    let (verdict, outside) =
        (bounds.judge("that", name, worst, unit), values.iter().filter(|&&it| excess(it) > 0.0).count());
    Verdict {
        detail: format!("in row {} of {}, {}", row + 1, values.len(), verdict.detail),
        extent: (outside > 0).then(|| format!("{outside} of {} rows", values.len())),
        ..verdict
    }
}
