//! The two-bone solve.
//!
//! It works in the space of the upper arm's parent, where turning a bone is rigid however the torso is scaled or mirrored.

use super::wrist::turn_hand;
use super::{Goal, Side};
use crate::avatar::rig::{Transform, rotation_between};
use crate::base::fault::{Fault, Faults};
use crate::input::layers::blend;
use crate::input::skeleton::Skeleton;
use glam::{DAffine3, DQuat, DVec3};

/// How far the wrist stays from a fully straight or fully folded arm, in metres.
const REACH_MARGIN_M: f64 = 0.001;
/// A bone or a reach shorter than this has no direction, in metres.
const SHORTEST_M: f64 = 1e-4;
/// The left elbow's default direction in the normalised humanoid.
const DEFAULT_HINT: DVec3 = DVec3::new(0.25, -1.0, -0.35);
/// The sine of the angle under which a hint lies along the reach, and so gives no plane to bend in.
const PARALLEL: f64 = 1e-9;

/// The least and greatest distance from the shoulder at which the solver puts a wrist, in metres.
pub fn reach_range(upper_m: f64, forearm_m: f64) -> (f64, f64) {
    ((upper_m - forearm_m).abs() + REACH_MARGIN_M, upper_m + forearm_m - REACH_MARGIN_M)
}

#[derive(Debug)]
pub(super) struct Arm<'a> {
    skeleton: &'a Skeleton<'a>,
    faults: &'a Faults,
    side: Side,
    /// The upper arm, the lower arm and the hand.
    nodes: [usize; 3],
    last_space: Option<DAffine3>,
}

/// The arm with its bind rotations, and the pose's translations and scales.
struct BindArm {
    shoulder: DVec3,
    upper: DVec3,
    forearm: DVec3,
    /// The rotation of the lower arm's parent.
    elbow_axes: DQuat,
}

impl<'a> Arm<'a> {
    pub fn new(skeleton: &'a Skeleton<'a>, side: Side, faults: &'a Faults) -> Option<Self> {
        let [upper, lower, hand] = side.arm().map(|bone| skeleton.node(bone));
        let nodes = [upper?, lower?, hand?];
        let linked = nodes.windows(2).all(|pair| skeleton.rig.ancestors(pair[1]).any(|above| above == pair[0]));
        linked.then_some(Self { skeleton, faults, side, nodes, last_space: None })
    }

    pub fn apply(&mut self, root: &DAffine3, goal: &Goal, layer_weight: f64, pose: &mut [Transform]) {
        let mut space = self.skeleton.space(root, pose, self.nodes[0]);
        if self.faults.has(Fault::IkStaleParent) {
            space = self.last_space.replace(space).unwrap_or(space);
        }
        let weight = goal.weight.clamp(0.0, 1.0);
        if weight * layer_weight <= 0.0 {
            return;
        }
        let below = self.nodes.map(|node| pose[node].rotation);
        let target = goal.target.filter(|target| target.is_finite());
        let reached = target.and_then(|target| self.solve(&space, target, goal.hint, pose));
        self.nodes
            .into_iter()
            .zip(reached.into_iter().flatten())
            .for_each(|(node, solved)| pose[node].rotation = solved);
        if let Some(rotation) = goal.rotation {
            let [_, lower, hand] = self.nodes;
            turn_hand(self.skeleton, [lower, hand], root, (rotation, goal.twist.clamp(0.0, 1.0)), pose);
        }
        let written = [reached.is_some(), reached.is_some() || goal.rotation.is_some(), goal.rotation.is_some()];
        for ((node, below), _) in self.nodes.into_iter().zip(below).zip(written).filter(|&(_, written)| written) {
            let solved = pose[node].rotation;
            pose[node].rotation = if self.faults.has(Fault::IkWeightBlendsToRest) {
                blend(below, blend(self.rest(node), solved, weight), layer_weight)
            } else {
                blend(below, solved, weight * layer_weight)
            };
        }
    }

    /// The local rotations of the upper and the lower arm. Their posed rotations are never read.
    fn solve(&self, space: &DAffine3, target: DVec3, hint: Option<DVec3>, pose: &[Transform]) -> Option<[DQuat; 2]> {
        let (chain, from_world) = (self.chain(pose), space.inverse());
        let reach = from_world.transform_point3(target) - chain.shoulder;
        let direction = reach.try_normalize()?;
        let metres = space.transform_vector3(direction).length();
        let [a, b] = self.lengths(&chain, metres);
        if a.min(b).min(reach.length() * metres) <= SHORTEST_M {
            return None;
        }
        let (least, most) = reach_range(a, b);
        let c = (reach.length() * metres).max(least).min(most);
        let lift = libm::acos(((a * a + c * c - b * b) / (2.0 * a * c)).clamp(-1.0, 1.0));
        let axis = self.bend_axis(direction, hint, &from_world);
        let upper_turn = DQuat::from_scaled_axis(axis * lift) * self.arc(chain.upper, direction);
        let lower_turn = self.arc(upper_turn * chain.forearm, direction * (c / metres) - upper_turn * chain.upper);
        let axes = upper_turn * chain.elbow_axes;
        let [upper, lower, _] = self.nodes.map(|node| self.rest(node));
        Some([(upper_turn * upper).normalize(), (axes.inverse() * lower_turn * axes * lower).normalize()])
    }

    fn chain(&self, pose: &[Transform]) -> BindArm {
        let [upper, lower, hand] = self.nodes;
        let local = |node: usize| match node == upper || node == lower {
            true => Transform { rotation: self.rest(node), ..pose[node] },
            false => pose[node],
        };
        // Twist and helper nodes may lie between the arm's bones.
        let within_arm =
            |node| self.skeleton.rig.ancestors(node).take_while(move |&above| above != upper).chain([upper]).map(local);
        let position = |node: usize| {
            within_arm(node).fold(pose[node].translation, |point, above| above.matrix().transform_point3(point))
        };
        let (shoulder, elbow) = (pose[upper].translation, position(lower));
        let elbow_axes = within_arm(lower).fold(DQuat::IDENTITY, |below, above| above.rotation * below);
        BindArm { shoulder, upper: elbow - shoulder, forearm: position(hand) - elbow, elbow_axes }
    }

    /// The two bones' lengths in metres, `metres` being the length of one unit of the chain's space.
    fn lengths(&self, chain: &BindArm, metres: f64) -> [f64; 2] {
        if self.faults.has(Fault::IkFixedLengths) {
            let (bind, space) = (self.chain(&self.skeleton.rig.rest_pose()), self.skeleton.rest_space(self.nodes[0]));
            return [bind.upper, bind.forearm].map(|bone| space.transform_vector3(bone).length());
        }
        [chain.upper, chain.forearm].map(|bone| bone.length() * metres)
    }

    fn bend_axis(&self, direction: DVec3, hint: Option<DVec3>, from_world: &DAffine3) -> DVec3 {
        let from_model = self.skeleton.rest_space(self.nodes[0]).inverse();
        let with_torso = |hint: DVec3| from_model.transform_vector3(self.skeleton.humanoid.turn_point(hint));
        let default = DEFAULT_HINT * DVec3::new(self.side.outward(), 1.0, 1.0);
        let hint = hint.or(self.faults.has(Fault::IkHintInWorldSpace).then_some(default));
        let hint = hint.map(|hint| from_world.transform_vector3(hint));
        if let Some(hint) = hint.filter(|_| self.faults.has(Fault::IkZeroHintUnguarded)) {
            return direction.cross(hint).normalize_or_zero();
        }
        let candidates = hint.into_iter().chain([default, DVec3::Y].map(with_torso));
        let mut axes = candidates.map(|hint| direction.cross(hint.normalize_or_zero()));
        axes.find(|axis| axis.length() > PARALLEL).map_or(direction.any_orthonormal_vector(), DVec3::normalize)
    }

    fn arc(&self, from: DVec3, to: DVec3) -> DQuat {
        let dropped = self.faults.has(Fault::IkArcShortcut) && from.normalize().dot(to.normalize()) > 0.9999;
        if dropped { DQuat::IDENTITY } else { rotation_between(from, to) }
    }

    fn rest(&self, node: usize) -> DQuat {
        self.skeleton.rig.nodes[node].rest.rotation
    }
}
