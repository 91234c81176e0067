//! `springlab check`: what can be learnt about an avatar or a trajectory with no script.

pub mod avatar;
pub mod trajectory;

use crate::base::error::Result;
use crate::base::verdict::{Status, Verdict};
use crate::checks::{Evidence, Spec, judge};

/// The verdict of a check that nobody asked for in particular, so that having nothing to judge is nobody's mistake.
fn unasked(spec: &Spec, evidence: &Evidence) -> Result<Verdict> {
    let verdict = judge(spec, evidence)?;
    let is_idle = verdict.status == Status::NotExercised;
    Ok(if is_idle { Verdict::new(&verdict.kind, Status::NotRun, verdict.detail) } else { verdict })
}
