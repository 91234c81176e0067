//! Remedies, the share of root motion, and gauges.

use super::passes;
use crate::support::{Sandbox, shared};

#[test]
fn each_remedy_does_what_the_manual_says() {
    passes("remedies.lua");
}

const TOGETHER: &str = r#"
local lab = require("springlab")
lab.scenario("all remedies together", function()
  local options = { avatar = lab.param("avatar"), clip = "builtin:run", seconds = 2 }
  local plain = lab.simulate(options)
  options.remedies = { "fixed-step", "link-collision", "swept-collision", "teleport-reset" }
  local run = lab.simulate(options)
  local function most(of, y)
    return lab.measure(of, { y = y }).max
  end
  lab.check.finite(run)
  lab.check.unit_rotations(run)
  lab.check.peak(run, { y = "link_length", max = 1.001 * most(plain, "link_length") })
  -- What starts inside a collider is thrown out at once, so speeds are compared after a warm-up.
  options.warm_up = 60
  local warm = lab.simulate(options)
  options.remedies = nil
  lab.check.peak(warm, { y = "speed", max = 2 * most(lab.simulate(options), "speed") })
end)
"#;

#[test]
#[ignore = "needs corpus"]
fn all_remedies_together_stay_stable_on_every_corpus_avatar() {
    let sandbox = Sandbox::new();
    sandbox.write("together.lua", TOGETHER);
    let folders = ["corpus/avatars", "corpus/dressed"].into_iter().map(shared);
    let files = folders.flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path());
    for avatar in files.filter(|path| path.extension().is_some_and(|it| it == "vrm")) {
        let rig = springlab::vrm::load(&avatar, &Default::default()).unwrap();
        if !rig.chains.is_empty() {
            let avatar = format!("avatar={}", avatar.display());
            sandbox.run(["run", "together.lua", "--backend", "simd", "--set", &avatar]).exits(0);
        }
    }
}

#[test]
fn tune_warns_when_it_varies_the_colliders_that_it_measures_against() {
    let tuned = |checked: &str| {
        let sandbox = Sandbox::new();
        let script = format!(
            r#"local lab = require("springlab")
            lab.scenario("tuned", function()
              lab.tune {{
                avatar = lab.rig {{ chains = {{ {{ name = "hair", at = {{ 0, 1.5, 0 }}, links = 2, length = 0.2 }} }} }},
                colliders = {{
                  lab.sphere {{ name = "ball", center = {{ 0.03, 1.1, 0 }}, radius = 0.05 }},
                  lab.sphere {{ name = "body", center = {{ 0.03, 1.1, 0 }}, radius = 0.05, gauge = true }},
                }},
                seconds = 0.3,
                worlds = 4,
                vary = {{ collider_radius = {{ from = 0.02, to = 0.06, colliders = "ball" }} }},
                checks = {{ clearance = {{ colliders = "{checked}", seconds = {{ 0.1, 0.3 }} }} }},
              }}
            end)"#
        );
        sandbox.write("tune.lua", script);
        sandbox.run(["run", "tune.lua", "--backend", "simd"]).exits(0).text
    };
    assert!(tuned("ball").contains("it varies the colliders that `clearance` measures against"));
    assert!(!tuned("body").contains("it varies"));
}
