use super::corpus_rig;
use crate::support::Sandbox;
use springlab::drive::clip;
use springlab::mannequin;
use springlab::rig::Version;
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
fn planes_inside_colliders_centers_and_constraints_survive_export() {
    let Some(rig) = corpus_rig("avatars/derived_v1_scaled.vrm") else { return };
    let twin = vrm::convert(&rig, Version::Vrm1, &LoadOptions { strict: true, ..Default::default() }).unwrap();
    assert_eq!((&twin.chains, &twin.colliders, &twin.constraints), (&rig.chains, &rig.colliders, &rig.constraints));
    assert_eq!(twin.nodes[..rig.nodes.len()], rig.nodes);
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
    export("own.vrm", "./own.vrm", &[]).exits(2).says("this is the source");
}
