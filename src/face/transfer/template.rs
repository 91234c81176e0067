//! The template, brought to a standard size so that every length in the pipeline is in centimetres of a human head.

use crate::base::error::{Error, Result};
use crate::face::features::{FaceFeatures, FaceLayout, FeatureHints, HEAD_WIDTH, nose_and_width};
use crate::face::mesh::{Face, Joined, Mesh};
use glam::{DAffine3, DVec3};
use std::collections::BTreeMap;

/// How far the face reaches from the tip of the nose.
const FACE_RADIUS: f64 = 0.45 * HEAD_WIDTH;
/// The spacing of the samples that alignment uses.
const SAMPLE_SPACING: f64 = FACE_RADIUS / 12.0;

/// A template at the standard size.
pub struct Template {
    /// Its head as the file has it, with seams joined.
    pub joined: Joined,
    /// That head at the standard size.
    pub mesh: Mesh,
    /// Standard centimetres in one of the file's units.
    pub scale: f64,
    /// The tip of the nose.
    pub nose: DVec3,
    /// Points spread evenly over the face as it is seen from the front.
    pub samples: Vec<DVec3>,
    /// Their normals.
    pub normals: Vec<DVec3>,
    /// Its mouth and eyes.
    pub features: FaceFeatures,
    /// `None` unless it has all three.
    pub layout: Option<FaceLayout>,
}

impl Template {
    /// Finds the skin and the face of a template that has shapes.
    pub fn new(face: &Face) -> Result<Self> {
        if face.morphs.is_empty() {
            return Err(Error::input(&face.name, "the template has no morph targets"));
        }
        let joined = Joined::head(face);
        let skin = skin(face, &joined);
        let on_skin = joined.mesh.positions.iter().zip(&skin).filter(|(_, skin)| **skin).map(|(point, _)| *point);
        let Some((nose, width)) = nose_and_width(&on_skin.collect::<Vec<_>>()) else {
            return Err(Error::input(&face.name, "the template is not a face: it has no triangles with any width"));
        };
        let scale = HEAD_WIDTH / width;
        let (mesh, nose) = (joined.mesh.transformed(&DAffine3::from_scale(DVec3::splat(scale))), nose * scale);
        let (seen, normals) = (seen_from_the_front(&mesh, &skin, nose), mesh.normals());
        let at = |values: &[DVec3]| seen.iter().map(|&vertex| values[vertex]).collect();
        let hints = FeatureHints::of(face).transformed(&DAffine3::from_scale(DVec3::splat(scale)));
        let features = FaceFeatures::on_skin(&mesh, skin, hints);
        let layout = (features.count() == 3).then(|| FaceLayout::new(&mesh, &features, hints)).flatten();
        let (samples, normals) = (at(&mesh.positions), at(&normals));
        Ok(Self { samples, normals, joined, mesh, scale, nose, features, layout })
    }
}

/// The largest island, with a preference for those that the shapes move, since a wig can be larger than a face.
fn skin(face: &Face, joined: &Joined) -> Vec<bool> {
    let mut islands = joined.mesh.islands();
    let mut moved = vec![false; islands.areas.len()];
    for &(vertex, _) in face.morphs.iter().flat_map(|morph| &morph.moves) {
        joined.index[vertex as usize].into_iter().for_each(|vertex| moved[islands.of[vertex]] = true);
    }
    islands.areas.iter_mut().zip(moved).filter(|(_, moved)| *moved).for_each(|(area, _)| *area *= 10.0);
    let largest = islands.by_area().first().copied();
    islands.of.iter().map(|&island| Some(island) == largest).collect()
}

/// The frontmost skin vertex in each cell of a grid over the face.
fn seen_from_the_front(mesh: &Mesh, skin: &[bool], nose: DVec3) -> Vec<usize> {
    let mut front = BTreeMap::new();
    for (vertex, point) in mesh.positions.iter().enumerate().filter(|&(vertex, _)| skin[vertex]) {
        let offset = point - nose;
        if offset.truncate().length() < FACE_RADIUS && offset.z > -FACE_RADIUS {
            let cell = (offset.truncate() / SAMPLE_SPACING).floor().as_ivec2().to_array();
            let seen = front.entry(cell).or_insert(vertex);
            if point.z > mesh.positions[*seen].z {
                *seen = vertex;
            }
        }
    }
    front.into_values().collect()
}
