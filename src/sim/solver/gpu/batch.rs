//! Worlds on the device, and the dispatches that step them. A single run is a batch of one.

use super::Gpu;
use super::encode::{Encoded, is_plain};
use super::shader::{ShaderOptions, WORKGROUP};
use crate::base::error::{Error, Result};
use crate::sim::solver::folds::FoldWords;
use crate::sim::solver::program::{FIXED_GAINS, Program, Sample, Taps};
use crate::sim::solver::{Recorded, Stepper, Stretch, Tapping};
use bytemuck::{Pod, Zeroable};
use std::ops::Range;
use std::time::Instant;

/// The loop iterations that one thread may be given in a dispatch. Mesa 22's lavapipe silently ends loops after about
/// 65,535.
const ITERATION_BUDGET: usize = 50_000;

/// The most device memory that a sweep takes for its worlds: enough to fill the largest GPU with threads.
const STATE_BYTES: u64 = 3 << 29;

/// The value of `tapping` at which the GPU goes on from the reference's values.
pub const TAPPING_AGAINST: u32 = 2;

/// See `Dispatch` in `shaders/program.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Dispatch {
    zero: u32,
    faults: u32,
    dead_zone: f32,
    islands: u32,
    worlds: u32,
    first_step: u32,
    end_step: u32,
    substeps_at: u32,
    first_frame: u32,
    first_substep: u32,
    samples: u32,
    joints: u32,
    tapping: u32,
    figures: u32,
    first_world: u32,
    end_world: u32,
}

/// The bindings of `shaders/program.wgsl`, whichever of them a kernel uses.
pub(super) fn layout(device: &wgpu::Device) -> wgpu::PipelineLayout {
    let entry = |binding| {
        let ty = match binding {
            0 => wgpu::BufferBindingType::Uniform,
            _ => wgpu::BufferBindingType::Storage { read_only: binding <= 3 },
        };
        let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
    };
    let entries: Vec<_> = (0..8).map(entry).collect();
    let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&group)],
        ..Default::default()
    })
}

/// A program on the device, with room for the state of some worlds.
struct Batch<'a> {
    gpu: &'a Gpu,
    program: &'a Program,
    costs: (usize, usize),
    job: Dispatch,
    uniform: wgpu::Buffer,
    code: wgpu::Buffer,
    inputs: wgpu::Buffer,
    state: wgpu::Buffer,
}

/// What one pass over some steps reads and writes, besides the program and its state.
struct Pass<'a> {
    shader: ShaderOptions,
    job: Dispatch,
    steps: Range<usize>,
    gains: &'a wgpu::Buffer,
    output: &'a wgpu::Buffer,
    taps: &'a wgpu::Buffer,
}

impl<'a> Batch<'a> {
    fn new(gpu: &'a Gpu, program: &'a Program, encoded: &Encoded, worlds: usize, state: wgpu::Buffer) -> Result<Self> {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let uniform = wgpu::BufferDescriptor {
            label: None,
            size: size_of::<Dispatch>() as u64,
            usage,
            mapped_at_creation: false,
        };
        let job = Dispatch {
            faults: program.faults,
            dead_zone: program.dead_zone,
            islands: program.islands.len() as u32,
            worlds: worlds as u32,
            substeps_at: encoded.substeps_at as u32,
            samples: program.samples as u32,
            joints: program.joints as u32,
            figures: program.figures as u32,
            ..Dispatch::default()
        };
        Ok(Self {
            gpu,
            program,
            costs: (encoded.step_cost, encoded.substep_cost),
            job,
            uniform: gpu.device.create_buffer(&uniform),
            code: gpu.upload(&encoded.code)?,
            inputs: gpu.upload(&encoded.inputs)?,
            state,
        })
    }

    /// The loop iterations that a thread may need for step number `row`.
    fn cost(&self, row: usize) -> usize {
        self.costs.0 + self.costs.1 * self.program.substeps_of(row).len()
    }

    /// Takes the pass's steps in as many dispatches, each of some worlds and some steps, as the adapter's pace asks for.
    fn run(&self, pass: Pass) -> Result<()> {
        let (gpu, islands, worlds) = (self.gpu, pass.job.islands as usize, pass.job.worlds as usize);
        if islands * worlds == 0 {
            return Ok(());
        }
        let (pipeline, finished) = (gpu.pipeline(pass.shader)?, gpu.zeroed(4)?);
        let buffers =
            [&self.uniform, &self.code, &self.inputs, pass.gains, &self.state, pass.output, pass.taps, &finished];
        let bindings = gpu.bind(&pipeline, &buffers);
        let dearest = pass.steps.clone().map(|row| self.cost(row)).max().unwrap_or(1);
        let (mut first_world, mut started) = (0, 0_u32);
        while first_world < worlds {
            let fitting = gpu.pace.allowance() as usize / (islands * dearest) / WORKGROUP * WORKGROUP;
            let count = fitting.max(WORKGROUP).min(worlds - first_world);
            let (threads, grid) =
                (islands * count, if pass.shader.folds != 0 { [count, islands] } else { [islands, 1] });
            let job = Dispatch { first_world: first_world as u32, end_world: (first_world + count) as u32, ..pass.job };
            let mut first = pass.steps.start;
            while first < pass.steps.end {
                let budget = ITERATION_BUDGET.min(gpu.pace.allowance() as usize / threads);
                let (mut end, mut spent) = (first + 1, self.cost(first));
                while end < pass.steps.end && spent + self.cost(end) <= budget {
                    (spent, end) = (spent + self.cost(end), end + 1);
                }
                let (job, clock) = (Dispatch { first_step: first as u32, end_step: end as u32, ..job }, Instant::now());
                gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&job));
                gpu.dispatch(&pipeline, &bindings, grid)?;
                gpu.pace.learn((threads * spent) as u64, clock.elapsed());
                (first, started) = (end, started.wrapping_add(threads as u32));
            }
            first_world += count;
        }
        if gpu.download::<u32>(&finished, 1)? != [started] {
            let cause = "cut a step short: its driver limits loops, and one island has too many joints and colliders";
            return Err(Error::Machine(format!("{} {cause}", gpu.adapter.name)));
        }
        Ok(())
    }
}

/// Runs a world for each of `gains`, as many at a time as the adapter takes, and gives their figures world by world.
pub fn fold_worlds(gpu: &Gpu, program: &Program, gains: &[Vec<f32>]) -> Result<Vec<FoldWords>> {
    let (encoded, folds) = (Encoded::new(program), super::folds::used(program));
    // A plain kernel skips far colliders by itself, which a user's collide stage must be left to decide.
    let plain = is_plain(program) && gpu.stages.is_empty();
    let by_memory = gpu.max_buffer_bytes().min(STATE_BYTES) as usize / encoded.state_bytes(1).max(1) as usize;
    let by_threads = gpu.device.limits().max_compute_workgroups_per_dimension as usize * WORKGROUP;
    let most = by_memory.min(by_threads).max(1);
    // Equal parts, in whole workgroups.
    let part = gains.len().div_ceil(gains.len().div_ceil(most).max(1)).next_multiple_of(WORKGROUP).clamp(1, most);
    let held = part.min(gains.len());
    let batch = Batch::new(gpu, program, &encoded, held, gpu.zeroed_spare(encoded.state_bytes(held))?)?;
    let taps = gpu.zeroed(0)?;
    let mut figures = Vec::with_capacity(gains.len() * program.figures);
    for worlds in gains.chunks(part) {
        let by_gain: Vec<f32> =
            (0..worlds[0].len()).flat_map(|gain| worlds.iter().map(move |world| world[gain])).collect();
        let output = gpu.zeroed((worlds.len() * program.figures * size_of::<FoldWords>()) as u64)?;
        batch.run(Pass {
            shader: ShaderOptions { kernel: program.kernel, instrumented: program.faults != 0, folds, plain },
            job: Dispatch { worlds: worlds.len() as u32, ..batch.job },
            steps: 0..program.steps().len(),
            gains: &gpu.upload(&by_gain)?,
            output: &output,
            taps: &taps,
        })?;
        figures.extend(gpu.download::<FoldWords>(&output, worlds.len() * program.figures)?);
    }
    gpu.keep_spare(batch.state);
    Ok(figures)
}

/// One world, recorded.
pub struct GpuStepper<'a>(Batch<'a>);

impl<'a> GpuStepper<'a> {
    /// Uploads `program`.
    pub fn new(gpu: &'a Gpu, program: &'a Program) -> Result<Self> {
        let encoded = Encoded::new(program);
        Batch::new(gpu, program, &encoded, 1, gpu.zeroed(encoded.state_bytes(1))?).map(Self)
    }
}

impl Stepper for GpuStepper<'_> {
    fn advance(&mut self, stretch: &Stretch, tapping: Tapping) -> Result<Recorded> {
        let Batch { gpu, program, job, .. } = self.0;
        let (samples, all_taps) = (stretch.frames.len() * program.samples, stretch.substeps.len() * program.joints);
        let (mode, tap_count, taps) = match tapping {
            Tapping::Off => (0, 0, gpu.zeroed(0)?),
            Tapping::On => (1, all_taps, gpu.zeroed((all_taps * size_of::<Taps>()) as u64)?),
            Tapping::Against(reference) => (TAPPING_AGAINST, all_taps, gpu.upload(reference)?),
        };
        let output = gpu.zeroed((samples * size_of::<Sample>()) as u64)?;
        let instrumented = mode != 0 || program.faults != 0;
        self.0.run(Pass {
            shader: ShaderOptions { kernel: program.kernel, instrumented, folds: 0, plain: false },
            job: Dispatch {
                first_frame: stretch.frames.start as u32,
                first_substep: stretch.substeps.start as u32,
                tapping: mode,
                ..job
            },
            steps: stretch.steps.clone(),
            gains: &gpu.upload(&[1.0_f32; FIXED_GAINS])?,
            output: &output,
            taps: &taps,
        })?;
        Ok(Recorded { samples: gpu.download(&output, samples)?, taps: gpu.download(&taps, tap_count)? })
    }
}
