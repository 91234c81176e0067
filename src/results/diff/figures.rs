//! A report cut down to what is compared from one night to the next.

use crate::base::text::tally;
use crate::results::outcome::{Outcome, ScenarioStatus};
use crate::results::report::Report;
use std::collections::HashMap;
use std::path::Path;

/// The statuses and figures of one report.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figures {
    /// What a sentence calls the report.
    pub name: String,
    pub(crate) entries: Vec<FigureRow>,
}

/// A check, or a scenario as a whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FigureRow {
    pub scenario: String,
    pub file: String,
    /// Empty for the scenario as a whole. The second check of one name is `name (2)`.
    pub check: String,
    /// As `report.json` spells it.
    pub status: String,
    pub measured: Option<f64>,
    pub limit: Option<f64>,
    pub limit_is_minimum: bool,
    pub unit: String,
    /// The finding or the error, unless it passed.
    pub detail: String,
    /// For a scenario, its runs' digests, apart by spaces.
    pub digests: String,
}

/// What tells an entry from the others of its report: its scenario, and its check.
pub(super) type Key<'a> = (String, &'a str);

impl FigureRow {
    pub(super) fn fails(&self) -> bool {
        matches!(self.status.as_str(), "fail" | "error" | "not_exercised")
    }

    pub(super) fn passes(&self) -> bool {
        self.status == "pass"
    }

    /// How far inside its limit a check that passes is, in its unit.
    pub(super) fn margin(&self) -> Option<f64> {
        let room = self.limit? - self.measured?;
        self.passes().then_some(if self.limit_is_minimum { -room } else { room })
    }
}

impl Figures {
    /// The figures of `report`.
    pub fn of(report: &Report, name: impl Into<String>) -> Self {
        Self { name: name.into(), entries: report.scenarios.iter().flat_map(entries).collect() }
    }

    /// Each entry with its key. A scenario is known by its name, so that its script may move; namesakes by file too.
    pub(super) fn keyed(&self) -> Vec<(Key<'_>, &FigureRow)> {
        let namesakes = tally(self.entries.iter().filter(|it| it.check.is_empty()).map(|it| it.scenario.as_str()));
        let (mut seen, mut scenario) = (HashMap::new(), String::new());
        let mut keyed = Vec::new();
        for entry in &self.entries {
            if entry.check.is_empty() {
                scenario.clone_from(&entry.scenario);
                if namesakes[entry.scenario.as_str()] > 1 {
                    let file = Path::new(&entry.file).file_name().unwrap_or_default().display();
                    scenario = numbered(&mut seen, format!("{scenario} in {file}"));
                }
            }
            keyed.push(((scenario.clone(), entry.check.as_str()), entry));
        }
        keyed
    }
}

/// The scenario, then its checks.
fn entries(outcome: &Outcome) -> Vec<FigureRow> {
    let blank = FigureRow { scenario: outcome.name.clone(), file: outcome.file.clone(), ..FigureRow::default() };
    let detail = match &outcome.error {
        Some(error) => error.message.clone(),
        None if outcome.status() == ScenarioStatus::Fail && outcome.failures().next().is_none() => {
            "it makes no check".into()
        }
        None => String::new(),
    };
    let digests = outcome.runs.iter().map(|run| run.digest.to_string()).collect::<Vec<_>>().join(" ");
    let mut entries = vec![FigureRow {
        status: serde_json::json!(outcome.status()).as_str().unwrap_or_default().into(),
        detail,
        digests,
        ..blank.clone()
    }];
    for (verdict, check) in outcome.checks.iter().map(|check| &check.verdict).zip(check_names(outcome)) {
        let status = verdict.status.name().to_owned();
        entries.push(FigureRow {
            check,
            measured: verdict.measured,
            limit: verdict.limit,
            limit_is_minimum: verdict.limit_is_minimum,
            unit: verdict.unit.clone(),
            detail: if status == "pass" { String::new() } else { verdict.detail.clone() },
            status,
            ..blank.clone()
        });
    }
    entries
}

/// What changes call each of a scenario's checks.
pub fn check_names(outcome: &Outcome) -> impl Iterator<Item = String> {
    // The empty name is the scenario's own.
    let mut seen = HashMap::from([(String::new(), 1)]);
    outcome.checks.iter().map(move |check| numbered(&mut seen, check.verdict.name.clone()))
}

fn numbered(seen: &mut HashMap<String, usize>, name: String) -> String {
    let count = seen.entry(name.clone()).or_default();
    *count += 1;
    if *count == 1 { name } else { format!("{name} ({count})") }
}
