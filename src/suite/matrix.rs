//! A suite entry's matrix: the values that its scenarios are run with, in every combination.

use super::yaml::Item;
use crate::base::error::{Result, unknown};
use crate::base::fault::Fault;
use crate::script::{Variant, source};
use crate::sim::plan::Model;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The most combinations in one matrix, and the most scenarios in one suite.
pub(super) const MAX_JOBS: usize = 100_000;
/// The one axis that is no parameter.
const FAULT: &str = "fault";

/// One value of one axis.
#[derive(Clone)]
pub(super) struct Setting {
    key: String,
    /// As the scenario's name shows it.
    shown: String,
    /// As the script gets it.
    value: String,
}

/// One value from each axis.
#[derive(Clone, Default)]
pub(super) struct Combination(Vec<Setting>);

/// The values that a condition allows on some axes.
#[derive(Default)]
pub(super) struct Condition(Vec<(String, Vec<String>)>);

/// The axes, each with its values.
#[derive(Default)]
pub(super) struct Matrix(Vec<Vec<Setting>>);

impl Matrix {
    /// Reads the `matrix` of the suite at `suite`.
    pub fn read(item: Item, suite: &Path) -> Result<Self> {
        let mut axes = Vec::new();
        for (key, values) in item.entries()? {
            let values = values.items()?.into_iter().map(|value| Setting::read(key.text()?, value, suite));
            axes.push(values.collect::<Result<Vec<_>>>()?.concat());
        }
        if axes.iter().fold(1_usize, |cells, axis| cells.saturating_mul(axis.len())) > MAX_JOBS {
            return Err(
                item.error(format!("the matrix has more than {MAX_JOBS} combinations; `lab.sweep` is made for that"))
            );
        }
        Ok(Self(axes))
    }

    /// Every combination; the last axis changes fastest.
    pub fn cells(&self) -> Vec<Combination> {
        self.0.iter().fold(vec![Combination::default()], |cells, axis| {
            let extended =
                |cell: &Combination, setting| Combination([cell.0.as_slice(), std::slice::from_ref(setting)].concat());
            cells.iter().flat_map(|cell| axis.iter().map(move |setting| extended(cell, setting))).collect()
        })
    }

    /// Reads an `exclude` entry or a `when`, whose keys and values must be the matrix's own.
    pub fn condition(&self, item: Item) -> Result<Condition> {
        let mut condition = Condition::default();
        for (key, values) in item.entries()? {
            let (name, names) = (key.text()?, self.0.iter().map(|axis| axis[0].key.as_str()));
            let axis = self.0.iter().find(|axis| axis[0].key == name);
            let known =
                axis.ok_or_else(|| key.error(unknown("matrix key", name, names)))?.iter().map(|it| it.shown.as_str());
            let allowed = |value: Item| match value.text()? {
                text if known.clone().any(|known| known == text) => Ok(text.to_owned()),
                text => Err(value.error(unknown("matrix value", text, known.clone()))),
            };
            condition.0.push((name.to_owned(), values.items()?.into_iter().map(allowed).collect::<Result<_>>()?));
        }
        Ok(condition)
    }
}

impl Setting {
    /// A pattern of files gives a value for each.
    pub fn read(key: &str, item: Item, suite: &Path) -> Result<Vec<Self>> {
        let setting = |shown: String, value: String| Self { key: key.to_owned(), shown, value };
        if !matches!(key, "avatar" | "clip" | "model" | "fps" | FAULT) && item.text().is_err() {
            let parts = item.items()?.iter().map(Item::text).collect::<Result<Vec<_>>>()?.join(",");
            return Ok(vec![setting(parts.clone(), parts)]);
        }
        let text = item.text()?;
        match key {
            "avatar" | "clip" if !text.starts_with(source::BUILTIN) => {
                let folder = suite.parent().unwrap_or(Path::new(""));
                let file = |path: PathBuf| {
                    let whole = std::path::absolute(&path).unwrap_or_else(|_| path.clone());
                    setting(
                        path.strip_prefix(folder).unwrap_or(&path).display().to_string(),
                        whole.display().to_string(),
                    )
                };
                return Ok(super::file::files(item, suite)?.into_iter().map(file).collect());
            }
            "model" => drop(item.parsed(str::parse::<Model>)?),
            "fps" => drop(super::file::positive(item)?),
            FAULT if text != "none" => drop(item.parsed(str::parse::<Fault>)?),
            _ => {}
        }
        Ok(vec![setting(text.to_owned(), text.to_owned())])
    }

    /// Puts it into `variant`.
    pub fn apply(&self, variant: &mut Variant) {
        match self.key.as_str() {
            FAULT => variant.faults.extend(self.value.parse::<Fault>().ok()),
            key => drop(variant.params.insert(key.to_owned(), self.value.clone())),
        }
    }
}

impl Combination {
    /// Puts its values into `variant`.
    pub fn apply(&self, variant: &mut Variant) {
        self.0.iter().for_each(|setting| setting.apply(variant));
    }

    /// With the command line's values in place of its own.
    pub fn overridden(mut self, params: &BTreeMap<String, String>) -> Self {
        for setting in &mut self.0 {
            if let Some(value) = params.get(&setting.key).filter(|value| **value != setting.value) {
                (setting.shown, setting.value) = (value.clone(), value.clone());
            }
        }
        self
    }

    /// The parameters that it sets.
    pub fn parameters(&self) -> Vec<String> {
        self.0.iter().filter(|setting| setting.key != FAULT).map(|setting| setting.key.clone()).collect()
    }

    /// `name [model=vrm, fps=60]`.
    pub fn name(&self, name: &str) -> String {
        let shown: Vec<_> = self.0.iter().map(|setting| format!("{}={}", setting.key, setting.shown)).collect();
        if shown.is_empty() { name.to_owned() } else { format!("{name} [{}]", shown.join(", ")) }
    }

    /// Whether it has an allowed value on each of the condition's axes.
    pub fn meets(&self, condition: &Condition) -> bool {
        let has = |key: &str, allowed: &[String]| self.0.iter().any(|it| it.key == key && allowed.contains(&it.shown));
        condition.0.iter().all(|(key, allowed)| has(key, allowed))
    }
}
