//! The scenario that is running: what it was given, and what it has recorded.

use super::budget::{ScriptLimits, allow_for_rows, callers, charge, fatal};
use super::source;
use crate::avatar::vrm::Gltf;
use crate::base::error::Warning;
use crate::base::fault::Faults;
use crate::base::verdict::{Status, Verdict};
use crate::results::outcome::{Attachment, Check, Figure, Outcome, RunRecord};
use crate::results::report::Shard;
use crate::search::sweep::WorldName;
use crate::sim::lab::Lab;
use mlua::{Lua, Result};
use std::cell::{Cell, RefCell, RefMut};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

/// The most runs in one scenario. A sweep is one, however many worlds it has.
const MAX_RUNS: usize = 2_000;
/// The most rows, over all frames of all its runs, that one scenario may hold: about 3.5 GB.
const MAX_KEPT_ROWS: usize = 40_000_000;
/// The most checks, plots, files, warnings and printed lines that one scenario may record.
const MAX_RECORDS: usize = 20_000;
/// The most that one scenario may save or print, in bytes.
const MAX_OUTPUT_BYTES: usize = 1 << 30;

/// The folder, within the report's, in which long work keeps what it has finished. `merge` reads it from the shards.
pub const KEPT_WORK: &str = "sweeps";
/// The kind of the one verdict that a split scenario has on a shard.
pub const DEFERRED: &str = "deferred";
/// The kind of the verdict which says that one world was run in place of its sweep.
pub const WORLD_ALONE: &str = "other worlds";

/// What the command line or a suite gives a script.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variant {
    /// Switched on in every run.
    pub faults: Faults,
    /// For `lab.param`. `avatar`, `clip`, `model`, `fps` and `remedies` also stand in for keys that `lab.simulate` is not given.
    pub params: BTreeMap<String, String>,
    /// What its own code may spend.
    pub limits: ScriptLimits,
    /// How long a scenario may take by the wall clock.
    pub time_limit: Option<Duration>,
    /// The part of its sweep that a split scenario does in this process.
    pub shard: Option<Shard>,
    /// The world that is run alone, in place of its sweep.
    pub world: Option<WorldName>,
}

/// The state of one scenario, which every binding reaches through [`Context::of`].
pub(super) struct Context {
    /// Shared with the other scenarios.
    pub lab: Arc<Lab>,
    /// The script's path.
    pub script: PathBuf,
    /// The script, then the modules that it has loaded.
    pub sources: RefCell<Vec<String>>,
    /// Every file that was read, for `--watch`.
    pub inputs: RefCell<BTreeSet<PathBuf>>,
    /// The avatars' files that have been read.
    pub documents: RefCell<BTreeMap<PathBuf, Arc<Gltf>>>,
    /// The parameters that were asked for, set or not.
    pub asked: RefCell<BTreeSet<String>>,
    /// Whether the file's top level has ended and the scenario's body begun.
    pub in_body: Cell<bool>,
    /// Whether it has ended early with no error: its part on a shard is done, or its engine can go no further.
    pub deferred: Cell<bool>,
    /// How many sweeps it has begun.
    pub sweeps: Cell<usize>,
    variant: Variant,
    outcome: RefCell<Outcome>,
    rows: Cell<usize>,
    records: Cell<usize>,
    output_bytes: Cell<usize>,
}

impl Context {
    /// Gives `lua` a new context.
    pub fn install(lua: &Lua, lab: &Arc<Lab>, variant: &Variant, script: &Path) -> Rc<Self> {
        let context = Rc::new(Self {
            lab: lab.clone(),
            script: script.to_owned(),
            sources: RefCell::default(),
            inputs: RefCell::default(),
            documents: RefCell::default(),
            asked: RefCell::default(),
            in_body: Cell::new(false),
            deferred: Cell::new(false),
            sweeps: Cell::new(0),
            variant: variant.clone(),
            outcome: RefCell::default(),
            rows: Cell::new(0),
            records: Cell::new(0),
            output_bytes: Cell::new(0),
        });
        lua.set_app_data(context.clone());
        context
    }

    /// The context of `lua`.
    pub fn of(lua: &Lua) -> Rc<Self> {
        lua.app_data_ref::<Rc<Self>>().expect("every state is given a context").clone()
    }

    /// The faults of the command line and the suite.
    pub fn faults(&self) -> &Faults {
        &self.variant.faults
    }

    /// The part of a sweep to do, if the scenario is split over shards. Do it, then return [`Self::defer`]'s error.
    pub fn shard(&self) -> Option<&Shard> {
        self.variant.shard.as_ref()
    }

    /// Ends a split scenario on this shard, with no failure. `merge` runs it again with every shard's kept work.
    pub fn defer(&self, lua: &Lua) -> mlua::Error {
        self.end_early(lua, DEFERRED, "this shard has done its part; `springlab merge` judges it")
    }

    /// Ends the scenario, even under `pcall`, with a verdict of this `kind` which says why the rest is `not_run`.
    pub fn end_early(&self, lua: &Lua, kind: &str, reason: &str) -> mlua::Error {
        self.deferred.set(true);
        self.outcome().checks.push(Check::new(Verdict::new(kind, Status::NotRun, reason), self.line(lua), None));
        fatal(lua, kind.into())
    }

    /// The world that is to be run alone, in place of its sweep.
    pub fn world(&self) -> Option<WorldName> {
        self.variant.world
    }

    /// Ends the scenario, even under `pcall`, with the rest of it `not_run` for want of something in its engine.
    pub fn give_up(&self, lua: &Lua, reason: &str) -> mlua::Error {
        self.deferred.set(true);
        self.outcome().checks.push(Check::unsupported(reason, self.line(lua)));
        fatal(lua, reason.into())
    }

    /// The text that a parameter was set to.
    pub fn param(&self, key: &str) -> Option<&str> {
        self.asked.borrow_mut().insert(key.to_owned());
        self.variant.params.get(key).map(String::as_str)
    }

    /// The scenario's result so far, for tables and findings. Let it go before calling into Lua.
    pub fn outcome(&self) -> RefMut<'_, Outcome> {
        self.outcome.borrow_mut()
    }

    /// The script's line that is running, which may have called into a module.
    pub fn line(&self, lua: &Lua) -> Option<u32> {
        callers(lua).find(|(file, _)| Path::new(file) == self.script).map(|(_, line)| line)
    }

    /// The script or module that is running.
    pub fn caller(&self, lua: &Lua) -> PathBuf {
        callers(lua).next().map_or_else(|| self.script.clone(), |(file, _)| file.into())
    }

    /// The file that `name` means in the script or module that is running. A `builtin:` name stays as it is.
    pub fn input(&self, lua: &Lua, name: &str) -> PathBuf {
        let path = source::beside(&self.caller(lua), name);
        self.inputs.borrow_mut().insert(path.clone());
        path
    }

    fn count_record(&self, lua: &Lua, bytes: usize) -> Result<()> {
        self.records.set(self.records.get() + 1);
        self.output_bytes.set(self.output_bytes.get() + bytes);
        if self.records.get() > MAX_RECORDS {
            let cause = format!("the scenario has more than {MAX_RECORDS} checks, plots, files and printed lines");
            return Err(fatal(lua, format!("{cause}; is this an endless loop?")));
        }
        if self.output_bytes.get() > MAX_OUTPUT_BYTES {
            return Err(fatal(lua, format!("the scenario saves or prints more than {} MiB", MAX_OUTPUT_BYTES >> 20)));
        }
        charge(lua, 0)
    }

    /// Records a run at the script's line, and returns its index among the scenario's runs.
    pub fn record_run(&self, lua: &Lua, mut run: RunRecord) -> Result<usize> {
        self.require_room(lua, run.frames * run.bones)?;
        self.rows.set(self.rows.get() + run.frames * run.bones);
        allow_for_rows(lua, run.frames * run.bones)?;
        run.line = self.line(lua);
        Ok(self.outcome().add_run(run))
    }

    /// Refuses one more run of so many `rows`, if the scenario could not hold it.
    pub fn require_room(&self, lua: &Lua, rows: usize) -> Result<()> {
        if self.outcome().runs.len() >= MAX_RUNS {
            let cause = format!("the scenario has more than {MAX_RUNS} runs; `lab.sweep` is made for that");
            return Err(fatal(lua, cause));
        }
        if self.rows.get() + rows > MAX_KEPT_ROWS {
            let cause =
                format!("the scenario's runs hold more than {MAX_KEPT_ROWS} rows (bones times frames); split it");
            return Err(fatal(lua, cause));
        }
        Ok(())
    }

    /// Records a verdict on the `run`-th run at the script's line, and returns it as it stands in the report.
    pub fn record_check(
        &self,
        lua: &Lua,
        verdict: Verdict,
        run: Option<usize>,
        known_failure: Option<String>,
    ) -> Result<Verdict> {
        if !self.in_body.get() {
            return Err(mlua::Error::runtime("a check belongs inside the function given to `lab.scenario`"));
        }
        self.count_record(lua, 0)?;
        let mut check = Check::new(verdict, self.line(lua), run);
        if let Some(reason) = known_failure {
            check.expect_failure(&reason);
        }
        let plot = check.verdict.plot.take();
        let recorded = check.verdict.clone();
        check.verdict.plot = plot;
        self.outcome().checks.push(check);
        Ok(recorded)
    }

    /// Adds a plot to the report.
    pub fn record_plot(&self, lua: &Lua, plot: impl Into<Figure>) -> Result<()> {
        let figure = plot.into();
        let curves = figure.plot.iter().flat_map(|plot| &plot.series);
        self.count_record(lua, curves.map(|series| size_of_val(series.points.as_slice())).sum())?;
        self.outcome().plots.push(figure);
        Ok(())
    }

    /// Adds a table to the report.
    pub fn record_table(&self, lua: &Lua, table: crate::results::outcome::Listing) -> Result<()> {
        self.count_record(lua, serde_json::to_string(&table).map_or(0, |text| text.len()))?;
        self.outcome().tables.push(table);
        Ok(())
    }

    /// Adds a file to the report's folder. It is the only way in which a script writes.
    pub fn attach(&self, lua: &Lua, name: &str, bytes: Vec<u8>) -> Result<()> {
        self.count_record(lua, bytes.len())?;
        self.outcome().files.push(Attachment::new(name, bytes));
        Ok(())
    }

    /// Records a warning that belongs to no run, once.
    pub fn warn(&self, lua: &Lua, warning: Warning) -> Result<()> {
        if !self.outcome().warnings.contains(&warning) {
            self.count_record(lua, warning.text.len())?;
            self.outcome().warnings.push(warning);
        }
        Ok(())
    }

    /// Records a printed line.
    pub fn print(&self, lua: &Lua, line: String) -> Result<()> {
        self.count_record(lua, line.len())?;
        self.outcome().log.push(line);
        Ok(())
    }
}
