//! VRM 0.x `secondaryAnimation`: every node under a listed root is a joint.

use super::Entry;
use super::loader::Loader;
use crate::avatar::rig::{Chain, ColliderGroup, Joint, JointParams, Shape};
use crate::base::error::Result;
use crate::base::fault::Fault;
use glam::DVec3;
use std::collections::BTreeSet;

/// The length of the tail that a leaf is given, in its own frame.
pub(crate) const LEAF_TAIL_M: f64 = 0.07;

impl Loader<'_> {
    pub(super) fn springs_v0(&mut self, animation: &Entry) -> Result<()> {
        for group in animation.get("colliderGroups").items()? {
            self.collider_group_v0(&group)?;
        }
        let carriers = self.rig.colliders.iter().map(|collider| collider.node).collect();
        for group in animation.get("boneGroups").items()? {
            let direction = self.vector_v0(&group.get("gravityDir"), self.default_gravity_direction())?;
            let params = self.joint_params(&group, "stiffiness", direction)?;
            if group.get("stiffness").exists() {
                self.warn(group.get("stiffness"), "VRM 0.x spells this `stiffiness`, so it is ignored");
            }
            let roots = group.get("bones").items()?;
            let template = self.chain_template(&group, roots.len())?;
            if roots.is_empty() {
                self.warn(&group, "the bone group has no bones");
            }
            for root in roots {
                if let Some(node) = self.node(&root, "the root bone is skipped")? {
                    self.subtree(node, &Chain { entry: root.to_string(), ..template.clone() }, params, &carriers)?;
                }
            }
        }
        Ok(())
    }

    fn collider_group_v0(&mut self, entry: &Entry) -> Result<()> {
        let mut group = ColliderGroup::default();
        if let Some(node) = self.node(&entry.get("node"), "its colliders are skipped")? {
            let flip = if self.has(Fault::V0ColliderNotFlipped) { DVec3::ONE } else { DVec3::new(1.0, 1.0, -1.0) };
            for sphere in entry.get("colliders").items()? {
                let center = self.vector_v0(&sphere.get("offset"), DVec3::ZERO)? * flip;
                let radius = self.not_negative(&sphere.get("radius"), 0.0)?;
                let number = self.rig.colliders.len();
                let collider = self.collider(&sphere, number, node, Shape::Sphere { center, radius, inside: false })?;
                self.rig.colliders.push(collider);
                group.colliders.push(number);
            }
            if group.colliders.is_empty() {
                self.warn(entry, "the group has no colliders");
            }
            group.name = self.labels[node].clone();
        }
        if !(group.colliders.is_empty() && self.has(Fault::SkippedEntryShiftsIndices)) {
            self.rig.groups.push(group);
        }
        Ok(())
    }

    /// Cuts the subtree at `root` into runs of first children, in pre-order.
    fn subtree(
        &mut self,
        root: usize,
        template: &Chain,
        params: JointParams,
        carriers: &BTreeSet<usize>,
    ) -> Result<()> {
        let mut starts = vec![root];
        while let Some(start) = starts.pop() {
            let run: Vec<usize> =
                std::iter::successors(Some(start), |&node| self.children[node].first().copied()).collect();
            if !self.has(Fault::V0BranchesRigid) {
                starts.extend(run.iter().flat_map(|&node| self.children[node].iter().skip(1).rev()));
            }
            let leaf = run[run.len() - 1];
            let mut tail = self.rig.nodes[leaf].rest.translation.normalize_or_zero() * LEAF_TAIL_M;
            if carriers.contains(&leaf) {
                let text = format!("three-vrm takes the collider on `{}` for that leaf's tail", self.labels[leaf]);
                self.warn(&template.entry, text + ", so the leaf never swings there or here");
                tail = DVec3::ZERO;
            }
            let chain = Chain {
                joints: run.into_iter().map(|node| Joint::new(node, params)).collect(),
                virtual_tail: (!self.has(Fault::V0LeafWithoutTail)).then_some(tail),
                ..template.clone()
            };
            if chain.links() > 0 {
                self.add_chain(chain)?;
            }
        }
        Ok(())
    }

    /// A 0.x vector, `{ "x": x, "y": y, "z": z }`.
    fn vector_v0(&mut self, entry: &Entry, default: DVec3) -> Result<DVec3> {
        match entry.value() {
            None => return Ok(default),
            Some(value) if !value.is_object() => return Err(entry.expected("an object with x, y and z")),
            Some(_) => {}
        }
        let parts = ["x", "y", "z"].map(|axis| entry.get(axis));
        let vector = DVec3::new(parts[0].number_or(0.0)?, parts[1].number_or(0.0)?, parts[2].number_or(0.0)?);
        if let Some(missing) = parts.iter().find(|part| !part.exists()) {
            self.invalid(missing, "it is missing", "it is read as 0, as three-vrm does")?;
        }
        Ok(self.zeroed_by_fault(vector, parts))
    }
}
