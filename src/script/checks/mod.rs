//! `lab.check`: every kind of [`Spec`], and the two checks on a script's own figures.

mod exhibits;
mod options;

pub(super) use options::read_spec;

use super::arg::{Arg, Options};
use super::budget::check_time;
use super::context::Context;
use super::json::to_lua;
use super::object::{define, namespace};
use super::recipe::{Draft, Notes};
use super::run::ScriptRun;
use super::simulate::{if_supported, simulate};
use super::timeline::Retime;
use super::values::NonNegative;
use crate::base::error::Error;
use crate::base::verdict::{Bounds, Direction, Monotonic, Status, Verdict};
use crate::checks::Spec;
use mlua::{Lua, Result, Table, Value};
use serde_json::Value as Json;

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    let check = namespace(lua, lab, "check")?;
    for &kind in Spec::KINDS {
        define(lua, &check, kind, move |lua, (run, table): (Value, Value)| {
            let run = Arg::new(lua, format!("check.{kind}"), run);
            judge(lua, kind, &run.read()?, &run.with(table))
        })?;
    }
    define(lua, &check, "that", that)?;
    define(lua, &check, "monotonic", monotonic)?;
    exhibits::register(lua, lab)
}

/// The keys that every check takes, which say what becomes of its verdict.
pub(super) struct Handling {
    name: Option<String>,
    known_failure: Option<String>,
    record: bool,
}

impl Handling {
    const KEYS: [&str; 3] = ["name", "known_failure", "record"];

    /// Reads them from a table that has other keys too.
    pub fn read(keys: &Options) -> Result<Self> {
        Ok(Self {
            name: keys.get("name")?,
            known_failure: keys.get("known_failure")?,
            record: keys.or("record", true)?,
        })
    }

    /// Records `verdict`, and gives it to the script as a table.
    pub fn conclude(self, lua: &Lua, mut verdict: Verdict, run: Option<&ScriptRun>) -> Result<Value> {
        verdict.name = self.name.unwrap_or(verdict.name);
        if self.record {
            verdict = Context::of(lua).record_check(lua, verdict, run.map(|run| run.index), self.known_failure)?;
        }
        let Ok(Json::Object(mut fields)) = serde_json::to_value(&verdict) else {
            unreachable!("a verdict is a struct")
        };
        fields.retain(|_, value| !value.is_null());
        fields.insert("passed".into(), (verdict.status == Status::Pass).into());
        to_lua(lua, &fields.into())
    }
}

fn judge(lua: &Lua, kind: &str, run: &ScriptRun, table: &Arg) -> Result<Value> {
    let mut spec = Spec::of_kind(kind).expect("only known kinds are registered");
    if let (Spec::Sag(sag), Some(run)) = (&mut spec, &run.run) {
        sag.settings = run.plan.settings.clone();
    }
    let reference_key = spec.reference_key();
    let near_keys = if spec.bounds_mut().is_some() { &["near", "tolerance"][..] } else { &[] };
    let (mut spec, rest) = read_spec(&spec, table, &[&Handling::KEYS, reference_key.as_slice(), near_keys].concat())?;
    super::devices::inform(&mut spec, run)?;
    let (handling, given) = rest.options(|keys| {
        if let Some([min, max]) = spec.bounds_mut() {
            Bounds { min: *min, max: *max } = or_near(Bounds { min: *min, max: *max }, keys)?;
        }
        Ok((Handling::read(keys)?, reference_key.map(|key| keys.require(key)).transpose()?))
    })?;
    let model = run.run.as_ref().filter(|_| run.engine.is_none()).map(|run| run.plan.settings.model);
    let reference = match model.and_then(|model| spec.idle_under(model)) {
        Some(reason) => Err(reason),
        None if spec.is_symmetry() => twin(lua, &spec, run)?.map(Some),
        None => Ok(given),
    };
    let mut verdict = match &reference {
        Ok(other) => spec.judge(&run.trajectory, other.as_ref().map(|other| &*other.trajectory))?,
        Err(reason) => Verdict::new(kind, Status::NotRun, reason),
    };
    super::devices::illustrate(&mut verdict, run);
    check_time(lua)?;
    let (recorded, told) = (handling.record, handling.conclude(lua, verdict, Some(run))?);
    if let Some(check) = Context::of(lua).outcome().checks.last_mut().filter(|_| recorded) {
        (check.spec, check.reference) = (Some(spec), reference.ok().flatten().map(|other| other.index));
    }
    Ok(told)
}

/// `bounds`, or those that `near` and `tolerance` give in their place.
fn or_near(bounds: Bounds, keys: &Options) -> Result<Bounds> {
    match (keys.get::<f64>("near")?, keys.get("tolerance")?) {
        (None, None) => Ok(bounds),
        (Some(near), Some(NonNegative(off))) if bounds == Bounds::default() => {
            Ok(Bounds { min: Some(near - off), max: Some(near + off) })
        }
        _ => Err(keys.error("give both `near` and `tolerance`, or else `min` or `max`")),
    }
}

/// Runs a symmetry's twin plan on whatever ran `run`, or says why there is none.
fn twin(lua: &Lua, spec: &Spec, run: &ScriptRun) -> Result<std::result::Result<ScriptRun, String>> {
    let mut plan = match run.run.as_ref().map_or(Ok(None), |run| spec.twin(&run.plan)) {
        Ok(Some(plan)) => plan,
        Ok(None) => return Ok(Err("a trajectory that was read cannot be run again".into())),
        // Many a 1.0 avatar has more than 0.x can hold, which is no mistake of the script's.
        Err(Error::Input { cause, .. }) if matches!(spec, Spec::SameAcrossVersions(_)) => return Ok(Err(cause)),
        Err(mistake) => return Err(mistake.into()),
    };
    if let (Spec::SameAtRate(_), Some(recipe)) = (spec, &run.recipe) {
        // The script's own functions know what happens between two frames.
        plan = recipe.draft(&Retime { clock: Some(plan.clock), ..Retime::default() })?.plan;
    }
    let label = Some(format!("twin for {}", spec.kind()));
    if_supported(simulate(lua, Draft { plan, engine: run.engine.clone(), label, notes: Notes::default() }, None))
}

/// `check.that(name, figure, { min, max })`, or `check.that(name, condition)`.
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
        Ok((bounds.judge("that", &name, value.any_number()?, &unit), handling, run))
    })?;
    handling.conclude(lua, verdict, run.as_ref())
}

fn monotonic(lua: &Lua, (name, table): (Value, Value)) -> Result<Value> {
    let name: String = Arg::new(lua, "check.monotonic.name", name).read()?;
    let (response, handling) = Arg::new(lua, "check.monotonic", table).options(|keys| {
        let directions = [("rising", Direction::Rising), ("falling", Direction::Falling)];
        let response = Monotonic {
            x: keys.require("x")?,
            y: keys.require::<Vec<Arg>>("y")?.iter().map(Arg::any_number).collect::<Result<_>>()?,
            direction: keys.require::<Arg>("direction")?.choice(&directions)?,
            min_step: keys.or("min_step", 0.0)?,
        };
        Ok((response, Handling::read(keys)?))
    })?;
    handling.conclude(lua, response.judge(&name).map_err(|error| error.within("check.monotonic"))?, None)
}
