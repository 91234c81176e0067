use super::*;
use crate::base::testing::{mutations, seeded};
use crate::trajectories::Axes;
use crate::trajectories::example::example;
use glam::Vec3;
use proptest::prelude::*;
use std::sync::LazyLock;

/// Two nodes 10 cm apart under a still root. The lower one is turned by `angle` radians on each frame.
fn pendulum(frames: u32, angle: impl Fn(f32) -> f32) -> Trajectory {
    let mut file = example(frames).keep_rows(&[0, 1]);
    let (top, rest) = (Vec3::Y, Vec3::Y * 0.9);
    let tip = |frame| top + glam::Quat::from_rotation_z(angle(frame as f32)) * (rest - top);
    file.world = (0..frames).flat_map(|frame| [top, tip(frame)]).collect();
    let (parent, rigid) = ([Vec3::ZERO, top].repeat(frames as usize), [top, rest].repeat(frames as usize));
    let Trajectory { bones, frames, times, world, .. } = file;
    Trajectory { bones, frames, times, world, parent, rigid, ..Trajectory::default() }
}

fn status(trajectory: Trajectory, kind: &str) -> Status {
    let outcome = judge("f.csv", trajectory, None, &Limits::default()).unwrap();
    outcome.checks.iter().find(|check| check.verdict.kind == kind).unwrap().verdict.status
}

#[test]
fn flutter_is_judged_only_after_the_animation_has_held_still() {
    assert_eq!(status(pendulum(181, |frame| 0.3 * (frame / 2.0).sin()), "no_flutter"), Status::Fail);
    assert_eq!(status(pendulum(181, |frame| 0.3 * (-frame / 10.0).exp()), "no_flutter"), Status::Pass);
    assert_eq!(status(pendulum(120, |frame| 0.3 * (frame / 2.0).sin()), "no_flutter"), Status::NotRun);
}

#[test]
fn a_stretched_link_fails_and_absent_data_is_not_run() {
    let mut stretched = pendulum(5, |_| 0.0);
    stretched.world[7].y -= 0.01;
    assert_eq!(status(stretched.clone(), "link_length"), Status::Fail);
    assert_eq!(status(stretched.clone(), "clearance"), Status::NotRun);
    assert_eq!(status(Trajectory { rigid: Vec::new(), ..stretched }, "link_length"), Status::NotRun);
}

#[test]
fn with_no_rigid_positions_a_first_bone_may_keep_any_steady_distance_from_its_parent() {
    let mut file = Trajectory { rigid: Vec::new(), ..pendulum(5, |frame| frame / 10.0) };
    assert_eq!(status(file.clone(), "near_parent"), Status::Pass);
    file.parent[4].y -= 0.01;
    assert_eq!(status(file, "near_parent"), Status::Fail);
}

#[test]
fn a_recording_with_no_lag_at_all_is_pointed_out() {
    let swinging = pendulum(5, |frame| frame / 10.0);
    assert!(no_lag(&swinging).is_none());
    assert!(no_lag(&Trajectory { rigid: swinging.world.clone(), ..swinging }).is_some());
}

/// The example as CSV and as Parquet, and some positions.
static FILES: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let [csv, parquet] = ["t.csv", "t.parquet"].map(|name| {
        example(4).write(&folder.path().join(name)).unwrap();
        std::fs::read(folder.path().join(name)).unwrap()
    });
    let frame = |index| {
        let springs = [serde_json::json!({ "name": "hair", "joint_positions": [[0, 1, 0], [0, 0.9, index]] })];
        serde_json::json!({ "frame_index": index, "timestamp_seconds": index, "springs": springs })
    };
    [csv, parquet, serde_json::to_vec(&[0, 1, 2].map(frame)).unwrap()]
});

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_mutated_file_is_refused_by_name_or_judged(kind in 0..3_usize, mutation in mutations()) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, mutation.applied(FILES[kind].clone())).unwrap();
        match Trajectory::read(file.path(), Axes::Gltf) {
            Ok(trajectory) => {
                prop_assert_eq!(trajectory.world.len(), trajectory.frames.len() * trajectory.bones.len());
                let outcome = judge("f", trajectory, None, &Limits::default()).unwrap();
                prop_assert_eq!(&outcome.checks[0].verdict.kind, "stable");
            }
            Err(error) => prop_assert!(error.to_string().starts_with(file.path().to_str().unwrap())),
        }
    }
}
