//! The search for the value of one parameter at which a check starts to fail.

use super::{Motion, Row, Solver, Study, Values, rows};
use crate::base::error::{Error, Result};
use crate::base::verdict::Verdict;

/// The values tried in each round, after the first.
const REFINEMENT: usize = 15;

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
