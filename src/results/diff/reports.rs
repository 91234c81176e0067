//! Two whole reports against each other.

use super::changes::changes;
use super::figures::Figures;
use crate::results::outcome::{Finding, Outcome, ScenarioStatus};
use crate::results::report::{Change, Report, ReportSide};
use std::collections::BTreeSet;

/// The changes from `earlier` to `later`, which were read at `paths`. Its own scenarios are those in which something
/// newly fails, so they alone decide its exit code.
pub fn between_reports(title: String, earlier: &Report, later: Report, paths: [String; 2]) -> Report {
    let [earlier_path, later_path] = paths;
    let mut found = changes(&[Figures::of(earlier, &earlier_path)], &Figures::of(&later, ""), false);
    found.sides = Some([side(earlier, earlier_path), side(&later, later_path)]);
    found.new_findings = findings_only_in(&later, earlier);
    found.gone_findings = findings_only_in(earlier, &later);
    found.gone_findings.iter_mut().for_each(|gone| gone.finding = None);
    let among = |changes: &[Change], outcome: &Outcome| changes.iter().any(|change| change.is_of(outcome));
    let (failing, mut others): (Vec<_>, Vec<_>) =
        later.scenarios.into_iter().partition(|outcome| among(&found.newly_failing, outcome));
    let watched = [&found.still_failing, &found.new_findings, &found.shrinking];
    others.retain(|outcome| watched.iter().any(|changes| among(changes, outcome)));
    found.scenarios = others;
    Report { changes: Some(found), ..Report::new(title, later.adapter, failing) }
}

fn side(report: &Report, path: String) -> ReportSide {
    let runs = report.scenarios.iter().flat_map(|outcome| &outcome.runs);
    ReportSide {
        path,
        title: report.title.clone(),
        started: report.started,
        faults: runs.flat_map(|run| run.faults.clone()).collect::<BTreeSet<_>>().into_iter().collect(),
        scenarios: report.scenarios.len(),
        failing: report.scenarios.iter().filter(|outcome| outcome.status() != ScenarioStatus::Pass).count(),
    }
}

/// The findings of `report` that the scenario of the same name in `other` lacks.
fn findings_only_in(report: &Report, other: &Report) -> Vec<Change> {
    let mut found = Vec::new();
    for outcome in report.scenarios.iter().filter(|outcome| !outcome.findings.is_empty()) {
        let namesakes = other.scenarios.iter().filter(|it| it.name == outcome.name);
        let mut theirs: Vec<&Finding> = namesakes.flat_map(|it| &it.findings).collect();
        let mut ours: Vec<(usize, &Finding)> = outcome.findings.iter().enumerate().collect();
        // A file can have one trouble in several places, so those in the same words are paired first.
        for word_for_word in [true, false] {
            ours.retain(|(_, own)| {
                let alike = |it: &&Finding| {
                    (&it.trouble, &it.chain) == (&own.trouble, &own.chain)
                        && (!word_for_word || it.detail == own.detail)
                };
                theirs.iter().position(alike).map(|at| theirs.remove(at)).is_none()
            });
        }
        found.extend(ours.into_iter().map(|(index, Finding { trouble, chain, detail, .. })| Change {
            scenario: outcome.name.clone(),
            file: outcome.file.clone(),
            trouble: Some(chain.as_ref().map_or_else(|| trouble.clone(), |chain| format!("{trouble}: {chain}"))),
            finding: Some(index),
            detail: detail.clone(),
            ..Change::default()
        }));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::verdict::{Status, Verdict};
    use crate::results::outcome::Check;

    fn report(status: Status, findings: &[(&str, &str)]) -> Report {
        let finding = |&(trouble, detail): &(&str, &str)| Finding {
            trouble: trouble.into(),
            detail: detail.into(),
            ..Finding::default()
        };
        let checks = vec![Check::new(Verdict::new("stable", status, "it explodes"), None, None)];
        let outcome =
            Outcome { checks, findings: findings.iter().map(finding).collect(), ..Outcome::new("s", "s.lua") };
        Report::new("", None, vec![outcome])
    }

    #[test]
    fn what_still_fails_is_shown_and_findings_are_paired_by_their_words_first() {
        let earlier = report(Status::Fail, &[("entry", "a"), ("entry", "b"), ("sags", "3 mm")]);
        let later = report(Status::Fail, &[("entry", "b"), ("sags", "4 mm"), ("flips", "twice")]);
        let diff = between_reports(String::new(), &earlier, later, Default::default());
        let changes = diff.changes.as_ref().unwrap();
        let details = |changes: &[Change]| changes.iter().map(|it| it.detail.clone()).collect::<Vec<_>>();
        assert_eq!([details(&changes.gone_findings), details(&changes.new_findings)], [["a"], ["twice"]]);
        assert_eq!((changes.still_failing.len(), diff.shown().count(), diff.exit_code()), (1, 1, 0));
    }
}
