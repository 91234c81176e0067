//! A suite file: which scripts, and with what.

use super::matrix::{Combination, Condition, MAX_JOBS, Matrix, Setting};
use super::yaml::{Document, Item};
use crate::base::error::{Error, Result};
use crate::base::fault::Fault;
use crate::script::{Variant, source};
use regex::Regex;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The version of the suite format, which a file may state as `format`.
const FORMAT: &str = "1";

/// A suite, read from a [`Document`].
pub(super) struct Suite<'a> {
    pub name: Option<&'a str>,
    pub entries: Vec<SuiteItem<'a>>,
    /// The keys of every `params`, which some script must ask for.
    pub params: Vec<Item<'a>>,
}

/// One item of `scenarios`.
pub(super) struct SuiteItem<'a> {
    pub item: Item<'a>,
    pub scripts: Vec<PathBuf>,
    pub filter: Option<Regex>,
    pub shared: Shared,
    pub cells: Vec<Combination>,
    pub known_failures: Vec<KnownFailure<'a>>,
}

/// What the suite gives all its entries, and an entry may add to.
#[derive(Clone, Default)]
pub(super) struct Shared {
    pub variant: Variant,
    pub tags: Vec<String>,
    pub baselines: Option<PathBuf>,
    pub baseline_tolerance: Option<f64>,
}

/// Scenarios that are expected to fail.
pub(super) struct KnownFailure<'a> {
    pub item: Item<'a>,
    pub reason: &'a str,
    /// The name of the check that fails.
    pub check: Option<&'a str>,
    scenario: Option<Regex>,
    when: Condition,
}

impl SuiteItem<'_> {
    /// The error for a suite that has grown past its limit with this entry.
    pub fn too_many(&self) -> Error {
        self.item.error(format!("the suite has more than {MAX_JOBS} scenarios, which is the limit"))
    }
}

impl KnownFailure<'_> {
    /// Whether it is about this scenario in this cell of the matrix.
    pub fn covers(&self, scenario: &str, cell: &Combination) -> bool {
        self.scenario.as_ref().is_none_or(|pattern| pattern.is_match(scenario)) && cell.meets(&self.when)
    }
}

impl<'a> Suite<'a> {
    /// Reads the suite at `path`.
    pub fn read(document: &'a Document, path: &Path) -> Result<Self> {
        let top = document.top();
        let [format, name, scenarios, tags, params, faults, time_limit, baselines, tolerance] = top.keys([
            "format",
            "name",
            "scenarios",
            "tags",
            "params",
            "faults",
            "time_limit",
            "baselines",
            "baseline_tolerance",
        ])?;
        if let Some(format) = format.filter(|format| format.text() != Ok(FORMAT)) {
            return Err(format.error(format!("this springlab reads suites of format {FORMAT}")));
        }
        let name = name.map(|name| name.text()).transpose()?;
        let mut suite = Self { name, entries: Vec::new(), params: Vec::new() };
        let shared = suite.shared(Shared::default(), [tags, params, faults, time_limit, baselines, tolerance], path)?;
        for item in scenarios.ok_or_else(|| top.error("a suite needs a list under `scenarios`"))?.items()? {
            let entry = suite.entry(item, shared.clone(), path)?;
            suite.entries.push(entry);
        }
        Ok(suite)
    }

    fn shared(&mut self, mut shared: Shared, keys: [Option<Item<'a>>; 6], path: &Path) -> Result<Shared> {
        let [tags, params, faults, time_limit, baselines, tolerance] = keys;
        for tag in all(tags)? {
            shared.tags.push(tag.text()?.to_owned());
        }
        for (key, value) in params.map(|params| params.entries()).transpose()?.unwrap_or_default() {
            match Setting::read(key.text()?, value, path)?.as_slice() {
                [setting] => setting.apply(&mut shared.variant),
                _ => return Err(value.error("it matches several files; to run each, put it under `matrix`")),
            }
            self.params.push(key);
        }
        for fault in all(faults)? {
            shared.variant.faults.extend([fault.parsed(str::parse::<Fault>)?]);
        }
        if let Some(limit) = time_limit {
            shared.variant.time_limit = Some(Duration::try_from_secs_f64(positive(limit)?).unwrap_or(Duration::MAX));
        }
        if let Some(folder) = baselines {
            // A built-in suite has no folder on disk for its baselines to be beside.
            let named = Some(folder.text()?).filter(|&name| name != "false" && !source::is_builtin(path));
            shared.baselines = named.map(|name| source::beside(path, name));
        }
        shared.baseline_tolerance = tolerance.map(positive).transpose()?.or(shared.baseline_tolerance);
        Ok(shared)
    }

    fn entry(&mut self, item: Item<'a>, shared: Shared, path: &Path) -> Result<SuiteItem<'a>> {
        let known = [
            "scripts",
            "filter",
            "matrix",
            "exclude",
            "known_failures",
            "tags",
            "params",
            "faults",
            "time_limit",
            "baselines",
            "baseline_tolerance",
        ];
        let mut keys = [None; 11];
        if item.is_map() {
            keys = item.keys(known)?
        } else {
            keys[0] = Some(item)
        }
        let [patterns, filter, matrix, exclude, known_failures, rest @ ..] = keys;

        let mut scripts = Vec::new();
        for pattern in patterns.ok_or_else(|| item.error("an entry needs `scripts`"))?.items()? {
            scripts.extend(files(pattern, path)?);
        }
        let matrix = matrix.map(|matrix| Matrix::read(matrix, path)).transpose()?.unwrap_or_default();
        let excluded = all(exclude)?.into_iter().map(|item| matrix.condition(item)).collect::<Result<Vec<_>>>()?;
        let mut cells = matrix.cells();
        cells.retain(|cell| !excluded.iter().any(|condition| cell.meets(condition)));
        Ok(SuiteItem {
            item,
            scripts,
            filter: filter.map(|filter| filter.parsed(Regex::new)).transpose()?,
            shared: self.shared(shared, rest, path)?,
            cells,
            known_failures: all(known_failures)?
                .into_iter()
                .map(|item| known_failure(item, &matrix))
                .collect::<Result<_>>()?,
        })
    }
}

fn known_failure<'a>(item: Item<'a>, matrix: &Matrix) -> Result<KnownFailure<'a>> {
    let [scenario, when, check, reason] = item.keys(["scenario", "when", "check", "reason"])?;
    Ok(KnownFailure {
        item,
        reason: reason.ok_or_else(|| item.error("a known failure needs a `reason`"))?.text()?,
        check: check.map(|name| name.text()).transpose()?,
        scenario: scenario.map(|pattern| pattern.parsed(Regex::new)).transpose()?,
        when: when.map(|when| matrix.condition(when)).transpose()?.unwrap_or_default(),
    })
}

fn all(list: Option<Item>) -> Result<Vec<Item>> {
    list.map_or(Ok(Vec::new()), |list| list.items())
}

/// A finite number above 0.
pub(super) fn positive(item: Item) -> Result<f64> {
    let number = item.text()?.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or_else(|| item.error(format!("expected a number above 0, found `{}`", item.text().unwrap_or_default())))
}

/// The file, the scripts in the folder, or the matches of the pattern that `item` gives. There must be some.
pub(super) fn files(item: Item, suite: &Path) -> Result<Vec<PathBuf>> {
    let name = item.text()?;
    let path = source::beside(suite, name);
    let found = if source::is_file(&path) {
        Ok(vec![path])
    } else if source::is_folder(&path) {
        source::scripts_in(&path)
    } else {
        source::matching(&source::beside(&source::escaped(suite), name))
    };
    let found = found.map_err(|error| item.error(error))?;
    if found.is_empty() { Err(item.error(format!("`{name}` matches no file"))) } else { Ok(found) }
}
