//! A script, the scenarios that it declares, and running one of them.

use super::arg::Arg;
use super::budget::{fatal, in_script};
use super::context::{Context, Lab, Variant};
use super::failure::explain;
use super::object::define;
use super::{library, modules, sandbox, source};
use crate::base::error::{At, Error, Result};
use crate::results::outcome::Outcome;
use mlua::{Function, IntoLua, Lua, Table, Value};
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The most scenarios in one script.
const MAX_SCENARIOS: usize = 10_000;

/// A script's text, read once so that an edit cannot come between its scenarios.
#[derive(Clone, Debug)]
pub struct Script {
    /// As it was named.
    pub path: PathBuf,
    text: Arc<str>,
}

/// One call of `lab.scenario`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declared {
    /// Unique within the script.
    pub name: String,
    /// Where it is declared.
    pub line: Option<u32>,
    /// For selecting it.
    pub tags: Vec<String>,
    /// Whether every shard does a part of its sweep, rather than one shard all of it.
    pub split: bool,
}

/// What evaluating a script gave, and what it depended on.
#[derive(Debug)]
pub struct Finished<T> {
    /// The result.
    pub value: T,
    /// The parameters that the script asked for.
    pub asked: BTreeSet<String>,
    /// The files that it read.
    pub inputs: BTreeSet<PathBuf>,
}

#[derive(Default)]
struct Declarations {
    bodies: Vec<(Declared, Function)>,
    names: HashSet<String>,
    /// The scenario that is to be run. The others are passed over at once, as each of them evaluates the file too.
    only: Option<String>,
}

impl Script {
    /// Reads a file, or a `builtin:` script.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::new(path, &source::read(path)?))
    }

    /// A script that behaves as if `text` stood at `path`.
    pub fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        Self { path: path.into(), text: text.into() }
    }

    /// Its source.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The scenarios that it declares, none of which is run. A module has none.
    pub fn scenarios(&self, lab: &Arc<Lab>, variant: &Variant) -> Finished<Result<Vec<Declared>>> {
        let list = |_: &Lua, bodies: Vec<(Declared, _)>| Ok(bodies.into_iter().map(|(declared, _)| declared).collect());
        let Finished { value: (listed, _), asked, inputs } = self.evaluate(lab, variant, None, list);
        Finished { value: listed, asked, inputs }
    }

    /// Runs one of them in a fresh state. An error ends it, and is part of its outcome.
    pub fn run(&self, lab: &Arc<Lab>, variant: &Variant, scenario: &Declared) -> Finished<Outcome> {
        let body = |lua: &Lua, bodies: Vec<(Declared, Function)>| {
            let (_, body) = bodies.first().ok_or_else(|| mlua::Error::runtime("the script no longer declares it"))?;
            let context = Context::of(lua);
            context.outcome().name.clone_from(&scenario.name);
            context.in_body.set(true);
            in_script(lua, body, ()).or_else(|error| if context.deferred.get() { Ok(()) } else { Err(error) })
        };
        let Finished { value: (ended, recorded), asked, inputs } = self.evaluate(lab, variant, Some(scenario), body);
        let Declared { name, line, tags, .. } = scenario.clone();
        let file = self.path.display().to_string();
        let mut outcome = Outcome { name, file, line, tags, params: variant.params.clone(), ..recorded };
        match ended {
            Ok(()) => outcome.conclude(),
            Err(error) => outcome.stop(&error),
        }
        Finished { value: outcome, asked, inputs }
    }

    /// Runs the top level, then `then`. An error with no line of its own is blamed on `scenario`'s.
    fn evaluate<T>(
        &self,
        lab: &Arc<Lab>,
        variant: &Variant,
        scenario: Option<&Declared>,
        then: impl FnOnce(&Lua, Vec<(Declared, Function)>) -> mlua::Result<T>,
    ) -> Finished<(Result<T>, Outcome)> {
        let file = self.path.display();
        let lua = match sandbox::new(variant.time_limit).at(&file) {
            Ok(lua) => lua,
            Err(error) => {
                return Finished { value: (Err(error), Outcome::default()), asked: [].into(), inputs: [].into() };
            }
        };
        let context = Context::install(&lua, lab, variant, &self.path);
        context.outcome().file = file.to_string();
        let result = self.top_level(&lua, scenario).and_then(|bodies| then(&lua, bodies)).map_err(|error| {
            let line = scenario.and_then(|scenario| scenario.line);
            let fallback = line.map_or_else(|| file.to_string(), |line| format!("{file}:{line}"));
            explain(&error, &context.sources.borrow(), &fallback)
        });
        let outcome = std::mem::take(&mut *context.outcome());
        Finished { value: (result, outcome), asked: context.asked.take(), inputs: context.inputs.take() }
    }

    fn top_level(&self, lua: &Lua, only: Option<&Declared>) -> mlua::Result<Vec<(Declared, Function)>> {
        lua.set_app_data(Declarations { only: only.map(|scenario| scenario.name.clone()), ..Declarations::default() });
        modules::install(lua, library(lua)?)?;
        let returned: Value = in_script(lua, &modules::compile(lua, &self.path, &self.text)?, ())?;
        let Declarations { bodies, .. } = lua.remove_app_data().unwrap_or_default();
        if bodies.is_empty() && returned.is_nil() {
            let cause = "nothing to run: it neither calls `lab.scenario` nor returns a value, as a module would";
            return Err(mlua::Error::runtime(cause));
        }
        Ok(bodies)
    }
}

pub(super) fn register(lua: &Lua, lab: &Table) -> mlua::Result<()> {
    define(lua, lab, "scenario", |lua, (name, second, third): (Value, Value, Value)| {
        let is_other = |only: &String| name.as_string().is_some_and(|name| name.to_string_lossy() != *only);
        if lua.app_data_ref::<Declarations>().is_some_and(|declared| declared.only.as_ref().is_some_and(is_other)) {
            return Ok(());
        }
        let (options, body) = if third.is_nil() && !second.is_table() { (third, second) } else { (second, third) };
        let name = Arg::new(lua, "scenario.name", name).read()?;
        let (tags, split) = Arg::new(lua, "scenario", options).options(|keys| {
            let tags = keys.arg("tags").one_or_many()?.iter().map(Arg::read).collect::<mlua::Result<_>>()?;
            Ok((tags, keys.or("split", false)?))
        })?;
        let body = Arg::new(lua, "scenario.body", body).read()?;
        declare(lua, Declared { name, line: Context::of(lua).line(lua), tags, split }, body)
    })?;
    define(lua, lab, "param", |lua, (key, default): (Value, Value)| {
        let key: String = Arg::new(lua, "param.key", key).read()?;
        Context::of(lua).param(&key).map_or(Ok(default.clone()), |text| parameter(lua, &key, text, &default))
    })
}

fn declare(lua: &Lua, declared: Declared, body: Function) -> mlua::Result<()> {
    let refuse = |cause: String| Err(Error::input("scenario", cause).into());
    let Some(mut declarations) = lua.app_data_mut::<Declarations>() else {
        return refuse("a scenario cannot be declared inside another".into());
    };
    if declarations.bodies.len() >= MAX_SCENARIOS {
        return Err(fatal(lua, format!("the script declares more than {MAX_SCENARIOS} scenarios")));
    }
    if !declarations.names.insert(declared.name.clone()) {
        return refuse(format!("the script already has a scenario called `{}`", declared.name));
    }
    declarations.bodies.push((declared, body));
    Ok(())
}

/// `text` as a value of the same type as `default`; with no default, as a number or boolean if it reads as one.
pub(super) fn parameter(lua: &Lua, key: &str, text: &str, default: &Value) -> mlua::Result<Value> {
    let number = || {
        let float = || text.trim().parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Number);
        text.trim().parse().ok().map(Value::Integer).or_else(float)
    };
    let boolean = || text.trim().to_lowercase().parse().ok().map(Value::Boolean);
    let (value, expected) = match default {
        Value::Integer(_) | Value::Number(_) => (number(), "a finite number"),
        Value::Boolean(_) => (boolean(), "true or false"),
        Value::Table(_) => {
            let json = serde_json::from_str(text).or_else(|_| serde_json::from_str(&format!("[{text}]"))).ok();
            let listed = json.map(|json: serde_json::Value| if json.is_number() { [json].into() } else { json });
            let table = listed.filter(|json| json.is_array() || json.is_object());
            (table.map(|json| super::json::to_lua(lua, &json)).transpose()?, "numbers with commas between, or JSON")
        }
        Value::Nil => return number().or_else(boolean).map_or_else(|| text.into_lua(lua), Ok),
        _ => return text.into_lua(lua),
    };
    value.ok_or_else(|| {
        Error::input(format!("parameter `{key}`"), format!("expected {expected}, found `{text}`")).into()
    })
}
