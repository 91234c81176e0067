//! Figures that a script's own functions take from each world's run.

use super::options::Written;
use crate::base::error::Warning;
use crate::results::outcome::RunRecord;
use crate::script::arg::Arg;
use crate::script::budget::{allow_for_rows, check_time};
use crate::script::context::Context;
use crate::script::run::ScriptRun;
use crate::sim::run::Run;
use mlua::{Lua, Result, Value};
use std::rc::Rc;

/// Functions that each take a run and give a number.
pub(super) struct FigureFunctions {
    functions: Vec<Arg>,
    /// The one place among the scenario's runs that the worlds take in turn.
    place: Option<usize>,
}

impl FigureFunctions {
    /// Warns of their cost, if there are any.
    pub fn new(lua: &Lua, functions: Vec<Arg>) -> Result<Self> {
        if let Some(other) = functions.iter().find(|it| !it.value.is_function()) {
            return Err(other.expected("a function that takes a run and gives a number"));
        }
        if !functions.is_empty() {
            let text = "a Lua function needs each world run in full, which is many times slower than a check";
            Context::of(lua).warn(lua, Warning::new("figures", text))?;
        }
        Ok(Self { functions, place: None })
    }

    /// Each function's figure in each of these worlds; NaN where it gives `nil`.
    pub fn columns(
        &mut self,
        lua: &Lua,
        written: &Written,
        worlds: impl Iterator<Item = Vec<f64>>,
    ) -> Result<Vec<Vec<f64>>> {
        let (context, mut columns) = (Context::of(lua), vec![Vec::new(); self.functions.len()]);
        let (solver, worlds) = (written.solver(&context.lab), worlds.take_while(|_| !self.functions.is_empty()));
        let place = &mut self.place;
        written.study.each_run(solver, &|retime| written.motion(retime), worlds, |run, logs| {
            check_time(lua)?;
            let run = ScriptRun { engine: written.engine.clone(), logs: logs.into(), ..lent(lua, run, place)? };
            let recorded = || context.outcome().checks.len();
            for (function, column) in self.functions.iter().zip(&mut columns) {
                let (before, figure) = (recorded(), function.call("run", run.clone())?);
                if recorded() != before {
                    return Err(function.error("it may record no check; give the check `record = false`"));
                }
                column.push(match figure.value {
                    Value::Nil => f64::NAN,
                    Value::Number(number) => number,
                    _ => figure.read()?,
                });
            }
            Ok(())
        })?;
        Ok(columns)
    }
}

fn lent(lua: &Lua, run: Run, place: &mut Option<usize>) -> Result<ScriptRun> {
    let (context, label) = (Context::of(lua), Some("the last world that a function was given".to_owned()));
    let record = RunRecord { label: label.clone(), line: context.line(lua), ..RunRecord::from(&run) };
    let index = match *place {
        None => *place.insert(context.record_run(lua, record)?),
        Some(index) => {
            allow_for_rows(lua, run.trajectory.world.len())?;
            context.outcome().runs[index] = record;
            index
        }
    };
    let (trajectory, logs) = (run.trajectory.clone(), Rc::default());
    Ok(ScriptRun { trajectory, run: Some(Rc::new(run)), recipe: None, engine: None, logs, label, index })
}
