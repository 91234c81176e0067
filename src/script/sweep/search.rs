//! `lab.boundary` and `lab.tune`.

use super::options::Written;
use crate::avatar::named;
use crate::avatar::vrm;
use crate::base::error::Error;
use crate::base::verdict::{Status, Verdict};
use crate::results::outcome::Listing;
use crate::script::arg::Arg;
use crate::script::context::Context;
use crate::script::object::define;
use crate::script::run::file_name;
use crate::search::sweep::{self, Solver, Space, Tuned};
use mlua::{Lua, Result, Table, Value};
use serde_json::json;
use std::path::PathBuf;

/// The values of a boundary's first scan, unless its range gives `steps`.
const SCAN: usize = 64;
/// The most that it may have.
const MAX_SCAN: usize = 4096;
/// The worlds in each round of tuning, unless the script says otherwise, and the most.
const DRAWS: u32 = 512;
const MAX_DRAWS: u32 = 1_000_000;

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    define(lua, lab, "boundary", boundary)?;
    define(lua, lab, "tune", tune)
}

fn boundary(lua: &Lua, table: Value) -> Result<Table> {
    let table = Arg::new(lua, "boundary", table).snapshot()?;
    let (written, tolerance) =
        table.options(|keys| Ok((Written::read(keys, Some(SCAN))?, keys.get::<f64>("tolerance")?)))?;
    let (context, study) = (Context::of(lua), &written.study);
    if Space::new(study, None, 0)?.worlds > MAX_SCAN {
        return Err(table.error(format!("a boundary scans one parameter, in at most {MAX_SCAN} steps")));
    }
    let (low, high) = study.axes[0].values.range();
    let tolerance = tolerance.unwrap_or((high - low) / 1000.0);
    let found = sweep::boundary(
        study,
        &|speed, clock| written.motion(speed, clock),
        Solver::of(&context.lab.runner, &study.plan),
        tolerance,
    )?;
    for check in 0..study.criteria.len() {
        context.record_plot(lua, found.plot(study, check))?;
    }
    written.record_idle(lua, found.idle(study))?;
    let told = lua.create_table_from([("value", found.failing), ("passing", found.passing)])?;
    if let Some((value, row)) = found.tried.iter().find(|(_, row)| row.fails()) {
        let failed = study.criteria.iter().zip(&row.findings).find(|(_, finding)| finding.status == Status::Fail);
        told.set("check", failed.map(|(criterion, _)| criterion.name.as_str()))?;
        told.set("run", written.run(lua, &format!("first to fail, {}", written.describe(&[*value])), &[*value])?)?;
    }
    Ok(told)
}

fn tune(lua: &Lua, table: Value) -> Result<Option<Table>> {
    let (written, draws, seed, save) = Arg::new(lua, "tune", table).snapshot()?.options(|keys| {
        let (written, draws) = (Written::read(keys, None)?, keys.or("worlds", DRAWS)?);
        if !(1..=MAX_DRAWS).contains(&draws) {
            return Err(keys.arg("worlds").error(format!("a round has from 1 to {MAX_DRAWS}")));
        }
        let save = keys.arg("save").given().map(file_name).transpose()?;
        let source = keys.arg_or_param("avatar")?;
        if save.is_some() && !source.value.is_string() {
            return Err(keys.arg("save").error("a copy can be made only of an `avatar` that is given as a file"));
        }
        let save = save.map(|name| Ok::<_, mlua::Error>((name, source.read::<PathBuf>()?))).transpose()?;
        Ok((written, draws, keys.or("seed", 0_u32)?, save))
    })?;
    let (context, study) = (Context::of(lua), &written.study);
    study.moving_targets().into_iter().try_for_each(|warning| context.warn(lua, warning))?;
    let solver = Solver::of(&context.lab.runner, &study.plan);
    let values =
        match sweep::tune(study, &|speed, clock| written.motion(speed, clock), solver, draws as usize, seed.into())? {
            Tuned::Values(values) => values,
            Tuned::Nothing { idle } => {
                let detail = "no settings that were tried within the ranges pass every check";
                context.record_check(lua, Verdict::new("tune", Status::Fail, detail), None, None)?;
                return written.record_idle(lua, idle).map(|()| None);
            }
        };

    let run = written.run(lua, "tuned", &values)?;
    for check in 0..study.criteria.len() {
        written.judge(lua, check, &run, &values, |verdict| {
            verdict.detail = format!("with {}, {}", written.describe(&values), verdict.detail)
        })?;
    }
    let rows = study
        .axes
        .iter()
        .zip(&values)
        .map(|(axis, value)| vec![json!(axis.name), json!(axis.authored(&study.plan)), json!(value)]);
    let columns = ["setting", "authored", "tuned"].map(String::from).into();
    context.record_table(lua, Listing::new("The nearest settings that pass", columns, rows.collect()))?;
    if let (Some((name, source)), Some(tuned)) = (save, &run.run) {
        let original = match source.to_string_lossy().as_ref() {
            named::AVATAR => named::document(named::AVATAR, &source)?.to_glb()?,
            _ => crate::base::files::read(&source, vrm::MAX_GLTF_BYTES)?,
        };
        let options = vrm::LoadOptions { default_drag: study.plan.settings.default_drag, ..Default::default() };
        let copy = vrm::with_settings(original, &tuned.plan.actors[0].rig, &options)
            .map_err(|error: Error| error.within(source.display()))?;
        context.attach(lua, &name, copy)?;
    }
    let told = lua.create_table()?;
    told.set("values", lua.create_table_from(study.axes.iter().map(|axis| axis.name.as_str()).zip(values))?)?;
    told.set("run", run)?;
    Ok(Some(told))
}
