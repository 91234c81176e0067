//! `springlab merge`.

use super::flags::{BackendFlags, OpenFlags, OutFlags};
use super::stored::HistoryFlags;
use super::{Cli, Command, Exit};
use crate::base::error::{At, Error, Result};
use crate::base::files;
use crate::results::outcome;
use crate::results::report::Report;
use crate::script::{DEFERRED, KEPT_WORK, source};
use crate::suite::merged;
use clap::Parser;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Join the reports of `run --shard` into the report of the whole run
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  springlab merge reports/shard-1 reports/shard-2 reports/shard-3 --out reports/latest"
)]
pub(super) struct Args {
    /// Each shard's report folder, in any order
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    out: OutFlags,
    #[command(flatten)]
    history: HistoryFlags,
    // For the scenarios that are split over the shards, which are finished here.
    #[command(flatten)]
    backend: BackendFlags,
    #[command(flatten)]
    open: OpenFlags,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let read = |folder: &PathBuf| Ok((folder.clone(), Report::read_with_files(folder)?));
    let mut report = merged(args.folders.iter().map(read).collect::<Result<_>>()?)?;
    let is_deferred = |scenario: &outcome::Outcome| {
        scenario.error.is_none() && scenario.checks.iter().any(|check| check.verdict.kind == DEFERRED)
    };
    if report.scenarios.iter().any(is_deferred) {
        args.folders.iter().try_for_each(|folder| gather_kept_work(folder, &args.out.out))?;
        let lab = Arc::new(args.backend.lab(&args.out.out)?);
        for scenario in report.scenarios.iter_mut().filter(|scenario| is_deferred(scenario)) {
            *scenario = finish(scenario, &args, &lab)?;
        }
    }
    let code = args.history.publish(&mut report, &args.out.out, true, false)?;
    args.open.show(&args.out.out);
    Ok(Exit(code))
}

fn gather_kept_work(shard: &Path, out: &Path) -> Result<()> {
    let shard = shard.canonicalize().at(shard.display())?;
    for file in source::matching(&source::escaped(&shard.join(KEPT_WORK)).join("**/*"))? {
        let within = file.strip_prefix(&shard).at(file.display())?;
        let mut kept = std::fs::File::open(&file).at(file.display())?;
        files::write_with(&out.join(within), |copy| std::io::copy(&mut kept, copy).map(drop))?;
    }
    Ok(())
}

/// Runs a split scenario again, whole, which finds its sweep done.
fn finish(part: &outcome::Outcome, args: &Args, lab: &Arc<crate::sim::lab::Lab>) -> Result<outcome::Outcome> {
    let lost =
        || Error::input(&part.file, format!("`{}` is split over the shards, and cannot be found again", part.name));
    let Ok(Cli { command: Command::Run(mut replay), .. }) = Cli::try_parse_from(&part.replay) else {
        return Err(lost());
    };
    // A report chooses the scenario, never the engine that is started or the folder that is written.
    (replay.backend, replay.out) = (args.backend.clone(), args.out.clone());
    let (mut agenda, _) = replay.agenda(lab)?;
    if let Some(error) = agenda.jobs.iter().find_map(|job| job.broken()) {
        return Err(error.clone().within("a split scenario is finished from its script"));
    }
    agenda.jobs.retain(|job| job.name == part.name && job.file == Path::new(&part.file));
    let whole = replay.run_jobs(lab, &mut agenda).pop().ok_or_else(lost)?;
    Ok(outcome::Outcome { ordinal: part.ordinal, seconds: part.seconds + whole.seconds, ..whole })
}
