//! The trajectory: first as a rigid avatar would trace it, then with the solver's samples written over it.

use super::islands::Layout;
use super::links::{Link, colliders_of};
use super::scene::Assembly;
use super::world::World;
use crate::base::error::{Error, Result};
use crate::base::fault::{Fault, Faults};
use crate::base::num::Real;
use crate::sim::plan::{Action, NodeId};
use crate::sim::solver::program::{NONE, Program, Quad, Sample};
use crate::trajectories::{Bone, BoneKind, ColliderPath, Colliders, Contact, Mark, Particle, Stepping, Trajectory};
use glam::{DAffine3, DMat3, DVec3, Quat, Vec3, Vec4};
use std::collections::BTreeMap;

/// A run of more rows than this, over all its frames, records no particles or contacts, which are a third of its size.
const MAX_DETAILED_ROWS: usize = 16_000_000;

/// Where one of the trajectory's rows comes from.
#[derive(Clone, Copy, Debug)]
pub struct RowOrigin {
    node: usize,
    /// Its island and its place there, if springs move it.
    pub place: Option<(usize, usize)>,
    sample: Option<usize>,
    parent_sample: Option<usize>,
    /// The link that leads to it, if the solver has a point of its own for it.
    link: Option<Link>,
}

/// Builds a run's trajectory.
#[derive(Clone, Debug)]
pub struct Recorder {
    /// Until samples are recorded, every bone is where it would be with no physics.
    pub trajectory: Trajectory,
    /// In the order of the trajectory's bones.
    pub rows: Vec<RowOrigin>,
    /// For each collider that springs carry: its carrier's island and place there. Until samples are recorded, its
    /// shapes are in that carrier's frame.
    pub carriers: Vec<Option<(usize, usize)>>,
    /// The step that ends each frame.
    steps: Vec<usize>,
    rigid_from_parent: bool,
    stale_positions: bool,
    has_guards: bool,
    has_plain_joints: bool,
    /// Whether joints were changed on the last frame that was added.
    joints_changed: bool,
}

#[inline]
fn point(position: DVec3) -> Vec3 {
    let Vec3 { x, y, z } = position.as_vec3();
    Vec3::new(x.snapped(), y.snapped(), z.snapped())
}

/// One NaN stands for all non-finite values, whose bits differ between backends.
#[inline]
fn canonical(quad: Quad) -> Vec4 {
    Vec4::select(Vec4::from(quad).is_finite_mask(), quad.into(), Vec4::NAN)
}

/// The node and description of each row, in the trajectory's order.
fn bones(scene: &Assembly, layout: &Layout) -> Vec<(usize, Bone)> {
    let plan = scene.plan;
    let mut bones: Vec<(usize, Bone)> = Vec::new();
    for (&index, chain) in &scene.rows {
        let node = &scene.nodes[index];
        let kind = if node.virtual_tail { BoneKind::Tail } else { BoneKind::Spring };
        let chain = Some(plan.qualified(node.id.actor, chain));
        let (label, NodeId { actor, node }) = (node.label.clone(), node.id);
        bones.push((index, Bone { label, kind, actor, node: Some(node), chain, ..Bone::default() }));
    }
    for (actor, source) in plan.actors.iter().enumerate().filter(|_| plan.humanoid) {
        for (bone, &node) in &source.rig.humanoid {
            let label = plan.qualified(actor, &format!("human:{}", bone.name()));
            let bone = Bone { label, kind: BoneKind::Human, actor, node: Some(node), ..Bone::default() };
            bones.push((scene.node(NodeId { actor, node }), bone));
        }
    }
    bones.sort_by_key(|(_, bone)| (bone.actor, bone.kind as u8, bone.node));
    let springs = bones.iter().enumerate().filter(|(_, (_, bone))| bone.kind != BoneKind::Human);
    let row_of: BTreeMap<usize, usize> = springs.map(|(row, (node, _))| (*node, row)).collect();
    for (node, bone) in bones.iter_mut().filter(|(_, bone)| bone.kind != BoneKind::Human) {
        bone.parent = scene.nodes[*node].parent.and_then(|parent| row_of.get(&parent).copied());
        bone.previous = layout.link_to(*node).filter(|link| !link.is_root()).map(|link| row_of[&link.node]);
    }
    bones
}

impl Recorder {
    pub(super) fn new(scene: &Assembly, layout: &Layout) -> Self {
        let (nodes, bones): (Vec<usize>, Vec<Bone>) = bones(scene, layout).into_iter().unzip();
        let frames = scene.plan.clock.steps() as usize + 1;
        let samples = frames * bones.len();
        let row = |(&node, bone): (&usize, &Bone)| RowOrigin {
            node,
            place: layout.places[node],
            sample: layout.sample(node),
            parent_sample: scene.nodes[node].parent.and_then(|parent| layout.sample(parent)),
            link: layout.link_to(node).filter(|_| bone.kind != BoneKind::Human),
        };
        let acting_on = nodes.iter().zip(&bones).map(|(&node, bone)| {
            let chain =
                layout.link_to(node).filter(|_| bone.previous.is_some()).map(|link| scene.entries[link.entry].chain);
            let mut acting =
                chain.map_or(Vec::new(), |chain| colliders_of(scene, &scene.chains[chain], &Faults::default()));
            acting.sort_unstable();
            acting.dedup();
            acting
        });
        let paths =
            scene.colliders.iter().map(|it| ColliderPath { name: it.name.clone(), shapes: Vec::with_capacity(frames) });
        Self {
            rows: nodes.iter().zip(&bones).map(row).collect(),
            trajectory: Trajectory {
                colliders: Some(Colliders {
                    paths: paths.collect(),
                    acting_on: acting_on.collect(),
                    hit_radii: Vec::with_capacity(samples),
                }),
                roots: vec![Vec::new(); scene.plan.actors.len()],
                parent: Vec::with_capacity(samples),
                rigid: Vec::with_capacity(samples),
                rotations: Some(Vec::with_capacity(samples)),
                bones,
                ..Trajectory::default()
            },
            carriers: scene.colliders.iter().map(|collider| layout.places[collider.node?]).collect(),
            steps: Vec::new(),
            joints_changed: false,
            has_guards: scene.traits.guards,
            has_plain_joints: scene.has_plain_joints(),
            rigid_from_parent: scene.has(Fault::RigidFromSimulatedParent),
            stale_positions: scene.has(Fault::PositionsNotUpdated),
        }
    }

    /// Adds the world's current frame, which step number `step` ends.
    pub(super) fn push(&mut self, world: &World, step: usize, stepping: Stepping) -> Result<()> {
        let (scene, posed, out) = (world.scene, &world.posed, &mut self.trajectory);
        let (frame, scale_radii) = (posed.frame, scene.plan.settings.scale_radii);
        self.steps.push(step);
        out.frames.push(frame);
        out.times.push(world.time);
        let colliders = out.colliders.get_or_insert_default();
        let (rows, first) = (self.rows.iter(), out.rigid.len());
        out.rigid.extend(rows.clone().map(|row| point(posed.matrices[row.node].translation)));
        if let Some(row) = out.rigid[first..].iter().position(|position| !position.is_finite()) {
            let cause = format!("on frame {frame}, its position is not a finite 32-bit number");
            return Err(Error::input(&out.bones[row].label, cause));
        }
        out.parent.extend(rows.clone().map(|row| point(posed.above(scene, row.node).translation)));
        out.rotations.get_or_insert_default().extend(rows.clone().map(|row| posed.locals[row.node].rotation.as_quat()));
        if first > 0 && self.has_plain_joints {
            colliders.hit_radii.extend_from_within(..rows.len());
        } else {
            let radius = |link: Link| world.hit_radius(posed, &link, scale_radii) as f32;
            colliders.hit_radii.extend(rows.map(|row| row.link.map_or(0.0, radius)));
        }
        for (index, path) in colliders.paths.iter_mut().enumerate() {
            path.shapes.push(
                world.enabled[index].then(|| world.shape(posed, index, self.carriers[index].is_some(), scale_radii)),
            );
        }
        out.roots.iter_mut().zip(&posed.roots).for_each(|(roots, root)| roots.push(root.matrix()));
        let steppings = out.stepping.get_or_insert_default();
        let resumed = steppings.last().is_some_and(|last| last.paused && !stepping.paused);
        steppings.push(stepping);
        // Settings that are functions of time change on every frame, and get one mark for each run of such frames.
        let changed = |action: &Action| matches!(action, Action::SetJoints { .. });
        let still_changing = std::mem::replace(&mut self.joints_changed, world.actions().any(changed));
        let marked = world.actions().filter(|action| !(still_changing && changed(action)));
        let labels = marked.map(Action::label).chain(resumed.then_some("resume"));
        out.marks.extend(labels.map(|label| Mark { frame, label: label.into() }));
        self.push_expressions(world);
        Ok(())
    }

    fn push_expressions(&mut self, world: &World) {
        let plan = world.scene.plan;
        for (index, actor) in plan.actors.iter().enumerate() {
            let mut weights = BTreeMap::new();
            if let Some(play) = &actor.clip {
                let at = |keys: &crate::input::clip::Keys<f64>| {
                    keys.sample(play.clip_time(world.time), |a, b, t| a + (b - a) * t)
                };
                weights
                    .extend(play.clip.expressions.iter().map(|(name, keys)| (name.as_str(), at(keys).unwrap_or(0.0))));
            }
            weights.extend(actor.expressions.iter().map(|(name, track)| (name.as_str(), *track.at(world.posed.frame))));
            crate::avatar::rig::show_expressions(&actor.rig.expression_rules, &mut weights);
            for (name, weight) in weights {
                self.trajectory.expressions.entry(plan.qualified(index, name)).or_default().push(weight);
            }
        }
    }

    /// Writes the samples of the next frame. False if they are not finite: the run ends with this frame.
    pub fn record(&mut self, program: &Program, samples: &[Sample]) -> bool {
        let (out, bones) = (&mut self.trajectory, self.rows.len());
        let (first, total) = (out.world.len(), out.rigid.len());
        let (frame, is_finite) = (first.checked_div(bones).unwrap_or(0), samples.iter().all(Sample::is_finite));
        if first == 0 {
            out.world.reserve_exact(total);
            out.particles = (total <= MAX_DETAILED_ROWS).then(|| Vec::with_capacity(total));
            out.contacts = (total <= MAX_DETAILED_ROWS).then(|| Vec::with_capacity(total));
            out.guards = self.has_guards.then(|| Vec::with_capacity(total));
        }
        let read = |quad: Quad| if is_finite { Vec4::from(quad) } else { canonical(quad) };
        let (rigid, rows) = (&mut out.rigid[first..][..bones], &self.rows);
        let position =
            |(row, rigid): (&RowOrigin, &Vec3)| row.sample.map_or(*rigid, |it| read(samples[it].position).truncate());
        out.world.extend(rows.iter().zip(&*rigid).map(position));
        let (earlier, world) = out.world.split_at_mut(first);
        let rotations = &mut out.rotations.get_or_insert_default()[first..];
        for ((row, parent), rotation) in rows.iter().zip(&mut out.parent[first..]).zip(rotations) {
            row.parent_sample.into_iter().for_each(|sample| *parent = read(samples[sample].position).truncate());
            row.sample.into_iter().for_each(|sample| *rotation *= Quat::from_vec4(read(samples[sample].swing)));
        }

        let at_rest = frame == 0 || out.stepping.as_ref().is_some_and(|stepping| stepping[frame].reset.is_some());
        let before = if at_rest { &*world } else { &earlier[first - bones..] };
        let solved = |row: &RowOrigin| row.sample.filter(|_| row.link.is_some()).map(|sample| &samples[sample]);
        let particle = |(row, (&position, &previous)): (&RowOrigin, (&Vec3, &Vec3))| match solved(row) {
            Some(sample) => Particle {
                position: canonical(sample.particle).truncate(),
                previous: canonical(sample.previous).truncate(),
            },
            None => Particle { position, previous },
        };
        let contact = |row: &RowOrigin| {
            let sample = solved(row).filter(|sample| sample.particle[3] > 0.0 && sample.particle[3].is_finite())?;
            let last = program.islands[row.place?.0].colliders.get(canonical(sample.previous).w as usize);
            Some(Contact { count: sample.particle[3] as u32, collider: last.map_or(0, |op| op.id) })
        };
        out.particles.iter_mut().for_each(|all| all.extend(rows.iter().zip(world.iter().zip(before)).map(particle)));
        out.contacts.iter_mut().for_each(|all| all.extend(rows.iter().map(|row| contact(row).unwrap_or_default())));
        out.guards
            .iter_mut()
            .for_each(|all| all.extend(rows.iter().map(|row| solved(row).map_or(0, |it| it.position[3] as u32))));
        if self.rigid_from_parent {
            rigid.copy_from_slice(world);
        }
        if self.stale_positions && frame > 0 {
            world.copy_from_slice(&earlier[first - bones..]);
        }
        out.finite.0 += usize::from(out.finite.0 == frame && out.is_finite_on(frame..frame + 1));
        self.place_carried(program, samples, frame);
        is_finite
    }

    /// Moves carried colliders to where the recorded rotations put them.
    fn place_carried(&mut self, program: &Program, samples: &[Sample], frame: usize) {
        let paths = self.trajectory.colliders.iter_mut().flat_map(|colliders| &mut colliders.paths);
        for (path, (island, place)) in paths.zip(&self.carriers).filter_map(|(path, carrier)| Some((path, (*carrier)?)))
        {
            let nodes = &program.islands[island].nodes;
            let upward = std::iter::successors(nodes.get(place), |op| {
                nodes.get(op.parent as usize).filter(|_| op.parent != NONE)
            });
            let matrix = upward.fold(DAffine3::IDENTITY, |below, op| {
                let [position, x, y, z] = [0, 1, 2, 3]
                    .map(|quad| Vec4::from(program.inputs[op.local.at(self.steps[frame]) + quad]).as_dvec4());
                let swing = DMat3::from_quat(Quat::from_array(samples[op.sample as usize].swing).as_dquat());
                let axes = DMat3::from_cols(x.truncate(), y.truncate(), z.truncate()) * swing;
                DAffine3::from_mat3_translation(
                    axes * DMat3::from_diagonal(DVec3::new(x.w, y.w, z.w)),
                    position.truncate(),
                ) * below
            });
            path.shapes[frame] = path.shapes[frame].map(|shape| shape.placed(&matrix, 1.0));
        }
    }

    /// The trajectory of the first `frames` frames, which have been recorded.
    pub fn finish(self, frames: usize) -> Trajectory {
        let (mut out, samples) = (self.trajectory, frames * self.rows.len());
        out.frames.truncate(frames);
        out.times.truncate(frames);
        out.parent.truncate(samples);
        out.rigid.truncate(samples);
        out.rotations.iter_mut().for_each(|rotations| rotations.truncate(samples));
        out.stepping.iter_mut().for_each(|stepping| stepping.truncate(frames));
        out.roots.iter_mut().for_each(|roots| roots.truncate(frames));
        out.expressions.values_mut().for_each(|weights| weights.truncate(frames));
        out.marks.retain(|mark| (mark.frame as usize) < frames);
        if let Some(colliders) = &mut out.colliders {
            colliders.hit_radii.truncate(samples);
            colliders.paths.iter_mut().for_each(|path| path.shapes.truncate(frames));
        }
        out
    }
}
