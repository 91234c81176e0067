//! `springlab fix`.

use super::Exit;
use super::flags::{BackendFlags, OpenFlags};
use super::mixups::hint;
use crate::base::console::say;
use crate::base::error::{Error, Result};
use crate::base::text::plain;
use crate::base::{files, guard};
use crate::results::report::Report;
use crate::suite::FixRequest;
use std::path::{Path, PathBuf};
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  springlab fix builtin:mannequin --out fixed.vrm
  springlab fix avatar.vrm --clip run.vrma --clip dance.vrma --also jump.vrma --out fixed.vrm";

/// Make an avatar's hair and clothes clip less: fit colliders to its body, and search its springs' settings
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A .vrm or .glb avatar that has a mesh, or builtin:mannequin
    avatar: String,
    /// Where to write the fixed avatar, as .vrm or .glb
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// A clip to fit on; may be repeated
    #[arg(long, value_name = "FILE", default_value = "builtin:run")]
    clip: Vec<String>,
    /// A clip that is measured before and after, but not fitted on; may be repeated [default: builtin:walk]
    #[arg(long, value_name = "FILE")]
    also: Vec<String>,
    /// The chains, by the name of their first node, that are body and not cloth [default: the usual names of a bust]
    #[arg(long, value_name = "REGEX")]
    flesh: Option<String>,
    /// About how many settings to try
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    candidates: u32,
    /// Another seed gives another search
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    #[command(flatten)]
    backend: BackendFlags,
    /// The folder for the report
    #[arg(long, value_name = "DIR", default_value = super::report_folder::USUAL)]
    report: PathBuf,
    #[command(flatten)]
    open: OpenFlags,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let clock = Instant::now();
    let [given, wanted] = [Path::new(&args.avatar), &args.out].map(files::extension);
    if !(["vrm", "glb"].contains(&wanted.as_str()) || wanted == "gltf" && given == wanted) {
        return Err(Error::input(args.out.display(), "`--out` names the fixed avatar, which ends in .vrm or .glb"));
    }
    // The search takes a while, so a file that could not be written is refused before it.
    guard::protect(Path::new(&args.avatar));
    guard::allow_write(&args.out)?;
    files::can_write_in(args.out.parent().unwrap_or(Path::new("")))?;

    let lab = args.backend.lab(&args.report)?;
    let request = FixRequest {
        avatar: &args.avatar,
        clips: &args.clip,
        also: &args.also,
        flesh: args.flesh.as_deref(),
        candidates: args.candidates as usize,
        seed: args.seed.into(),
    };
    let (file, mut outcome) = request.carry_out(&lab).map_err(hint(&args.avatar))?;
    files::write(&args.out, file)?;
    outcome.log.iter().for_each(|line| say(plain(line)));
    say(format!("wrote {}", plain(&args.out.to_string_lossy())));
    (outcome.replay, outcome.seconds) = (super::typed_command(), clock.elapsed().as_secs_f64());

    let mut report = Report::new(format!("fix {}", args.avatar), lab.runner.adapter(), vec![outcome]);
    (report.provenance, report.seconds) = (Some(lab.provenance_so_far()), clock.elapsed().as_secs_f64());
    report.publish(&args.report).map(Exit).inspect(|_| args.open.show(&args.report))
}
