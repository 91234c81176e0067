//! The substepped Verlet step of the `particle` model. Twin: `shaders/particle.wgsl`.
//!
//! Predict sees the parent from before the pass, distance sees it corrected, and collisions see no parent at all.
//! So one sweep from root to tip, carrying both views of the parent, equals the three passes.

use super::inputs::{LaneShape, Spring};
use super::stages::{predict_particle, swing, with_length};
use super::walk::{contact, normalized};
use super::{Bundle, MICROMETRE_SQUARED, Probe, tap_point};
use crate::avatar::rig::ShapeKind;
use crate::base::num::{Real, V3, V4};
use crate::sim::solver::program::{ColliderOp, JointOp, KernelFault, NONE, Stage, Step, Substep};

const DOWN: [f32; 3] = [0.0, -1.0, 0.0];
/// A half turn is taken where `1 + from·to` is below this.
const OPPOSED: f32 = 1e-6;
/// The squares of a millimetre and of a micrometre, below which a direction is not trusted.
const MILLIMETRE_SQUARED: f32 = 1e-6;
/// The guards, in metres: on the velocity and the move of one substep, and on the distance from the parent.
const MAX_VELOCITY: f32 = 1.0;
const MAX_MOVE: f32 = 2.0;
const MAX_STRAY: f32 = 10.0;

/// The particle before this one in its chain.
#[derive(Clone, Copy)]
struct Parent<R> {
    /// Before this substep's predict pass.
    before: V3<R>,
    /// Its upward movement then.
    rise: R,
    /// After the distance pass.
    after: V3<R>,
}

/// `step` cut to `limit`, counting in `guards` where it had to be.
#[inline(always)]
fn limited<R: Real>(step: V3<R>, limit: f32, guards: &mut R) -> Option<(R::Mask, V3<R>)> {
    let over = step.length_squared().gt(R::splat(limit * limit));
    if !R::any(over) {
        return None;
    }
    *guards = *guards + R::count(over);
    Some((over, step.unit() * R::splat(limit)))
}

impl<R: Real> Bundle<'_, R> {
    #[inline(never)]
    pub(super) fn step_particles(&mut self, probe: &mut impl Probe<R>, step: Step) {
        let substeps = step.first_substep as usize..step.end_substep as usize;
        if substeps.is_empty() && step.flags & (Step::RESET | Step::CARRY) == 0 {
            return;
        }
        self.capture(probe);
        for substep in substeps.clone() {
            self.substep(probe, substep);
        }
        if let Some(last) = substeps.last() {
            self.write_back(probe, last);
        }
    }

    /// Poses the island with last frame's rotations, and takes this frame's targets from it.
    #[inline(never)]
    fn capture(&mut self, probe: &impl Probe<R>) {
        R::accelerated(
            #[inline(always)]
            || {
                for tail in &mut self.tails {
                    (tail.last_aim, tail.guards) = (tail.aim, R::splat(0.0));
                    (tail.contacts, tail.last_collider) = (R::splat(0.0), R::splat(0.0));
                }
                for visit in &self.island.visits {
                    let (node, joint) = (visit.node as usize, visit.joint as usize);
                    let frame = self.frame(node);
                    self.place(node, &frame);
                    let particle = self.island.nodes[node].particle as usize;
                    if particle != NONE as usize && self.island.joints[particle].flags & JointOp::ROOT != 0 {
                        self.tails[particle].aim = frame.position.snapped();
                    }
                    if visit.joint != NONE {
                        let spring = self.inputs.spring(joint);
                        let along = self.scaled(node, frame).linear(spring.axis);
                        let inverse_scale = along.length_squared().inverse_sqrt();
                        self.tails[joint].length = spring.length * (along.length_squared() * inverse_scale);
                        self.tails[joint].aim = (along * inverse_scale).snapped();
                        if probe.has(KernelFault::BindDirectionsDropped)
                            && self.island.joints[joint].flags & JointOp::UNAIMED != 0
                        {
                            self.tails[joint].aim = V3::splat([0.0; 3]);
                        }
                    }
                }
                for (index, collider) in self.island.colliders.iter().enumerate() {
                    if collider.carrier != NONE {
                        self.carriers[index] = [self.matrices[collider.carrier as usize], self.carriers[index][0]];
                    }
                }
            },
        );
    }

    #[inline(never)]
    fn substep(&mut self, probe: &mut impl Probe<R>, index: usize) {
        R::accelerated(
            #[inline(always)]
            || {
                self.inputs.feed_substep(&self.program.inputs, index);
                let substep = &self.program.substeps[index];
                let origin = V3::splat([0.0; 3]);
                let mut parent = Parent { before: origin, rise: R::splat(0.0), after: origin };
                for (joint, op) in self.island.joints.iter().enumerate() {
                    let (spring, root) = (self.inputs.spring(joint), op.flags & JointOp::ROOT != 0);
                    parent = match root {
                        true => self.follow_animation(probe, index, joint, substep),
                        false => self.advance(probe, index, joint, &spring, substep, parent),
                    };
                    let mut position = parent.after;
                    if !root || probe.has(KernelFault::CollidersPushRoots) {
                        position = self.collide_particle(probe, joint, position, spring.radius, substep);
                    }
                    self.tails[joint].position = position.snapped();
                    tap_point(probe, index, joint, Stage::Collide, self.tails[joint].position);
                }
            },
        );
    }

    /// The kinematic pass.
    #[inline(always)]
    fn follow_animation(
        &mut self,
        probe: &mut impl Probe<R>,
        index: usize,
        joint: usize,
        substep: &Substep,
    ) -> Parent<R> {
        let tail = &mut self.tails[joint];
        let position = tail.aim.back_to(tail.last_aim, R::splat(substep.remaining));
        tail.previous = match substep.history < 1.0 {
            _ if probe.has(KernelFault::StaleRootHistory) => tail.position,
            true => tail.aim.back_to(tail.last_aim, R::splat(substep.history)).snapped(),
            false => tail.last_aim,
        };
        tap_point(probe, index, joint, Stage::Predict, position.snapped());
        Parent { before: position, rise: position.y - tail.previous.y, after: position }
    }

    /// The predict and distance passes.
    #[inline(always)]
    fn advance(
        &mut self,
        probe: &mut impl Probe<R>,
        index: usize,
        joint: usize,
        spring: &Spring<R>,
        substep: &Substep,
        parent: Parent<R>,
    ) -> Parent<R> {
        let (tail, zero) = (&self.tails[joint], R::splat(0.0));
        let (position, length, mut guards) = (tail.position, tail.length, tail.guards);
        let blended = tail.aim.back_to(tail.last_aim, R::splat(substep.remaining));
        let aim = V3::select(blended.length_squared().gt(R::splat(MILLIMETRE_SQUARED)), blended.unit(), tail.aim);
        let aimed = aim.length_squared().gt(R::splat(MILLIMETRE_SQUARED));

        let mut velocity = position - tail.previous;
        let rise = velocity.y;
        if let Some((over, cut)) = limited(velocity, MAX_VELOCITY, &mut guards) {
            velocity = V3::select(over, cut, velocity);
        }
        if !probe.has(KernelFault::NoInertiaCompensation) {
            // The step is zero below 2 mm, so a falling parent has no effect.
            let share = parent.rise.smooth_step(0.002, 55.555_557) * R::splat(substep.compensation);
            velocity.y = velocity.y - parent.rise * share;
        }
        let wind = (R::splat(substep.wind) * self.inputs.wind_gain) * spring.drag.smooth_step(0.15, 5.0);
        let air = V3::splat(substep.gust) * wind - self.inputs.velocity(joint) * R::splat(0.5);
        let pull = spring.stiffness * R::splat(substep.stiffness_scale);
        let pull = R::select(aimed & length.gt(zero) & pull.gt(R::splat(0.001)), pull, zero);
        let mut moved =
            predict_particle(position, velocity, air, (parent.before + aim * length, pull), spring, substep);
        if let Some((over, cut)) = limited(moved - position, MAX_MOVE, &mut guards) {
            moved = V3::select(over, position + cut, moved);
        }
        if let Some((over, _)) = limited(moved - parent.before, MAX_STRAY, &mut guards) {
            moved = V3::select(over, parent.before + V3::splat(DOWN) * length.at_least(R::splat(0.01)), moved);
        }
        tap_point(probe, index, joint, Stage::Predict, moved.snapped());

        if !probe.has(KernelFault::NoDistancePass) {
            let arm = moved - parent.after;
            let mut recovery = V3::select(aimed, aim, V3::splat(DOWN));
            if probe.has(KernelFault::CollapseWrongAxis) {
                let next = self.island.joints.get(joint + 1).filter(|next| next.flags & JointOp::ROOT == 0);
                recovery = if next.is_some() { self.tails[joint + 1].aim } else { V3::splat(DOWN) };
            }
            let collapsed = arm.length_squared().lt(R::splat(MICROMETRE_SQUARED));
            moved = parent.after + with_length(V3::select(collapsed, recovery, arm), length);
        }
        tap_point(probe, index, joint, Stage::Length, moved.snapped());
        (self.tails[joint].previous, self.tails[joint].guards) = (position, guards);
        Parent { before: position, rise, after: moved }
    }

    /// Spheres, then capsules, then planes. Pushes of one kind are taken from the same point, and summed.
    #[inline(always)]
    fn collide_particle(
        &mut self,
        probe: &impl Probe<R>,
        joint: usize,
        start: V3<R>,
        radius: R,
        substep: &Substep,
    ) -> V3<R> {
        let op = &self.island.joints[joint];
        let (mut point, mut pushed, mut kind) = (start, start, ShapeKind::Sphere);
        for &index in &self.island.hits[op.first_hit as usize..op.end_hit as usize] {
            let collider = &self.island.colliders[index as usize];
            if collider.kind != kind {
                (point, kind) = (pushed, collider.kind);
            }
            let shape = self.substep_shape(index as usize, collider, substep);
            if let Some((hit, push)) = contact(probe, collider, &shape, point, radius) {
                pushed = V3::select(hit, pushed + push, pushed);
                let tail = &mut self.tails[joint];
                tail.contacts = tail.contacts + R::count(hit);
                tail.last_collider = R::select(hit, R::splat(index as f32), tail.last_collider);
            }
        }
        pushed
    }

    /// The host blends the other colliders; a carried one is blended here, through its carrier's matrix.
    #[inline(always)]
    fn substep_shape(&self, index: usize, collider: &ColliderOp, substep: &Substep) -> LaneShape<R> {
        let shape = self.inputs.shape(index);
        if collider.carrier == NONE {
            return shape;
        }
        let [target, last] = &self.carriers[index];
        shape.carried_by(&target.back_to(last, R::splat(substep.remaining)), collider.kind)
    }

    /// Turns each node so that it points from its particle to the next.
    #[inline(never)]
    fn write_back(&mut self, probe: &mut impl Probe<R>, substep: usize) {
        R::accelerated(
            #[inline(always)]
            || {
                for visit in &self.island.visits {
                    let (node, joint) = (visit.node as usize, visit.joint as usize);
                    let frame = self.frame(node);
                    if visit.joint != NONE {
                        let chord = self.tails[visit.to as usize].position - self.tails[visit.from as usize].position;
                        let (rest, axis) = (self.scaled(node, frame), self.inputs.spring(joint).axis);
                        let general = self.island.joints[joint].flags & JointOp::GENERAL != 0;
                        let to = if general { rest.dual().transposed(chord) } else { rest.transposed(chord) }.unit();
                        let still = axis.dot(to).gt(R::splat(self.program.dead_zone));
                        let turn = V4::select(still, V4::identity(), normalized(probe, swing(axis, to, OPPOSED)));
                        let too_short = chord.length_squared().lt(R::splat(MILLIMETRE_SQUARED));
                        self.swings[node] = V4::select(too_short, self.swings[node], turn);
                        probe.tap(substep, joint, Stage::Rotate, self.swings[node]);
                    }
                    self.place(node, &frame);
                }
            },
        );
    }
}
