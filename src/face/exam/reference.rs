//! What a template allows a face: the defects that its own shapes have, where they have them.

use super::Defect;
use crate::face::features::{Feature, Meeting};
use crate::face::mesh::{Face, Measures, Morph, PointIndex, ShapeMeter, Site, TEAR_M};
use crate::face::transfer::{Overlay, PairedOpening};
use glam::DVec3;

/// How far from one of the template's defects the face's may lie, in metres.
const REACH_M: f64 = TEAR_M;
/// How much larger than the template's it may be.
const SLACK: f64 = 1.1;

pub(super) struct TemplateExam {
    pub template: Face,
    pub openings: Vec<PairedOpening>,
    gauge: ShapeMeter,
    /// Where each joined vertex lies on the face.
    placed: Vec<Option<DVec3>>,
    /// For each joined vertex of the template, and of the face, whether it is on the skin.
    skin: Vec<bool>,
    face_skin: Vec<bool>,
    /// The face's size over the template's, as both are measured.
    size: f64,
    pub amplitude: f64,
    /// How far the face's shapes should move against the template's, before `amplitude`.
    motion: f64,
}

impl TemplateExam {
    /// May change the unit in which `face` measures.
    pub fn new(template: &Face, overlay: &Overlay, amplitude: f64, face: &mut ShapeMeter) -> Self {
        let gauge = ShapeMeter::new(&template.mesh, template.likely_unit());
        face.unit = overlay.unit(gauge.unit, face.unit);
        let (size, placed) = (overlay.scale * face.unit / gauge.unit, joined(&gauge, &overlay.positions));
        let (skin, face_skin) = (joined(&gauge, &overlay.template_skin), joined(face, &overlay.face_skin));
        let (openings, motion) = (overlay.openings.clone(), overlay.motion);
        Self { template: template.clone(), openings, gauge, placed, skin, face_skin, size, amplitude, motion }
    }

    pub fn measure(&self, shape: &str) -> Option<Measures> {
        Some(self.gauge.measure(self.template.morph(shape)?))
    }

    /// Splits a shape's defects into those that the template's shape has too, and the rest.
    pub fn account_for(
        &self,
        defect: Defect,
        sites: Vec<Site>,
        face: &ShapeMeter,
        morph: &Morph,
    ) -> (Vec<Site>, Vec<Site>) {
        let Some(given) = self.template.morph(&morph.name) else { return (Vec::new(), sites) };
        // The same motion parts the ends of a longer edge further.
        let coarseness = (usual_edge(face, morph) / (usual_edge(&self.gauge, given) * self.size)).max(1.0);
        let needed = |value: f64| match defect {
            Defect::Flipped => ShapeMeter::NEARLY_FLIPPED_DEGREES,
            _ => value / (SLACK * self.size * self.amplitude * coarseness),
        };
        let mut own = defect.sites(&self.gauge, given);
        own.retain(|site| site.value >= needed(defect.threshold()));
        let is_skin_whole = defect == Defect::Tears && !own.iter().any(|site| self.skin[site.corners[0]]);
        let own: Vec<_> = own.iter().filter_map(|site| Some((self.placed[site.corners[0]]?, site.value))).collect();
        let places = PointIndex::new(own.iter().map(|(place, _)| *place));
        let (mut accounted, mut stray): (Vec<_>, Vec<_>) = sites.into_iter().partition(|site| {
            let corners = face.joined.mesh.corners(site.corners);
            let reach = REACH_M / face.unit + corners[0].distance(corners[1]);
            places.within(corners[0], reach).any(|near| own[near].1 >= needed(site.value))
        });
        // Torn gums do not excuse the cheek beside them, unless the face's gums are part of its skin.
        let on_skin = |site: &Site| self.face_skin[site.corners[0]];
        if is_skin_whole && !accounted.iter().all(on_skin) {
            stray.extend(accounted.extract_if(.., |site| on_skin(site)));
        }
        (accounted, stray)
    }

    /// How far a shape moves against the template's; `None` if that one stands still.
    pub fn share(&self, face: &Face, gauge: &ShapeMeter, morph: &Morph) -> Option<f64> {
        let given = self.template.morph(&morph.name)?;
        let wanted = head_motions(&self.template, &self.gauge, given);
        let largest = |motions: &[f64]| motions.iter().copied().fold(0.0, f64::max);
        let on_skin: Vec<_> = wanted.iter().zip(&self.skin).map(|(by, &is_skin)| by * f64::from(is_skin)).collect();
        // A face need not have the lashes or teeth that move furthest in the template, so the skin's motion will do.
        let most = largest(&wanted);
        let least = Some(largest(&on_skin)).filter(|skin| *skin >= 0.25 * most).unwrap_or(most);
        let moved = largest(&head_motions(face, gauge, morph)) / (self.size * self.amplitude);
        let (least, most) = (least * self.motion, most * self.motion.max(self.lid_travel(face, gauge, given)));
        (least > 0.0).then(|| moved / moved.clamp(least, most))
    }

    /// If the template's shape moves its lids, the height of the face's eyes over the template's; otherwise 0.
    fn lid_travel(&self, face: &Face, gauge: &ShapeMeter, given: &Morph) -> f64 {
        let positions = &self.template.mesh.positions;
        let deltas = given.deltas(positions.len());
        let taller = |paired: &PairedOpening| {
            let (rest, own) = (paired.template.outline(positions), paired.face.as_ref().ok()?);
            let meeting = rest.meeting(&paired.template.shaped(positions, &deltas))?;
            let height = own.outline(&face.mesh.positions).size().y * gauge.unit;
            matches!(meeting, Meeting::Shuts | Meeting::Scales(_))
                .then(|| height / (rest.size().y * self.gauge.unit * self.size))
        };
        self.openings.iter().filter(|paired| paired.feature != Feature::Mouth).filter_map(taller).fold(0.0, f64::max)
    }
}

/// For each of a gauge's joined vertices, what `of_file` has for it.
fn joined<T: Copy>(gauge: &ShapeMeter, of_file: &[T]) -> Vec<T> {
    gauge.joined.first.iter().map(|&vertex| of_file[vertex]).collect()
}

/// How far each joined vertex moves, with hair and body counted as still.
fn head_motions(face: &Face, gauge: &ShapeMeter, morph: &Morph) -> Vec<f64> {
    gauge
        .motions(morph)
        .iter()
        .zip(&gauge.joined.first)
        .map(|(by, &vertex)| by * f64::from(face.head[vertex]))
        .collect()
}

/// The median length, in metres, of the edges that a shape moves by a quarter of its largest delta or more.
fn usual_edge(gauge: &ShapeMeter, morph: &Morph) -> f64 {
    let motions = gauge.motions(morph);
    let least = 0.25 * motions.iter().copied().fold(0.0, f64::max);
    let moved = gauge.edges.iter().copied().filter(|edge| edge.iter().any(|&vertex| motions[vertex] >= least));
    gauge.joined.mesh.median_length(moved) * gauge.unit
}
