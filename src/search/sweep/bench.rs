//! The benchmark's workload, and how fast each backend steps it.

use super::{Axis, Criterion, JointSetting, Judge, Solver, Space, Study, Target, Values};
use crate::avatar::mannequin;
use crate::base::error::{At, Result};
use crate::base::num::{LaneWork, Real, Width};
use crate::checks::{Clearance, Lag, Spec, Stable};
use crate::input::clip;
use crate::sim::bake::bake;
use crate::sim::plan::{Actor, ClipPlay, Clock, Model, NodeId, Plan};
use crate::sim::run::Backend;
use crate::sim::solver::cpu::Cpu;
use crate::sim::solver::program::Program;
use std::path::Path;
use std::time::{Duration, Instant};

/// The clip that the mannequin plays.
pub const CLIP: &str = "builtin:run";

/// The most worlds in a batch: about what a sweep of this workload takes by itself.
const MAX_BATCH: usize = 1 << 14;
/// The most batches in a round on a real GPU, which reads each while it steps the next.
const GPU_BATCHES: usize = 32;

/// The least time of such a round, however short the benchmark: its first and last batch leave the device partly idle.
const GPU_ROUND: Duration = Duration::from_secs(1);

/// The mannequin running for `steps` at 60 fps.
pub fn workload(model: Model, steps: u32) -> Result<Plan> {
    let clip = Some(ClipPlay::new(clip::named(CLIP, Path::new(""))?));
    let mut plan = Plan::new(Actor { clip, ..Actor::new(mannequin::rig()) }, Clock::Steady { fps: 60.0, steps });
    plan.settings.model = model;
    Ok(plan)
}

/// `plan` with every joint's stiffness and drag drawn at random, under `stable`, `lag` and `clearance` on every bone.
pub fn study(plan: Plan) -> Study {
    let joints = plan.actors[0].rig.chains.iter().flat_map(|chain| &chain.joints);
    let nodes: std::collections::BTreeSet<_> = joints.map(|joint| NodeId { actor: 0, node: joint.node }).collect();
    let axis = |name: &str, setting, from, to| Axis {
        name: name.into(),
        target: Target::Joints(setting, nodes.clone()),
        scale: false,
        values: Values::Random { from, to, log: false },
    };
    let checks: [Spec; 3] = [
        Stable::default().into(),
        Lag { min_degrees: Some(2.0), ..Lag::default() }.into(),
        Clearance::default().into(),
    ];
    Study {
        axes: vec![axis("stiffness", JointSetting::Stiffness, 0.25, 4.0), axis("drag", JointSetting::Drag, 0.1, 0.9)],
        criteria: checks.map(|spec| Criterion { name: spec.kind().into(), spec, reference: None }).into(),
        plan,
        logs: Vec::new(),
    }
}

/// A figure over several rounds.
#[derive(Clone, Copy, Debug)]
pub struct Spread {
    pub least: f64,
    pub median: f64,
    pub most: f64,
}

impl Spread {
    /// The seconds that `work` takes, over at least five rounds and `duration`.
    pub fn of_seconds(duration: Duration, mut work: impl FnMut() -> Result<()>) -> Result<Self> {
        let (started, mut times) = (Instant::now(), Vec::new());
        while times.len() < 5 || started.elapsed() < duration {
            let round = Instant::now();
            work()?;
            times.push(round.elapsed().as_secs_f64());
        }
        times.sort_by(f64::total_cmp);
        Ok(Self { least: times[0], median: times[times.len() / 2], most: times[times.len() - 1] })
    }

    /// The rate at which so much `work` is done in these seconds.
    pub fn rate_of(self, work: f64) -> Self {
        Self { least: work / self.most, median: work / self.median, most: work / self.least }
    }
}

/// Joint-steps a second of one world on one core, stepping alone.
pub fn single(plan: &Plan, width: Width, duration: Duration) -> Result<Spread> {
    struct Timed<'a>(&'a Program, Duration);
    impl LaneWork for Timed<'_> {
        type Output = Result<Spread>;
        fn run<R: Real>(self) -> Result<Spread> {
            let mut cpu = Cpu::<R>::new(self.0);
            Spread::of_seconds(self.1, || {
                std::hint::black_box(&mut cpu).step_through();
                Ok(())
            })
        }
    }
    Ok(width.run(Timed(&bake(plan)?.program, duration))?.rate_of(plan.joint_steps()))
}

/// Joint-steps a second of a sweep, from its worlds' values to their rows, on `threads` or else the whole pool.
pub fn sweep(study: &Study, solver: Solver, threads: Option<usize>, duration: Duration) -> Result<Spread> {
    let space = Space::new(study, Some(MAX_BATCH * GPU_BATCHES), 0)?;
    let judge = Judge::new(study, &|_| Ok((study.plan.clone(), Vec::new())), &space.values(0))?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or_else(rayon::current_num_threads));
    let pool = pool.build().at("threads")?;
    let timed = |size: usize, batches: usize| {
        let batch = |batch: usize| (0..size).map(|world| space.values(batch * size + world)).collect();
        pool.install(|| judge.each_batch(solver, (0..batches).map(batch), |_, _| Ok(())))
    };
    // A real GPU is fast only when it is full. Any other solver gets as many worlds as it takes for a round to be timed.
    let is_fast = solver.folding == Backend::Gpu && !solver.runner.required_gpu()?.adapter.software;
    let (mut size, mut batches) =
        (if is_fast { MAX_BATCH } else { 8 * pool.current_num_threads().next_power_of_two() }, 1);
    // The first round compiles the kernel.
    timed(size, batches)?;
    loop {
        let started = Instant::now();
        timed(size, batches)?;
        match (started.elapsed() < if is_fast { GPU_ROUND } else { duration / 4 }, is_fast) {
            (true, true) if batches < GPU_BATCHES => batches *= 2,
            (true, false) if size < MAX_BATCH => size *= 2,
            _ => break,
        }
    }
    Ok(Spread::of_seconds(duration, || timed(size, batches))?
        .rate_of((size * batches) as f64 * study.plan.joint_steps()))
}
