use crate::checks::comparison::{other_run, reference_paths};
use crate::checks::folding::admits_near;
use crate::checks::prelude::*;
use crate::sim::solver::folds::total;

options! {
    /// Over all selected bones and frames, the root mean square distance from another run is small. That run is
    /// interpolated where its frames fall between this one's.
    RmsDistance {
        /// The most that it may be, in metres.
        max: f64 = 0.005,
    }
}

impl Invariant for RmsDistance {
    fn reference(&self) -> Reference {
        Reference::Given("with")
    }

    fn judges_a_window(&self, _: &Verdict) -> bool {
        true
    }

    fn idle(&self, scope: &Scope) -> Option<String> {
        scope.idle_against_itself().or_else(|| scope.idle_at_the_start())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let (other, counterparts) = other_run(scope, "with", false)?;
        let other = RunAlignment::default().applied(scope.run, other.run);
        let apart = |index, bone: usize| {
            Some(scope.position(index, bone).distance(other.world[other.sample(index, counterparts[bone]?)].as_dvec3()))
        };
        let squares: f64 = scope.samples().filter_map(|(index, bone)| apart(index, bone)).map(|it| it * it).sum();
        let rms = (squares / (scope.window.len() * scope.bones.len()) as f64).sqrt();
        if !rms.is_finite() {
            return Err(Halt::no_rows(format!("the other run is not finite, or does not cover {}", scope.span())));
        }
        let gauge = scope.gauge("distance from the other run", Unit::Length, apart);
        let readings = gauge.extremes(|value| value);
        let (furthest, frame) = (scope.label(readings[0].bone), scope.run.frames[readings[0].index]);
        let finding = format!("the RMS distance from the other run is {}", amount(rms, "m"));
        let verdict = Bounds::at_most(self.max).validated(["max"; 2])?.verdict(rms, "m", &finding);
        let plot = Some(gauge.plot(&readings, Bounds::default()));
        Ok(Verdict { bone: Some(furthest.into()), frame: Some(frame), plot, ..verdict }
            .with_figure("furthest", readings[0].value))
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        let paths = reference_paths(kernel, RunAlignment::default())?;
        let (bones, bounds) = (paths.len() as f64, Bounds::at_most(self.max));
        for (row, path) in paths {
            let input = kernel.store(path.into_iter().map(|point| [point.extend(0.0)]));
            kernel.add(row, Fold::Squares, [0.0; 3]).rigid = input;
        }
        // Each frame's addition rounds, and the sum over the nodes drops what is under a square micrometre.
        let share = f64::from(f32::EPSILON) * (kernel.window.len() + 8) as f64;
        Some(Box::new(move |words, _| {
            let rms = (total(words)? / bones).sqrt();
            Some(WorldVerdict::passing_if(admits_near(bounds, rms, share * rms + 1e-6)?, [Some(rms), None]))
        }))
    }
}
