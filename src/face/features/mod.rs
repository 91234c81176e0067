//! Finding a face's mouth and eyes in its mesh. Lengths are in centimetres of a head of human size.

mod layout;
mod opening;
mod pieces;
mod slice;

pub use layout::FaceLayout;
pub use opening::{COLUMNS, Meeting, Opening, RimOutline, Spot};
pub use pieces::{FaceAnatomy, PieceRole};

use crate::face::mesh::{Face, FrontView, Mesh, bounds};
use glam::{DAffine3, DVec2, DVec3, DVec4};
use slice::{Hollow, hollows};

/// A human head's width across the ears.
pub const HEAD_WIDTH: f64 = 18.3;
/// How many islands are tried as the skin, by their area and again by their number of vertices.
const ISLANDS_TRIED: usize = 4;
/// The least depth of a hollow that is a mouth, and of one that is an eye.
const MOUTH_DEPTH: f64 = 2.0;
const EYE_DEPTH: f64 = 1.15;
/// How far above or below a hint its opening may lie.
const NEAR_HINT: f64 = 1.5;
/// Keeps a slice off the vertices on the line of symmetry.
const OFF_CENTRE: f64 = 0.013;

/// An opening of a face. As a number, it indexes the lists that have an entry for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// Between the lips.
    Mouth,
    /// Toward +X.
    LeftEye,
    /// Toward -X.
    RightEye,
}

impl Feature {
    /// All three.
    pub const ALL: [Self; 3] = [Self::Mouth, Self::LeftEye, Self::RightEye];
    /// The eyes.
    pub const EYES: [Self; 2] = [Self::LeftEye, Self::RightEye];

    /// What messages call it.
    pub fn name(self) -> &'static str {
        ["mouth", "left eye", "right eye"][self as usize]
    }

    /// The sign of its x.
    fn side(self) -> f64 {
        [0.0, 1.0, -1.0][self as usize]
    }

    /// Why nothing can open or close it on `face`, whose skin has no opening for it.
    pub fn why_missing(self, face: &Face) -> String {
        let own = if self == Self::Mouth { &face.clues.vowel } else { &face.clues.blink };
        let name = self.name();
        match (self, own.moves.is_empty()) {
            (Self::Mouth, true) => "the lips are painted on or welded shut, so the skin has no mouth to open".into(),
            (_, true) => format!("the {name} is painted on or modelled shut, so the skin has no lids to close"),
            (Self::Mouth, false) => {
                "the mouth is a piece that lies on unbroken skin, or is painted on, so there are no lips to part".into()
            }
            (_, false) => {
                format!(
                    "the {name} is a piece that lies on unbroken skin, or is painted on, so it has no lids to close"
                )
            }
        }
    }
}

/// Roughly where each feature is, if anything says so.
#[derive(Clone, Copy, Debug, Default)]
pub struct FeatureHints(pub [Option<DVec3>; 3]);

impl FeatureHints {
    /// From what an avatar's eye bones, blink and vowels move. They are in the file's unit.
    pub fn of(face: &Face) -> Self {
        let (clues, positions) = (&face.clues, &face.mesh.positions);
        let Some(head_bone) = clues.head_bone else { return Self::default() };
        let hint = |feature: Feature| {
            let is_wanted =
                |vertex: usize| face.head[vertex] && (positions[vertex].x - head_bone.x) * feature.side() >= 0.0;
            let mean = |sum: DVec4| (sum.w > 0.0).then(|| sum.truncate() / sum.w);
            let on_bone = clues.on_eye_bones.iter().filter(|&&vertex| feature != Feature::Mouth && is_wanted(vertex));
            let own = if feature == Feature::Mouth { &clues.vowel } else { &clues.blink };
            // Halfway along its travel, a lid is over the eye.
            let halfway = own.moves.iter().filter(|(vertex, _)| is_wanted(*vertex as usize)).map(|&(vertex, delta)| {
                let delta = delta.as_dvec3();
                (positions[vertex as usize] + delta * 0.5 * feature.side().abs()).extend(1.0) * delta.length_squared()
            });
            mean(on_bone.map(|&vertex| positions[vertex].extend(1.0)).sum()).or(mean(halfway.sum()))
        };
        Self(Feature::ALL.map(hint))
    }

    /// These hints under a matrix.
    pub fn transformed(self, matrix: &DAffine3) -> Self {
        Self(self.0.map(|hint| hint.map(|point| matrix.transform_point3(point))))
    }

    /// The x of the face's line of symmetry.
    fn midline(self, skin: &[DVec3]) -> f64 {
        let (low, high) = bounds(skin.iter().copied());
        match self.0 {
            [_, Some(left), Some(right)] => left.midpoint(right).x,
            [Some(mouth), ..] => mouth.x,
            _ => low.midpoint(high).x,
        }
    }
}

/// The skin of a head, and the openings in it.
#[derive(Clone, Debug)]
pub struct FaceFeatures {
    /// For each vertex, whether it is on the skin.
    pub skin: Vec<bool>,
    /// For each [`Feature`], its opening, unless it is painted on or welded shut.
    pub openings: [Option<Opening>; 3],
}

impl FaceFeatures {
    /// Finds the openings of a given skin.
    pub fn on_skin(head: &Mesh, skin: Vec<bool>, hints: FeatureHints) -> Self {
        let (mesh, kept) = head.part(|vertex| skin[vertex]);
        // Farther out, a step along an opening would be lost in rounding.
        let is_in_reach = mesh.positions.iter().all(|point| point.abs().max_element() < 1e9);
        let Some((nose, width)) = nose_and_width(&mesh.positions).filter(|_| is_in_reach) else {
            return Self { skin, openings: [None, None, None] };
        };
        let (width, midline) = (width.min(1.5 * HEAD_WIDTH), hints.midline(&mesh.positions) + OFF_CENTRE);
        let near_hint = |feature: Feature, x: Option<f64>, fits: &dyn Fn(&Hollow) -> bool| {
            let hint = hints.0[feature as usize]?;
            hollows(&mesh, x.unwrap_or(hint.x)).into_iter().find(|it| fits(it) && it.misses(hint.y) < NEAR_HINT)
        };
        let is_mouth = |it: &Hollow| it.depth > MOUTH_DEPTH && it.upper.point.z > nose.z - 6.0;
        let mouth = near_hint(Feature::Mouth, Some(midline), &is_mouth)
            .or_else(|| hollows(&mesh, midline).into_iter().find(|it| is_mouth(it) && it.lower.point.y < nose.y + 1.0));

        let lowest = mouth.map_or(nose.y - 1.0, |mouth| mouth.upper.point.y + 1.5);
        let is_eye = |it: &Hollow| {
            it.depth > EYE_DEPTH && it.height() > 0.25 && (lowest..lowest + 0.45 * width).contains(&it.lower.point.y)
        };
        let eye = |feature: Feature| {
            let scanned = [0.16, 0.2, 0.24, 0.28]
                .into_iter()
                .flat_map(|share| hollows(&mesh, midline + feature.side() * share * width).into_iter().find(is_eye));
            let start =
                near_hint(feature, None, &is_eye).or_else(|| scanned.max_by(|a, b| a.depth.total_cmp(&b.depth)))?;
            // The shallow dip beside an eye must not pass for more of it.
            Opening::follow(&mesh, start, 1.0 + 0.25 * (start.depth.min(3.0) - 1.0))
        };
        let mouth = mouth.and_then(|start| Opening::follow(&mesh, start, MOUTH_DEPTH));
        let openings = [mouth, eye(Feature::LeftEye), eye(Feature::RightEye)];
        Self { skin, openings: openings.map(|opening| Some(opening?.renumbered(&kept))) }
    }

    /// Takes for the skin the island that has the most openings. `frame` brings the head to a human size; without it,
    /// each island's width does. Gives the frame too.
    pub fn find(head: &Mesh, frame: Option<DAffine3>, hints: FeatureHints) -> Option<(Self, DAffine3)> {
        let islands = head.islands();
        let mut counts = vec![0_usize; islands.areas.len()];
        islands.of.iter().for_each(|&island| counts[island] += 1);
        let (mut tried, mut finest) = (islands.by_area(), islands.by_area());
        finest.sort_by_key(|&island| std::cmp::Reverse(counts[island]));
        tried.truncate(ISLANDS_TRIED);
        finest.truncate(ISLANDS_TRIED);
        finest.retain(|island| !tried.contains(island));

        let mut best: Option<(Self, DAffine3)> = None;
        for island in tried.into_iter().chain(finest) {
            let found = Self::on_island(head, islands.of.iter().map(|&of| of == island).collect(), frame, hints);
            let count = |found: &Option<(Self, DAffine3)>| found.as_ref().map(|(features, _)| features.count());
            if count(&found) > count(&best) {
                best = found;
            }
            if count(&best) == Some(Feature::ALL.len()) {
                break;
            }
        }
        best
    }

    /// For a face with too few openings to be known by them: takes for the skin what is seen from the front just above
    /// the head's bone. `None` if the head is open there.
    pub fn above_bone(head: &Mesh, bone: DVec3, hints: FeatureHints) -> Option<(Self, DAffine3)> {
        const ROWS: usize = 60;
        let (view, islands) = (FrontView::new(head), head.islands());
        let top = bounds(head.positions.iter().copied()).1.y - bone.y;
        let hit = |x: f64, y: f64| view.first_hit(bone.truncate() + DVec2::new(x, y));
        let height = (1..=ROWS).rev().map(|row| top * row as f64 / ROWS as f64).find(|&y| hit(0.0, y).is_some())?;
        let mut votes = vec![0_usize; islands.areas.len()];
        for row in 0..ROWS {
            let found = hit([-0.05, 0.0, 0.05][row % 3] * height, 0.3 * height * row as f64 / ROWS as f64);
            if let Some((_, triangle)) = found.filter(|(point, _)| point.z > bone.z + 0.15 * height) {
                votes[islands.of[triangle[0]]] += 1;
            }
        }
        let (island, _) = votes.iter().enumerate().max_by_key(|(_, votes)| **votes).filter(|it| 3 * *it.1 > ROWS)?;
        Self::on_island(head, islands.of.iter().map(|&of| of == island).collect(), None, hints)
    }

    fn on_island(
        head: &Mesh,
        skin: Vec<bool>,
        frame: Option<DAffine3>,
        hints: FeatureHints,
    ) -> Option<(Self, DAffine3)> {
        let by_width = || {
            let (_, width) = nose_and_width(&head.part(|vertex| skin[vertex]).0.positions)?;
            Some(DAffine3::from_scale(DVec3::splat(HEAD_WIDTH / width)))
        };
        let frame = frame.or_else(by_width)?;
        Some((Self::on_skin(&head.transformed(&frame), skin, hints.transformed(&frame)), frame))
    }

    /// How many of the openings there are.
    pub fn count(&self) -> usize {
        self.openings.iter().flatten().count()
    }

    /// The opening of one feature.
    pub fn opening(&self, feature: Feature) -> Option<&Opening> {
        self.openings[feature as usize].as_ref()
    }

    /// The skin's triangles, over all of the head's vertices.
    pub fn skin_of(&self, head: &Mesh) -> Mesh {
        let triangles = head.triangles.iter().copied().filter(|triangle| self.skin[triangle[0]]).collect();
        Mesh { positions: head.positions.clone(), triangles }
    }
}

/// The frontmost of a head's points, and the head's width at about that height.
pub fn nose_and_width(points: &[DVec3]) -> Option<(DVec3, f64)> {
    let nose = *points.iter().max_by(|a, b| a.z.total_cmp(&b.z))?;
    let (low, high) = bounds(points.iter().copied());
    let width = |reach: f64| {
        let (low, high) = bounds(points.iter().copied().filter(|point| (point.y - nose.y).abs() <= reach));
        Some(high.x - low.x).filter(|width| *width > 1e-6 * (high - low).length() && width.is_normal())
    };
    Some((nose, width(0.1 * (high.z - low.z)).or_else(|| width(f64::INFINITY))?))
}
