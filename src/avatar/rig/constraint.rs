//! Node constraints (VRMC_node_constraint), evaluated before the springs.

use super::{Rig, Transform, rotation_between};
use crate::base::error::Warning;
use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Makes one node's rotation follow another node.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constraint {
    /// The node that is turned.
    pub node: usize,
    /// The node that it follows.
    pub source: usize,
    /// How it follows.
    pub kind: ConstraintKind,
    /// From 0, the bind rotation, to 1.
    pub weight: f64,
}

/// What a constraint takes from its source.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConstraintKind {
    /// Its whole local rotation.
    Rotation,
    /// Its rotation about this local axis.
    Roll(DVec3),
    /// Its position, at which this local axis is aimed.
    Aim(DVec3),
}

/// A rig's constraints, each after those that it depends on.
#[derive(Clone, Debug)]
pub struct ConstraintOrder {
    ordered: Vec<Constraint>,
    /// One for each constraint left out because of a cycle.
    pub warnings: Vec<Warning>,
}

impl ConstraintOrder {
    /// Orders the constraints of `rig`.
    pub fn new(rig: &Rig) -> Self {
        let mut waiting = vec![0_usize; rig.nodes.len()];
        let mut dependents = vec![Vec::new(); rig.nodes.len()];
        let mut pending: BTreeMap<usize, Constraint> = rig.constraints.iter().map(|c| (c.node, *c)).collect();
        for constraint in pending.values() {
            for input in constraint.inputs(rig).into_iter().filter(|input| pending.contains_key(input)) {
                waiting[constraint.node] += 1;
                dependents[input].push(constraint.node);
            }
        }
        let mut ready: Vec<usize> = pending.keys().copied().filter(|&node| waiting[node] == 0).collect();
        let mut ordered = Vec::new();
        while let Some(node) = ready.pop() {
            ordered.extend(pending.remove(&node));
            for &dependent in &dependents[node] {
                waiting[dependent] -= 1;
                if waiting[dependent] == 0 {
                    ready.push(dependent);
                }
            }
        }
        let skipped = |node| {
            let place = format!("nodes[{node}].extensions.VRMC_node_constraint");
            Warning::new(place, "it depends on a cycle of constraints, and is skipped")
        };
        Self { ordered, warnings: pending.into_keys().map(skipped).collect() }
    }

    /// Turns the constrained nodes of `pose`.
    pub fn apply(&self, rig: &Rig, pose: &mut [Transform]) {
        for constraint in &self.ordered {
            let rest = rig.nodes[constraint.node].rest.rotation;
            pose[constraint.node].rotation = rest.slerp(constraint.target(rig, pose), constraint.weight).normalize();
        }
    }
}

impl Constraint {
    /// Makes `node` follow `source` fully.
    pub fn new(node: usize, source: usize, kind: ConstraintKind) -> Self {
        Self { node, source, kind, weight: 1.0 }
    }

    /// The nodes whose rotation this constraint reads.
    pub fn inputs(&self, rig: &Rig) -> Vec<usize> {
        match self.kind {
            ConstraintKind::Aim(_) => {
                rig.ancestors(self.node).chain(rig.ancestors(self.source)).filter(|&node| node != self.node).collect()
            }
            _ => vec![self.source],
        }
    }

    fn target(&self, rig: &Rig, pose: &[Transform]) -> DQuat {
        let rest = rig.nodes[self.node].rest.rotation;
        let (source, source_rest) = (pose[self.source].rotation, rig.nodes[self.source].rest.rotation);
        match self.kind {
            ConstraintKind::Rotation => rest * source_rest.inverse() * source,
            ConstraintKind::Roll(axis) => {
                let change = rest.inverse() * source * source_rest.inverse() * rest;
                rest * rotation_between(change * axis, axis) * change
            }
            ConstraintKind::Aim(axis) => {
                let position = |node: usize| {
                    let lift = |point, above: usize| pose[above].matrix().transform_point3(point);
                    rig.ancestors(node).fold(pose[node].translation, lift)
                };
                let parent =
                    rig.ancestors(self.node).fold(DQuat::IDENTITY, |below, above| pose[above].rotation * below);
                let aim = rotation_between(parent * rest * axis, position(self.source) - position(self.node));
                parent.inverse() * aim * parent * rest
            }
        }
    }
}
