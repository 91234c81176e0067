//! Oddities of a rig that hold whatever it was read from.

use crate::avatar::rig::{Limit, Rig};
use crate::base::error::{Result, Warning};
use glam::{DQuat, DVec3};
use std::collections::BTreeMap;

/// A link under this many metres has hardly any direction in single precision: a hundred rounding steps at head height.
const NEAR_ZERO_LINK_M: f64 = 1e-5;

/// A bind pose that is outside its limit by less than this many degrees is on the edge.
const LIMIT_SLACK_DEGREES: f64 = 0.05;
/// Within this many degrees of -Y, the way that a link leans decides how its limit is spun about it.
const NEARLY_DOWN_DEGREES: f64 = 5.0;

/// What is odd about a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Oddity {
    NearZeroLink,
    TurnedTwice,
    SwingsHumanBone,
    BindOutsideLimit,
    TouchyLimitFrame,
}

/// Warns of links of almost no length, nodes that two chains turn, humanoid bones that swing, and surprising limits.
pub fn lint(rig: &Rig) -> Result<Vec<Warning>> {
    Ok(oddities(rig)?.into_iter().map(|(_, _, warning)| warning).collect())
}

/// The warnings of [`lint`], each with its kind and its chain.
pub(crate) fn oddities(rig: &Rig) -> Result<Vec<(Oddity, usize, Warning)>> {
    let world = rig.rest_world()?;
    let labels = rig.labels();
    let mut found = Vec::new();
    let mut note =
        |oddity, chain: usize, text: String| found.push((oddity, chain, Warning::new(&rig.chains[chain].entry, text)));
    let mut turned_by = BTreeMap::new();
    for (number, chain) in rig.chains.iter().enumerate() {
        let points = chain.points(&world);
        let mut shared = Vec::new();
        for (index, (joint, link)) in chain.joints.iter().zip(points.windows(2)).enumerate() {
            let (label, length) = (&labels[joint.node], link[0].distance(link[1]));
            if length < NEAR_ZERO_LINK_M {
                let tail = chain
                    .joints
                    .get(index + 1)
                    .map_or("its implied tail".into(), |next| format!("`{}`", labels[next.node]));
                note(
                    Oddity::NearZeroLink,
                    number,
                    format!("the link from `{label}` to {tail} has almost no length ({length:.1e} m)"),
                );
            }
            shared.extend(turned_by.insert(joint.node, number).map(|earlier| (label, &rig.chains[earlier].name)));
        }
        for (index, limit) in chain.limits() {
            let found = limit_oddities(
                &limit,
                chain.bone(&rig.nodes, index).normalize_or(DVec3::Y),
                &labels[chain.joints[index].node],
            );
            found.for_each(|(oddity, text)| note(oddity, number, text));
        }
        if let Some((label, earlier)) = shared.first() {
            let others =
                if shared.len() > 1 { format!(", with {} more below it", shared.len() - 1) } else { String::new() };
            note(Oddity::TurnedTwice, number, format!("`{label}` is in two chains{others}: `{earlier}` turns it too"));
        }
    }
    for (bone, node) in &rig.humanoid {
        if let Some(&chain) = turned_by.get(node) {
            let text = format!(
                "the humanoid's {} is the spring joint `{}`, so physics overrides its animation",
                bone.name(),
                labels[*node]
            );
            note(Oddity::SwingsHumanBone, chain, text);
        }
    }
    Ok(found)
}

/// What is odd about the limit of the joint `label`, whose link has the bind direction `axis`.
fn limit_oddities(limit: &Limit, axis: DVec3, label: &str) -> impl Iterator<Item = (Oddity, String)> {
    let excess = limit.range.excess(limit.rotation.inverse() * DVec3::Y).to_degrees();
    let outside = (excess > LIMIT_SLACK_DEGREES).then(|| {
        format!("the bind pose of `{label}` is {excess:.1} degrees outside its limit, so it snaps to the edge after each reset")
    });
    let spin_matters = limit.range.angles().1.is_some() || limit.rotation != DQuat::IDENTITY;
    let lean = libm::acos(-axis.y).to_degrees();
    let touchy = (spin_matters && axis.y as f32 > -1.0 && lean < NEARLY_DOWN_DEGREES).then(|| {
        format!("the link of `{label}` is {lean:.2} degrees from -Y, where a slight change of its lean spins its limit about it")
    });
    outside
        .map(|text| (Oddity::BindOutsideLimit, text))
        .into_iter()
        .chain(touchy.map(|text| (Oddity::TouchyLimitFrame, text)))
}
