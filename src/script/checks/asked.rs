//! A check as a script asks for it, directly or in a sweep: reading its options, judging a run, recording the verdict.

use super::options::read_spec;
use crate::base::verdict::{Bounds, Status, Verdict};
use crate::checks::{Evidence, Reference, Spec, judge_rerunning};
use crate::script::arg::{Arg, Options};
use crate::script::budget::check_time;
use crate::script::context::Context;
use crate::script::json::to_lua;
use crate::script::recipe::Draft;
use crate::script::run::ScriptRun;
use crate::script::simulate::{if_supported, simulate};
use crate::script::values::NonNegative;
use crate::search::sweep::Retime;
use crate::sim::plan::Plan;
use mlua::{Lua, Result, Value};
use serde_json::Value as Json;

/// A check, the run that it is to compare with, and what becomes of its verdict.
pub struct Asked {
    pub spec: Spec,
    pub reference: Option<ScriptRun>,
    pub handling: Handling,
}

impl Asked {
    /// Reads the options of a check of a known `kind`. The caller has read the keys `others`.
    pub fn read(kind: &str, table: &Arg, others: &[&'static str]) -> Result<Self> {
        let mut usual = Spec::of_kind(kind).expect("the kind is known");
        let reference_key = usual.reference_key();
        let near_keys = if usual.bounds_mut().is_some() { &["near", "tolerance"][..] } else { &[] };
        let (mut spec, rest) =
            read_spec(&usual, table, &[&Handling::KEYS, reference_key.as_slice(), near_keys, others].concat())?;
        let (handling, reference) = rest.options(|keys| {
            others.iter().for_each(|key| drop(keys.arg(key)));
            if let Some([min, max]) = spec.bounds_mut() {
                Bounds { min: *min, max: *max } = or_near(Bounds { min: *min, max: *max }, keys)?;
            }
            Ok((Handling::read(keys)?, reference_key.map(|key| keys.require(key)).transpose()?))
        })?;
        Ok(Self { spec, reference, handling })
    }

    /// Judges `run` and records the verdict, once `amend` has said what the run stands for. A symmetry's second plan
    /// goes through `resample`, and is run on whatever ran the first.
    pub fn judge(
        &self,
        lua: &Lua,
        run: &ScriptRun,
        resample: impl FnOnce(Plan) -> Result<Plan>,
        amend: impl FnOnce(&mut Verdict),
    ) -> Result<Value> {
        let evidence = Evidence {
            trajectory: &run.trajectory,
            reference: self.reference.as_ref().map(|other| &*other.trajectory),
            plan: run.run.as_ref().map(|run| &*run.plan),
            logs: &run.logs,
        };
        let mut reference = self.reference.as_ref().map(|other| other.index);
        let mut verdict = judge_rerunning(&self.spec, &evidence, |second| {
            let label = Some(format!("second run for {}", self.spec.kind()));
            let draft = Draft { plan: resample(second)?, engine: run.engine.clone(), label, logs: Vec::new() };
            let second = if_supported(simulate(lua, draft, None))?;
            reference = second.as_ref().ok().map(|second| second.index);
            Ok::<_, mlua::Error>(second.map(|second| second.trajectory))
        })?;
        crate::script::devices::illustrate(&mut verdict, run);
        amend(&mut verdict);
        check_time(lua)?;
        let told = self.handling.conclude(lua, verdict, Some(run))?;
        if let Some(check) = Context::of(lua).outcome().checks.last_mut().filter(|_| self.handling.record) {
            (check.spec, check.reference) = (Some(self.spec.informed(&evidence)?), reference);
        }
        Ok(told)
    }
}

impl ScriptRun {
    /// A symmetry's `second` plan or, where that is this run's on another clock, the script's own motion on that clock.
    pub(super) fn second_plan(&self, spec: &Spec, second: Plan) -> Result<Plan> {
        match self.recipe.as_ref().filter(|_| spec.reference() == Reference::Resampled) {
            Some(recipe) => Ok(recipe.draft(&Retime { clock: Some(second.clock), ..Retime::default() })?.plan),
            None => Ok(second),
        }
    }
}

/// The keys that every check takes, which say what becomes of its verdict.
pub struct Handling {
    name: Option<String>,
    known_failure: Option<String>,
    pub record: bool,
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
    pub fn conclude(&self, lua: &Lua, mut verdict: Verdict, run: Option<&ScriptRun>) -> Result<Value> {
        verdict.name = self.name.clone().unwrap_or(verdict.name);
        if self.record {
            verdict =
                Context::of(lua).record_check(lua, verdict, run.map(|run| run.index), self.known_failure.clone())?;
        }
        let Ok(Json::Object(mut fields)) = serde_json::to_value(&verdict) else {
            unreachable!("a verdict is a struct")
        };
        fields.retain(|_, value| !value.is_null());
        fields.insert("passed".into(), (verdict.status == Status::Pass).into());
        to_lua(lua, &fields.into())
    }
}

/// `bounds`, or those that `near` and `tolerance` give in their place.
pub(super) fn or_near(bounds: Bounds, keys: &Options) -> Result<Bounds> {
    match (keys.get::<f64>("near")?, keys.get("tolerance")?) {
        (None, None) => Ok(bounds),
        (Some(near), Some(NonNegative(off))) if bounds == Bounds::default() => {
            Ok(Bounds { min: Some(near - off), max: Some(near + off) })
        }
        _ => Err(keys.error("give both `near` and `tolerance`, or else `min` or `max`")),
    }
}
