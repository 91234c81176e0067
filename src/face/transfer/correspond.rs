//! Which point of the fitted template each vertex of the head follows.

use crate::base::error::unknown;
use crate::base::fault::{Fault, Faults};
use crate::face::mesh::{Hit, Mesh, Seed, Surface, lowest_linked};
use glam::{DVec3, DVec4};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::str::FromStr;

/// How much worse a patch may match, in centimetres of the weighted rule, for the sake of following its surroundings.
const CONTINUITY: f64 = 0.3;
/// The mean cosine with its neighbours' normals under which a vertex's own is not believed.
const FOLDED: f64 = -0.3;

/// How a vertex of the head chooses the vertex of the template whose triangles it searches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rule {
    /// The nearest. It picks teeth that lie just behind the lips.
    Nearest,
    /// The nearest whose normal is within a right angle.
    Oriented,
    /// The least `distance + 1 cm * (1 - cosine of the normals)`.
    #[default]
    Weighted,
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let rules = [("nearest", Self::Nearest), ("oriented", Self::Oriented), ("weighted", Self::Weighted)];
        let found = rules.iter().find(|(known, _)| *known == name);
        found.map(|&(_, rule)| rule).ok_or_else(|| unknown("rule", name, rules.map(|(name, _)| name)))
    }
}

/// A point of `fitted` for every vertex of `head`. Both are in centimetres.
pub fn correspond(fitted: &Mesh, head: &Mesh, rule: Rule, faults: &Faults) -> Vec<Hit> {
    let surface = Surface::new(fitted.clone());
    let mut seed = match if faults.has(Fault::NearestVertexSeed) { Rule::Nearest } else { rule } {
        Rule::Nearest => Seed::NEAREST,
        Rule::Oriented => Seed { must_agree: true, ..Seed::NEAREST },
        Rule::Weighted => Seed::weighted(1.0),
    };
    if faults.has(Fault::SearchGivesUp) {
        seed.gives_up_after = 8;
    }
    let normals = wound_normals(&surface, head, faults);
    head.positions.par_iter().zip(normals).map(|(&point, normal)| surface.find(point, normal, seed)).collect()
}

/// The head's normals, as they would be if it were wound like `fitted`. Where decimation has folded the surface, so
/// that a vertex has none or faces against its neighbours, theirs stands in.
fn wound_normals(fitted: &Surface, head: &Mesh, faults: &Faults) -> Vec<DVec3> {
    let normals = head.normals();
    let winding = if faults.has(Fault::WindingIgnored) { 1.0 } else { fitted.winding(&head.positions, &normals) };
    let mut around = vec![DVec4::ZERO; normals.len()];
    for [a, b] in head.edges() {
        around[a] += normals[b].extend(1.0);
        around[b] += normals[a].extend(1.0);
    }
    let unfolded = |(own, around): (DVec3, DVec4)| {
        let is_folded = own == DVec3::ZERO || own.dot(around.truncate()) < FOLDED * around.w;
        winding * if is_folded { around.truncate().normalize_or_zero() } else { own }
    };
    normals.into_iter().zip(around).map(unfolded).collect()
}

/// Moves a patch that follows another island of the template than most of its own island does, if that one fits it
/// nearly as well, or is followed by nine tenths of a tooth or an eyeball. Upper and lower teeth, or a lid, its shadow
/// and the eyeball, overlap with the same normals, which no rule for one vertex can tell apart. Teeth that are joined
/// to the skin fit it badly, and stay as they are.
pub fn keep_surfaces_whole(fitted: &Mesh, head: &Mesh, faults: &Faults, hits: &mut [Hit]) {
    let (theirs, ours) = (fitted.islands(), head.islands());
    let normals = wound_normals(&Surface::new(fitted.clone()), head, faults);
    let followed: Vec<usize> = hits.iter().map(|hit| theirs.of[hit.corners[0]]).collect();
    let mut votes = vec![BTreeMap::<usize, usize>::new(); ours.areas.len()];
    ours.of.iter().zip(&followed).for_each(|(&island, &theirs)| *votes[island].entry(theirs).or_default() += 1);
    let most = |votes: &BTreeMap<_, _>| votes.iter().max_by_key(|(_, count)| **count).map_or(0, |(island, _)| *island);
    let usual: Vec<usize> = votes.iter().map(most).collect();
    let skin = ours.by_area()[0];
    let is_one_part = |island: usize| {
        island != skin && votes[island][&usual[island]] * 10 >= votes[island].values().sum::<usize>() * 9
    };

    let patch_of = lowest_linked(hits.len(), head.edges().into_iter().filter(|&[a, b]| followed[a] == followed[b]));
    let mut strays: Vec<usize> = (0..hits.len()).filter(|&vertex| followed[vertex] != usual[ours.of[vertex]]).collect();
    strays.sort_by_key(|&vertex| patch_of[vertex]);
    let mut surfaces = BTreeMap::new();
    for patch in strays.chunk_by(|&a, &b| patch_of[a] == patch_of[b]) {
        let island = ours.of[patch[0]];
        let (surface, kept) = surfaces.entry(usual[island]).or_insert_with(|| {
            let (part, kept) = fitted.part(|vertex| theirs.of[vertex] == usual[island]);
            (Surface::new(part), kept)
        });
        let again = |&vertex: &usize| {
            let hit = surface.find(head.positions[vertex], normals[vertex], Seed::weighted(1.0));
            Hit { corners: hit.corners.map(|corner| kept[corner]), ..hit }
        };
        let moved: Vec<Hit> = patch.par_iter().map(again).collect();
        let cost = |hit: &Hit| hit.distance - hit.agreement;
        let loss: f64 = patch.iter().zip(&moved).map(|(&vertex, hit)| cost(hit) - cost(&hits[vertex])).sum();
        // A match that was much the worse is another rule's, and stays to show what that rule does.
        if is_one_part(island) || loss.abs() < CONTINUITY * patch.len() as f64 {
            patch.iter().zip(moved).for_each(|(&vertex, hit)| hits[vertex] = hit);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::face::mesh::{Morph, ShapeMeter, sheet};

    fn reversed(mut mesh: Mesh) -> Mesh {
        mesh.triangles.iter_mut().for_each(|triangle| triangle.reverse());
        mesh
    }

    /// Tears and frozen vertices when a lip with one dimple follows a moving sheet that has a still one just behind it.
    fn dimpled_lip(rule: Rule, wind: fn(Mesh) -> Mesh, faults: &Faults) -> (usize, usize) {
        let (mut fitted, mut lip) = (sheet(5, 0.0), sheet(5, 0.0));
        fitted.extend([reversed(sheet(5, -0.14))]);
        lip.positions[12].z = -0.1;
        let deltas = [[DVec3::NEG_Y * 4.0; 25], [DVec3::ZERO; 25]].concat();
        let hits = correspond(&fitted, &wind(lip.clone()), rule, faults);
        let measures =
            ShapeMeter::new(&lip, 0.01).measure(&Morph::new("open", hits.iter().map(|hit| hit.blend(&deltas))));
        (measures.tears, measures.frozen)
    }

    #[test]
    fn only_the_nearest_rule_freezes_a_dimple_onto_the_teeth() {
        for wind in [std::convert::identity, reversed] {
            let outcome = |rule| dimpled_lip(rule, wind, &Faults::default());
            assert_eq!([Rule::Nearest, Rule::Oriented, Rule::Weighted].map(outcome), [(6, 1), (0, 0), (0, 0)]);
        }
        assert_eq!(dimpled_lip(Rule::Weighted, reversed, &Fault::NearestVertexSeed.into()), (6, 1));
    }
}
