//! What the specifications forbid that no single entry shows: rules across springs, over the humanoid, and on what a
//! file must declare. Few of them bear on the motion, so most are looked at only when loading is strict.

use super::loader::Loader;
use super::t_pose::{above, required_bones};
use super::{CONSTRAINT, EXPRESSION_PRESETS, Entry, SPRINGS, VRM0, VRM1};
use crate::avatar::rig::{Chain, ConstraintOrder, HumanBone, Version};
use crate::base::error::{Error, Result};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

impl Loader<'_> {
    pub(super) fn rules(&mut self, root: &Entry) -> Result<()> {
        if root.extension(SPRINGS).exists() {
            self.spring_rules()?;
        }
        if self.is_strict() {
            self.humanoid_rules(root)?;
            self.constraint_rules()?;
            declarations(root)?;
        }
        Ok(())
    }

    /// No node is in two springs, even as one that a spring skips. A center is above its spring, and below no other.
    fn spring_rules(&mut self) -> Result<()> {
        let (mut owners, chains) = (BTreeMap::<usize, usize>::new(), self.rig.chains.clone());
        let turns = |chain: &Chain, node: usize| chain.turning().iter().any(|joint| joint.node == node);
        for (number, chain) in chains.iter().enumerate() {
            let (first, last) = (chain.joints[0].node, chain.joints[chain.joints.len() - 1].node);
            let above_last = self.rig.ancestors(last).take_while(|&node| node != first).chain([first]);
            let span: Vec<usize> = std::iter::once(last).chain(above_last).collect();
            let shared = span.iter().find_map(|node| Some((*node, &chains[*owners.get(node)?])));
            if let Some((node, other)) = shared {
                let problem = format!(
                    "`{}` is in the spring `{}` too, counting the nodes that each skips",
                    self.labels[node], other.name
                );
                // A node that both turn has a warning of its own.
                if self.is_strict() || !span.iter().any(|&node| turns(chain, node) && turns(other, node)) {
                    self.invalid(&chain.entry, problem, "both are simulated")?;
                }
            }
            owners.extend(span.into_iter().map(|node| (node, number)));
        }
        for (number, chain) in chains.iter().enumerate() {
            let (Some(center), first) = (chain.center, chain.joints[0].node) else { continue };
            let (place, label) = (format!("{}.center", chain.entry), self.labels[center].clone());
            if center != first && self.rig.ancestors(first).all(|node| node != center) {
                self.invalid(
                    &place,
                    format!("`{label}` is neither the first joint nor above it"),
                    "it is used as it is",
                )?;
            }
            let mut carriers = self.rig.ancestors(center).chain([center]).filter_map(|node| owners.get(&node));
            if let Some(&other) = carriers.find(|&&owner| owner != number) {
                self.forbidden(&place, format!("`{label}` is in or below another spring, `{}`", chains[other].name))?;
            }
        }
        Ok(())
    }

    fn humanoid_rules(&self, root: &Entry) -> Result<()> {
        let rig = &self.rig;
        let (extension, also) = match rig.version {
            Version::Vrm0 => (VRM0, [HumanBone::Chest, HumanBone::Neck].as_slice()),
            Version::Vrm1 => (VRM1, [].as_slice()),
            Version::Bare => return Ok(()),
        };
        let place = root.extension(extension).get("humanoid").get("humanBones");
        if let Some(bone) = required_bones().chain(also.iter().copied()).find(|bone| !rig.humanoid.contains_key(bone)) {
            return Err(place.error(format!("`{}` is required", bone.name())));
        }
        let mut bone_of = BTreeMap::new();
        for (&bone, &node) in &rig.humanoid {
            let (name, label) = (bone.name(), &self.labels[node]);
            let parent = above(bone, |above| Some((above, *rig.humanoid.get(&above)?)));
            let is_later_knuckle = ["ThumbProximal", "Intermediate", "Distal"].iter().any(|end| name.ends_with(end));
            let needed = bone.parent().filter(|_| is_later_knuckle || bone == HumanBone::UpperChest);
            let problem = if let Some(other) = bone_of.insert(node, name) {
                format!("`{label}` is both `{other}` and `{name}`")
            } else if let Some((parent, _)) = parent.filter(|&(_, above)| rig.ancestors(node).all(|it| it != above)) {
                format!("`{name}` is not below `{}`", parent.name())
            } else if rig.version == Version::Vrm0 {
                continue;
            } else if let Some(needed) = needed.filter(|needed| !rig.humanoid.contains_key(needed)) {
                format!("`{name}` needs `{}`", needed.name())
            } else if rig.nodes[node].rest.scale.min_element() <= 0.0 {
                format!("the scale of `{name}` is not positive")
            } else {
                continue;
            };
            return Err(place.error(problem));
        }
        Ok(())
    }

    fn constraint_rules(&self) -> Result<()> {
        let place = |node: usize| format!("nodes[{node}].extensions.{CONSTRAINT}");
        for constraint in &self.rig.constraints {
            if constraint.source == constraint.node {
                return Err(Error::input(place(constraint.node), "it is its own source"));
            }
            if !(0.0..=1.0).contains(&constraint.weight) {
                return Err(Error::input(
                    place(constraint.node),
                    format!("its weight, {}, is outside 0 to 1", constraint.weight),
                ));
            }
        }
        let cycles = ConstraintOrder::new(&self.rig).warnings;
        cycles.first().map_or(Ok(()), |cycle| Err(Error::input(&cycle.place, "it depends on a cycle of constraints")))
    }
}

/// Versions, the licence, expressions' names, and the list of extensions.
fn declarations(root: &Entry) -> Result<()> {
    let (vrm, nodes) = (root.extension(VRM1), root.get("nodes").items()?);
    let constraints = nodes.iter().map(|node| node.extension(CONSTRAINT));
    for extension in constraints.chain([vrm.clone(), root.extension(SPRINGS)]).filter(Entry::exists) {
        if !matches!(extension.get("specVersion").text(), Some("1.0" | "1.0-beta")) {
            return Err(extension.get("specVersion").expected("\"1.0\""));
        }
    }
    let has_parts = |node: &&Entry| ["translation", "rotation", "scale"].iter().any(|part| node.get(part).exists());
    if let Some(node) = nodes.iter().filter(has_parts).find(|node| node.get("matrix").exists()) {
        return Err(node.error("it has a `matrix`, and a translation, rotation or scale too"));
    }
    if vrm.exists() {
        let meta = vrm.get("meta");
        let required = [meta.get("name"), meta.get("authors").at(0), meta.get("licenseUrl")];
        if let Some(missing) = required.iter().find(|entry| entry.text().is_none()) {
            return Err(missing.expected("text"));
        }
        for (name, entry) in vrm.get("expressions").get("custom").members()? {
            if EXPRESSION_PRESETS.iter().any(|preset| preset.0 == name) {
                return Err(entry.error("a custom expression has a preset's name"));
            }
        }
    }
    let used = root.get("extensionsUsed");
    let listed: BTreeSet<&str> = used.items()?.iter().filter_map(Entry::text).collect();
    let mut present: BTreeSet<&str> = root.get("extensionsRequired").items()?.iter().filter_map(Entry::text).collect();
    root.value().into_iter().for_each(|document| gather_extensions(document, &mut present));
    present.difference(&listed).next().map_or(Ok(()), |name| Err(used.error(format!("{name} is not listed"))))
}

/// The name of every extension within `value`. What `extras` hold is their author's own affair.
fn gather_extensions<'a>(value: &'a Value, names: &mut BTreeSet<&'a str>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| gather_extensions(item, names)),
        Value::Object(members) => {
            let extensions = members.get("extensions").and_then(Value::as_object);
            names.extend(extensions.into_iter().flat_map(|extensions| extensions.keys().map(String::as_str)));
            members.iter().filter(|(key, _)| *key != "extras").for_each(|(_, member)| gather_extensions(member, names));
        }
        _ => {}
    }
}
