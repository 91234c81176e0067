//! `springlab diff`.

use super::flags::{OpenFlags, OutFlags};
use super::mixups::is_json_object;
use super::values::metres;
use super::{Exit, typed_command};
use crate::avatar::named;
use crate::avatar::vrm::LoadOptions;
use crate::base::console::remark;
use crate::base::error::{Error, Result, Warning};
use crate::base::files;
use crate::base::verdict::Status;
use crate::results::diff::{Compared, ComparedAvatar, between_reports, compare, compare_avatars};
use crate::results::report::Report;
use crate::trajectories::{Axes, Trajectory, pair_rows};
use regex::Regex;
use std::path::{Path, PathBuf};
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  springlab diff ours.parquet theirs.csv --tolerance 0.001
  springlab diff ours.csv from-unity.csv --axes-b unity --bones Hair
  springlab diff before.vrm after.vrm
  springlab diff reports/monday reports/tuesday --out reports/changes";

/// Above the rounding of a file with six decimals, anywhere within 50 m of the origin.
const DEFAULT_TOLERANCE_M: f64 = 1e-5;

/// Compare two trajectories, two avatars or two reports
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A trajectory file, an avatar, or the earlier report: its folder or its report.json
    a: PathBuf,
    /// Another of the same kind
    b: PathBuf,
    /// How far apart a bone or a collider may be in the two
    #[arg(long, value_name = "METRES", value_parser = metres, default_value_t = DEFAULT_TOLERANCE_M)]
    tolerance: f64,
    /// Compare only the bones whose label matches in either trajectory
    #[arg(long, value_name = "REGEX")]
    bones: Option<Regex>,
    /// The axes of A: `gltf`, or `unity`
    #[arg(long, value_name = "AXES", default_value = "gltf")]
    axes_a: Axes,
    /// The axes of B
    #[arg(long, value_name = "AXES", default_value = "gltf")]
    axes_b: Axes,
    #[command(flatten)]
    out: OutFlags,
    #[command(flatten)]
    open: OpenFlags,
}

const FOR_TRAJECTORIES: &str = "`--bones`, `--axes-a` and `--axes-b` are for trajectories";

impl Args {
    fn has_flags_for_trajectories(&self) -> bool {
        self.bones.is_some() || self.axes_a != Axes::default() || self.axes_b != Axes::default()
    }
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let clock = Instant::now();
    let title = format!("diff {} {}", args.a.display(), args.b.display());
    let mut report = match (Comparable::of(&args.a)?, Comparable::of(&args.b)?) {
        (Comparable::Trajectory, Comparable::Trajectory) => of_trajectories(&args, title)?,
        (Comparable::Avatar, Comparable::Avatar) => of_avatars(&args, title)?,
        (Comparable::Report, Comparable::Report) => of_reports(&args, title)?,
        (first, second) => {
            let [(kind, one), (_, other)] = if first > second {
                [(first, &args.a), (second, &args.b)]
            } else {
                [(second, &args.b), (first, &args.a)]
            };
            let kind = if kind == Comparable::Report { "a report" } else { "an avatar" };
            let cause =
                format!("this is {kind} and {} is not; give two reports, avatars or trajectories", other.display());
            return Err(Error::input(one.display(), cause));
        }
    };
    report.seconds = clock.elapsed().as_secs_f64();
    let out = out_folder(&args);
    report.publish(&out).map(Exit).inspect(|_| args.open.show(&out))
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Comparable {
    Trajectory,
    Avatar,
    Report,
}

impl Comparable {
    fn of(path: &Path) -> Result<Self> {
        let is_avatar = ["vrm", "glb", "gltf"].contains(&files::extension(path).as_str()) && !path.is_dir();
        Ok(match is_avatar || path.to_string_lossy().starts_with(named::PREFIX) {
            true => Self::Avatar,
            false if path.is_dir() || is_json_object(path)? => Self::Report,
            false => Self::Trajectory,
        })
    }
}

fn of_avatars(args: &Args, title: String) -> Result<Report> {
    if args.has_flags_for_trajectories() {
        return Err(Error::input("diff", FOR_TRAJECTORIES));
    }
    let load = |path: &Path| -> Result<_> {
        let name = path.display().to_string();
        let rig = named::avatar(&name, Path::new(""), &LoadOptions::default())?;
        let warnings = rig.warnings.iter().map(|it| Warning::new(&name, it.to_string())).collect::<Vec<_>>();
        Ok((ComparedAvatar::new(name, rig)?, warnings))
    };
    let ((a, warnings), (b, more)) = (load(&args.a)?, load(&args.b)?);
    let mut outcome = compare_avatars(&a, &b, args.tolerance);
    if outcome.checks.iter().all(|check| check.verdict.status == Status::NotRun) {
        return Err(Error::input(args.a.display(), "neither avatar has a spring or a collider to compare"));
    }
    (outcome.warnings, outcome.replay) = ([warnings, more].concat(), typed_command());
    Ok(Report::new(title, None, vec![outcome]))
}

/// `--out`, unless that holds one of the reports compared, which must not be replaced by their difference.
fn out_folder(args: &Args) -> PathBuf {
    let out = &args.out.out;
    let report = out.join("report.json").canonicalize().ok();
    let is_there =
        |path: &&PathBuf| [path.join("report.json"), (*path).clone()].iter().any(|it| it.canonicalize().ok() == report);
    if report.is_some() && [&args.a, &args.b].iter().any(is_there) { out.join("diff") } else { out.clone() }
}

fn of_trajectories(args: &Args, title: String) -> Result<Report> {
    let (a, b) = rayon::join(|| Trajectory::read(&args.a, args.axes_a), || Trajectory::read(&args.b, args.axes_b));
    let (mut a, mut b) = (a?, b?);
    if let Some(pattern) = &args.bones {
        (a, b) = (selected(&a, &b, pattern), selected(&b, &a, pattern));
        if a.bones.is_empty() && b.bones.is_empty() {
            return Err(Error::input("--bones", format!("`{pattern}` matches no bone of either file")));
        }
    }
    let side = |path: &Path, trajectory| Compared { name: path.display().to_string(), trajectory };
    let mut outcome = compare(side(&args.a, a), side(&args.b, b), args.tolerance);
    outcome.replay = typed_command();
    Ok(Report::new(title, None, vec![outcome]))
}

/// The rows that match under their own label or their peer's.
fn selected(own: &Trajectory, other: &Trajectory, pattern: &Regex) -> Trajectory {
    let peers = pair_rows(&own.bones, &other.bones);
    let peer_matches = |row: usize| peers[row].is_some_and(|peer| pattern.is_match(&other.bones[peer].label));
    let rows = (0..own.bones.len()).filter(|&row| pattern.is_match(&own.bones[row].label) || peer_matches(row));
    own.keep_rows(&rows.collect::<Vec<_>>())
}

fn of_reports(args: &Args, title: String) -> Result<Report> {
    if args.has_flags_for_trajectories() {
        remark(format!("warning: {FOR_TRAJECTORIES}, and are ignored"));
    }
    let earlier = started(Report::read(&args.a)?, &args.a)?;
    // A report.json that was copied without its plots still has every figure.
    let later = started(Report::read_with_files(&args.b).or_else(|_| Report::read(&args.b))?, &args.b)?;
    Ok(between_reports(title, &earlier, later, [&args.a, &args.b].map(|path| path.display().to_string())))
}

/// Refuses the report of a command that did not start, in which nothing can have changed for the worse.
fn started(report: Report, path: &Path) -> Result<Report> {
    match report.error.as_ref().filter(|_| report.scenarios.is_empty()) {
        Some(error) => Err(Error::input(path.display(), format!("its command did not start: {}", error.message))),
        None => Ok(report),
    }
}
