//! The VRMC_springBone step, with the departures that real engines make from it. Twin: `shaders/vrm.wgsl`.

use super::inputs::LaneShape;
use super::limit::PlacedLimit;
use super::remedies::share_of_axis;
use super::stages::{predict_tail, swing, with_length};
use super::walk::{contact, normalized};
use super::{Bundle, Probe, Sound, Tail, tap_point};
use crate::avatar::rig::ShapeKind;
use crate::base::num::{Affine, Real, TINY, V3, V4};
use crate::sim::solver::program::{JointOp, KernelFault, NONE, Stage, Step, Visit};

/// three.js takes a half turn where `1 + from·to` is below this.
const OPPOSED: f32 = 1e-8;

impl<R: Real> Bundle<'_, R> {
    #[inline(never)]
    pub(super) fn step_joints(&mut self, probe: &mut impl Probe<R>, step: Step) {
        R::accelerated(
            #[inline(always)]
            || {
                self.inputs.feed_substep(&self.program.inputs, step.first_substep as usize);
                for visit in &self.island.visits {
                    let frame = self.frame(visit.node as usize);
                    match visit.joint {
                        NONE => {}
                        Visit::KEEP_WORLD_ROTATION => self.keep_world_rotation(visit.node as usize, &frame),
                        joint => self.step_joint(probe, step, joint as usize, &frame),
                    }
                    self.place(visit.node as usize, &frame);
                }
            },
        );
    }

    /// Gives a node whose parent has moved the swing that leaves its axes as they are.
    #[inline(always)]
    fn keep_world_rotation(&mut self, node: usize, frame: &Affine<R>) {
        // The matrix has the node's own scale. Applying that again makes a negative one positive.
        let (kept, inverse) = (self.scaled(node, self.matrices[node]), frame.dual());
        let (x, y) = (inverse.transposed(kept.x).unit(), inverse.transposed(kept.y).unit());
        let turn = rotation_of_axes(x, y, inverse.transposed(kept.z).unit());
        self.swings[node] = normalized(&Sound, turn);
    }

    #[inline(always)]
    fn step_joint(&mut self, probe: &mut impl Probe<R>, step: Step, joint: usize, frame: &Affine<R>) {
        let (op, spring, substep) =
            (&self.island.joints[joint], self.inputs.spring(joint), step.first_substep as usize);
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

        if op.flags & JointOp::FIXED_LENGTH != 0 {
            (length, inverse_length) = (spring.length, spring.inverse_length);
        }

        let position = self.tails[joint].position;
        let mut velocity = position - self.tails[joint].previous;
        if op.center != NONE {
            velocity = self.center_space(op.center).linear(velocity);
        }
        let seconds = R::splat(self.program.substeps[substep].seconds);
        let arm = self.out_of_center(op.center, position) - head;
        let mut arm = predict_tail(arm, velocity, along * inverse_scale, &spring, seconds);
        if op.flags & JointOp::EXTERNAL_FORCE != 0 {
            arm = arm + self.inputs.velocity(joint) * (self.inputs.extras(joint).force_scale * seconds);
        }
        if op.flags & JointOp::FIXED_STEP != 0 {
            arm = arm + (head - self.out_of_center(op.center, self.tails[joint].aim)) * self.inputs.follow(joint);
        }
        tap_point(probe, substep, joint, Stage::Predict, arm.snapped());
        let arm = with_length(arm, length);
        tap_point(probe, substep, joint, Stage::Length, arm.snapped());
        if step.flags & Step::CONTINUES == 0 {
            (self.tails[joint].contacts, self.tails[joint].last_collider) = (R::splat(0.0), R::splat(0.0));
        }
        let mut arm = self.constrain_tail(probe, joint, &rest, arm, length, spring.radius);
        if op.flags & JointOp::ANY_REMEDY != 0 {
            arm = self.remedied(joint, rest, arm, length);
        }
        tap_point(probe, substep, joint, Stage::Collide, arm.snapped());
        self.tails[joint].previous = position;
        self.tails[joint].position = self.in_center(op.center, head + arm).snapped();

        let mut direction = if op.flags & JointOp::UNRESTORED_LENGTH != 0 { arm.unit() } else { arm * inverse_length };
        if probe.has(KernelFault::UnguardedNormalize) {
            let rounded = (head + arm) - head;
            direction = V3::select(rounded.length_squared().lt(R::splat(TINY)), V3::splat([f32::NAN; 3]), direction);
        }
        let to =
            if general { rest.dual().transposed(direction).unit() } else { rest.transposed(direction) * inverse_scale };
        self.swings[node] = normalized(probe, swing(spring.axis, to, OPPOSED));
        probe.tap(substep, joint, Stage::Rotate, self.swings[node]);
    }

    /// Meets each collider once, in order, restoring the length after every push. The limit comes before the first
    /// collider and after every push, so it has the last word.
    #[inline(always)]
    fn constrain_tail(
        &mut self,
        probe: &impl Probe<R>,
        joint: usize,
        rest: &Affine<R>,
        mut arm: V3<R>,
        length: R,
        radius: R,
    ) -> V3<R> {
        let (op, head) = (&self.island.joints[joint], rest.position);
        let mut limit = None;
        if op.flags & JointOp::ANY_LIMIT != 0 {
            arm = limit.insert(PlacedLimit::new(op.flags, rest, self.inputs.extras(joint))).applied_to(arm, length);
        }
        let (mut point, Tail { mut contacts, mut last_collider, .. }) = (head + arm, self.tails[joint]);
        for &index in &self.island.hits[op.first_hit as usize..op.end_hit as usize] {
            let (collider, mut shape) = (&self.island.colliders[index as usize], self.inputs.shape(index as usize));
            if collider.carrier != NONE {
                shape = shape.carried_by(&self.matrices[collider.carrier as usize], collider.kind);
            }
            if op.flags & JointOp::CAPSULE_FROM_HEAD != 0 && collider.kind == ShapeKind::Capsule && !collider.inside {
                shape = sphere_nearest_to(&shape, head);
            }
            if let Some((hit, push)) = contact(probe, collider, &shape, point, radius) {
                let mut pushed = arm + push;
                if op.flags & JointOp::UNRESTORED_LENGTH == 0 || !(collider.inside || collider.kind == ShapeKind::Plane)
                {
                    pushed = with_length(pushed, length);
                }
                if let Some(limit) = &limit
                    && !probe.has(KernelFault::LimitSkippedAfterCollision)
                {
                    pushed = limit.applied_to(pushed, length);
                }
                arm = V3::select(hit, pushed, arm);
                point = head + arm;
                contacts = contacts + R::count(hit);
                last_collider = R::select(hit, R::splat(index as f32), last_collider);
            }
        }
        (self.tails[joint].contacts, self.tails[joint].last_collider) = (contacts, last_collider);
        arm
    }
}

/// The capsule of no length at the point of `capsule` that is nearest to `head`.
#[inline(always)]
fn sphere_nearest_to<R: Real>(capsule: &LaneShape<R>, head: V3<R>) -> LaneShape<R> {
    let (zero, removed) = (R::splat(0.0), capsule.inverse_span.lt(R::splat(0.0)));
    let share = share_of_axis(capsule, head);
    LaneShape {
        point: capsule.point + capsule.span * share,
        radius: capsule.radius,
        span: V3::splat([0.0; 3]),
        inverse_span: R::select(removed, capsule.inverse_span, zero),
    }
}

/// The rotation that has these unit axes, not yet normalised. Of four formulas it takes one that does not cancel.
#[inline(always)]
fn rotation_of_axes<R: Real>(x: V3<R>, y: V3<R>, z: V3<R>) -> V4<R> {
    let (one, sum, difference) = (R::splat(1.0), x.x + y.y, x.x - y.y);
    let (xy, yz, zx) = (x.y + y.x, y.z + z.y, z.x + x.z);
    let (wx, wy, wz) = (y.z - z.y, z.x - x.z, x.y - y.x);
    let by_x = V4 { xyz: V3 { x: (one - z.z) + difference, y: xy, z: zx }, w: wx };
    let by_y = V4 { xyz: V3 { x: xy, y: (one - z.z) - difference, z: yz }, w: wy };
    let by_z = V4 { xyz: V3 { x: zx, y: yz, z: (one + z.z) - sum }, w: wz };
    let by_w = V4 { xyz: V3 { x: wx, y: wy, z: wz }, w: (one + z.z) + sum };
    let zero = R::splat(0.0);
    V4::select(z.z.lt(zero), V4::select(difference.gt(zero), by_x, by_y), V4::select(sum.lt(zero), by_z, by_w))
}
