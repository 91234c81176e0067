//! `springlab merge`.

use super::flags::{BackendFlags, OpenFlags, OutFlags};
use super::stored::HistoryFlags;
use super::{Cli, Command, Exit, run};
use crate::base::error::{Error, Result, Warning};
use crate::base::provenance::Provenance;
use crate::results::outcome::Outcome;
use crate::results::report::{Report, json_path};
use crate::script::DEFERRED;
use crate::sim::lab::Lab;
use crate::sim::run::Backend;
use crate::suite::{Agenda, Merged, merged, unused_parameter};
use clap::Parser;
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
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
    let read = |path: &PathBuf| {
        let folder = json_path(path).parent().unwrap_or(path).to_owned();
        Ok((folder, Report::read_with_files(path)?))
    };
    let Merged { mut report, folders, given, mut asked } =
        merged(args.folders.iter().map(read).collect::<Result<_>>()?)?;
    Report::can_write_in(&args.out.out)?;
    if let Some(first) = report.scenarios.iter().find(|scenario| is_deferred(scenario)) {
        let (flags, mut lab) = lab_like(&replay_of(first)?.backend, &args)?;
        if let Some(shards) = &report.provenance {
            lab.shards = folders;
            lab.provenance.backend.clone_from(&shards.backend);
        }
        let lab = Arc::new(lab);
        for scenario in report.scenarios.iter_mut().filter(|scenario| is_deferred(scenario)) {
            *scenario = finish(scenario, &flags, &lab, report.provenance.as_mut(), &mut asked)?;
        }
    }
    run::refuse_unused(&mut report, unused_parameter(&given, &asked));
    let code = args.history.publish(&mut report, &args.out.out, true, false)?;
    args.open.show(&args.out.out);
    Ok(Exit(code))
}

fn is_deferred(scenario: &Outcome) -> bool {
    scenario.error.is_none() && scenario.checks.iter().any(|check| check.verdict.kind == DEFERRED)
}

fn lost(part: &Outcome) -> Error {
    Error::input(&part.file, format!("`{}` is split over the shards, and cannot be found again", part.name))
}

fn replay_of(part: &Outcome) -> Result<Box<run::Args>> {
    match Cli::try_parse_from(&part.replay) {
        Ok(Cli { command: Command::Run(replay), .. }) => Ok(replay),
        _ => Err(lost(part)),
    }
}

/// A lab with the backend of the `shards`, and their shader unless the arguments say where it is now.
///
/// The engine is never taken from a report, which must not be able to start a program of its choosing.
fn lab_like(shards: &BackendFlags, args: &Args) -> Result<(BackendFlags, Lab)> {
    let shader = args.backend.shader.clone().or_else(|| shards.shader.clone());
    let on = |backend| {
        let flags = BackendFlags { backend, shader: shader.clone(), ..args.backend.clone() };
        flags.lab(&args.out.out).map(|lab| (flags, lab))
    };
    match on(shards.backend) {
        // The CPU has the bits of the lab's own shaders, so the machine that merges needs no GPU.
        Err(Error::Machine(_)) if shards.backend == Backend::Gpu && shader.is_none() => on(Backend::Simd),
        found => found,
    }
}

/// Runs a split scenario to its end, on the sweep that the shards made. It must be the scenario that they ran.
///
/// Shards with batches of format 1 have no provenance, and too few figures to judge by, so their sweep is run again.
fn finish(
    part: &Outcome,
    flags: &BackendFlags,
    lab: &Arc<Lab>,
    shards: Option<&mut Provenance>,
    asked: &mut BTreeSet<String>,
) -> Result<Outcome> {
    let mut replay = replay_of(part)?;
    replay.backend = flags.clone();
    if let Some(shards) = &shards {
        // The replay command has only the parameters that the scenario asked for before its sweep.
        let set = part.params.iter().filter(|(key, _)| shards.params.contains_key(*key));
        replay.select.set = set.map(|(key, value)| (key.clone(), value.clone())).collect();
    }
    let mut agenda = replay.agenda(lab)?;
    if let Some(error) = agenda.jobs.iter().find_map(|job| job.broken()) {
        return Err(error.clone().within("a split scenario is finished from its script"));
    }
    let parts = |path: &Path| PathBuf::from_iter(path.components().filter(|part| *part != Component::CurDir));
    agenda.jobs.retain(|job| job.name == part.name && parts(&job.file) == parts(part.file.as_ref()));
    let require_same = |agenda: &Agenda| {
        let Some(shards) = shards.as_deref() else { return Ok(()) };
        let Provenance { params, baselines, root, .. } = shards.clone();
        let here = Provenance { params, baselines, root, ..agenda.provenance(lab) };
        let refusal = |cause| format!("`{}` cannot be finished on other terms than its shards had: {cause}", part.name);
        here.difference(shards).map_or(Ok(()), |cause| Err(Error::input(&part.file, refusal(cause))))
    };
    require_same(&agenda)?;
    let mut whole = replay.run_jobs(lab, &mut agenda).pop().ok_or_else(|| lost(part))?;
    require_same(&agenda)?;
    match shards {
        Some(shards) => shards.files.absorb(agenda.files),
        None => {
            whole.warnings.push(Warning::new("shards", "their batches are of format 1, so the sweep was run again"))
        }
    }
    asked.extend(agenda.asked);
    Ok(Outcome { ordinal: part.ordinal, seconds: part.seconds + whole.seconds, ..whole })
}
