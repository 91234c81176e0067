//! Which values each world has. They depend on the seed, the world's number and the parameter's name alone.

use super::{Study, Values};
use crate::base::error::{Error, Result};
use crate::base::num::random;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

/// The most worlds in a sweep.
pub const MAX_WORLDS: usize = 10_000_000;
/// The most cells in a sweep's results, which are its worlds times its parameters and checks.
const MAX_CELLS: usize = 100_000_000;
/// The most joint-steps in a sweep: some three hours on the largest GPU.
const MAX_WORK: f64 = 1e14;
/// The most motion variants, each of which is baked.
const MAX_VARIANTS: usize = 4096;
/// A random parameter that needs a bake for each value takes this many, evenly spread.
const LEVELS: usize = 16;

/// One world of one of a scenario's sweeps, each counted from 0. It is written `17`, or `2:17` in the second sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorldName {
    pub sweep: usize,
    pub world: usize,
}

impl fmt::Display for WorldName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.sweep {
            0 => write!(out, "{}", self.world + 1),
            sweep => write!(out, "{}:{}", sweep + 1, self.world + 1),
        }
    }
}

impl FromStr for WorldName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (sweep, world) = text.split_once(':').unwrap_or(("1", text));
        let index = |number: &str| number.trim().parse::<u32>().ok()?.checked_sub(1).map(|index| index as usize);
        let name = index(sweep).zip(index(world)).map(|(sweep, world)| Self { sweep, world });
        name.ok_or("expected a world's number from 1, such as 17; or 2:17 for one of the scenario's second sweep")
    }
}

/// The worlds of a sweep, numbered from 0.
#[derive(Clone, Debug, Serialize)]
pub struct Space {
    /// How many.
    pub worlds: usize,
    seed: u64,
    /// Each parameter's name and values, and whether each value needs a bake.
    axes: Vec<(String, Values, bool)>,
}

impl Space {
    /// `worlds` is needed if a parameter is random; grids are then walked round and round.
    pub fn new(study: &Study, worlds: Option<usize>, seed: u64) -> Result<Self> {
        let axes = study
            .axes
            .iter()
            .enumerate()
            .map(|(at, axis)| (axis.name.clone(), axis.values.clone(), !study.is_gain(at)));
        let axes: Vec<_> = axes.collect();
        let count = |values: &Values, random| if let Values::Grid(grid) = values { grid.len() } else { random };
        let cells = axes.iter().fold(1_usize, |cells, (_, values, _)| cells.saturating_mul(count(values, 1)));
        let is_random = axes.iter().any(|(_, values, _)| matches!(values, Values::Random { .. }));
        let refuse = |cause: String| Err(Error::input("worlds", cause));
        let worlds = match worlds {
            None if is_random => return refuse("say how many to draw, or give every range its `steps`".into()),
            Some(_) if !is_random => return refuse(format!("nothing is random, so the grid decides: it has {cells}")),
            Some(worlds) if worlds < cells => {
                return refuse(format!("{worlds} would not cover the grid's {cells} cells"));
            }
            worlds => worlds.unwrap_or(cells),
        };
        let most = MAX_WORLDS.min(MAX_CELLS / (axes.len() + study.criteria.len()));
        if worlds > most {
            return refuse(format!("the sweep has {worlds}; the limit is {most}"));
        }
        let work = worlds as f64 * study.plan.joint_steps();
        if work > MAX_WORK {
            return refuse(format!("the sweep has {work:.1e} joint-steps; the limit is {MAX_WORK:e}"));
        }
        let baked = || axes.iter().filter(|(.., baked)| *baked);
        let variants = baked().fold(1_usize, |variants, (_, values, _)| variants.saturating_mul(count(values, LEVELS)));
        if variants.min(worlds) > MAX_VARIANTS {
            let names = baked().map(|(name, ..)| name.as_str()).collect::<Vec<_>>().join(", ");
            return Err(Error::input(
                "vary",
                format!("{names} make {variants} variants to bake; the limit is {MAX_VARIANTS}"),
            ));
        }
        Ok(Self { worlds, seed, axes })
    }

    /// The value of each parameter in `world`. The last grid runs fastest.
    pub fn values(&self, world: usize) -> Vec<f64> {
        let mut cell = world;
        let value = |(name, values, baked): &(String, Values, bool)| match *values {
            Values::Grid(ref grid) => {
                let index = cell % grid.len();
                cell /= grid.len();
                grid[index]
            }
            Values::Random { from, to, log } => {
                let share = random::unit(self.seed, world as u64, name);
                let level = (share * LEVELS as f64).floor() / (LEVELS - 1) as f64;
                Values::between(from, to, log, if *baked { level } else { share })
            }
        };
        let mut values: Vec<f64> = self.axes.iter().rev().map(value).collect();
        values.reverse();
        values
    }

    /// Every world's values, parameter by parameter.
    pub fn columns(&self) -> Vec<Vec<f64>> {
        let mut columns = vec![Vec::with_capacity(self.worlds); self.axes.len()];
        for world in 0..self.worlds {
            columns.iter_mut().zip(self.values(world)).for_each(|(column, value)| column.push(value));
        }
        columns
    }

    /// The worlds, gathered by the bake that they share.
    pub fn variants(&self) -> Vec<Vec<u32>> {
        let mut variants: BTreeMap<Vec<u64>, Vec<u32>> = BTreeMap::new();
        if self.axes.iter().all(|(.., baked)| !baked) {
            return vec![(0..self.worlds as u32).collect()];
        }
        for world in 0..self.worlds {
            let baked = self.values(world).into_iter().zip(&self.axes).filter(|(_, (.., baked))| *baked);
            variants.entry(baked.map(|(value, _)| value.to_bits()).collect()).or_default().push(world as u32);
        }
        variants.into_values().collect()
    }
}
