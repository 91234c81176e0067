//! A template and a head side by side: aligned by their shapes, by a person's landmarks, or by their features.

use super::align::{self, Alignment, MOST_MISFIT, Warp};
use super::drape::motion_size;
use super::template::Template;
use crate::base::error::{Error, Result, Warning};
use crate::face::features::{FaceFeatures, FaceLayout, Feature, FeatureHints, Opening};
use crate::face::mesh::{Face, FrontView, Joined, Mesh};
use glam::DVec3;
use std::ops::RangeInclusive;

/// The most landmark pairs.
const MAX_LANDMARKS: usize = 500;
/// A head of such a size against the template's is measured as it is. Any other is brought to the template's size.
const SAME_SIZE: RangeInclusive<f64> = 0.8..=1.25;
/// A landmark this far behind the surface, in centimetres, and this near to the mouth, is inside the mouth.
const INSIDE: f64 = 0.3;
const NEAR_MOUTH: f64 = 3.5;
/// Of two landmarks that are nearer than this on the template, the less certain is left out.
const CROWDED: f64 = 0.8;
/// How every refusal of a head begins.
const NOT_A_FACE: &str = "not a face";

/// A vertex of the template and the vertex of the target that stands for it, each counted through its whole file.
pub type Landmark = [usize; 2];

/// An eye or mouth of the template, and the face's. Vertices are counted through each file.
#[derive(Clone, Debug)]
pub struct PairedOpening {
    /// Which it is.
    pub feature: Feature,
    /// The template's.
    pub template: Opening,
    /// The face's, or what about its mesh leaves it none.
    pub face: std::result::Result<Opening, String>,
}

/// A template laid over a face.
#[derive(Clone, Debug)]
pub struct Overlay {
    /// Where each vertex of the template's file lies on the face; `None` for one outside its head.
    pub positions: Vec<Option<DVec3>>,
    /// For each vertex of the template's file, whether it is on the head's skin rather than on teeth, hair or a body.
    pub template_skin: Vec<bool>,
    /// The same for the face's file.
    pub face_skin: Vec<bool>,
    /// How many of the face's units one of the template's comes to.
    pub scale: f64,
    /// How far the face's shapes should move against the template's, once both heads have one size.
    pub motion: f64,
    /// The template's mouth and eyes, as far as it has them.
    pub openings: Vec<PairedOpening>,
    /// What was estimated or left out.
    pub warnings: Vec<Warning>,
}

impl Overlay {
    /// Metres in one of the face's units as its shapes are measured, given the template's unit and its own.
    pub fn unit(&self, template: f64, own: f64) -> f64 {
        if SAME_SIZE.contains(&(self.scale * own / template)) { own } else { template / self.scale }
    }
}

/// A template and a head, aligned.
pub struct Pair {
    pub template: Template,
    pub head: Joined,
    pub alignment: Alignment,
    /// Vertices of the template, and the points in the head's file that they belong at.
    pub landmarks: Vec<(usize, DVec3)>,
    pub features: FaceFeatures,
    /// In the aligned frame.
    pub layout: Option<FaceLayout>,
    /// For a head that is too unlike the template to be fitted, what takes it from the aligned frame onto the template.
    pub unlike: Option<Warp>,
    warnings: Vec<Warning>,
}

/// Whether `error` refuses a head for which landmarks may help.
pub fn wants_landmarks(error: &Error) -> bool {
    matches!(error, Error::Input { cause, .. } if cause.starts_with(NOT_A_FACE))
}

impl Pair {
    pub fn new(source: &Face, target: &Face, landmarks: &[Landmark]) -> Result<Self> {
        let (template, head) = (Template::new(source)?, Joined::head(target));
        if head.mesh.triangles.is_empty() {
            return Err(Error::input(&target.name, format!("{NOT_A_FACE}: it has no triangles")));
        }
        let mut landmarks = resolve(landmarks, &template, target)?;
        let warnings = drop_those_inside_the_mouth(&mut landmarks, &template, &head.mesh)?;
        let marked = (!landmarks.is_empty()).then(|| by_landmarks(&template, &landmarks)).transpose()?;
        let tries_shape = marked.is_none() || template.layout.is_some();
        let by_shape = tries_shape.then(|| align::by_shape(&template, &head.mesh)).flatten();
        let misfit = by_shape.as_ref().map(|(_, misfit)| *misfit);
        let by_shape = by_shape.filter(|(_, misfit)| *misfit <= MOST_MISFIT).map(|(alignment, _)| alignment);

        if by_shape.is_none()
            && let Some(found) = FaceSurvey::new(&template, target, &head, marked.as_ref())
            && let Some((alignment, back)) = found.align(&template, &landmarks)
        {
            let layout = Some(found.layout.transformed(&alignment.frame));
            let FaceSurvey { head, features, .. } = found;
            let mut pair =
                Self { template, head, alignment, landmarks, features, layout, unlike: Some(back), warnings };
            pair.warn_of_missing_openings(target);
            return Ok(pair);
        }
        let alignment = marked.or(by_shape).ok_or_else(|| not_a_face(&template, target, &head, misfit))?;
        let hints = hints_of(&template, &alignment);
        let found =
            FaceFeatures::find(&head.mesh, Some(alignment.frame), hints.transformed(&alignment.frame.inverse()));
        let bare = || FaceFeatures { skin: vec![true; head.first.len()], openings: [None, None, None] };
        let features = found.map_or_else(bare, |(features, _)| features);
        let layout = FaceLayout::new(&head.mesh.transformed(&alignment.frame), &features, hints);
        let mut pair = Self { template, head, alignment, landmarks, features, layout, unlike: None, warnings };
        pair.warn_of_missing_openings(target);
        Ok(pair)
    }

    fn warn_of_missing_openings(&mut self, target: &Face) {
        let is_missing = |feature: &Feature| {
            self.template.features.opening(*feature).is_some() && self.features.opening(*feature).is_none()
        };
        let mut texts: Vec<String> =
            Feature::ALL.into_iter().filter(is_missing).map(|it| it.why_missing(target)).collect();
        if !texts.is_empty() && self.unlike.is_some() && self.landmarks.is_empty() {
            texts.push("the place of what has no opening is an estimate; landmarks can give it".into());
        }
        self.warnings.extend(texts.into_iter().map(|text| Warning::new(&target.name, text)));
    }

    /// `placed` is the template's head in the aligned frame.
    pub fn overlay(&self, target: &Face, placed: &Mesh) -> Overlay {
        let Self { template, head, features, .. } = self;
        let back = self.alignment.frame.inverse();
        let position = |vertex: &Option<usize>| vertex.map(|vertex| back.transform_point3(placed.positions[vertex]));
        let paired = |feature: Feature| {
            let given = template.features.opening(feature)?.renumbered(&template.joined.first);
            let own = features.opening(feature).map(|opening| opening.renumbered(&head.first));
            Some(PairedOpening { feature, template: given, face: own.ok_or_else(|| feature.why_missing(target)) })
        };
        let layouts = template.layout.as_ref().zip(self.layout.as_ref()).filter(|_| self.unlike.is_some());
        let skin = |head: &Joined, features: &FaceFeatures| {
            head.index.iter().map(|vertex| vertex.is_some_and(|it| features.skin[it])).collect()
        };
        Overlay {
            template_skin: skin(&template.joined, &template.features),
            face_skin: skin(head, features),
            positions: template.joined.index.iter().map(position).collect(),
            scale: template.scale / self.alignment.scale(),
            motion: layouts.map_or(1.0, |(given, own)| motion_size(given, own)),
            openings: Feature::ALL.into_iter().filter_map(paired).collect(),
            warnings: self.warnings.clone(),
        }
    }
}

/// The features of a head that is unlike the template.
struct FaceSurvey {
    head: Joined,
    features: FaceFeatures,
    /// In the head's file.
    layout: FaceLayout,
}

impl FaceSurvey {
    /// `None` unless two openings, a VRM's head bone or a person's landmarks show that it is a face.
    fn new(template: &Template, target: &Face, head: &Joined, marked: Option<&Alignment>) -> Option<Self> {
        template.layout.as_ref()?;
        let hints = match marked {
            Some(marked) => hints_of(template, marked).transformed(&marked.frame.inverse()),
            None => FeatureHints::of(target),
        };
        let survey = |head: Joined| {
            let found = FaceFeatures::find(&head.mesh, marked.map(|marked| marked.frame), hints);
            let (features, frame) = match (found, target.clues.head_bone) {
                (Some(found), _) if found.0.count() >= 2 => found,
                (found, Some(bone)) => FaceFeatures::above_bone(&head.mesh, bone, hints).or(marked.and(found))?,
                (found, None) => marked.and(found)?,
            };
            let layout = FaceLayout::new(&head.mesh.transformed(&frame), &features, hints.transformed(&frame))?;
            Some(Self { head, features, layout: layout.transformed(&frame.inverse()) })
        };
        // An avatar's own shapes may part the skin from the white of an eye, or from the neck, and the new ones must
        // not. So every seam is joined, unless that seals the lips.
        let sealed = Joined::head(&Face { morphs: Vec::new(), ..target.clone() });
        let is_same = sealed.first.len() == head.first.len();
        let has_mouth = |found: &Self| found.features.opening(Feature::Mouth).is_some();
        survey(sealed)
            .filter(|found| is_same || has_mouth(found))
            .or_else(|| (!is_same).then(|| survey(head.clone()))?)
    }

    /// The alignment, and the warp from its frame back onto the template.
    fn align(&self, template: &Template, landmarks: &[(usize, DVec3)]) -> Option<(Alignment, Warp)> {
        let (given, own) = (template.layout.as_ref()?, &self.layout);
        let of_features = |modelled: bool| -> Vec<(DVec3, DVec3)> {
            let features = Feature::ALL.into_iter().filter(|&it| self.features.opening(it).is_some() == modelled);
            features.flat_map(|feature| given.marks(feature).into_iter().zip(own.marks(feature))).collect()
        };
        let picked = as_points(template, landmarks);
        let estimated = if landmarks.is_empty() { of_features(false) } else { Vec::new() };
        let mut pairs = of_features(true);
        for mut less_certain in [picked, vec![(given.nose, own.nose), (given.chin, own.chin)], estimated] {
            less_certain.retain(|(mark, _)| pairs.iter().all(|(other, _)| other.distance(*mark) > CROWDED));
            pairs.extend(less_certain);
        }
        align::by_landmarks(template, &pairs)
    }
}

/// Where an alignment puts the template's openings, in its frame.
fn hints_of(template: &Template, alignment: &Alignment) -> FeatureHints {
    let centre = |feature| Some(template.features.opening(feature)?.outline(&alignment.start.positions).centre());
    FeatureHints(Feature::ALL.map(centre))
}

fn as_points(template: &Template, landmarks: &[(usize, DVec3)]) -> Vec<(DVec3, DVec3)> {
    landmarks.iter().map(|&(vertex, point)| (template.mesh.positions[vertex], point)).collect()
}

fn by_landmarks(template: &Template, landmarks: &[(usize, DVec3)]) -> Result<Alignment> {
    let aligned = align::by_landmarks(template, &as_points(template, landmarks));
    aligned.map(|(alignment, _)| alignment).ok_or_else(|| Error::input("landmarks", "they all lie in one place"))
}

fn not_a_face(template: &Template, target: &Face, head: &Joined, misfit: Option<f64>) -> Error {
    let is_open = |bone| FaceFeatures::above_bone(&head.mesh, bone, FeatureHints::default()).is_none();
    let mut found = misfit.map_or("no part of it resembles the template's".into(), |misfit| {
        let (misfit, limit) = (misfit * 10.0, MOST_MISFIT * 10.0);
        format!("at its best fit the template's misses it by {misfit:.1} mm, and the limit is {limit} mm")
    });
    if target.clues.head_bone.is_some_and(is_open) {
        found = "there is no skin in front of its head bone, so the face's mesh is missing or not on that bone".into();
    } else if template.layout.is_some() {
        found += "; nor does its skin have openings for the eyes and mouth";
    } else {
        found += "; and the template has no openings for the eyes and mouth to match by";
    }
    let advice = "A head must be upright and face +Z; for a stylised one, give landmarks";
    Error::input(&target.name, format!("{NOT_A_FACE}: {found}. {advice}"))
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

/// Leaves out each pair that has one vertex inside the mouth and the other in plain sight: it would drag a lip inward.
fn drop_those_inside_the_mouth(
    landmarks: &mut Vec<(usize, DVec3)>,
    template: &Template,
    head: &Mesh,
) -> Result<Vec<Warning>> {
    let Some(mouth) = template.features.opening(Feature::Mouth).filter(|_| !landmarks.is_empty()) else {
        return Ok(Vec::new());
    };
    let (mouth, scale) = (mouth.outline(&template.mesh.positions).centre(), by_landmarks(template, landmarks)?.scale());
    let views = [FrontView::new(&template.mesh), FrontView::new(head)];
    let (mut warnings, mut number) = (Vec::new(), 0);
    landmarks.retain(|&(vertex, point)| {
        number += 1;
        let mark = template.mesh.positions[vertex];
        let (given, own) = (views[0].depth_of(mark), views[1].depth_of(point) * scale);
        let is_near = mark.truncate().distance(mouth.truncate()) < NEAR_MOUTH;
        let is_inside = is_near && given.max(own) > INSIDE && given.min(own) < 0.25 * given.max(own);
        if is_inside {
            let (who, depth) = (if own > given { "target" } else { "template" }, 10.0 * given.max(own));
            let text = format!(
                "the {who}'s vertex is inside the mouth, {depth:.0} mm behind the surface; the pair is left out"
            );
            warnings.push(Warning::new(format!("landmark {number}"), text));
        }
        !is_inside
    });
    match warnings.first() {
        Some(Warning { place, text }) if landmarks.len() < 4 => {
            Err(Error::input(place, format!("{text}, and fewer than 4 remain")))
        }
        _ => Ok(warnings),
    }
}
