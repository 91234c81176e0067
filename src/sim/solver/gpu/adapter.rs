//! Finding adapters, and what is reported of them.

use super::{Adapter, Gpu};
use crate::base::error::{Error, Result};
use wgpu::DeviceType;

/// What each stage may differ by under the `tolerance` tier, in metres; beyond 1 m from the origin, this share of the
/// distance. It is about a hundred rounding steps of an `f32` at 1 m, and far below what an eye can see.
const TOLERANCE_M: f64 = 1e-5;

impl Adapter {
    pub(super) fn exact(info: &wgpu::AdapterInfo) -> Self {
        Self {
            name: info.name.clone(),
            driver: format!("{:?}, {} {}", info.backend, info.driver, info.driver_info).trim_end().to_owned(),
            tier: "exact".into(),
            tolerance_m: None,
            software: info.device_type == DeviceType::Cpu,
        }
    }

    pub(super) fn lower_to_tolerance(&mut self) {
        (self.tier, self.tolerance_m) = ("tolerance".into(), Some(TOLERANCE_M));
    }
}

/// The adapters that `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` allow, fastest kind first.
pub(super) fn candidates() -> Vec<wgpu::Adapter> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    // A debug build must compile the same shaders as a release.
    descriptor.flags = wgpu::InstanceFlags::empty();
    let backends = descriptor.backends;
    let mut adapters = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends));
    let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
    adapters.retain(|adapter| adapter.get_info().name.to_lowercase().contains(&wanted));
    let kinds = [DeviceType::DiscreteGpu, DeviceType::IntegratedGpu, DeviceType::VirtualGpu, DeviceType::Other];
    adapters.sort_by_key(|adapter| kinds.iter().take_while(|&&kind| kind != adapter.get_info().device_type).count());
    adapters
}

/// The first of `attempts` that succeeds. If all fail, the error gives every reason; with no attempt it is `None`.
pub(super) fn first_working<T>(mut attempts: impl Iterator<Item = Result<T>>) -> Result<Option<T>> {
    let mut reasons = Vec::new();
    match attempts.find_map(|attempt| attempt.map_err(|error| reasons.push(error.to_string())).ok()) {
        None if !reasons.is_empty() => Err(Error::Machine(reasons.join("; "))),
        found => Ok(found),
    }
}

/// Opens and tests every adapter. Runs use the first that works.
pub fn adapters() -> Vec<Result<Adapter>> {
    candidates().iter().map(|adapter| Gpu::on(adapter).map(|gpu| gpu.adapter)).collect()
}

#[test]
fn an_adapter_that_fails_gives_way_to_the_next() {
    let broken = |name: &str| Err(Error::Machine(format!("{name} is broken")));
    assert_eq!(first_working([broken("a"), Ok(2), Ok(3)].into_iter()), Ok(Some(2)));
    let none: Result<Option<u8>> = first_working([broken("a"), broken("b")].into_iter());
    assert_eq!(none.unwrap_err().to_string(), "a is broken; b is broken");
}
