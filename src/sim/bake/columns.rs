//! Inputs gathered row by row. One that never changes is stored once.

use crate::base::num::{Real, are_finite};
use crate::sim::solver::program::{InputAt, Quad};
use glam::DVec4;

/// One input's rows: a single one, until a row differs.
#[derive(Clone, Default)]
pub struct InputRows {
    quads: Vec<Quad>,
    width: usize,
    rows: usize,
    expected_rows: usize,
}

impl InputRows {
    /// One that makes room for this many rows at once, when it finds that they differ.
    pub fn expecting(expected_rows: usize) -> Self {
        Self { expected_rows, ..Self::default() }
    }

    /// Rounds a row to `f32` and adds it. False if it is not finite then.
    #[must_use]
    pub fn push<const WIDTH: usize>(&mut self, row: [DVec4; WIDTH]) -> bool {
        let (exact, mut row) = (row, [[0.0; 4]; WIDTH]);
        for (quad, exact) in row.iter_mut().zip(exact) {
            *quad = [exact.x as f32, exact.y as f32, exact.z as f32, exact.w as f32];
        }
        row.as_flattened_mut().iter_mut().for_each(|word| *word = word.snapped());
        (self.width, self.rows) = (WIDTH, self.rows + 1);
        if self.quads == row {
            return true;
        }
        if self.quads.len() == WIDTH {
            self.quads.reserve_exact(WIDTH * self.expected_rows.saturating_sub(1));
            (2..self.rows).for_each(|_| self.quads.extend_from_within(..WIDTH));
        }
        self.quads.extend_from_slice(&row);
        are_finite(row.as_flattened())
    }

    /// How many quads it holds.
    pub(super) fn size(&self) -> usize {
        self.quads.len()
    }

    /// Whether any row satisfies `test`.
    pub(super) fn any(&self, test: impl Fn(&[Quad]) -> bool) -> bool {
        self.quads.chunks(self.width.max(1)).any(test)
    }

    /// Moves the rows to the end of `table`. A column with no rows gets `width` quads of zeros.
    pub fn store(self, width: usize, table: &mut Vec<Quad>) -> InputAt {
        let source =
            InputAt { offset: table.len() as u32, stride: if self.quads.len() > width { width as u32 } else { 0 } };
        table.extend(self.quads);
        table.resize(table.len().max(source.offset as usize + width), [0.0; 4]);
        source
    }
}
