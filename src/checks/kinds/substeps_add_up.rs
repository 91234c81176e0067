use crate::checks::prelude::*;

options! {
    /// The step lengths that the solver used, with the time that it carries over, add up to each frame's length.
    released SubstepsAddUp {
        /// In seconds.
        tolerance: f64 = 1e-6,
    }
}

impl Invariant for SubstepsAddUp {
    fn judge(&self, scope: &Scope) -> Judged {
        let stepping = channel(&scope.run.stepping, "substeps")?;
        if stepping.iter().all(|step| step.substep_s == 0.0) {
            return Err(Halt::not_run("the trajectory does not record substeps"));
        }
        let simulated = |index: usize| f64::from(stepping[index].substeps) * stepping[index].substep_s;
        let lost = |index: usize, _| {
            let carried = stepping[index].carried_s - stepping[index.checked_sub(1)?].carried_s;
            scope.run.is_stepped(index).then(|| (stepping[index].frame_s - simulated(index) - carried).abs())
        };
        let frames = Scope { bones: scope.bones[..1].into(), ..scope.clone() };
        let (gauge, bounds) =
            (frames.gauge("time unaccounted for", Unit::Seconds, lost), Bounds::at_most(self.tolerance));
        let mut verdict = gauge.every(bounds)?;
        let (frame, index) =
            verdict.frame.and_then(|frame| Some((frame, scope.run.frame_index(frame)?))).unwrap_or_default();
        let worst = stepping[index];
        let [length, substep, lost, limit] =
            [worst.frame_s, worst.substep_s, verdict.measured.unwrap_or(f64::NAN), self.tolerance]
                .map(|time| amount(time, "s"));
        verdict.detail = format!(
            "frame {frame} lasts {length} and has {} steps of {substep}, which leaves {lost} unaccounted for; the limit is {limit}",
            worst.substeps
        );
        verdict.plot.iter_mut().flat_map(|plot| &mut plot.series).for_each(|series| series.label.clear());
        let extent =
            verdict.extent.take().map(|_| format!("{} of {} frames", gauge.frames_outside(bounds), scope.window.len()));
        Ok(Verdict { bone: None, extent, ..verdict })
    }
}
