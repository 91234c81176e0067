//! Symmetric positive definite systems, by faer's simplicial Cholesky: sequential, and the same on every processor.

use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::sparse::linalg::amd;
use faer::sparse::linalg::cholesky::simplicial::{self, SimplicialLltRef, SymbolicSimplicialCholesky};
use faer::sparse::{SparseColMat, Triplet};
use faer::{Conj, MatMut, Par};
use glam::DVec3;

/// The most multiplications in one factorisation. A head of 100,000 vertices takes a twentieth of it; only a tangle
/// that is no surface takes more.
const MAX_MULTIPLICATIONS: f64 = 2e10;

/// A row, a column and a value. It stands for its mirror image too, and entries in one place add up.
pub type Coefficient = (usize, usize, f64);

/// A factorised matrix.
pub struct Cholesky {
    /// Each unknown's place in the fill-reducing order.
    place: Vec<usize>,
    symbolic: SymbolicSimplicialCholesky<usize>,
    values: Vec<f64>,
}

impl Cholesky {
    /// Factorises a matrix of `size` rows; `None` unless it is finite, positive definite and sparse enough.
    pub fn new(size: usize, entries: &[Coefficient]) -> Option<Self> {
        let upper = |place: &[usize]| {
            let triplet =
                |&(a, b, value): &Coefficient| Triplet::new(place[a].min(place[b]), place[a].max(place[b]), value);
            let triplets: Vec<_> = entries.iter().map(triplet).collect();
            SparseColMat::<usize, f64>::try_new_from_triplets(size, size, &triplets).ok()
        };
        let mut memory = MemBuffer::new(StackReq::any_of(&[
            amd::order_scratch::<usize>(size, entries.len()),
            simplicial::prefactorize_symbolic_cholesky_scratch::<usize>(size, entries.len()),
            simplicial::factorize_simplicial_symbolic_cholesky_scratch::<usize>(size),
            simplicial::factorize_simplicial_numeric_llt_scratch::<usize, f64>(size),
        ]));
        let stack = MemStack::new(&mut memory);

        let (mut order, mut place) = (vec![0; size], (0..size).collect::<Vec<usize>>());
        let given = upper(&place)?;
        let work = amd::order(&mut order, &mut place, given.symbolic(), amd::Control::default(), stack).ok()?;
        let matrix = upper(&place).filter(|_| work.n_mult_subs_ldl <= MAX_MULTIPLICATIONS)?;

        let (mut tree, mut counts) = (vec![0; size], vec![0; size]);
        let tree = simplicial::prefactorize_symbolic_cholesky(&mut tree, &mut counts, matrix.symbolic(), stack);
        let symbolic = simplicial::factorize_simplicial_symbolic_cholesky(matrix.symbolic(), tree, &counts, stack);
        let symbolic = symbolic.ok()?;
        let mut values = vec![0.0; symbolic.len_val()];
        simplicial::factorize_simplicial_numeric_llt(
            &mut values,
            matrix.as_ref(),
            Default::default(),
            &symbolic,
            stack,
        )
        .ok()?;
        values.iter().all(|value: &f64| value.is_finite()).then_some(Self { place, symbolic, values })
    }

    /// Solves for the three axes at once.
    pub fn solve(&self, right: &[DVec3]) -> Vec<DVec3> {
        let size = self.place.len();
        let mut columns = vec![0.0; 3 * size];
        for (&place, value) in self.place.iter().zip(right) {
            (0..3).for_each(|axis| columns[axis * size + place] = value[axis]);
        }
        SimplicialLltRef::new(&self.symbolic, &self.values).solve_in_place_with_conj(
            Conj::No,
            MatMut::from_column_major_slice_mut(&mut columns, size, 3),
            Par::Seq,
            MemStack::new(&mut []),
        );
        self.place.iter().map(|place| DVec3::from_array([0, 1, 2].map(|axis| columns[axis * size + place]))).collect()
    }
}

/// Solves a small dense system, whose entry at a row and column is `entry(row, column)`.
pub fn solve_dense(entry: &dyn Fn(usize, usize) -> f64, right: &[DVec3]) -> Option<Vec<DVec3>> {
    let upper = (0..right.len()).flat_map(|column| (0..=column).map(move |row| (row, column, entry(row, column))));
    let solution = Cholesky::new(right.len(), &upper.collect::<Vec<_>>())?.solve(right);
    solution.iter().all(|value| value.is_finite()).then_some(solution)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_held_at_one_end_and_pulled_at_the_other_stretches_evenly() {
        let mut entries = vec![(0, 0, 1.0)];
        entries.extend((0..9).flat_map(|a| [(a, a, 1.0), (a + 1, a + 1, 1.0), (a + 1, a, -1.0)]));
        let (mut right, pull) = (vec![DVec3::ZERO; 10], DVec3::new(1.0, -2.0, 3.0));
        right[9] = pull;
        for (links, moved) in (1..).zip(Cholesky::new(10, &entries).unwrap().solve(&right)) {
            assert!(moved.abs_diff_eq(pull * f64::from(links), 1e-9), "{moved}");
        }
        assert!(Cholesky::new(1, &[(0, 0, -1.0)]).is_none());
    }
}
