//! The first nodes of chains, which the animation moves.

use super::prelude::*;
use crate::trajectories::BoneKind;

/// A root that moves no more than this in a frame, in metres, is still.
pub(super) const STILL: f64 = 1e-5;

/// `scope` cut down to the first nodes of chains that no other chain carries.
pub(super) fn animated_roots<'a>(scope: &Scope<'a>) -> Judged<Scope<'a>> {
    scope.require_rigid()?;
    let is_root = |&row: &usize| {
        let bone = &scope.run.bones[row];
        let first = bone.kind == BoneKind::Spring && bone.previous.is_none() && bone.parent.is_none();
        // A chain may hang from a spring by way of nodes that are not recorded.
        first && scope.window.clone().all(|index| scope.lag(index, row).length() <= STILL)
    };
    let bones: Vec<usize> = scope.bones.iter().copied().filter(is_root).collect();
    if bones.is_empty() {
        return Err(Halt::not_exercised("no selected bone is the animated first node of a chain"));
    }
    Ok(Scope { bones, ..scope.clone() })
}
