//! Two trajectories against each other, as a scenario of a report.

use super::distance::{Distances, Peak};
use super::{Overlap, coverage};
use crate::base::text::listed;
use crate::base::verdict::{Status, Verdict, WORST_FRAME, amount};
use crate::results::outcome::{Check, Ghost, Listing, Moment, Outcome, RowLead, RunRecord};
use crate::trajectories::Trajectory;
use serde_json::json;
use std::sync::Arc;

/// How many bones the table of the worst ones lists.
const LISTED_BONES: usize = 10;

/// One of the two trajectories.
#[derive(Clone, Debug)]
pub struct Compared {
    /// What messages call it.
    pub name: String,
    /// Its motion.
    pub trajectory: Trajectory,
}

/// Judges whether `b` stays within `tolerance` metres of `a`, on the same bones and frames.
pub fn compare(a: Compared, mut b: Compared, tolerance: f64) -> Outcome {
    let mut outcome = Outcome::new(format!("{} against {}", a.name, b.name), &a.name);
    let overlap = Overlap::new(&a.trajectory, &b.trajectory);
    let (names, [one, other]) = ([a.name.as_str(), b.name.as_str()], overlap.sides);
    let mut verdicts = Vec::new();
    match overlap.distances([&one.world, &other.world]) {
        Some(distances) => {
            verdicts.push(judged("positions", &overlap, &distances, tolerance));
            outcome.tables.push(worst_bones(&overlap, &distances));
        }
        None => verdicts.push(Verdict::new("positions", Status::NotExercised, "no bone and frame is in both")),
    }
    // A file without `r` has no true `p` either. A parent that is a row was judged as that row.
    if let Some(side) = (0..2).find(|&side| overlap.sides[side].rigid.is_empty()) {
        let reason = format!("{} has no rigid-follow or parent positions", names[side]);
        verdicts.push(Verdict::new("rigid_follow", Status::NotRun, reason));
    } else {
        let rigid = overlap.distances([&one.rigid, &other.rigid]);
        verdicts.extend(rigid.map(|distances| judged("rigid_follow", &overlap, &distances, tolerance)));
        let parents = overlap.distances([&one.parent, &other.parent]).filter(|_| !verdicts[0].status.fails());
        verdicts.extend(parents.map(|distances| judged("parents", &overlap, &distances, tolerance)));
    }
    verdicts.extend(coverage::rows(&overlap, names).into_iter().chain(coverage::frames(&overlap, names)));
    outcome.checks = verdicts.into_iter().map(|verdict| Check::new(verdict, None, Some(0))).collect();

    // The player finds a ghost's bones by label.
    for [row, counterpart] in overlap.rows {
        b.trajectory.bones[counterpart].label.clone_from(&a.trajectory.bones[row].label);
    }
    let ghost = Ghost { label: b.name, trajectory: Arc::new(b.trajectory) };
    let run = RunRecord::of_trajectory("file", Arc::new(a.trajectory));
    outcome.add_run(RunRecord { label: Some(a.name), ghost: Some(ghost), ..run });
    outcome
}

/// Its frame is the first one past the tolerance, and its bone the worst of the whole run.
fn judged(kind: &str, overlap: &Overlap, distances: &Distances, tolerance: f64) -> Verdict {
    let worst = distances.by_bone[0];
    let parting = distances.by_frame.iter().position(|&metres| metres > tolerance);
    let (at_worst, limit) = (distances.worst(), amount(tolerance, "m"));
    let (status, detail) = match parting.map(|frame| overlap.frame(frame)) {
        Some(frame) => {
            (Status::Fail, format!("first past the tolerance of {limit} on frame {frame}; at worst {at_worst}"))
        }
        None => (Status::Pass, format!("within the tolerance of {limit}; at worst {at_worst}")),
    };
    let past = distances.by_bone.iter().filter(|peak| peak.metres > tolerance).map(|peak| overlap.label(peak.row));
    let extent = format!("{} of {} bones: {}", past.clone().count(), overlap.rows.len(), listed(past));
    let verdict = Verdict {
        measured: Some(worst.metres),
        limit: Some(tolerance),
        unit: "m".into(),
        bone: Some(overlap.label(worst.row).into()),
        frame: Some(overlap.frame(parting.unwrap_or(worst.frame))),
        extent: parting.map(|_| extent),
        plot: Some(distances.plot(
            &format!("distance between the {}", kind.replace('_', "-")),
            parting,
            Some(tolerance),
        )),
        ..Verdict::new(kind, status, detail)
    };
    verdict.with_figure(WORST_FRAME, overlap.frame(worst.frame).into())
}

fn worst_bones(overlap: &Overlap, distances: &Distances) -> Listing {
    let worst = distances.by_bone.iter().take(LISTED_BONES);
    let row =
        |peak: &Peak| vec![json!(overlap.label(peak.row)), json!(peak.metres * 1e3), json!(overlap.frame(peak.frame))];
    let columns = ["bone", "largest distance (mm)", "frame"].map(String::from).into();
    let lead = |peak: &Peak| {
        let (frame, bone) = (Some(overlap.frame(peak.frame)), Some(overlap.label(peak.row).into()));
        RowLead { moment: Moment { run: Some(0), frame, bone, ..Moment::default() }, world: None }
    };
    let leads = worst.clone().map(lead).collect();
    Listing { leads, ..Listing::new("Worst bones", columns, worst.map(row).collect()) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trajectories::example::example;

    fn compared(a: Trajectory, b: Trajectory) -> Outcome {
        compare(Compared { name: "A".into(), trajectory: a }, Compared { name: "B".into(), trajectory: b }, 0.001)
    }

    fn verdict<'a>(outcome: &'a Outcome, name: &str) -> &'a Verdict {
        &outcome.checks.iter().find(|check| check.verdict.name == name).unwrap().verdict
    }

    #[test]
    fn the_first_frame_past_the_tolerance_and_the_worst_bone_are_named() {
        let mut moved = example(10);
        for (frame, row, metres) in [(2, 1, 0.0005), (4, 2, 0.002), (7, 4, 0.25)] {
            moved.world[frame * 6 + row].z += metres;
        }
        let outcome = compared(example(10), moved);
        let found = verdict(&outcome, "positions");
        assert_eq!((found.frame, found.bone.as_deref(), found.measured), (Some(4), Some("髪"), Some(0.25)));
        assert_eq!((found.extent.as_deref(), outcome.exit_code()), (Some("2 of 6 bones: 髪, ../x"), 1));
        assert_eq!(compared(example(10), example(10)).exit_code(), 0);
    }

    #[test]
    fn a_nan_agrees_with_nothing_not_even_a_nan() {
        let mut broken = example(3);
        broken.world[8].x = f32::NAN;
        let outcome = compared(broken.clone(), broken);
        assert!(verdict(&outcome, "positions").detail.ends_with("../x is not finite on frame 1"));
        assert_eq!(outcome.exit_code(), 1);
    }

    #[test]
    fn a_wrong_rigid_follow_or_parent_fails_by_itself() {
        let (mut rigid, mut parent) = (example(3), example(3));
        (rigid.rigid[7].z, parent.parent[6].z) = (1.0, 1.0);
        for (other, name) in [(rigid, "rigid_follow"), (parent, "parents")] {
            assert!(compared(example(3), other).failures().map(|check| &check.verdict.name).eq([name]));
        }
    }

    #[test]
    fn rows_and_frames_on_one_side_only_fail() {
        let outcome = compared(example(8).keep_rows(&[0, 1, 2, 3, 5]), example(6));
        assert_eq!(verdict(&outcome, "same_bones").detail, "only B has 髪");
        assert_eq!(verdict(&outcome, "same_frames").detail, "only A has frames 6, 7");
        assert_eq!(outcome.failures().count(), 2);
        let apart = compared(example(3).keep_rows(&[0]), example(3).keep_rows(&[1]));
        assert_eq!(verdict(&apart, "positions").status, Status::NotExercised);
    }

    #[test]
    fn another_frame_rate_fails() {
        let slow = Trajectory { times: vec![0.0, 1.0 / 30.0], ..example(2) };
        assert!(verdict(&compared(example(2), slow), "same_frames").detail.starts_with("frame 1 is at 0.01667 s in A"));
    }

    #[test]
    fn a_stride_and_absent_humanoid_rows_are_counted_aloud() {
        // Frame 17 of the example is its frame 0 again.
        let mut sparse = example(2).keep_rows(&[0, 1, 2, 3, 4]);
        (sparse.frames[1], sparse.times[1]) = (17, 17.0 / 60.0);
        [&mut sparse.world, &mut sparse.parent].into_iter().for_each(|points| points.copy_within(0..5, 5));
        let outcome = compared(example(20), sparse);
        assert_eq!(
            verdict(&outcome, "frames_between").detail,
            "B has one frame in 17, so 18 frames of A are not compared"
        );
        assert_eq!((verdict(&outcome, "humanoid_rows").status, outcome.exit_code()), (Status::NotRun, 0));
    }
}
