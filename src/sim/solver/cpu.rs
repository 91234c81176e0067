//! The CPU backends. In one world, islands of one shape share SIMD lanes; in a sweep, worlds do.

use super::folds::{FoldWords, merge};
use super::kernel::{Bundle, Folds, Instrumented, Lane, Probe, Sound};
use super::program::{ColliderOp, FIXED_GAINS, InputAt, Island, JointOp, NONE, NodeOp, Program, Sample, Taps, Visit};
use super::{Recorded, Stepper, Stretch, Tapping};
use crate::base::error::Result;
use crate::base::num::{LanePair, LaneWork, Real, V4, Width};
use rayon::prelude::*;

/// A stepper for one world of `program`. Scalar runs on the calling thread, the other widths on the pool.
pub fn stepper(program: &Program, width: Width) -> Box<dyn Stepper + '_> {
    struct Make<'a>(&'a Program);
    impl<'a> LaneWork for Make<'a> {
        type Output = Box<dyn Stepper + 'a>;
        fn run<R: Real>(self) -> Self::Output {
            Box::new(Cpu::<R>::new(self.0))
        }
    }
    width.run(Make(program))
}

/// Runs a world for each of `gains` on the thread pool, and gives each one's figures, world by world.
pub fn fold_worlds(program: &Program, gains: &[Vec<f32>], width: Width) -> Vec<FoldWords> {
    struct Sweep<'a>(&'a Program, &'a [Vec<f32>]);
    impl LaneWork for Sweep<'_> {
        type Output = Vec<FoldWords>;
        fn run<R: Real>(self) -> Vec<FoldWords> {
            let Self(program, gains) = self;
            // Pairs would leave threads idle in a small batch.
            if const { R::IS_FASTER_IN_PAIRS }
                && program.faults == 0
                && gains.len() >= 4 * R::LANES * rayon::current_num_threads()
            {
                return side_by_side::<LanePair<R>>(program, gains, |gains, figures| {
                    fold_lanes::<LanePair<R>>(program, &mut Sound, gains, figures)
                });
            }
            side_by_side::<R>(program, gains, |gains, figures| match program.faults {
                0 => fold_lanes::<R>(program, &mut Sound, gains, figures),
                faults => fold_lanes::<R>(program, &mut Instrumented { faults, taps: None }, gains, figures),
            })
        }
    }
    width.run(Sweep(program, gains))
}

/// Gives `fold` as many worlds at a time as `R` has lanes, with the place for their figures.
fn side_by_side<R: Real>(
    program: &Program,
    gains: &[Vec<f32>],
    fold: impl Fn(&[Vec<f32>], &mut [FoldWords]) + Sync,
) -> Vec<FoldWords> {
    let mut figures = vec![FoldWords::default(); gains.len() * program.figures];
    let bundles = gains.par_chunks(R::LANES).zip(figures.par_chunks_mut(R::LANES * program.figures));
    bundles.for_each(|(gains, figures)| fold(gains, figures));
    figures
}

fn fold_lanes<R: Real>(program: &Program, probe: &mut impl Probe<R>, worlds: &[Vec<f32>], figures: &mut [FoldWords]) {
    let gain = |index| R::from_lanes(std::array::from_fn(|lane| worlds.get(lane).unwrap_or(&worlds[0])[index]));
    let gains: Vec<R> = (0..worlds[0].len()).map(gain).collect();
    for island in &program.islands {
        let lanes: Vec<Lane> = worlds.iter().map(|gains| Lane { island, gains }).collect();
        let (mut bundle, mut folds) = (Bundle::new(program, &lanes), Folds::new(island, &gains));
        for row in 0..program.steps().len() {
            match bundle.step(probe, row) {
                NONE => {}
                frame => bundle.fold(&mut folds, frame),
            }
        }
        for op in &island.folds {
            let value = folds.figure(op);
            for (lane, figures) in figures.chunks_mut(program.figures).enumerate() {
                merge(&mut figures[op.figure as usize], op.fold, value.lane(lane));
            }
        }
    }
}

/// One world's bundles.
pub struct Cpu<'a, R> {
    program: &'a Program,
    /// Each with the islands in its lanes.
    bundles: Vec<(Bundle<'a, R>, Vec<&'a Island>)>,
}

/// A bundle's samples, by frame and then node, and its probe.
type Walked<R> = (Vec<[V4<R>; 4]>, Instrumented<R>);

impl<'a, R: Real> Cpu<'a, R> {
    /// Packs the islands into lanes, longest first.
    pub fn new(program: &'a Program) -> Self {
        let mut islands: Vec<&Island> = program.islands.iter().collect();
        islands.sort_by_key(|island| std::cmp::Reverse(island.nodes.len()));
        let (mut full, mut open) = (Vec::new(), Vec::<Vec<&Island>>::new());
        for island in islands {
            // Faults may read across the end of a chain, so they see no padding.
            let place = open.iter().position(|lanes| can_follow(island, lanes[0], program.faults == 0));
            let place = place.unwrap_or_else(|| {
                open.push(Vec::new());
                open.len() - 1
            });
            open[place].push(island);
            if open[place].len() == R::LANES {
                full.push(open.swap_remove(place));
            }
        }
        let bundle = |islands: Vec<&'a Island>| {
            let lanes: Vec<Lane> = islands.iter().map(|island| Lane { island, gains: &[1.0; FIXED_GAINS] }).collect();
            (Bundle::new(program, &lanes), islands)
        };
        Self { program, bundles: full.into_iter().chain(open).map(bundle).collect() }
    }

    /// Takes every step on the calling thread and records nothing: what the benchmark times.
    pub fn step_through(&mut self) {
        for row in 0..self.program.steps().len() {
            for (bundle, _) in &mut self.bundles {
                bundle.step(&mut Sound, row);
            }
        }
    }

    fn scatter(&self, stretch: &Stretch, walked: Vec<Walked<R>>, tapped: bool) -> Recorded {
        let Program { samples: per_frame, joints, .. } = *self.program;
        let mut samples = vec![Sample::default(); stretch.frames.len() * per_frame];
        let mut taps = vec![Taps::default(); if tapped { stretch.substeps.len() * joints } else { 0 }];
        for ((_, islands), (frames, probe)) in self.bundles.iter().zip(walked) {
            for (nodes, samples) in frames.chunks(islands[0].nodes.len()).zip(samples.chunks_mut(per_frame.max(1))) {
                for (lane, island) in islands.iter().enumerate().take(R::LANES) {
                    for (op, quads) in island.nodes.iter().zip(nodes).filter(|(op, _)| op.sample != NONE) {
                        let [position, swing] = [quads[0].lane(lane), quads[1].lane(lane)];
                        let [particle, previous] = [quads[2].lane(lane), quads[3].lane(lane)];
                        samples[op.sample as usize] = Sample { position, swing, particle, previous };
                    }
                    // The leader's joint turned a padded lane's last node, which has no joint of its own.
                    if let Some(last) = island.nodes.last().filter(|_| island.nodes.len() < nodes.len()) {
                        samples[last.sample as usize].swing = [0.0, 0.0, 0.0, 1.0];
                    }
                }
            }
            for (substep, joint, stage, value) in probe.taps.into_iter().flatten() {
                for (lane, island) in islands.iter().enumerate().filter(|(_, island)| joint < island.joints.len()) {
                    let place = (substep - stretch.substeps.start) * joints + island.first_joint + joint;
                    taps[place][stage as usize] = value.lane(lane);
                }
            }
        }
        Recorded { samples, taps }
    }
}

impl<R: Real> Stepper for Cpu<'_, R> {
    fn advance(&mut self, stretch: &Stretch, tapping: Tapping) -> Result<Recorded> {
        let (faults, tapped) = (self.program.faults, !matches!(tapping, Tapping::Off));
        let walk = |(bundle, islands): &mut (Bundle<R>, Vec<&Island>)| {
            let (mut probe, nodes) = (Instrumented { faults, taps: tapped.then(Vec::new) }, islands[0].nodes.len());
            let samples = match faults != 0 || tapped {
                true => record(bundle, &mut probe, nodes, stretch),
                false => record(bundle, &mut Sound, nodes, stretch),
            };
            (samples, probe)
        };
        let walked = match R::LANES {
            1 => self.bundles.iter_mut().map(walk).collect(),
            _ => self.bundles.par_iter_mut().map(walk).collect(),
        };
        Ok(self.scatter(stretch, walked, tapped))
    }
}

fn record<R: Real>(
    bundle: &mut Bundle<R>,
    probe: &mut impl Probe<R>,
    nodes: usize,
    stretch: &Stretch,
) -> Vec<[V4<R>; 4]> {
    let mut samples = Vec::with_capacity(stretch.frames.len() * nodes);
    for row in stretch.steps.clone() {
        if bundle.step(probe, row) != NONE {
            R::accelerated(
                #[inline(always)]
                || {
                    for node in 0..nodes {
                        samples.push(bundle.sample(node));
                    }
                },
            );
        }
    }
    samples
}

/// Whether `island` gives its own bits in a lane that runs `leader`'s operations. A lane has only its inputs to itself,
/// so the operations must be the same in all else. With `padding`, the leader's may be those of a longer chain.
fn can_follow(island: &Island, leader: &Island, padding: bool) -> bool {
    fn starts<T, U: PartialEq>(short: &[T], long: &[T], structure: impl Fn(&T) -> U) -> bool {
        short.len() <= long.len() && short.iter().zip(long).all(|(a, b)| structure(a) == structure(b))
    }
    let source = InputAt::default();
    let resets_together = island.timeline == leader.timeline;
    let same_colliders = island.hits == leader.hits
        && island.colliders.len() == leader.colliders.len()
        && starts(&island.colliders, &leader.colliders, |op| ColliderOp { shape: source, id: 0, ..*op });
    let starts_alike = starts(&island.nodes, &leader.nodes, |op| NodeOp { local: source, sample: 0, ..*op })
        && starts(&island.joints, &leader.joints, |op| JointOp {
            spring: source,
            velocity: source,
            extras: source,
            ..*op
        });
    let ends_alike = match island.nodes.len() == leader.nodes.len() {
        true => island.visits == leader.visits && island.joints.len() == leader.joints.len(),
        false => padding && survives_padding(island, leader),
    };
    resets_together && same_colliders && starts_alike && ends_alike
}

/// Whether it does `island` no harm that the longer `leader` turns its last node, and then visits nodes that it lacks.
fn survives_padding(island: &Island, leader: &Island) -> bool {
    let (last, final_visit) = (island.nodes.len() as u32 - 1, island.visits.len() - 1);
    // A second visit would spread that turn to other nodes.
    let each_node_visited_once = [island, leader].iter().all(|it| it.visits.len() == it.nodes.len());
    let turn_is_unread =
        island.colliders.iter().all(|op| op.carrier == NONE) && island.joints.iter().all(|op| op.center != last);
    // `scatter` takes the turn out of the last node's sample, which is right only if no joint of its own turns it.
    let turn_can_be_undone = island.nodes[last as usize].sample != NONE
        && island.visits[final_visit] == Visit { node: last, joint: NONE, from: NONE, to: NONE };
    each_node_visited_once
        && turn_is_unread
        && turn_can_be_undone
        && island.visits[..final_visit] == leader.visits[..final_visit]
        && leader.visits[final_visit].node == last
}
