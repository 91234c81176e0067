//! The baked inputs, laid out in lanes. Twin: `shaders/inputs.wgsl`, which reads them where they lie.

use crate::base::num::{Affine, MAX_LANES, Real, V3, V4};
use crate::sim::solver::program::{
    ColliderOp, InputAt, Island, JointOp, NodeOp, Program, Quad, UNIT_GAIN, VELOCITY_GAIN, WIND_GAIN,
};

/// What one lane steps.
#[derive(Clone, Copy)]
pub struct Lane<'a, 'g> {
    /// Its island.
    pub island: &'a Island,
    /// Its world's gains.
    pub gains: &'g [f32],
}

/// A joint's geometry, in its node's frame, and its settings.
#[derive(Clone, Copy)]
pub struct Spring<R> {
    pub axis: V3<R>,
    pub length: R,
    pub gravity_direction: V3<R>,
    pub inverse_length: R,
    pub stiffness: R,
    pub drag: R,
    pub gravity: R,
    pub radius: R,
    pub reach: V3<R>,
}

/// What few joints need; see [`JointOp::extras`].
#[derive(Clone, Copy)]
pub struct JointExtras<R> {
    pub limit_frame: V4<R>,
    pub angle_cosine: R,
    pub angle_sine: R,
    pub yaw_cosine: R,
    pub yaw_sine: R,
    pub start: V3<R>,
    pub force_scale: R,
}

/// A collider's geometry; see [`ColliderOp::shape`].
#[derive(Clone, Copy)]
pub struct LaneShape<R> {
    pub point: V3<R>,
    pub radius: R,
    pub span: V3<R>,
    pub inverse_span: R,
}

/// Keeps one operation's quads up to date.
struct Feed<R> {
    at: usize,
    width: usize,
    sources: [InputAt; MAX_LANES],
    /// Whether all lanes read the same source, so that a broadcast will do.
    shared: bool,
    /// A quad, and what multiplies it in each lane.
    gain: Option<(usize, V4<R>)>,
}

pub struct Inputs<R> {
    quads: Vec<V4<R>>,
    joints_at: usize,
    colliders_at: usize,
    collider_width: usize,
    step_feeds: Vec<Feed<R>>,
    substep_feeds: Vec<Feed<R>>,
    pub wind_gain: R,
}

/// A spring, the character velocity, and the extras.
const JOINT_QUADS: usize = JointOp::WIDTH + 1 + JointOp::EXTRAS_WIDTH;

/// One quad from each lane's place in `table`.
#[inline(always)]
fn gather<R: Real>(table: &[Quad], places: [usize; MAX_LANES]) -> V4<R> {
    let mut words = [[0.0; MAX_LANES]; 4];
    for lane in 0..R::LANES {
        [words[0][lane], words[1][lane], words[2][lane], words[3][lane]] = table[places[lane]];
    }
    let [x, y, z, w] = words;
    V4 { xyz: V3 { x: R::from_lanes(x), y: R::from_lanes(y), z: R::from_lanes(z) }, w: R::from_lanes(w) }
}

impl<R: Real> Feed<R> {
    #[inline(always)]
    fn fill(&self, quads: &mut [V4<R>], table: &[Quad], row: usize) {
        let quads = &mut quads[self.at..self.at + self.width];
        if self.shared {
            for (quad, words) in quads.iter_mut().zip(&table[self.sources[0].at(row)..]) {
                *quad = V4::splat(*words);
            }
        } else {
            let places = self.sources.map(|source| source.at(row));
            for (index, quad) in quads.iter_mut().enumerate() {
                *quad = gather(&table[index..], places);
            }
        }
        if let Some((index, gain)) = self.gain {
            quads[index] = quads[index].times(gain);
        }
    }
}

impl<R: Real> Inputs<R> {
    pub fn new(program: &Program, lanes: &[Lane]) -> Self {
        let lanes: [Lane; MAX_LANES] = std::array::from_fn(|lane| *lanes.get(lane).unwrap_or(&lanes[0]));
        let leader = lanes[0].island;
        let gain = |index: usize| R::from_lanes(lanes.map(|lane| lane.gains[index]));
        let gains = |quad: usize, [x, y, z, w]: [usize; 4]| {
            let swept = [x, y, z, w].iter().any(|&index| lanes.iter().any(|lane| lane.gains[index] != 1.0));
            swept.then(|| (quad, V4 { xyz: V3 { x: gain(x), y: gain(y), z: gain(z) }, w: gain(w) }))
        };
        let mut quads = Vec::new();
        // A lane whose island is shorter than the leader's borrows the leader's inputs; nothing reads what comes of them.
        let mut feed = |width, source: &dyn Fn(&Island) -> Option<InputAt>, gain| {
            let sources = lanes.map(|lane| source(lane.island).or(source(leader)).unwrap_or_default());
            let feed = Feed { at: quads.len(), width, sources, shared: sources.iter().all(|s| *s == sources[0]), gain };
            quads.resize(feed.at + width, V4::splat([0.0; 4]));
            feed.fill(&mut quads, &program.inputs, 0);
            sources.iter().any(|source| source.stride != 0).then_some(feed)
        };
        let (mut step_feeds, mut substep_feeds) = (Vec::new(), Vec::new());
        for node in 0..leader.nodes.len() {
            step_feeds.extend(feed(NodeOp::WIDTH, &|island| Some(island.nodes.get(node)?.local), None));
        }
        for (joint, op) in leader.joints.iter().enumerate() {
            let settings = gains(2, op.gains.to_le_bytes().map(usize::from));
            step_feeds.extend(feed(JointOp::WIDTH, &|island| Some(island.joints.get(joint)?.spring), settings));
            let speed = gains(0, [VELOCITY_GAIN; 4]);
            step_feeds.extend(feed(1, &|island| Some(island.joints.get(joint)?.velocity), speed));
            step_feeds.extend(feed(JointOp::EXTRAS_WIDTH, &|island| Some(island.joints.get(joint)?.extras), None));
        }
        let collider_width = ColliderOp::width(leader.joints.iter().any(|op| op.flags & JointOp::SWEPT_COLLISION != 0));
        for (collider, op) in leader.colliders.iter().enumerate() {
            let radius = gains(0, [UNIT_GAIN, UNIT_GAIN, UNIT_GAIN, op.gain as usize]);
            substep_feeds.extend(feed(collider_width, &|island| Some(island.colliders.get(collider)?.shape), radius));
        }
        let joints_at = leader.nodes.len() * NodeOp::WIDTH;
        let colliders_at = joints_at + leader.joints.len() * JOINT_QUADS;
        Self { quads, joints_at, colliders_at, collider_width, step_feeds, substep_feeds, wind_gain: gain(WIND_GAIN) }
    }

    #[inline(always)]
    pub fn feed_step(&mut self, table: &[Quad], step: usize) {
        for feed in &self.step_feeds {
            feed.fill(&mut self.quads, table, step);
        }
    }

    #[inline(always)]
    pub fn feed_substep(&mut self, table: &[Quad], substep: usize) {
        for feed in &self.substep_feeds {
            feed.fill(&mut self.quads, table, substep);
        }
    }

    /// A node's translation and rotation.
    #[inline(always)]
    pub fn local(&self, node: usize) -> Affine<R> {
        let quads = &self.quads[node * NodeOp::WIDTH..][..NodeOp::WIDTH];
        Affine { position: quads[0].xyz, x: quads[1].xyz, y: quads[2].xyz, z: quads[3].xyz }
    }

    #[inline(always)]
    pub fn scale(&self, node: usize) -> V3<R> {
        let quads = &self.quads[node * NodeOp::WIDTH..][..NodeOp::WIDTH];
        V3 { x: quads[1].w, y: quads[2].w, z: quads[3].w }
    }

    #[inline(always)]
    pub fn spring(&self, joint: usize) -> Spring<R> {
        let quads = &self.quads[self.joints_at + joint * JOINT_QUADS..][..JOINT_QUADS];
        Spring {
            axis: quads[0].xyz,
            length: quads[0].w,
            gravity_direction: quads[1].xyz,
            inverse_length: quads[1].w,
            stiffness: quads[2].xyz.x,
            drag: quads[2].xyz.y,
            gravity: quads[2].xyz.z,
            radius: quads[2].w,
            reach: quads[3].xyz,
        }
    }

    #[inline(always)]
    pub fn velocity(&self, joint: usize) -> V3<R> {
        self.quads[self.joints_at + joint * JOINT_QUADS + JointOp::WIDTH].xyz
    }

    #[inline(always)]
    pub fn extras(&self, joint: usize) -> JointExtras<R> {
        let quads = &self.quads[self.joints_at + joint * JOINT_QUADS + JointOp::WIDTH + 1..][..JointOp::EXTRAS_WIDTH];
        JointExtras {
            limit_frame: quads[0],
            angle_cosine: quads[1].xyz.x,
            angle_sine: quads[1].xyz.y,
            yaw_cosine: quads[1].xyz.z,
            yaw_sine: quads[1].w,
            start: quads[2].xyz,
            force_scale: quads[2].w,
        }
    }

    #[inline(always)]
    pub fn follow(&self, joint: usize) -> R {
        self.quads[self.joints_at + joint * JOINT_QUADS + 3].w
    }

    #[inline(always)]
    pub fn shape(&self, collider: usize) -> LaneShape<R> {
        self.shape_at(self.colliders_at + collider * self.collider_width)
    }

    /// The shape that a collider had in the substep before, which only `SWEPT_COLLISION` is given.
    #[inline(always)]
    pub fn last_shape(&self, collider: usize) -> LaneShape<R> {
        self.shape_at(self.colliders_at + collider * self.collider_width + ColliderOp::WIDTH)
    }

    #[inline(always)]
    fn shape_at(&self, at: usize) -> LaneShape<R> {
        let quads = &self.quads[at..][..ColliderOp::WIDTH];
        LaneShape { point: quads[0].xyz, radius: quads[0].w, span: quads[1].xyz, inverse_span: quads[1].w }
    }
}
