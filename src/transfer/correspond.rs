//! Which point of the fitted template each vertex of the head follows.

use crate::error::unknown;
use crate::fault::{Fault, Faults};
use crate::mesh::{Hit, Mesh, Seed, Surface};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::str::FromStr;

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
    let (surface, normals) = (Surface::new(fitted.clone()), head.normals());
    let winding = if faults.has(Fault::WindingIgnored) { 1.0 } else { surface.winding(&head.positions, &normals) };
    let mut seed = match if faults.has(Fault::NearestVertexSeed) { Rule::Nearest } else { rule } {
        Rule::Nearest => Seed::NEAREST,
        Rule::Oriented => Seed { must_agree: true, ..Seed::NEAREST },
        Rule::Weighted => Seed::weighted(1.0),
    };
    if faults.has(Fault::SearchGivesUp) {
        seed.gives_up_after = 8;
    }
    head.positions.par_iter().zip(normals).map(|(&point, normal)| surface.find(point, normal * winding, seed)).collect()
}

/// Where nine tenths of a tooth or an eyeball follow one island of the template, so does the rest. Upper and lower
/// teeth overlap with the same normals, which no rule for one vertex can tell apart.
pub fn keep_islands_whole(fitted: &Mesh, head: &Mesh, hits: &mut [Hit]) {
    let (theirs, ours, normals) = (fitted.islands(), head.islands(), head.normals());
    let winding = Surface::new(fitted.clone()).winding(&head.positions, &normals);
    let mut members = vec![Vec::new(); ours.areas.len()];
    ours.of.iter().enumerate().for_each(|(vertex, &island)| members[island].push(vertex));
    let mut surfaces = BTreeMap::new();
    // The skin is left out: it may have teeth and a tongue joined to it.
    for island in ours.by_area().into_iter().skip(1) {
        let followed = |vertex: usize| theirs.of[hits[vertex].corners[0]];
        let mut all: Vec<usize> = members[island].iter().copied().map(followed).collect();
        all.sort_unstable();
        let usual = all[all.len() / 2];
        let strays: Vec<usize> = members[island].iter().copied().filter(|&vertex| followed(vertex) != usual).collect();
        if strays.is_empty() || strays.len() * 10 > all.len() {
            continue;
        }
        let (surface, kept) = surfaces.entry(usual).or_insert_with(|| {
            let (part, kept) = fitted.part(|vertex| theirs.of[vertex] == usual);
            (Surface::new(part), kept)
        });
        for vertex in strays {
            let hit = surface.find(head.positions[vertex], normals[vertex] * winding, Seed::weighted(1.0));
            hits[vertex] = Hit { corners: hit.corners.map(|corner| kept[corner]), ..hit };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::{Gauge, Morph, sheet};
    use glam::DVec3;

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
        let measures = Gauge::new(&lip, 0.01).measure(&Morph::new("open", hits.iter().map(|hit| hit.blend(&deltas))));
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
