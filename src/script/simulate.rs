//! `lab.simulate`, and `lab.engine`.

use super::arg::Arg;
use super::budget::check_time;
use super::context::Context;
use super::object::define;
use super::recipe::{Draft, Recipe};
use super::run::ScriptRun;
use crate::base::error::Error;
use crate::results::outcome::RunRecord;
use crate::search::sweep::Retime;
use crate::sim::bake::check_size;
use crate::sim::plan::Plan;
use crate::sim::run::Run;
use mlua::{Lua, Result, Table, Value};
use std::rc::Rc;

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    define(lua, lab, "engine", |lua, (): ()| Ok(Context::of(lua).lab.engine.clone()))?;
    define(lua, lab, "simulate", |lua, table: Value| {
        let recipe = Recipe::new(&Arg::new(lua, "simulate", table))?;
        let run = if_supported(simulate(lua, recipe.draft(&Retime::default())?, Some(recipe)))?;
        run.map_err(|reason| Context::of(lua).give_up(lua, &reason))
    })
}

/// Tells an engine's lack, with its reason, from an error.
pub(super) fn if_supported(run: Result<ScriptRun>) -> Result<std::result::Result<ScriptRun, String>> {
    match run.as_ref().map_err(mlua::Error::downcast_ref) {
        Err(Some(Error::Unsupported(reason))) => Ok(Err(reason.clone())),
        _ => run.map(Ok),
    }
}

/// Runs a draft and records it in the scenario. `recipe` is what can make it again on another clock.
pub(super) fn simulate(lua: &Lua, draft: Draft, recipe: Option<Recipe>) -> Result<ScriptRun> {
    let Draft { plan, engine, label, logs } = draft;
    check_size(&plan)?;
    Context::of(lua).require_room(lua, plan.rows_in_a_frame() * (plan.clock.steps() as usize + 1))?;
    let mut run = execute(lua, plan, engine.as_deref())?;
    run.warnings.extend(logs.iter().flat_map(|log| log.warnings.clone()));
    let index = Context::of(lua).record_run(lua, RunRecord { label: label.clone(), ..RunRecord::from(&run) })?;
    let trajectory = run.trajectory.clone();
    Ok(ScriptRun { trajectory, run: Some(Rc::new(run)), recipe, engine, logs: logs.into(), label, index })
}

/// Runs a plan on our own solvers or on `engine`, and records nothing.
pub(super) fn execute(lua: &Lua, plan: Plan, engine: Option<&str>) -> Result<Run> {
    check_time(lua)?;
    let run = Context::of(lua).lab.run(plan, engine);
    check_time(lua)?;
    Ok(run?)
}
