//! What labels and positions alone tell about the bones of a file.

use super::columns;
use super::grid::RowGrid;
use crate::base::error::{Error, Result};
use crate::base::table::{Column, Table};
use crate::trajectories::{Bone, BoneKind, Label, Trajectory};
use glam::Vec3;
use std::collections::HashMap;

/// How many frames, spread over the file, decide which row is whose parent.
const PROBED_FRAMES: usize = 32;
/// How many of the rows in one place are tried as the parent.
const COINCIDING_ROWS: usize = 4;
/// Two lengths that differ by no more than this are the same, even in a file with three decimals.
const SAME_LENGTH_M: f32 = 4e-3;

/// The trajectory in a table of the 12 columns. `place` names a row.
pub(super) fn from_table(table: Table, place: impl Fn(usize) -> String) -> Result<Trajectory> {
    // Spaces around a name are its own, unless it is complete only without them.
    from_exact_labels(&table, &place).or_else(|error| {
        let texts = table.texts("bone")?;
        if texts.distinct().iter().all(|label| label == label.trim()) {
            return Err(error);
        }
        let trimmed = Column::Text(texts.iter().map(str::trim).collect());
        from_exact_labels(&table.with("bone", trimmed), &place)
    })
}

fn from_exact_labels(table: &Table, place: &dyn Fn(usize) -> String) -> Result<Trajectory> {
    let texts = table.texts("bone")?;
    if let Some(code) = texts.distinct().iter().position(String::is_empty) {
        let row = texts.codes().iter().position(|&other| other as usize == code).unwrap_or_default();
        return Err(Error::input(place(row), "the bone has no name"));
    }
    let grid = RowGrid::new(table, texts.distinct(), place)?;
    let mut trajectory = columns::read_positions(table, &grid)?;
    let bone = |label: &String| {
        let Label { kind, node, .. } = Label::parse(label);
        Bone { label: label.clone(), kind, node, ..Bone::default() }
    };
    trajectory.bones = texts.distinct().iter().map(bone).collect();
    let parents = without_cycles(parents(&trajectory));
    for (bone, parent) in trajectory.bones.iter_mut().zip(parents) {
        (bone.parent, bone.previous) = (parent, parent);
    }
    Ok(trajectory)
}

/// For each row, the spring row whose `w` is its `p` on most frames: a glitch on a few must not cut the link that shows it.
fn parents(trajectory: &Trajectory) -> Vec<Option<usize>> {
    let Trajectory { bones, frames, world, parent, rigid, .. } = trajectory;
    let probes: Vec<usize> = (0..frames.len()).step_by(frames.len().div_ceil(PROBED_FRAMES)).collect();
    let bits = |point: Vec3| (point + 0.0).to_array().map(f32::to_bits);
    let mut candidates = vec![Vec::new(); bones.len()];
    for &index in &probes {
        let mut rows_at: HashMap<_, Vec<usize>> = HashMap::new();
        for row in (0..bones.len()).filter(|&row| bones[row].kind == BoneKind::Spring) {
            rows_at.entry(bits(world[trajectory.sample(index, row)])).or_default().push(row);
        }
        for row in (0..bones.len()).filter(|&row| bones[row].kind != BoneKind::Human) {
            let Some(there) = rows_at.get(&bits(parent[trajectory.sample(index, row)])) else { continue };
            // Among rows that coincide, the nearest above are the likeliest. One below could be a child at no distance.
            let above = there.partition_point(|&other| other < row);
            let found = if above > 0 { &there[above.saturating_sub(COINCIDING_ROWS)..above] } else { &there[..1] };
            for &other in found.iter().filter(|&&other| other != row) {
                if !candidates[row].contains(&other) {
                    candidates[row].push(other);
                }
            }
        }
    }
    let choose = |(row, candidates): (usize, Vec<usize>)| {
        let finite = probes.iter().filter(|&&index| parent[trajectory.sample(index, row)].is_finite());
        let agree = |other: usize| {
            let same =
                |&&index: &&usize| parent[trajectory.sample(index, row)] == world[trajectory.sample(index, other)];
            finite.clone().filter(same).count()
        };
        let at = |points: &[Vec3], index: usize, row: usize| points.get(trajectory.sample(index, row)).copied();
        let fits = |other: usize| {
            let same_length = |&&index: &&usize| {
                let length = |points| Some(at(points, index, row)?.distance(at(points, index, other)?));
                length(world).zip(length(rigid)).is_none_or(|(now, rigid)| (now - rigid).abs() <= SAME_LENGTH_M)
            };
            finite.clone().filter(same_length).count()
        };
        // A row that no spring ever moves does not hang from one that has only swung to where its parent is.
        let is_anchored = finite.clone().all(|&index| at(world, index, row) == at(rigid, index, row));
        let half = finite.clone().count().max(1).div_ceil(2);
        let likely =
            candidates.into_iter().filter(|&other| agree(other) >= half && (!is_anchored || fits(other) >= half));
        likely.max_by_key(|&other| (agree(other), fits(other), other))
    };
    candidates.into_iter().enumerate().map(choose).collect()
}

/// Cuts each cycle at one link, so that every walk toward a root ends.
pub(super) fn without_cycles(mut parents: Vec<Option<usize>>) -> Vec<Option<usize>> {
    let mut reached_from = vec![None; parents.len()];
    for start in 0..parents.len() {
        let mut row = start;
        while reached_from[row].is_none() {
            reached_from[row] = Some(start);
            match parents[row] {
                Some(above) if reached_from[above] == Some(start) => parents[row] = None,
                Some(above) => row = above,
                None => {}
            }
        }
    }
    parents
}
