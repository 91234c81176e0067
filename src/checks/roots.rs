//! The first nodes of chains, which the animation moves.

use super::prelude::*;
use crate::trajectories::{Bone, BoneKind};

/// A root that moves no more than this in a frame, in metres, is still.
pub(super) const STILL: f64 = 1e-5;

/// `scope` cut down to the first nodes of chains that no other chain carries.
pub(super) fn animated_roots<'a>(scope: &Scope<'a>) -> Judged<Scope<'a>> {
    scope.require_rigid()?;
    let is_root = |&row: &usize| {
        // A chain may hang from a spring by way of nodes that are not recorded.
        is_first(&scope.run.bones[row]) && scope.window.clone().all(|index| scope.lag(index, row).length() <= STILL)
    };
    let bones: Vec<usize> = scope.bones.iter().copied().filter(is_root).collect();
    if bones.is_empty() {
        return Err(Halt::not_exercised("no selected bone is the animated first node of a chain"));
    }
    Ok(Scope { bones, ..scope.clone() })
}

/// The kernel's rows of the same bones; `None` if it takes a run to tell which they are.
pub(super) fn animated_rows(kernel: &FoldBuilder) -> Option<Vec<usize>> {
    let mut rows = kernel.rows()?;
    rows.retain(|&row| is_first(&kernel.rigid.bones[row]));
    rows.iter().all(|&row| !kernel.has_simulated_parent(row)).then_some(rows)
}

fn is_first(bone: &Bone) -> bool {
    bone.kind == BoneKind::Spring && bone.previous.is_none() && bone.parent.is_none()
}
