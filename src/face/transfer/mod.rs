//! Blendshape transfer: a template's morph targets onto a head of any topology. `docs/faces.md` has the steps.

mod align;
mod builtin;
mod cholesky;
mod correspond;
mod deform;
mod ease;
mod file;
mod fit;
mod template;

pub use correspond::{Rule, correspond};
pub use file::FaceFile;

use crate::base::error::{Error, Result};
use crate::base::fault::{Fault, Faults};
use crate::face::mesh::{Face, Joined, Mesh, Morph, PointIndex, ShapeMeter, TEAR_M};
use align::{Alignment, MOST_MISFIT};
use deform::Deformer;
use ease::Easer;
use glam::DVec3;
use regex::Regex;
use std::ops::RangeInclusive;
use template::Template;

/// The most landmark pairs.
const MAX_LANDMARKS: usize = 500;
/// The most vertices in a template's head.
const MAX_TEMPLATE_VERTICES: usize = 250_000;
/// The most deltas that one transfer makes: the target's vertices times the shapes.
const MAX_MADE_DELTAS: usize = 50_000_000;
/// A head of such a size against the template's is measured as it is. Any other is brought to the template's size.
const SAME_SIZE: RangeInclusive<f64> = 0.8..=1.25;

/// A vertex of the template and the vertex of the target that stands for it, each counted through its whole file.
pub type Landmark = [usize; 2];

/// How shapes are transferred.
#[derive(Clone, Debug)]
pub struct TransferOptions {
    /// How the head's vertices find their place on the template.
    pub rule: Rule,
    /// Multiplies every delta; from 0.1 to 5.
    pub amplitude: f64,
    /// Picks shapes by name; all of them if `None`.
    pub shapes: Option<Regex>,
    /// None, or at least four.
    pub landmarks: Vec<Landmark>,
    /// The transfer's own are obeyed, and the rest ignored.
    pub faults: Faults,
}

impl Default for TransferOptions {
    fn default() -> Self {
        Self { rule: Rule::default(), amplitude: 1.0, shapes: None, landmarks: Vec::new(), faults: Faults::default() }
    }
}

/// A template laid over a face.
#[derive(Clone, Debug)]
pub struct Overlay {
    /// Where each vertex of the template's file lies on the face; `None` for one outside its head.
    pub positions: Vec<Option<DVec3>>,
    /// How many of the face's units one of the template's comes to.
    pub scale: f64,
}

impl Overlay {
    /// Metres in one of the face's units as its shapes are measured, given the template's unit and its own.
    pub fn unit(&self, template: f64, own: f64) -> f64 {
        if SAME_SIZE.contains(&(self.scale * own / template)) { own } else { template / self.scale }
    }
}

/// What a transfer made.
#[derive(Clone, Debug)]
pub struct Transferred {
    /// The shapes, on the target's vertices.
    pub morphs: Vec<Morph>,
    /// The fitted template.
    pub overlay: Overlay,
}

/// A template and a head, aligned.
struct Pair {
    template: Template,
    head: Joined,
    alignment: Alignment,
    /// Vertices of the template, and the points in the head's file that they belong at.
    landmarks: Vec<(usize, DVec3)>,
}

impl Pair {
    fn new(source: &Face, target: &Face, landmarks: &[Landmark]) -> Result<Self> {
        let (template, head) = (Template::new(source)?, Joined::head(target));
        if head.mesh.triangles.is_empty() {
            return Err(Error::input(&target.name, "not a face: it has no triangles"));
        }
        let landmarks = resolve(landmarks, &template, target)?;
        let alignment = if landmarks.is_empty() {
            match align::by_shape(&template, &head.mesh) {
                Some((alignment, misfit)) if misfit <= MOST_MISFIT => alignment,
                unlike => return Err(not_a_face(target, unlike.map(|(_, misfit)| misfit))),
            }
        } else {
            let alignment = align::by_landmarks(&template, &landmarks);
            alignment.ok_or_else(|| Error::input("landmarks", "they all lie in one place"))?
        };
        Ok(Self { template, head, alignment, landmarks })
    }

    /// `placed` is the template's head in the aligned frame.
    fn overlay(&self, placed: &Mesh) -> Overlay {
        let back = self.alignment.frame.inverse();
        let position = |vertex: &Option<usize>| vertex.map(|vertex| back.transform_point3(placed.positions[vertex]));
        let positions = self.template.joined.index.iter().map(position).collect();
        Overlay { positions, scale: self.template.scale / self.alignment.scale() }
    }
}

fn not_a_face(target: &Face, misfit: Option<f64>) -> Error {
    let found = misfit.map_or("no part of it resembles the template's".into(), |misfit| {
        format!(
            "at its best fit the template's misses it by {:.1} mm, and the limit is {} mm",
            misfit * 10.0,
            MOST_MISFIT * 10.0
        )
    });
    let advice = "A head must be upright and face +Z; for a stylised one, give landmarks";
    Error::input(&target.name, format!("not a face: {found}. {advice}"))
}

fn resolve(landmarks: &[Landmark], template: &Template, target: &Face) -> Result<Vec<(usize, DVec3)>> {
    if !landmarks.is_empty() && !(4..=MAX_LANDMARKS).contains(&landmarks.len()) {
        return Err(Error::input("landmarks", format!("give 4 to {MAX_LANDMARKS} pairs, not {}", landmarks.len())));
    }
    let pair = |(&[from, to], number): (&Landmark, usize)| {
        let lacks = |who, vertex| Error::input(format!("landmark {number}"), format!("{who} has no vertex {vertex}"));
        let vertex = template.joined.index.get(from).copied().flatten();
        let point = target.mesh.positions.get(to).ok_or_else(|| lacks("the target", to))?;
        Ok((vertex.ok_or_else(|| lacks("the template's head", from))?, *point))
    };
    landmarks.iter().zip(1..).map(pair).collect()
}

/// Lays `template` roughly over `face`, to compare their shapes place by place.
pub fn overlay(template: &Face, face: &Face, landmarks: &[Landmark]) -> Result<Overlay> {
    let pair = Pair::new(template, face, landmarks)?;
    Ok(pair.overlay(&pair.alignment.start))
}

/// The shapes of `face` whose names match; an error if there are shapes and none does.
pub fn select<'a>(face: &'a Face, pattern: Option<&Regex>) -> Result<Vec<&'a Morph>> {
    let picked = face.morphs.iter().filter(|morph| pattern.is_none_or(|pattern| pattern.is_match(&morph.name)));
    let picked: Vec<_> = picked.collect();
    match pattern {
        Some(pattern) if picked.is_empty() && !face.morphs.is_empty() => {
            let names = face.morphs.iter().map(|morph| morph.name.as_str());
            Err(Error::input(&face.name, crate::base::error::unknown("shape", pattern.as_str(), names)))
        }
        _ => Ok(picked),
    }
}

/// Makes the shapes of `source` on `target`, telling `progress` of each step.
pub fn transfer(
    source: &Face,
    target: &Face,
    options: &TransferOptions,
    progress: &dyn Fn(&str),
) -> Result<Transferred> {
    let wanted = select(source, options.shapes.as_ref())?;
    check_size(source, target, wanted.len(), options.amplitude)?;
    progress("aligning the heads");
    let pair = Pair::new(source, target, &options.landmarks)?;
    let Pair { template, alignment: Alignment { frame, start }, .. } = &pair;
    let unsolvable = || Error::input(&target.name, "the template cannot be fitted: one of the meshes is degenerate");
    let head = pair.head.mesh.transformed(frame);
    let pins: Vec<_> = pair.landmarks.iter().map(|&(vertex, point)| (vertex, frame.transform_point3(point))).collect();
    let fitted = fit::fit(template, start, &head, &pins, progress).ok_or_else(unsolvable)?;

    progress("matching the head's vertices");
    let mut hits = correspond(&fitted, &head, options.rule, &options.faults);
    correspond::keep_surfaces_whole(&fitted, &head, &options.faults, &mut hits);
    let overlay = pair.overlay(&fitted);
    let tear = TEAR_M / overlay.unit(source.likely_unit(), target.likely_unit()) * pair.alignment.scale();
    let easer = Easer::new(&fitted, &head, &hits, tear);
    let deformer = Deformer::new(&template.mesh, &fitted).ok_or_else(unsolvable)?;
    let mut back = frame.matrix3.inverse() * options.amplitude;
    if options.faults.has(Fault::DeltasInTemplateUnits) {
        back *= pair.alignment.scale() / template.scale;
    }
    let left_behind = options.faults.has(Fault::SeamCopiesLeftBehind);
    let make = |(morph, number): (&&Morph, usize)| {
        progress(&format!("shape {number} of {}: {}", wanted.len(), morph.name));
        let given: Vec<_> = template.joined.deltas(morph).iter().map(|delta| delta * template.scale).collect();
        let turns = |corners| template.mesh.turn(corners, &given) >= Some(ShapeMeter::NEARLY_FLIPPED_DEGREES);
        let flips = template.mesh.triangles.iter().filter(|&&corners| turns(corners));
        let flips = PointIndex::new(flips.map(|corners| fitted.positions[corners[0]]));
        let deltas = easer.resample(&deformer.carry(&given), &flips);
        let own = |(copy, vertex): (usize, &Option<usize>)| {
            let vertex = vertex.filter(|&vertex| !left_behind || pair.head.first[vertex] == copy);
            vertex.map_or(DVec3::ZERO, |vertex| back * deltas[vertex])
        };
        Morph::new(&morph.name, pair.head.index.iter().enumerate().map(own))
    };
    let morphs: Vec<Morph> = wanted.iter().zip(1..).map(make).collect();
    if !morphs.iter().flat_map(|morph| &morph.moves).all(|(_, delta)| delta.is_finite()) {
        return Err(unsolvable());
    }
    Ok(Transferred { morphs, overlay })
}

fn check_size(source: &Face, target: &Face, shapes: usize, amplitude: f64) -> Result<()> {
    let in_head = source.head.iter().filter(|inside| **inside).count();
    if !(0.1..=5.0).contains(&amplitude) {
        Err(Error::input("amplitude", format!("expected 0.1 to 5, found {amplitude}")))
    } else if in_head > MAX_TEMPLATE_VERTICES {
        Err(Error::input(
            &source.name,
            format!("its head has {in_head} vertices; the limit is {MAX_TEMPLATE_VERTICES}"),
        ))
    } else if target.mesh.positions.len() * shapes > MAX_MADE_DELTAS {
        let cause = format!("{shapes} shapes on it come to more than {MAX_MADE_DELTAS} deltas, which is the limit");
        Err(Error::input(&target.name, cause))
    } else {
        Ok(())
    }
}
