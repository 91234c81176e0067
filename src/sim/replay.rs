//! Every node's place on the frames of a finished run, whichever engine made it.

use super::plan::{Actor, Plan, Poser};
use crate::avatar::rig::{Pose, Rig};
use crate::base::error::{Error, Result};
use crate::trajectories::{BoneKind, Trajectory};
use glam::{DAffine3, Quat};

/// One actor of a run: its plan gives the body's pose, and its trajectory the springs'.
pub struct Replay<'a> {
    /// What was recorded.
    pub run: &'a Trajectory,
    actor: &'a Actor,
    poser: Poser<'a>,
    roots: &'a [DAffine3],
    rotations: &'a [Quat],
    /// The row of each node that has one.
    rows: Vec<Option<usize>>,
}

impl<'a> Replay<'a> {
    /// `run` must be that of `plan`.
    pub fn new(plan: &'a Plan, run: &'a Trajectory, actor: usize) -> Result<Self> {
        let (Some(source), Some(roots), Some(rotations)) =
            (plan.actors.get(actor), run.roots.get(actor), &run.rotations)
        else {
            return Err(Error::input("run", "it does not record the avatar's root and its joints' rotations"));
        };
        let mut rows = vec![None; source.rig.nodes.len()];
        let springs = run.bones.iter().enumerate().filter(|(_, it)| it.actor == actor && it.kind == BoneKind::Spring);
        for (row, bone) in springs {
            bone.node.and_then(|node| rows.get_mut(node)).into_iter().for_each(|place| *place = Some(row));
        }
        Ok(Self { run, actor: source, poser: Poser::new(source)?, roots, rotations, rows })
    }

    /// The actor's rig.
    pub fn rig(&self) -> &'a Rig {
        &self.actor.rig
    }

    /// The trajectory's row for a node of a chain.
    pub fn row(&self, node: usize) -> Option<usize> {
        self.rows[node]
    }

    /// Each node's world matrix on the `index`-th recorded frame.
    pub fn matrices(&self, index: usize) -> Vec<DAffine3> {
        self.sprung(index, &self.pose(index))
    }

    /// The same, with every spring joint in its bind rotation.
    pub fn rigid(&self, index: usize) -> Vec<DAffine3> {
        self.poser.hierarchy.world(&self.top(index), &self.pose(index))
    }

    /// The animated pose, with every spring joint in its bind rotation.
    pub fn pose(&self, index: usize) -> Pose {
        let mut pose = self.poser.pose(self.run.frames[index], self.run.times[index]);
        for joint in self.rig().chains.iter().flat_map(|chain| chain.turning()) {
            pose[joint.node].rotation = self.rig().nodes[joint.node].rest.rotation;
        }
        pose
    }

    /// As [`Self::matrices`], for a caller that has the frame's [`Self::pose`].
    pub fn sprung(&self, index: usize, pose: &Pose) -> Vec<DAffine3> {
        let top = self.top(index);
        let mut world = vec![top; pose.len()];
        for &node in self.poser.hierarchy.order() {
            let (mut local, sample) = (pose[node], self.rows[node].map(|row| self.run.sample(index, row)));
            local.rotation = sample.map_or(local.rotation, |sample| self.rotations[sample].as_dquat().normalize());
            world[node] = self.rig().nodes[node].parent.map_or(top, |parent| world[parent]) * local.matrix();
            // An engine may move a joint as well as turn it.
            if let Some(sample) = sample {
                world[node].translation = self.run.world[sample].as_dvec3();
            }
        }
        world
    }

    /// The matrix above the rig's top-level nodes.
    pub fn top(&self, index: usize) -> DAffine3 {
        self.roots[index] * self.actor.facing()
    }
}
