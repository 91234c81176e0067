//! Finding a bone's twin in another run.

use super::scope::{Halt, Judged, Scope};
use crate::trajectory::Trajectory;
use std::collections::HashMap;

/// For each row of a run, the row of the same name in another.
pub(super) struct Twins(Vec<Option<usize>>);

impl Twins {
    pub fn of(&self, bone: usize) -> Option<usize> {
        self.0[bone]
    }

    /// The other run's rows that are some selected bone's twin.
    pub fn rows(&self) -> Vec<usize> {
        self.0.iter().flatten().copied().collect()
    }
}

/// Pairs the selected bones with those of `other` by label. To find no pair at all is a mistake.
pub(super) fn twins(scope: &Scope, other: &Trajectory) -> Judged<Twins> {
    let rows: HashMap<&str, usize> =
        other.bones.iter().enumerate().map(|(row, bone)| (bone.label.as_str(), row)).collect();
    let mut twins = vec![None; scope.run.bones.len()];
    for &bone in &scope.bones {
        twins[bone] = rows.get(scope.label(bone)).copied();
    }
    if twins.iter().all(Option::is_none) {
        return Err(Halt::mistake("bones", "the other run has none of the selected bones"));
    }
    Ok(Twins(twins))
}
