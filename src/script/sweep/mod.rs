//! `lab.sweep`, and the object that it gives.

mod figures;
mod optimise;
mod options;
mod search;
mod tables;

use super::arg::{Arg, FromArg};
use super::budget::{check_time, fatal};
use super::context::{Context, KEPT_WORK, WORLD_ALONE};
use super::json::to_lua;
use super::object::{define, field, method, object};
use super::recipe::Draft;
use super::run::ScriptRun;
use super::simulate::simulate;
use crate::base::error::Error;
use crate::base::provenance::Provenance;
use crate::base::table::Column;
use crate::base::verdict::{Plot, Status, Verdict};
use crate::report::Meter;
use crate::results::outcome::{Figure, Moment};
use crate::search::sweep::{Batches, KeptWork, Results, Sampled, Space, SweepShare};
use crate::sim::run::Backend;
use figures::FigureFunctions;
use mlua::{Lua, Result, Table, Value};
use options::Written;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use tables::{SweepTables, world_row};

/// The functions that run many worlds and judge them by checks.
pub(super) const SEARCHES: [&str; 4] = ["boundary", "optimise", "sweep", "tune"];
/// The worlds that lockstep runs again, unless the script says otherwise.
const VERIFIED_WORLDS: u32 = 16;

#[derive(Clone)]
struct Sweep(Rc<Swept>);

struct Swept {
    written: Written,
    results: Results,
    /// Each of the script's own figures, by name and then world.
    figures: BTreeMap<String, Vec<f64>>,
    /// Which of the scenario's sweeps it is, from 0.
    number: usize,
    replayed: RefCell<BTreeMap<usize, ScriptRun>>,
}

object!(Sweep, "Sweep");

/// The batches of a scenario's finished sweeps. They go when it ends, unless a later sweep of it was cut short.
#[derive(Default)]
struct FinishedSweeps(Vec<KeptWork>);

impl Drop for FinishedSweeps {
    fn drop(&mut self) {
        self.0.iter().for_each(KeptWork::discard);
    }
}

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    define(lua, lab, "sweep", sweep)?;
    define(lua, lab, "optimise", optimise::optimise)?;
    search::register(lua, lab)?;
    field(lua, "worlds", |_, sweep: &Sweep| Ok(sweep.0.results.space.worlds))?;
    field(lua, "failed", |_, sweep: &Sweep| Ok(sweep.0.results.failing().count()))?;
    method(lua, "failures", |lua, sweep: &Sweep, most: Value| {
        let most: Option<u32> = Arg::new(lua, "failures", most).read()?;
        Ok(sweep.0.results.failing().take(most.unwrap_or(1000) as usize).map(|world| world + 1).collect::<Vec<_>>())
    })?;
    method(lua, "row", |lua, sweep: &Sweep, world: Value| {
        let world = sweep.0.world(&Arg::new(lua, "row", world))?;
        let mut row = world_row(&sweep.0.written, &sweep.0.results, world);
        row.extend(sweep.0.figures.iter().map(|(name, column)| (name.clone(), column[world].into())));
        row.retain(|_, value| !value.is_null());
        to_lua(lua, &row.into())
    })?;
    method(lua, "replay", |lua, sweep: &Sweep, world: Value| {
        sweep.0.replay(lua, sweep.0.world(&Arg::new(lua, "replay", world))?)
    })?;
    method(lua, "dataframe", |lua, sweep: &Sweep, (): ()| super::frames::made(lua, Ok((&sweep.0.table()).into())))?;
    method(lua, "save", |lua, sweep: &Sweep, name: Value| {
        sweep.0.save(lua, &super::values::file_name(&Arg::new(lua, "save", name))?)
    })
}

fn sweep(lua: &Lua, table: Value) -> Result<Sweep> {
    let (written, space, size, verify, figures) = Arg::new(lua, "sweep", table).snapshot()?.options(|keys| {
        let count = |key| Ok::<_, mlua::Error>(keys.get::<u32>(key)?.map(|count| count as usize));
        let (written, seed) = (Written::read(keys, None)?, keys.or("seed", 0_u32)?);
        let (worlds, size, verify) = (count("worlds")?, count("batch")?, keys.or("verify", VERIFIED_WORLDS)?.max(1));
        let figures = keys.arg("figures").entries_or_none()?;
        if let Some((_, twin)) = figures.iter().find(|(name, _)| written.study.columns().contains(name)) {
            return Err(twin.error("two columns of the results would have this name"));
        }
        keys.refuse_unknown_keys()?;
        let space = Space::new(&written.study, worlds, seed.into()).map_err(|error| error.within("sweep"))?;
        Ok((written, space, size, verify, figures))
    })?;
    let (context, study, motion) = (Context::of(lua), &written.study, &|retime: &_| written.motion(retime));
    let number = context.sweeps.replace(context.sweeps.get() + 1);
    if let Some(name) = context.world().filter(|name| name.sweep == number) {
        written.judge_alone(lua, &space, name.world)?;
        let reason =
            format!("`--world` ran world {} of {} alone, and the scenario stops there", name.world + 1, space.worlds);
        return Err(context.end_early(lua, WORLD_ALONE, &reason));
    }
    written.require_engine_for(space.worlds)?;
    if !figures.is_empty() && context.shard().is_some() {
        return Err(Error::input("sweep.figures", "shards cannot share them; leave out `split`").into());
    }
    let mut functions = FigureFunctions::new(lua, figures.values().cloned().collect())?;
    let (lab, runner) = (&context.lab, &context.lab.runner);
    let gathered: Vec<_> = lab.shards.iter().map(|folder| folder.join(KEPT_WORK)).collect();
    let share = match context.shard() {
        Some(shard) => SweepShare::Shard { index: shard.index - 1, count: shard.count },
        // Shards stop at the scenario's first sweep.
        None if !gathered.is_empty() && number == 0 => SweepShare::Gathered(&gathered),
        None => SweepShare::All,
    };
    let solver = written.solver(lab);
    let provenance = &Provenance { files: Provenance::so_far().files, ..lab.provenance.clone() };
    let batches = Batches { study, motion, solver, size, keep_in: &lab.out.join(KEPT_WORK), share, provenance };

    let mut meter = Meter::new(&context.outcome().name, space.worlds);
    let mut finished = lua.remove_app_data::<FinishedSweeps>().unwrap_or_default();
    let earlier = std::mem::take(&mut finished.0);
    let ended = batches.run(space, &mut |worlds, ran| {
        meter.advance(worlds, ran);
        check_time(lua)
            .map_err(|_| Error::input("sweep", "the scenario's time limit has passed; the finished batches are kept"))
    });
    let ended = match (ended, share) {
        (Ok(_), SweepShare::Shard { .. }) => return Err(context.defer(lua)),
        // `pcall` must not hide that a shard's work is lost.
        (Err(error), SweepShare::Gathered(_)) => return Err(fatal(lua, error.to_string())),
        (ended, _) => ended?,
    };
    finished.0 = earlier.into_iter().chain([ended.kept]).collect();
    lua.set_app_data(finished);
    if ended.resumed > 0 {
        context.print(lua, format!("sweep: resumed, with {} worlds already done", ended.resumed))?;
    }
    if !ended.folded && written.engine.is_none() {
        let text = "the kernel has no fold for one of its checks as asked, so every world was run in full";
        context.warn(lua, crate::base::error::Warning::new("sweep", text))?;
    }
    let lockstep = runner.backend() == Backend::Lockstep && written.engine.is_none();
    let comparisons = if lockstep { ended.results.verify(study, motion, solver, verify as usize)? } else { Vec::new() };
    let idle = ended.results.idle_axes(study, motion, solver, &ended.samples)?;
    let space = &ended.results.space;
    let columns = functions.columns(lua, &written, (0..space.worlds).map(|world| space.values(world)))?;
    let figures = figures.into_keys().zip(columns).collect();
    let swept = Swept { results: ended.results, figures, written, number, replayed: RefCell::default() };
    swept.report(lua, &ended.samples, comparisons)?;
    swept.written.record_idle(lua, idle)?;
    Ok(Sweep(Rc::new(swept)))
}

impl Written {
    fn world(&self, values: &[f64]) -> Result<Sampled> {
        Ok(self.study.world(&|retime| self.motion(retime), values)?)
    }

    /// Runs the world with these `values` in full, as one of the scenario's runs.
    fn run(&self, lua: &Lua, what: &str, values: &[f64]) -> Result<ScriptRun> {
        let Sampled { plan, logs, .. } = self.world(values)?;
        let label = self.label.as_ref().map_or(what.into(), |label| format!("{label}, {what}"));
        simulate(lua, Draft { plan, engine: self.engine.clone(), label: Some(label), logs }, None)
    }

    fn record_idle(&self, lua: &Lua, idle: Vec<Verdict>) -> Result<()> {
        idle.into_iter().try_for_each(|verdict| Context::of(lua).record_check(lua, verdict, None, None).map(drop))
    }

    /// Runs and judges one world. A check that records no verdict is printed and plotted.
    fn judge_alone(&self, lua: &Lua, space: &Space, world: usize) -> Result<()> {
        if world >= space.worlds {
            return Err(Error::input("--world", format!("the sweep has worlds 1 to {}", space.worlds)).into());
        }
        let (context, values) = (Context::of(lua), space.values(world));
        let run = self.run(lua, &format!("world {}", world + 1), &values)?;
        for check in 0..self.asked.len() {
            let verdict = self.judge(lua, check, &run, &values, |verdict| self.place(verdict, space, world))?;
            if !self.asked[check].handling.record {
                context.print(lua, format!("{}, which is only mapped: {}", verdict.name, verdict.detail))?;
                let figure = |plot: Plot| Figure { run: Some(run.index), ..plot.into() };
                verdict.plot.into_iter().try_for_each(|plot| context.record_plot(lua, figure(plot)))?;
            }
        }
        Ok(())
    }

    /// Says in `verdict` which world it is about.
    fn place(&self, verdict: &mut Verdict, space: &Space, world: usize) {
        let values = self.describe(&space.values(world));
        verdict.detail = format!("in world {} of {} ({values}), {}", world + 1, space.worlds, verdict.detail);
    }

    /// `stiffness 0.5, drag 0.2`.
    fn describe(&self, values: &[f64]) -> String {
        let named = self.study.axes.iter().zip(values).map(|(axis, &value)| match axis.cell(value).as_str() {
            Some(name) => format!("{} {name}", axis.name),
            None => format!("{} {}", axis.name, value as f32),
        });
        named.collect::<Vec<_>>().join(", ")
    }

    /// Judges `run`, the world with these `values`, by criterion number `check`. `amend` says what it stands for.
    fn judge(
        &self,
        lua: &Lua,
        check: usize,
        run: &ScriptRun,
        values: &[f64],
        amend: impl FnOnce(&mut Verdict),
    ) -> Result<Verdict> {
        let asked = &self.asked[check];
        let resample = |second| Ok(self.world(values)?.second_plan(&asked.spec, second));
        let mut judged = None;
        let named = |verdict: &mut Verdict| {
            verdict.name.clone_from(&self.study.criteria[check].name);
            amend(verdict);
            judged = Some(verdict.clone());
        };
        asked.judge(lua, run, resample, named)?;
        Ok(judged.expect("every verdict is amended"))
    }
}

impl Swept {
    /// Scripts number worlds from 1.
    fn world(&self, arg: &Arg) -> Result<usize> {
        let (number, worlds) = (u32::from_arg(arg)? as usize, self.results.space.worlds);
        (1..=worlds)
            .contains(&number)
            .then(|| number - 1)
            .ok_or_else(|| arg.error(format!("the sweep has worlds 1 to {worlds}")))
    }

    fn replay(&self, lua: &Lua, world: usize) -> Result<ScriptRun> {
        if let Some(run) = self.replayed.borrow().get(&world) {
            return Ok(run.clone());
        }
        let run = self.written.run(lua, &format!("world {}", world + 1), &self.results.space.values(world))?;
        Ok(self.replayed.borrow_mut().entry(world).or_insert(run).clone())
    }

    fn table(&self) -> crate::base::table::Table {
        let table = self.results.table(&self.written.study);
        self.figures.iter().fold(table, |table, (name, column)| table.with(name, Column::Double(column.clone())))
    }

    fn save(&self, lua: &Lua, name: &str) -> Result<()> {
        Context::of(lua).attach(lua, name, self.table().bytes_of(name)?)
    }

    /// Each check's verdict is that of its worst world, run in full, so that it has a plot, a player and a repro file.
    fn report(&self, lua: &Lua, samples: &[Verdict], mut comparisons: Vec<Verdict>) -> Result<()> {
        let (context, results, worlds) = (Context::of(lua), &self.results, self.results.space.worlds);
        let mut worst = Vec::new();
        for (check, sample) in samples.iter().enumerate() {
            let world = results.worst(check, sample, 1)[0];
            let run = self.replay(lua, world)?;
            context.outcome().runs[run.index].comparisons.append(&mut comparisons);
            let [failing, idle] = [Status::Fail, Status::NotExercised].map(|status| results.count(check, status));
            let verdict = self.written.judge(lua, check, &run, &results.space.values(world), |verdict| {
                self.written.place(verdict, &results.space, world);
                if failing > 0 {
                    (verdict.status, verdict.extent) = (Status::Fail, Some(format!("{failing} of {worlds} worlds")));
                }
                let counts = [
                    ("worlds", worlds),
                    ("worlds_failing", failing),
                    ("worlds_not_exercised", idle),
                    ("world", world + 1),
                ];
                verdict.figures.extend(counts.map(|(name, count)| (name.to_owned(), count as f64)));
            })?;
            worst.push(Moment { run: Some(run.index), ..Moment::of(&verdict, &run.trajectory) });
        }
        let plots = results.plots(&self.written.study, samples, self.number);
        let mapped: Vec<bool> = plots.iter().map(|plots| !plots.is_empty()).collect();
        plots.into_iter().flatten().try_for_each(|plot| context.record_plot(lua, plot))?;
        SweepTables { written: &self.written, results, number: self.number, samples, worst: &worst }
            .record(lua, &mapped)?;
        self.save(lua, &format!("{}.parquet", self.written.label.as_deref().unwrap_or("sweep")))
    }
}
