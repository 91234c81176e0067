//! Packing a program into the quads that `shaders/program.wgsl` reads.

use crate::avatar::rig::ShapeKind;
use crate::sim::solver::program::{ColliderOp, Island, JointOp, LINK_ROUNDS, NONE, NodeOp, Program, Quad, Visit};
use bytemuck::{Pod, Zeroable};

/// State slots of a node, a joint and a carried collider; see `shaders/state.wgsl`.
pub const NODE_SLOTS: usize = 5;
pub const JOINT_SLOTS: usize = 5;
pub const CARRIER_SLOTS: usize = 8;

/// A node's flag: its children are visited straight after it, so they find its matrix in registers.
pub const FORWARDED: u32 = 4;

/// The flags that a joint may have in a plain program.
pub const PLAIN_JOINT_FLAGS: u32 = JointOp::STALE | JointOp::ROOT | JointOp::UNAIMED;

/// Where an island's operations start in the code, how many it has, and where its slots start in the state.
/// `Island` in `shaders/program.wgsl` reads it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct IslandHeader {
    nodes_at: u32,
    joints_at: u32,
    colliders_at: u32,
    hits_at: u32,
    visits_at: u32,
    steps_at: u32,
    first_joint: u32,
    folds_at: u32,
    nodes: u32,
    joints: u32,
    colliders: u32,
    visits: u32,
    node_slots: u32,
    joint_slots: u32,
    carrier_slots: u32,
    folds: u32,
}

/// Whether a sweep has none of the rarer cases: centers, carried, inside and plane colliders, the general path, limits,
/// forces, remedies and most departures.
/// A kernel without them needs fewer registers, and so keeps more threads in flight.
pub fn is_plain(program: &Program) -> bool {
    let round = |kind| match kind {
        ShapeKind::Sphere | ShapeKind::Capsule => true,
        ShapeKind::Plane => false,
    };
    program.islands.iter().all(|island| {
        island.joints.iter().all(|op| op.center == NONE && op.flags & !PLAIN_JOINT_FLAGS == 0)
            && island.visits.iter().all(|visit| visit.joint != Visit::KEEP_WORLD_ROTATION)
            && island.colliders.iter().all(|op| op.carrier == NONE && !op.inside && round(op.kind))
    })
}

/// A program as the GPU takes it.
pub struct Encoded {
    pub(super) code: Vec<[u32; 4]>,
    pub(super) inputs: Vec<Quad>,
    pub(super) substeps_at: usize,
    /// Quads of state in a world.
    slots: usize,
    /// The most loop iterations that a thread may need for a step, and for each substep of it.
    pub(super) step_cost: usize,
    pub(super) substep_cost: usize,
}

/// A collider operation, with the index under which its state and its contacts are kept.
fn collider_quad(op: &ColliderOp, index: u32) -> [u32; 4] {
    let packed = op.shape.stride | (op.kind as u32) << 8 | u32::from(op.inside) << 16 | op.gain << 24;
    [op.shape.offset, packed, op.carrier, index]
}

/// The most loop iterations that a joint spends on colliders in a step.
fn collision_laps(op: &JointOp) -> usize {
    let hits = op.end_hit - op.first_hit;
    (hits + if op.flags & JointOp::ANY_REMEDY != 0 { (1 + LINK_ROUNDS) * (hits + 2) } else { 0 }) as usize
}

fn joint_quads(op: &JointOp) -> [[u32; 4]; 4] {
    [
        [op.spring.offset, op.spring.stride, op.velocity.offset, op.velocity.stride],
        [op.node, op.tail, op.center, op.flags],
        [op.first_hit, op.end_hit, op.gains, 0],
        [op.extras.offset, op.extras.stride, 0, 0],
    ]
}

impl Encoded {
    /// Packs `program`.
    pub fn new(program: &Program) -> Self {
        let most = |count: fn(&Island) -> usize| program.islands.iter().map(count).max().unwrap_or(0);
        let hits = most(|island| island.joints.iter().map(collision_laps).max().unwrap_or(0));
        let (visits, joints) = (most(|island| island.visits.len()), most(|island| island.joints.len()));
        let folding = most(|island| island.folds.iter().map(|op| 6 + (op.end_hit - op.first_hit) as usize).sum());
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
            encoded.code[4 * index..][..4].copy_from_slice(bytemuck::cast_slice(&[header]));
        }
        encoded
    }

    /// The size of the state of that many worlds.
    pub(super) fn state_bytes(&self, worlds: usize) -> u64 {
        (self.slots * worlds * size_of::<Quad>()) as u64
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

    fn island(&mut self, island: &Island, steps_at: u32) -> IslandHeader {
        let mut flags: Vec<u32> = island.nodes.iter().map(|op| op.flags | FORWARDED).collect();
        let before = std::iter::once(NONE).chain(island.visits.iter().map(|visit| visit.node));
        for (before, visit) in before.zip(&island.visits) {
            let parent = island.nodes[visit.node as usize].parent;
            if parent != NONE && parent != before {
                flags[parent as usize] &= !FORWARDED;
            }
        }
        let node_quads = |(op, flags): (&NodeOp, u32)| {
            [[op.local.offset, op.local.stride, op.parent, flags], [op.particle, op.sample, 0, 0]]
        };
        let collider = |index: u32| collider_quad(&island.colliders[index as usize], index);
        // The list serves only to keep carriers up to date.
        let colliders = if island.colliders.iter().any(|op| op.carrier != NONE) { island.colliders.len() } else { 0 };
        IslandHeader {
            nodes_at: self.append(island.nodes.iter().zip(flags).flat_map(node_quads)),
            joints_at: self.append(island.joints.iter().flat_map(joint_quads)),
            colliders_at: self.append((0..colliders as u32).map(collider)),
            hits_at: self.append(island.hits.iter().copied().map(collider)),
            visits_at: self.append(island.visits.iter().map(|&visit| bytemuck::cast(visit))),
            steps_at,
            first_joint: island.first_joint as u32,
            folds_at: self.folds(island),
            nodes: island.nodes.len() as u32,
            joints: island.joints.len() as u32,
            colliders: colliders as u32,
            visits: island.visits.len() as u32,
            node_slots: self.allot(NODE_SLOTS * island.nodes.len()),
            joint_slots: self.allot(JOINT_SLOTS * island.joints.len()),
            carrier_slots: self.allot(CARRIER_SLOTS * colliders),
            folds: island.folds.len() as u32,
        }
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
