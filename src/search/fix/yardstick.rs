//! Measuring candidates on the mesh. The body moves alike in all of them, so it is posed and filed once for each frame.

use super::family::ClothFamily;
use crate::avatar::rig::{Hierarchy, Pose};
use crate::base::error::Result;
use crate::checks::cloth::{ClothSample, ClothSamples, Displacements, Outfit, Solid, usual_frames};
use crate::search::minimiser::Merit;
use crate::search::sweep::{Snapshots, Solver};
use crate::sim::plan::Plan;
use crate::sim::replay::Replay;
use crate::sim::run::Run;
use glam::{DAffine3, Vec3};
use rayon::prelude::*;
use std::sync::Arc;

/// The most frames of one motion on which candidates are measured.
const MOST_FRAMES: usize = 60;
/// Thinned samples on each frame of a fitted clip and of a spared one, and those whose swing is followed through all frames.
const FITTED_SAMPLES: usize = 192;
const SPARED_SAMPLES: usize = 64;
const FOLLOWED_SAMPLES: usize = 96;
/// Frames take turns with this many sets of thinned samples, so that a search cannot learn where they are.
const SAMPLE_SETS: u64 = 23;
/// Clipping in a spared clip costs this share of what it does in a fitted one.
const SPARED_WEIGHT: f64 = 0.15;
/// Cloth may stand out this many times as far as it did, and this much more in metres.
const OFFSET_GROWTH: (f64, f64) = (1.6, 0.01);
/// Cloth that swings less than this, in metres, does not swing.
const STILL_M: f64 = 1e-4;

/// What a fix may not do to cloth.
#[derive(Clone, Copy)]
pub struct ClothLimits {
    /// The least and the most that its swing may be multiplied by.
    pub swing: [f64; 2],
    /// The furthest that it may come to rest from where it did, on average, in metres.
    pub shape: f64,
    /// The most that its area in a spared clip may be multiplied by.
    pub spared: f64,
}

/// What the fixed avatar keeps to.
pub const CLOTH_LIMITS: ClothLimits = ClothLimits { swing: [0.8, 1.15], shape: 0.004, spared: 1.0 };
/// Thinned samples err by a few percent, so a search keeps further in.
const THINNED_LIMITS: ClothLimits = ClothLimits { swing: [0.825, 1.12], shape: 0.0032, spared: 0.95 };

/// Why a motion is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Its clipping is to fall, and its swing to stay.
    Fitted,
    /// Its clipping must not rise.
    Spared,
    /// The cloth must end where it did.
    Shape,
}

/// How many of the cloth's samples are measured.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fineness {
    Thinned,
    Whole,
}

/// A motion, as the authored avatar went through it.
pub(super) struct Rehearsal {
    pub plan: Arc<Plan>,
    pub frames: Vec<usize>,
    purpose: Purpose,
    hierarchy: Hierarchy,
    stills: Vec<BodyStill>,
}

/// One of its measured frames.
struct BodyStill {
    top: DAffine3,
    /// With every spring joint in its bind rotation.
    pose: Pose,
    authored: Vec<DAffine3>,
    solid: Option<Solid>,
}

impl Rehearsal {
    pub fn new(outfit: &Outfit, purpose: Purpose, run: Run) -> Result<Self> {
        let (replay, actor) = (Replay::new(&run.plan, &run.trajectory, 0)?, &run.plan.actors[0]);
        let usual = usual_frames(&run.trajectory);
        let frames = match purpose {
            Purpose::Shape => vec![run.trajectory.frames.len() - 1],
            _ => usual.iter().copied().step_by(usual.len().div_ceil(MOST_FRAMES)).collect(),
        };
        let still = |&index: &usize| {
            let authored = replay.matrices(index);
            let solid = (purpose != Purpose::Shape).then(|| outfit.solid(&outfit.mesh.palette(&authored)));
            BodyStill { top: replay.top(index), pose: replay.pose(index), authored, solid }
        };
        let (stills, hierarchy) = (frames.par_iter().map(still).collect(), Hierarchy::new(&actor.rig)?);
        Ok(Self { plan: run.plan.clone(), frames, purpose, hierarchy, stills })
    }

    /// If the avatar stands in its bind pose, each node's world matrix at the end.
    pub fn settled(&self) -> Option<&Vec<DAffine3>> {
        (self.purpose == Purpose::Shape && self.plan.actors[0].clip.is_none()).then(|| &self.stills[0].authored)
    }
}

/// One candidate in one motion. For a shape, `offset` is from the authored avatar's cloth.
#[derive(Clone, Copy)]
pub(super) struct ClothReading {
    area_cm2: f64,
    /// Of the whole family, and of the part that counts as hair, which a fix is judged on as well.
    swings: [f64; 2],
    offset: f64,
}

/// Measures one family.
pub(super) struct Yardstick<'a> {
    pub family: ClothFamily,
    outfit: &'a Outfit,
    rehearsals: &'a [Rehearsal],
    limits: ClothLimits,
    /// The sets of samples that are tested for clipping, in fitted clips and in spared ones.
    tested: [Vec<ClothSamples>; 2],
    followed: ClothSamples,
    /// For each motion and frame, the places from which the followed samples' displacements are taken.
    origins: Vec<Vec<Vec<Vec3>>>,
    authored: Vec<ClothReading>,
}

impl<'a> Yardstick<'a> {
    pub fn new(
        outfit: &'a Outfit,
        rehearsals: &'a [Rehearsal],
        family: ClothFamily,
        fineness: Fineness,
        seed: u64,
    ) -> Self {
        let (mesh, is_whole) = (&*outfit.mesh, fineness == Fineness::Whole);
        let is_ours = |sample: &ClothSample| ClothFamily::of(outfit, sample.root) == Some(family);
        let chosen = |count: usize, set: u64, with_exempt: bool| {
            let keep = |sample: &ClothSample| is_ours(sample) && (with_exempt || !sample.exempt);
            match is_whole {
                true => ClothSamples::new(mesh, outfit.cloth.samples.iter().copied().filter(keep).collect()),
                false => outfit.cloth.thinned(mesh, count, seed.wrapping_add(set), keep),
            }
        };
        let sets = |count| (0..if is_whole { 1 } else { SAMPLE_SETS }).map(|set| chosen(count, set, false)).collect();
        let followed = chosen(FOLLOWED_SAMPLES, 0, true);
        let origins = |it: &Rehearsal| {
            let origin = |still: &BodyStill| match it.purpose {
                Purpose::Fitted => followed.positions(&mesh.palette(&it.hierarchy.world(&still.top, &still.pose))),
                Purpose::Shape => followed.positions(&mesh.palette(&still.authored)),
                Purpose::Spared => Vec::new(),
            };
            it.stills.iter().map(origin).collect()
        };
        let mut yardstick = Self {
            limits: if is_whole { CLOTH_LIMITS } else { THINNED_LIMITS },
            tested: [FITTED_SAMPLES, SPARED_SAMPLES].map(sets),
            origins: rehearsals.iter().map(origins).collect(),
            authored: Vec::new(),
            family,
            outfit,
            rehearsals,
            followed,
        };
        let authored = |motion| yardstick.read_motion(motion, 1, |_, _, still| still.authored.clone());
        yardstick.authored = (0..rehearsals.len()).flat_map(authored).collect();
        yardstick
    }

    /// For each of these `worlds`, a reading in each motion; none for one that blew up.
    pub fn read(&self, snapshots: &[Snapshots], solver: Solver, worlds: &[Vec<f64>]) -> Result<Vec<Vec<ClothReading>>> {
        let (mut readings, mut is_sound) = (vec![Vec::new(); worlds.len()], vec![true; worlds.len()]);
        for (motion, snapshots) in snapshots.iter().enumerate() {
            let swings = snapshots.take(solver, worlds)?;
            let read = self.read_motion(motion, worlds.len(), |world, frame, still| {
                let mut pose = still.pose.clone();
                let swings = swings[world].iter().flat_map(|all| &all[frame * snapshots.nodes.len()..]);
                snapshots.nodes.iter().zip(swings).for_each(|(&node, swing)| pose[node].rotation *= swing.as_dquat());
                self.rehearsals[motion].hierarchy.world(&still.top, &pose)
            });
            readings.iter_mut().zip(read).for_each(|(readings, reading)| readings.push(reading));
            is_sound.iter_mut().zip(&swings).for_each(|(is_sound, swings)| *is_sound &= swings.is_some());
        }
        Ok(readings
            .into_iter()
            .zip(is_sound)
            .map(|(readings, is_sound)| if is_sound { readings } else { Vec::new() })
            .collect())
    }

    /// `matrices` poses a world on a frame. All the worlds take their turn at one frame's body while it is in the cache.
    fn read_motion(
        &self,
        motion: usize,
        worlds: usize,
        matrices: impl Fn(usize, usize, &BodyStill) -> Vec<DAffine3> + Sync,
    ) -> Vec<ClothReading> {
        let Rehearsal { stills, purpose, .. } = &self.rehearsals[motion];
        let sets = &self.tested[usize::from(*purpose == Purpose::Spared)];
        let on_frame = |(frame, still): (usize, &BodyStill)| {
            let measure = |world| {
                let (palette, tested) =
                    (self.outfit.mesh.palette(&matrices(world, frame, still)), &sets[frame % sets.len()]);
                let area_cm2 = still.solid.as_ref().map_or(0.0, |solid| tested.clipped_cm2(&palette, solid));
                (area_cm2, if *purpose == Purpose::Spared { Vec::new() } else { self.followed.positions(&palette) })
            };
            Vec::from_iter((0..worlds).map(measure))
        };
        let frames: Vec<_> = stills.par_iter().enumerate().map(on_frame).collect();
        let reading = |world: usize| {
            let mut moved = Displacements::new(&self.followed);
            frames.iter().zip(&self.origins[motion]).for_each(|(frame, origins)| moved.add(&frame[world].1, origins));
            let area_cm2 = frames.iter().map(|frame| frame[world].0).sum::<f64>() / frames.len() as f64;
            let swings = [moved.swing(|_| true), moved.swing(|sample| self.outfit.is_hair(sample.root))];
            ClothReading { area_cm2, swings, offset: moved.offset(|_| true) }
        };
        (0..worlds).map(reading).collect()
    }

    /// The mean area over the motions that have this `purpose`. It is not a number for a world that blew up.
    pub fn area_cm2(&self, readings: &[ClothReading], purpose: Purpose) -> f64 {
        let those = || readings.iter().zip(self.rehearsals).filter(|(_, it)| it.purpose == purpose);
        those().map(|(reading, _)| reading.area_cm2).sum::<f64>() / those().count() as f64
    }

    pub fn authored_cm2(&self, purpose: Purpose) -> f64 {
        self.area_cm2(&self.authored, purpose)
    }

    /// The authored avatar costs 1. A spared clip may get worse by `spare_cm2`.
    pub fn merit(&self, readings: &[ClothReading], spare_cm2: f64) -> Merit {
        let (ClothLimits { swing: [least, most], shape, spared }, over) = (self.limits, |excess: f64| excess.max(0.0));
        let violation = |((now, then), it): ((&ClothReading, &ClothReading), &Rehearsal)| match it.purpose {
            Purpose::Fitted => {
                let [all, hair] = [0, 1].map(|part| {
                    let swing = (now.swings[part] + STILL_M) / (then.swings[part] + STILL_M);
                    over(least - swing) + over(swing - most)
                });
                let offset = now.offset / (OFFSET_GROWTH.0 * then.offset + OFFSET_GROWTH.1);
                all.max(hair) + over(offset - 1.0)
            }
            Purpose::Spared => over(now.area_cm2 - spared * then.area_cm2 - spare_cm2 - 0.1) / (then.area_cm2 + 10.0),
            Purpose::Shape => over(now.offset / shape - 1.0) / 4.0,
        };
        let cost = |it| self.area_cm2(it, Purpose::Fitted) + SPARED_WEIGHT * self.area_cm2(it, Purpose::Spared);
        let violations = readings.iter().zip(&self.authored).zip(self.rehearsals).map(violation);
        Merit::new(if readings.is_empty() { f64::NAN } else { violations.sum() }, cost(readings) / cost(&self.authored))
    }
}
