//! Other engines, through their adapters.

mod blender;
mod conform;
mod contacts;
mod misbehaviour;
mod setup;
mod template;
mod three_vrm;

use crate::support::{Sandbox, needs};

/// A sandbox with the Python template in it as `adapter.py`.
fn with_template() -> Sandbox {
    needs("python", std::process::Command::new("python3").arg("--version").output().is_ok());
    let sandbox = Sandbox::new();
    sandbox.run(["engine", "new"]).exits(0);
    sandbox
}

/// A script of one scenario, in which `strand` is a rig and `sway` moves a root.
fn script(body: &str) -> String {
    format!(
        r#"local lab = require("springlab")
local strand = lab.rig {{ chains = {{ {{ name = "hair", at = {{ 0, 1.5, 0 }}, links = 4, length = 0.1, radius = 0.01 }} }} }}
local function sway(t) return {{ position = {{ 0.2 * math.sin(5 * t), 0, 0 }}, yaw = 40 * t }} end
lab.scenario("one", function()
{body}
end)"#
    )
}

/// The name and status of each check of the report's first scenario.
fn statuses(sandbox: &Sandbox) -> Vec<String> {
    let report = sandbox.json("reports/latest/report.json");
    let checks = report["scenarios"][0]["checks"].as_array().unwrap().iter();
    checks.map(|check| format!("{} {}", check["name"].as_str().unwrap(), check["status"].as_str().unwrap())).collect()
}
