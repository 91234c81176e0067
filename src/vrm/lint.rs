//! Oddities of a rig that hold whatever it was read from.

use crate::error::{Result, Warning};
use crate::rig::{Chain, Hierarchy, Rig};
use glam::DAffine3;
use std::collections::BTreeMap;

/// A link under this many metres has hardly any direction in single precision: a hundred rounding steps at head height.
const NEAR_ZERO_LINK_M: f64 = 1e-5;

/// Warns of links of almost no length, nodes that two chains turn, and humanoid bones that swing.
pub fn lint(rig: &Rig) -> Result<Vec<Warning>> {
    let world = Hierarchy::new(rig)?.world(&DAffine3::IDENTITY, &rig.rest_pose());
    let labels = rig.labels();
    let mut warnings = Vec::new();
    let mut turned_by: BTreeMap<usize, &Chain> = BTreeMap::new();
    for chain in &rig.chains {
        let place = if chain.entry.is_empty() { &chain.name } else { &chain.entry };
        let mut shared = Vec::new();
        for (index, joint) in chain.joints.iter().enumerate().take(chain.links()) {
            let (head, label) = (world[joint.node], &labels[joint.node]);
            let (link, tail) = match chain.joints.get(index + 1) {
                Some(next) => (world[next.node].translation - head.translation, format!("`{}`", labels[next.node])),
                None => (head.transform_vector3(chain.virtual_tail.unwrap_or_default()), "its implied tail".into()),
            };
            if link.length() < NEAR_ZERO_LINK_M {
                let text = format!("the link from `{label}` to {tail} has almost no length ({:.1e} m)", link.length());
                warnings.push(Warning::new(place, text));
            }
            shared.extend(turned_by.insert(joint.node, chain).map(|earlier| (label, earlier)));
        }
        if let Some((label, earlier)) = shared.first() {
            let others =
                if shared.len() > 1 { format!(", as are {} below it", shared.len() - 1) } else { String::new() };
            let text = format!("`{label}` is in two chains{others}: `{}` turns it too", earlier.name);
            warnings.push(Warning::new(place, text));
        }
    }
    for (bone, node) in &rig.humanoid {
        if let Some(chain) = turned_by.get(node) {
            let text =
                format!("the humanoid's {} is `{}`, a spring joint of `{}`", bone.name(), labels[*node], chain.name);
            warnings.push(Warning::new(&chain.entry, text + ", so the spring overrides its animation"));
        }
    }
    Ok(warnings)
}
