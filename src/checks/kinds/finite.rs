use crate::checks::prelude::*;

options! {
    /// Every recorded position, rotation and particle is finite.
    released Finite {}
}

impl Invariant for Finite {
    fn sees_non_finite(&self) -> bool {
        true
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let broken = |index, bone| Some(f64::from(!scope.is_finite(index, bone)));
        let verdict = scope.gauge("non-finite count", Unit::Count, broken).every(Bounds::at_most(0.0))?;
        Ok(match scope.samples().find(|&(index, bone)| !scope.is_finite(index, bone)) {
            Some((index, bone)) => {
                let Verdict { detail, plot, .. } = scope.not_finite(index, bone, "");
                Verdict { detail, plot, ..verdict }
            }
            None => Verdict { detail: format!("every value is finite over {}", scope.span()), ..verdict },
        })
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        kernel.rows()?;
        // Every world is watched for values that are not finite, and one that has any is run in full.
        Some(Box::new(|_, _| Some(WorldVerdict::new(Status::Pass, [Some(0.0), None]))))
    }
}
