//! `springlab fix`, judged by reading its file back.

use super::{avatar, played};
use crate::support::{Sandbox, shared, validate};
use springlab::internals::cloth::{Outfit, Sway, usual_frames};
use springlab::internals::replay::Replay;
use std::path::Path;

/// The mean area that clips, and the sway.
fn measured(file: &Path, clip: &Path) -> (f64, Sway) {
    let rig = avatar(file);
    let (outfit, run) = (Outfit::of(&rig, None).unwrap().unwrap(), played(&rig, clip));
    let (replay, frames) = (Replay::new(&run.plan, &run.trajectory, 0).unwrap(), usual_frames(&run.trajectory));
    (outfit.measure(&replay, &frames).mean_cm2, outfit.sway(&replay, &frames))
}

fn binary_chunk(file: &Path) -> Vec<u8> {
    let glb = std::fs::read(file).unwrap();
    glb[20 + u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize..].to_vec()
}

/// Fixes a corpus avatar on `run.vrma`, which must leave no more than `left` of its clipping.
fn fixes(name: &str, left: f64) {
    let files = [name, "clips/run.vrma", "clips/jump_up.vrma"].map(|file| shared(&format!("corpus/{file}")));
    let [original, run, jump] = files;
    let (sandbox, words) = (Sandbox::new(), [&original, &run].map(|path| path.to_str().unwrap()));
    sandbox.run(["fix", words[0], "--clip", words[1], "--out", "fixed.vrm", "--backend", "simd"]).exits(0);
    let fixed = sandbox.path("fixed.vrm");

    let [(before, was), (after, is)] = [&original, &fixed].map(|file| measured(file, &run));
    assert!(after < left * before, "{before} before, {after} after");
    for ratio in [is.swing / was.swing, is.hair_swing / was.hair_swing] {
        assert!((0.8..=1.15).contains(&ratio), "{was:?} before, {is:?} after");
    }
    assert!(measured(&fixed, &jump).0 <= measured(&original, &jump).0 + 0.1);
    assert!(binary_chunk(&fixed) == binary_chunk(&original));
    validate(&fixed, "0 errors");
}

#[test]
#[ignore = "needs corpus, validator"]
fn a_skirt_of_0x_loses_most_of_its_clipping() {
    fixes("dressed/derived_v0_skirt.vrm", 0.15);
}

#[test]
#[ignore = "needs corpus, validator"]
fn a_dress_of_1_0_loses_most_of_its_clipping() {
    fixes("dressed/derived_v1_dress.vrm", 0.3);
}

/// Two of its chains are mapped as the eyes, so they are fitted with the hair and do not count in the hair's swing.
#[test]
#[ignore = "needs corpus, validator"]
fn hair_that_starts_inside_a_collider_clips_less() {
    fixes("avatars/churro.vrm", 0.95);
}

#[test]
fn the_same_inputs_give_the_same_bytes_on_any_backend_and_the_report_has_both_sides() {
    let sandbox = Sandbox::new();
    let mut gltf = springlab::mannequin::document(springlab::mannequin::AVATAR, Path::new("")).unwrap();
    let springs = gltf.json["extensions"]["VRMC_springBone"]["springs"].as_array_mut().unwrap();
    springs.iter_mut().for_each(|spring| drop(spring.as_object_mut().unwrap().remove("colliderGroups")));
    sandbox.write("bare.vrm", gltf.to_glb().unwrap());
    let fix = |out: &str, more: [&str; 4]| {
        sandbox.run([&["fix", "bare.vrm", "--candidates", "200", "--out", out][..], &more].concat()).exits(0);
        std::fs::read(sandbox.path(out)).unwrap()
    };
    let first = fix("a.vrm", ["--backend", "scalar", "--threads", "1"]);
    assert!(first == fix("b.vrm", ["--backend", "simd", "--threads", "3"]));
    let scenario = &sandbox.json("reports/latest/report.json")["scenarios"][0];
    assert_eq!((&scenario["checks"][0]["kind"], &scenario["runs"][1]["before"]), (&"less_clipping".into(), &0.into()));
    let rows = scenario["tables"][0]["rows"].to_string();
    assert!(["builtin:walk (not fitted)", "three-vrm", "univrm"].iter().all(|it| rows.contains(it)), "{rows}");
}

#[test]
#[ignore = "needs corpus"]
fn an_avatar_that_does_not_clip_is_copied_and_one_that_cannot_be_measured_is_refused() {
    let (sound, bald) = (shared("corpus/avatars/godette.vrm"), shared("corpus/avatars/vipe_hero_307.vrm"));
    let sandbox = Sandbox::new();
    let fix = |avatar: &Path, out: &str| {
        sandbox.run(["fix", avatar.to_str().unwrap(), "--clip", "builtin:walk", "--out", out, "--backend", "simd"])
    };
    fix(&sound, "same.vrm").exits(0).says("nothing was changed");
    assert!(std::fs::read(sandbox.path("same.vrm")).unwrap() == std::fs::read(sound).unwrap());
    fix(&bald, "none.vrm").exits(2).says("move no drawn cloth");
    assert!(!sandbox.path("none.vrm").exists());
    fix(Path::new("same.vrm"), "same.vrm").exits(2).says("one of the command's inputs");
}
