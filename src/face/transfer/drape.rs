//! Carrying shapes to a head that is too unlike the template to be fitted by it. Lengths are in centimetres.
//!
//! Only the outside of the two skins is compared, through their landmarks. The head's own mouth, teeth, eyes and lashes
//! have nothing like them in the template, so they follow the head's own skin and jaw.

use super::align::Warp;
use super::cholesky::solve_dense;
use super::membrane::Membrane;
use crate::face::features::{FaceAnatomy, FaceFeatures, FaceLayout, Feature, PieceRole, Spot};
use crate::face::mesh::{Face, Hit, Mesh, PointIndex, Seed, Surface};
use glam::{DAffine3, DVec3};

/// Over what distance the template's motion is smoothed.
const SMOOTHING: f64 = 0.4;
/// Over what distance the lining of an eye stops following its lids.
const SOCKET: f64 = 1.5;
/// Skin this near to the line between the lips may be of either, so it follows its neighbours.
const LIP_LINE: f64 = 0.1;
/// How far above and below that line the other lip is kept out of a search.
const LIP_HEIGHT: f64 = 2.0;
/// How much the rims of the lips count against the skin's stiffness.
const LIP_STRENGTH: f64 = 20.0;
/// A border of the skin that is this near to another piece continues it.
const ABUTS: f64 = 0.1;

/// One of the two faces.
#[derive(Clone, Copy)]
pub struct DrapedFace<'a> {
    pub mesh: &'a Mesh,
    pub features: &'a FaceFeatures,
    pub layout: &'a FaceLayout,
    pub anatomy: &'a FaceAnatomy,
}

/// Makes a template's shapes on one head.
pub struct Drape<'a> {
    template: DrapedFace<'a>,
    head: DrapedFace<'a>,
    /// For each vertex of the head, the point of the template whose motion it takes.
    matches: Vec<Option<Hit>>,
    /// The points of the template's lips that the membrane's ties follow.
    lips: Vec<Spot>,
    anchored: &'a [bool],
    /// For each eye, the vertices of the head that turn with it.
    eyeballs: [Vec<usize>; 2],
    membrane: Membrane,
    /// The head's motions over the template's.
    size: f64,
}

impl DrapedFace<'_> {
    /// For each vertex, whether it must stay where it is, because the skin joins the body or a neck of its own there.
    /// `frame` takes `face` to this mesh.
    pub fn anchors(&self, face: &Face, frame: &DAffine3) -> Vec<bool> {
        let mut is_body = vec![false; face.head.len()];
        let outside = face.mesh.triangles.iter().filter(|triangle| triangle.iter().any(|&vertex| !face.head[vertex]));
        outside.flatten().for_each(|&vertex| is_body[vertex] = true);
        let body = (0..is_body.len()).filter(|&vertex| is_body[vertex]).map(|vertex| face.mesh.positions[vertex]);
        let body = PointIndex::new(body.map(|point| frame.transform_point3(point)));
        let mut anchors: Vec<bool> =
            self.mesh.positions.iter().map(|&at| body.within(at, 1e-3).next().is_some()).collect();

        let borders: Vec<usize> = self.mesh.borders().into_iter().map(|([vertex, _], _)| vertex).collect();
        let having =
            |role: PieceRole| borders.iter().copied().filter(move |&vertex| self.anatomy.roles[vertex] == role);
        let still = PointIndex::new(having(PieceRole::Still).map(|vertex| self.mesh.positions[vertex]));
        for vertex in having(PieceRole::Skin) {
            let point = self.mesh.positions[vertex];
            let is_rim = self.layout.outlines.iter().any(|it| it.centre().distance(point) < it.size().x);
            anchors[vertex] |= !is_rim && still.within(point, ABUTS).next().is_some();
        }
        anchors
    }
}

impl<'a> Drape<'a> {
    /// The faces are the template and the head, and `back` takes the head onto the template. `anchored` vertices join
    /// the body, and do not move.
    pub fn new([template, head]: [DrapedFace<'a>; 2], back: &Warp, anchored: &'a [bool]) -> Option<Self> {
        let above_lips = |face: &DrapedFace, at: usize| {
            face.layout.outline(Feature::Mouth).above(face.mesh.positions[at].truncate())
        };
        let without_lip = |side: f64| {
            let is_lip =
                |vertex| above_lips(&template, vertex).is_some_and(|y| (0.0..LIP_HEIGHT).contains(&(side * y)));
            let (mesh, kept) = template.mesh.part(|at| template.anatomy.roles[at] == PieceRole::Skin && !is_lip(at));
            (!kept.is_empty()).then(|| (Surface::new(mesh), kept))
        };
        let sides = [without_lip(-1.0)?, without_lip(1.0)?];
        let find = |vertex: usize| {
            let above = above_lips(&head, vertex).unwrap_or(f64::INFINITY);
            let point = head.mesh.positions[vertex];
            let is_below = if above.is_finite() { above < 0.0 } else { point.y < head.layout.outlines[0].centre().y };
            let (surface, kept) = &sides[usize::from(is_below)];
            (head.anatomy.roles[vertex] == PieceRole::Skin && above.abs() > LIP_LINE && !anchored[vertex]).then(|| {
                let hit = surface.find(back.apply(point), DVec3::ZERO, Seed::NEAREST);
                Hit { corners: hit.corners.map(|corner| kept[corner]), ..hit }
            })
        };
        let matches: Vec<Option<Hit>> = (0..head.mesh.positions.len()).map(find).collect();

        let rims = |face: &DrapedFace| {
            let opening = face.features.opening(Feature::Mouth);
            opening.map_or(Vec::new(), |opening| [opening.upper.as_slice(), opening.lower.as_slice()].concat())
        };
        let (lips, ties) =
            rims(&template).into_iter().zip(rims(&head)).map(|(given, own)| (given, own.0.to_vec())).unzip();
        let reach = |vertex: usize| match head.anatomy.roles[vertex] {
            _ if anchored[vertex] => 0.01,
            PieceRole::Lining(Feature::LeftEye | Feature::RightEye) => SOCKET,
            _ => matches[vertex].map_or(f64::INFINITY, |_| SMOOTHING),
        };
        let membrane = Membrane::new(&head.features.skin_of(head.mesh), &reach, ties, LIP_STRENGTH)?;
        // If a bone carries one piece of an eye, the others are its white.
        let eyeballs = Feature::EYES.map(|eye| {
            let pieces = || head.anatomy.having(PieceRole::Eyeball(eye));
            let on_bone: Vec<usize> = pieces().filter(|&vertex| head.anatomy.on_eye_bone[vertex]).collect();
            if on_bone.is_empty() { pieces().collect() } else { on_bone }
        });
        let size = motion_size(template.layout, head.layout);
        Some(Self { template, head, matches, lips, anchored, eyeballs, membrane, size })
    }

    /// The head's deltas for the template's.
    pub fn carry(&self, given: &[DVec3]) -> Vec<DVec3> {
        let goal = |vertex: usize| self.matches[vertex].map_or(DVec3::ZERO, |hit| hit.blend(given) * self.size);
        let lips: Vec<DVec3> = self.lips.iter().map(|spot| spot.blend(given) * self.size).collect();
        let mut deltas = self.membrane.solve(&goal, &lips);
        (0..deltas.len()).filter(|&vertex| self.anchored[vertex]).for_each(|vertex| deltas[vertex] = DVec3::ZERO);
        for (vertex, hit) in &self.head.anatomy.riders {
            deltas[*vertex] = hit.blend(&deltas);
        }
        let (jaw, mouth) = (self.jaw(given), self.head.layout.outline(Feature::Mouth).centre());
        for vertex in self.head.anatomy.having(PieceRole::LowerJaw) {
            let terms = ((self.head.mesh.positions[vertex] - mouth) / self.size).extend(1.0);
            deltas[vertex] = jaw.iter().zip(terms.to_array()).map(|(&by, term)| by * term * self.size).sum();
        }
        for (eye, vertices) in Feature::EYES.into_iter().zip(&self.eyeballs) {
            let gaze = self.gaze(eye, given);
            vertices.iter().for_each(|&vertex| deltas[vertex] = gaze);
        }
        deltas
    }

    /// The motion of the template's lower teeth, as an affine map of the offset from its mouth. With no teeth, it is
    /// the motion of the chin.
    fn jaw(&self, given: &[DVec3]) -> Vec<DVec3> {
        let DrapedFace { mesh, layout, anatomy, .. } = self.template;
        let off_chin = |vertex: &usize| mesh.positions[*vertex].distance(layout.chin);
        let mut teeth: Vec<usize> = anatomy.having(PieceRole::LowerJaw).collect();
        if teeth.is_empty() {
            teeth.extend(anatomy.having(PieceRole::Skin).min_by(|a, b| off_chin(a).total_cmp(&off_chin(b))));
        }
        let mouth = layout.outline(Feature::Mouth).centre();
        let term = |vertex: usize, index: usize| (mesh.positions[vertex] - mouth).extend(1.0)[index];
        let moments = |a: usize, b: usize| {
            teeth.iter().map(|&vertex| term(vertex, a) * term(vertex, b)).sum::<f64>() + f64::from(a == b && a < 3)
        };
        let right: [DVec3; 4] = [0, 1, 2, 3].map(|a| teeth.iter().map(|&vertex| given[vertex] * term(vertex, a)).sum());
        solve_dense(&moments, &right).unwrap_or_default()
    }

    /// How far the head's iris slides. It is the motion of the front of the template's eye.
    fn gaze(&self, eye: Feature, given: &[DVec3]) -> DVec3 {
        let DrapedFace { mesh, layout, anatomy, .. } = self.template;
        let outline = layout.outline(eye);
        let centre = outline.centre();
        let in_sight = anatomy.having(PieceRole::Eyeball(eye)).filter(|&vertex| {
            let off = mesh.positions[vertex] - centre;
            off.truncate().length() < 0.2 * outline.size().x && off.z > -0.3 * outline.size().x
        });
        let mut moves: Vec<DVec3> = in_sight.map(|vertex| given[vertex]).collect();
        // Shadows and films over the eye move with the lids, so the median is taken.
        moves.sort_by(|a, b| a.length().total_cmp(&b.length()));
        let usual = moves.get(moves.len() / 2).copied().unwrap_or_default();
        usual.with_z(0.0) * (self.head.layout.outline(eye).size().x / outline.size().x)
    }
}

/// How far a head's shapes move against the template's: a small mouth and chin open less far.
pub fn motion_size(template: &FaceLayout, head: &FaceLayout) -> f64 {
    (head.jaw_size() / template.jaw_size()).clamp(0.25, 2.0)
}
