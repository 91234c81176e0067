//! What both models do with nodes, centers and carried colliders. Twin: `shaders/walk.wgsl`.

use super::inputs::LaneShape;
use super::stages::push_out;
use super::{Bundle, Probe};
use crate::avatar::rig::ShapeKind;
use crate::base::num::{Affine, Real, V3, V4};
use crate::sim::solver::program::{ColliderOp, JointOp, KernelFault, NONE, NodeOp, Step};

impl<R: Real> Bundle<'_, R> {
    /// Notes where a link's ends are, for the remedies of the next step.
    #[inline(always)]
    pub(super) fn remember(&mut self, joint: usize, head: V3<R>, tail: V3<R>) {
        self.tails[joint].aim = self.in_center(self.island.joints[joint].center, head).snapped();
        self.tails[joint].last_aim = tail.snapped();
    }

    /// A node's world matrix with its bind rotation, before its own scale.
    #[inline(always)]
    pub(super) fn frame(&self, node: usize) -> Affine<R> {
        let (op, local) = (&self.island.nodes[node], self.inputs.local(node));
        if op.parent == NONE {
            return local;
        }
        let parent = &self.matrices[op.parent as usize];
        let position = parent.point(local.position);
        if op.flags & NodeOp::ROTATED == 0 {
            return Affine { position, ..*parent };
        }
        Affine { x: parent.linear(local.x), y: parent.linear(local.y), z: parent.linear(local.z), position }
    }

    /// `frame` under the node's own scale.
    #[inline(always)]
    pub(super) fn scaled(&self, node: usize, frame: Affine<R>) -> Affine<R> {
        if self.island.nodes[node].flags & NodeOp::SCALED == 0 {
            frame
        } else {
            frame.stretched(self.inputs.scale(node))
        }
    }

    /// Makes a node's matrix from its frame and the rotation that it holds.
    #[inline(always)]
    pub(super) fn place(&mut self, node: usize, frame: &Affine<R>) {
        self.matrices[node] = self.scaled(node, frame.turned(self.swings[node]));
    }

    /// The matrix of the space in which a center keeps tails.
    #[inline(always)]
    pub(super) fn center_space(&self, center: u32) -> Affine<R> {
        let matrix = self.matrices[center as usize];
        if self.island.nodes[center as usize].flags & NodeOp::UNTURNED_CENTER == 0 {
            return matrix;
        }
        let (x, y, z) = (V3::splat([1.0, 0.0, 0.0]), V3::splat([0.0, 1.0, 0.0]), V3::splat([0.0, 0.0, 1.0]));
        Affine { x, y, z, position: matrix.position }
    }

    #[inline(always)]
    pub(super) fn out_of_center(&self, center: u32, point: V3<R>) -> V3<R> {
        if center == NONE { point } else { self.center_space(center).point(point) }
    }

    #[inline(always)]
    pub(super) fn in_center(&self, center: u32, point: V3<R>) -> V3<R> {
        if center == NONE {
            return point;
        }
        let matrix = self.center_space(center);
        matrix.dual().transposed(point - matrix.position)
    }

    /// A step in which no time passes for the springs: a reset, a pause, or a frame too short for a substep.
    #[inline(never)]
    pub(super) fn hold(&mut self, probe: &impl Probe<R>, step: Step, first: bool) {
        R::accelerated(
            #[inline(always)]
            || {
                for (joint, op) in self.island.joints.iter().enumerate() {
                    self.tails[joint].held = self.in_center(op.center, self.matrices[op.tail as usize].position);
                }
                for node in 0..self.island.nodes.len() {
                    if step.flags & Step::RESET != 0 {
                        self.swings[node] = V4::identity();
                    }
                    self.place(node, &self.frame(node));
                }
                for joint in 0..self.island.joints.len() {
                    self.hold_tail(probe, joint, step, first);
                }
            },
        );
    }

    #[inline(always)]
    fn hold_tail(&mut self, probe: &impl Probe<R>, joint: usize, step: Step, first: bool) {
        let (op, spring, mut tail) = (&self.island.joints[joint], self.inputs.spring(joint), self.tails[joint]);
        let reset = step.flags & Step::RESET != 0;
        let point = match reset {
            true if op.flags & JointOp::GIVEN_START != 0 => {
                self.matrices[op.node as usize].point(self.inputs.extras(joint).start)
            }
            true => self.matrices[op.node as usize].point(spring.axis * spring.length),
            false => self.matrices[op.tail as usize].position,
        };
        let center = if reset && probe.has(KernelFault::TailsStartInWorldSpace) { NONE } else { op.center };
        let point = self.in_center(center, point);
        if reset {
            tail.position = point.snapped();
            if first || !probe.has(KernelFault::ResetKeepsHistory) {
                tail.previous = tail.position;
            }
        } else if step.flags & Step::CARRY != 0 {
            let shift = point - tail.held;
            (tail.position, tail.previous) = ((tail.position + shift).snapped(), (tail.previous + shift).snapped());
        }
        if step.flags & Step::CONTINUES == 0 {
            (tail.contacts, tail.last_collider, tail.guards) = (R::splat(0.0), R::splat(0.0), R::splat(0.0));
        }
        self.tails[joint] = tail;
        if op.flags & JointOp::ANY_REMEDY != 0 && step.flags & (Step::RESET | Step::CARRY) != 0 {
            self.remember(joint, self.matrices[op.node as usize].position, self.matrices[op.tail as usize].position);
        }
    }
}

impl<R: Real> LaneShape<R> {
    /// This shape, given in its carrier's frame, in the world.
    #[inline(always)]
    pub fn carried_by(self, carrier: &Affine<R>, kind: ShapeKind) -> Self {
        let span = match kind {
            ShapeKind::Sphere | ShapeKind::Capsule => carrier.linear(self.span),
            ShapeKind::Plane => carrier.dual().linear(self.span).unit(),
        };
        let root = span.length_squared().inverse_sqrt();
        let inverse_span = R::select(self.inverse_span.lt(R::splat(0.0)), self.inverse_span, root * root);
        Self { point: carrier.point(self.point), radius: self.radius, span, inverse_span }
    }
}

/// [`push_out`], for a collider that may be removed.
#[inline(always)]
pub(super) fn contact<R: Real>(
    probe: &impl Probe<R>,
    op: &ColliderOp,
    shape: &LaneShape<R>,
    point: V3<R>,
    radius: R,
) -> Option<(R::Mask, V3<R>)> {
    let (mut hit, push) = push_out(op, shape, point, radius)?;
    if probe.has(KernelFault::PlaneIgnoresBehind) && op.kind == ShapeKind::Plane {
        hit = hit & (point - shape.point).dot(shape.span).gt(R::splat(0.0));
    }
    Some((hit & !shape.inverse_span.lt(R::splat(0.0)), push))
}

/// A swing of unit length, as it is stored.
#[inline(always)]
pub(super) fn normalized<R: Real>(probe: &impl Probe<R>, turn: V4<R>) -> V4<R> {
    if probe.has(KernelFault::RotationNotNormalized) {
        return turn.scaled(R::splat(0.5)).snapped();
    }
    turn.scaled((turn.xyz.length_squared() + turn.w * turn.w).inverse_sqrt()).snapped()
}
