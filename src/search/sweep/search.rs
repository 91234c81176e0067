//! Searches made of sweeps: where a check starts to fail, and the nearest settings that pass.

use super::{Judge, Motion, Row, Solver, Study, Target, Values};
use crate::base::error::{Error, Result};
use crate::base::num::random;
use crate::base::verdict::Verdict;
use rayon::prelude::*;

/// The values tried in each round of a boundary search, after the first.
const REFINEMENT: usize = 15;
/// The rounds of tuning, each in a smaller neighbourhood than the last.
pub const TUNING_ROUNDS: u64 = 6;

/// The rows of worlds with any values; those that share a bake are run together.
pub fn rows(study: &Study, motion: &Motion, solver: Solver, worlds: &[Vec<f64>]) -> Result<Vec<Row>> {
    let baked: Vec<usize> = (0..study.axes.len()).filter(|&axis| !study.is_gain(axis)).collect();
    let variants: Vec<_> = worlds.chunk_by(|a, b| baked.iter().all(|&axis| a[axis] == b[axis])).collect();
    let mut rows = Vec::new();
    for few in variants.chunks(rayon::current_num_threads()) {
        let plans: Vec<_> = few.iter().map(|sharing| study.at_speed(motion, &sharing[0])).collect::<Result<_>>()?;
        let judged = plans
            .into_par_iter()
            .zip(few)
            .map(|(plan, sharing)| Judge::baking(study, plan, &sharing[0])?.rows(solver, sharing));
        rows.extend(judged.collect::<Result<Vec<_>>>()?.into_iter().flatten());
    }
    Ok(rows)
}

/// Where checks start to fail as one parameter rises.
pub struct Boundary {
    /// The least value found to fail; `None` if none in the range does.
    pub failing: Option<f64>,
    /// The greatest value below that found not to; `None` if the range fails from its start.
    pub passing: Option<f64>,
    /// Every value tried, ascending, with its row.
    pub tried: Vec<(f64, Row)>,
    pub(super) samples: Vec<Verdict>,
}

/// Scans the values of the study's one parameter, then closes in on the first that fails until it is known to within
/// `tolerance`. A scan, not a bisection: whether a collider tunnels depends on where frames happen to fall.
pub fn boundary(study: &Study, motion: &Motion, solver: Solver, tolerance: f64) -> Result<Boundary> {
    let [super::Axis { values: Values::Grid(scan), .. }] = study.axes.as_slice() else {
        return Err(Error::input("vary", "a boundary is sought along exactly one parameter"));
    };
    let samples = study.samples(solver, motion, &scan[..1])?;
    let (mut tried, mut next) = (Vec::<(f64, Row)>::new(), scan.clone());
    loop {
        let worlds: Vec<Vec<f64>> = next.iter().map(|&value| vec![value]).collect();
        tried.extend(next.into_iter().zip(rows(study, motion, solver, &worlds)?));
        tried.sort_by(|a, b| a.0.total_cmp(&b.0));
        let first = tried.iter().take_while(|(_, row)| !row.fails()).count();
        let (passing, failing) =
            (first.checked_sub(1).map(|below| tried[below].0), tried.get(first).map(|(value, _)| *value));
        // A kernel cannot tell closer values apart.
        let Some((low, high)) =
            passing.zip(failing).filter(|(low, high)| high - low > tolerance.max(1e-6 * high.abs()).max(1e-12))
        else {
            return Ok(Boundary { failing, passing, tried, samples });
        };
        next = (1..=REFINEMENT)
            .map(|step| Values::between(low, high, false, step as f64 / (REFINEMENT + 1) as f64))
            .collect();
    }
}

/// What tuning found.
pub enum Tuned {
    Values(Vec<f64>),
    /// No world passes, which is certain if some checks had nothing to judge.
    Nothing {
        idle: Vec<Verdict>,
        /// The values that broke their limits least.
        nearest: Vec<f64>,
    },
}

/// The values nearest to the authored ones at which every check passes, as far as `draws` worlds a round can find.
/// Distance is measured in shares of each parameter's range.
pub fn tune(study: &Study, motion: &Motion, solver: Solver, draws: usize, seed: u64) -> Result<Tuned> {
    if let Some(axis) = study.axes.iter().find(|axis| {
        !matches!(
            axis.target,
            Target::Joints(..) | Target::ColliderRadius(_) | Target::ColliderShift(..) | Target::Limit(..)
        )
    }) {
        return Err(Error::input(format!("vary.{}", axis.name), "only an avatar's own settings can be tuned"));
    }
    let ranges: Vec<(f64, f64)> = study.axes.iter().map(|axis| axis.values.range()).collect();
    let authored: Vec<f64> = study.axes.iter().map(|axis| axis.authored(&study.plan)).collect();
    let distance = |values: &[f64]| {
        let shares = values
            .iter()
            .zip(&authored)
            .zip(&ranges)
            .map(|((value, authored), (low, high))| (value - authored) / (high - low).max(1e-12));
        shares.map(|share| share * share).sum::<f64>().sqrt()
    };
    let (samples, mut idle) = (study.samples(solver, motion, &authored)?, None);
    let (mut best, mut miss): (Option<Vec<f64>>, _) = (None, (f64::INFINITY, authored.clone()));
    for round in 0..TUNING_ROUNDS {
        let draw = |world: usize, axis: usize| {
            let (unit, (low, high)) = (
                |purpose: u64| {
                    random::unit(seed.wrapping_add(2 * round + purpose), world as u64, &study.axes[axis].name)
                },
                ranges[axis],
            );
            let value = match &best {
                // Leaving a setting alone is always worth a try.
                _ if unit(1) < 0.25 => authored[axis],
                None if matches!(study.axes[axis].values, Values::Random { log: true, .. }) => {
                    study.axes[axis].at(unit(0))
                }
                None => low + (high - low) * unit(0),
                Some(best) => {
                    best[axis] + (high - low) * distance(best) * (2.0 * unit(0) - 1.0) / f64::from(1 << (round - 1))
                }
            };
            study.axes[axis].nearest(value)
        };
        let mut worlds: Vec<Vec<f64>> =
            (0..draws).map(|world| (0..ranges.len()).map(|axis| draw(world, axis)).collect()).collect();
        worlds.retain(|values| best.as_ref().is_none_or(|best| distance(values) < distance(best)));
        worlds.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        worlds.dedup();
        let rows = rows(study, motion, solver, &worlds)?;
        idle.get_or_insert_with(|| study.idle_checks(rows.iter(), &samples));
        for (row, values) in rows.iter().zip(&worlds) {
            let violation = row.violation(&samples, 0);
            if (violation, distance(values)) < (miss.0, distance(&miss.1)) {
                miss = (violation, values.clone());
            }
        }
        let passing = rows.into_iter().zip(worlds).filter(|(row, _)| row.passes());
        best = passing.map(|(_, values)| values).min_by(|a, b| distance(a).total_cmp(&distance(b))).or(best);
    }
    Ok(best.map_or_else(|| Tuned::Nothing { idle: idle.unwrap_or_default(), nearest: miss.1 }, Tuned::Values))
}
