//! The words and figures that every form of the report shares.

use crate::base::text::{count_of, tally};
use crate::base::verdict::{Status, amount};
use crate::results::outcome::{Check, Outcome, RunRecord, ScenarioStatus};
use crate::results::report::{Changes, Report, ReportSide};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

pub(super) use crate::results::outcome::Standing;

pub(super) const ORPHANS: &str = "Orphaned baselines, which belong to no scenario and may be deleted";
const GET_A_DRIVER: &str = "install a Vulkan driver (Debian: apt install mesa-vulkan-drivers libvulkan1)";

/// `3 checks (1 failed, 2 passed)`.
pub(super) fn counts(noun: &str, standings: impl IntoIterator<Item = Standing>) -> String {
    let counts = tally(standings);
    let total = count_of(counts.values().sum(), noun);
    let parts: Vec<_> = counts.into_iter().map(|(standing, count)| standing.counted(count)).collect();
    if parts.is_empty() { total } else { format!("{total} ({})", parts.join(", ")) }
}

impl Report {
    pub(super) fn checks(&self) -> impl Iterator<Item = &Check> {
        self.scenarios.iter().flat_map(|outcome| &outcome.checks)
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = &RunRecord> {
        self.scenarios.iter().flat_map(|outcome| &outcome.runs)
    }

    pub(super) fn standing(&self) -> Standing {
        let nothing_ran = self.unjudged().count() == self.scenarios.len();
        match self.exit_code() {
            0 if nothing_ran && self.audit.is_none() && self.changes.is_none() => Standing::NotRun,
            0 if self.sides().is_some_and(|[_, later]| later.failing > 0) => Standing::StillFailing,
            0 => Standing::Pass,
            1 => Standing::Fail,
            _ => Standing::Error,
        }
    }

    /// The standing whose colour the whole report takes. It is green only if every scenario judged something.
    pub(super) fn tone(&self) -> Standing {
        match self.standing() {
            Standing::Pass if self.unjudged().next().is_some() => Standing::NotRun,
            standing => standing,
        }
    }

    /// Whether `problem` is an error, or else a failure.
    pub(super) fn standing_of(&self, problem: &str) -> Standing {
        if self.error.as_ref().is_some_and(|error| error.message == problem) { Standing::Error } else { Standing::Fail }
    }

    /// What was judged, and how it went.
    pub(super) fn totals(&self) -> String {
        if let Some((changes, [_, later])) = self.changes.as_ref().zip(self.sides()) {
            return totals_of_diff(changes, later, self.scenarios.len());
        }
        let mut parts = Vec::new();
        if let Some(audit) = &self.audit {
            let tried = audit.faults.iter().filter(|row| !row.bad_input).count();
            let untried = if audit.not_run.is_empty() { "" } else { " (others not run)" };
            let caught = tried - audit.survivors().count();
            parts.push(format!("{caught} of {} caught{untried}", count_of(tried, "fault")));
            parts.push(count_of(audit.idle.len(), "idle check"));
            parts.push(count_of(audit.false_alarms.len(), "false alarm"));
        }
        if self.audit.is_none() || !self.scenarios.is_empty() {
            parts.push(counts("scenario", self.scenarios.iter().map(Standing::of)));
            parts.push(counts("check", self.checks().map(|check| check.verdict.status.into())));
        }
        let findings: usize = self.scenarios.iter().map(|outcome| outcome.findings.len()).sum();
        parts.extend((findings > 0).then(|| count_of(findings, "finding")));
        parts.extend(self.shard.as_ref().map(|shard| format!("shard {} of {}", shard.index, shard.count)));
        parts.join(", ")
    }

    /// What the GPU had to do with it; `None` if no backend was asked to run.
    pub(super) fn hardware(&self) -> Option<String> {
        if let Some(adapter) = &self.adapter {
            let within = adapter.tolerance_m.map(|metres| format!(" ({})", amount(metres, "m"))).unwrap_or_default();
            return Some(format!("GPU: {}, tier {}{within}", adapter.name, adapter.tier));
        }
        let comparisons = || self.runs().flat_map(|run| &run.comparisons);
        if comparisons().any(|verdict| verdict.status == Status::NotRun) {
            return Some(format!("no GPU, so the GPU comparison was not run: {GET_A_DRIVER}"));
        }
        let backends = tally(self.runs().flat_map(|run| run.backends.iter().map(String::as_str)));
        let compared = if comparisons().next().is_some() { "" } else { " alone, so backends were not compared" };
        (!backends.is_empty()).then(|| format!("run on {}{compared}", listed(backends.into_keys())))
    }

    /// Each distinct reason for which checks did not run, and how many it stopped.
    pub(super) fn reasons_not_run(&self) -> BTreeMap<(&str, &str), usize> {
        let skipped = self.checks().map(|check| &check.verdict).filter(|verdict| verdict.status == Status::NotRun);
        tally(skipped.map(|verdict| (verdict.name.as_str(), verdict.detail.as_str())))
    }

    /// The two reports that it compares, if it is a `diff` of reports.
    pub(super) fn sides(&self) -> Option<&[ReportSide; 2]> {
        self.changes.as_ref()?.sides.as_ref()
    }

    /// A line for each report that it compares; or why it was not compared with earlier runs.
    pub(super) fn comparison(&self) -> Vec<String> {
        let side = |(when, side): (&str, &ReportSide)| {
            let date = side.started.and_then(|seconds| chrono::DateTime::from_timestamp(seconds.try_into().ok()?, 0));
            let date = date.map_or("date unknown".into(), |date| date.format("%Y-%m-%d %H:%M UTC").to_string());
            let faults = if side.faults.is_empty() { "none".into() } else { side.faults.join(", ") };
            let ReportSide { path, title, failing, scenarios, .. } = side;
            format!("{when}: {path} ({title}), {date}; {failing} of {scenarios} failing; faults on: {faults}")
        };
        let sides = ["Before", "After"].into_iter().zip(self.sides().into_iter().flatten()).map(side);
        sides
            .chain(self.not_compared.iter().map(|reason| format!("Not compared with earlier runs: {reason}")))
            .collect()
    }
}

/// `12 of 167 scenarios newly fail, 3 still fail`.
fn totals_of_diff(changes: &Changes, later: &ReportSide, newly_failing: usize) -> String {
    let still = later.failing.saturating_sub(newly_failing);
    let mended: BTreeSet<_> = changes.newly_passing.iter().map(|change| (&change.scenario, &change.file)).collect();
    let all = count_of(later.scenarios, "scenario");
    let parts = [
        (true, format!("{newly_failing} of {all} newly fail")),
        (true, format!("{still} still fail")),
        (!mended.is_empty(), format!("{} with a check that newly passes", mended.len())),
        (!changes.new_findings.is_empty(), count_of(changes.new_findings.len(), "new finding")),
        (!changes.gone_findings.is_empty(), count_of(changes.gone_findings.len(), "finding") + " gone"),
    ];
    parts.into_iter().filter(|(shown, _)| *shown).map(|(_, part)| part).collect::<Vec<_>>().join(", ")
}

/// Why a scenario did not pass, in a line.
pub(super) fn trouble(outcome: &Outcome) -> Option<String> {
    let failed = outcome.failures().next().map(|check| format!("{}: {}", check.verdict.name, check.verdict.detail));
    let idle = || (outcome.status() == ScenarioStatus::Fail).then(|| "it makes no check, so it could not fail".into());
    outcome.error.as_ref().map(|error| error.message.clone()).or(failed).or_else(idle)
}

/// `scalar, SIMD and GPU`.
fn listed<'a>(backends: impl IntoIterator<Item = &'a str>) -> String {
    let shown = |name: &str| if matches!(name, "simd" | "gpu") { name.to_uppercase() } else { name.to_owned() };
    let names: Vec<String> = backends.into_iter().map(shown).collect();
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

/// Whether a run's backends agree, if they were compared.
pub(super) fn agreement(report: &Report, run: &RunRecord) -> Option<String> {
    let backends = listed(run.backends.iter().map(String::as_str));
    let any = |status| run.comparisons.iter().any(|verdict| verdict.status == status);
    let inexact = run.backends.iter().any(|name| name == "gpu")
        && report.adapter.as_ref().is_some_and(|adapter| adapter.tier != "exact");
    if any(Status::Fail) {
        return Some("the backends disagree".into());
    }
    let how = if inexact { "within the tolerance" } else { "bit for bit" };
    any(Status::Pass).then(|| format!("{backends} agree {how}"))
}

/// A table's cell, or a setting's value.
pub(super) fn cell(value: &Value) -> String {
    match value {
        Value::Null => "-".into(),
        Value::String(text) => text.clone(),
        Value::Number(value) if value.is_f64() => value.as_f64().map(|value| amount(value, "")).unwrap_or_default(),
        other => other.to_string(),
    }
}
