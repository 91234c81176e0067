//! `springlab shrink`.

use super::flags::{BackendFlags, FaultFlags, OutFlags, SelectFlags};
use super::{Exit, say};
use crate::avatar::named;
use crate::avatar::vrm::LoadOptions;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::guard;
use crate::base::shell::{path_word, shell_line};
use crate::base::text::plain;
use crate::base::verdict::Status;
use crate::results::outcome::{self, Check};
use crate::script::Script;
use crate::search::shrink::{Shrunk, can_shrink, shrink};
use crate::sim::lab::Lab;
use crate::sim::plan::Model;
use crate::sim::run::Backend;
use crate::suite::Agenda;
use crate::suite::examine::avatar::{EngineCase, departure_of};
use regex::Regex;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

const EXAMPLES: &str = "\
Examples:
  springlab shrink hair.lua --out bug.lua
  springlab shrink builtin:audit --fault colliders-push-roots
  springlab shrink avatar.vrm --engine three-vrm --motion run";

/// Cut a failing scenario down to one small script that needs no other file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("out", |out| out.value_name("DIR|FILE").help("The .lua file to write, or a folder for shrunk.lua")))]
pub(super) struct Args {
    /// A script, folder, suite or repro file. Its first failure is shrunk. Or an avatar that `--engine` moves otherwise than the model
    path: PathBuf,
    /// Only a check whose name matches; it may then be a known failure
    #[arg(long, value_name = "REGEX")]
    check: Option<Regex>,
    /// Stop searching after this long, and write the smallest case so far
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    time_limit: u32,
    /// For an avatar: the model that the engine is held to [default: vrm]
    #[arg(long, requires = "engine")]
    model: Option<Model>,
    /// For an avatar: only this one of the motions of `check`
    #[arg(long, value_name = "NAME", requires = "engine")]
    motion: Option<String>,
    /// For an avatar: only this chain
    #[arg(long, value_name = "NAME", requires = "engine")]
    chain: Option<String>,
    #[command(flatten)]
    select: SelectFlags,
    #[command(flatten)]
    faults: FaultFlags,
    #[command(flatten)]
    backend: BackendFlags,
    #[command(flatten)]
    out: OutFlags,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let out = &args.out.out;
    let (folder, file) = match out.parent().filter(|_| files::extension(out) == "lua") {
        Some(folder) => (folder, out.clone()),
        None => (out.as_path(), out.join("shrunk.lua")),
    };
    files::note_input(&args.path);
    guard::allow_replacing(&file, "`springlab shrink`", |start| {
        start.starts_with("-- Cut down by `springlab shrink`")
    })?;
    let mut lab = Arc::new(args.backend.lab(folder)?);
    let is_avatar =
        args.path == Path::new(named::AVATAR) || ["vrm", "glb", "gltf"].contains(&&*files::extension(&args.path));
    let (outcome, check) = if is_avatar { first_departure(&args, &lab)? } else { first_failure(&args, &lab)? };
    say(plain(&format!("shrinking {}: {}: {}", outcome.name, check.verdict.name, check.verdict.detail)));
    if args.backend.backend == Backend::Lockstep && !check.comparison {
        // A check reads the CPU's trajectory, so its trials need no other.
        lab = Arc::new(
            BackendFlags { backend: Backend::Scalar, shader: None, require_gpu: false, ..args.backend.clone() }
                .lab(folder)?,
        );
    }
    let started = Instant::now();
    let run_script = |text: &str| Script::new("shrunk.lua", text).run_all(&lab);
    let shrunk = shrink(&lab, &run_script, &outcome, &check, started + Duration::from_secs(args.time_limit.into()))?;
    files::write(&file, &shrunk.script)?;
    let replay = [vec!["springlab".into(), "run".into(), path_word(&file)], args.backend.words()].concat();
    summarise(&shrunk, started.elapsed(), &shell_line(&replay));
    Ok(Exit::of(true))
}

/// Puts an avatar through the motions of `check` until the engine leaves the model.
fn first_departure(args: &Args, lab: &Lab) -> Result<(outcome::Outcome, Check)> {
    let (name, model, select) = (args.path.display().to_string(), args.model.unwrap_or_default(), &args.select);
    let no_engine =
        || Error::input(&name, "an avatar is shrunk to where an engine leaves the model, so give `--engine`");
    let engine = lab.engine.as_deref().ok_or_else(no_engine)?;
    let selects = args.check.is_some() || select.filter.is_some() || !select.tag.is_empty() || !select.set.is_empty();
    if selects || !args.faults.fault.is_empty() {
        return Err(Error::input(
            &name,
            "--check, --filter, --tag, --set and --fault are for scripts, not for an avatar",
        ));
    }
    let options = LoadOptions { default_drag: model.traits().default_drag, ..LoadOptions::default() };
    let rig = named::with_source(&named::document(&name, Path::new(""))?.into(), &options)?;
    let case = EngineCase { engine, model, motion: args.motion.as_deref(), chain: args.chain.as_deref() };
    let alike = || Error::input(&name, format!("nothing to shrink: the engine moves it as model {model} does"));
    let outcome = departure_of(&rig, case, lab)?.ok_or_else(alike)?;
    let check = outcome.checks[0].clone();
    Ok((outcome, check))
}

/// Runs scenarios until one has a failure that can be shrunk.
fn first_failure(args: &Args, lab: &Arc<Lab>) -> Result<(outcome::Outcome, Check)> {
    if args.model.is_some() || args.motion.is_some() || args.chain.is_some() {
        return Err(Error::input(
            args.path.display(),
            "--model, --motion and --chain are for an avatar, not for scripts",
        ));
    }
    let agenda = Agenda::collect(lab, &args.select.selection(std::slice::from_ref(&args.path), args.faults.faults()))?;
    let wanted = |check: &&Check| match &args.check {
        Some(name) => {
            name.is_match(&check.verdict.name) && matches!(check.verdict.status, Status::Fail | Status::KnownFailure)
        }
        None => check.verdict.status.fails(),
    };
    let mut obstacle = None;
    for job in &agenda.jobs {
        let outcome = job.run(lab).value;
        let mut failed: Vec<&Check> = outcome.checks.iter().filter(wanted).collect();
        // A failure that nobody expects comes before a known one.
        failed.sort_by_key(|check| check.known_failure.is_some());
        if let Some(check) = failed.iter().find(|check| can_shrink(&outcome, check)).map(|&check| check.clone()) {
            return Ok((outcome, check));
        }
        let stopped = outcome.error.as_ref().map(|stopped| stopped.at(&outcome.name));
        obstacle = obstacle.or(stopped).or(failed.first().map(|check| {
            let cause = "it cannot be shrunk: that takes a check that fails on a run made by the lab, such as `check.stays` \
                         or `check.agrees`, and not a figure that the script worked out";
            Error::input(format!("{}: {}", outcome.name, check.verdict.name), cause)
        }));
    }
    Err(obstacle.unwrap_or_else(|| Error::input(args.path.display(), "nothing to shrink: no selected check fails")))
}

fn summarise(shrunk: &Shrunk, took: Duration, replay: &str) {
    let ending = if shrunk.complete { "" } else { "; the time limit ended the search" };
    say(format!("  before   {}", shrunk.before));
    say(format!("  after    {}; {} lines", shrunk.after, shrunk.script.lines().count()));
    say(format!("  search   {} trials in {:.1} s{ending}", shrunk.trials, took.as_secs_f64()));
    say(format!("  fails    {}", plain(&shrunk.verdict.detail)));
    if shrunk.has_control {
        say("  passes   with its faults off or, if it has none, on the lab's own solver");
    }
    say(format!("  replay   {replay}"));
}
