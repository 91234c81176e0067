//! What a person needs in order to pick landmarks: both heads, and the points to look for.

use super::template::Template;
use crate::base::error::Result;
use crate::face::mesh::{Face, FrontView, Joined, PointIndex, bounds};
use serde::Serialize;

/// The steps across a head to which its positions are rounded.
const RESOLUTION: f64 = 20_000.0;

/// A head to pick vertices on.
#[derive(Serialize)]
struct PickedHead {
    name: String,
    /// Three for each vertex, in a box of side 1 about the origin, times `RESOLUTION`.
    positions: Vec<i32>,
    triangles: Vec<usize>,
    /// Each vertex's number in its file.
    numbers: Vec<usize>,
    islands: Vec<usize>,
}

/// The data of the landmark picker.
#[derive(Serialize)]
pub struct Picking {
    template: PickedHead,
    target: PickedHead,
    /// Names, each with a vertex of `template`.
    suggested: Vec<(String, usize)>,
}

impl PickedHead {
    fn new(name: &str, head: &Joined) -> Self {
        let (low, high) = bounds(head.mesh.positions.iter().copied());
        let rounded = |&point: &glam::DVec3| {
            ((point - low.midpoint(high)) * RESOLUTION / (high - low).max_element()).as_ivec3().to_array()
        };
        Self {
            name: name.into(),
            positions: head.mesh.positions.iter().flat_map(rounded).collect(),
            triangles: head.mesh.triangles.as_flattened().to_vec(),
            numbers: head.first.clone(),
            islands: head.mesh.islands().of,
        }
    }
}

impl Picking {
    /// `None` if the target has nothing to pick on.
    pub fn new(source: &Face, target: &Face) -> Result<Option<Self>> {
        let (template, head) = (Template::new(source)?, Joined::head(target));
        let (skin, kept) = template.mesh.part(|vertex| template.features.skin[vertex]);
        let (view, points) = (FrontView::new(&skin), PointIndex::new(skin.positions.iter().copied()));
        let in_sight = |(name, point)| {
            let (vertex, _) =
                points.nearest(point).find(|&(vertex, _)| view.depth_of(skin.positions[vertex]) < 0.01)?;
            Some((name, kept[vertex]))
        };
        let suggested = template.layout.iter().flat_map(|layout| layout.named_marks()).filter_map(in_sight).collect();
        Ok((!head.first.is_empty()).then(|| Self {
            template: PickedHead::new(&source.name, &template.joined),
            target: PickedHead::new(&target.name, &head),
            suggested,
        }))
    }
}
