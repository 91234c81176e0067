//! The VRMC_springBone step, for the `vrm` and `three-vrm` models. Twin: `shaders/vrm.wgsl`.

use super::stages::{predict_tail, swing, with_length};
use super::walk::{contact, normalized};
use super::{Bundle, Probe, tap_point};
use crate::base::num::{Affine, Real, TINY, V3};
use crate::sim::solver::program::{JointOp, KernelFault, NONE, Stage};

/// three.js takes a half turn where `1 + from·to` is below this.
const OPPOSED: f32 = 1e-8;

impl<R: Real> Bundle<'_, R> {
    #[inline(never)]
    pub(super) fn step_joints(&mut self, probe: &mut impl Probe<R>, substep: usize) {
        R::accelerated(
            #[inline(always)]
            || {
                self.inputs.feed_substep(&self.program.inputs, substep);
                for visit in &self.island.visits {
                    let frame = self.frame(visit.node as usize);
                    if visit.joint != NONE {
                        self.step_joint(probe, substep, visit.joint as usize, &frame);
                    }
                    self.place(visit.node as usize, &frame);
                }
            },
        );
    }

    #[inline(always)]
    fn step_joint(&mut self, probe: &mut impl Probe<R>, substep: usize, joint: usize, frame: &Affine<R>) {
        let (op, spring) = (&self.island.joints[joint], self.inputs.spring(joint));
        let (node, head, general) = (op.node as usize, frame.position, op.flags & JointOp::GENERAL != 0);
        let rest = self.scaled(node, *frame);
        let along = rest.linear(spring.axis);
        let inverse_scale = along.length_squared().inverse_sqrt();

        let mut length = spring.length * (along.length_squared() * inverse_scale);
        let mut inverse_length = spring.inverse_length * inverse_scale;
        if op.flags & (JointOp::GENERAL | JointOp::STALE) != 0 {
            if general {
                self.place(node, frame);
            }
            let bone = match op.flags & JointOp::STALE != 0 {
                true => self.matrices[op.tail as usize].position - head,
                false => self.matrices[node].linear(spring.reach),
            };
            inverse_length = bone.length_squared().inverse_sqrt();
            length = bone.length_squared() * inverse_length;
        }

        let position = self.tails[joint].position;
        let mut velocity = position - self.tails[joint].previous;
        if op.center != NONE {
            velocity = self.matrices[op.center as usize].linear(velocity);
        }
        let seconds = R::splat(self.program.substeps[substep].seconds);
        let arm = self.out_of_center(op.center, position) - head;
        let arm = predict_tail(arm, velocity, along * inverse_scale, &spring, seconds);
        tap_point(probe, substep, joint, Stage::Predict, arm.snapped());
        let arm = with_length(arm, length);
        tap_point(probe, substep, joint, Stage::Length, arm.snapped());
        let arm = self.collide_tail(probe, joint, head, arm, length, spring.radius);
        tap_point(probe, substep, joint, Stage::Collide, arm.snapped());
        self.tails[joint].previous = position;
        self.tails[joint].position = self.in_center(op.center, head + arm).snapped();

        let mut direction = arm * inverse_length;
        if probe.has(KernelFault::UnguardedNormalize) {
            let rounded = (head + arm) - head;
            direction = V3::select(rounded.length_squared().lt(R::splat(TINY)), V3::splat([f32::NAN; 3]), direction);
        }
        let to =
            if general { rest.dual().transposed(direction).unit() } else { rest.transposed(direction) * inverse_scale };
        self.swings[node] = normalized(probe, swing(spring.axis, to, OPPOSED));
        probe.tap(substep, joint, Stage::Rotate, self.swings[node]);
    }

    /// Meets each collider once, in order, restoring the length after every push.
    #[inline(always)]
    fn collide_tail(
        &mut self,
        probe: &impl Probe<R>,
        joint: usize,
        head: V3<R>,
        mut arm: V3<R>,
        length: R,
        radius: R,
    ) -> V3<R> {
        let op = &self.island.joints[joint];
        let (mut point, mut contacts, mut last_collider) = (head + arm, R::splat(0.0), R::splat(0.0));
        for &index in &self.island.hits[op.first_hit as usize..op.end_hit as usize] {
            let (collider, mut shape) = (&self.island.colliders[index as usize], self.inputs.shape(index as usize));
            if collider.carrier != NONE {
                shape = shape.carried_by(&self.matrices[collider.carrier as usize], collider.kind);
            }
            if let Some((hit, push)) = contact(probe, collider, &shape, point, radius) {
                arm = V3::select(hit, with_length(arm + push, length), arm);
                point = head + arm;
                contacts = contacts + R::count(hit);
                last_collider = R::select(hit, R::splat(index as f32), last_collider);
            }
        }
        (self.tails[joint].contacts, self.tails[joint].last_collider) = (contacts, last_collider);
        arm
    }
}
