//! `lab.optimise`.

use super::figures::FigureFunctions;
use super::options::{Written, criterion};
use super::search::{MAX_DRAWS, SavedCopy};
use crate::base::verdict::{Status, Verdict, amount};
use crate::report::Meter;
use crate::script::arg::{Arg, Options};
use crate::script::budget::check_time;
use crate::script::checks::Asked;
use crate::script::context::Context;
use crate::search::minimiser::Merit;
use crate::search::sweep::{self, Criterion, Effort, Row};
use mlua::{Lua, Result, Table, Value};

/// The worlds in each round, and the rounds, unless the script says otherwise.
const WORLDS: u32 = 32;
const ROUNDS: u32 = 30;
/// `peak` needs a bound to give a figure. An objective's pass or failure is ignored, so any bound will do.
const TOKEN_BOUND: f64 = 1e-9;

/// What is sought.
struct Objective {
    /// The study's first criterion. Its figure is the objective, unless there is a function.
    lead: (Criterion, Asked),
    function: Option<Arg>,
    /// Turns the figure into a cost.
    sign: f64,
}

impl Objective {
    fn read(keys: &Options) -> Result<Self> {
        let mut given = ["minimise", "maximise", "target"]
            .into_iter()
            .filter(|key| keys.arg(key).given().is_some())
            .collect::<Vec<_>>();
        let (Some(key), None) = (given.pop(), given.pop()) else {
            return Err(keys.error("give one of `minimise`, `maximise` and `target`"));
        };
        let (arg, lua) = (keys.arg(key), keys.whole().lua());
        let function = (key != "target" && arg.value.is_function()).then(|| arg.clone());
        let (kind, options) = match key {
            "target" if arg.value.is_table() => ("rms_distance", arg),
            "target" => ("rms_distance", arg.with(Value::Table(lua.create_table_from([("with", arg.value.clone())])?))),
            _ if function.is_some() => ("finite", arg.with(Value::Table(lua.create_table()?))),
            _ => ("peak", arg),
        };
        let mut lead = criterion("objective".into(), kind, &options)?;
        if let Some([min @ None, None]) = lead.0.spec.bounds_mut() {
            *min = Some(TOKEN_BOUND);
        }
        Ok(Self { lead, function, sign: if key == "maximise" { -1.0 } else { 1.0 } })
    }
}

fn read_effort(keys: &Options) -> Result<Effort> {
    let (worlds, rounds) = (keys.or("worlds", WORLDS)?, keys.or("rounds", ROUNDS)?);
    if worlds < 2 || rounds < 1 || worlds.saturating_mul(rounds) > MAX_DRAWS {
        return Err(
            keys.error(format!("give at least 2 `worlds` and 1 of `rounds`, and at most {MAX_DRAWS} worlds in all"))
        );
    }
    Ok(Effort { worlds: worlds as usize, rounds: rounds as usize, seed: keys.or("seed", 0_u32)?.into() })
}

pub(super) fn optimise(lua: &Lua, table: Value) -> Result<Table> {
    let (written, function, sign, effort, save) = Arg::new(lua, "optimise", table).snapshot()?.options(|keys| {
        let Objective { lead, function, sign } = Objective::read(keys)?;
        let written = Written::led_by(Some(lead), &keys.arg("checks"), keys, None)?;
        Ok((written, function, sign, read_effort(keys)?, SavedCopy::read(keys)?))
    })?;
    let (context, study, motion) = (Context::of(lua), &written.study, &|retime: &_| written.motion(retime));
    written.require_engine_for(effort.worlds * effort.rounds)?;
    study.moving_targets().into_iter().try_for_each(|warning| context.warn(lua, warning))?;
    let (solver, mut functions) = (written.solver(&context.lab), FigureFunctions::new(lua, Vec::from_iter(function))?);
    let authored: Vec<f64> = study.axes.iter().map(|axis| axis.nearest(axis.authored(&study.plan))).collect();
    let samples = study.samples(solver, motion, &authored)?;
    let mut meter = Meter::new(&context.outcome().name, effort.worlds * effort.rounds);
    let found = study.optimum(effort, |worlds| {
        check_time(lua)?;
        let rows = sweep::rows(study, motion, solver, worlds)?;
        let own = |row: &Row| f64::from(row.findings[0].figures[0]);
        let figures = functions.columns(lua, &written, worlds.iter().cloned())?.pop();
        let figures = figures.unwrap_or_else(|| rows.iter().map(own).collect());
        meter.advance(worlds.len(), true);
        let merit = |(row, figure): (&Row, f64)| match figure.is_finite() && !row.findings[0].broken {
            true => Merit::new(row.violation(&samples, 1), sign * figure),
            false => Merit::new(f64::NAN, f64::NAN),
        };
        Ok::<_, mlua::Error>(rows.iter().zip(figures).map(merit).collect())
    })?;

    let (unit, figure) = (&samples[0].unit, sign * found.merit.cost);
    let label = if unit.is_empty() { "objective".into() } else { format!("objective ({unit})") };
    context.record_plot(lua, found.plot(label, sign))?;
    let trouble = match () {
        () if !figure.is_finite() => {
            Some((Status::Fail, format!("no world has a finite figure: {}", samples[0].detail)))
        }
        () if !found.has_slope => {
            Some((Status::NotExercised, format!("every world's figure is {}", amount(figure, unit))))
        }
        () => None,
    };
    written
        .record_idle(lua, Vec::from_iter(trouble.map(|(status, detail)| Verdict::new("optimise", status, detail))))?;
    let title =
        format!("The best settings found: {}, from {}", amount(figure, unit), amount(sign * found.start.cost, unit));
    let told = written.present(lua, ("optimised", &title), &found.values, 1, save)?;
    told.set("figure", figure)?;
    told.set("start", sign * found.start.cost)?;
    told.set("passed", found.merit.violation == 0.0)?;
    Ok(told)
}
