//! The part of `springlab check` that judges morph targets, which `springlab transfer` ends with too.

use crate::avatar::vrm::Gltf;
use crate::base::console::remark;
use crate::base::error::{Error, Result, Warning};
use crate::base::table::{self, Column};
use crate::base::verdict::{Status, Verdict};
use crate::face::exam::{Allowance, Amplitude, CLOSED_M, Defect, Exam};
use crate::face::transfer::{self, FaceFile, Landmark};
use crate::results::outcome::{Check, Finding, Listing, Outcome, Severity};
use regex::Regex;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const SCENARIO: &str = "morph targets";

/// How a head is found and laid on a template.
#[derive(clap::Args, Clone, Debug)]
pub(super) struct HeadFlags {
    /// The meshes that make up the head [default: a VRM's head and neck, or everything]
    #[arg(long, value_name = "REGEX")]
    pub mesh: Option<Regex>,
    /// A CSV file of vertex numbers that correspond, in the columns `template` and `target`
    #[arg(long, value_name = "FILE")]
    landmarks: Option<PathBuf>,
}

impl HeadFlags {
    /// The pairs in the landmark file.
    pub fn landmarks(&self) -> Result<Vec<Landmark>> {
        let Some(path) = &self.landmarks else { return Ok(Vec::new()) };
        let column = || Column::Count(Vec::new());
        let like = table::Table::default().with("template", column()).with("target", column());
        let table = table::Table::read_csv(path, &like)?;
        if table.rows() == 0 {
            return Err(Error::input(path.display(), "it has no landmarks"));
        }
        let pairs = table.counts("template")?.into_iter().zip(table.counts("target")?);
        Ok(pairs.map(|(from, to)| [from as usize, to as usize]).collect())
    }
}

/// What `check` judges morph targets by.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Morph targets")]
pub(super) struct FaceFlags {
    /// Judge the shapes against this face's shapes of the same names
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
    /// Fail a shape with more torn edges than this
    #[arg(long, value_name = "N")]
    max_tears: Option<usize>,
    #[command(flatten)]
    head: HeadFlags,
}

impl FaceFlags {
    /// Whether there is anything to judge the shapes by.
    pub fn sets_limits(&self) -> bool {
        self.template.is_some() || self.max_tears.is_some()
    }
}

/// The checks on a document's morph targets; `None` if it has none and none were asked for. Meshes that cannot be read
/// are an error only if they were asked for, or are `all_there_is`.
pub(super) fn check(gltf: &Gltf, flags: &FaceFlags, all_there_is: bool) -> Result<Option<Outcome>> {
    if flags.template.is_none() && flags.head.landmarks.is_some() {
        remark("warning: `--landmarks` is ignored without `--template`");
    }
    let asked = flags.sets_limits() || flags.head.mesh.is_some();
    if !FaceFile::has_shapes(gltf) {
        return if asked { Err(Error::input(&gltf.name, "it has no morph targets to check")) } else { Ok(None) };
    }
    let face = match FaceFile::new(gltf.clone(), flags.head.mesh.as_ref()) {
        Err(error) if !asked && !all_there_is => {
            let checks =
                vec![Check::new(Verdict::new(Defect::Tears.kind(), Status::NotRun, error.to_string()), None, None)];
            return Ok(Some(Outcome { checks, ..Outcome::new(SCENARIO, &gltf.name) }));
        }
        file => file?.face,
    };
    let mut exam = Exam::new(face, None);
    let mut missing = Vec::new();
    if let Some(path) = &flags.template {
        let template = FaceFile::open(path, None)?.face;
        let overlay = transfer::overlay(&template, &exam.face, &flags.head.landmarks()?)?;
        missing = exam.unmatched(&template);
        exam = exam.against(&template, &overlay, 1.0)?;
        missing.extend(overlay.warnings);
    }
    let mut outcome = examine(&exam, Path::new(&gltf.name), flags.max_tears)?;
    outcome.warnings.extend(missing);
    Ok(Some(outcome))
}

/// Every check on every shape. With nothing to judge one by, its figure is a finding: real avatars author large jumps.
pub(super) fn examine(exam: &Exam, file: &Path, max_tears: Option<usize>) -> Result<Outcome> {
    let mut outcome = Outcome::new(SCENARIO, file.display().to_string());
    for defect in Defect::ALL {
        let max = max_tears.filter(|_| defect == Defect::Tears);
        let verdict = exam.defect(defect, None, Allowance { max, max_worst: None })?;
        record(&mut outcome, verdict, defect.noun(), exam.has_template() || max.is_some());
    }
    record(&mut outcome, exam.amplitude(None, Amplitude::default())?, "still shapes", exam.has_template());
    if exam.has_template() {
        record(&mut outcome, exam.closes(None, CLOSED_M)?, "gaps", true);
    }
    outcome.tables.push(table(exam));
    if exam.unit() != 1.0 {
        let text = format!(
            "going by its size, one of its units is measured as {}",
            crate::base::verdict::amount(exam.unit(), "m")
        );
        outcome.warnings.push(Warning::new(&exam.face.name, text));
    }
    Ok(outcome)
}

fn record(outcome: &mut Outcome, mut verdict: Verdict, trouble: &str, judged: bool) {
    if verdict.status == Status::NotExercised
        && (!judged || [Defect::Cracks.kind(), "closes"].contains(&verdict.kind.as_str()))
    {
        verdict = Verdict::new(&verdict.kind, Status::NotRun, verdict.detail);
    } else if !judged {
        let found = verdict.detail.rsplit_once("; ").map_or("", |(found, _)| found).to_owned();
        if verdict.status == Status::Fail {
            outcome.findings.push(Finding {
                severity: Severity::Note,
                trouble: trouble.into(),
                detail: format!("{found} ({})", verdict.extent.take().unwrap_or_default()),
                plot: verdict.plot.take().map(Into::into),
                ..Finding::default()
            });
        }
        let detail = format!("measured, but not judged without --template: {found}");
        verdict = Verdict { status: Status::NotRun, limit: None, detail, ..verdict };
    }
    outcome.checks.push(Check::new(verdict, None, None));
}

fn table(exam: &Exam) -> Listing {
    let millimetres = |metres: f64| json!((metres * 1e5).round() / 100.0);
    let row = |morph: &crate::face::mesh::Morph| {
        let it = exam.measure(morph);
        let mut row: Vec<Value> = vec![exam.face.label(morph).into(), millimetres(it.largest), it.tears.into()];
        row.extend([millimetres(it.worst), it.frozen.into(), it.flipped.into(), it.cracks.into()]);
        row.extend(exam.measure_template(morph).into_iter().flat_map(|own| [own.tears.into(), millimetres(own.worst)]));
        row
    };
    let columns = ["shape", "largest (mm)", "tears", "worst (mm)", "frozen", "flipped", "cracks"].into_iter();
    let own = ["template's tears", "template's worst (mm)"].into_iter().filter(|_| exam.has_template());
    let rows = exam.face.morphs.iter().map(row).collect();
    Listing::new("Shapes", columns.chain(own).map(Into::into).collect(), rows)
}
