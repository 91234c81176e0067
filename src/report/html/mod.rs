//! `index.html`: one file that works offline. Its templates, style and scripts are under `page/`.
//!
//! The page is written whole, so it reads and can be searched without scripts. They add filtering and the 3D player,
//! and unpack the plots of a long report when they are opened.

mod sections;

use super::wording::{self, Standing};
use crate::base::error::{At, Result};
use crate::base::text::{count_of, place, plain, shell_line, tally};
use crate::base::verdict::amount;
use crate::results::outcome::{Attachment, Check, Figure, Listing, Outcome, RunRecord};
use crate::results::report::Report;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

/// Plots go into the page as they are up to this many bytes in all, the most urgent first. Later ones are packed.
const MAX_PLAIN_PLOT_BYTES: usize = 1 << 20;
/// The most bytes of scenes in one page. The most urgent scenarios keep theirs.
const MAX_SCENE_BYTES: usize = 32 << 20;
/// The most rows of a table in the page. `report.json` has them all.
const MAX_TABLE_ROWS: usize = 500;

const TEMPLATES: [(&str, &str); 5] = [
    ("index.html", include_str!("../page/index.html")),
    ("parts.html", include_str!("../page/parts.html")),
    ("scenarios.html", include_str!("../page/scenarios.html")),
    ("findings.html", include_str!("../page/findings.html")),
    ("audit.html", include_str!("../page/audit.html")),
];

/// Modules, each after those that it imports.
const SCRIPTS: [&str; 5] = [
    include_str!("../page/dom.js"),
    include_str!("../page/scene.js"),
    include_str!("../page/view.js"),
    include_str!("../page/player.js"),
    include_str!("../page/report.js"),
];

/// The scenarios' positions, the most urgent first.
fn by_urgency(report: &Report) -> Vec<usize> {
    let mut order: Vec<usize> = (0..report.scenarios.len()).collect();
    order.sort_by_key(|&index| Standing::of(&report.scenarios[index]));
    order
}

pub(super) fn drop_scenes_that_do_not_fit(report: &mut Report) {
    let mut total = 0;
    for index in by_urgency(report) {
        for run in &mut report.scenarios[index].runs {
            total += run.scene.as_ref().and_then(|scene| scene.bytes.as_ref()).map_or(0, |bytes| bytes.len());
            run.scene.take_if(|scene| total > MAX_SCENE_BYTES || scene.bytes.is_none());
        }
    }
}

pub(super) fn render(report: &Report) -> Result<String> {
    let mut templates = Environment::new();
    for (name, source) in TEMPLATES {
        // Indentation would double the number of nodes in the browser.
        templates.add_template_owned(name, source.lines().map(str::trim).collect::<String>()).at(name)?;
    }
    let packer = RefCell::new(ZlibEncoder::new(Vec::new(), Compression::default()));
    let page = Page { report, packer, plain_bytes: Cell::new(0), scenes: RefCell::default() };
    templates.get_template("index.html").and_then(|template| template.render(page.whole())).at("index.html")
}

/// Gathers what the templates show.
struct Page<'a> {
    report: &'a Report,
    plain_bytes: Cell<usize>,
    /// One for all the plots: making one for each fragments the heap, to ten times the page's size.
    packer: RefCell<ZlibEncoder<Vec<u8>>>,
    /// The scenes that something refers to, by path.
    scenes: RefCell<BTreeMap<String, Value>>,
}

fn list<T>(items: impl IntoIterator<Item = T>, view: impl FnMut(T) -> Value) -> Value {
    Value::from(items.into_iter().map(view).collect::<Vec<_>>())
}

/// Text that is ours, and needs no escaping.
fn safe(text: impl Into<String>) -> Value {
    Value::from_safe_string(text.into())
}

fn badge(standing: Standing) -> Value {
    context! { class => Serde(standing), word => standing.word() }
}

impl Page<'_> {
    fn whole(&self) -> Value {
        let report = self.report;
        let script = SCRIPTS.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
        let standings = tally(report.scenarios.iter().map(Standing::of));
        let tags: BTreeSet<&String> = report.scenarios.iter().flat_map(|outcome| &outcome.tags).collect();
        let faults: BTreeSet<&String> = report.runs().flat_map(|run| &run.faults).collect();
        let chains = report.findings();
        let positions = chains.iter().enumerate().map(|(index, (chain, _))| (*chain, index)).collect();
        let not_run = |((name, reason), count): ((&str, &str), usize)| context! { name, reason, count };
        context! {
            title => if report.title.is_empty() { "springlab report" } else { &report.title },
            badge => badge(report.standing()),
            totals => report.totals(),
            hardware => report.hardware(),
            started => report.started,
            seconds => (report.seconds >= 0.05).then(|| format!("{:.1} s", report.seconds)),
            version => &report.springlab,
            problems => Serde(&report.problems),
            changes => report.changes.as_ref().map(|changes| self.changes(changes)),
            troubles => list(report.troubles(), |it| sections::trouble(&it, &positions)),
            chains => list(&chains, |(chain, found)| self.chain(*chain, found)),
            scenarios => list(by_urgency(report), |index| self.scenario(index)),
            audit => report.audit.as_ref().map(|audit| self.audit(audit)),
            not_run => list(report.reasons_not_run(), not_run),
            filters => list(standings, |(it, count)| context! { badge => badge(it), count }),
            tags => Serde(tags),
            faults => Serde(faults),
            scenes => list(self.scenes.take(), |(id, data)| context! { id, data }),
            style => safe(concat!(include_str!("../page/report.css"), include_str!("../page/exhibits.css"))),
            script => safe(script.collect::<Vec<_>>().join("\n")),
        }
    }

    fn plot(&self, file: Option<&Attachment>) -> Option<Value> {
        let svg = file?.bytes.as_ref()?;
        let total = self.plain_bytes.get() + svg.len();
        if total > MAX_PLAIN_PLOT_BYTES {
            let mut packer = self.packer.borrow_mut();
            let packed = packer.write_all(svg).and_then(|()| packer.reset(Vec::new())).ok()?;
            return Some(safe(format!(r#"<div class="plot" data-packed="{}"></div>"#, BASE64_STANDARD.encode(packed))));
        }
        self.plain_bytes.set(total);
        Some(safe(format!(r#"<div class="plot">{}</div>"#, String::from_utf8_lossy(svg))))
    }

    fn figure(&self, figure: Option<&Figure>) -> Option<Value> {
        self.plot(figure?.svg.as_ref())
    }

    /// What a button needs to open a run in the player; `None` if the run has no scene.
    fn cue(&self, run: Option<&RunRecord>, frame: Option<u32>, bone: Option<&str>) -> Option<Value> {
        let Attachment { path, bytes } = run?.scene.as_ref()?;
        let bytes = bytes.as_ref()?;
        self.scenes.borrow_mut().entry(path.clone()).or_insert_with(|| safe(BASE64_STANDARD.encode(bytes)));
        Some(context! { scene => path, frame, bone })
    }

    fn scenario(&self, index: usize) -> Value {
        let outcome = &self.report.scenarios[index];
        let mut checks: Vec<&Check> = outcome.checks.iter().collect();
        checks.sort_by_key(|check| match Standing::from(check.verdict.status) {
            Standing::NotRun => (true, Standing::NotRun),
            standing => (false, standing),
        });
        let warnings = outcome.warnings.iter().chain(outcome.runs.iter().flat_map(|run| &run.warnings));
        let files = outcome.repro.iter().chain(&outcome.files).map(|file| &file.path);
        context! {
            index,
            name => plain(&outcome.name),
            place => place(&outcome.file, outcome.line),
            badge => badge(Standing::of(outcome)),
            trouble => wording::trouble(outcome),
            error => outcome.error.as_ref().map(|error| error.message.as_str()),
            counts => wording::counts("check", checks.iter().map(|check| check.verdict.status.into())),
            tags => Serde(&outcome.tags),
            params => list(&outcome.params, |(key, value)| format!("{key} = {value}").into()),
            replay => shell_line(&outcome.replay),
            acceptable => outcome.files.iter().any(|file| file.is_baseline()) && outcome.failures().count() == 1,
            checks => list(checks, |check| self.check(outcome, check)),
            plots => list(&outcome.plots, |figure| self.figure(Some(figure)).unwrap_or_default()),
            tables => list(&outcome.tables, table),
            runs => list(&outcome.runs, |run| self.run(run)),
            watchable => outcome.runs.iter().any(|run| run.scene.is_some()),
            warnings => Serde(warnings.map(ToString::to_string).collect::<BTreeSet<_>>()),
            files => list(files, |path| context! { path, name => path.rsplit('/').next() }),
            has_repro => outcome.repro.is_some(),
            log => outcome.log.join("\n"),
        }
    }

    fn check(&self, outcome: &Outcome, check: &Check) -> Value {
        let verdict = &check.verdict;
        let bound = if verdict.limit_is_minimum { "at least" } else { "at most" };
        let figures = verdict.figures.iter().map(|(name, value)| format!("{name} {}", amount(*value, "")));
        let notes = [
            verdict.extent.clone(),
            check.known_failure.as_ref().map(|reason| format!("known failure: {reason}")),
            check.line.map(|line| format!("line {line}")),
            check.run.filter(|_| outcome.runs.len() > 1).map(|run| format!("run {}", run + 1)),
        ];
        context! {
            name => &verdict.name,
            during => check.run.and_then(|run| outcome.runs.get(run)?.label.as_deref()).filter(|_| outcome.runs.len() > 1),
            badge => badge(verdict.status.into()),
            fails => verdict.status.fails(),
            detail => &verdict.detail,
            measured => verdict.measured.map(|value| amount(value, &verdict.unit)),
            limit => verdict.limit.map(|value| format!("{bound} {}", amount(value, &verdict.unit))),
            notes => notes.into_iter().flatten().chain(figures).collect::<Vec<_>>().join(" · "),
            plot => self.plot(check.svg.as_ref()),
            cue => self.cue(check.run.and_then(|run| outcome.runs.get(run)), verdict.frame, verdict.bone.as_deref()),
        }
    }

    fn run(&self, run: &RunRecord) -> Value {
        let settings = run.settings.iter().map(|(name, value)| format!("{name} = {}", wording::cell(value)));
        context! {
            label => run.label.as_deref(),
            model => &run.model,
            size => format!("{} of {}", count_of(run.frames, "frame"), count_of(run.bones, "bone")),
            backends => wording::agreement(self.report, run).unwrap_or_else(|| run.backends.join(", ")),
            digest => run.digest.to_string(),
            faults => run.faults.join(", "),
            settings => settings.collect::<Vec<_>>().join(", "),
            cue => self.cue(Some(run), None, None),
        }
    }
}

fn table(table: &Listing) -> Value {
    let cell = |value: &serde_json::Value| context! { text => wording::cell(value), number => value.is_number() };
    context! {
        title => &table.title,
        columns => Serde(&table.columns),
        rows => list(table.rows.iter().take(MAX_TABLE_ROWS), |row| list(row, cell)),
        more => table.rows.len().saturating_sub(MAX_TABLE_ROWS),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::verdict::Status;
    use crate::report::testing::{outcome, report};
    use crate::results::outcome::Finding;
    use crate::results::report::AuditMatrix;
    use crate::results::report::AuditRow;
    use crate::results::report::Catch;
    use crate::results::report::Change;
    use crate::results::report::Changes;

    #[test]
    fn names_stay_text_in_every_section() {
        let name = "\"><img src=x></script>";
        let mut scenario = outcome(name, Status::Fail);
        let catch = Catch::new(name, None, &scenario.checks[0].verdict);
        scenario.checks[0].verdict.bone = Some(name.into());
        scenario.tags.push(name.into());
        scenario.log.push(name.into());
        scenario.findings.push(Finding { chain: Some(name.into()), trouble: name.into(), ..Finding::default() });
        scenario.tables.push(Listing { title: name.into(), columns: vec![name.into()], rows: vec![vec![name.into()]] });
        let mut report = report(vec![scenario]);
        let change = Change { scenario: name.into(), ..Change::default() };
        report.changes = Some(Changes { against: name.into(), newly_failing: vec![change], ..Changes::default() });
        let fault = AuditRow { name: name.into(), description: name.into(), catches: vec![catch], bad_input: false };
        report.audit = Some(AuditMatrix { checks: vec![name.into()], faults: vec![fault], ..AuditMatrix::default() });
        report.condense();
        let page = render(&report).unwrap();
        assert!(!page.contains("<img") && page.matches("&lt;img src=x&gt;").count() > 10);
    }

    #[test]
    fn failures_come_first() {
        let mut report = report(vec![outcome("sound one", Status::Pass), outcome("broken one", Status::Fail)]);
        report.condense();
        let page = render(&report).unwrap();
        assert!(page.find("broken one").unwrap() < page.find("sound one").unwrap());
    }
}
