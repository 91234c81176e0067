use super::reported;
use crate::support::{Sandbox, validate};

/// The mannequin has spheres and capsules, so this has every kind of collider.
const SCRIPT: &str = r#"
local lab = require("springlab")
lab.scenario("shapes", function()
  local run = lab.simulate {
    avatar = "builtin:mannequin",
    clip = "builtin:walk",
    colliders = { lab.plane { point = { 0, 0.5, 0 }, normal = { 0, 1, 1 } } },
    seconds = 0.2,
  }
  lab.check.stable(run)
  run:animate("walk.glb", { frames = { 2, 10 }, bone = run:bones()[3] })
end)
"#;

#[test]
#[ignore = "needs validator"]
fn an_exported_run_is_valid_under_the_khronos_validator() {
    let sandbox = reported(SCRIPT, 0);
    let file = sandbox.json("out/report.json")["scenarios"][0]["files"][0].as_str().unwrap().to_owned();
    validate(&sandbox.path("out").join(file), "0 errors, 0 warnings, 1 animation");
}

#[test]
fn a_gif_plays_in_real_time_and_moves() {
    let sandbox = Sandbox::new();
    let simulate = ["simulate", "builtin:mannequin", "--backend", "scalar", "--drive", "sway", "--frames", "12"];
    sandbox.run(simulate.iter().chain(&["--animate", "sway.mp4"])).exits(2).says("`glb` or a `gif`");
    sandbox.run(simulate.iter().chain(&["--animate", "sway.GIF"])).exits(0);
    let decoder = gif::DecodeOptions::new().read_info(std::fs::File::open(sandbox.path("sway.GIF")).unwrap()).unwrap();
    let pictures: Vec<_> = decoder.into_iter().map(Result::unwrap).collect();
    // 0.2 s, and the picture of its last frame.
    assert_eq!(pictures.iter().map(|picture| picture.delay).sum::<u16>(), 20 + 4);
    let middle = |picture: &gif::Frame| picture.buffer[480 * 100..480 * 300].to_vec();
    assert!(middle(&pictures[0]) != middle(&pictures[5]));
}

#[test]
fn run_attaches_an_animation_of_each_scenario() {
    let sandbox = Sandbox::new();
    sandbox.write("s.lua", super::SCRIPT);
    sandbox.run(["run", "s.lua", "--out", "out", "--backend", "scalar", "--animate", "gif"]).exits(1).says(".gif");
    for scenario in sandbox.json("out/report.json")["scenarios"].as_array().unwrap() {
        let gif = std::fs::read(sandbox.path("out").join(scenario["files"][0].as_str().unwrap())).unwrap();
        assert!(gif.starts_with(b"GIF89a"));
    }
}
