//! `springlab check`.

use super::Exit;
use super::check_face::{self, FaceFlags};
use super::check_trajectory::{self, TrajectoryFlags};
use super::drive::{Drive, RotationFlags};
use super::flags::{BackendFlags, FaultFlags, OpenFlags, OutFlags};
use super::mixups::hint;
use crate::avatar::named;
use crate::avatar::rig::Rig;
use crate::avatar::vrm::{self, LoadOptions};
use crate::base::error::{Error, Result, Warning};
use crate::base::provenance::Provenance;
use crate::base::shell::path_word;
use crate::input::vmc::Stream;
use crate::results::outcome;
use crate::results::report::Report;
use crate::sim::lab::Lab;
use crate::sim::plan::{Actor, Clock, MAX_FRAMES, Model, Plan, Settings};
use crate::suite::examine;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  springlab check builtin:mannequin
  springlab check avatar.vrm --model three-vrm --clip dance.vrma
  springlab check avatar.vrm --drive dance.vmcrec --rotations raw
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
    /// One more motion to check the avatar in: a clip, or a VMC recording or packet capture
    #[arg(long, visible_alias = "clip", value_name = "FILE")]
    drive: Option<String>,
    #[command(flatten)]
    rotations: RotationFlags,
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
    check(&args).inspect(|_| args.open.show(&args.out.out))
}

fn check(args: &Args) -> Result<Exit> {
    let drive = Drive::named(args.drive.as_deref().unwrap_or("rest"), &args.rotations)?;
    if Stream::is_file(Path::new(&args.file)) {
        return Err(Error::input(&args.file, "this is motion; give it to `springlab check AVATAR` as `--drive FILE`"));
    }
    if args.trajectory.are_for(Path::new(&args.file))? {
        if args.drive.is_some() {
            return Err(Error::input("--drive", "a trajectory file is judged as it was recorded"));
        }
        if args.face.sets_limits() {
            return Err(Error::input(
                &args.file,
                "a trajectory has no face for `--template` or `--max-tears` to judge",
            ));
        }
        return check_trajectory::run(&args.file, &args.trajectory, &args.faults, &args.out.out);
    }
    if args.trajectory.sets_limits() {
        let cause = "`--max-coordinate`, `--max-link` and `--max-depth` judge a trajectory, and this is an avatar";
        return Err(Error::input(&args.file, cause));
    }
    let clock = Instant::now();
    let gltf = Arc::new(named::document(&args.file, Path::new("")).map_err(hint(&args.file))?);
    let lab = args.backend.lab(&args.out.out)?;
    let rig = named::with_source(
        &gltf,
        &LoadOptions {
            strict: args.strict,
            faults: args.faults.faults(),
            default_drag: args.model.traits().default_drag,
        },
    )?;
    let mut face = check_face::check(&gltf, &args.face, rig.chains.is_empty())?;
    // A bare head is not expected to have springs, and nor is one whose face the user has set limits for.
    let face_decides =
        rig.chains.is_empty() && args.drive.is_none() && (args.face.sets_limits() || !vrm::is_avatar(&gltf));
    let mut outcomes = Vec::new();
    match &mut face {
        Some(face) if face_decides => {
            face.warnings
                .push(Warning::new(&args.file, "it has no spring chains, so only its morph targets are checked"));
        }
        _ => outcomes.push(springs(args, &rig, &lab)?),
    }
    if let Some(name) = args.drive.as_deref().filter(|_| !rig.chains.is_empty()) {
        outcomes.push(driven(args, rig, (name, drive), &lab)?);
    }
    outcomes.extend(face);
    let mut report = Report::new(&args.file, lab.runner.adapter(), outcomes);
    report.provenance = Some(Provenance {
        faults: args.faults.fault.iter().map(ToString::to_string).collect(),
        ..lab.provenance_so_far()
    });
    report.seconds = clock.elapsed().as_secs_f64();
    // A face alone may be measured and not judged.
    if !face_decides {
        report.require_a_verdict();
    }
    report.publish(&args.out.out).map(Exit)
}

fn springs(args: &Args, rig: &Rig, lab: &Lab) -> Result<outcome::Outcome> {
    let (clock, faults) = (Instant::now(), args.faults.faults());
    let mut outcome = outcome::Outcome::new("the standard battery", &args.file);
    let setup = |plan: &mut Plan| (plan.settings, plan.faults) = (Settings::of(args.model), faults.clone());
    if let Err(error) = examine::avatar::examine(rig, &mut outcome, setup, |plan| lab.run(plan, lab.engine.as_deref()))
    {
        outcome.stop(&error);
    }
    let command =
        ["springlab", "check", &path_word(args.file.as_ref()), "--model", args.model.name()].map(String::from);
    outcome.replay = [command.into(), args.faults.words(), args.backend.words()].concat();
    outcome.seconds = clock.elapsed().as_secs_f64();
    Ok(outcome)
}

fn driven(args: &Args, rig: Rig, (name, drive): (&str, Drive), lab: &Lab) -> Result<outcome::Outcome> {
    const FPS: f64 = 60.0;
    let (clock, steps) = (Instant::now(), ((drive.seconds() * FPS).ceil() as u32).clamp(1, MAX_FRAMES));
    // The battery's findings have said what the rig's warnings do.
    let plan = Plan::new(Actor::new(Rig { warnings: Vec::new(), ..rig }), Clock::Steady { fps: FPS, steps });
    let mut plan = Plan { settings: Settings::of(args.model), faults: args.faults.faults(), ..plan };
    let warnings = drive.apply(&mut plan).map_err(|error| error.within(&args.file))?;
    let mut outcome = outcome::Outcome::new(format!("driven by {name}"), &args.file);
    let judged = lab.run(plan, lab.engine.as_deref()).and_then(|mut run| {
        run.warnings.extend(warnings);
        examine::avatar::judge_given_motion(&run, name, &mut outcome)
    });
    if let Err(error) = judged {
        outcome.stop(&error);
    }
    (outcome.replay, outcome.seconds) = (super::typed_command(), clock.elapsed().as_secs_f64());
    Ok(outcome)
}
