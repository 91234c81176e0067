//! `springlab engine conform`.

use super::flags::{BackendFlags, OpenFlags, OutFlags};
use super::{Exit, say};
use crate::base::error::{Error, Result};
use crate::base::shell::shell_line;
use crate::base::text::{count_of, listed, plain, tally};
use crate::results::report::Report;
use crate::sim::engine::Engines;
use crate::sim::plan::Model;
use crate::sim::run::Backend;
use crate::suite::conform::{Grade, GradedRig, Standard, conform};
use indicatif::ProgressBar;
use regex::Regex;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  springlab engine conform adapter.py
  springlab engine conform adapter.py --laws
  springlab engine conform three-vrm --model three-vrm";

/// Wide enough for an engine in single precision whose rotations go through `acos`.
const USUAL_TOLERANCE_M: f64 = 0.0002;

/// Put an engine through small rigs that each isolate one mechanism, and name the cause of each failure
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A built-in engine, an adapter's file, or a command line in quotes
    engine: String,
    #[arg(long, default_value = "vrm", help = format!("The model whose figures it must give: {}", Model::names()))]
    model: Model,
    /// Judge only the laws that any solver must keep, for an engine with physics of its own
    #[arg(long, conflicts_with = "model")]
    laws: bool,
    /// How far from the model it may be
    #[arg(long, value_name = "METRES", default_value_t = USUAL_TOLERANCE_M, value_parser = tolerance)]
    tolerance: f64,
    /// Only the rigs whose name matches
    #[arg(long, value_name = "REGEX")]
    filter: Option<Regex>,
    /// How long the engine may take over one answer
    #[arg(long, value_name = "SECONDS", default_value_t = Engines::USUAL_PATIENCE_S, value_parser = clap::value_parser!(u32).range(1..))]
    engine_timeout: u32,
    #[command(flatten)]
    out: OutFlags,
    #[command(flatten)]
    open: OpenFlags,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let metres = text.parse().ok().filter(|metres| (1e-6..=1e-3).contains(metres));
    metres.ok_or("expected metres from 0.000001 to 0.001; the rigs show their mechanisms by a few millimetres")
}

pub(super) fn run(args: &Args) -> Result<Exit> {
    let (clock, out) = (Instant::now(), &args.out.out);
    if !args.model.traits().follows_specification {
        return Err(Error::input("--model", format!("the rigs have no figures for `{}`; use --laws", args.model)));
    }
    crate::base::files::can_write_in(out)?;
    let (engine, engine_timeout) = (Some(args.engine.clone()), args.engine_timeout);
    let lab = Arc::new(BackendFlags { engine, engine_timeout, ..BackendFlags::on(Backend::Scalar) }.lab(out)?);
    let engine = lab.engine.clone().ok_or_else(|| Error::input(&args.engine, "the lab cannot be held to itself"))?;
    let standard = Standard {
        model: (!args.laws).then_some(args.model),
        tolerance_m: args.tolerance,
        filter: args.filter.clone(),
    };
    let bar = ProgressBar::new(0);
    let mut rigs = conform(&lab, &engine, &standard, |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    })?;
    bar.finish_and_clear();

    rigs.iter_mut().for_each(|rig| rig.outcome.replay = args.replay(rig));
    let outcomes = rigs.iter().map(|rig| rig.outcome.clone()).collect();
    let mut report = Report::new(format!("conformance of {}", args.engine), None, outcomes);
    report.seconds = clock.elapsed().as_secs_f64();
    if rigs.iter().all(|rig| matches!(rig.grade, Grade::NotRun(_))) {
        report.problems.push("the engine ran none of the rigs".into());
    }
    report.write(out)?;
    // Writing the report has given each file its place.
    rigs.iter_mut().zip(&report.scenarios).for_each(|(rig, written)| rig.outcome.files.clone_from(&written.files));
    args.summarise(&rigs, &report, out);
    args.open.show(out);
    Ok(Exit(report.exit_code()))
}

fn row(label: &str, text: &str) {
    for (index, line) in text.lines().enumerate() {
        say(format!("  {:<8} {}", if index == 0 { label } else { "" }, plain(line)));
    }
}

impl Args {
    fn replay(&self, rig: &GradedRig) -> Vec<String> {
        let filter = format!("^{}:", regex::escape(rig.mechanism()));
        let words = ["springlab", "engine", "conform", &self.engine, "--filter", &filter, "--model", self.model.name()];
        let tolerance = (self.tolerance != USUAL_TOLERANCE_M).then(|| format!("--tolerance={}", self.tolerance));
        words.map(String::from).into_iter().chain(tolerance).collect()
    }

    /// Prints the causes, and only counts what follows from them.
    fn summarise(&self, rigs: &[GradedRig], report: &Report, out: &Path) {
        let reasons =
            rigs.iter().filter_map(|rig| if let Grade::NotRun(reason) = &rig.grade { Some(reason) } else { None });
        for (reason, count) in tally(reasons) {
            say(plain(&format!("not run: {reason} ({})", count_of(count, "rig"))));
        }
        for (index, rig) in rigs.iter().enumerate() {
            let Grade::Missed(imitation) = &rig.grade else { continue };
            say(format!("\nFAIL {}", rig.outcome.name));
            row("cause", imitation.as_deref().unwrap_or_default());
            row("worst", rig.outcome.failures().next().map_or("", |check| &check.verdict.detail));
            let following = rigs.iter().filter(|other| other.grade == Grade::Follows(index)).count();
            if following > 0 {
                row("affects", &count_of(following, "later rig"));
            }
            for script in &rig.outcome.files {
                let path = out.join(&script.path).display().to_string();
                row("script", &shell_line(&["springlab", "run", &path, "--engine", &self.engine].map(String::from)));
            }
        }

        let runs = rigs.iter().flat_map(|rig| &rig.outcome.runs);
        let title =
            runs.filter(|run| run.engine.is_some()).find_map(|run| run.backends.first()).unwrap_or(&self.engine);
        let word = if report.exit_code() == 0 { "PASS" } else { "FAIL" };
        say(format!("\n{word} {}: {} in {:.1} s", plain(title), count_of(rigs.len(), "rig"), report.seconds));
        report.problems.iter().for_each(|problem| row("cause", problem));
        let (laws, figures): (Vec<_>, Vec<_>) = rigs.iter().partition(|rig| rig.is_law());
        let broken =
            Vec::from_iter(laws.iter().filter(|law| matches!(law.grade, Grade::Missed(_) | Grade::Follows(_))));
        if !laws.is_empty() {
            let named = if broken.is_empty() {
                String::new()
            } else {
                format!(" ({})", listed(broken.iter().map(|law| law.mechanism())))
            };
            row("laws", &format!("{} kept, {} broken{named}, {} not run", met(&laws), broken.len(), not_run(&laws)));
        }
        if !figures.is_empty() {
            let missed = figures.iter().filter(|rig| matches!(rig.grade, Grade::Missed(_))).count();
            let (met, not_run) = (met(&figures), not_run(&figures));
            let hidden = figures.len() - met - missed - not_run;
            let model = self.model;
            row(
                "figures",
                &format!("of model {model}: {met} met, {missed} missed, {hidden} hidden by a miss, {not_run} not run"),
            );
            if missed > 0 && !laws.is_empty() && broken.is_empty() {
                row("", "if the engine is meant to move otherwise than that model, judge it with --laws");
            }
        }
        row("report", &out.join("index.html").to_string_lossy());
    }
}

fn met(rigs: &[&GradedRig]) -> usize {
    rigs.iter().filter(|rig| rig.grade == Grade::Met).count()
}

fn not_run(rigs: &[&GradedRig]) -> usize {
    rigs.iter().filter(|rig| matches!(rig.grade, Grade::NotRun(_))).count()
}
