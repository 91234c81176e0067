//! Following the scalar solver with another backend, and the verdict on how they agreed.

use super::mismatch::{Mismatch, first_differing_frame};
use super::{Backend, GPU_STRETCH_ENTRIES, Runner, stretches};
use crate::base::error::Result;
use crate::base::verdict::{Status, Verdict};
use crate::sim::bake::Names;
use crate::sim::solver::program::Program;
use crate::sim::solver::{Recorded, Stepper, Stretch, Tapping};

/// One backend's comparison with the scalar solver.
pub struct Comparison<'a> {
    runner: &'a Runner,
    backend: Backend,
    program: &'a Program,
    /// What each stage may differ by; `None` for a comparison by bits.
    tolerance: Option<f64>,
    /// The largest difference so far, under a tolerance.
    largest: f64,
    state: State<'a>,
}

enum State<'a> {
    Agreeing(Box<dyn Stepper + 'a>),
    /// Found by comparing frames; the stage is still to be found.
    FrameDiffers(Mismatch),
    StageDiffers(Mismatch),
    NotRun(String),
}

impl<'a> Comparison<'a> {
    pub fn new(runner: &'a Runner, backend: Backend, program: &'a Program) -> Result<Self> {
        let tolerance = runner.gpu().filter(|_| backend == Backend::Gpu).and_then(|gpu| gpu.adapter.tolerance_m);
        let state = runner.stepper(backend, program).map(State::Agreeing).or_else(|error| excuse(runner, error))?;
        Ok(Self { runner, backend, program, tolerance, largest: 0.0, state })
    }

    /// Whether it is compared stage by stage throughout.
    pub fn needs_taps(&self) -> bool {
        self.tolerance.is_some()
    }

    /// The backend, if it ran.
    pub fn ran(&self) -> Option<Backend> {
        (!matches!(self.state, State::NotRun(_))).then_some(self.backend)
    }

    /// Takes `stretch`, and compares the frames before `end_frame` with `reference`.
    pub fn follow(&mut self, stretch: &Stretch, reference: &Recorded, end_frame: usize) -> Result<()> {
        let State::Agreeing(stepper) = &mut self.state else { return Ok(()) };
        let tapping = if self.tolerance.is_some() { Tapping::Against(&reference.taps) } else { Tapping::Off };
        let changed = match (stepper.advance(stretch, tapping), self.tolerance) {
            (Err(error), _) => Some(excuse(self.runner, error)?),
            (Ok(own), None) => {
                first_differing_frame(self.program, stretch, reference, &own, end_frame).map(State::FrameDiffers)
            }
            (Ok(own), Some(tolerance)) => {
                let (largest, first) =
                    Mismatch::among_taps(self.program, stretch, reference, &own, tolerance, end_frame);
                self.largest = self.largest.max(largest);
                first.map(State::StageDiffers)
            }
        };
        if let Some(state) = changed {
            self.state = state;
        }
        Ok(())
    }

    /// Replays up to a differing frame with a tap after each stage.
    fn find_stage(&self, frame: usize) -> Result<Option<Mismatch>> {
        let mut scalar = self.runner.stepper(Backend::Scalar, self.program)?;
        let mut other = self.runner.stepper(self.backend, self.program)?;
        for stretch in
            stretches(self.program, GPU_STRETCH_ENTRIES).iter().take_while(|stretch| stretch.frames.start <= frame)
        {
            let (reference, own) = (scalar.advance(stretch, Tapping::On)?, other.advance(stretch, Tapping::On)?);
            if let (_, Some(first)) = Mismatch::among_taps(self.program, stretch, &reference, &own, 0.0, frame + 1) {
                return Ok(Some(first));
            }
        }
        Ok(None)
    }

    pub fn verdict(self, names: &Names, frames: usize) -> Result<Verdict> {
        let backend = self.backend.name();
        let mut verdict = match (&self.state, self.tolerance) {
            (State::NotRun(reason), _) => {
                Verdict::new("lockstep", Status::NotRun, format!("{backend} was not compared: {reason}"))
            }
            (State::FrameDiffers(frame), _) => {
                self.find_stage(frame.frame)?.unwrap_or(*frame).verdict(backend, names, self.program)
            }
            (State::StageDiffers(stage), _) => stage.verdict(backend, names, self.program),
            (State::Agreeing(_), tolerance) => {
                let detail = match tolerance {
                    None => format!("scalar and {backend} agree bit for bit over {frames} frames"),
                    Some(limit) => {
                        format!("every stage on the {backend} is within {limit:e} of scalar's over {frames} frames")
                    }
                };
                Verdict { measured: Some(self.largest), ..Verdict::new("lockstep", Status::Pass, detail) }
            }
        };
        verdict.limit = self.ran().map(|_| self.tolerance.unwrap_or(0.0));
        Ok(verdict)
    }
}

/// A GPU that is absent, or too small for this run, leaves the comparison undone. One that is required or lost is an error.
fn excuse<'a>(runner: &Runner, error: crate::base::error::Error) -> Result<State<'a>> {
    runner.gpu().map_or(Ok(()), |gpu| gpu.health())?;
    if runner.needs_gpu { Err(error) } else { Ok(State::NotRun(error.to_string())) }
}
