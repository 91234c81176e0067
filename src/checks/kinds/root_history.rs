use crate::checks::prelude::*;
use crate::checks::roots::{STILL, animated_roots, animated_rows};
use crate::sim::solver::folds::SensedPoint;

options! {
    /// Each root particle's previous position is its animated position on the last frame.
    released RootHistory {
        /// In metres.
        tolerance: f64 = 1e-5,
    }
}

/// The frame whose position a root must remember on the `index`-th, if that one is judged. After a frame that was too
/// short for a substep, the history rightly reaches further back.
fn remembered(run: &Trajectory, index: usize) -> Option<usize> {
    index.checked_sub(1).filter(|&last| run.has_substeps(index) && (run.has_substeps(last) || !run.is_stepped(last)))
}

impl Invariant for RootHistory {
    fn needs(&self) -> Option<Need> {
        Some(Need::RootParticles)
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let (particles, roots) = (channel(&scope.run.particles, "particles")?, animated_roots(scope)?);
        let error = |index: usize, bone| {
            let previous = particles[scope.run.sample(index, bone)].previous.as_dvec3();
            Some(previous.distance(scope.position(remembered(scope.run, index)?, bone)))
        };
        let verdict = roots.gauge("root history error", Unit::Length, error).every(Bounds::at_most(self.tolerance))?;
        let moves = |(index, bone)| error(index, bone).and(scope.step(index, bone)).is_some_and(|step| step > STILL);
        Ok(verdict.exercised_if(roots.samples().any(moves), || "no root moved".into()))
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        let (run, rows) = (kernel.rigid, animated_rows(kernel)?);
        let last = |frame, row| Some(run.rigid_at(remembered(run, frame)?, row));
        let moves =
            |frame, row| last(frame, row).is_some_and(|last| last.distance(run.rigid_at(frame, row)) > 2.0 * STILL);
        kernel.window.clone().any(|frame| rows.iter().any(|&row| moves(frame, row))).then_some(())?;
        for row in rows {
            let previous = Sensing { point: SensedPoint::PreviousParticle, ..Sensor::Distance.into() };
            kernel.sense(row, previous, |frame| last(frame, row).map(SensorInput::at))?;
        }
        Some(Dial::plain(2.0 * kernel.margin).every(Bounds::at_most(self.tolerance)))
    }
}
