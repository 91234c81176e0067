//! `--drive` and `--rotations`: the motion that `simulate` and `check` give an avatar.

use super::values::named;
use crate::base::error::{Error, Result, Warning};
use crate::input::clip;
use crate::input::drives::{jump, sway};
use crate::input::vmc::{Rotations, Stream, VmcOptions};
use crate::sim::devices::Devices;
use crate::sim::plan::{ClipPlay, Plan};
use std::path::Path;

/// `--rotations`.
#[derive(clap::Args, Clone, Debug)]
pub(super) struct RotationFlags {
    /// What VMC rotations mean: `raw` for the avatar's original bones, or `normalised` for changes from the T-pose
    /// [default: what a recording states; raw for a capture; normalised for a recording of format 1]
    #[arg(long, value_name = "MEANING", value_parser = named(&Rotations::NAMED))]
    pub rotations: Option<Rotations>,
}

/// A motion for a plan's first actor.
pub(super) enum Drive {
    Rest,
    Root(fn(f64) -> crate::avatar::rig::Transform),
    Clip(ClipPlay),
    Vmc(std::sync::Arc<Stream>, VmcOptions),
}

impl Drive {
    /// The motion that `--drive` names.
    pub fn named(name: &str, flags: &RotationFlags) -> Result<Self> {
        let drive = match name {
            "rest" => Self::Rest,
            "sway" => Self::Root(sway),
            "jump" => Self::Root(jump),
            file if !file.starts_with(crate::avatar::named::PREFIX)
                && !clip::file_and_animation(Path::new(file)).0.exists() =>
            {
                return Err(Error::input(
                    "--drive",
                    format!("`{file}` is not rest, sway or jump, and there is no such file"),
                ));
            }
            file if Stream::is_file(Path::new(file)) => {
                let stream = Stream::load(Path::new(file), None)?;
                let rotations = flags.rotations.unwrap_or(stream.origin.rotations());
                let options =
                    VmcOptions { rotations, rotations_assumed: flags.rotations.is_none(), ..VmcOptions::default() };
                return Ok(Self::Vmc(stream.into(), options));
            }
            file => Self::Clip(ClipPlay::new(clip::named(file, Path::new(""))?)),
        };
        match flags.rotations {
            Some(_) => {
                Err(Error::input("--rotations", "it is for a VMC recording or capture, given as `--drive FILE`"))
            }
            None => Ok(drive),
        }
    }

    /// How long it takes to see all of it once. A short clip is looped, so that the springs fall into step.
    pub fn seconds(&self) -> f64 {
        match self {
            Self::Rest | Self::Root(_) => 4.0,
            Self::Clip(play) => play.clip.duration.max(4.0),
            Self::Vmc(stream, _) => stream.end(),
        }
    }

    /// Gives it to `plan`, and says what that skipped or assumed.
    pub fn apply(self, plan: &mut Plan) -> Result<Vec<Warning>> {
        let times = plan.clock.times();
        match self {
            Self::Rest => {}
            Self::Root(root) => plan.actors[0].root = times.into_iter().map(root).collect(),
            Self::Clip(play) => plan.actors[0].clip = Some(play),
            Self::Vmc(stream, options) => {
                return Ok(Devices { vmc: Some((stream, options)), ..Devices::default() }
                    .drive(plan, 0, &times)?
                    .warnings);
            }
        }
        Ok(Vec::new())
    }
}
