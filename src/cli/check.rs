//! `springlab check`.

use super::Exit;
use super::check_face::{self, FaceFlags};
use super::check_trajectory::{self, TrajectoryFlags};
use super::flags::{BackendFlags, FaultFlags, OpenFlags, OutFlags};
use super::mixups::hint;
use crate::avatar::named;
use crate::avatar::vrm::{self, LoadOptions};
use crate::base::error::Result;
use crate::base::files;
use crate::results::outcome;
use crate::results::report::Report;
use crate::sim::lab::Lab;
use crate::sim::plan::{Model, Plan, Settings};
use crate::suite::examine;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  springlab check builtin:mannequin
  springlab check avatar.vrm --model three-vrm
  springlab check dump.csv --avatar avatar.vrm --axes unity
  springlab check head.glb --template template.glb";

/// With no script: lint an avatar and put it through the standard motions, and measure its morph targets; or check a trajectory file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A .vrm, .glb or .gltf avatar, or builtin:mannequin; or a .csv, .parquet or positions .json, gzipped or not
    file: String,
    #[arg(long, default_value = "vrm", help = format!("The solver model for an avatar: {}", Model::names()))]
    model: Model,
    /// Refuse an avatar that breaks the specification, instead of skipping the broken entries
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    faults: FaultFlags,
    #[command(flatten)]
    backend: BackendFlags,
    #[command(flatten)]
    out: OutFlags,
    #[command(flatten)]
    open: OpenFlags,
    #[command(flatten)]
    trajectory: TrajectoryFlags,
    #[command(flatten)]
    face: FaceFlags,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    files::can_write_in(&args.out.out)?;
    check(&args).inspect(|_| args.open.show(&args.out.out))
}

fn check(args: &Args) -> Result<Exit> {
    if args.trajectory.are_for(Path::new(&args.file))? {
        return check_trajectory::run(&args.file, &args.trajectory, &args.faults, &args.out.out);
    }
    let clock = Instant::now();
    let gltf = Arc::new(named::document(&args.file, Path::new("")).map_err(hint(&args.file))?);
    let lab = args.backend.lab(&args.out.out)?;
    let springless = vrm::from_gltf(&gltf, &LoadOptions::default()).is_ok_and(|rig| rig.chains.is_empty());
    let face = check_face::check(&gltf, &args.face, springless)?;
    let springs = (!springless || face.is_none()).then(|| springs(args, &gltf, &lab)).transpose()?;
    let outcomes = springs.into_iter().chain(face).collect();
    let mut report = Report::new(&args.file, lab.runner.adapter(), outcomes);
    report.seconds = clock.elapsed().as_secs_f64();
    report.publish(&args.out.out).map(Exit)
}

fn springs(args: &Args, gltf: &Arc<vrm::Gltf>, lab: &Lab) -> Result<outcome::Outcome> {
    let (clock, faults) = (Instant::now(), args.faults.faults());
    let rig = named::with_source(
        gltf,
        &LoadOptions { strict: args.strict, faults: faults.clone(), default_drag: args.model.traits().default_drag },
    )?;
    let mut outcome = outcome::Outcome::new("the standard battery", &args.file);
    let setup = |plan: &mut Plan| (plan.settings, plan.faults) = (Settings::of(args.model), faults.clone());
    if let Err(error) = examine::avatar::examine(&rig, &mut outcome, setup, |plan| lab.run(plan, lab.engine.as_deref()))
    {
        outcome.stop(&error);
    }
    super::check_engine::compare(&mut outcome)?;
    let command = ["springlab", "check", &args.file, "--model", args.model.name()].map(String::from);
    outcome.replay = [command.into(), args.faults.words(), args.backend.words()].concat();
    outcome.seconds = clock.elapsed().as_secs_f64();
    Ok(outcome)
}
