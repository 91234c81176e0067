//! A check's in-kernel form: adding its folds to a sweep's program, and reading the figures that come back.
//!
//! The kernel works in `f32` and [`super::judge`] in `f64`. Where rounding could make them disagree, a reader gives no
//! verdict, and that world is run in full.

use super::scope::matching;
use super::touch::{NEAR, TOUCH, depth_of};
use crate::base::fault::Fault;
use crate::base::verdict::{Bounds, Status};
use crate::sim::bake::{Baked, InputRows, shape_quads};
use crate::sim::plan::Plan;
use crate::sim::solver::folds::{Fold, FoldOp, FoldWords};
use crate::sim::solver::program::{ColliderOp, InputAt, NONE, Program};
use crate::trajectories::{Bone, BoneKind, Trajectory};
use glam::DVec4;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

/// Gives a world's verdict from its check's figure and its gains, if that leaves no doubt of it.
pub type FoldReader = Box<dyn Fn(FoldWords, &[f32]) -> Option<WorldVerdict> + Send + Sync>;

/// What one check found in one world of a sweep.
#[derive(Clone, Copy, Debug)]
pub struct WorldVerdict {
    pub status: Status,
    /// `measured`, or the check's two named figures; NaN where there is none.
    pub figures: [f32; 2],
    /// Whether it failed otherwise than by breaking its limit, so that no `known_failure` excuses it.
    pub broken: bool,
}

impl PartialEq for WorldVerdict {
    fn eq(&self, other: &Self) -> bool {
        (self.status, self.broken) == (other.status, other.broken)
            && self.figures.map(f32::to_bits) == other.figures.map(f32::to_bits)
    }
}

impl WorldVerdict {
    pub fn new(status: Status, figures: [Option<f64>; 2]) -> Self {
        Self {
            status,
            broken: false,
            figures: figures.map(|figure| figure.map_or(f32::NAN, |figure| figure as f32 + 0.0)),
        }
    }

    pub(super) fn passing_if(passes: bool, figures: [Option<f64>; 2]) -> Self {
        Self::new(if passes { Status::Pass } else { Status::Fail }, figures)
    }
}

/// Whether a value that lies from `low` to `high` is within `bounds`, if that is certain.
pub(super) fn admits(bounds: Bounds, low: f64, high: f64) -> Option<bool> {
    let outside = bounds.min.is_some_and(|min| high < min) || bounds.max.is_some_and(|max| low > max);
    if bounds.admit(low) && bounds.admit(high) { Some(true) } else { outside.then_some(false) }
}

pub(super) fn admits_near(bounds: Bounds, value: f64, margin: f64) -> Option<bool> {
    admits(bounds, value - margin, value + margin)
}

/// Both must hold; one certain failure is enough.
pub(super) fn both(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    if a == Some(false) || b == Some(false) { Some(false) } else { a.and(b) }
}

/// The square root of a figure that rounding may have left just below zero.
pub(super) fn root(squared: f64) -> f64 {
    squared.max(0.0).sqrt()
}

/// As a fold's constants, the squares of two lengths: `share` under `limit`, and as much over it.
pub(super) fn squares_around(limit: f64, share: f64) -> [f64; 3] {
    [(limit - share * limit).max(0.0).powi(2), (limit + share * limit).powi(2), 0.0]
}

/// What a contact check allows, and what its fold saw.
pub(super) struct Touched {
    pub max_depth: f64,
    pub least_gap: f64,
    pub pushes: f64,
}

/// Tells whether a contact check had anything to judge.
pub(super) struct ContactWatch {
    margin: f64,
    /// Whether all colliders are selected, so that any push is by a selected one.
    counts_every_push: bool,
    /// For each pair of gains, a collider's radius and a hit radius that they multiply. No depth is greater than their sum.
    reaches: BTreeMap<[u32; 2], [f64; 2]>,
}

impl ContactWatch {
    /// A pass stands if a joint could have gone deeper than `max_depth`, and a collider came near or pushed.
    pub fn if_exercised(&self, verdict: WorldVerdict, seen: Touched, gains: &[f32]) -> Option<WorldVerdict> {
        let Touched { max_depth, least_gap, pushes } = seen;
        if verdict.status != Status::Pass {
            return Some(verdict);
        }
        let reach = |(by, radii): (&[u32; 2], &[f64; 2])| {
            (0..2).map(|at| radii[at] * f64::from(gains[by[at] as usize])).sum::<f64>()
        };
        let could_fail = self.reaches.iter().any(|pair| reach(pair) > max_depth + self.margin);
        let near = admits_near(Bounds::at_most(NEAR), least_gap, self.margin);
        if near == Some(true) || pushes > 0.0 && self.counts_every_push {
            return could_fail.then_some(verdict);
        }
        (near == Some(false) && pushes == 0.0).then_some(WorldVerdict { status: Status::NotExercised, ..verdict })
    }
}

/// The rows whose positions make a world's fingerprint: the ends of its chains, which all else moves.
pub fn watched(bones: &[Bone]) -> Vec<usize> {
    let mut ends: Vec<bool> =
        bones.iter().map(|bone| bone.kind != BoneKind::Human && bone.previous.is_some()).collect();
    bones.iter().filter_map(|bone| bone.previous).for_each(|previous| ends[previous] = false);
    (0..bones.len()).filter(|&row| ends[row]).collect()
}

/// Adds folds to a baked program, check by check.
pub struct FoldBuilder<'a> {
    pub(super) plan: &'a Plan,
    /// The trajectory that the avatar would trace if it were rigid.
    pub(super) rigid: &'a Trajectory,
    /// How far, in metres, rounding may move a length.
    pub(super) margin: f64,
    /// The frames of the check in hand, and the run that it compares with.
    pub(super) window: Range<usize>,
    pub(super) reference: Option<&'a Trajectory>,
    selected: Vec<usize>,
    program: &'a mut Program,
    /// For each row, its island and its node there.
    places: Vec<Option<(usize, usize)>>,
    carriers: &'a [Option<(usize, usize)>],
    rigid_inputs: HashMap<usize, InputAt>,
    shape_inputs: HashMap<usize, InputAt>,
}

impl<'a> FoldBuilder<'a> {
    /// Starts with figure 0, the watch on every world.
    pub fn new(Baked { program, recorder, .. }: &'a mut Baked, plan: &'a Plan) -> Self {
        let rigid = &recorder.trajectory;
        let extent = rigid.rigid.iter().fold(1.0_f32, |extent, point| extent.max(point.abs().max_element()));
        // Colliders are rounded where they lie; the arithmetic on them rounds at their own size.
        let shapes =
            rigid.colliders.iter().flat_map(|colliders| &colliders.paths).flat_map(|path| path.shapes.iter().flatten());
        let size = |[at, span]: [DVec4; 2]| at.truncate().abs().max_element() + 4.0 * (at.w + span.truncate().length());
        let extent = shapes.fold(f64::from(extent), |extent, shape| extent.max(size(shape_quads(shape, true))));
        program.figures = 1;
        let mut builder = Self {
            plan,
            rigid,
            margin: 2.0 * f64::from(f32::EPSILON) * extent,
            window: 0..rigid.frames.len(),
            reference: None,
            selected: Vec::new(),
            program,
            places: recorder.rows.iter().map(|row| row.place).collect(),
            carriers: &recorder.carriers,
            rigid_inputs: HashMap::new(),
            shape_inputs: HashMap::new(),
        };
        for row in watched(&rigid.bones) {
            if builder.places[row].is_some() {
                builder.add(row, Fold::Watch, [0.0; 3]);
            }
        }
        builder
    }

    /// Goes on to the next figure, which is for a check on these rows and frames.
    pub(super) fn start_check(&mut self, rows: &[usize], window: Range<usize>, reference: Option<&'a Trajectory>) {
        (self.selected, self.window, self.reference) = (rows.to_vec(), window, reference);
        self.program.figures += 1;
    }

    /// The check's rows, if the kernel has all of them on some frame.
    pub(super) fn rows(&self) -> Option<Vec<usize>> {
        // Under these faults the recorded positions are not the kernel's.
        let spoilers = [Fault::RigidFromSimulatedParent, Fault::PositionsNotUpdated];
        let recorded_truly = !spoilers.into_iter().any(|fault| self.plan.faults.has(fault));
        let in_kernel = self.selected.iter().all(|&row| self.places[row].is_some());
        (recorded_truly && in_kernel && !self.window.is_empty()).then(|| self.selected.clone())
    }

    /// Whether the parent of one of [`Self::rows`] is in its island too.
    pub(super) fn has_simulated_parent(&self, row: usize) -> bool {
        self.places[row].is_some_and(|(island, node)| self.program.islands[island].nodes[node].parent != NONE)
    }

    /// The node of the row `other` within the island of `row`, if it is there.
    pub(super) fn node_beside(&self, row: usize, other: usize) -> Option<u32> {
        let ((island, _), (others, node)) = (self.places[row]?, self.places[other]?);
        (island == others).then_some(node as u32)
    }

    /// Adds a figure for each of these frames and, within it, each node that springs may turn. Gives those nodes.
    pub fn add_swings(&mut self, frames: &[usize]) -> Vec<usize> {
        let is_head = |row: usize| self.rigid.bones.iter().any(|bone| bone.previous == Some(row));
        let rows: Vec<usize> =
            (0..self.places.len()).filter(|&row| self.places[row].is_some() && is_head(row)).collect();
        for (&frame, &row) in frames.iter().flat_map(|frame| rows.iter().map(move |row| (frame, row))) {
            self.start_check(&[], frame..frame + 1, None);
            self.add(row, Fold::Swing, [0.0; 3]);
        }
        rows.into_iter().filter_map(|row| self.rigid.bones[row].node).collect()
    }

    /// Adds a fold on one of [`Self::rows`].
    pub(super) fn add(&mut self, row: usize, fold: Fold, [x, y, z]: [f64; 3]) -> &mut FoldOp {
        let (island, node) = self.places[row].expect("the row is in the kernel");
        let rigid = if fold.reads_rigid() { self.rigid_input(row) } else { InputAt::default() };
        let (figure, island) = (self.program.figures as u32 - 1, &mut self.program.islands[island]);
        let op = island.nodes[node];
        let slot = island.folds.last().map_or(0, |last| last.slot + last.fold.slots());
        island.folds.push(FoldOp {
            fold,
            node: node as u32,
            parent: op.parent,
            joint: op.particle,
            rigid,
            first: self.window.start as u32,
            end: self.window.end as u32,
            first_hit: 0,
            end_hit: 0,
            gain: island.joints.get(op.particle as usize).map_or(0, |joint| joint.gains >> 24),
            figure,
            slot,
            constants: [x, y, z, 1.0 / self.window.len() as f64].map(|word| word as f32),
        });
        island.folds.last_mut().expect("one was just added")
    }

    /// Adds a fold on each row against the colliders that `pattern` selects, unless one is carried by a chain or the
    /// solver does not meet it.
    pub(super) fn add_contacts(&mut self, pattern: &Option<String>, fold: Fold) -> Option<ContactWatch> {
        let constants = [TOUCH - self.margin, TOUCH + self.margin, 0.0];
        self.against_colliders(pattern, |kernel, row| Some(kernel.add(row, fold, constants)))
    }

    /// The same, where `add` makes each row's fold.
    pub(super) fn against_colliders(
        &mut self,
        pattern: &Option<String>,
        add: impl for<'k> Fn(&'k mut Self, usize) -> Option<&'k mut FoldOp>,
    ) -> Option<ContactWatch> {
        let (bones, colliders) = (&self.rigid.bones, self.rigid.colliders.as_ref()?);
        let chosen = matching("colliders", pattern.as_deref(), colliders.paths.iter().map(|path| &*path.name)).ok()?;
        let mut reaches = BTreeMap::new();
        // No collider acts on a chain's first node.
        for row in self.rows()?.into_iter().filter(|&row| bones[row].previous.is_some()) {
            let (island, _) = self.places[row]?;
            let (mut met_radii, last_frame) = (Vec::new(), self.window.end - 1);
            let first_hit = self.program.islands[island].fold_hits.len() as u32;
            for &id in colliders.acting_on[row].iter().filter(|id| chosen.binary_search(id).is_ok()) {
                let shapes = &colliders.paths[id].shapes;
                let Some(shape) = shapes.iter().flatten().next() else { continue };
                let met = (0..).zip(&self.program.islands[island].colliders).find(|(_, op)| op.id as usize == id);
                let (index, &op) = met.filter(|_| self.carriers[id].is_none())?;
                met_radii.extend(shapes[last_frame].map(|shape| (op.gain, depth_of(&shape))));
                let frames = shapes.iter().map(|now| shape_quads(now.as_ref().unwrap_or(shape), now.is_some()));
                let input = self.shape_inputs.get(&id).copied().unwrap_or_else(|| self.store(frames));
                self.shape_inputs.insert(id, input);
                self.program.islands[island].fold_hits.push(ColliderOp {
                    shape: input,
                    id: index,
                    kind: shape.kind(),
                    inside: shape.is_inside(),
                    ..op
                });
            }
            let end_hit = self.program.islands[island].fold_hits.len() as u32;
            let op = add(self, row)?;
            (op.first_hit, op.end_hit) = (first_hit, end_hit);
            let hit_gain = op.gain;
            let hit_radius = f64::from(colliders.hit_radii[self.rigid.sample(last_frame, row)]);
            for (gain, radius) in met_radii {
                let widest: &mut [f64; 2] = reaches.entry([gain, hit_gain]).or_default();
                if radius + hit_radius > widest[0] + widest[1] {
                    *widest = [radius, hit_radius];
                }
            }
        }
        let counts_every_push = chosen.len() == colliders.paths.len();
        (!chosen.is_empty()).then_some(ContactWatch { margin: self.margin, counts_every_push, reaches })
    }

    /// Adds an input, with a row for each frame or one for all.
    pub(super) fn store<const WIDTH: usize>(&mut self, rows: impl Iterator<Item = [DVec4; WIDTH]>) -> InputAt {
        let mut input = InputRows::default();
        // Baking has seen that these numbers are finite.
        rows.for_each(|row| _ = input.push(row));
        input.store(WIDTH, &mut self.program.inputs)
    }

    /// See [`FoldOp::rigid`].
    fn rigid_input(&mut self, row: usize) -> InputAt {
        let rigid = self.rigid;
        let quad = |frame: usize| {
            let (sample, stepped) = (rigid.sample(frame, row), rigid.is_stepped(frame));
            let radius =
                rigid.colliders.as_ref().filter(|_| stepped).map_or(-1.0, |colliders| colliders.hit_radii[sample]);
            [rigid.rigid[sample].extend(radius).as_dvec4()]
        };
        let input =
            self.rigid_inputs.get(&row).copied().unwrap_or_else(|| self.store((0..rigid.frames.len()).map(quad)));
        *self.rigid_inputs.entry(row).or_insert(input)
    }
}
