//! Where each joint limit lies on the frames of a scene.

use super::Path;
use crate::sim::plan::{Plan, Poser};
use crate::trajectories::{BoneKind, Trajectory};
use glam::DVec3;
use std::collections::BTreeMap;

/// A limit to draw about one of the scene's points.
pub(in crate::report) struct DrawnLimit {
    /// The point whose link it limits.
    pub point: usize,
    /// Its angle or pitch, and its yaw unless it is a cone, in radians.
    pub angles: (f64, Option<f64>),
    /// The ends of limit space's X and Y axes, as far from the point as its link is long.
    pub axes: [Path; 2],
}

/// The limits of one actor on the recorded frames at the positions `kept`.
pub(super) fn limits_of(run: &Trajectory, plan: &Plan, actor: usize, kept: &[usize]) -> Vec<DrawnLimit> {
    let (source, rig) = (&plan.actors[actor], &plan.actors[actor].rig);
    let (true, Some(rotations), Ok(poser)) = (rig.has_limits(), &run.rotations, Poser::new(source)) else {
        return Vec::new();
    };
    let springs = run.bones.iter().enumerate().filter(|(_, bone)| bone.actor == actor && bone.kind == BoneKind::Spring);
    let rows: BTreeMap<usize, usize> = springs.filter_map(|(row, bone)| Some((bone.node?, row))).collect();
    let mut drawn = Vec::new();
    for chain in &rig.chains {
        for (index, limit) in chain.limits() {
            let (node, bone) = (chain.joints[index].node, chain.bone(&rig.nodes, index));
            let ends = [DVec3::X, DVec3::Y].map(|end| limit.frame(bone.normalize_or(DVec3::Y)) * end * bone.length());
            let angles = limit.range.angles();
            drawn.extend(
                rows.get(&node).map(|&point| (node, ends, DrawnLimit { point, angles, axes: Default::default() })),
            );
        }
    }
    for &index in kept {
        let frame = run.frames[index];
        let mut pose = poser.pose(frame, run.times[index]);
        rows.iter().for_each(|(&node, &row)| pose[node].rotation = rotations[run.sample(index, row)].as_dquat());
        let root = source.root.at(frame).matrix() * source.facing();
        let world = poser.hierarchy.world(&root, &pose);
        for (node, ends, limit) in &mut drawn {
            let (above, head) = (
                rig.nodes[*node].parent.map_or(root, |parent| world[parent]),
                run.world[run.sample(index, limit.point)],
            );
            let rest = above * rig.nodes[*node].rest.matrix();
            limit
                .axes
                .iter_mut()
                .zip(*ends)
                .for_each(|(path, end)| path.push(head + rest.transform_vector3(end).as_vec3()));
        }
    }
    drawn.into_iter().map(|(.., limit)| limit).collect()
}
