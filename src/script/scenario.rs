//! A script, and running one of its scenarios.

use super::budget::in_script;
use super::context::{Context, Variant};
use super::declare::{Declared, declared_by};
use super::failure::explain;
use super::library::library;
use super::{modules, sandbox, source, swallowed};
use crate::base::error::{At, Result};
use crate::base::text::place;
use crate::results::outcome::Outcome;
use crate::sim::lab::Lab;
use mlua::{Function, Lua};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A script's text, read once so that an edit cannot come between its scenarios.
#[derive(Clone, Debug)]
pub struct Script {
    /// As it was named.
    pub path: PathBuf,
    text: Arc<str>,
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

impl<T> Finished<T> {
    /// The result of work that read `file` alone, and asked for no parameter.
    pub fn new(value: T, file: &Path) -> Self {
        Self { value, asked: [].into(), inputs: [file.to_owned()].into() }
    }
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
        if let Err(error) = ended {
            outcome.stop(&error);
        }
        Finished { value: outcome, asked, inputs }
    }

    /// Runs each of them, with no parameter or fault.
    pub fn run_all(&self, lab: &Arc<Lab>) -> Result<Vec<Outcome>> {
        let variant = Variant::default();
        Ok(self
            .scenarios(lab, &variant)
            .value?
            .iter()
            .map(|scenario| self.run(lab, &variant, scenario).value)
            .collect())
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
        let lua = match sandbox::new(variant.limits, variant.time_limit).at(&file) {
            Ok(lua) => lua,
            Err(error) => return Finished::new((Err(error), Outcome::default()), &self.path),
        };
        let context = Context::install(&lua, lab, variant, &self.path);
        context.outcome().file = file.to_string();
        let result = self.top_level(&lua, scenario).and_then(|bodies| then(&lua, bodies));
        let fallback = place(&file.to_string(), scenario.and_then(|scenario| scenario.line));
        let explained = |error: &mlua::Error| explain(&lua, error, &context.sources.borrow(), &fallback);
        let result = result
            .map_err(|error| explained(&error))
            .and_then(|value| swallowed::refuse(&lua, explained).map(|()| value));
        let outcome = std::mem::take(&mut *context.outcome());
        Finished { value: (result, outcome), asked: context.asked.take(), inputs: context.inputs.take() }
    }

    fn top_level(&self, lua: &Lua, only: Option<&Declared>) -> mlua::Result<Vec<(Declared, Function)>> {
        modules::install(lua, library(lua)?)?;
        declared_by(lua, &modules::compile(lua, &self.path, &self.text)?, only)
    }
}
