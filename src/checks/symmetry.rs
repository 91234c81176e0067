//! What the symmetries share. Each compares a run with that of a second plan, which must move alike.

use super::comparison::peak_lag;
use super::kinds::agrees::Agrees;
use super::prelude::*;

/// What single-precision rounding may grow to in long, lightly damped hair, in metres.
pub(super) const ROUNDING: f64 = 0.001;

/// Compares the run with the second one, which was run as `how` says. Springs that hardly moved prove nothing.
pub(super) fn compare(scope: &Scope, agrees: Agrees, how: &str) -> Judged {
    let verdict = told(scope, &agrees, how)?;
    Ok(verdict.exercised_if(peak_lag(scope)? > agrees.tolerance.max(1e-5), || {
        "the springs moved less than the tolerance".into()
    }))
}

pub(super) fn told(scope: &Scope, agrees: &Agrees, how: &str) -> Judged {
    let mut verdict = agrees.judge(scope).map_err(|halt| halt.prefixed(&format!("{how}: ")))?;
    verdict.detail.insert_str(0, &format!("{how}: "));
    Ok(verdict)
}

/// `value`, which the option `key` gave, if it is above 0.
pub(super) fn above_zero(key: &str, value: f64) -> Judged<f64> {
    if value > 0.0 { Ok(value) } else { Err(Halt::mistake(key, "it must be above 0")) }
}
