//! Reports as their readers meet them: in a browser, in a glTF validator and on disk.

mod animation;
mod folder;
mod page;

use crate::support::Sandbox;

/// Two scenarios: `sound` passes, and `broken` fails at `hair_4` while a sphere pushes the strand.
const SCRIPT: &str = r#"
local lab = require("springlab")
local function sway()
  return lab.simulate {
    avatar = lab.rig { chains = { { name = "hair", at = { 0, 1.5, 0 }, links = 4, length = 0.1, radius = 0.01 } } },
    root = function(t) return { position = { 0.3 * math.sin(4 * t), 0, 0 } } end,
    colliders = { lab.sphere { center = { 0.25, 1.15, 0 }, radius = 0.08 } },
    seconds = 1,
  }
end
lab.scenario("sound", function() lab.check.stable(sway()) end)
lab.scenario("broken", function() lab.check.lag(sway(), { bones = "hair_4", max_degrees = 0.5 }) end)
"#;

/// A sandbox with the report of `script` under `out`, for which `run` exited with `code`.
fn reported(script: &str, code: i32) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.lua", script);
    sandbox.run(["run", "s.lua", "--out", "out", "--backend", "scalar"]).exits(code);
    sandbox
}
