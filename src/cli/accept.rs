//! `springlab accept`.

use super::flags::{BackendFlags, OutFlags, SelectFlags};
use super::stored::BaselineFlags;
use super::{Exit, run, say};
use crate::base::error::{Error, Result};
use crate::base::text::plain;
use crate::results::outcome;
use crate::results::report::Report;
use crate::results::store::baseline::{Acceptance, Candidate, candidates};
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
    let folder = match report_folder(&args) {
        Some(_) if !args.select.set.is_empty() => return Err(Error::input("--set", "name the scripts to run with it")),
        Some(folder) => folder,
        None => run_first(&args)?,
    };
    let mut report = Report::read(&folder)?;
    report.scenarios.retain(|scenario| is_selected(scenario, &args.select));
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
        if candidate.failed.is_empty() || args.force {
            recorded += usize::from(record(candidate, args.dry_run)?);
        } else {
            let reason = format!("it fails {}; `--force` records it all the same", candidate.failed.join(", "));
            show(&candidate.scenario, [("change", &candidate.change), ("refused", &reason)]);
            refused += 1;
        }
    }
    let (same, page) = (compared - candidates.len(), folder.join("index.html"));
    say(format!("{recorded} recorded, {refused} refused, {same} equal to their baseline; see {}", page.display()));
    Ok(Exit(stopped.iter().map(|(_, error)| error.exit_code).fold(u8::from(refused > 0), u8::max)))
}

/// The report that the arguments name, if they name no scripts.
fn report_folder(args: &Args) -> Option<PathBuf> {
    match &args.paths[..] {
        [] => Some(args.out.out.clone()),
        [path] if path.join("report.json").is_file() => Some(path.clone()),
        [path] if path.ends_with("report.json") => Some(Path::new(".").join(path.parent()?)),
        _ => None,
    }
}

fn is_selected(scenario: &outcome::Outcome, SelectFlags { filter, tag, .. }: &SelectFlags) -> bool {
    let named = filter.as_ref().is_none_or(|filter| filter.is_match(&scenario.name) || filter.is_match(&scenario.file));
    let tagged = tag.is_empty() || tag.iter().any(|tag| scenario.tags.contains(tag));
    // A script that could not be read has no line, and may hold the scenario that was asked for.
    (named && tagged) || (scenario.error.is_some() && scenario.line.is_none())
}

/// Runs the scenarios, each against a baseline, and writes their report.
fn run_first(args: &Args) -> Result<PathBuf> {
    let baselines = BaselineFlags { baselines: args.baselines.clone(), no_baselines: false, required: true };
    let work =
        run::Args::new(args.paths.clone(), args.select.clone(), args.backend.clone(), args.out.clone(), baselines);
    let lab = Arc::new(args.backend.lab(&args.out.out)?);
    let (mut agenda, _) = work.agenda(&lab)?;
    let outcomes = work.run_jobs(&lab, &mut agenda);
    if let Some(error) = agenda.unused_parameter().filter(|_| outcomes.iter().all(|outcome| outcome.error.is_none())) {
        return Err(error);
    }
    Report::new(agenda.title, lab.runner.adapter(), outcomes).write(&args.out.out)?;
    Ok(args.out.out.clone())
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
