//! What the templates show of a scenario.

use super::{Page, badge, list};
use crate::base::shell::shell_line;
use crate::base::text::{count_of, place, plain};
use crate::base::verdict::{COLLIDER, Status, WORST_FRAME, amount};
use crate::report::wording::{self, Standing};
use crate::results::outcome::{Check, Figure, Listing, Moment, Outcome};
use minijinja::value::Serde;
use minijinja::{Value, context};
use std::collections::BTreeSet;

/// The most rows of a table in the page. `report.json` has them all.
const MAX_TABLE_ROWS: usize = 500;

impl Page<'_> {
    pub(super) fn scenario(&self, index: usize) -> Value {
        let outcome = self.shown[index];
        let mut checks: Vec<(usize, &Check)> = outcome.checks.iter().enumerate().collect();
        checks.sort_by_key(|(_, check)| match Standing::from(check.verdict.status) {
            Standing::NotRun => (true, Standing::NotRun),
            standing => (false, standing),
        });
        let warnings = outcome.warnings.iter().chain(outcome.runs.iter().flat_map(|run| &run.warnings));
        let files = outcome.repro.iter().chain(&outcome.files).map(|file| &file.path);
        let plot = |figure: &Figure| {
            let cue = self.cue(Some(outcome), &Moment { run: figure.run, ..Moment::default() }, "");
            context! { svg => self.figure(Some(figure)), cue }
        };
        let mut leads = outcome.tables.iter().flat_map(|table| &table.leads);
        context! {
            index,
            name => plain(&outcome.name),
            place => place(&outcome.file, outcome.line),
            badge => badge(Standing::of(outcome)),
            trouble => wording::trouble(outcome),
            error => outcome.error.as_ref().map(|error| error.message.as_str()),
            counts => wording::counts("check", checks.iter().map(|(_, check)| check.verdict.status.into())),
            tags => Serde(&outcome.tags),
            params => list(&outcome.params, |(key, value)| format!("{key} = {value}").into()),
            replay => shell_line(&outcome.replay),
            acceptable => outcome.files.iter().any(|file| file.is_baseline()) && outcome.failures().count() == 1,
            checks => list(checks, |(index, check)| self.check(outcome, index, check)),
            plots => list(&outcome.plots, plot),
            tables => list(&outcome.tables, |table| self.table(outcome, table)),
            runs => list(0..outcome.runs.len(), |index| self.run(outcome, index)),
            watchable => outcome.runs.iter().any(|run| run.scene.is_some()) || leads.any(|it| it.moment.scene.is_some()),
            warnings => Serde(warnings.map(ToString::to_string).collect::<BTreeSet<_>>()),
            files => list(files, |path| context! { path, name => path.rsplit('/').next() }),
            has_repro => outcome.repro.is_some(),
            log => outcome.log.join("\n"),
        }
    }

    fn check(&self, outcome: &Outcome, index: usize, check: &Check) -> Value {
        let verdict = &check.verdict;
        let bound = if verdict.limit_is_minimum { "at least" } else { "at most" };
        // The player shows these two.
        let figures = verdict.figures.iter().filter(|(name, _)| ![COLLIDER, WORST_FRAME].contains(&name.as_str()));
        let run = check.run.and_then(|index| Some((index, outcome.runs.get(index)?)));
        let cue = self.cue(Some(outcome), &check.moment(), "");
        let unwatchable = verdict.status.fails() && run.is_some() && cue.is_none();
        let notes = [
            verdict.bone.clone().filter(|bone| !verdict.detail.contains(bone.as_str())),
            verdict.extent.clone(),
            check.known_failure.as_ref().map(|reason| format!("known failure: {reason}")),
            check.line.map(|line| format!("line {line}")),
            check.run.filter(|_| outcome.runs.len() > 1).map(|run| format!("run {}", run + 1)),
            unwatchable.then(|| "this page does not hold its run".into()),
        ];
        let notes = notes.into_iter().flatten().chain(figures.map(|(name, it)| format!("{name} {}", amount(*it, ""))));
        let during = run.and_then(|(index, run)| match &check.ghost {
            Some(other) => Some(format!("{} against {}", run.name(index), other.label)),
            None => run.label.clone().filter(|_| outcome.runs.len() > 1),
        });
        context! {
            index,
            name => &verdict.name,
            during,
            badge => badge(verdict.status.into()),
            fails => verdict.status.fails(),
            passed => verdict.status == Status::Pass,
            detail => &verdict.detail,
            measured => verdict.measured.map(|value| amount(value, &verdict.unit)),
            limit => verdict.limit.map(|value| format!("{bound} {}", amount(value, &verdict.unit))),
            notes => notes.collect::<Vec<_>>().join(" · "),
            plot => self.plot(check.svg.as_ref()),
            cue,
        }
    }

    fn run(&self, outcome: &Outcome, index: usize) -> Value {
        let run = &outcome.runs[index];
        let settings = run.settings.iter().map(|(name, value)| format!("{name} = {}", wording::cell(value)));
        context! {
            label => run.label.as_deref(),
            model => &run.model,
            size => format!("{} of {}", count_of(run.frames, "frame"), count_of(run.bones, "bone")),
            rate => run.fps.map(|fps| amount(fps, "fps")).filter(|rate| Some(rate) != run.label.as_ref()),
            backends => wording::agreement(self.report, run).unwrap_or_else(|| run.backends.join(", ")),
            digest => run.digest.to_string(),
            faults => run.faults.join(", "),
            settings => settings.collect::<Vec<_>>().join(", "),
            cue => self.cue(Some(outcome), &Moment { run: Some(index), ..Moment::default() }, ""),
        }
    }

    fn table(&self, outcome: &Outcome, table: &Listing) -> Value {
        let cell = |(column, value): (usize, &serde_json::Value)| {
            let figure = value.as_f64().zip(table.units.get(column).filter(|unit| !unit.is_empty()));
            let text = figure.map_or_else(|| wording::cell(value), |(figure, unit)| amount(figure, unit));
            context! { text, number => value.is_number() }
        };
        let row = |(index, cells): (usize, &Vec<serde_json::Value>)| {
            let lead = table.leads.get(index);
            let world = lead.and_then(|lead| lead.world.as_deref());
            let label = world.map(|world| format!("world {world}")).unwrap_or_default();
            let cue = lead.and_then(|lead| self.cue(Some(outcome), &lead.moment, &label));
            context! { cells => list(cells.iter().enumerate(), cell), world, cue }
        };
        context! {
            title => &table.title,
            columns => Serde(&table.columns),
            leads => !table.leads.is_empty(),
            rows => list(table.rows.iter().enumerate().take(MAX_TABLE_ROWS), row),
            more => table.rows.len().saturating_sub(MAX_TABLE_ROWS),
        }
    }
}
