//! `index.html`: one file that works offline. Its templates, style and scripts are under `page/`.
//!
//! The page is written whole, so it reads and can be searched without scripts. They add filtering and the 3D player,
//! and unpack the plots of a long report when they are opened.

mod scenarios;
mod sections;

use super::findings;
use super::wording::Standing;
use crate::base::error::{At, Result};
use crate::base::text::tally;
use crate::results::outcome::{Attachment, Figure, Moment, Outcome};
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

const TEMPLATES: [(&str, &str); 5] = [
    ("index.html", include_str!("../page/index.html")),
    ("parts.html", include_str!("../page/parts.html")),
    ("scenarios.html", include_str!("../page/scenarios.html")),
    ("findings.html", include_str!("../page/findings.html")),
    ("audit.html", include_str!("../page/audit.html")),
];

/// Modules, each after those that it imports.
const SCRIPTS: [&str; 12] = [
    include_str!("../page/dom.js"),
    include_str!("../page/kept.js"),
    include_str!("../page/address.js"),
    include_str!("../page/scene.js"),
    include_str!("../page/mesh.js"),
    include_str!("../page/view.js"),
    include_str!("../page/camera.js"),
    include_str!("../page/player.js"),
    include_str!("../page/cards.js"),
    include_str!("../page/plots.js"),
    include_str!("../page/filter.js"),
    include_str!("../page/report.js"),
];

pub(super) fn drop_scenes_that_do_not_fit(report: &mut Report) {
    let mut total = 0;
    let mut fit = |scene: &mut Option<Attachment>| {
        total += scene.as_ref().and_then(|scene| scene.bytes.as_ref()).map_or(0, |bytes| bytes.len());
        scene.take_if(|scene| total > MAX_SCENE_BYTES || scene.bytes.is_none());
    };
    report.scenes_of_catches().into_iter().for_each(|(_, scene)| fit(scene));
    let mut outcomes: Vec<&mut Outcome> = report.shown_mut().collect();
    outcomes.sort_by_key(|outcome| Standing::of(outcome));
    for outcome in outcomes {
        outcome.runs.iter_mut().for_each(|run| fit(&mut run.scene));
        outcome.tables.iter_mut().flat_map(|table| &mut table.leads).for_each(|lead| fit(&mut lead.moment.scene));
    }
}

pub(super) fn render(report: &Report) -> Result<String> {
    let mut templates = Environment::new();
    for (name, source) in TEMPLATES {
        // Indentation would double the number of nodes in the browser.
        templates.add_template_owned(name, source.lines().map(str::trim).collect::<String>()).at(name)?;
    }
    let packer = RefCell::new(ZlibEncoder::new(Vec::new(), Compression::default()));
    let page =
        Page { report, shown: report.shown().collect(), packer, plain_bytes: Cell::new(0), scenes: RefCell::default() };
    templates.get_template("index.html").and_then(|template| template.render(page.whole())).at("index.html")
}

/// Gathers what the templates show.
struct Page<'a> {
    report: &'a Report,
    /// The scenarios that have a card. Their positions here are in their addresses.
    shown: Vec<&'a Outcome>,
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
        let standings = tally(report.shown().map(Standing::of));
        let tags: BTreeSet<&String> = report.shown().flat_map(|outcome| &outcome.tags).collect();
        let faults: BTreeSet<&String> = report.runs().flat_map(|run| &run.faults).collect();
        let troubles = findings::troubles(report.shown());
        let mut by_urgency: Vec<usize> = (0..self.shown.len()).collect();
        by_urgency.sort_by_key(|&index| Standing::of(self.shown[index]));
        let not_run = |((name, reason), count): ((&str, &str), usize)| context! { name, reason, count };
        context! {
            title => if report.title.is_empty() { "springlab report" } else { &report.title },
            badge => context! { class => Serde(report.tone()), word => report.standing().word() },
            totals => report.totals(),
            hardware => report.hardware(),
            started => report.started,
            seconds => (report.seconds >= 0.05).then(|| format!("{:.1} s", report.seconds)),
            version => &report.springlab,
            holds_mesh => self.shown.iter().flat_map(|it| &it.runs).any(|run| run.holds_mesh && run.scene.is_some()),
            problems => list(&report.problems, |text| context! { text, badge => badge(report.standing_of(text)) }),
            orphans => Serde(&report.orphans),
            orphans_title => super::wording::ORPHANS,
            changes => report.changes.as_ref().map(|changes| self.changes(changes)),
            sides => Serde(report.sides().map(|_| report.comparison())),
            not_compared => report.not_compared.as_deref(),
            troubles => list(&troubles, sections::trouble),
            chains => list(findings::by_chain(&troubles), |found| self.chain(&found)),
            scenarios => list(by_urgency, |index| self.scenario(index)),
            audit => report.audit.as_ref().map(|audit| self.audit(audit)),
            not_run => list(report.reasons_not_run(), not_run),
            filters => list(standings, |(it, count)| context! { badge => badge(it), count }),
            tags => Serde(tags),
            faults => Serde(faults),
            scenes => list(self.scenes.take(), |(id, data)| context! { id, data }),
            style => safe(concat!(include_str!("../page/report.css"), include_str!("../page/exhibits.css"), include_str!("../page/narrow.css"))),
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

    /// Puts a packed file into the page, once, and gives its id there.
    fn embedded<'f>(&self, file: Option<&'f Attachment>) -> Option<&'f str> {
        let Attachment { path, bytes } = file?;
        let bytes = bytes.as_ref()?;
        self.scenes.borrow_mut().entry(path.clone()).or_insert_with(|| safe(BASE64_STANDARD.encode(bytes)));
        Some(path)
    }

    /// What a button needs to show `moment` in the player; `None` if it has no scene. `label` names a run of its own.
    fn cue(&self, outcome: Option<&Outcome>, moment: &Moment, label: &str) -> Option<Value> {
        let run = |index: Option<usize>| Some((index?, outcome?.runs.get(index?)?));
        let own = run(moment.run);
        let before = own.and_then(|(_, own)| run(own.before));
        Some(context! {
            scene => self.embedded(moment.scene.as_ref().or_else(|| own?.1.scene.as_ref()))?,
            label => own.map_or_else(|| label.to_owned(), |(index, run)| run.name(index)),
            frame => moment.frame,
            bone => moment.bone.as_deref(),
            collider => moment.collider.as_deref(),
            ghost => moment.ghost.as_ref().map(|ghost| ghost.label.as_str()),
            before => self.embedded(before.and_then(|(_, run)| run.scene.as_ref())),
            earlier => before.map(|(index, run)| run.name(index)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::verdict::Status;
    use crate::report::testing::{outcome, report};
    use crate::results::outcome::{Finding, Listing};
    use crate::results::report::AuditMatrix;
    use crate::results::report::AuditRow;
    use crate::results::report::Catch;
    use crate::results::report::Change;
    use crate::results::report::Changes;

    #[test]
    fn names_stay_text_in_every_section() {
        let name = "\"><img src=x></script>";
        let mut scenario = outcome(name, Status::Fail);
        let catch = Catch::new(name, None, None, &scenario.checks[0].verdict);
        scenario.checks[0].verdict.bone = Some(name.into());
        scenario.tags.push(name.into());
        scenario.log.push(name.into());
        scenario.findings.push(Finding { chain: Some(name.into()), trouble: name.into(), ..Finding::default() });
        scenario.tables.push(Listing::new(name, vec![name.into()], vec![vec![name.into()]]));
        let mut report = report(vec![scenario]);
        let change = Change { scenario: name.into(), ..Change::default() };
        report.changes = Some(Changes { against: name.into(), newly_failing: vec![change], ..Changes::default() });
        let fault = AuditRow {
            name: name.into(),
            description: name.into(),
            origin: Some(name.into()),
            catches: vec![catch],
            bad_input: false,
        };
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
