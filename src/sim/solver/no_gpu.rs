//! Takes the place of the GPU backend in a build without the `gpu` feature. No device can be opened.

pub use super::adapter::Adapter;

use super::folds::FoldWords;
use super::program::Program;
use super::{Recorded, Stepper, Stretch, Tapping};
use crate::base::error::Result;
use std::convert::Infallible;
use std::path::Path;

/// A type with no values, so nothing that takes one can be called.
#[derive(Debug)]
pub struct Gpu {
    pub adapter: Adapter,
    never: Infallible,
}

#[derive(Default)]
pub struct UserStages;

pub struct GpuStepper(Infallible);

impl Gpu {
    pub fn open(_: UserStages) -> Result<Option<Self>> {
        Ok(None)
    }

    pub fn health(&self) -> Result<()> {
        match self.never {}
    }
}

impl UserStages {
    pub fn read(_: &Path) -> Result<Self> {
        Ok(Self)
    }
}

impl GpuStepper {
    pub fn new(gpu: &Gpu, _: &Program) -> Result<Self> {
        match gpu.never {}
    }
}

impl Stepper for GpuStepper {
    fn advance(&mut self, _: &Stretch, _: Tapping) -> Result<Recorded> {
        match self.0 {}
    }
}

pub fn adapters() -> Vec<Result<Adapter>> {
    Vec::new()
}

pub fn fold_worlds(gpu: &Gpu, _: &Program, _: &[Vec<f32>]) -> Result<Vec<FoldWords>> {
    match gpu.never {}
}
