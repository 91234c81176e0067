//! Finding the best point of the unit cube from batches of trials, by covariance matrix adaptation (CMA-ES).
//!
//! It is written here because a seed must give the same search on every machine. The crates for it draw their numbers and
//! factor their matrices with the system's own mathematics, which rounds differently from one system to the next.

use crate::base::num::random;
use std::cmp::Ordering;

/// The search never spreads wider than this, in sides of the cube.
const WIDEST_STEP: f64 = 0.5;
/// Added to the covariance's diagonal, so that it can always be factored.
const LEAST_VARIANCE: f64 = 1e-12;

/// How good a point is. Whatever breaks its constraints less is better, and of equals whatever costs less.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Merit {
    /// 0 if every constraint holds.
    pub violation: f64,
    /// What is minimised.
    pub cost: f64,
}

impl Merit {
    /// A number that is not finite counts as the worst.
    pub fn new(violation: f64, cost: f64) -> Self {
        let finite = |value: f64| if value.is_finite() { value + 0.0 } else { f64::INFINITY };
        Self { violation: finite(violation), cost: finite(cost) }
    }

    /// The better is the less.
    pub fn order(&self, other: &Self) -> Ordering {
        self.violation.total_cmp(&other.violation).then(self.cost.total_cmp(&other.cost))
    }
}

/// A search in progress.
#[derive(Clone, Debug)]
pub struct Minimiser {
    seed: u64,
    batch: usize,
    mean: Vec<f64>,
    step: f64,
    /// The lower triangles of the covariance, and of its Cholesky factor.
    covariance: Vec<Vec<f64>>,
    factor: Vec<Vec<f64>>,
    /// Running means of the moves: with the covariance taken out, and as they were.
    step_path: Vec<f64>,
    shape_path: Vec<f64>,
    /// The best point so far, after each round.
    pub history: Vec<(Merit, Vec<f64>)>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Minimiser {
    /// Starts at `start`, looking about `step` around it, with `batch` points in a round. A batch has at least two.
    pub fn new(start: Vec<f64>, step: f64, batch: usize, seed: u64) -> Self {
        let identity: Vec<Vec<f64>> =
            (0..start.len()).map(|row| (0..=row).map(|column| f64::from(row == column)).collect()).collect();
        let (step_path, shape_path) = (vec![0.0; start.len()], vec![0.0; start.len()]);
        let (covariance, factor, history) = (identity.clone(), identity, Vec::new());
        Self { seed, batch, mean: start, step, covariance, factor, step_path, shape_path, history }
    }

    /// The best point so far.
    pub fn best(&self) -> Option<&(Merit, Vec<f64>)> {
        self.history.last()
    }

    /// The next round's points. The very first is the start itself.
    pub fn ask(&self) -> Vec<Vec<f64>> {
        let (round, size) = (self.history.len(), self.mean.len());
        let normal = |number: usize| {
            let [radial, around] = ["radius", "angle"].map(|name| random::unit(self.seed, number as u64, name));
            (-2.0 * libm::log(1.0 - radial)).sqrt() * libm::cos(std::f64::consts::TAU * around)
        };
        let point = |index: usize| {
            let draws: Vec<f64> = (0..size).map(|axis| normal((round * self.batch + index) * size + axis)).collect();
            let step = if round + index == 0 { 0.0 } else { self.step };
            self.mean
                .iter()
                .zip(&self.factor)
                .map(|(mean, row)| (mean + step * dot(row, &draws)).clamp(0.0, 1.0))
                .collect()
        };
        (0..self.batch).map(point).collect()
    }

    /// Learns from the `merits` of the `points` that were asked for.
    pub fn tell(&mut self, points: &[Vec<f64>], merits: &[Merit]) {
        let mut ranked: Vec<(Merit, &Vec<f64>)> = merits.iter().copied().zip(points).collect();
        ranked.sort_by(|a, b| a.0.order(&b.0));
        let earlier = self.best().filter(|(merit, _)| merit.order(&ranked[0].0).is_le()).cloned();
        self.history.push(earlier.unwrap_or_else(|| (ranked[0].0, ranked[0].1.clone())));

        let parents = (ranked.len() / 2).max(1);
        let mut weights: Vec<f64> = (1..=parents).map(|rank| libm::log((parents as f64 + 0.5) / rank as f64)).collect();
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let move_to =
            |point: &Vec<f64>| point.iter().zip(&self.mean).map(|(at, mean)| (at - mean) / self.step).collect();
        let moves: Vec<Vec<f64>> = ranked[..parents].iter().map(|(_, point)| move_to(point)).collect();
        self.adapt(&weights, &moves);
    }

    /// The updates and rates are those of Hansen's tutorial, "The CMA Evolution Strategy".
    fn adapt(&mut self, weights: &[f64], moves: &[Vec<f64>]) {
        let (size, mass) = (self.mean.len() as f64, 1.0 / dot(weights, weights));
        let step_rate = (mass + 2.0) / (size + mass + 5.0);
        let damping = 1.0 + step_rate + 2.0 * (((mass - 1.0) / (size + 1.0)).sqrt() - 1.0).max(0.0);
        let shape_rate = (4.0 + mass / size) / (size + 4.0 + 2.0 * mass / size);
        let path_share = 2.0 / ((size + 1.3) * (size + 1.3) + mass);
        let batch_share =
            (2.0 * (mass - 1.75 + 1.0 / mass) / ((size + 2.0) * (size + 2.0) + mass)).min(0.9 - path_share);

        let weighted =
            |value: &dyn Fn(&[f64]) -> f64| weights.iter().zip(moves).map(|(weight, it)| weight * value(it)).sum();
        let mean_move: Vec<f64> = (0..self.mean.len()).map(|axis| weighted(&|it| it[axis])).collect();
        let mut whitened = Vec::new();
        for (row, along) in self.factor.iter().zip(&mean_move) {
            whitened.push((along - dot(row, &whitened)) / row[whitened.len()]);
        }
        let follow = |path: &mut Vec<f64>, rate: f64, latest: &[f64]| {
            let gain = (rate * (2.0 - rate) * mass).sqrt();
            path.iter_mut().zip(latest).for_each(|(path, latest)| *path = (1.0 - rate) * *path + gain * latest);
        };
        follow(&mut self.step_path, step_rate, &whitened);
        follow(&mut self.shape_path, shape_rate, &mean_move);
        self.mean.iter_mut().zip(&mean_move).for_each(|(mean, along)| *mean += self.step * along);

        for (i, row) in self.covariance.iter_mut().enumerate() {
            for (j, entry) in row.iter_mut().enumerate() {
                let spread: f64 = weighted(&|it| it[i] * it[j]);
                let learnt = path_share * self.shape_path[i] * self.shape_path[j] + batch_share * spread;
                *entry = (1.0 - path_share - batch_share) * *entry + learnt;
            }
        }
        let usual_length = size.sqrt() * (1.0 - 1.0 / (4.0 * size) + 1.0 / (21.0 * size * size));
        let excess = dot(&self.step_path, &self.step_path).sqrt() / usual_length - 1.0;
        self.step = (self.step * libm::exp((step_rate / damping * excess).min(1.0))).clamp(1e-9, WIDEST_STEP);
        self.factorise();
    }

    fn factorise(&mut self) {
        for i in 0..self.mean.len() {
            for j in 0..=i {
                let rest = self.covariance[i][j] - dot(&self.factor[i][..j], &self.factor[j][..j]);
                self.factor[i][j] = if i == j { rest.max(LEAST_VARIANCE).sqrt() } else { rest / self.factor[j][j] };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::testing::seeded;
    use proptest::prelude::*;

    fn best_of(start: Vec<f64>, seed: u64, merit: impl Fn(&[f64]) -> Merit) -> Minimiser {
        let mut search = Minimiser::new(start, 0.3, 16, seed);
        for _ in 0..150 {
            let points = search.ask();
            search.tell(&points, &Vec::from_iter(points.iter().map(|point| merit(point))));
        }
        search
    }

    proptest! {
        #![proptest_config(seeded(12))]

        #[test]
        fn it_finds_the_floor_of_a_slanting_valley_and_never_loses_its_best(
            seed: u64,
            floor in prop::collection::vec(0.05..0.95, 2..6),
        ) {
            let valley = |point: &[f64]| {
                let off: Vec<f64> = point.iter().zip(&floor).map(|(at, floor)| at - floor).collect();
                Merit::new(0.0, dot(&off, &off) + 300.0 * off.iter().sum::<f64>().powi(2))
            };
            let search = best_of(vec![0.5; floor.len()], seed, valley);
            prop_assert!(search.best().unwrap().0.cost < 1e-6, "{:?}", search.best());
            prop_assert!(search.history.is_sorted_by(|a, b| a.0.cost >= b.0.cost));
        }

        #[test]
        fn it_ends_on_the_edge_of_a_constraint_and_passes_over_nan(seed: u64) {
            let merit = |it: &[f64]| Merit::new((0.6 - it[0]).max(0.0), if it[1] > 0.9 { f64::NAN } else { it[0] + it[1] });
            let (merit, point) = best_of(vec![0.1, 0.95], seed, merit).history.pop().unwrap();
            prop_assert!(merit.violation == 0.0 && (point[0] - 0.6).abs() < 1e-3 && point[1] < 1e-3, "{point:?}");
        }
    }
}
