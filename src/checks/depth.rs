//! How deep joints or links are inside colliders.

use super::folding::{ContactWatch, Touched, admits_near};
use super::prelude::*;
use super::touch::{NEAR, TOUCH, Touch, blaming, never_near};
use crate::sim::solver::folds::{FoldWords, RangeFold};

/// Restoring a link's length pulls a joint back in by about a millimetre, so a limit of zero would be wrong.
pub(super) const LEAST_CLEARANCE: f64 = -0.002;

pub(super) fn clear(touch: &Touch, of_link: bool, min: f64, max_frames: Option<u32>) -> Judged {
    let (scope, figure) = (&touch.scope, if of_link { "link clearance" } else { "clearance" });
    let gap = |index, bone| scope.run.is_stepped(index).then(|| touch.least_gap(index, bone, of_link))?;
    let gauge = scope.gauge(figure, Unit::Length, gap);
    let mut verdict = gauge.every(Bounds::at_least(min))?;
    let (least, inside) = (verdict.measured.unwrap_or(f64::NAN), gauge.frames_outside(Bounds::at_least(-TOUCH)));
    let nearest = touch.nearest(&verdict, |collider, index, bone| touch.gap(collider, index, bone, of_link));
    let collider = nearest.map(|collider| touch.colliders.paths[collider].name.as_str()).unwrap_or_default();
    verdict.detail += &format!(" (against {collider}; inside on {inside} frames)");
    if let Some(most) = max_frames.filter(|&most| inside > most as usize && !verdict.status.fails()) {
        let finding = format!("something is inside a collider on {inside} frames");
        let Verdict { bone, frame, plot, .. } = verdict;
        verdict = Verdict { bone, frame, plot, ..Bounds::at_most(most.into()).verdict(inside as f64, "", &finding) };
    }
    let verdict = verdict.with_figure("peak_depth", (-least).max(0.0)).with_figure("frames_inside", inside as f64);
    let could_be_too_many = max_frames.is_some_and(|most| (most as usize) < scope.window.len());
    let shallow = touch.too_shallow_for(-min).filter(|_| !could_be_too_many);
    Ok(blaming(verdict, nearest)
        .exercised_if(least < min.max(0.0) + NEAR || touch.any_push(), || never_near(least))
        .exercised_if(shallow.is_none(), || shallow.unwrap_or_default()))
}

/// Reads a fold from which `seen` takes the least clearance and the most pushes.
pub(super) fn clear_reader(
    contact: ContactWatch,
    min: f64,
    margin: f64,
    seen: fn(FoldWords) -> Option<[f64; 2]>,
) -> FoldReader {
    Box::new(move |words, gains| {
        let [least, pushes] = seen(words)?;
        let verdict = WorldVerdict::passing_if(admits_near(Bounds::at_least(min), least, margin)?, [Some(least), None]);
        contact.if_exercised(verdict, Touched { max_depth: -min, least_gap: least - min.max(0.0), pushes }, gains)
    })
}

/// The in-kernel form of [`clear`], by a sensor of gaps.
pub(super) fn sense_clear(
    kernel: &mut FoldBuilder,
    colliders: &Option<String>,
    sensing: Sensing,
    min: f64,
) -> Option<FoldReader> {
    let run = kernel.rigid;
    let contact = kernel.sense_gaps(colliders, sensing, |frame| run.is_stepped(frame))?;
    Some(clear_reader(contact, min, 4.0 * kernel.margin, |words| {
        let RangeFold { least_negated, pushes, .. } = words.into();
        Some([-least_negated?, pushes?])
    }))
}
