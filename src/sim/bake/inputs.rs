//! The numbers that the kernels read, for each step and substep.

use super::columns::InputRows;
use super::islands::Layout;
use super::joints::{LinkGeometry, NO_LENGTH, extra_quads, spring_quads};
use super::scene::Assembly;
use super::timeline::Beat;
use super::world::{Posed, World};
use crate::avatar::rig::{Shape, ShapeKind, Transform};
use crate::base::error::{Error, Result};
use crate::base::fault::Fault;
use crate::sim::plan::{Departure, Remedy};
use crate::sim::solver::program::{ColliderOp, Island, JointOp, NONE, NodeOp, Quad};
use glam::{DVec3, DVec4};

/// Scale counts as even if its axes differ by less than this share: exporters leave a few units in the last place.
const EVEN_SCALE: f64 = 1e-6;

pub struct InputWriter<'a> {
    scene: &'a Assembly<'a>,
    layout: &'a Layout,
    /// By island, then node.
    locals: Vec<Vec<InputRows>>,
    /// By island, then joint.
    joints: Vec<Vec<JointColumns>>,
    velocities: Vec<InputRows>,
    colliders: Vec<InputRows>,
    /// The colliders when the solver last took note of them.
    last_shapes: Vec<[DVec4; 2]>,
    /// Whether a node's own scale, or its root's, was ever uneven.
    uneven: Vec<bool>,
    /// The nodes and the joints that are still to be written, each as its island and its place there. After the first step,
    /// those whose rows cannot change are left out.
    live_nodes: Vec<(usize, usize)>,
    live_joints: Vec<(usize, usize)>,
    is_first: bool,
}

#[derive(Clone, Default)]
struct JointColumns {
    spring: InputRows,
    /// Empty unless the joint has a flag that reads them.
    extras: InputRows,
    /// As it was last measured.
    geometry: LinkGeometry,
}

/// The flags of the joints that read [`JointOp::extras`].
const READS_EXTRAS: u32 = JointOp::GIVEN_START | JointOp::ANY_LIMIT | JointOp::EXTERNAL_FORCE;

/// A shape as [`ColliderOp::shape`] lays it out.
pub fn shape_quads(shape: &Shape, enabled: bool) -> [DVec4; 2] {
    let (point, span, radius) = shape.parts();
    [point.extend(if radius < 0.0 { 0.0 } else { radius }), span.extend(inverse_span(span, enabled))]
}

fn inverse_span(span: DVec3, enabled: bool) -> f64 {
    match span.length_squared() {
        _ if !enabled => -1.0,
        squared if squared > NO_LENGTH * NO_LENGTH => 1.0 / squared,
        _ => 0.0,
    }
}

fn is_uneven(scale: DVec3) -> bool {
    scale.abs().max_element() - scale.abs().min_element() > EVEN_SCALE * scale.abs().max_element()
}

impl<'a> InputWriter<'a> {
    pub fn new(scene: &'a Assembly<'a>, layout: &'a Layout) -> Self {
        let root_uneven: Vec<bool> = scene
            .plan
            .actors
            .iter()
            .map(|actor| actor.root.values().iter().any(|root| is_uneven(root.scale)))
            .collect();
        let places = |count: fn(&Island) -> usize| {
            let islands = layout.islands.iter().enumerate();
            islands.flat_map(|(index, island)| (0..count(island)).map(move |place| (index, place))).collect()
        };
        let column = InputRows::expecting(scene.plan.clock.steps() as usize + 1);
        Self {
            scene,
            layout,
            is_first: true,
            live_nodes: places(|island| island.nodes.len()),
            live_joints: places(|island| island.joints.len()),
            locals: layout.islands.iter().map(|island| vec![column.clone(); island.nodes.len()]).collect(),
            joints: layout.islands.iter().map(|island| vec![JointColumns::default(); island.joints.len()]).collect(),
            velocities: vec![column.clone(); scene.plan.actors.len()],
            colliders: vec![column; scene.colliders.len()],
            last_shapes: Vec::new(),
            uneven: scene.nodes.iter().map(|node| root_uneven[node.id.actor]).collect(),
        }
    }

    /// Adds the rows of one step and its substeps.
    pub fn push(&mut self, world: &World, posed: &Posed, beat: &Beat) -> Result<()> {
        let (scene, layout) = (self.scene, self.layout);
        let finite = |finite: bool, place: &str, what: &str| match finite {
            true => Ok(()),
            false => {
                Err(Error::input(place, format!("on frame {}, {what} is not a finite 32-bit number", posed.frame)))
            }
        };
        let is_first = std::mem::replace(&mut self.is_first, false);
        for &node in if is_first { &scene.order } else { &scene.moving } {
            self.uneven[node] |= is_uneven(posed.locals[node].scale);
        }
        for &(index, place) in &self.live_nodes {
            let (node, op) = (layout.members[index].nodes[place], &layout.islands[index].nodes[place]);
            let quads = local_quads(scene, posed, node, op);
            finite(self.locals[index][place].push(quads), &scene.nodes[node].label, "its transform")?;
        }
        for &(index, place) in &self.live_joints {
            let (island, link) = (&layout.islands[index], &layout.members[index].links[place]);
            let (JointColumns { spring, extras, geometry }, op) =
                (&mut self.joints[index][place], &island.joints[place]);
            if op.flags & JointOp::FIXED_LENGTH == 0 || beat.resets[island.timeline] {
                *geometry = LinkGeometry::measure(scene, posed, link);
            }
            let label = &scene.nodes[scene.entries[link.entry].node].label;
            finite(spring.push(spring_quads(world, posed, link, geometry, beat.rate)), label, "one of its settings")?;
            if op.flags & READS_EXTRAS != 0 {
                let quads = extra_quads(world, posed, link, geometry, beat.rate);
                finite(extras.push(quads), label, "its limit or its scale")?;
            }
        }
        if is_first {
            self.retire_what_is_still();
        }
        for (actor, column) in scene.plan.actors.iter().zip(&mut self.velocities) {
            let (key, value) = match &actor.force {
                Some(force) if scene.traits.follows_specification => ("force", posed.sample(force, DVec3::lerp)),
                _ if !scene.traits.uses_wind || scene.has(Fault::VelocityIgnored) => ("velocity", DVec3::ZERO),
                _ => ("velocity", actor.velocity_on(&scene.plan.clock, posed.frame)),
            };
            finite(column.push([value.extend(0.0)]), key, "its value")?;
        }
        let targets: Vec<[DVec4; 2]> =
            (0..scene.colliders.len()).map(|index| self.target(world, posed, index)).collect();
        for substep in &beat.substeps {
            let words: &[f32] = bytemuck::cast_slice(std::slice::from_ref(substep));
            finite(words.iter().all(|word| word.is_finite()), "settings", "the wind or a force")?;
            for (index, (target, last)) in targets.iter().zip(&self.last_shapes).enumerate() {
                let shape = blend(target, last, substep.remaining.into(), scene.colliders[index].shape.at(0).kind());
                let is_finite = match self.is_swept() {
                    true => self.colliders[index].push([shape[0], shape[1], last[0], last[1]]),
                    false => self.colliders[index].push(shape),
                };
                finite(is_finite, &scene.colliders[index].name, "its shape")?;
            }
        }
        if beat.captures() {
            self.last_shapes = targets;
        }
        Ok(())
    }

    fn retire_what_is_still(&mut self) {
        let (scene, layout) = (self.scene, self.layout);
        self.live_nodes.retain(|&(index, place)| {
            layout.islands[index].nodes[place].parent == NONE || !scene.still[layout.members[index].nodes[place]]
        });
        if scene.has_plain_joints() {
            self.live_joints.retain(|&(index, place)| {
                let link = &layout.members[index].links[place];
                scene.upward(link.tail).take_while(|&node| node != link.node).any(|node| !scene.still[node])
            });
        }
    }

    fn is_swept(&self) -> bool {
        self.scene.plan.settings.is_remedied(Remedy::SweptCollision)
    }

    fn target(&self, world: &World, posed: &Posed, collider: usize) -> [DVec4; 2] {
        let scene = self.scene;
        let carried = scene.colliders[collider].node.is_some_and(|node| self.layout.places[node].is_some());
        let mut shape = world.shape(posed, collider, carried, scene.scales_radii());
        if let Shape::Capsule { from, to, .. } = &mut shape
            && scene.has(Fault::CapsuleAsSphere)
        {
            *to = *from;
        }
        let skipped = scene.has(Fault::ContactFlickers) && posed.frame % 2 == 1;
        shape_quads(&shape, world.enabled[collider] && !skipped)
    }

    /// The islands with their sources and flags, and the table that they point into.
    pub fn finish(mut self) -> (Vec<Island>, Vec<Quad>) {
        for &node in &self.scene.order {
            self.uneven[node] |= self.scene.nodes[node].parent.is_some_and(|parent| self.uneven[parent]);
        }
        // A table that grew would be copied, and a long run's is its largest allocation.
        let of_joints = self.joints.iter().flatten().flat_map(|columns| [&columns.spring, &columns.extras]);
        let columns = self.locals.iter().flatten().chain(of_joints).chain(&self.velocities).chain(&self.colliders);
        let size = columns.map(|column| column.size().max(NodeOp::WIDTH)).sum();
        let (mut table, shape_width) = (Vec::with_capacity(size), ColliderOp::width(self.is_swept()));
        let velocities: Vec<_> = self.velocities.into_iter().map(|column| column.store(1, &mut table)).collect();
        let shapes: Vec<_> = self.colliders.into_iter().map(|column| column.store(shape_width, &mut table)).collect();
        let mut islands = self.layout.islands.clone();
        let columns = self.locals.into_iter().zip(self.joints);
        for ((island, members), (locals, joints)) in islands.iter_mut().zip(&self.layout.members).zip(columns) {
            for (op, column) in island.nodes.iter_mut().zip(locals) {
                let rotated = op.parent != NONE
                    && column.any(|row| (0..3).any(|i| (0..3).any(|j| row[i + 1][j] != f32::from(i == j))));
                let scaled = column.any(|row| row[1..].iter().any(|axis| axis[3] != 1.0));
                op.flags = u32::from(rotated) * NodeOp::ROTATED + u32::from(scaled) * NodeOp::SCALED;
                op.flags |= u32::from(self.scene.departs(Departure::CenterRotationIgnored)) * NodeOp::UNTURNED_CENTER;
                op.local = column.store(NodeOp::WIDTH, &mut table);
            }
            for ((op, link), columns) in island.joints.iter_mut().zip(&members.links).zip(joints) {
                op.flags |= u32::from(self.uneven[link.node]) * JointOp::GENERAL;
                op.spring = columns.spring.store(JointOp::WIDTH, &mut table);
                if op.flags & READS_EXTRAS != 0 {
                    op.extras = columns.extras.store(JointOp::EXTRAS_WIDTH, &mut table);
                }
                op.velocity = velocities[self.scene.nodes[link.node].id.actor];
            }
            island.colliders.iter_mut().for_each(|op| op.shape = shapes[op.id as usize]);
        }
        (islands, table)
    }
}

/// A collider `remaining` of the way back from its target to where it was.
fn blend(target: &[DVec4; 2], last: &[DVec4; 2], remaining: f64, kind: ShapeKind) -> [DVec4; 2] {
    if remaining == 0.0 {
        return *target;
    }
    let [point, span] = [0, 1].map(|quad| target[quad] - (target[quad] - last[quad]) * remaining);
    let span = match (kind, span.truncate()) {
        (ShapeKind::Sphere | ShapeKind::Capsule, segment) => segment,
        (ShapeKind::Plane, normal) if normal.length() > 0.001 => normal.normalize(),
        (ShapeKind::Plane, _) => target[1].truncate(),
    };
    [point, span.extend(inverse_span(span, target[1].w >= 0.0))]
}

/// See [`NodeOp::local`].
fn local_quads(scene: &Assembly, posed: &Posed, node: usize, op: &NodeOp) -> [DVec4; NodeOp::WIDTH] {
    let local = posed.locals[node];
    let mut frame = Transform { scale: DVec3::ONE, ..local }.matrix();
    if op.parent == NONE {
        frame = posed.matrices[scene.above(node)] * frame;
    }
    let (axes, scale) = (frame.matrix3, local.scale);
    [
        frame.translation.extend(0.0),
        axes.x_axis.extend(scale.x),
        axes.y_axis.extend(scale.y),
        axes.z_axis.extend(scale.z),
    ]
}
