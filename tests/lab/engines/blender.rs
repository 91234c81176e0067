//! The real Blender add-on. It is too large for CI, so these run only where `SPRINGLAB_BLENDER` names the
//! folder that `springlab engine setup blender` made.

use crate::support::Sandbox;

#[test]
#[ignore = "needs blender"]
fn its_adapter_passes_the_adapter_test() {
    let sandbox = Sandbox::new();
    sandbox.run(["engine", "test", "blender", "--backend", "scalar"]).exits(0);
    assert!(sandbox.read("reports/latest/report.json").contains("it moves like model vrm"));
}

#[test]
#[ignore = "needs blender"]
fn it_moves_as_the_specification_says_but_for_a_centers_rotation() {
    let body = r#"
        local plain = { name = "hair", at = { 0.1, 1.5, 0 }, links = 3, length = 0.1, radius = 0.01, limit = { cone = 25 } }
        local centered = { name = "tail", at = { 0, 1, -0.2 }, links = 3, length = 0.1, center = "root" }
        local function on(engine, departures)
          local colliders = { lab.capsule { from = { -1, 1.25, 0.04 }, to = { 1, 1.25, 0.04 }, radius = 0.04 } }
          local avatar = lab.rig { chains = { plain, centered } }
          return lab.simulate { avatar = avatar, root = sway, colliders = colliders, seconds = 1, engine = engine, departures = departures }
        end
        local theirs = on("blender")
        lab.check.agrees(theirs, { with = on("springlab"), chains = "hair", tolerance = 1e-4 })
        lab.check.agrees(theirs, { with = on("springlab"), chains = "tail", tolerance = 0.005, known_failure = "the center" })
        lab.check.agrees(theirs, { with = on("springlab", { center_rotation_ignored = true }), tolerance = 1e-4 })"#;
    let sandbox = Sandbox::new();
    sandbox.write("s.lua", super::script(body));
    sandbox.run(["run", "s.lua", "--backend", "scalar"]).exits(0);
    assert_eq!(super::statuses(&sandbox), ["agrees pass", "agrees known_failure", "agrees pass"]);
}
