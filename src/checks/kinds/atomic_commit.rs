use crate::checks::prelude::*;
use crate::checks::weights::{WeightRows, every};
use crate::sim::devices::Log;

options! {
    /// While VMC values wait for their `Apply`, no weight changes.
    released AtomicCommit {
        /// A regex, matched anywhere in an expression's name.
        expressions: String = String::new(),
        /// For each avatar's prefix, the frames on which values waited; filled in from the run.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        held: Vec<(String, Vec<u32>)> = Vec::new(),
    }
}

impl Invariant for AtomicCommit {
    fn inform(&mut self, evidence: &Evidence) -> Result<()> {
        if self.held.is_empty() {
            let held =
                |(plan, log): (&Plan, &Log)| Some((plan.qualified(log.actor, ""), log.vmc.as_ref()?.held.clone()));
            self.held = evidence.devices().filter_map(held).collect();
        }
        Ok(())
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let face = WeightRows::of(scope, &self.expressions)?;
        let change = |index: usize, row: usize| {
            let (_, held) = self.held.iter().find(|(owner, _)| face.rows.bones[row].label.starts_with(owner))?;
            held.binary_search(&scope.run.frames[index]).ok()?;
            Some((face.weights[row][index] - index.checked_sub(1).map_or(0.0, |last| face.weights[row][last])).abs())
        };
        every(&face.scope(scope), "change while values wait for `Apply`", Bounds::at_most(0.0), change)
    }
}
