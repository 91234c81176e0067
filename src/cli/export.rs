//! `springlab export`.

use super::{Exit, say};
use crate::avatar::named;
use crate::avatar::rig::Version;
use crate::avatar::vrm::{self, LoadOptions};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::input::clip;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  springlab export builtin:mannequin --out mannequin.vrm
  springlab export builtin:run --out run.vrma";

/// Write an avatar's skeleton and springs as .vrm or .glb, or a clip as .vrma
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// An avatar or a clip: a file, builtin:mannequin, or builtin:idle, walk, run, jump or turn
    source: String,
    /// The file to write. An avatar's own meshes and textures are left out
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The avatar format [default: 1.0 for .vrm, bare for .glb]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// VRM 1.0
    #[value(name = "1.0")]
    Vrm1,
    /// VRM 0.x, if the rig can be expressed in it
    #[value(name = "0.x")]
    Vrm0,
    /// VRMC_springBone with no humanoid
    Bare,
}

pub(super) fn run(Args { source, out, format }: Args) -> Result<Exit> {
    let (here, refuse) = (Path::new(""), |cause: &str| Err(Error::input(out.display(), cause)));
    let version = match (files::extension(&out).as_str(), format) {
        ("vrma", None) => None,
        ("vrma", Some(_)) => return refuse("`--format` is for avatars, and a .vrma file is a clip"),
        ("vrm", None) | ("vrm" | "glb", Some(Format::Vrm1)) => Some(Version::Vrm1),
        ("glb", None) | ("vrm" | "glb", Some(Format::Bare)) => Some(Version::Bare),
        ("vrm" | "glb", Some(Format::Vrm0)) => Some(Version::Vrm0),
        _ => return refuse("an avatar is written as .vrm or .glb, and a clip as .vrma"),
    };
    let (gltf, warnings) = match version {
        None => clip::named(&source, here).map(|read| (clip::export(&read), read.warnings))?,
        Some(Version::Vrm1) if source == named::AVATAR => (named::document(&source, here)?, Vec::new()),
        Some(version) => {
            let rig = named::avatar(&source, here, &LoadOptions::default())?;
            (vrm::export(&rig, version).map_err(|error| error.within(&source))?, rig.warnings)
        }
    };
    warnings.iter().for_each(crate::cli::warn);
    files::write(&out, gltf.to_glb()?)?;
    say(format!("wrote {}", out.display()));
    Ok(Exit::of(true))
}
