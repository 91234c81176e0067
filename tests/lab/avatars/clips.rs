use crate::support::{Sandbox, shared};
use glam::{DAffine3, DVec3};
use springlab::clip::{self, Clip};
use springlab::mannequin;
use springlab::plan::{Actor, ClipPlay, Poser};
use springlab::rig::HumanBone::{self, *};
use springlab::vrm::Gltf;
use std::path::Path;

/// Where the mannequin's bones are at `time`.
pub fn posed(clip: &Clip, time: f64) -> impl Fn(HumanBone) -> DVec3 + use<> {
    let actor =
        Actor { clip: Some(ClipPlay { looped: false, ..ClipPlay::new(clip.clone()) }), ..Actor::new(mannequin::rig()) };
    let poser = Poser::new(&actor).unwrap();
    let world = poser.hierarchy.world(&DAffine3::IDENTITY, &poser.pose(0, time));
    move |bone| world[actor.rig.humanoid[&bone]].translation
}

#[test]
#[ignore = "needs corpus"]
fn a_cmu_capture_keeps_its_limb_directions_and_its_height() {
    let file = shared("mocap/cmu_05_20.bvh");
    let clip = clip::load(&file).unwrap();
    assert!((clip.duration - 1094.0 * 0.008_333_3).abs() < 1e-5, "the added T-pose is left out");
    assert_eq!(clip.rotations.len(), 22, "every bone but the fingers, eyes and jaw");
    // The file's own joints on its frame 601, from forward kinematics done apart from the loader.
    let limbs = [
        (LeftUpperArm, LeftLowerArm, [2.051, 2.446, 4.379]),
        (RightLowerArm, RightHand, [-1.622, -0.384, -1.837]),
        (RightUpperLeg, RightLowerLeg, [-0.238, -4.51, -4.784]),
        (LeftLowerLeg, LeftFoot, [0.592, -7.864, -0.976]),
    ];
    let at = posed(&clip, 600.0 * 0.008_333_3);
    for (from, to, direction) in limbs {
        let off = (at(to) - at(from)).angle_between(DVec3::from(direction)).to_degrees();
        assert!(off < 0.1, "{from:?} is {off} degrees off");
    }
    // The file has the hips at (2.550, 18.641, 22.991) on legs 16.75 units long; the mannequin's are 0.92 m.
    assert!(at(Hips).distance(DVec3::new(2.55, 18.641, 22.991) * 0.92 / 16.75) < 0.02, "{}", at(Hips));
}

#[test]
fn the_built_in_clips_loop_without_a_jump() {
    for name in mannequin::CLIPS {
        let clip = mannequin::clip(name, Path::new("")).unwrap();
        let [first, before_last, last] =
            [0.0, clip.duration - 1.0 / 60.0, clip.duration].map(|time| posed(&clip, time));
        for &bone in HumanBone::ALL {
            assert!(first(bone).distance(last(bone)) < 1e-9 && before_last(bone).distance(last(bone)) < 0.1, "{name}");
        }
    }
}

#[test]
fn a_gltf_with_a_side_file_is_the_same_clip() {
    let sandbox = Sandbox::new();
    let walk = mannequin::clip("builtin:walk", Path::new("")).unwrap();
    let glb = clip::export(&walk).to_glb().unwrap();
    let mut json = Gltf::from_bytes(glb.clone(), "walk").unwrap().json;
    let length = json["buffers"][0]["byteLength"].as_u64().unwrap() as usize;
    json["buffers"][0]["uri"] = "%E6%AD%A9%E3%81%8F%20keys.bin".into();
    let file = sandbox.write("歩く clip.GLTF", format!("\u{feff}{json:#}").replace('\n', "\r\n"));
    let missing = clip::load(&file).unwrap_err().to_string();
    assert!(missing.contains("buffers[0].uri") && missing.contains("歩く keys.bin"), "{missing}");
    sandbox.write("歩く keys.bin", &glb[glb.len() - length..]);
    assert_eq!(clip::load(&file).unwrap(), walk);
}
