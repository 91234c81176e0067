//! Packing a program into the quads that `shaders/program.wgsl` reads.

use crate::sim::solver::folds::Fold;
use crate::sim::solver::program::{ColliderOp, Island, JointOp, NONE, Program, Quad};

/// State slots of a node, a joint and a carried collider; see `shaders/state.wgsl`.
const NODE_SLOTS: usize = 5;
const JOINT_SLOTS: usize = 5;
const CARRIER_SLOTS: usize = 8;

/// See `FORWARDED` in `shaders/program.wgsl`.
const FORWARDED: u32 = 4;

/// Whether a sweep has none of the rarer cases: centers, carried, inside and plane colliders, the general path, and the
/// larger folds. A kernel without them needs fewer registers, and so keeps more threads in flight.
pub fn is_plain(program: &Program) -> bool {
    program.islands.iter().all(|island| {
        island.joints.iter().all(|op| op.center == NONE && op.flags & JointOp::GENERAL == 0)
            && island.colliders.iter().all(|op| op.carrier == NONE && op.side > 0 && op.kind != ColliderOp::PLANE)
            && island.folds.iter().all(|op| !matches!(op.fold, Fold::Flutter | Fold::Drift | Fold::Tunnel))
    })
}

/// A program as the GPU takes it.
pub struct Encoded {
    pub(super) code: Vec<[u32; 4]>,
    pub(super) inputs: Vec<Quad>,
    pub(super) substeps_at: usize,
    /// Quads of state in a world.
    pub(super) slots: usize,
    /// The most loop iterations that a thread may need for a step, and for each substep of it.
    pub(super) step_cost: usize,
    pub(super) substep_cost: usize,
}

/// A collider operation, with the index under which its state and its contacts are kept.
fn collider_quad(op: &ColliderOp, index: u32) -> [u32; 4] {
    [op.shape.offset, op.shape.stride | op.kind << 8 | u32::from(op.side < 0) << 16 | op.gain << 24, op.carrier, index]
}

impl Encoded {
    /// Packs `program`.
    pub fn new(program: &Program) -> Self {
        let most = |count: fn(&Island) -> usize| program.islands.iter().map(count).max().unwrap_or(0);
        let hits =
            most(|island| island.joints.iter().map(|op| (op.end_hit - op.first_hit) as usize).max().unwrap_or(0));
        let (visits, joints) = (most(|island| island.visits.len()), most(|island| island.joints.len()));
        let folding = most(|island| island.folds.len()) * (3 + most(|island| island.colliders.len()));
        let mut encoded = Self {
            code: vec![[0; 4]; 4 * program.islands.len()],
            inputs: [&program.inputs, bytemuck::cast_slice(&program.substeps)].concat(),
            substeps_at: program.inputs.len(),
            slots: 0,
            step_cost: 16 + folding + 4 * visits + 3 * joints + most(|island| island.colliders.len()),
            substep_cost: 2 + visits.max(joints) * (2 + hits),
        };
        let timelines: Vec<u32> = program
            .timelines
            .iter()
            .map(|steps| encoded.append(steps.iter().map(|&step| bytemuck::cast(step))))
            .collect();
        for (index, island) in program.islands.iter().enumerate() {
            let header = encoded.island(island, timelines[island.timeline]);
            encoded.code[4 * index..][..4].copy_from_slice(&header);
        }
        encoded
    }

    /// Adds quads to the code, and gives the place of the first.
    fn append(&mut self, quads: impl IntoIterator<Item = [u32; 4]>) -> u32 {
        let at = self.code.len() as u32;
        self.code.extend(quads);
        at
    }

    /// Adds slots to each world's state, and gives the place of the first.
    fn allot(&mut self, slots: usize) -> u32 {
        self.slots += slots;
        (self.slots - slots) as u32
    }

    fn island(&mut self, island: &Island, steps_at: u32) -> [[u32; 4]; 4] {
        let mut flags: Vec<u32> = island.nodes.iter().map(|op| op.flags | FORWARDED).collect();
        let before = std::iter::once(NONE).chain(island.visits.iter().map(|visit| visit.node));
        for (before, visit) in before.zip(&island.visits) {
            let parent = island.nodes[visit.node as usize].parent;
            flags
                .get_mut(parent as usize)
                .into_iter()
                .filter(|_| parent != before)
                .for_each(|flags| *flags &= !FORWARDED);
        }
        let nodes_at = self.append(island.nodes.iter().zip(flags).flat_map(|(op, flags)| {
            [[op.local.offset, op.local.stride, op.parent, flags], [op.particle, op.sample, 0, 0]]
        }));
        let joints_at = self.append(island.joints.iter().flat_map(|op| {
            [
                [op.spring.offset, op.spring.stride, op.velocity.offset, op.velocity.stride],
                [op.node, op.tail, op.center, op.flags],
                [op.first_hit, op.end_hit, op.gains, 0],
            ]
        }));
        let collider = |index: u32| collider_quad(&island.colliders[index as usize], index);
        // The list serves only to keep carriers up to date.
        let colliders = if island.colliders.iter().any(|op| op.carrier != NONE) { island.colliders.len() } else { 0 };
        let colliders_at = self.append((0..colliders as u32).map(collider));
        let hits_at = self.append(island.hits.iter().copied().map(collider));
        let visits_at = self.append(island.visits.iter().map(|&visit| bytemuck::cast(visit)));
        let folds_at = self.folds(island);
        [
            [nodes_at, joints_at, colliders_at, hits_at],
            [visits_at, steps_at, island.first_joint as u32, folds_at],
            [island.nodes.len(), island.joints.len(), colliders, island.visits.len()].map(|count| count as u32),
            [
                self.allot(NODE_SLOTS * island.nodes.len()),
                self.allot(JOINT_SLOTS * island.joints.len()),
                self.allot(CARRIER_SLOTS * colliders),
                island.folds.len() as u32,
            ],
        ]
    }

    fn folds(&mut self, island: &Island) -> u32 {
        let hits_at = self.append(island.fold_hits.iter().map(|op| collider_quad(op, op.id)));
        let slots_at = self.allot(island.folds.iter().map(|op| op.fold.slots() as usize).sum());
        self.append(island.folds.iter().flat_map(|op| {
            [
                [op.fold as u32, op.node, op.parent, slots_at + op.slot],
                [op.rigid.offset, op.rigid.stride, op.first, op.end],
                [op.joint, hits_at + op.first_hit, hits_at + op.end_hit, op.gain | op.figure << 8],
                op.constants.map(f32::to_bits),
            ]
        }))
    }
}
