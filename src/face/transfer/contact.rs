//! Making lids and lips meet on the head wherever they meet in the template. Lengths are in centimetres.
//!
//! A lid's travel is the template's, so it falls short on a taller eye. What is left is spread over the skin around.

use super::membrane::{Membrane, Tie};
use super::template::Template;
use crate::face::features::{COLUMNS, FaceFeatures, Feature, Meeting, Opening, RimOutline};
use crate::face::mesh::{Hit, Mesh};
use glam::DVec3;
use std::cell::OnceCell;

/// Rims that are this near to their goal are left alone.
const NEAR_ENOUGH: f64 = 0.03;
/// How far shut rims overlap, so that no light shows between their vertices.
const OVERLAP: f64 = 0.02;
/// How far a correction spreads above an opening, and below it. So the upper lid does most of the closing.
const SPREAD: [f64; 2] = [3.5, 1.0];
/// How much the rims count against the skin's stiffness.
const STRENGTH: f64 = 300.0;

/// An opening that both faces have.
struct SharedOpening<'a> {
    feature: Feature,
    template: &'a Opening,
    head: &'a Opening,
    rest: RimOutline,
}

/// Closes the openings of one head.
pub struct Closer<'a> {
    template: &'a Mesh,
    skin: Mesh,
    openings: Vec<SharedOpening<'a>>,
    riders: &'a [(usize, Hit)],
    membrane: OnceCell<Option<Membrane>>,
}

impl<'a> Closer<'a> {
    /// `riders` are the vertices of lashes and the like, each with the point of the skin that carries it.
    pub fn new(template: &'a Template, head: &Mesh, features: &'a FaceFeatures, riders: &'a [(usize, Hit)]) -> Self {
        let shared = |feature: Feature| {
            let (given, own) = (template.features.opening(feature)?, features.opening(feature)?);
            Some(SharedOpening { feature, template: given, head: own, rest: own.outline(&head.positions) })
        };
        let openings = Feature::ALL.into_iter().filter_map(shared).collect();
        Self { template: &template.mesh, skin: features.skin_of(head), openings, riders, membrane: OnceCell::new() }
    }

    /// Brings the rims nearer to what the template's shape `given` does with its own, and marks their vertices as
    /// `held`. Returns whether anything had to move.
    pub fn close(&self, given: &[DVec3], deltas: &mut [DVec3], held: &mut [bool]) -> bool {
        let mut shortfalls = Vec::new();
        for opening in &self.openings {
            let own = self.shortfalls(opening, given, deltas);
            let is_off = own.iter().any(|by| by.length() > NEAR_ENOUGH);
            opening.head.vertices().for_each(|vertex| held[vertex] |= is_off);
            shortfalls.extend(if is_off { own } else { vec![DVec3::ZERO; COLUMNS] });
        }
        if shortfalls.iter().all(|by| *by == DVec3::ZERO) {
            return false;
        }
        let Some(membrane) = self.membrane.get_or_init(|| self.factorise()) else { return false };
        let correction = membrane.solve(&|_| DVec3::ZERO, &shortfalls);
        deltas.iter_mut().zip(&correction).for_each(|(delta, by)| *delta += *by);
        self.riders.iter().for_each(|(vertex, hit)| deltas[*vertex] += hit.blend(&correction));
        true
    }

    /// For each column, how the upper rim has still to move against the lower.
    fn shortfalls(&self, opening: &SharedOpening, given: &[DVec3], deltas: &[DVec3]) -> Vec<DVec3> {
        let positions = &self.template.positions;
        let meeting = opening.template.outline(positions).meeting(&opening.template.shaped(positions, given));
        let shaped = opening.head.shaped(&self.skin.positions, deltas);
        let (before, after) = (opening.rest.gaps(), shaped.gaps());
        let shortfall = |column: usize| match &meeting {
            Some(Meeting::Shuts) => shaped.lower[column] - shaped.upper[column] - DVec3::Y * OVERLAP,
            Some(Meeting::Scales(share)) if opening.feature != Feature::Mouth => {
                DVec3::Y * (share * before[column] - after[column])
            }
            Some(Meeting::StaysShut(meets)) if meets[column] => DVec3::Y * (before[column] - after[column]).min(0.0),
            _ => DVec3::ZERO,
        };
        (0..COLUMNS).map(shortfall).collect()
    }

    fn factorise(&self) -> Option<Membrane> {
        let tie = |opening: &Opening, column: usize| -> Tie {
            let lower = opening.lower[column].0.map(|(vertex, weight)| (vertex, -weight));
            [opening.upper[column].0, lower].concat()
        };
        let ties = self.openings.iter().flat_map(|it| (0..COLUMNS).map(move |column| tie(it.head, column)));
        let places: Vec<(DVec3, f64)> = self.openings.iter().map(|it| (it.rest.centre(), it.rest.size().x)).collect();
        let reach = |vertex: usize| {
            let point = self.skin.positions[vertex];
            let near = |&(centre, width): &(DVec3, f64)| {
                let beyond = (point.distance(centre) / width - 0.9).max(0.0);
                (SPREAD[usize::from(point.y < centre.y)].powi(-2) + 12.0 * beyond * beyond).sqrt().recip()
            };
            places.iter().map(near).fold(1e-3, f64::max)
        };
        Membrane::new(&self.skin, &reach, ties.collect(), STRENGTH)
    }
}
