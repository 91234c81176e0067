//! Putting a file's rows in order, and proving that each bone has exactly one on each frame.

use crate::base::error::{Error, Result};
use crate::base::table::Table;
use std::collections::HashMap;

/// How far apart two rows of one frame may put its time: the rounding of six decimals.
const TIME_ROUNDING_S: f64 = 2e-6;

/// A table's rows as frames by bones.
pub(super) struct RowGrid {
    pub frames: Vec<u32>,
    pub times: Vec<f64>,
    /// For each sample, its row in the table.
    pub rows: Vec<u32>,
}

impl RowGrid {
    /// Orders rows by frame, then as `labels` are, which must have every bone of the table. `place` names a row.
    pub fn new(table: &Table, labels: &[String], place: impl Fn(usize) -> String) -> Result<Self> {
        let (frames, times, texts) = (table.counts("frame")?, table.numbers("time_s")?, table.texts("bone")?);
        if frames.is_empty() {
            return Err(Error::input("rows", "there are none"));
        }
        let index_of: HashMap<&String, usize> = labels.iter().zip(0..).collect();
        let index = |label| {
            let cause = "the bone is not one of those that the file's metadata lists";
            index_of.get(label).copied().ok_or_else(|| Error::input(format!("bone `{label}`"), cause))
        };
        let bone_of_code = texts.distinct().iter().map(index).collect::<Result<Vec<_>>>()?;
        let bone = |row: u32| bone_of_code[texts.codes()[row as usize] as usize];
        let fail = |row: u32, cause: String| Err(Error::input(place(row as usize), cause));

        let mut rows: Vec<u32> = (0..frames.len() as u32).collect();
        rows.sort_by_key(|&row| (frames[row as usize], bone(row)));
        let mut firsts = Vec::new();
        for group in rows.chunk_by(|&a, &b| frames[a as usize] == frames[b as usize]) {
            let (first, frame, time) = (group[0], frames[group[0] as usize], times[group[0] as usize]);
            if let Some(pair) = group.windows(2).find(|pair| bone(pair[0]) == bone(pair[1])) {
                let (label, earlier) = (&labels[bone(pair[0])], place(pair[0] as usize));
                return fail(pair[1], format!("`{label}` is repeated on frame {frame}; it is at {earlier} too"));
            }
            if group.len() < labels.len() {
                let absent = (0..group.len()).find(|&index| bone(group[index]) != index).unwrap_or(group.len());
                if let Some((row, count)) = stray(texts.codes()) {
                    return fail(
                        row as u32,
                        format!("`{}` is on only {count} of the frames", texts.get(row).escape_debug()),
                    );
                }
                let cause = format!("the row of `{}` on frame {frame} is missing", labels[absent]);
                return fail(group[absent.min(group.len() - 1)], cause);
            }
            let agrees = |row: u32| (times[row as usize] - time).abs() <= TIME_ROUNDING_S;
            if let Some(&row) = group.iter().find(|&&row| !agrees(row)) {
                return match times[row as usize] {
                    other if other.is_finite() => fail(
                        row,
                        format!("frame {frame} is at {other} s here, and at {time} s at {}", place(first as usize)),
                    ),
                    other => fail(row, format!("the time is {other}")),
                };
            }
            firsts.push(first as usize);
        }
        let grid = Self {
            frames: firsts.iter().map(|&row| frames[row]).collect(),
            times: firsts.iter().map(|&row| times[row]).collect(),
            rows,
        };
        in_order(&grid.frames, &grid.times).map_err(|(index, cause)| Error::input(place(firsts[index]), cause))?;
        Ok(grid)
    }

    /// A column's values in the order of samples.
    pub fn arranged<T: Copy>(&self, column: &[T]) -> Vec<T> {
        self.rows.iter().map(|&row| column[row as usize]).collect()
    }
}

/// The first row, and the count, of a label that is under half as common as another: a slip in its own row, most likely.
fn stray(codes: &[u32]) -> Option<(usize, usize)> {
    let mut counts = vec![0; *codes.iter().max()? as usize + 1];
    codes.iter().for_each(|&code| counts[code as usize] += 1);
    let most = *counts.iter().max()?;
    let row = codes.iter().position(|&code| 2 * counts[code as usize] < most)?;
    Some((row, counts[codes[row] as usize]))
}

/// Accepts rising frames at one stride whose times never fall, or gives the index of the first that is not so.
pub(super) fn in_order(frames: &[u32], times: &[f64]) -> Result<(), (usize, String)> {
    if let Some(before) = times.windows(2).position(|pair| pair[1] < pair[0]) {
        return Err((before + 1, format!("the time falls from {} s to {} s", times[before], times[before + 1])));
    }
    let stride = frames.windows(2).map(|pair| pair[1] - pair[0]).min().unwrap_or(1);
    let Some(before) = frames.windows(2).position(|pair| pair[1] - pair[0] != stride) else { return Ok(()) };
    let (last, next) = (frames[before], frames[before + 1]);
    let cause =
        format!("frame {} is missing: frame {next} follows {last}, and others are {stride} apart", last + stride);
    Err((before + 1, cause))
}
