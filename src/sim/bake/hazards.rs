//! Warnings of what UniVRM's job-based runtime does and the lab does not copy: a race between springs, and NaN.

use super::links::Link;
use super::scene::Assembly;
use super::world::Posed;
use crate::avatar::rig::LimitRange;
use crate::base::error::Warning;
use std::collections::BTreeMap;

/// Gravity leaves a link exactly at rest if its part across the link is below this share of the link's stiffness.
const NO_BEND: f64 = 1e-6;

/// `hits` lists the colliders of each chain.
pub fn warnings(scene: &Assembly, links: &[Link], hits: &[Vec<usize>], bind: &Posed) -> Vec<Warning> {
    let mut warnings = races(scene, links, hits);
    let bone = |link: &Link| bind.matrices[link.tail].translation - bind.matrices[link.node].translation;
    let rests = |link: &Link| {
        let params = scene.entries[link.entry].params;
        let across = (params.gravity_direction * params.gravity).cross(bone(link).normalize_or_zero());
        bone(link).length() > 0.0 && across.length() <= NO_BEND * params.stiffness.abs()
    };
    let hinged =
        |link: &Link| matches!(scene.entries[link.entry].limit.map(|it| it.range), Some(LimitRange::Hinge { .. }));
    type Exposure<'a> = &'a dyn Fn(&Link) -> bool;
    let causes: [(Exposure, &str); 3] = [
        (&|link| bone(link).length() == 0.0, "gives NaN for a link of no length"),
        (&rests, "can give NaN for a link that is exactly at rest, most often a vertical one that no gravity bends"),
        (&hinged, "can give NaN for a link that points along its hinge's pin, or opposite the middle of its range"),
    ];
    for (is_exposed, cause) in causes {
        let exposed: Vec<&Link> = links.iter().filter(|link| is_exposed(link)).collect();
        warnings.extend(exposed.first().map(|first| {
            let others = if exposed.len() > 1 { format!(" and {} more", exposed.len() - 1) } else { String::new() };
            let text = format!("UniVRM 0.131 {cause}. That concerns this link{others}; the lab stays finite");
            Warning::new(&scene.nodes[first.node].label, text)
        }));
    }
    warnings
}

/// One warning for each chain that reads a node which another chain turns.
fn races(scene: &Assembly, links: &[Link], hits: &[Vec<usize>]) -> Vec<Warning> {
    let turned_by: BTreeMap<usize, usize> =
        links.iter().map(|link| (link.node, scene.entries[link.entry].chain)).collect();
    let race = |(index, hits): (usize, &Vec<usize>)| {
        let chain = &scene.chains[index];
        let heads = &scene.entries[chain.entries.start..chain.entries.end - 1];
        let parents = heads.iter().map(|entry| (scene.nodes[entry.node].parent, "hangs from"));
        let carriers = hits.iter().map(|&hit| (scene.colliders[hit].node, "meets a collider on"));
        parents.chain(carriers).chain([(chain.center, "has its center on")]).find_map(|(node, how)| {
            let other = turned_by.get(&node?).filter(|&&other| other != index)?;
            let text = format!(
                "it {how} `{}`, which `{}` turns. UniVRM steps springs in parallel, so they race there; the lab takes them \
                 in listed order",
                scene.nodes[node?].label, scene.chains[*other].chain.name
            );
            Some(Warning::new(scene.plan.qualified(chain.id.actor, &chain.chain.name), text))
        })
    };
    hits.iter().enumerate().filter_map(race).collect()
}
