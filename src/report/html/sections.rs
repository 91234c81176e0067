//! What the templates show of changes, findings and the audit.

use super::{Page, list};
use crate::base::text::shell_line;
use crate::report::findings::{Found, SharedTrouble};
use crate::results::report::{AuditMatrix, Changes};
use minijinja::value::Serde;
use minijinja::{Value, context};
use std::collections::{BTreeMap, BTreeSet};

impl Page<'_> {
    pub(super) fn changes(&self, changes: &Changes) -> Value {
        let groups = changes.groups().into_iter().zip(["fail", "pass", "known_failure", "not_run"]);
        let groups = groups.filter(|((_, group), _)| !group.is_empty()).map(|((title, group), class)| {
            let entries = list(group, |change| {
                let index = self.report.position(&change.scenario, &change.file);
                let replay = index.filter(|_| class == "fail").map(|at| shell_line(&self.report.scenarios[at].replay));
                let trend = self.figure(change.trend.as_ref());
                context! { subject => change.subject(), detail => &change.detail, index, replay, trend }
            });
            context! { title, class, entries }
        });
        context! { against => &changes.against, groups => groups.collect::<Vec<_>>() }
    }

    pub(super) fn chain(&self, name: Option<&str>, found: &[Found]) -> Value {
        let mut troubles = Vec::new();
        for (_, finding) in found {
            if !troubles.iter().any(|&(trouble, _)| trouble == &finding.trouble) {
                troubles.push((&finding.trouble, finding.severity));
            }
        }
        let findings = list(found, |(outcome, finding)| {
            let run = finding.run.and_then(|run| outcome.runs.get(run));
            context! {
                severity => Serde(finding.severity),
                trouble => &finding.trouble,
                during => run.map(|run| run.label.as_ref().unwrap_or(&outcome.name).as_str()),
                detail => &finding.detail,
                advice => finding.advice.as_deref(),
                plot => self.figure(finding.plot.as_ref()),
                cue => self.cue(run, finding.frame, finding.bone.as_deref()),
            }
        });
        context! { name, troubles => Serde(troubles), findings }
    }

    pub(super) fn audit(&self, audit: &AuditMatrix) -> Value {
        let (survived, caught): (Vec<_>, Vec<_>) = audit.faults.iter().partition(|fault| fault.catches.is_empty());
        let faults = list([survived, caught].concat(), |fault| {
            let mut columns = BTreeSet::new();
            let catches = list(&fault.catches, |catch| {
                context! {
                    first_in_column => columns.insert(&catch.check),
                    column => audit.checks.iter().position(|check| *check == catch.check),
                    check => &catch.check,
                    scenario => &catch.scenario,
                    faulty => &catch.detail,
                    sound => catch.sound_detail.as_deref(),
                    replay => shell_line(&catch.replay),
                    plot => self.figure(catch.plot.as_ref()),
                }
            });
            let count = |check: &String| fault.catches.iter().filter(|catch| catch.check == *check).count().into();
            let cells = list(&audit.checks, count);
            context! { name => &fault.name, description => &fault.description, cells, catches }
        });
        let checks = list(&audit.checks, |name| context! { name, idle => audit.idle.contains(name) });
        context! {
            checks,
            faults,
            false_alarms => Serde(&audit.false_alarms),
            not_run => Serde(&audit.not_run),
            unproven => Serde(&audit.unproven),
        }
    }
}

/// `positions` says which card each chain has.
pub(super) fn trouble(
    SharedTrouble { first, chains }: &SharedTrouble,
    positions: &BTreeMap<Option<&str>, usize>,
) -> Value {
    context! {
        severity => Serde(first.severity),
        name => &first.trouble,
        detail => &first.detail,
        advice => first.advice.as_deref(),
        card => positions.get(&first.chain.as_deref()).copied(),
        chains => list(chains, |&name| context! { name, card => positions.get(&Some(name)).copied() }),
    }
}
