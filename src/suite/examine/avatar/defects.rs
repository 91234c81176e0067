//! What is wrong in the file: broken entries, doubtful chains, joints inside colliders, and cycles.

use super::survey::{Survey, finding, listed, of_chain};
use crate::avatar::rig::{Chain, ConstraintOrder, Shape};
use crate::avatar::vrm::{self, Oddity};
use crate::base::error::Result;
use crate::base::verdict::amount;
use crate::checks::{TOUCH, point_clearance};
use crate::results::outcome::{Finding, Severity};
use std::collections::BTreeSet;

pub(super) const STARTS_INSIDE: &str = "starts inside a collider";

pub(super) fn find(survey: &Survey) -> Result<Vec<Finding>> {
    let rig = &survey.rig;
    let oddities = vrm::oddities(rig)?;
    // Chains were renamed since loading, so a warning is known again by its place and its first words.
    let opening = |warning: &crate::base::error::Warning| {
        (warning.place.clone(), warning.text.split(':').next().map(str::to_owned))
    };
    let known: BTreeSet<_> = oddities.iter().map(|(_, _, warning)| opening(warning)).collect();
    let entries = rig.warnings.iter().filter(|warning| !known.contains(&opening(warning)));
    let mut findings: Vec<Finding> =
        entries.map(|warning| finding(Severity::Warning, "file entry", warning.to_string(), "")).collect();
    for (oddity, chain, warning) in oddities {
        let (trouble, advice) = match oddity {
            Oddity::NearZeroLink => ("near-zero link", "Move the two nodes apart, or leave one out of the chain"),
            Oddity::TurnedTwice => {
                ("node in two chains", "List only the topmost root: engines differ on which entry stands")
            }
            Oddity::BindOutsideLimit => ("bind pose outside its limit", "Widen the limit, or change its `rotation`"),
            Oddity::TouchyLimitFrame => {
                ("limit on a link that is nearly along -Y", "Give the node a rotation that puts its link along +Y")
            }
            Oddity::SwingsHumanBone => {
                ("humanoid bone swings", "Map the bone to its own node in `humanoid.humanBones`")
            }
        };
        findings.push(of_chain(&rig.chains[chain], finding(Severity::Warning, trouble, warning.text, advice)));
    }
    let cycles = ConstraintOrder::new(rig).warnings;
    findings
        .extend(cycles.iter().map(|warning| finding(Severity::Warning, "constraint cycle", warning.to_string(), "")));
    findings.extend(rig.chains.iter().filter_map(|chain| starts_inside(survey, chain)));
    findings.extend(rig.chains.iter().filter_map(|chain| swinging_center(survey, chain)));
    findings.extend(carried_colliders(survey));
    Ok(findings)
}

fn starts_inside(survey: &Survey, chain: &Chain) -> Option<Finding> {
    let colliders = chain.colliders(&survey.rig).into_iter().map(|index| &survey.rig.colliders[index]);
    let shapes: Vec<(&str, Shape)> =
        colliders.map(|it| (it.name.as_str(), it.shape.placed(&survey.world[it.node], 1.0))).collect();
    let points = chain.points(&survey.world);
    let deepest = |(head, tail): (usize, &glam::DVec3)| {
        let depths = shapes
            .iter()
            .map(|(name, shape)| (chain.joints[head].params.radius - point_clearance(shape, *tail), *name, head));
        depths.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(depth, ..)| *depth > TOUCH)
    };
    let inside: Vec<_> = points[1..].iter().enumerate().filter_map(deepest).collect();
    let &(depth, collider, head) = inside.iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    let (bone, radius) = (survey.point_label(chain, head + 1), chain.joints[head].params.radius);
    let detail = format!(
        "`{bone}` starts {} inside `{collider}`, so it is thrown out on the first frame; {} of {} joints start inside one",
        amount(depth, "m"),
        inside.len(),
        chain.links()
    );
    let advice = match depth < radius {
        true => format!("Lower `hitRadius` from {} to under {}", amount(radius, "m"), amount(radius - depth, "m")),
        false => format!("Shrink or move `{collider}`, or take its group out of `colliderGroups`"),
    };
    let found = Finding {
        bone: Some(bone),
        collider: Some(collider.into()),
        measured: Some(depth),
        unit: "m".into(),
        ..finding(Severity::Warning, STARTS_INSIDE, detail, advice)
    };
    Some(of_chain(chain, found))
}

fn swinging_center(survey: &Survey, chain: &Chain) -> Option<Finding> {
    let center = chain.center?;
    let carrier = &survey.rig.chains[survey.swung_by[center]?].name;
    let detail = format!(
        "its center `{}` is moved by the chain `{carrier}`, which the specification forbids",
        survey.labels[center]
    );
    Some(of_chain(
        chain,
        finding(Severity::Warning, "center swings", detail, "Set `center` to a node above the springs"),
    ))
}

/// Chains that depend on others, and the cycles among them.
fn carried_colliders(survey: &Survey) -> Vec<Finding> {
    let rig = &survey.rig;
    let carriers = |chain: &Chain| -> BTreeSet<usize> {
        chain.colliders(rig).into_iter().filter_map(|collider| survey.swung_by[rig.colliders[collider].node]).collect()
    };
    let trunk = |chain: &Chain| survey.swung_by[rig.nodes[chain.joints[0].node].parent?];
    let cyclic =
        on_cycles(rig.chains.iter().map(|chain| carriers(chain).into_iter().chain(trunk(chain)).collect()).collect());
    let describe = |(number, chain): (usize, &Chain)| {
        let carriers = carriers(chain);
        let names: Vec<&str> = carriers.iter().map(|&carrier| rig.chains[carrier].name.as_str()).collect();
        let detail = format!("it collides with colliders that ride on {}", listed(&names));
        let found = if cyclic.contains(&number) {
            let advice = "Take one of those groups out of `colliderGroups`: some engines throw or hang on a cycle";
            finding(Severity::Warning, "collider cycle", detail + ", which in turn depend on it", advice)
        } else {
            let later = if carriers.last() > Some(&number) { ", listed later" } else { "" };
            let detail = format!("{detail}{later}; an engine that runs chains in parallel sees them a frame late");
            finding(Severity::Note, "collider on a chain", detail, "")
        };
        (!names.is_empty()).then(|| of_chain(chain, found))
    };
    rig.chains.iter().enumerate().filter_map(describe).collect()
}

/// What is left once everything that needs nothing, or that nothing needs, is peeled away.
fn on_cycles(mut needs: Vec<BTreeSet<usize>>) -> BTreeSet<usize> {
    let mut needed_by = vec![BTreeSet::new(); needs.len()];
    for (user, inputs) in needs.iter().enumerate() {
        inputs.iter().for_each(|&input| needed_by[input].extend([user]));
    }
    let mut left: BTreeSet<usize> = (0..needs.len()).collect();
    let mut pending = Vec::from_iter(left.clone());
    while let Some(item) = pending.pop() {
        if (needs[item].is_empty() || needed_by[item].is_empty()) && left.remove(&item) {
            for other in std::mem::take(&mut needs[item]).into_iter().chain(std::mem::take(&mut needed_by[item])) {
                needs[other].remove(&item);
                needed_by[other].remove(&item);
                pending.push(other);
            }
        }
    }
    left
}
