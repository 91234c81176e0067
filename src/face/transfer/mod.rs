//! Blendshape transfer: a template's morph targets onto a head of any topology. `docs/faces.md` has the steps.

mod align;
mod builtin;
mod cholesky;
mod contact;
mod correspond;
mod deform;
mod drape;
mod ease;
mod file;
mod fit;
mod membrane;
mod pair;
mod picking;
mod template;

pub use correspond::{Rule, correspond};
pub use file::FaceFile;
pub use pair::{Landmark, Overlay, PairedOpening, wants_landmarks};
pub use picking::Picking;

use crate::base::error::{Error, Result};
use crate::base::fault::{Fault, Faults};
use crate::face::features::FaceAnatomy;
use crate::face::mesh::{Face, Morph, PointIndex, ShapeMeter, TEAR_M};
use contact::Closer;
use deform::Deformer;
use drape::{Drape, DrapedFace};
use ease::{Easer, KeptTears, Resampler};
use glam::DVec3;
use pair::Pair;
use regex::Regex;

/// The most vertices in a template's head.
const MAX_TEMPLATE_VERTICES: usize = 250_000;
/// The most deltas that one transfer makes: the target's vertices times the shapes.
const MAX_MADE_DELTAS: usize = 50_000_000;
/// How often closing the lids and lips alternates with easing what that stretches.
const CLOSING_ROUNDS: usize = 8;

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
    /// Only faults of the transfer take effect.
    pub faults: Faults,
}

impl Default for TransferOptions {
    fn default() -> Self {
        Self { rule: Rule::default(), amplitude: 1.0, shapes: None, landmarks: Vec::new(), faults: Faults::default() }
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

/// The way that a template's motion reaches the head's vertices.
enum Carrier<'a> {
    /// Through the template, bent into the head's shape.
    Fitted(Box<Deformer<'a>>, Resampler<'a>),
    /// Through landmarks, for a head that is too unlike the template.
    Draped(Box<Drape<'a>>),
}

/// Lays `template` roughly over `face`, to compare their shapes place by place.
pub fn overlay(template: &Face, face: &Face, landmarks: &[Landmark]) -> Result<Overlay> {
    let pair = Pair::new(template, face, landmarks)?;
    Ok(pair.overlay(face, &pair.alignment.start))
}

/// The shapes of `face` whose names match; an error if there are shapes and none does.
pub fn select<'a>(face: &'a Face, pattern: Option<&Regex>) -> Result<Vec<&'a Morph>> {
    let matches = |morph: &Morph, pattern: &Regex| pattern.is_match(&morph.name) || pattern.is_match(face.label(morph));
    let picked: Vec<_> = face.morphs.iter().filter(|morph| pattern.is_none_or(|it| matches(morph, it))).collect();
    match pattern {
        Some(pattern) if picked.is_empty() && !face.morphs.is_empty() => {
            let names = face.morphs.iter().map(|morph| face.label(morph));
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
    let (template, frame) = (&pair.template, &pair.alignment.frame);
    let unsolvable = || Error::input(&target.name, "the template cannot be fitted: one of the meshes is degenerate");
    let head = pair.head.mesh.transformed(frame);
    let anatomy = pair.layout.as_ref().map(|it| FaceAnatomy::new(target, &pair.head, &head, &pair.features, it));
    let (fitted, given_anatomy, anchored);
    let carrier = if let Some(back) = &pair.unlike {
        progress("the head is unlike the template: matching their eyes, mouth, nose and chin");
        let ((layout, anatomy), given) =
            pair.layout.as_ref().zip(anatomy.as_ref()).zip(template.layout.as_ref()).ok_or_else(unsolvable)?;
        given_anatomy = FaceAnatomy::new(source, &template.joined, &template.mesh, &template.features, given);
        let faces = [
            DrapedFace { mesh: &template.mesh, features: &template.features, layout: given, anatomy: &given_anatomy },
            DrapedFace { mesh: &head, features: &pair.features, layout, anatomy },
        ];
        (fitted, anchored) = (pair.alignment.start.clone(), faces[1].anchors(target, frame));
        Carrier::Draped(Drape::new(faces, back, &anchored).ok_or_else(unsolvable)?.into())
    } else {
        let pins: Vec<_> = pair.landmarks.iter().map(|&(at, point)| (at, frame.transform_point3(point))).collect();
        fitted = fit::fit(template, &pair.alignment.start, &head, &pins, progress).ok_or_else(unsolvable)?;
        anchored = vec![false; head.positions.len()];
        progress("matching the head's vertices");
        let mut hits = correspond(&fitted, &head, options.rule, &options.faults);
        correspond::keep_surfaces_whole(&fitted, &head, &options.faults, &mut hits);
        let deformer = Deformer::new(&template.mesh, &fitted).ok_or_else(unsolvable)?;
        Carrier::Fitted(deformer.into(), Resampler::new(&fitted, hits))
    };
    let overlay = pair.overlay(target, &fitted);
    let tear = TEAR_M / overlay.unit(source.likely_unit(), target.likely_unit()) * pair.alignment.scale();
    let easer = Easer::new(&head, tear);
    let closer =
        Closer::new(template, &head, &pair.features, anatomy.as_ref().map_or(&[][..], |it| it.riders.as_slice()));
    let rounds = if options.faults.has(Fault::ContactsIgnored) { 0 } else { CLOSING_ROUNDS };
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
        let (mut deltas, kept) = match &carrier {
            Carrier::Fitted(deformer, resampler) => resampler.resample(&deformer.carry(&given), &easer),
            Carrier::Draped(drape) => (drape.carry(&given), KeptTears::new()),
        };
        let mut held = anchored.clone();
        easer.ease(&mut deltas, &kept, &flips, &held);
        for _ in 0..rounds {
            if !closer.close(&given, &mut deltas, &mut held) {
                break;
            }
            easer.ease(&mut deltas, &kept, &flips, &held);
        }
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
