use crate::checks::prelude::*;
use crate::checks::weights::{WeightRows, every};
use std::collections::BTreeMap;

options! {
    /// The weights are those of another run, at each time that both have a frame for. An absent expression is at 0.
    released ExpressionsAgree {
        /// A regex, matched anywhere in an expression's name.
        expressions: String = String::new(),
        /// The greatest difference.
        tolerance: f64 = 1e-6,
    }
}

impl Invariant for ExpressionsAgree {
    fn reference(&self) -> Reference {
        Reference::Given("with")
    }

    fn idle(&self, scope: &Scope) -> Option<String> {
        scope.idle_against_itself().or_else(|| Bounds::at_most(self.tolerance).idle_for("difference", [0.0, 1.0]))
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let (run, other) = (scope.run, scope.reference("with")?);
        let mut expressions: BTreeMap<_, _> =
            other.expressions.keys().map(|name| (name.clone(), vec![0.0; run.frames.len()])).collect();
        expressions.extend(run.expressions.clone());
        let (frames, times, stepping) = (run.frames.clone(), run.times.clone(), run.stepping.clone());
        let both = Trajectory { expressions, frames, times, stepping, ..Trajectory::default() };
        let face = WeightRows::of(&Scope { run: &both, ..scope.clone() }, &self.expressions)?;
        if other.times.last().is_none_or(|&end| end < run.times[scope.window.end - 1] - SAME_TIME) {
            return Err(Halt::no_rows(format!("the other run ends before {} do", scope.span())));
        }
        let same_time = |index: usize| {
            let near =
                |at: &usize| other.times.get(*at).is_some_and(|time| (time - run.times[index]).abs() <= SAME_TIME);
            [index, other.times.partition_point(|&time| time < run.times[index] - SAME_TIME)].into_iter().find(near)
        };
        let difference = |index: usize, row: usize| {
            let (theirs, at) = (other.expressions.get(&face.rows.bones[row].label), same_time(index)?);
            Some((face.weights[row][index] - theirs.map_or(0.0, |theirs| theirs[at])).abs())
        };
        let verdict = every(&face.scope(scope), "difference in weight", Bounds::at_most(self.tolerance), difference)?;
        let is_compared = scope.window == (0..1) || scope.window.clone().any(|it| it > 0 && same_time(it).is_some());
        Ok(verdict.exercised_if(is_compared, || "the two runs have no time in common but their start".into()))
    }
}
