use crate::checks::prelude::*;
use crate::checks::quantity::Quantity;
use crate::trajectories::Reset;

options! {
    /// The solver repaired nothing on its own: no guard fired, and it took no jump for a teleport.
    released NoGuards {
        /// Whether a reset that the solver decided on is allowed.
        allow_resets: bool = false,
    }
}

impl Invariant for NoGuards {
    fn needs(&self) -> Option<Need> {
        Some(Need::Guards)
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let (run, guards) = (scope.run, channel(&scope.run.guards, "guard counts")?);
        let stepping = channel(&run.stepping, "substeps")?;
        let fired = |index, bone| guards[run.sample(index, bone)];
        let reset = |index: usize| !self.allow_resets && stepping[index].reset == Some(Reset::Detected);
        let repairs = |index, bone| Some(f64::from(fired(index, bone)) + f64::from(reset(index)));
        let verdict = scope.gauge("repair count", Unit::Count, repairs).every(Bounds::at_most(0.0))?;
        let firings: f64 = scope.samples().map(|(index, bone)| f64::from(fired(index, bone))).sum();
        let resets = scope.window.clone().filter(|&index| reset(index)).count() as f64;
        let mut verdict = Verdict { measured: Some(firings + resets), ..verdict };
        verdict.detail = format!("guards fired {firings} times, and the solver reset itself {resets} times");
        if let Some((index, bone)) = scope.samples().find(|&(index, bone)| repairs(index, bone) > Some(0.0)) {
            (verdict.frame, verdict.bone) = (Some(run.frames[index]), Some(scope.label(bone).into()));
            verdict.detail += &format!(", first at {} on frame {}", scope.label(bone), run.frames[index]);
        }
        Ok(verdict.with_figure("guards", firings).with_figure("resets", resets))
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        let stepping = &kernel.rigid.stepping.as_ref()?[kernel.window.clone()];
        (self.allow_resets || stepping.iter().all(|it| it.reset != Some(Reset::Detected))).then_some(())?;
        let read = Quantity::Guards.sense(kernel, Points::Nodes)?.every(Bounds::at_most(0.0));
        // A failure's figure is a sum, for which the world is run in full.
        Some(Box::new(move |words, gains| read(words, gains).filter(|verdict| verdict.status == Status::Pass)))
    }
}
