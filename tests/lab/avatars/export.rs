use super::{corpus_rig, run};
use crate::support::Sandbox;
use springlab::clip;
use springlab::mannequin;
use springlab::plan::{Actor, ClipPlay, Clock, Plan};
use springlab::rig::{Rig, Version};
use springlab::vrm::{self, LoadOptions};
use std::path::Path;

#[test]
fn the_mannequin_and_its_clips_load_back_exactly() {
    let sandbox = Sandbox::new();
    sandbox.run(["export", mannequin::AVATAR, "--out", "mannequin.vrm"]).exits(0);
    let mut loaded =
        vrm::load(&sandbox.path("mannequin.vrm"), &LoadOptions { strict: true, ..Default::default() }).unwrap();
    assert_eq!(loaded.nodes.pop().unwrap().name, "springlab_figure");
    assert_eq!(loaded, mannequin::rig());
    for name in mannequin::CLIPS {
        sandbox.run(["export", name, "--out", "clip.vrma"]).exits(0);
        assert_eq!(clip::load(&sandbox.path("clip.vrma")).unwrap(), mannequin::clip(name, Path::new("")).unwrap());
    }
}

#[test]
#[ignore = "needs corpus"]
fn planes_inside_colliders_centers_and_constraints_survive_export() {
    let rig = corpus_rig("avatars/derived_v1_scaled.vrm");
    let copy = vrm::convert(&rig, Version::Vrm1, &LoadOptions { strict: true, ..Default::default() }).unwrap();
    assert_eq!((&copy.chains, &copy.colliders, &copy.constraints), (&rig.chains, &rig.colliders, &rig.constraints));
    assert_eq!(copy.nodes[..rig.nodes.len()], rig.nodes);
}

#[test]
fn what_cannot_be_written_is_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    let export = |source, out, more: &[&str]| sandbox.run([&["export", source, "--out", out], more].concat());
    export(mannequin::AVATAR, "old.vrm", &["--format", "0.x"]).exits(2).says("neck: VRM 0.x cannot hold this");
    export("builtin:run", "run.vrm", &[]).exits(2).says("this is not an avatar");
    export(mannequin::AVATAR, "mannequin.fbx", &[]).exits(2).says(".vrm or .glb");
    assert!(!sandbox.path("old.vrm").exists());
    export(mannequin::AVATAR, "own.vrm", &[]).exits(0);
    export("own.vrm", "./own.vrm", &[]).exits(2).says("one of the command's inputs");
}

#[test]
#[ignore = "needs corpus"]
fn a_real_avatar_moves_the_same_in_either_version() {
    let running = |rig: &Rig| {
        let clip = ClipPlay::new(mannequin::clip("builtin:run", Path::new("")).unwrap());
        run(Plan::new(Actor { clip: Some(clip), ..Actor::new(rig.clone()) }, Clock::Steady { fps: 60.0, steps: 30 }))
    };
    for name in ["godette", "vipe_hero_307", "derived_v0_branching"] {
        let rig = corpus_rig(&format!("avatars/{name}.vrm"));
        let copy = |version| running(&vrm::convert(&rig, version, &LoadOptions::default()).unwrap());
        let (original, new) = (running(&rig), copy(Version::Vrm1).trajectory);
        assert_eq!(copy(Version::Vrm0).digest, original.digest, "{name}");
        let labels =
            |run: &springlab::trajectory::Trajectory| Vec::from_iter(run.bones.iter().map(|bone| bone.label.clone()));
        assert_eq!(labels(&new), labels(&original.trajectory));
        assert!(new.world.iter().zip(&original.trajectory.world).all(|(a, b)| a.distance(*b) < 1e-4), "{name}");
    }
}
