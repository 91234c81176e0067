//! Small outcomes and reports for tests.

use crate::base::verdict::{Plot, Series, Status, Verdict};
use crate::results::outcome::{Check, Outcome, RunRecord};
use crate::results::report::Report;
use crate::sim::run::Adapter;
use crate::trajectories::{Bone, Trajectory};
use glam::Vec3;

/// Three nodes that hang from 1.5 m and lean further on each frame.
pub(super) fn strand(frames: u32) -> Trajectory {
    let bone = |row: usize| Bone { label: format!("hair_{row}"), parent: row.checked_sub(1), ..Bone::default() };
    let at = |frame: u32, row: u8| Vec3::Y * 1.5 + Vec3::new(0.001 * frame as f32, -0.1, 0.0) * f32::from(row);
    let samples = |place: &dyn Fn(u32, u8) -> Vec3| (0..frames * 3).map(|n| place(n / 3, (n % 3) as u8)).collect();
    Trajectory {
        bones: (0..3).map(bone).collect(),
        frames: (0..frames).collect(),
        times: (0..frames).map(|frame| f64::from(frame) / 60.0).collect(),
        world: samples(&at),
        parent: samples(&|frame, row| at(frame, row.saturating_sub(1))),
        rigid: samples(&|_, row| at(0, row)),
        ..Trajectory::default()
    }
}

/// A scenario with one run in lockstep and one check.
pub(super) fn outcome(name: &str, status: Status) -> Outcome {
    let mut outcome = Outcome::new(name, "scenarios/turn.lua");
    outcome.replay = ["springlab", "run", "scenarios/turn.lua", "--filter", name].map(String::from).into();
    let run = outcome.add_run(RunRecord {
        backends: ["scalar", "simd", "gpu"].map(String::from).into(),
        comparisons: vec![Verdict::new("lockstep", Status::Pass, "equal")],
        ..RunRecord::of_trajectory("vrm", strand(10).into())
    });
    let series = Series { label: name.into(), points: vec![(0.0, 0.0), (1.0, 0.0162)], dots: false };
    let verdict = Verdict {
        measured: Some(0.0162),
        limit: Some(0.001),
        unit: "m".into(),
        bone: Some("hair_2".into()),
        frame: Some(7),
        extent: Some("1 of 3 bones".into()),
        plot: Some(Plot { title: name.into(), series: vec![series], ..Plot::default() }),
        ..Verdict::new("settles", status, "hair_2 moves 16.2 mm RMS; the limit is 1.0 mm")
    };
    outcome.checks.push(Check::new(verdict, Some(9), Some(run)));
    outcome
}

pub(super) fn report(scenarios: Vec<Outcome>) -> Report {
    let adapter = Adapter {
        name: "a GPU".into(),
        driver: String::new(),
        tier: "exact".into(),
        tolerance_m: None,
        software: true,
    };
    Report::new("tests", Some(adapter), scenarios)
}
