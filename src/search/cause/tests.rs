use super::*;
use crate::avatar::mannequin;
use crate::avatar::rig::Transform;
use crate::base::fault::Fault;
use crate::sim::plan::{Actor, Clock, Departure};

/// What is said of an engine that runs the swaying mannequin with `edit` made to it.
fn said_of(edit: impl Fn(&mut Plan)) -> Option<(String, Option<u32>)> {
    let mut rig = mannequin::rig();
    rig.chains.truncate(2);
    let root = (0..12).map(|frame| Transform::at(DVec3::new(0.002, 0.0, 0.001) * f64::from(frame * frame))).collect();
    let plan = Plan::new(Actor { root, ..Actor::new(rig) }, Clock::Steady { fps: 60.0, steps: 12 });
    let mut theirs = plan.clone();
    edit(&mut theirs);
    let seen = own_run(theirs).unwrap();
    let found = Sighting { plan: &plan, seen: &seen, rows: None, tolerance_m: 1e-4 }.explain()?;
    Some((found.cause.to_string(), found.until_frame))
}

#[test]
fn a_sound_engine_needs_no_cause() {
    assert_eq!(said_of(|_| {}), None);
}

#[test]
fn a_factor_is_fitted() {
    let said = said_of(|plan| slips::each_params(plan, |it| it.stiffness *= 2.5));
    assert_eq!(said, Some(("behaves as if stiffness is multiplied by 2.5".into(), None)));
}

#[test]
fn a_departure_and_a_fault_are_found_together() {
    let (said, until) = said_of(|plan| {
        plan.settings.departures.insert(Departure::StaleLength, true);
        plan.faults.extend([Fault::DragIgnored]);
    })
    .unwrap();
    assert!(said.contains("`stale_length`") && said.contains("`drag-ignored`") && until.is_none(), "{said}");
}
