//! What the templates show of changes, findings and the audit.

use super::{Page, list};
use crate::base::shell::shell_line;
use crate::base::text::count_of;
use crate::base::verdict::amount;
use crate::report::findings::{Found, SharedTrouble};
use crate::results::diff::check_names;
use crate::results::outcome::{Finding, FindingPlace, Moment};
use crate::results::report::{AuditMatrix, AuditRow, Change, Changes};
use minijinja::value::Serde;
use minijinja::{Value, context};

/// The class of each of [`Changes::groups`].
const TONES: [&str; 7] = ["fail", "still_failing", "warning", "pass", "pass", "known_failure", "not_run"];

/// The id of a finding in the page.
fn finding_id((scenario, finding): (usize, usize)) -> String {
    format!("finding-{scenario}-{finding}")
}

fn figure_of(finding: &Finding, measured: Option<f64>) -> Option<String> {
    measured.map(|value| amount(value, &finding.unit))
}

impl Page<'_> {
    pub(super) fn changes(&self, changes: &Changes) -> Value {
        let groups = changes.groups().into_iter().zip(TONES).filter(|((_, group), _)| !group.is_empty());
        let groups = list(groups, |((title, group), class)| {
            context! { title, class, entries => list(group, |change| self.change(change, class == "fail")) }
        });
        context! { against => &changes.against, unchanged => changes.is_empty(), groups }
    }

    fn change(&self, change: &Change, with_replay: bool) -> Value {
        let index = self.shown.iter().position(|outcome| change.is_of(outcome));
        let target = index.and_then(|index| {
            if change.trouble.is_some() {
                return Some(finding_id((index, change.finding?)));
            }
            let check = check_names(self.shown[index]).position(|name| Some(&name) == change.check.as_ref());
            Some(format!("scenario-{index}{}", check.map(|check| format!("-check-{check}")).unwrap_or_default()))
        });
        context! {
            subject => change.subject(),
            detail => &change.detail,
            target,
            replay => index.filter(|_| with_replay).map(|index| shell_line(&self.shown[index].replay)),
            trend => self.figure(change.trend.as_ref()),
        }
    }

    /// The findings of one chain, or of the whole avatar.
    pub(super) fn chain(&self, found: &[Found]) -> Value {
        context! { name => found[0].finding.chain.as_deref(), findings => list(found, |found| self.finding(found)) }
    }

    fn finding(&self, &Found { outcome, finding, at }: &Found) -> Value {
        let run = finding.run.and_then(|run| outcome.runs.get(run));
        let place = |FindingPlace { name, measured, bone, frame }: &FindingPlace| {
            let moment = Moment { bone: bone.clone(), frame: *frame, collider: None, ..finding.moment() };
            context! { name, figure => figure_of(finding, *measured), cue => self.cue(Some(outcome), &moment, "") }
        };
        context! {
            id => finding_id(at),
            severity => Serde(finding.severity),
            trouble => &finding.trouble,
            figure => figure_of(finding, finding.measured),
            during => run.map(|run| run.label.as_ref().unwrap_or(&outcome.name).as_str()),
            detail => &finding.detail,
            advice => finding.advice.as_deref(),
            plot => self.figure(finding.plot.as_ref()),
            cue => self.cue(Some(outcome), &finding.moment(), ""),
            places => list(&finding.places, place),
        }
    }

    pub(super) fn audit(&self, audit: &AuditMatrix) -> Value {
        let (survived, caught): (Vec<_>, Vec<_>) = audit.faults.iter().partition(|fault| fault.catches.is_empty());
        let catches: usize = audit.faults.iter().map(|fault| fault.catches.len()).sum();
        context! {
            checks => list(&audit.checks, |name| context! { name, idle => audit.idle.contains(name) }),
            faults => list([survived, caught].concat(), |fault| self.fault(&audit.checks, fault)),
            catches => count_of(catches, "failed check"),
            false_alarms => Serde(&audit.false_alarms),
            not_run => Serde(&audit.not_run),
            unproven => Serde(&audit.unproven),
        }
    }

    fn fault(&self, columns: &[String], fault: &AuditRow) -> Value {
        let label = if fault.bad_input { "the run".into() } else { format!("with {}", fault.name) };
        let catches = list(fault.catches.iter().enumerate(), |(index, catch)| {
            context! {
                column => columns.iter().position(|check| *check == catch.check),
                earlier_in_column => fault.catches[..index].iter().filter(|it| it.check == catch.check).count(),
                check => &catch.check,
                scenario => &catch.scenario,
                faulty => &catch.detail,
                sound => catch.sound_detail.as_deref(),
                replay => shell_line(&catch.replay),
                plot => self.figure(catch.plot.as_ref()),
                cue => catch.moment.as_ref().and_then(|moment| self.cue(None, moment, &label)),
            }
        });
        let count = |check: &String| fault.catches.iter().filter(|catch| catch.check == *check).count().into();
        context! { name => &fault.name, description => &fault.description, origin => fault.origin.as_deref(), cells => list(columns, count), catches }
    }
}

pub(super) fn trouble(SharedTrouble { first, found }: &SharedTrouble) -> Value {
    let id = finding_id(found[0].at);
    let chain = |&Found { finding, at, .. }: &Found| {
        context! { name => finding.chain.as_deref(), figure => figure_of(finding, finding.measured), id => finding_id(at) }
    };
    let place = |(index, place): (usize, &FindingPlace)| {
        context! { name => &place.name, figure => figure_of(first, place.measured), id => format!("{id}-place-{index}") }
    };
    context! {
        id => &id,
        severity => Serde(first.severity),
        name => &first.trouble,
        detail => first.chain.is_none().then_some(first.detail.as_str()),
        advice => first.advice.as_deref(),
        places => if first.chain.is_some() { list(found, chain) } else { list(first.places.iter().enumerate(), place) },
    }
}
