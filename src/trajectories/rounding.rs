//! How coarsely a file's writer rounded its numbers, as far as the numbers themselves show.

use super::Trajectory;
use std::collections::BTreeSet;

/// How many numbers, spread over the file, are looked at.
const PROBED_NUMBERS: usize = 20_000;
/// Fewer distinct positions than this may all be round by design, as a rig's often are.
const LEAST_POSITIONS: usize = 32;

impl Trajectory {
    /// The step that coordinates were rounded to, in metres, if that is 1 mm or less; otherwise 0.
    pub(crate) fn position_step(&self) -> f64 {
        let coordinates = probes(&self.world).flat_map(|point| point.to_array());
        let spelt: BTreeSet<String> =
            coordinates.filter(|it| it.is_normal()).map(|it| format!("{:e}", it.abs())).collect();
        if spelt.len() < LEAST_POSITIONS { 0.0 } else { step(spelt, 1e-3) }
    }

    /// The step that times were rounded to, in seconds, if that is 10 ms or less; otherwise 0.
    pub(crate) fn time_step(&self) -> f64 {
        step(probes(&self.times).filter(|time| time.is_normal()).map(|time| format!("{:e}", time.abs())), 1e-2)
    }
}

fn probes<T>(values: &[T]) -> impl Iterator<Item = &T> {
    // A prime stride does not keep to one bone.
    values.iter().step_by([1, 7, 53, 601].into_iter().find(|it| values.len() / it <= PROBED_NUMBERS).unwrap_or(4001))
}

/// The step of numbers spelt as `1.25e-2`, whether their writer kept so many decimals or so many significant digits.
fn step(spelt: impl IntoIterator<Item = String>, coarsest: f64) -> f64 {
    let (mut decimals, mut digits, mut largest) = (0, 0, i32::MIN);
    for (mantissa, exponent) in spelt.into_iter().filter_map(|text| {
        let (mantissa, exponent) = text.split_once('e')?;
        Some((mantissa.replace('.', "").len() as i32, exponent.parse::<i32>().ok()?))
    }) {
        (decimals, digits, largest) =
            (decimals.max(mantissa - 1 - exponent), digits.max(mantissa), largest.max(exponent));
    }
    let by_decimals = 1.0 / libm::exp10(decimals.into()).round();
    if by_decimals > coarsest {
        return 0.0;
    }
    by_decimals.max(libm::exp10((largest + 1 - digits).into())).min(coarsest)
}
