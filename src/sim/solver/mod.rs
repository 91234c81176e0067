//! Stepping a baked program on the CPU and the GPU, to the same bits.

mod adapter;
pub mod cpu;
pub mod folds;
#[cfg_attr(not(feature = "gpu"), path = "no_gpu.rs")]
pub mod gpu;
pub mod kernel;
pub mod program;

use program::{NONE, Program, Sample, Taps};
use std::ops::Range;

/// Consecutive steps, with the frames and substeps that they hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// Step numbers.
    pub steps: Range<usize>,
    /// The frames that are recorded.
    pub frames: Range<usize>,
    /// Substep numbers.
    pub substeps: Range<usize>,
}

impl Stretch {
    /// The steps of `program`, cut so that no stretch has more than `most` steps and substeps together.
    /// A single step may have more.
    pub fn cut(program: &Program, most: usize) -> Vec<Self> {
        let steps = program.steps();
        let mut stretches: Vec<Self> = Vec::new();
        let mut frame = 0;
        for (row, step) in steps.iter().enumerate() {
            let Range { start: first, end } = program.substeps_of(row);
            if stretches.last().is_none_or(|last| last.steps.len() + (end - last.substeps.start) >= most) {
                stretches.push(Self { steps: row..row, frames: frame..frame, substeps: first..first });
            }
            frame += usize::from(step.frame != NONE);
            if let Some(last) = stretches.last_mut() {
                (last.steps.end, last.frames.end, last.substeps.end) = (row + 1, frame, end);
            }
        }
        stretches
    }
}

/// What a backend gives for one stretch of one world.
#[derive(Clone, Debug, Default)]
pub struct Recorded {
    /// By frame, then node.
    pub samples: Vec<Sample>,
    /// By substep, then joint; empty unless asked for.
    pub taps: Vec<Taps>,
}

/// Whether a backend also gives its value after each stage.
#[derive(Clone, Copy, Debug)]
pub enum Tapping<'a> {
    /// It does not.
    Off,
    /// It does.
    On,
    /// It does, and the GPU then goes on from these values instead of its own, so that errors do not pile up.
    Against(#[cfg_attr(not(feature = "gpu"), allow(dead_code))] &'a [Taps]),
}

/// One backend's way through one world.
pub trait Stepper: Send {
    /// Takes the next stretch.
    fn advance(&mut self, stretch: &Stretch, tapping: Tapping) -> crate::base::error::Result<Recorded>;
}
