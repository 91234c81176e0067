//! `springlab accept`.

use super::flags::{BackendFlags, OutFlags, SelectFlags};
use super::stored::BaselineFlags;
use super::{Exit, run, say};
use crate::base::error::{Error, Result};
use crate::base::text::plain;
use crate::results::outcome;
use crate::results::report::Report;
use crate::results::store::baseline::{Acceptance, Candidate, candidates};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const EXAMPLES: &str = "\
Examples:
  springlab accept scenarios/hair.lua
  springlab accept --dry-run
  springlab accept downloads/nightly-report --filter skirt --baselines reports/baselines";

/// Show how runs differ from their baselines, and record them as the new ones
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Scripts, folders or suites to run first, or the folder of a report [default: the report in --out]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Where to record [default: where the run looked, or the suite says; else reports/baselines]
    #[arg(long, value_name = "DIR")]
    baselines: Option<PathBuf>,
    /// Record only what moved further than this, and finely enough to be judged by it [default: the suite's]
    #[arg(long, value_name = "METRES", value_parser = super::values::positive)]
    baseline_tolerance: Option<f64>,
    /// Show the changes, and record nothing
    #[arg(long)]
    dry_run: bool,
    /// Record scenarios whose own checks fail, too
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    select: SelectFlags,
    #[command(flatten)]
    backend: BackendFlags,
    #[command(flatten)]
    out: OutFlags,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let folder = match named_report(&args) {
        Some(_) if !args.select.set.is_empty() => return Err(Error::input("--set", "name the scripts to run with it")),
        Some(folder) => folder,
        None => run_first(&args)?,
    };
    let mut report = Report::read(&folder)?;
    if let Some(error) = report.error.as_ref().filter(|_| report.scenarios.iter().all(|it| it.baselines.is_none())) {
        return Err(Error::input(
            folder.display(),
            format!("nothing to accept, as the run ended in an error: {}", error.message),
        ));
    }
    keep_selected(&mut report.scenarios, &args.select);
    let stopped: Vec<_> = report.scenarios.iter().filter_map(|it| Some((&it.name, it.error.as_ref()?))).collect();
    stopped.iter().for_each(|(name, error)| show(name, [("stopped", &error.message)]));
    let compared = report.scenarios.iter().filter(|scenario| scenario.baselines.is_some()).count();
    if compared == 0 && stopped.is_empty() {
        let cause = "nothing to accept: no selected scenario with a run and a check was compared with a baseline; \
                     `springlab accept SCRIPT` records the first ones";
        return Err(Error::input(folder.display(), cause));
    }
    let candidates = candidates(&report, &folder, args.baselines.as_deref())?;
    let (mut recorded, mut refused) = (0, 0);
    for candidate in &candidates {
        let reason = if candidate.is_not_finite {
            "a run is not finite, so it can be no baseline".to_owned()
        } else if !candidate.failed.is_empty() && !args.force {
            format!("it fails {}; `--force` records it all the same", candidate.failed.join(", "))
        } else {
            recorded += usize::from(record(candidate, args.dry_run)?);
            continue;
        };
        show(&candidate.scenario, [("change", &candidate.change), ("refused", &reason)]);
        refused += 1;
    }
    report
        .orphans
        .iter()
        .for_each(|path| show_line("orphan", &format!("{path} belongs to no scenario, and may be deleted")));
    let (same, page) = (compared - candidates.len(), folder.join("index.html"));
    say(format!("{recorded} recorded, {refused} refused, {same} equal to their baseline; see {}", page.display()));
    Ok(Exit(stopped.iter().map(|(_, error)| error.exit_code).fold(u8::from(refused > 0), u8::max)))
}

/// The report that the arguments name, if they name no scripts.
fn named_report(args: &Args) -> Option<PathBuf> {
    match &args.paths[..] {
        [] => Some(args.out.out.clone()),
        [path] if path.join("report.json").is_file() => Some(path.clone()),
        [path] if path.ends_with("report.json") => Some(Path::new(".").join(path.parent()?)),
        _ => None,
    }
}

/// As in `run`, the filter is tried on files only if it matches no name.
fn keep_selected(scenarios: &mut Vec<outcome::Outcome>, SelectFlags { filter, tag, .. }: &SelectFlags) {
    let tagged = |it: &outcome::Outcome| tag.is_empty() || tag.iter().any(|tag| it.tags.contains(tag));
    let matches = |text: &str| filter.as_ref().is_none_or(|filter| filter.is_match(text));
    let by_name = scenarios.iter().any(|it| tagged(it) && matches(&it.name));
    // A script that could not be read has no line, and may hold the scenario that was asked for.
    let is_unread = |it: &outcome::Outcome| it.error.is_some() && it.line.is_none();
    scenarios.retain(|it| tagged(it) && matches(if by_name { &it.name } else { &it.file }) || is_unread(it));
}

/// Runs the scenarios, each against a baseline, and writes their report.
fn run_first(args: &Args) -> Result<PathBuf> {
    let baselines = BaselineFlags {
        baselines: args.baselines.clone(),
        no_baselines: false,
        baseline_tolerance: args.baseline_tolerance,
        required: true,
    };
    let work =
        run::Args::new(args.paths.clone(), args.select.clone(), args.backend.clone(), args.out.clone(), baselines);
    Report::can_write_in(&args.out.out)?;
    let started = args.backend.lab(&args.out.out).and_then(|lab| work.report(&Arc::new(lab), &mut BTreeSet::new()));
    let (mut report, _) = started.inspect_err(|error| Report::mark_failed(&args.out.out, error))?;
    report.write(&args.out.out)?;
    match report.error {
        Some(error) => Err(Error::input(report.title, error.message)),
        None => Ok(args.out.out.clone()),
    }
}

/// Shows a change and then records it. Returns whether a file was written.
fn record(candidate: &Candidate, dry_run: bool) -> Result<bool> {
    show(&candidate.scenario, [("change", &candidate.change)]);
    let (word, written) = match (!dry_run).then(|| candidate.accept()).transpose()? {
        None => ("would be", false),
        Some(Acceptance::Added) => ("added", true),
        Some(Acceptance::Replaced) => ("replaced", true),
        Some(Acceptance::Unchanged) => ("already", false),
    };
    show_line(word, &candidate.path.display().to_string());
    Ok(written)
}

fn show<const N: usize>(scenario: &str, lines: [(&str, &String); N]) {
    say(plain(scenario));
    lines.into_iter().for_each(|(word, text)| show_line(word, text));
}

fn show_line(word: &str, text: &str) {
    say(format!("  {word:<8} {}", plain(text)));
}
