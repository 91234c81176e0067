//! A sweep only accelerates a check: its rows and verdicts are those of the check alone.

use super::needs_gpu;
use crate::support::Sandbox;
use springlab::check::Spec;
use springlab::internals::plan::Model;

/// Gives every kind of check to one lively run, alone and in a sweep of that one world.
const SCRIPT: &str = r#"
local lab = require("springlab")
local function scene(extra)
  local keys = {
    avatar = "builtin:mannequin", seconds = 0.4, fps = 30, humanoid = true,
    root = function(t) return { position = { 0.3 * math.sin(9 * t), 0, 0 }, yaw = 200 * t } end,
    events = { { at = 0.1, reset = true } },
    ik = { left = { target = { 0.25, 1.2, 0.2 } } },
    speech = lab.audio { { vowel = "aa", seconds = 0.2 }, { silence = 0.3 } },
    vmc = lab.vmc.stream { { at = 0, lab.vmc.bone("Head", { rotation = { yaw = 20 } }) } },
  }
  for key, value in pairs(extra) do keys[key] = value end
  return keys
end
-- What a check has no default for, and a selection that lets the kernel fold it.
local needed = {
  lag = { min_degrees = 1 }, peak = { near = 0.1, tolerance = 0.09 }, stays = { max = 0.05 }, drift = { max = 0.002 },
  agrees = { tolerance = 0.1 }, returns_to_neutral = { after = 0.2, within = 0.1 }, says = { viseme = "aa" }, same_when_delayed = { delay = 0.1 },
}
local whole = { reach = 1, hold = 1, continuity = 1, skeleton_lengths = 1, inputs_accounted = 1 }

lab.scenario("every kind", function()
  local run, other = lab.simulate(scene {}), lab.simulate(scene { root = { yaw = 5 } })
  for _, kind in ipairs { KINDS } do
    local options = needed[kind] or {}
    options.bones = not whole[kind] and "^hair|^skirt" or nil
    options[({ drift = "from", agrees = "with", rms_distance = "with", expressions_agree = "with" })[kind] or "record"] = other
    options.record = true
    local alone = lab.check[kind](run, options)
    local row = lab.sweep(scene { vary = { amplitude = { 1 } }, checks = { [kind] = options } }):row(1)
    local figure = alone.figures.largest_coordinate or alone.figures.largest_rms or alone.measured
    assert(row[kind .. "_status"] == alone.status, kind .. " is " .. row[kind .. "_status"] .. ", not " .. alone.status)
    assert(row[kind] == figure or math.abs(row[kind] - figure) <= 1e-5 + 1e-4 * math.abs(figure), kind)
    assert(row.backend == lab.param("backend", ""), row.backend)
  end
end)
"#;

fn assert_swept_as_alone(backend: &str) {
    let sandbox = Sandbox::new();
    let kinds: Vec<String> = Spec::KINDS.iter().map(|kind| format!("{kind:?}")).collect();
    sandbox.write("s.lua", SCRIPT.replace("KINDS", &kinds.join(", ")));
    for model in Model::all() {
        let (model, expected) = (format!("model={model}"), format!("backend={backend}"));
        sandbox.run(["run", "s.lua", "--backend", backend, "--set", &model, "--set", &expected]).exits(1);
        let scenario = sandbox.json("reports/latest/report.json")["scenarios"][0].take();
        let checks = scenario["checks"].as_array().unwrap();
        assert_eq!(checks.len(), 2 * kinds.len(), "{model}: {}", scenario["error"]);
        for [alone, swept] in checks.as_chunks().0 {
            for field in ["kind", "status", "measured", "limit", "bone", "frame"] {
                assert_eq!(alone[field], swept[field], "{model}: {field} of {}", alone["kind"]);
            }
        }
        let judged = checks.iter().filter(|check| check["status"] == "pass" || check["status"] == "fail");
        assert!(judged.count() > checks.len() * 3 / 4, "{model}: too few checks had anything to judge");
    }
}

#[test]
fn a_one_world_sweep_is_the_check_alone_on_scalar() {
    assert_swept_as_alone("scalar");
}

#[test]
fn a_one_world_sweep_is_the_check_alone_on_simd() {
    assert_swept_as_alone("simd");
}

#[test]
#[ignore = "needs gpu"]
fn a_one_world_sweep_is_the_check_alone_on_the_gpu() {
    needs_gpu();
    assert_swept_as_alone("gpu");
}
