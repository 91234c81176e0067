//! `springlab run`.

use super::flags::{BackendFlags, FaultFlags, OutFlags, SelectFlags};
use super::{Outcome, say};
use crate::error::{Error, Result, unknown};
use crate::outcome;
use crate::report::Report;
use crate::run::{Backend, RunOptions, Runner};
use crate::script::Lab;
use crate::suite::{Agenda, Job, in_parallel};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Instant, SystemTime};

const EXAMPLES: &str = "\
Examples:
  springlab run
  springlab run scenarios/hair.lua --filter settles --set stiffness=2
  springlab run builtin:audit --fault stale-root-history --open";

/// Run scenarios, and write their report
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Scripts, folders, .yaml suites or repro files [default: the built-in scenarios]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    select: SelectFlags,
    #[command(flatten)]
    faults: FaultFlags,
    #[command(flatten)]
    backend: BackendFlags,
    #[command(flatten)]
    out: OutFlags,
    /// List the scenarios instead of running them
    #[arg(long)]
    list: bool,
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    if args.list {
        return list(&args);
    }
    let lab = Arc::new(args.backend.lab(&args.out.out)?);
    let agenda = Agenda::collect(&lab, &args.select.selection(&args.paths, args.faults.faults()))?;
    run_agenda(&args, &lab, agenda)
}

fn list(args: &Args) -> Result<Outcome> {
    let runner = Runner::new(RunOptions { backend: Backend::Simd, ..RunOptions::default() })?;
    let lab = Arc::new(Lab { runner, engine: None, shard: None, out: args.out.out.clone() });
    let agenda = Agenda::collect(&lab, &args.select.selection(&args.paths, args.faults.faults()))?;
    for job in agenda.jobs.iter().filter(|job| job.broken().is_none()) {
        let tags: String = job.tags.iter().map(|tag| format!("  #{tag}")).collect();
        say(format!("{}:{}  {}{tags}", job.file.display(), job.line().unwrap_or(1), job.name));
    }
    let errors = agenda.jobs.iter().filter_map(Job::broken).inspect(|error| eprintln!("error: {error}"));
    Ok(Outcome(errors.map(Error::exit_code).max().unwrap_or(0)))
}

fn run_agenda(args: &Args, lab: &Arc<Lab>, agenda: Agenda) -> Result<Outcome> {
    let (started, clock) = (SystemTime::now(), Instant::now());
    let finished = in_parallel(&agenda.jobs, |job| {
        let mut finished = job.run(lab);
        finished.value.replay = replay(args, job);
        finished
    });

    let mut asked = agenda.asked;
    let mut outcomes = Vec::new();
    for finished in finished {
        asked.extend(finished.asked);
        outcomes.push(finished.value);
    }
    let unused = unused_setting(args, &asked, &outcomes);
    let mut report = Report::new(agenda.title, lab.runner.adapter(), outcomes);
    report.started = started.duration_since(SystemTime::UNIX_EPOCH).ok().map(|since| since.as_secs());
    report.seconds = clock.elapsed().as_secs_f64();
    report.problems.extend(unused.iter().map(Error::to_string));
    say(serde_json::to_string_pretty(&report).unwrap_or_default());
    let code = report.exit_code();
    Ok(Outcome(code.max(unused.map_or(0, |error| error.exit_code()))))
}

/// A `--set` that nothing asked for is most likely mistyped, and the run was not the one that was meant.
fn unused_setting(args: &Args, asked: &BTreeSet<String>, outcomes: &[outcome::Outcome]) -> Option<Error> {
    let all_ended = outcomes.iter().all(|outcome| outcome.error.is_none());
    let (key, _) = args.select.set.iter().find(|(key, _)| all_ended && !asked.contains(key))?;
    let cause = unknown("parameter", key, asked.iter().map(String::as_str));
    Some(Error::input("--set", format!("no scenario uses it: {cause}")))
}

/// The command that runs this one scenario again.
fn replay(args: &Args, job: &Job) -> Vec<String> {
    let mut words: Vec<String> = vec!["springlab".into(), "run".into(), job.origin.display().to_string()];
    if job.broken().is_none() {
        words.extend(["--filter".into(), format!("^{}$", regex::escape(&job.name))]);
    }
    words.extend(args.select.set.iter().flat_map(|(key, value)| ["--set".into(), format!("{key}={value}")]));
    [words, args.faults.words(), args.backend.words()].concat()
}
