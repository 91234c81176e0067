//! The trajectory: first as a rigid avatar would trace it, then with the solver's samples written over it.

use super::islands::Layout;
use super::links::{Link, colliders_of};
use super::scene::Assembly;
use super::world::World;
use crate::base::error::{Error, Result};
use crate::base::fault::{Fault, Faults};
use crate::base::num::{Real, are_finite};
use crate::sim::plan::{Action, NodeId};
use crate::sim::solver::program::{NONE, Program, Quad, Sample};
use crate::trajectories::{Bone, BoneKind, ColliderPath, Colliders, Contact, Mark, Particle, Stepping, Trajectory};
use glam::{DAffine3, DMat3, DVec3, Quat, Vec3, Vec4};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A run of more rows than this, over all its frames, records no particles or contacts, which are a third of its size.
const MAX_DETAILED_ROWS: usize = 16_000_000;

/// Where one of the trajectory's rows comes from.
#[derive(Clone, Copy, Debug)]
pub struct RowOrigin {
    node: usize,
    /// See [`Assembly::above`].
    above: usize,
    /// Its island and its place there, if springs move it.
    pub place: Option<(usize, usize)>,
    /// The link that leads to it, if the solver has a point of its own for it.
    link: Option<Link>,
}

/// Where a frame's samples have a row's node, its parent and its particle; `NONE` for one that the solver does not move.
#[derive(Clone, Copy, Debug)]
struct RowSamples {
    node: u32,
    parent: u32,
    particle: u32,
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
    sampled: Vec<RowSamples>,
    /// The rows whose nodes are animated.
    moving_rows: Vec<usize>,
    /// The step that ends each frame.
    steps: Vec<usize>,
    rigid_from_parent: bool,
    stale_positions: bool,
    has_guards: bool,
    has_plain_joints: bool,
    /// Whether joints were changed on the last frame that was added.
    joints_changed: bool,
}

/// An empty list with room for `samples`. The system clears each page of memory when it is first written, so a large
/// list's pages are written now, by all threads.
fn room_for<T: Default + Send>(samples: usize) -> Vec<T> {
    const PAGE: usize = 4096;
    const SHARE: usize = 2 << 20;
    let mut list = Vec::with_capacity(samples);
    if samples * size_of::<T>() > SHARE && rayon::current_num_threads() > 1 {
        let shares = list.spare_capacity_mut().par_chunks_mut(SHARE / size_of::<T>());
        shares.for_each(|share| {
            share.iter_mut().step_by(PAGE / size_of::<T>()).for_each(|it| _ = it.write(T::default()))
        });
    }
    list
}

/// Adds `positions` to `list` in single precision, and gives them as they are there.
fn add_points(list: &mut Vec<Vec3>, positions: impl Iterator<Item = DVec3>) -> &[f32] {
    let first = list.len();
    list.extend(positions.map(|position| position.as_vec3()));
    let words: &mut [f32] = bytemuck::cast_slice_mut(&mut list[first..]);
    words.iter_mut().for_each(|word| *word = word.snapped());
    words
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
            above: scene.above(node),
            place: layout.places[node],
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
        let rows: Vec<RowOrigin> = nodes.iter().zip(&bones).map(row).collect();
        let sample = |node: Option<usize>| node.and_then(|node| layout.sample(node)).map_or(NONE, |it| it as u32);
        let sampled = |row: &RowOrigin| RowSamples {
            node: sample(Some(row.node)),
            parent: sample(scene.nodes[row.node].parent),
            particle: sample(row.link.map(|_| row.node)),
        };
        Self {
            sampled: rows.iter().map(sampled).collect(),
            rows,
            trajectory: Trajectory {
                colliders: Some(Colliders {
                    paths: paths.collect(),
                    acting_on: acting_on.collect(),
                    hit_radii: room_for(samples),
                }),
                roots: vec![Vec::new(); scene.plan.actors.len()],
                parent: room_for(samples),
                rigid: room_for(samples),
                rotations: Some(room_for(samples)),
                bones,
                ..Trajectory::default()
            },
            carriers: scene.colliders.iter().map(|collider| layout.places[collider.node?]).collect(),
            moving_rows: (0..nodes.len()).filter(|&row| !scene.still[nodes[row]]).collect(),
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
        if !are_finite(add_points(&mut out.rigid, rows.clone().map(|row| posed.matrices[row.node].translation))) {
            let row = out.rigid[first..].iter().take_while(|position| position.is_finite()).count();
            let cause = format!("on frame {frame}, its position is not a finite 32-bit number");
            return Err(Error::input(&out.bones[row].label, cause));
        }
        add_points(&mut out.parent, rows.clone().map(|row| posed.matrices[row.above].translation));
        let rotations = out.rotations.get_or_insert_default();
        let rotation = |row: &RowOrigin| posed.locals[row.node].rotation.as_quat();
        if first == 0 {
            rotations.extend(rows.clone().map(rotation));
        } else {
            rotations.extend_from_within(..rows.len());
            self.moving_rows.iter().for_each(|&row| rotations[first + row] = rotation(&self.rows[row]));
        }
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
                let names = play.clip.expressions.keys();
                weights.extend(names.map(|name| (name.as_str(), play.weight(name, world.time).unwrap_or(0.0))));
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
        if are_finite(bytemuck::cast_slice(samples)) {
            self.write(program, samples);
            return true;
        }
        // One NaN stands for all non-finite values, whose bits differ between backends.
        let words: &[f32] = bytemuck::cast_slice(samples);
        let words: Vec<f32> = words.iter().map(|&word| if word.is_finite() { word } else { f32::NAN }).collect();
        self.write(program, bytemuck::cast_slice(&words));
        samples.iter().all(Sample::is_finite)
    }

    fn write(&mut self, program: &Program, samples: &[Sample]) {
        let (out, bones, sampled) = (&mut self.trajectory, self.rows.len(), &self.sampled);
        let (first, total) = (out.world.len(), out.rigid.len());
        let frame = first.checked_div(bones).unwrap_or(0);
        if first == 0 {
            out.world = room_for(total);
            out.particles = (total <= MAX_DETAILED_ROWS).then(|| room_for(total));
            out.contacts = (total <= MAX_DETAILED_ROWS).then(|| room_for(total));
            out.guards = self.has_guards.then(|| room_for(total));
        }
        let (sample, point) = (|at: u32| samples.get(at as usize), |quad: Quad| Vec4::from(quad).truncate());
        let rigid = &mut out.rigid[first..][..bones];
        out.world.extend_from_slice(rigid);
        let (earlier, world) = out.world.split_at_mut(first);
        let (parents, rotations) = (&mut out.parent[first..], &mut out.rotations.get_or_insert_default()[first..]);
        for (((row, position), parent), rotation) in sampled.iter().zip(&mut *world).zip(parents).zip(rotations) {
            if let Some(own) = sample(row.node) {
                (*position, *rotation) = (point(own.position), *rotation * Quat::from_array(own.swing));
            }
            if let Some(above) = sample(row.parent) {
                *parent = point(above.position);
            }
        }

        let at_rest = frame == 0 || out.stepping.as_ref().is_some_and(|stepping| stepping[frame].reset.is_some());
        let before = if at_rest { &*world } else { &earlier[first - bones..] };
        let particle = |(row, (&position, &previous)): (&RowSamples, (&Vec3, &Vec3))| match sample(row.particle) {
            Some(solved) => Particle { position: point(solved.particle), previous: point(solved.previous) },
            None => Particle { position, previous },
        };
        let contact = |(row, origin): (&RowSamples, &RowOrigin)| {
            let solved = sample(row.particle).filter(|solved| solved.particle[3] > 0.0)?;
            let last = program.islands[origin.place?.0].colliders.get(solved.previous[3] as usize);
            Some(Contact { count: solved.particle[3] as u32, collider: last.map_or(0, |op| op.id) })
        };
        let contacts = sampled.iter().zip(&self.rows).map(|row| contact(row).unwrap_or_default());
        let guards = sampled.iter().map(|row| sample(row.particle).map_or(0, |solved| solved.position[3] as u32));
        if let Some(all) = &mut out.particles {
            all.extend(sampled.iter().zip(world.iter().zip(before)).map(particle));
        }
        if let Some(all) = &mut out.contacts {
            all.extend(contacts);
        }
        if let Some(all) = &mut out.guards {
            all.extend(guards);
        }
        if self.rigid_from_parent {
            rigid.copy_from_slice(world);
        }
        if self.stale_positions && frame > 0 {
            world.copy_from_slice(&earlier[first - bones..]);
        }
        out.finite.0 += usize::from(out.finite.0 == frame && out.is_finite_on(frame..frame + 1));
        self.place_carried(program, samples, frame);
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
