//! What each vertex of a head belongs to: the outside of the skin, the lining of an opening, a tooth, an eyeball or a lash.

use super::slice::HIDDEN;
use super::{COLUMNS, FaceFeatures, FaceLayout, Feature, RimOutline};
use crate::face::mesh::{Face, FrontView, Hit, Joined, Mesh, PointIndex, Seed, Surface, bounds, lowest_linked};
use glam::DVec3;

/// How far an opening's lining reaches beyond its rims: to the sides, up and down, and back, in centimetres.
const LINING_REACH: DVec3 = DVec3::new(2.0, 3.0, 9.0);
/// A piece lies on the skin if it is this near on average, and nowhere farther than the second figure.
const ON_SKIN: [f64; 2] = [0.6, 2.0];
/// A piece that reaches this far above the eyes is hair.
const HAIRLINE: f64 = 5.5;
/// A tongue begins at least this far behind the foremost tooth.
const BEHIND_TEETH: f64 = 0.4;

/// What a vertex belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceRole {
    /// The outside of the skin.
    Skin,
    /// The skin within an opening.
    Lining(Feature),
    /// A piece behind the lids.
    Eyeball(Feature),
    /// Lower teeth, or a tongue.
    LowerJaw,
    /// A piece that lies on the skin, such as a lash or a brow.
    OnSkin,
    /// Upper teeth, hair and the like.
    Still,
}

/// A head's vertices, sorted by what they belong to.
pub struct FaceAnatomy {
    /// Each vertex's role.
    pub roles: Vec<PieceRole>,
    /// Each vertex of a piece that lies on the skin, and the point of the skin that carries it.
    pub riders: Vec<(usize, Hit)>,
    /// For each vertex, whether an eye's bone carries it.
    pub on_eye_bone: Vec<bool>,
}

impl FaceAnatomy {
    /// `head` is the mesh of `joined` at a human size.
    pub fn new(face: &Face, joined: &Joined, head: &Mesh, features: &FaceFeatures, layout: &FaceLayout) -> Self {
        let skin = features.skin_of(head);
        let view = FrontView::new(&skin);
        let role = |&is_skin: &bool| if is_skin { PieceRole::Skin } else { PieceRole::Still };
        let mut roles: Vec<PieceRole> = features.skin.iter().map(role).collect();
        let modelled = || Feature::ALL.into_iter().filter(|&feature| features.opening(feature).is_some());
        let is_within = |feature: Feature, vertex: usize| {
            let (outline, point) = (layout.outline(feature), head.positions[vertex]);
            let is_near = (point - outline.centre()).abs().cmplt(outline.size() / 2.0 + LINING_REACH).all();
            is_near && (outline.surrounds(point.truncate(), 0.05) || view.depth_of(point) > HIDDEN)
        };
        for feature in modelled() {
            let within: Vec<bool> = (0..roles.len()).map(|at| features.skin[at] && is_within(feature, at)).collect();
            lining(&skin, &within, layout.outline(feature)).for_each(|at| roles[at] = PieceRole::Lining(feature));
        }

        let (outside, kept) = head.part(|vertex| roles[vertex] == PieceRole::Skin);
        let outside = Some(outside).filter(|mesh| !mesh.positions.is_empty()).map(Surface::new);
        let islands = head.islands();
        let mut pieces = vec![Vec::new(); islands.areas.len()];
        (0..roles.len()).filter(|&vertex| !features.skin[vertex]).for_each(|at| pieces[islands.of[at]].push(at));
        let mut on_eye_bone = vec![false; roles.len()];
        face.clues.on_eye_bones.iter().filter_map(|&vertex| joined.index[vertex]).for_each(|at| on_eye_bone[at] = true);
        let hairline = layout.outline(Feature::LeftEye).upper[COLUMNS / 2].y + HAIRLINE;

        let (mut riders, mut in_mouth) = (Vec::new(), Vec::new());
        for piece in pieces.iter().filter(|piece| !piece.is_empty()) {
            let (low, high) = bounds(piece.iter().map(|&vertex| head.positions[vertex]));
            let is_mostly = |test: &dyn Fn(usize) -> bool, share: f64| {
                piece.iter().filter(|&&vertex| test(vertex)).count() as f64 >= share * piece.len() as f64
            };
            let holds = |feature: Feature| {
                let outline = layout.outline(feature);
                let (off, size) = (low.midpoint(high) - outline.centre(), outline.size());
                let is_within = |vertex: usize| is_within(feature, vertex);
                if feature == Feature::Mouth {
                    return off.z < 0.0 && is_mostly(&is_within, 0.7);
                }
                let is_behind = off.truncate().abs().cmplt(0.35 * size.truncate()).all() && off.z < size.z / 2.0 + 0.3;
                is_behind && is_mostly(&is_within, 0.9)
                    || off.length() < size.x && is_mostly(&|vertex| on_eye_bone[vertex], 0.5)
            };
            match modelled().rev().find(|&feature| holds(feature)) {
                Some(Feature::Mouth) => in_mouth.push(piece.as_slice()),
                Some(eye) => piece.iter().for_each(|&vertex| roles[vertex] = PieceRole::Eyeball(eye)),
                None if high.y < hairline => {
                    for (vertex, hit) in outside.iter().flat_map(|outside| carried(outside, head, piece)) {
                        roles[vertex] = PieceRole::OnSkin;
                        riders.push((vertex, Hit { corners: hit.corners.map(|corner| kept[corner]), ..hit }));
                    }
                }
                None => {}
            }
        }
        let vowel = joined.deltas(&face.clues.vowel);
        for piece in on_lower_jaw(head, &in_mouth, layout.outline(Feature::Mouth), &vowel) {
            piece.iter().for_each(|&vertex| roles[vertex] = PieceRole::LowerJaw);
        }
        Self { roles, riders, on_eye_bone }
    }

    /// The vertices that have `role`.
    pub fn having(&self, role: PieceRole) -> impl Iterator<Item = usize> + '_ {
        (0..self.roles.len()).filter(move |&vertex| self.roles[vertex] == role)
    }
}

/// Of the vertices `within` an opening, those that are connected to its rims: the back of the head is hidden from
/// the front too, and is no lining.
fn lining(skin: &Mesh, within: &[bool], outline: &RimOutline) -> impl Iterator<Item = usize> + use<> {
    let patch_of = lowest_linked(within.len(), skin.edges().into_iter().filter(|&[a, b]| within[a] && within[b]));
    let mut candidates: Vec<usize> = (0..within.len()).filter(|&vertex| within[vertex]).collect();
    let places = PointIndex::new(candidates.iter().map(|&vertex| skin.positions[vertex]));
    let nearest = outline.points().filter_map(|point| places.nearest(point).next());
    let patches: Vec<usize> = nearest.map(|(index, _)| patch_of[candidates[index]]).collect();
    candidates.retain(|&vertex| patches.contains(&patch_of[vertex]));
    candidates.into_iter()
}

/// The nearest point of the skin to each vertex of a piece; none unless the piece lies on the skin.
fn carried(skin: &Surface, head: &Mesh, piece: &[usize]) -> Vec<(usize, Hit)> {
    let hit = |&vertex: &usize| {
        let hit = skin.find(head.positions[vertex], DVec3::ZERO, Seed::NEAREST);
        (hit.distance < ON_SKIN[1]).then_some((vertex, hit))
    };
    let hits: Option<Vec<(usize, Hit)>> = piece.iter().map(hit).collect();
    let is_near = |hits: &Vec<(usize, Hit)>| hits.iter().map(|(_, hit)| hit.distance - ON_SKIN[0]).sum::<f64>() < 0.0;
    hits.filter(is_near).unwrap_or_default()
}

/// The pieces in a mouth that the avatar's own vowel lowers. With no such shape, they are those whose front is below
/// the lips' line, and a tongue.
fn on_lower_jaw<'a>(head: &Mesh, pieces: &[&'a [usize]], lips: &RimOutline, vowel: &[DVec3]) -> Vec<&'a [usize]> {
    let lowered = |piece: &[usize]| piece.iter().map(|&vertex| -vowel[vertex].y).sum::<f64>() / piece.len() as f64;
    let most = pieces.iter().map(|piece| lowered(piece)).fold(0.0, f64::max);
    let box_of = |piece: &[usize]| bounds(piece.iter().map(|&vertex| head.positions[vertex]));
    let foremost = pieces.iter().map(|piece| box_of(piece).1.z).fold(f64::NEG_INFINITY, f64::max);
    let middle = lips.between(COLUMNS / 2);
    let is_lower = |piece: &[usize]| {
        if most > 0.0 {
            return lowered(piece) > 0.3 * most;
        }
        let (low, high) = box_of(piece);
        let front =
            piece.iter().map(|&vertex| head.positions[vertex]).filter(|it| it.z >= high.z - (high.z - low.z) / 3.0);
        let (bottom, top) = bounds(front);
        let is_tongue = (low.x..high.x).contains(&middle.x) && high.z < foremost - BEHIND_TEETH && bottom.y < middle.y;
        is_tongue || bottom.midpoint(top).y < middle.y
    };
    pieces.iter().copied().filter(|piece| is_lower(piece)).collect()
}
