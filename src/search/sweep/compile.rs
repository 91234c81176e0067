//! One variant of a study as a program with gains and folds.

use super::figures::Reader;
use super::{Axis, Criterion, Study, Target};
use crate::base::error::{At, Result};
use crate::base::fault::Fault;
use crate::checks::{NoFlutter, Points, Rest, Spec, TOUCH};
use crate::sim::bake::{Baked, InputRows, bake, shape_quads};
use crate::sim::plan::{ColliderId, Plan};
use crate::sim::solver::folds::{Fold, FoldOp};
use crate::sim::solver::program::{ColliderOp, FIXED_GAINS, InputAt, NONE, Program, Quad, VELOCITY_GAIN, WIND_GAIN};
use crate::trajectories::{Bone, BoneKind, Trajectory};
use glam::{DVec3, DVec4};
use regex::Regex;
use std::collections::HashMap;
use std::ops::Range;

/// What the worlds of one variant share.
pub struct SharedBake {
    pub program: Program,
    /// For each criterion, how its figure is read; `None` if some criterion has no fold, so that worlds run in full.
    pub readers: Option<Vec<Reader>>,
    /// For each axis, the gain that it sets, if it is not baked.
    gains: Vec<Option<usize>>,
}

impl SharedBake {
    /// Bakes the variant of the world with these `values`, from its plan at its speed.
    pub fn new(study: &Study, mut plan: Plan, values: &[f64]) -> Result<Self> {
        let gain = |(index, axis): (usize, &Axis)| match axis.target {
            _ if !axis.is_gain(&study.plan) => None,
            Target::Velocity => Some(VELOCITY_GAIN),
            Target::Wind => Some(WIND_GAIN),
            _ => Some(FIXED_GAINS + index),
        };
        let gains: Vec<_> = study.axes.iter().enumerate().map(gain).collect();
        for index in study.order() {
            study.axes[index].apply(&mut plan, if gains[index].is_some() { 1.0 } else { values[index] });
        }
        let mut baked = bake(&plan)?;
        for (axis, gain) in study.axes.iter().zip(&gains) {
            gain.iter().for_each(|&gain| wire(&mut baked, &plan, &axis.target, gain as u32));
        }
        let mut folds = Builder::new(&mut baked, &plan);
        let readers = (1..).zip(&study.criteria).map(|(figure, criterion)| {
            folds.add(figure, criterion).map_err(|error| error.within(format_args!("checks.{}", criterion.name)))
        });
        let readers: Vec<Option<Reader>> = readers.collect::<Result<_>>()?;
        baked.program.figures = 1 + readers.len();
        Ok(Self { program: baked.program, readers: readers.into_iter().collect(), gains })
    }

    /// The gains of the world with these `values`.
    pub fn gains(&self, values: &[f64]) -> Vec<f32> {
        let mut gains = vec![1.0; FIXED_GAINS + values.len()];
        for (gain, &value) in self.gains.iter().zip(values) {
            gain.iter().for_each(|&gain| gains[gain] = value as f32);
        }
        gains
    }
}

/// Makes the operations that `target` names read `gain`.
fn wire(baked: &mut Baked, plan: &Plan, target: &Target, gain: u32) {
    match target {
        Target::Joints(setting, nodes) => {
            let joints =
                baked.program.islands.iter_mut().flat_map(|island| &mut island.joints).zip(&baked.names.joints);
            for (op, _) in joints.filter(|(_, origin)| nodes.contains(&origin.settings_of)) {
                op.gains |= gain << (8 * *setting as u32);
            }
        }
        Target::ColliderRadius(chosen) => {
            let ids: Vec<ColliderId> = plan.collider_ids().collect();
            let colliders = baked.program.islands.iter_mut().flat_map(|island| &mut island.colliders);
            colliders.filter(|op| chosen.contains(&ids[op.id as usize])).for_each(|op| op.gain = gain);
        }
        _ => {}
    }
}

/// The rows whose positions make a world's fingerprint: the ends of its chains, which all else moves.
pub fn watched(bones: &[Bone]) -> Vec<usize> {
    let mut ends: Vec<bool> =
        bones.iter().map(|bone| bone.kind != BoneKind::Human && bone.previous.is_some()).collect();
    bones.iter().filter_map(|bone| bone.previous).for_each(|previous| ends[previous] = false);
    (0..bones.len()).filter(|&row| ends[row]).collect()
}

/// Adds folds to a program.
struct Builder<'a> {
    program: &'a mut Program,
    rigid: &'a Trajectory,
    places: Vec<Option<(usize, usize)>>,
    carriers: &'a [Option<(usize, usize)>],
    /// Under this fault the recorded rigid positions are not the baked ones.
    rigid_is_true: bool,
    /// How far, in metres, rounding may move a figure.
    margin: f64,
    rigid_sources: HashMap<usize, InputAt>,
    shape_sources: HashMap<usize, InputAt>,
}

impl<'a> Builder<'a> {
    fn new(Baked { program, recorder, .. }: &'a mut Baked, plan: &Plan) -> Self {
        let rigid = &recorder.trajectory;
        let extent = rigid.rigid.iter().fold(1.0_f32, |extent, point| extent.max(point.abs().max_element()));
        // Colliders are rounded where they lie; the arithmetic on them rounds at their own size.
        let shapes =
            rigid.colliders.iter().flat_map(|colliders| &colliders.paths).flat_map(|path| path.shapes.iter().flatten());
        let size = |[at, span]: [DVec4; 2]| at.truncate().abs().max_element() + 4.0 * (at.w + span.truncate().length());
        let extent = shapes.fold(f64::from(extent), |extent, shape| extent.max(size(shape_quads(shape, true))));
        let mut builder = Self {
            program,
            rigid,
            places: recorder.rows.iter().map(|row| row.place).collect(),
            carriers: &recorder.carriers,
            rigid_is_true: !plan.faults.has(Fault::RigidFromSimulatedParent),
            margin: 2.0 * f64::from(f32::EPSILON) * extent,
            rigid_sources: HashMap::new(),
            shape_sources: HashMap::new(),
        };
        for row in watched(&rigid.bones) {
            builder.push(row, Fold::Watch, 0, &(0..rigid.frames.len()), [0.0; 3]);
        }
        builder
    }

    /// Adds a criterion's folds. `None` if the kernel has no twin of it, as it is asked here.
    fn add(&mut self, figure: u32, criterion: &Criterion) -> Result<Option<Reader>> {
        let (spec, selection, rigid) = (&criterion.spec, criterion.spec.selection(), self.rigid);
        let (rows, window) = (selection.rows(&rigid.bones)?, selection.window(&rigid.frames, &rigid.times)?);
        if window.is_empty() || !self.rigid_is_true || rows.iter().any(|&row| self.places[row].is_none()) {
            return Ok(None);
        }
        let around = |limit: f64, margin: f64| [(limit - margin).max(0.0).powi(2), (limit + margin).powi(2), 0.0];
        let mut reader = Reader::new(spec, self.margin, &rigid.times[window.clone()], window.start);
        let mut on_each =
            |fold, constants| rows.iter().for_each(|&row| _ = self.push(row, fold, figure, &window, constants));
        match spec {
            Spec::Finite(_) => {}
            Spec::Stable(_) => on_each(Fold::Reach, [0.0; 3]),
            Spec::Lag(_) => on_each(Fold::Lag, [0.0; 3]),
            Spec::Settles(settles) if settles.to == Rest::Rigid => {
                on_each(Fold::Away, around(settles.tolerance, 1e-5 * settles.tolerance))
            }
            Spec::NoFlutter(flutter) if window.len() >= NoFlutter::MIN_FRAMES => {
                let [low, high, _] = around(flutter.floor, Reader::SUM_SLACK * flutter.floor);
                on_each(Fold::Flutter, [low, high, 1.0 / (window.len() / 3) as f64]);
            }
            Spec::Drift(drift) if drift.on == Points::Nodes => {
                let along = drift.along.unwrap_or_default().normalize_or_zero().to_array();
                for &row in &rows {
                    let Some(mean) = reference_mean(criterion, &rigid.bones[row].label) else { return Ok(None) };
                    let point = self.store([[mean.extend(0.0)]].into_iter());
                    self.push(row, Fold::Drift, figure, &window, along).into_iter().for_each(|op| op.rigid = point);
                }
            }
            Spec::Clearance(check) if check.on == Points::Nodes && check.max_frames.is_none() => {
                return Ok(self
                    .contact(&rows, &check.colliders, Fold::Depth, figure, &window, &mut reader)?
                    .then_some(reader));
            }
            Spec::NoTunnelling(check) if check.on == Points::Nodes => {
                return Ok(self
                    .contact(&rows, &check.colliders, Fold::Tunnel, figure, &window, &mut reader)?
                    .then_some(reader));
            }
            _ => return Ok(None),
        }
        Ok(Some(reader))
    }

    /// Adds folds against the colliders that `pattern` selects. False if one is carried, or the solver does not meet it.
    fn contact(
        &mut self,
        rows: &[usize],
        pattern: &Option<String>,
        fold: Fold,
        figure: u32,
        window: &Range<usize>,
        reader: &mut Reader,
    ) -> Result<bool> {
        let Some(colliders) = &self.rigid.colliders else { return Ok(false) };
        let pattern = Regex::new(pattern.as_deref().unwrap_or_default()).at("colliders")?;
        let chosen: Vec<bool> = colliders.paths.iter().map(|path| pattern.is_match(&path.name)).collect();
        reader.counts_every_push = !chosen.contains(&false);
        for &row in rows {
            let Some((island, _)) = self.places[row] else { continue };
            let first_hit = self.program.islands[island].fold_hits.len() as u32;
            for &id in colliders.acting_on[row].iter().filter(|&&id| chosen[id]) {
                let Some(shape) = colliders.paths[id].shapes.iter().flatten().next() else { continue };
                let met = (0..).zip(&self.program.islands[island].colliders).find(|(_, op)| op.id as usize == id);
                let Some((index, &op)) = met.filter(|_| self.carriers[id].is_none()) else { return Ok(false) };
                let frames = colliders.paths[id]
                    .shapes
                    .iter()
                    .map(|now| shape_quads(now.as_ref().unwrap_or(shape), now.is_some()));
                let source = self.shape_sources.get(&id).copied().unwrap_or_else(|| self.store(frames));
                self.shape_sources.insert(id, source);
                self.program.islands[island].fold_hits.push(ColliderOp { shape: source, id: index, ..op });
            }
            let end_hit = self.program.islands[island].fold_hits.len() as u32;
            let touching = [TOUCH - self.margin, TOUCH + self.margin, 0.0];
            if let Some(op) = self.push(row, fold, figure, window, touching) {
                (op.first_hit, op.end_hit) = (first_hit, end_hit);
            }
        }
        Ok(chosen.contains(&true))
    }

    fn store<const WIDTH: usize>(&mut self, rows: impl Iterator<Item = [DVec4; WIDTH]>) -> InputAt {
        let mut column = InputRows::default();
        // Baking has seen that these numbers are finite.
        rows.for_each(|row| _ = column.push(row));
        column.store(WIDTH, &mut self.program.inputs)
    }

    /// See [`FoldOp::rigid`].
    fn rigid_source(&mut self, row: usize) -> InputAt {
        let rigid = self.rigid;
        let quad = |frame: usize| {
            let (sample, stepped) = (rigid.sample(frame, row), rigid.is_stepped(frame));
            let radius =
                rigid.colliders.as_ref().filter(|_| stepped).map_or(-1.0, |colliders| colliders.hit_radii[sample]);
            [rigid.rigid[sample].extend(radius).as_dvec4()]
        };
        let source =
            self.rigid_sources.get(&row).copied().unwrap_or_else(|| self.store((0..rigid.frames.len()).map(quad)));
        *self.rigid_sources.entry(row).or_insert(source)
    }

    /// Adds a fold on `row`, unless it would have nothing to see there.
    fn push(
        &mut self,
        row: usize,
        fold: Fold,
        figure: u32,
        window: &Range<usize>,
        [x, y, z]: [f64; 3],
    ) -> Option<&mut FoldOp> {
        let (island, node) = self.places[row]?;
        let (op, bone) = (self.program.islands[island].nodes[node], &self.rigid.bones[row]);
        let parent = if fold == Fold::Reach && bone.parent.is_none() { NONE } else { op.parent };
        let touches = matches!(fold, Fold::Depth | Fold::Tunnel);
        // A node under an animated parent is where it would be if rigid, and no collider acts on a chain's first node.
        if fold == Fold::Lag && parent == NONE || touches && bone.previous.is_none() {
            return None;
        }
        let rigid =
            if touches || matches!(fold, Fold::Lag | Fold::Away) { self.rigid_source(row) } else { InputAt::default() };
        let island = &mut self.program.islands[island];
        let constants: Quad = [x, y, z, 1.0 / window.len() as f64].map(|word| word as f32);
        island.folds.push(FoldOp {
            fold,
            node: node as u32,
            parent,
            joint: op.particle,
            rigid,
            first: window.start as u32,
            end: window.end as u32,
            first_hit: 0,
            end_hit: 0,
            gain: island.joints.get(op.particle as usize).map_or(0, |joint| joint.gains >> 24),
            figure,
            slot: island.folds.last().map_or(0, |last| last.slot + last.fold.slots()),
            constants,
        });
        island.folds.last_mut()
    }
}

/// The mean position over the criterion's window of the bone with this label in its reference run.
fn reference_mean(criterion: &Criterion, label: &str) -> Option<DVec3> {
    let reference = criterion.reference.as_deref().filter(|run| run.world.iter().all(|point| point.is_finite()))?;
    let (bone, window) =
        (reference.bone(label)?, criterion.spec.selection().window(&reference.frames, &reference.times).ok()?);
    let sum: DVec3 = window.clone().map(|frame| reference.world[reference.sample(frame, bone)].as_dvec3()).sum();
    Some(sum / window.len() as f64).filter(|mean| mean.is_finite())
}
