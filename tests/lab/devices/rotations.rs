//! What VMC rotations are taken to mean, on an avatar for which it matters, and what `inspect` says of a recording.

use crate::support::{Sandbox, shared};
use springlab::trajectory::{Axes, Trajectory};

/// The humanoid after a fifth of a second under `drive`, and what was printed.
fn posed(sandbox: &Sandbox, avatar: &str, drive: &[&str]) -> (Trajectory, String) {
    let dump = ["--humanoid", "--dump-bones", "bones.csv", "--dump-bones-filter", "human:", "--backend", "scalar"];
    let ended = sandbox.run([&["simulate", avatar, "--frames", "12", "--drive"], drive, &dump].concat()).exits(0);
    (Trajectory::read(&sandbox.path("bones.csv"), Axes::Gltf).unwrap(), ended.text)
}

#[test]
#[ignore = "needs corpus"]
fn new_recordings_have_original_bones_and_old_ones_keep_their_reading() {
    let avatar = shared("corpus/avatars/derived_v1_dressed.vrm");
    let (sandbox, avatar) = (Sandbox::new(), avatar.to_str().unwrap());
    let record = |more: &[&str]| sandbox.run([&["vmc", "play", "builtin:run", "--out"], more].concat()).exits(0);
    record(&["raw.vmcrec", "--avatar", avatar]).says("raw rotations are sent");
    record(&["normalised.vmcrec", "--avatar", avatar, "--rotations", "normalised"]);
    let file = std::fs::read(sandbox.path("normalised.vmcrec")).unwrap();
    sandbox.write("old.vmcrec", [b"SPRINGLABVMC\x01\0\0\0", &file[20..]].concat());
    let (clip, _) = posed(&sandbox, avatar, &["builtin:run"]);
    let cases: [(&[&str], bool, Option<&str>); 5] = [
        (&["raw.vmcrec"], true, Some("assumed to be raw")),
        (&["raw.vmcrec", "--rotations", "raw"], true, None),
        (&["raw.vmcrec", "--rotations", "normalised"], false, None),
        (&["normalised.vmcrec"], true, None),
        (&["old.vmcrec"], true, Some("assumed to be normalised")),
    ];
    for (drive, is_right, words) in cases {
        let (run, text) = posed(&sandbox, avatar, drive);
        let off = run.world.iter().zip(&clip.world).map(|(one, other)| one.distance(*other)).fold(0.0, f32::max);
        assert!(if is_right { off < 1e-4 } else { off > 0.05 }, "{drive:?}: {off}");
        assert!(words.map_or(!text.contains("assumed"), |words| text.contains(words)), "{drive:?}: {text}");
    }
    assert!(!posed(&sandbox, "builtin:mannequin", &["old.vmcrec"]).1.contains("assumed"));
    sandbox
        .run(["simulate", avatar, "--drive", "sway", "--rotations", "raw"])
        .exits(2)
        .says("it is for a VMC recording");
}

#[test]
#[ignore = "needs corpus"]
fn check_takes_a_recording_and_does_not_pass_one_that_moves_nothing() {
    let sandbox = Sandbox::new();
    let avatar = shared("corpus/rigs/sphere.vrm");
    sandbox.run(["vmc", "play", "builtin:run", "--out", "run.vmcrec"]).exits(0);
    sandbox.write("empty.vmcrec", [&b"SPRINGLABVMC\x01\0\0\0E"[..], &[0; 12]].concat());
    let check = |file| {
        sandbox.run(["check", avatar.to_str().unwrap(), "--backend", "scalar", "--rotations", "raw", "--drive", file])
    };
    check("run.vmcrec").exits(0);
    assert_eq!(sandbox.json("reports/latest/report.json")["scenarios"][1]["name"], "driven by run.vmcrec");
    check("empty.vmcrec").exits(1).says("never moves the avatar");
}

#[test]
fn inspect_lists_each_name_with_its_range_and_whether_the_avatar_uses_it() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "face.lua",
        r#"local lab = require("springlab")
        lab.scenario("face", function()
          local expressions = { happy = function(t) return 0.25 + t end, jawOpen = 0 }
          lab.simulate { avatar = "builtin:mannequin", seconds = 0.25, expressions = expressions,
            nodes = { head = { yaw = function(t) return 120 * t end } } }
        end)"#,
    );
    sandbox.run(["vmc", "play", "face.lua", "--out", "face.vmcrec"]).exits(0);
    let listed = sandbox.run(["inspect", "face.vmcrec", "--avatar", "builtin:mannequin"]).exits(0);
    let listed = listed.says("Joy: 0.25 to 0.50; used as happy").says("jawOpen: stays at 0.00; not used");
    listed.says("head: turns up to 30.0 degrees; used").says("neck: never turns");
}
