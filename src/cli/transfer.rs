//! `springlab transfer`.

use super::Exit;
use super::check_face::{HeadFlags, examine};
use super::flags::{FaultFlags, OpenFlags};
use crate::base::console::remark;
use crate::base::error::{Error, Result, Warning};
use crate::base::files;
use crate::face::exam::Exam;
use crate::face::mesh::Face;
use crate::face::transfer::{FaceFile, Picking, Rule, TransferOptions, transfer, wants_landmarks};
use crate::report::landmark_picker;
use crate::results::outcome::{Outcome, ScenarioStatus};
use crate::results::report::Report;
use regex::Regex;
use std::path::PathBuf;
use std::time::Instant;

/// Make a template's morph targets on another head, and check them for tears
#[derive(clap::Args)]
#[command(after_help = "Example:\n  springlab transfer --template builtin:face --target builtin:head --out head.glb")]
pub(super) struct Args {
    /// The face that has the shapes: a .glb, .gltf or .vrm file, or builtin:face
    #[arg(long, value_name = "FILE")]
    template: PathBuf,
    /// The head that gets them, or builtin:head
    #[arg(long, value_name = "FILE")]
    target: PathBuf,
    /// Where to write the target with its new shapes, as .glb or .vrm
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Only the shapes whose names match
    #[arg(long, value_name = "REGEX")]
    shapes: Option<Regex>,
    /// How a vertex finds its place on the template: nearest, oriented or weighted
    #[arg(long, default_value = "weighted")]
    rule: Rule,
    /// Multiplies every delta, from 0.1 to 5
    #[arg(long, default_value_t = 1.0, value_name = "FACTOR")]
    amplitude: f64,
    #[command(flatten)]
    head: HeadFlags,
    #[command(flatten)]
    faults: FaultFlags,
    /// The folder for the report
    #[arg(long, value_name = "DIR", default_value = super::report_folder::USUAL)]
    report: PathBuf,
    #[command(flatten)]
    open: OpenFlags,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let clock = Instant::now();
    let progress = |step: &str| remark(format!("{:6.2} s  {step}", clock.elapsed().as_secs_f64()));
    FaceFile::can_write(&args.out)?;
    let (landmarks, faults) = (args.head.landmarks()?, args.faults.faults());
    let options =
        TransferOptions { rule: args.rule, amplitude: args.amplitude, shapes: args.shapes, landmarks, faults };
    let template = FaceFile::open(&args.template, None)?.face;
    let target = FaceFile::open(&args.target, args.head.mesh.as_ref())?;
    let title = format!("transfer {}", args.target.display());
    let picker = || Picking::new(&template, &target.face)?.as_ref().map(landmark_picker).transpose();
    let made = match transfer(&template, &target.face, &options, &progress) {
        Err(error) if wants_landmarks(&error) => {
            let Some(picker) = picker()? else { return Err(error) };
            let mut outcome = Outcome::new("landmarks", args.target.display().to_string());
            outcome.files.push(picker);
            outcome.stop(&error);
            let mut report = Report::new(title, None, vec![outcome]);
            report.write(&args.report)?;
            args.open.show(&args.report);
            let page = args.report.join(&report.scenarios[0].files[0].path);
            return Err(Error::input(
                error,
                format!("pick them in {}, and pass its file as --landmarks", page.display()),
            ));
        }
        made => made?,
    };
    files::write(&args.out, target.to_glb(&made.morphs)?)?;
    progress(&format!("wrote {}; checking its shapes", args.out.display()));

    let names = made.morphs.iter().map(|morph| morph.name.as_str());
    let replaced: Vec<_> = names.filter(|name| target.face.morphs.iter().any(|had| had.name == *name)).collect();
    let replaced = (!replaced.is_empty()).then(|| format!("its own shapes were replaced: {}", replaced.join(", ")));
    let exam = Exam::new(Face { morphs: made.morphs, ..target.face.clone() }, None);
    let mut outcome = examine(&exam.against(&template, &made.overlay, args.amplitude)?, &args.out, None)?;
    outcome.warnings.extend(replaced.map(|text| Warning::new(args.target.display(), text)));
    if outcome.status() != ScenarioStatus::Pass || !made.overlay.warnings.is_empty() {
        outcome.files.extend(picker()?);
    }
    outcome.warnings.extend(made.overlay.warnings);
    let mut report = Report::new(title, None, vec![outcome]);
    report.seconds = clock.elapsed().as_secs_f64();
    report.publish(&args.report).map(Exit).inspect(|_| args.open.show(&args.report))
}
