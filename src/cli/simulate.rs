//! `springlab simulate`.

use super::drive::{Drive, RotationFlags};
use super::flags::{BackendFlags, FaultFlags};
use super::{Exit, say};
use crate::avatar::named;
use crate::avatar::vrm::LoadOptions;
use crate::base::error::Result;
use crate::base::verdict::Status;
use crate::report::{Animation, Medium};
use crate::sim::plan::{Actor, Clock, Departure, MAX_FRAMES, Model, Plan, Remedy, Settings};
use crate::sim::run::Run;
use crate::trajectories::Trajectory;
use regex::Regex;
use std::path::{Path, PathBuf};

/// Run one avatar with no script, and write its trajectory
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  springlab simulate builtin:mannequin --drive sway --frames 120 --dump-bones bones.csv"
)]
pub(super) struct Args {
    /// A .vrm, .glb or .gltf file, or builtin:mannequin
    avatar: String,
    #[arg(long, default_value = "vrm", help = format!("The solver model: {}", Model::names()))]
    model: Model,
    /// Switch one departure from the specification on or, with =false, off; may be repeated
    #[arg(long, value_name = "NAME[=false]", value_parser = departure)]
    departure: Vec<(Departure, bool)>,
    /// Switch on a fix to the step: fixed-step, link-collision, swept-collision or teleport-reset; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    remedy: Vec<Remedy>,
    /// The motion: rest, sway, jump, a clip (.vrma, .bvh, .glb, .fbx, builtin:walk) or a VMC recording or packet capture
    #[arg(long, default_value = "rest", value_name = "NAME|FILE")]
    drive: String,
    #[command(flatten)]
    rotations: RotationFlags,
    /// How many steps to take; frames 0 to N are recorded
    #[arg(long, default_value_t = 120, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_FRAMES)))]
    frames: u32,
    /// Steps a second
    #[arg(long, default_value_t = 60.0, value_parser = super::values::positive)]
    fps: f64,
    /// Write the trajectory, as .csv, .csv.gz or .parquet
    #[arg(long, value_name = "FILE")]
    dump_bones: Option<PathBuf>,
    /// Write only the bones that match
    #[arg(long, value_name = "REGEX", requires = "dump_bones")]
    dump_bones_filter: Option<Regex>,
    /// Write the run as a .gif, or as an animated .glb for Blender
    #[arg(long, value_name = "FILE")]
    animate: Option<PathBuf>,
    /// Add a `human:` row for each humanoid bone
    #[arg(long)]
    humanoid: bool,
    /// Leave a VRM 0.x avatar facing -Z, instead of turning it to +Z
    #[arg(long)]
    keep_facing: bool,
    #[command(flatten)]
    backend: BackendFlags,
    #[command(flatten)]
    faults: FaultFlags,
    /// Accepted, as by every command that runs a solver; this one writes no report
    #[arg(long, value_name = "DIR", hide = true)]
    out: Option<PathBuf>,
}

fn departure(text: &str) -> std::result::Result<(Departure, bool), String> {
    let (name, on) = text.split_once('=').unwrap_or((text, "true"));
    Ok((name.parse()?, on.parse().map_err(|_| format!("`{on}` is neither true nor false"))?))
}

pub(super) fn run(args: Args) -> Result<Exit> {
    args.dump_bones.as_deref().map(Trajectory::can_write).transpose()?;
    let medium = args.animate.as_deref().map(Medium::of).transpose()?;
    let plan = plan(&args)?;
    let lab = args.backend.lab(Path::new(""))?;
    let run = lab.run(plan, lab.engine.as_deref()).map_err(|error| error.within(&args.avatar))?;
    run.warnings.iter().for_each(crate::cli::warn);
    if let Some(path) = &args.dump_bones {
        let bones = args.dump_bones_filter.as_ref().map(Regex::to_string);
        let rows = crate::checks::Selection { bones, ..Default::default() }.rows(&run.trajectory.bones);
        run.trajectory.keep_rows(&rows.map_err(|error| error.within(&args.avatar))?).write(path)?;
    }
    if let Some((path, medium)) = args.animate.as_ref().zip(medium) {
        crate::base::files::write(path, Animation::default().render(&(&run).into(), medium)?)?;
    }
    Ok(Exit::of(summarise(&run)))
}

fn plan(args: &Args) -> Result<Plan> {
    let faults = args.faults.faults();
    let (departures, remedies) = (args.departure.iter().copied().collect(), args.remedy.iter().copied().collect());
    let settings = Settings { departures, remedies, ..Settings::of(args.model) };
    let rig = named::avatar(
        &args.avatar,
        Path::new(""),
        &LoadOptions { faults: faults.clone(), default_drag: settings.default_drag, strict: false },
    )?;
    let clock = Clock::Steady { fps: args.fps, steps: args.frames };
    let actor = Actor { keep_facing: args.keep_facing, ..Actor::new(rig) };
    let mut plan = Plan { settings, faults, humanoid: args.humanoid, ..Plan::new(actor, clock) };
    let warnings = Drive::named(&args.drive, &args.rotations)?.apply(&mut plan);
    warnings.map_err(|error| error.within(&args.avatar))?.iter().for_each(crate::cli::warn);
    Ok(plan)
}

/// Prints what was run, and returns whether the backends agreed and the run stayed finite.
fn summarise(run: &Run) -> bool {
    let Trajectory { bones, frames, world, .. } = &*run.trajectory;
    let (model, last) = (run.plan.settings.model, frames.last().copied().unwrap_or(0));
    say(format!(
        "{} bones, frames 0 to {last}, model {model}, on {}",
        bones.len(),
        crate::results::outcome::RunRecord::from(run).backends.join(", ")
    ));
    say(format!("digest {}", run.digest));
    for verdict in run.comparisons.iter().filter(|verdict| verdict.status != Status::Pass) {
        let status = if verdict.status.fails() { "FAIL" } else { "NOT RUN" };
        say(format!("{status} {}: {}", verdict.name, verdict.detail));
    }
    let broken =
        world.iter().position(|position| !position.is_finite()).map(|sample| &bones[sample % bones.len()].label);
    let finite = broken.is_none() && last == run.plan.clock.steps();
    if !finite {
        say(format!(
            "FAIL {} is not finite on frame {last}, which ended the run",
            broken.map_or("a bone", |label| label)
        ));
    }
    finite && !run.comparisons.iter().any(|verdict| verdict.status.fails())
}
