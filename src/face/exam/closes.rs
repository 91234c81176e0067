//! Whether lids and lips meet wherever the template's do.

use super::{Exam, drawing};
use crate::base::error::Result;
use crate::base::verdict::{Bounds, Status, Verdict, amount};
use crate::face::features::{Feature, Meeting, Opening};
use crate::face::mesh::{Face, Morph, Site};
use crate::face::transfer::{PairedOpening, select};
use glam::DVec3;
use regex::Regex;

/// The widest gap that counts as closed, in metres.
pub const CLOSED_M: f64 = 0.001;
/// ARKit's `mouthClose` is made to be added to `jawOpen`, and shuts the lips again.
const TOGETHER: [&str; 2] = ["jawOpen", "mouthClose"];

/// One opening under one shape that closes it in the template.
struct Closing<'a> {
    morph: Morph,
    paired: &'a PairedOpening,
    was_open: bool,
    /// At each column where the template's rims meet, the face's gap in metres; for lips, less their gap at rest.
    gaps: Vec<(usize, f64)>,
}

impl Closing<'_> {
    fn widest(&self) -> f64 {
        if self.paired.face.is_err() { f64::INFINITY } else { self.gaps.iter().map(|it| it.1).fold(0.0, f64::max) }
    }
}

/// The sum of the shapes of `face` that have these names.
fn together(face: &Face, names: &[&str]) -> Option<Vec<DVec3>> {
    let mut sum = vec![DVec3::ZERO; face.mesh.positions.len()];
    for name in names {
        face.morph(name)?.moves.iter().for_each(|&(vertex, delta)| sum[vertex as usize] += delta.as_dvec3());
    }
    Some(sum)
}

impl Exam {
    /// Judges the shapes that match by the widest gap that one leaves where the template's rims meet.
    pub fn closes(&self, shapes: Option<&Regex>, max: f64) -> Result<Verdict> {
        let idle = |reason: &str| Ok(Verdict::new("closes", Status::NotExercised, reason));
        let Some(reference) = &self.template else { return idle("it takes a template to say which shapes close") };
        let names: Vec<&str> = select(&self.face, shapes)?.into_iter().map(|morph| morph.name.as_str()).collect();
        let mut mixes: Vec<&[&str]> = names.chunks(1).collect();
        if TOGETHER.iter().all(|wanted| names.iter().any(|name| name.eq_ignore_ascii_case(wanted))) {
            mixes.push(&TOGETHER);
        }
        let mut closings = Vec::new();
        for mix in mixes {
            let Some((given, own)) = together(&reference.template, mix).zip(together(&self.face, mix)) else {
                continue;
            };
            let (given, name) =
                (given.iter().map(|delta| delta * reference.amplitude).collect::<Vec<_>>(), mix.join(" with "));
            for paired in &reference.openings {
                let positions = &reference.template.mesh.positions;
                let meeting = paired.template.outline(positions).meeting(&paired.template.shaped(positions, &given));
                let gaps = match (&meeting, &paired.face) {
                    (None | Some(Meeting::Scales(_)), _) | (Some(Meeting::StaysShut(_)), Err(_)) => continue,
                    (Some(meeting), Ok(opening)) => self.gaps(opening, &own, meeting),
                    (Some(Meeting::Shuts), Err(_)) => Vec::new(),
                };
                let (morph, was_open) = (Morph::new(&name, own.iter().copied()), meeting == Some(Meeting::Shuts));
                closings.push(Closing { morph, paired, was_open, gaps });
            }
        }
        // Among those that pass alike, a blink says more than lips that stay shut.
        let rank = |closing: &Closing| (closing.widest() > max, closing.was_open, closing.widest());
        match closings.iter().reduce(|worst, next| if rank(next) > rank(worst) { next } else { worst }) {
            Some(worst) => {
                let failed = closings.iter().filter(|closing| closing.widest() > max).count();
                let extent = (failed > 0).then(|| format!("{failed} of {} closings", closings.len()));
                Ok(Verdict { name: "closes".into(), kind: "closes".into(), extent, ..self.judge_closing(worst, max) })
            }
            None => idle("none of the shapes shuts an eye in the template, or moves lips that stay shut"),
        }
    }

    fn gaps(&self, opening: &Opening, deltas: &[DVec3], meeting: &Meeting) -> Vec<(usize, f64)> {
        let positions = &self.face.mesh.positions;
        let (before, after) = (opening.outline(positions).gaps(), opening.shaped(positions, deltas).gaps());
        let gap = |column: usize| match meeting {
            Meeting::StaysShut(meets) => meets[column].then_some(after[column] - before[column].max(0.0)),
            _ => Some(after[column]),
        };
        (0..after.len()).filter_map(|column| Some((column, gap(column)? * self.gauge.unit))).collect()
    }

    fn judge_closing(&self, closing: &Closing, max: f64) -> Verdict {
        let (shape, feature, widest) = (self.face.label(&closing.morph), closing.paired.feature, closing.widest());
        let mut open = Vec::new();
        let verdict = match &closing.paired.face {
            Err(why) => Verdict::new("closes", Status::Fail, format!("{shape} cannot close anything: {why}")),
            Ok(opening) => {
                let joined = |vertex: usize| self.gauge.joined.index[vertex];
                for &(column, value) in closing.gaps.iter().filter(|(_, gap)| *gap > max) {
                    let ends = joined(opening.upper[column].0[0].0).zip(joined(opening.lower[column].0[0].0));
                    open.extend(ends.map(|(upper, lower)| Site { corners: [upper, lower, lower], value }));
                }
                let at_rest = opening.outline(&self.face.mesh.positions).gaps().into_iter().fold(0.0, f64::max);
                let [gap, at_rest] = [widest, at_rest * self.gauge.unit].map(|length| amount(length, "m"));
                let finding = match (closing.was_open, feature) {
                    (false, Feature::Mouth) => {
                        format!("{shape} parts the lips by {gap} where the template's stay shut")
                    }
                    _ => format!("{shape} leaves the {} open by {gap}, from {at_rest}", feature.name()),
                };
                Bounds::at_most(max).verdict(widest, "m", &finding)
            }
        };
        Verdict { plot: Some(drawing::draw(&self.gauge, &closing.morph, shape, "gaps", &open, &[])), ..verdict }
    }
}
