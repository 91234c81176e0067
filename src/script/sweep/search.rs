//! `lab.boundary` and `lab.tune`.

use super::options::Written;
use crate::base::verdict::{Status, Verdict};
use crate::results::outcome::Listing;
use crate::script::arg::{Arg, Options};
use crate::script::avatar::Avatar;
use crate::script::context::Context;
use crate::script::json::to_lua;
use crate::script::object::define;
use crate::script::values::file_name;
use crate::search::sweep::{self, Axis, Space, Tuned};
use mlua::{Lua, Result, Table, Value};
use serde_json::json;

/// The values of a boundary's first scan, unless its range gives `steps`.
const SCAN: usize = 64;
/// The most that it may have.
const MAX_SCAN: usize = 4096;
/// The worlds in each round of tuning, unless the script says otherwise, and the most.
const DRAWS: u32 = 512;
pub(super) const MAX_DRAWS: u32 = 1_000_000;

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
    written.require_engine_for(Space::new(study, None, 0)?.worlds)?;
    let (low, high) = study.axes[0].values.range();
    let tolerance = tolerance.unwrap_or((high - low) / 1000.0);
    let found = sweep::boundary(study, &|retime| written.motion(retime), written.solver(&context.lab), tolerance)?;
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

fn tune(lua: &Lua, table: Value) -> Result<(Option<Table>, Option<Table>)> {
    let (written, draws, seed, save) = Arg::new(lua, "tune", table).snapshot()?.options(|keys| {
        let (written, draws) = (Written::read(keys, None)?, keys.or("worlds", DRAWS)?);
        if !(1..=MAX_DRAWS).contains(&draws) {
            return Err(keys.arg("worlds").error(format!("a round has from 1 to {MAX_DRAWS}")));
        }
        Ok((written, draws as usize, keys.or("seed", 0_u32)?, SavedCopy::read(keys)?))
    })?;
    let (context, study) = (Context::of(lua), &written.study);
    written.require_engine_for(draws * sweep::TUNING_ROUNDS as usize)?;
    study.moving_targets().into_iter().try_for_each(|warning| context.warn(lua, warning))?;
    match sweep::tune(study, &|retime| written.motion(retime), written.solver(&context.lab), draws, seed.into())? {
        Tuned::Values(values) => {
            Ok((Some(written.present(lua, ("tuned", "The nearest settings that pass"), &values, 0, save)?), None))
        }
        Tuned::Nothing { idle, nearest } => {
            let (_, verdicts) =
                study.examined(written.solver(&context.lab), &|retime| written.motion(retime), &nearest)?;
            let missed = verdicts.iter().filter(|it| it.status != Status::Pass).map(|it| it.detail.as_str());
            let detail = format!(
                "no settings that were tried within the ranges pass every check; the nearest miss is {}, where {}",
                written.describe(&nearest),
                Vec::from_iter(missed).join("; ")
            );
            context.record_check(lua, Verdict::new("tune", Status::Fail, detail), None, None)?;
            written.record_idle(lua, idle)?;
            let unjudged = study.criteria.len();
            Ok((None, Some(written.present(lua, ("nearest miss", "The nearest miss"), &nearest, unjudged, None)?)))
        }
    }
}

/// `save`: a copy of the avatar's file with the settings that a search found.
pub(super) struct SavedCopy {
    name: String,
    avatar: Avatar,
}

impl SavedCopy {
    pub fn read(keys: &Options) -> Result<Option<Self>> {
        let Some(name) = keys.arg("save").given().map(file_name).transpose()? else { return Ok(None) };
        let avatar = keys.arg_or_param("avatar")?.read::<Option<Avatar>>()?;
        let avatar = avatar.ok_or_else(|| keys.arg("save").error("a copy can be made only of a single `avatar`"))?;
        Ok(Some(Self { name, avatar }))
    }
}

impl Written {
    /// Runs the world that a search ended on, judges it by the criteria from number `first` on, and lists its values under
    /// `title`. Gives the script the values and the run.
    pub(super) fn present(
        &self,
        lua: &Lua,
        (what, title): (&str, &str),
        values: &[f64],
        first: usize,
        save: Option<SavedCopy>,
    ) -> Result<Table> {
        let (context, study, run) = (Context::of(lua), &self.study, self.run(lua, what, values)?);
        for check in first..study.criteria.len() {
            self.judge(lua, check, &run, values, |verdict| {
                verdict.detail = format!("with {}, {}", self.describe(values), verdict.detail)
            })?;
        }
        let (settings, told) = (study.axes.iter().zip(values), lua.create_table()?);
        let row = |(axis, &value): (&Axis, _)| {
            vec![json!(axis.name), axis.cell(axis.authored(&study.plan)), axis.cell(value)]
        };
        let columns = ["setting", "authored", what].map(String::from).into();
        context.record_table(lua, Listing::new(title, columns, settings.clone().map(row).collect()))?;
        if let (Some(SavedCopy { name, avatar }), Some(found)) = (save, &run.run) {
            let file = avatar.file_with(&found.plan.actors[0].rig, found.plan.settings.default_drag)?;
            context.attach(lua, &name, file)?;
        }
        told.set(
            "values",
            to_lua(lua, &settings.map(|(axis, &value)| (axis.name.clone(), axis.cell(value))).collect())?,
        )?;
        told.set("run", run)?;
        Ok(told)
    }
}
