//! The GPU backend: WGSL compute through wgpu, whose types stay in this module.

mod adapter;
mod batch;
mod encode;
mod folds;
mod pace;
mod self_test;
mod shader;

pub use super::adapter::Adapter;
pub use adapter::adapters;
pub use batch::{GpuStepper, fold_worlds};
pub use shader::UserStages;

use crate::base::error::{Error, Result};
use crate::sim::plan::Kernel;
use shader::ShaderOptions;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;
use wgpu::util::DeviceExt;

/// How long one piece of work may take before the device is given up for lost.
const PATIENCE: Duration = Duration::from_secs(300);

type Compiled = OnceLock<Result<wgpu::ComputePipeline>>;

/// An open device. Any thread may use it.
#[derive(Debug)]
pub struct Gpu {
    /// What it is, and how it is compared with the CPU.
    pub adapter: Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    stages: UserStages,
    pace: pace::Pace,
    /// Each is compiled once, by the first thread to need it, while other threads compile others.
    pipelines: Mutex<HashMap<ShaderOptions, Arc<Compiled>>>,
    /// The state of the last sweep's worlds, kept for the next: making a gigabyte anew idles the device for a third of its time.
    spare: Mutex<Option<wgpu::Buffer>>,
    /// The first error that the device reported. It is not used after that.
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens the best adapter that compiles the solver, and tests its arithmetic. `None` if there is no adapter at all.
    pub fn open(stages: UserStages) -> Result<Option<Self>> {
        let usual = ShaderOptions { kernel: Kernel::Vrm, instrumented: false, folds: 0, plain: false };
        let working = |adapter: wgpu::Adapter| Self::on(&adapter).and_then(|gpu| gpu.pipeline(usual).map(|_| gpu));
        let Some(mut gpu) = adapter::first_working(adapter::candidates().into_iter().map(working))? else {
            return Ok(None);
        };
        if !stages.is_empty() {
            gpu.adapter.lower_to_tolerance();
            (gpu.stages, gpu.pipelines) = (stages, Mutex::default());
            // A mistake in the user's files is reported once, before any scenario.
            gpu.compile(&gpu.stages.source(ShaderOptions { instrumented: true, ..usual }))?;
        }
        Ok(Some(gpu))
    }

    fn on(adapter: &wgpu::Adapter) -> Result<Self> {
        let info = adapter.get_info();
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| Error::Machine(format!("{} could not be opened: {error}", info.name)))?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, message| drop(on_loss.set(format!("device lost: {message}"))));
        let (stages, pace, pipelines, spare) = Default::default();
        let mut gpu = Self { adapter: Adapter::exact(&info), device, queue, stages, pace, pipelines, spare, failure };
        if !self_test::passes(&gpu, shader::EXACT)? {
            gpu.adapter.lower_to_tolerance();
        }
        Ok(gpu)
    }

    /// An error once the device has failed or been lost.
    pub fn health(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |failure| Err(Error::Machine(format!("{}: {failure}", self.adapter.name))))
    }

    fn fail(&self, cause: impl ToString) -> Error {
        Error::Machine(format!("{}: {}", self.adapter.name, self.failure.get_or_init(|| cause.to_string())))
    }

    /// The most bytes that a kernel can be given in one buffer.
    fn max_buffer_bytes(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_buffer_size.min(limits.max_storage_buffer_binding_size).min(1 << 31)
    }

    fn pipeline(&self, options: ShaderOptions) -> Result<wgpu::ComputePipeline> {
        let compiled =
            self.pipelines.lock().unwrap_or_else(PoisonError::into_inner).entry(options).or_default().clone();
        let compile = || self.link(&self.compile(&self.stages.source(options))?, Some(&batch::layout(&self.device)));
        compiled.get_or_init(compile).clone()
    }

    fn link(
        &self,
        module: &wgpu::ShaderModule,
        layout: Option<&wgpu::PipelineLayout>,
    ) -> Result<wgpu::ComputePipeline> {
        // A driver that cannot compile one kernel may still run the others.
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::Internal);
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout,
            module,
            entry_point: Some("main"),
            compilation_options: Default::default(),
            cache: None,
        });
        match pollster::block_on(scope.pop()) {
            Some(cause) => Err(Error::Machine(format!("{} cannot compile the solver: {cause}", self.adapter.name))),
            None => self.health().map(|()| pipeline),
        }
    }

    fn require_room(&self, bytes: u64) -> Result<()> {
        let (needed, limit) = (bytes.div_ceil(1 << 20), self.max_buffer_bytes() >> 20);
        match bytes <= self.max_buffer_bytes() {
            true => Ok(()),
            false => Err(Error::Machine(format!(
                "the run needs a {needed} MiB buffer; {} allows {limit} MiB",
                self.adapter.name
            ))),
        }
    }

    const STORAGE: wgpu::BufferUsages =
        wgpu::BufferUsages::STORAGE.union(wgpu::BufferUsages::COPY_SRC).union(wgpu::BufferUsages::COPY_DST);

    /// A storage buffer of zeros.
    fn zeroed(&self, bytes: u64) -> Result<wgpu::Buffer> {
        self.require_room(bytes)?;
        let size = bytes.max(16);
        Ok(self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage: Self::STORAGE,
            mapped_at_creation: false,
        }))
    }

    /// At least `bytes` of zeros, in the spare buffer if that is large enough.
    fn zeroed_spare(&self, bytes: u64) -> Result<wgpu::Buffer> {
        let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner).take();
        let Some(buffer) = spare.filter(|buffer| buffer.size() >= bytes) else { return self.zeroed(bytes) };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.clear_buffer(&buffer, 0, Some(bytes));
        self.finish(encoder).map(|()| buffer)
    }

    fn keep_spare(&self, buffer: wgpu::Buffer) {
        *self.spare.lock().unwrap_or_else(PoisonError::into_inner) = Some(buffer);
    }

    /// A storage buffer holding `values`.
    fn upload<T: bytemuck::Pod>(&self, values: &[T]) -> Result<wgpu::Buffer> {
        if values.is_empty() {
            return self.zeroed(0);
        }
        self.require_room(size_of_val(values) as u64)?;
        let contents = bytemuck::cast_slice(values);
        Ok(self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage: Self::STORAGE,
        }))
    }

    fn bind(&self, pipeline: &wgpu::ComputePipeline, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let layout = &pipeline.get_bind_group_layout(0);
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// Runs a kernel, and waits for it.
    fn dispatch(
        &self,
        pipeline: &wgpu::ComputePipeline,
        bindings: &wgpu::BindGroup,
        [across, rows]: [usize; 2],
    ) -> Result<()> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, bindings, &[]);
        pass.dispatch_workgroups(across.div_ceil(shader::WORKGROUP) as u32, rows as u32, 1);
        drop(pass);
        self.finish(encoder)
    }

    fn finish(&self, encoder: wgpu::CommandEncoder) -> Result<()> {
        let submission_index = self.queue.submit([encoder.finish()]);
        self.health()?;
        let waited = self.device.poll(wgpu::PollType::Wait { submission_index, timeout: Some(PATIENCE) });
        waited.map(drop).map_err(|error| self.fail(error))
    }

    /// Waits for all work so far, and gives the first `count` values of `buffer`.
    fn download<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer, count: usize) -> Result<Vec<T>> {
        let size = (count * size_of::<T>()) as u64;
        if size == 0 {
            return Ok(Vec::new());
        }
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let staging =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, size);
        let (mapped, wait) = std::sync::mpsc::channel();
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |result| drop(mapped.send(result)));
        self.finish(encoder)?;
        // Another thread's poll may be the one that runs the callback.
        wait.recv_timeout(PATIENCE).map_err(|error| self.fail(error))?.map_err(|error| self.fail(error))?;
        let view = staging.get_mapped_range(..).map_err(|error| self.fail(error))?;
        self.health().map(|()| bytemuck::pod_collect_to_vec(&view))
    }
}
