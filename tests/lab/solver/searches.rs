//! The optimiser, sweeps in another engine, and saving what a search found.

use super::passes;
use crate::support::{Sandbox, needs, shared};

#[test]
fn each_search_finds_what_the_manual_says() {
    passes("searches.lua");
}

fn scenario(body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let start = "local lab = require('springlab')
        local hair = lab.rig { chains = { { name = 'hair', links = 3, length = 0.1 } } }
        local function sway(t) return { position = { 0.1 * math.sin(5 * t), 0, 0 } } end";
    sandbox.write("s.lua", format!("{start}\nlab.scenario('s', function() {body} end)"));
    sandbox
}

#[test]
fn a_search_that_finds_nothing_or_changes_nothing_is_no_pass() {
    let keys = "avatar = hair, root = sway, seconds = 0.5, worlds = 8";
    let hopeless =
        format!("{keys}, vary = {{ drag = {{ from = 0.2, to = 0.6 }} }}, checks = {{ lag = {{ max_degrees = 0.1 }} }}");
    let cases = [
        (format!("local found, miss = lab.tune {{ {hopeless} }} assert(not found and miss.values.drag)"), "FAIL s"),
        (
            format!("assert(not lab.optimise {{ {hopeless}, rounds = 2, minimise = {{ y = 'lag' }} }}.passed)"),
            "FAIL s: lag",
        ),
        (
            format!(
                "lab.optimise {{ {keys}, rounds = 2, minimise = {{ y = 'lag' }}, vary = {{ radius = {{ 0.01, 0.02 }} }} }}"
            ),
            "was not exercised",
        ),
    ];
    for (body, words) in cases {
        scenario(&body).run(["run", "s.lua", "--backend", "simd"]).exits(1).says(words);
    }
}

#[test]
#[ignore = "needs three-vrm"]
fn a_sweep_in_another_engine_has_that_engines_figures() {
    needs("three-vrm", springlab::internals::installed().is_some());
    let body = "local function swept(engine, model)
          local options = { avatar = hair, root = sway, seconds = 1, engine = engine, model = model }
          options.vary, options.checks = { drag = { 0.2, 0.6 } }, { lag = { min_degrees = 1 } }
          return lab.sweep(options):row(1)
        end
        local theirs, modelled, specified = swept('three-vrm'), swept('springlab', 'three-vrm'), swept('springlab')
        assert(theirs.backend == 'engine' and math.abs(theirs.lag - modelled.lag) < 0.01)
        assert(math.abs(theirs.lag - specified.lag) > 0.05)";
    scenario(body).run(["run", "s.lua", "--backend", "simd"]).exits(0);
}

#[test]
#[ignore = "needs corpus"]
fn godettes_hair_at_30_fps_comes_within_a_search_by_hand_of_60() {
    let (sandbox, avatar) = (Sandbox::new(), format!("avatar={}", shared("corpus/avatars/godette.vrm").display()));
    let words = ["run", "builtin:bench/match_frame_rate.lua", "--set", &avatar, "--set", "clip=builtin:run"];
    sandbox.run(words.iter().chain(&["--backend", "simd"])).exits(0);
    let check = &sandbox.json("reports/latest/report.json")["scenarios"][0]["checks"][0];
    assert!(check["measured"].as_f64().unwrap() <= 0.0047, "{check}");
}

#[test]
#[ignore = "needs corpus"]
fn a_saved_avatar_moves_as_the_edited_one_did() {
    for name in ["avatars/churro.vrm", "dressed/derived_v1_dress.vrm"] {
        let file = shared(&format!("corpus/{name}"));
        let edited = format!("lab.avatar({file:?}):with_joints {{ drag = 0.25 }}:with_colliders {{ grow = 1.25 }}");
        let run = "lab.simulate { clip = 'builtin:run', seconds = 0.5, avatar =";
        let saving = scenario(&format!("local it = {edited} it:save('saved.vrm') lab.check.finite({run} it }})"));
        saving.run(["run", "s.lua", "--backend", "simd"]).exits(0);
        let saved = saving.json("reports/latest/report.json")["scenarios"][0]["files"][0].take();
        let saved = saving.path("reports/latest").join(saved.as_str().unwrap());
        let body = format!("lab.check.agrees({run} {saved:?} }}, {{ with = {run} {edited} }}, tolerance = 1e-5 }})");
        scenario(&body).run(["run", "s.lua", "--backend", "simd"]).exits(0);
    }
}

#[test]
fn tune_draws_on_a_log_scale_when_asked_and_warns_of_moving_what_it_measures() {
    let sandbox = Sandbox::new();
    let script = r#"local lab = require("springlab")
        local function tuned(vary, checks)
          return lab.tune {
            avatar = lab.rig { chains = { { name = "hair", at = { 0, 1.5, 0 }, links = 1, length = 0.2, gravity = 1,
              gravity_direction = { 1, 0, 0 } } } },
            colliders = { lab.sphere { name = "ball", center = { -0.06, 1.3, 0 }, radius = 0.05 } },
            seconds = 0.5, worlds = 32, vary = vary, checks = checks,
          }
        end
        lab.scenario("log", function()
          tuned({ gravity = { from = 1e-3, to = 1e3, log = true } }, { lag = { max_degrees = 1 } })
        end)
        lab.scenario("shift", function()
          tuned({ collider_x = { from = 0, to = 0.01 } }, { clearance = {} })
        end)"#;
    sandbox.write("tune.lua", script);
    let run = |name| sandbox.run(["run", "tune.lua", "--backend", "simd", "--filter", name]);
    run("log").exits(0);
    run("shift").says("it varies the colliders that `clearance` measures against");
}
