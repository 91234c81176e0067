//! Where each joint limit lies on the frames of a scene.

use super::Path;
use crate::sim::plan::Plan;
use crate::sim::replay::Replay;
use crate::trajectories::Trajectory;
use glam::DVec3;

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
    let rig = &plan.actors[actor].rig;
    let Some(Ok(replay)) = rig.has_limits().then(|| Replay::new(plan, run, actor)) else { return Vec::new() };
    let mut drawn = Vec::new();
    for chain in &rig.chains {
        for (index, limit) in chain.limits() {
            let (node, bone) = (chain.joints[index].node, chain.bone(&rig.nodes, index));
            let ends = [DVec3::X, DVec3::Y].map(|end| limit.frame(bone.normalize_or(DVec3::Y)) * end * bone.length());
            let angles = limit.range.angles();
            drawn.extend(
                replay.row(node).map(|point| (node, ends, DrawnLimit { point, angles, axes: Default::default() })),
            );
        }
    }
    for &index in kept {
        let (root, world) = (replay.top(index), replay.matrices(index));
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
