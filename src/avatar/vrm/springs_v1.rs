//! `VRMC_springBone` and its extended colliders.

use super::loader::Loader;
use super::{EXTENDED_COLLIDER, Entry, LIMIT};
use crate::avatar::rig::{Chain, Collider, ColliderGroup, Joint, Shape, ShapeKind};
use crate::base::error::Result;
use crate::base::fault::Fault;
use glam::DVec3;
use std::collections::BTreeSet;

const SKIPPED: &str = "the collider is skipped";

impl Loader<'_> {
    pub(super) fn springs_v1(&mut self, extension: &Entry) -> Result<()> {
        let version = extension.get("specVersion");
        if version.exists() && !matches!(version.text(), Some("1.0" | "1.0-beta")) {
            self.invalid(&version, "the version is unknown", "it is read as 1.0, but three-vrm ignores these springs")?;
        }
        let mut colliders = Vec::new();
        for (number, entry) in extension.get("colliders").items()?.iter().enumerate() {
            colliders.push(self.collider_v1(entry, number)?);
        }
        if self.has(Fault::SkippedEntryShiftsIndices) {
            colliders.retain(Option::is_some);
        }
        for entry in extension.get("colliderGroups").items()? {
            self.collider_group_v1(&entry, &colliders)?;
        }
        self.keep_grouped(colliders);
        extension.get("springs").items()?.iter().try_for_each(|spring| self.spring(spring))
    }

    fn collider_v1(&mut self, entry: &Entry, number: usize) -> Result<Option<Collider>> {
        let extended = entry.extension(EXTENDED_COLLIDER);
        let base = self.shape(&entry.get("shape"), false)?;
        let replacement = self.shape(&extended.get("shape"), true)?;
        let shape = if replacement.is_none() || extended.get("specVersion").text() == Some("1.0") {
            replacement.or(base)
        } else {
            let remedy = match base {
                Some(_) => "the base shape is used instead, as three-vrm does, except under `univrm`",
                None => "it is used because there is no base shape, but three-vrm refuses the file",
            };
            self.invalid(&extended, "its `specVersion` is not \"1.0\"", remedy)?;
            base.or(replacement)
        };
        if shape.is_none() {
            self.invalid(entry, "it has no known shape", SKIPPED)?;
        }
        self.warn_unsimulated(entry, extension_names(entry)?.filter(|&name| name != EXTENDED_COLLIDER).collect());
        let node = self.node(&entry.get("node"), SKIPPED)?;
        let collider = node.zip(shape).map(|(node, shape)| self.collider(entry, number, node, shape)).transpose()?;
        Ok(collider.map(|collider| Collider {
            unversioned: replacement.filter(|&it| it != collider.shape),
            base: base.filter(|&it| it != collider.shape.stand_in()),
            ..collider
        }))
    }

    fn shape(&mut self, entry: &Entry, extended: bool) -> Result<Option<Shape>> {
        let kinds = if extended { ShapeKind::ALL } else { &[ShapeKind::Sphere, ShapeKind::Capsule] };
        let Some(&kind) = kinds.iter().find(|kind| entry.get(kind.name()).exists()) else { return Ok(None) };
        if kinds.iter().filter(|kind| entry.get(kind.name()).exists()).count() > 1 {
            self.invalid(entry, "it has more than one shape", &format!("the `{}` is used", kind.name()))?;
        }
        let body = entry.get(kind.name());
        let offset = self.vector(&body.get("offset"), DVec3::ZERO)?;
        let mut size = || -> Result<_> {
            Ok((self.not_negative(&body.get("radius"), 0.0)?, extended && body.get("inside").flag()?))
        };
        Ok(match kind {
            ShapeKind::Sphere => {
                size().map(|(radius, inside)| Some(Shape::Sphere { center: offset, radius, inside }))?
            }
            ShapeKind::Capsule => {
                let (radius, inside) = size()?;
                Some(Shape::Capsule { from: offset, to: self.vector(&body.get("tail"), DVec3::ZERO)?, radius, inside })
            }
            ShapeKind::Plane => {
                let normal = self.vector(&body.get("normal"), DVec3::Z)?;
                (normal != DVec3::ZERO).then_some(Shape::Plane { point: offset, normal })
            }
        })
    }

    /// Adds a group whose colliders are still numbered as in the file.
    fn collider_group_v1(&mut self, entry: &Entry, colliders: &[Option<Collider>]) -> Result<()> {
        let references = entry.get("colliders").items()?;
        if references.is_empty() {
            self.invalid(entry, "the group has no colliders", "it stays empty")?;
        }
        let mut group = ColliderGroup { name: entry.name()?, colliders: Vec::new() };
        for reference in &references {
            let number = self.reference(reference, "collider", colliders.len(), "it is skipped")?;
            group.colliders.extend(number.filter(|&number| colliders[number].is_some()));
        }
        if !(group.colliders.is_empty() && self.has(Fault::SkippedEntryShiftsIndices)) {
            self.rig.groups.push(group);
        }
        Ok(())
    }

    /// Keeps the colliders that groups refer to, and renumbers those references.
    fn keep_grouped(&mut self, colliders: Vec<Option<Collider>>) {
        let used: BTreeSet<usize> = self.rig.groups.iter().flat_map(|group| &group.colliders).copied().collect();
        let mut renumbered = Vec::new();
        for (number, collider) in colliders.into_iter().enumerate() {
            renumbered.push(self.rig.colliders.len());
            match collider {
                Some(collider) if used.contains(&number) => self.rig.colliders.push(collider),
                Some(collider) => self.warn(collider.entry, "it is in no group, so it acts on nothing"),
                None => {}
            }
        }
        for number in self.rig.groups.iter_mut().flat_map(|group| &mut group.colliders) {
            *number = renumbered[*number];
        }
    }

    fn spring(&mut self, entry: &Entry) -> Result<()> {
        let joints = entry.get("joints").items()?;
        let template = Chain { name: entry.name()?, ..self.chain_template(entry, joints.len())? };
        match joints.len() {
            0 => self.invalid(entry, "the spring has no joints", "it is skipped")?,
            1 => self.warn(entry, "the spring has one joint and no tail for it, so nothing swings"),
            _ => {}
        }
        let mut unsimulated: BTreeSet<&str> = extension_names(entry)?.collect();
        let mut chain = template.clone();
        for joint in &joints {
            let limited =
                joint.get("angleLimit").exists() || joint.extension(EXTENDED_COLLIDER).get("angleLimit").exists();
            unsimulated.extend(extension_names(joint)?.filter(|name| ![EXTENDED_COLLIDER, LIMIT].contains(name)));
            unsimulated.extend(limited.then_some("angleLimit"));
            let direction = self.vector(&joint.get("gravityDir"), self.default_gravity_direction())?;
            let params = self.joint_params(joint, "stiffness", direction)?;
            let Some(node) = self.node(&joint.get("node"), "the joint is dropped")? else {
                chain.dropped.push(chain.joints.len());
                continue;
            };
            if let Some(before) =
                chain.joints.last().filter(|before| !self.rig.ancestors(node).any(|n| n == before.node))
            {
                let problem = format!("`{}` is not a descendant of `{}`", self.labels[node], self.labels[before.node]);
                self.invalid(joint, problem, "the chain is cut there")?;
                self.add_linked(std::mem::replace(&mut chain, Chain { name: String::new(), ..template.clone() }))?;
            }
            chain.joints.push(Joint { node, params, limit: self.limit(joint)? });
        }
        self.warn_unsimulated(entry, unsimulated);
        self.add_linked(chain)
    }

    fn add_linked(&mut self, mut chain: Chain) -> Result<()> {
        if let Some(last) = chain.joints.last_mut()
            && last.limit.take().is_some()
        {
            self.warn(&chain.entry, format!("`{}` is only a tail, so its limit is ignored", self.labels[last.node]));
        }
        if chain.links() > 0 { self.add_chain(chain) } else { Ok(()) }
    }

    fn warn_unsimulated(&mut self, entry: &Entry, names: BTreeSet<&str>) {
        if !names.is_empty() {
            let names = Vec::from_iter(names).join(", ");
            self.warn(
                entry,
                format!("the lab does not simulate {names}, so an engine that does will move differently"),
            );
        }
    }
}

fn extension_names<'a>(entry: &Entry<'a>) -> Result<impl Iterator<Item = &'a str> + use<'a>> {
    Ok(entry.get("extensions").members()?.into_iter().map(|(name, _)| name))
}
