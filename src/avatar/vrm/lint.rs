//! Oddities of a rig that hold whatever it was read from.

use crate::avatar::rig::{Hierarchy, Rig};
use crate::base::error::{Result, Warning};
use glam::DAffine3;
use std::collections::BTreeMap;

/// A link under this many metres has hardly any direction in single precision: a hundred rounding steps at head height.
const NEAR_ZERO_LINK_M: f64 = 1e-5;

/// What is odd about a chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Oddity {
    NearZeroLink,
    TurnedTwice,
    SwingsHumanBone,
}

/// Warns of links of almost no length, nodes that two chains turn, and humanoid bones that swing.
pub fn lint(rig: &Rig) -> Result<Vec<Warning>> {
    Ok(oddities(rig)?.into_iter().map(|(_, _, warning)| warning).collect())
}

/// The warnings of [`lint`], each with its kind and its chain.
pub(crate) fn oddities(rig: &Rig) -> Result<Vec<(Oddity, usize, Warning)>> {
    let world = Hierarchy::new(rig)?.world(&DAffine3::IDENTITY, &rig.rest_pose());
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
