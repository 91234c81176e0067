//! The spring step, written once for any lane width. Each file has a twin under `shaders/`, with the same names and the
//! same order of operations.

mod folding;
pub mod folds;
mod inputs;
mod limit;
mod particle;
mod remedies;
mod stages;
mod vrm;
mod walk;

pub use folding::{Folds, MICROMETRE_SQUARED};
pub use inputs::Lane;

use super::program::{Island, KernelFault, NONE, Program, Sample, Stage, Step};
use crate::base::num::{Affine, Real, V3, V4};
use crate::sim::plan::Kernel;
use inputs::Inputs;

/// A joint's state.
#[derive(Clone, Copy)]
struct Tail<R> {
    position: V3<R>,
    previous: V3<R>,
    /// Under `particle`: the link's rest direction, or a root's position, at the end of this frame and of the last.
    /// Under a remedy: where the last step left the head, in the center's space, and the tail, in the world.
    aim: V3<R>,
    last_aim: V3<R>,
    length: R,
    /// Where the tail node was before a paused step.
    held: V3<R>,
    contacts: R,
    last_collider: R,
    guards: R,
}

/// Islands of one shape, stepped side by side: one to a lane, in one world or several.
pub struct Bundle<'a, R> {
    program: &'a Program,
    /// The longest of the lanes' islands, whose operations all lanes follow.
    island: &'a Island,
    inputs: Inputs<R>,
    matrices: Vec<Affine<R>>,
    swings: Vec<V4<R>>,
    tails: Vec<Tail<R>>,
    /// Under `particle`: each collider's carrier at the end of this frame and of the last.
    carriers: Vec<[Affine<R>; 2]>,
}

/// What lets faults in and intermediate values out. A sound run's probe compiles to nothing.
pub trait Probe<R> {
    /// Whether `fault` is on.
    fn has(&self, fault: KernelFault) -> bool;
    /// Sees a joint's value after a stage.
    fn tap(&mut self, substep: usize, joint: usize, stage: Stage, value: V4<R>);
}

/// No faults and no taps.
pub struct Sound;

impl<R> Probe<R> for Sound {
    #[inline(always)]
    fn has(&self, _: KernelFault) -> bool {
        false
    }
    #[inline(always)]
    fn tap(&mut self, _: usize, _: usize, _: Stage, _: V4<R>) {}
}

/// The program's faults and, if asked for, every tapped value.
pub struct Instrumented<R> {
    /// See [`Program::faults`].
    pub faults: u32,
    /// In the order in which they were made.
    pub taps: Option<Vec<Tap<R>>>,
}

/// A substep, a joint, a stage and the value after it.
pub type Tap<R> = (usize, usize, Stage, V4<R>);

impl<R> Probe<R> for Instrumented<R> {
    #[inline(always)]
    fn has(&self, fault: KernelFault) -> bool {
        self.faults >> fault as u32 & 1 == 1
    }
    #[inline(always)]
    fn tap(&mut self, substep: usize, joint: usize, stage: Stage, value: V4<R>) {
        if let Some(taps) = &mut self.taps {
            taps.push((substep, joint, stage, value));
        }
    }
}

#[inline(always)]
fn tap_point<R: Real>(probe: &mut impl Probe<R>, substep: usize, joint: usize, stage: Stage, point: V3<R>) {
    probe.tap(substep, joint, stage, V4 { xyz: point, w: R::splat(0.0) });
}

impl<'a, R: Real> Bundle<'a, R> {
    /// The first lane must have the longest island. Spare lanes repeat it.
    pub fn new(program: &'a Program, lanes: &[Lane<'a, '_>]) -> Self {
        let island = lanes[0].island;
        let (zero, origin) = (R::splat(0.0), V3::splat([0.0; 3]));
        let tail = Tail {
            position: origin,
            previous: origin,
            aim: origin,
            last_aim: origin,
            length: zero,
            held: origin,
            contacts: zero,
            last_collider: zero,
            guards: zero,
        };
        let matrix = Affine { x: origin, y: origin, z: origin, position: origin };
        Self {
            program,
            island,
            inputs: Inputs::new(program, lanes),
            matrices: vec![matrix; island.nodes.len()],
            swings: vec![V4::identity(); island.nodes.len()],
            tails: vec![tail; island.joints.len()],
            carriers: vec![[matrix; 2]; island.colliders.len()],
        }
    }

    /// Takes step number `row`, and gives the frame that it ends, or [`NONE`].
    #[inline(never)]
    pub fn step<P: Probe<R>>(&mut self, probe: &mut P, row: usize) -> u32 {
        let step = self.program.timelines[self.island.timeline][row];
        R::accelerated(
            #[inline(always)]
            || self.inputs.feed_step(&self.program.inputs, row),
        );
        if step.first_substep == step.end_substep {
            self.hold(probe, step, row == 0);
        }
        match self.program.kernel {
            Kernel::Vrm if step.first_substep == step.end_substep => {}
            Kernel::Vrm => self.step_joints(probe, step),
            Kernel::Particle => self.step_particles(probe, step),
        }
        if step.flags & Step::STILL != 0 {
            self.tails.iter_mut().for_each(|tail| tail.previous = tail.position);
        }
        step.frame
    }

    /// Where a node is now.
    #[inline(always)]
    fn position(&self, node: usize) -> V3<R> {
        self.matrices[node].position.snapped()
    }

    /// What is recorded of `node`, in the order of a [`Sample`]'s fields.
    #[inline(always)]
    pub fn sample(&self, node: usize) -> [V4<R>; size_of::<Sample>() / 16] {
        let (position, swing, zero) = (self.position(node), self.swings[node], V4::splat([0.0; 4]));
        let joint = self.island.nodes[node].particle;
        if joint == NONE {
            return [V4 { xyz: position, w: zero.w }, swing, zero, zero];
        }
        let (tail, center) = (&self.tails[joint as usize], self.island.joints[joint as usize].center);
        let (particle, previous) =
            (self.out_of_center(center, tail.position), self.out_of_center(center, tail.previous));
        [
            V4 { xyz: position, w: tail.guards },
            swing,
            V4 { xyz: particle.snapped(), w: tail.contacts },
            V4 { xyz: previous.snapped(), w: tail.last_collider },
        ]
    }
}
