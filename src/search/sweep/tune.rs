//! The search for the settings nearest to the authored ones at which every check passes.

use super::{Motion, Solver, Study, Target, Values, rows};
use crate::base::error::{Error, Result};
use crate::base::num::random;
use crate::base::verdict::Verdict;

/// The rounds of tuning, each in a smaller neighbourhood than the last.
pub const TUNING_ROUNDS: u64 = 6;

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
