//! Motion and tables as other programs write them, and files that `check` and `--strict` must not pass.

use super::clips::posed;
use crate::support::{Sandbox, repo, shared};
use glam::DVec3;
use springlab::clip::{self, Clip};
use springlab::mannequin;
use springlab::rig::HumanBone::{self, *};
use springlab::trajectory::{Axes, Trajectory};
use std::path::Path;

fn case(name: &str) -> Clip {
    clip::load(&shared(&format!("cases/files/{name}"))).unwrap()
}

/// How far from upright the mannequin is between two of its bones, in degrees.
fn lean(clip: &Clip, time: f64, [from, to]: [HumanBone; 2]) -> f64 {
    let at = posed(clip, time);
    (at(to) - at(from)).angle_between(DVec3::Y).to_degrees()
}

#[test]
#[ignore = "needs corpus"]
fn a_compressed_clip_and_one_with_a_helper_node_play_as_the_specification_says() {
    let [packed, plain, helper] = ["meshopt.vrma", "linear.vrma", "helper_node.vrma"].map(case);
    assert_eq!(packed, plain);
    assert!((lean(&packed, 1.0, [Chest, Head]) - 60.0).abs() < 1e-3);
    assert!(lean(&helper, 0.0, [Chest, Head]) < 1e-3);
    assert!(helper.warnings[0].text.contains("three-vrm differs by 90.0 degrees"), "{:?}", helper.warnings);
}

#[test]
#[ignore = "needs corpus"]
fn a_rigify_capture_and_one_with_bones_along_x_keep_their_lean() {
    let [rigify, along_x] = ["rigify.bvh", "lean.bvh"].map(case);
    for (time, expected) in [(0.0, 0.0), (1.0 / 30.0, 22.8), (2.0 / 30.0, 45.5)] {
        assert!((lean(&rigify, time, [Chest, Head]) - expected).abs() < 0.1, "{time}");
    }
    assert!(rigify.warnings[0].text.contains("neck to head by up to 12 degrees"), "{:?}", rigify.warnings);
    assert!((lean(&along_x, 0.0, [Spine, Neck]) - 35.0).abs() < 1e-3);
    assert!((lean(&along_x, 0.0, [LeftToes, LeftFoot]) - 70.0).abs() < 1e-3);
}

#[test]
fn blenders_exports_of_a_built_in_clip_play_as_the_clip_does() {
    let run = mannequin::clip("builtin:run", Path::new("")).unwrap();
    for name in ["run.glb", "run.fbx"] {
        let read = clip::load(&repo(&format!("tests/lab/avatars/exported/{name}"))).unwrap();
        assert!(read.warnings.is_empty() && (read.duration - run.duration).abs() < 1e-6, "{name}: {:?}", read.warnings);
        for time in (0..=15).map(|frame| f64::from(frame) / 20.0) {
            let (own, theirs) = (posed(&run, time), posed(&read, time));
            assert!(HumanBone::ALL.iter().all(|&bone| own(bone).distance(theirs(bone)) < 1e-3), "{name} at {time} s");
        }
    }
}

#[test]
fn motion_that_cannot_be_played_is_refused_with_the_cause() {
    let (sandbox, fbx) = (Sandbox::new(), std::fs::read(repo("tests/lab/avatars/exported/run.fbx")).unwrap());
    sandbox.write("dance.vmd", "Vocaloid Motion Data 0002");
    sandbox.write("cut.fbx", &fbx[..fbx.len() / 2]);
    sandbox.write("run #1.FBX", &fbx);
    let cases = [
        ("dance.vmd", "convert it to .vrma"),
        ("cut.fbx", "cannot be read as FBX"),
        ("run #1.FBX#walk", "unknown animation `walk`"),
    ];
    for (file, words) in cases {
        sandbox.run(["simulate", "builtin:mannequin", "--drive", file]).exits(2).says(words);
        sandbox.run(["inspect", file]).exits(2).says(words);
    }
    sandbox.run(["inspect", "run #1.FBX"]).exits(0).says("0.750 s");
}

#[test]
fn parquet_is_read_as_pandas_and_polars_write_it() {
    let read = |name: &str| Trajectory::read(&repo(&format!("tests/lab/avatars/exported/{name}")), Axes::Gltf).unwrap();
    let plain = read("strand.csv");
    for name in ["pandas.parquet", "polars.parquet"] {
        let table = read(name);
        assert_eq!((&table.bones, &table.frames, &table.world), (&plain.bones, &plain.frames, &plain.world), "{name}");
        assert!(table.times.iter().zip(&plain.times).all(|(one, other)| (one - other).abs() < 1e-6), "{name}");
    }
}

#[test]
#[ignore = "needs corpus"]
fn check_does_not_pass_over_missing_springs_or_what_strict_forbids() {
    let (sandbox, files) = (Sandbox::new(), shared("cases/files"));
    let file = |name: &str| files.join(name).display().to_string();
    let springless = file("no_springs_with_morph.gltf");
    sandbox.run(["check", &springless, "--backend", "scalar"]).exits(2).says("no spring chains").says("torn edges");
    sandbox.run(["check", &springless, "--backend", "scalar", "--max-tears", "0"]).exits(0).says("no spring chains");
    for (name, words) in
        [("center_is_own_tip.glb", "springs[0].center"), ("skipped_duplicate.glb", "in the spring `p` too")]
    {
        sandbox.run(["inspect", &file(name)]).exits(0).says(words);
        sandbox.run(["inspect", &file(name), "--strict"]).exits(2).says(words);
    }
}
