//! Checks on a face's shapes: tears, frozen vertices, flipped triangles, cracks, amplitude and closing.

mod closes;
mod drawing;
mod reference;

pub use closes::CLOSED_M;

use crate::base::error::{Error, Result, Warning};
use crate::base::verdict::{Bounds, Status, Verdict, amount};
use crate::face::mesh::{Face, Measures, Morph, ShapeMeter, Site, TEAR_M};
use crate::face::transfer::{Overlay, select};
use reference::TemplateExam;
use regex::Regex;

/// Something that a shape can do wrong at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defect {
    /// Edges whose ends part.
    Tears,
    /// Vertices that stand still among moving ones.
    Frozen,
    /// Triangles that turn over.
    Flipped,
    /// Seams that open.
    Cracks,
}

impl Defect {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Tears, Self::Frozen, Self::Flipped, Self::Cracks];

    /// The name of its check.
    pub fn kind(self) -> &'static str {
        ["tears", "frozen", "flipped", "cracks"][self as usize]
    }

    /// What is counted.
    pub fn noun(self) -> &'static str {
        ["torn edges", "frozen vertices", "flipped triangles", "cracks at seams"][self as usize]
    }

    /// The figure above which a site has it.
    fn threshold(self) -> f64 {
        [TEAR_M, ShapeMeter::FROZEN_M, ShapeMeter::FLIPPED_DEGREES, ShapeMeter::CRACK_M][self as usize]
    }

    fn sites(self, gauge: &ShapeMeter, morph: &Morph) -> Vec<Site> {
        [ShapeMeter::jumps, ShapeMeter::stragglers, ShapeMeter::turns, ShapeMeter::gaps][self as usize](gauge, morph)
    }
}

/// What a check on a defect allows each shape. With nothing given, that is the template's own, or none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Allowance {
    /// How many there may be, wherever they lie.
    pub max: Option<usize>,
    /// For tears, the largest difference along any edge, in metres.
    pub max_worst: Option<f64>,
}

/// How far each shape must move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Amplitude {
    /// With no template, the least that its largest delta may be, in metres.
    pub min: f64,
    /// With a template, the bounds on its largest delta over the template's.
    pub ratio: Bounds,
}

impl Default for Amplitude {
    fn default() -> Self {
        Self { min: 1e-4, ratio: Bounds { min: Some(0.7), max: Some(1.4) } }
    }
}

/// A face's shapes, ready to be judged, alone or against a template's.
pub struct Exam {
    /// The face, with the shapes that are judged.
    pub face: Face,
    gauge: ShapeMeter,
    template: Option<TemplateExam>,
}

/// One shape's defects of one kind.
struct Tally<'a> {
    morph: &'a Morph,
    /// Those that the template does not account for.
    stray: Vec<Site>,
    own: Vec<Site>,
    /// The largest figure at any site.
    worst: f64,
}

impl Tally<'_> {
    fn count(&self) -> usize {
        self.stray.len() + self.own.len()
    }
}

impl Exam {
    /// Judges `face` alone. One of its units is `unit` metres, or else what its size suggests.
    pub fn new(face: Face, unit: Option<f64>) -> Self {
        Self { gauge: ShapeMeter::new(&face.mesh, unit.unwrap_or_else(|| face.likely_unit())), face, template: None }
    }

    /// Names the shapes that only one of it and `template` has, which [`Self::against`] leaves out.
    pub fn unmatched(&self, template: &Face) -> Vec<Warning> {
        let alone = |[one, other]: [&Face; 2]| {
            let alone = one.morphs.iter().filter(|morph| other.morph(&morph.name).is_none());
            let names = alone.map(|it| one.label(it)).collect::<Vec<_>>().join(", ");
            (!names.is_empty()).then(|| Warning::new(&one.name, format!("not judged, as only it has them: {names}")))
        };
        [[template, &self.face], [&self.face, template]].into_iter().filter_map(alone).collect()
    }

    /// Judges the shapes that `template` has too, against its own times `amplitude`.
    pub fn against(mut self, template: &Face, overlay: &Overlay, amplitude: f64) -> Result<Self> {
        self.face.morphs.retain(|morph| template.morph(&morph.name).is_some());
        if self.face.morphs.is_empty() {
            return Err(Error::input(&self.face.name, format!("it has none of the shapes of {}", template.name)));
        }
        self.template = Some(TemplateExam::new(template, overlay, amplitude, &mut self.gauge));
        Ok(self)
    }

    /// Whether there is a template to judge by.
    pub fn has_template(&self) -> bool {
        self.template.is_some()
    }

    /// Metres in one of the face's units, as it is measured.
    pub fn unit(&self) -> f64 {
        self.gauge.unit
    }

    /// One shape's figures.
    pub fn measure(&self, morph: &Morph) -> Measures {
        self.gauge.measure(morph)
    }

    /// The figures of the template's shape of the same name.
    pub fn measure_template(&self, morph: &Morph) -> Option<Measures> {
        self.template.as_ref()?.measure(&morph.name)
    }

    fn tally<'a>(&self, defect: Defect, morph: &'a Morph) -> Tally<'a> {
        let mut sites = defect.sites(&self.gauge, morph);
        let worst = sites.iter().map(|site| site.value).fold(0.0, f64::max);
        sites.retain(|site| site.value > defect.threshold());
        let (own, stray) = match &self.template {
            Some(template) if !sites.is_empty() => template.account_for(defect, sites, &self.gauge, morph),
            _ => (Vec::new(), sites),
        };
        Tally { morph, stray, own, worst }
    }

    /// Judges the shapes that match by the one that goes furthest past its allowance.
    pub fn defect(&self, defect: Defect, shapes: Option<&Regex>, allowance: Allowance) -> Result<Verdict> {
        let tallies: Vec<_> = select(&self.face, shapes)?.into_iter().map(|morph| self.tally(defect, morph)).collect();
        let limit = |tally: &Tally| allowance.max.unwrap_or(tally.own.len());
        let too_wide = |tally: &Tally| allowance.max_worst.is_some_and(|most| tally.worst > most);
        let fails = |tally: &Tally| tally.count() > limit(tally) || too_wide(tally);
        let rank =
            |tally: &Tally| (fails(tally), tally.count().saturating_sub(limit(tally)), tally.count(), tally.worst);
        let Some(tally) = tallies.iter().reduce(|worst, next| if rank(next) > rank(worst) { next } else { worst })
        else {
            return Ok(Verdict::new(defect.kind(), Status::NotExercised, "the face has no shapes"));
        };
        let bounds = Bounds::at_most(limit(tally) as f64);
        let mut verdict = bounds.verdict(tally.count() as f64, "", &self.describe(defect, tally));
        if defect == Defect::Tears {
            verdict = verdict.with_figure("worst_m", tally.worst);
        }
        if let Some(most) = allowance.max_worst.filter(|_| verdict.status == Status::Pass && too_wide(tally)) {
            verdict = Bounds::at_most(most).verdict(tally.worst, "m", &self.describe(defect, tally));
        }
        let failed = tallies.iter().filter(|tally| fails(tally)).count();
        let shown = failed > 0 || defect == Defect::Tears;
        let verdict = Verdict {
            name: defect.kind().into(),
            kind: defect.kind().into(),
            extent: (failed > 0).then(|| format!("{failed} of {} shapes", tallies.len())),
            plot: shown.then(|| {
                drawing::draw(
                    &self.gauge,
                    tally.morph,
                    self.face.label(tally.morph),
                    defect.noun(),
                    &tally.stray,
                    &tally.own,
                )
            }),
            ..verdict
        };
        let moves = tallies.iter().any(|tally| self.gauge.motions(tally.morph).iter().any(|&by| by > 0.0));
        let verdict = verdict.exercised_if(moves, || "no shape moves anything".into());
        Ok(verdict.exercised_if(defect != Defect::Cracks || self.gauge.has_seams(), || "the mesh has no seams".into()))
    }

    fn describe(&self, defect: Defect, tally: &Tally) -> String {
        let mut text = format!("{} has {} {}", self.face.label(tally.morph), tally.count(), defect.noun());
        match defect {
            Defect::Tears => text += &format!(", and its worst edge parts by {}", amount(tally.worst, "m")),
            Defect::Cracks if tally.count() > 0 => text += &format!(", up to {} wide", amount(tally.worst, "m")),
            _ => {}
        }
        if self.has_template() && tally.count() > 0 {
            text += &format!(" (the template's own account for {})", tally.own.len());
        }
        text
    }

    /// Judges how far the shapes that match move, so that one that does nothing cannot pass for one with no tears.
    pub fn amplitude(&self, shapes: Option<&Regex>, limits: Amplitude) -> Result<Verdict> {
        let (bounds, unit) = if self.has_template() { (limits.ratio, "") } else { (Bounds::at_least(limits.min), "m") };
        let figure = |morph: &Morph| match &self.template {
            Some(template) => template.share(&self.face, &self.gauge, morph),
            None => Some(self.gauge.motions(morph).into_iter().fold(0.0, f64::max)),
        };
        let picked = select(&self.face, shapes)?;
        let figures: Vec<_> = picked.into_iter().filter_map(|morph| Some((morph, figure(morph)?))).collect();
        let Some(&(morph, value)) = figures.iter().max_by(|a, b| bounds.excess(a.1).total_cmp(&bounds.excess(b.1)))
        else {
            return Ok(Verdict::new("amplitude", Status::NotExercised, "there is no shape that ought to move"));
        };
        let against = if self.has_template() { " times as far as the template's" } else { " at most" };
        let finding = format!("{} moves {}{against}", self.face.label(morph), amount(value, unit));
        let failed = figures.iter().filter(|(_, value)| !bounds.admit(*value)).count();
        Ok(Verdict {
            name: "amplitude".into(),
            kind: "amplitude".into(),
            extent: (failed > 0).then(|| format!("{failed} of {} shapes", figures.len())),
            plot: (failed > 0).then(|| drawing::draw(&self.gauge, morph, self.face.label(morph), "", &[], &[])),
            ..bounds.verdict(value, unit, &finding)
        })
    }
}
