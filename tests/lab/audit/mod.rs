//! Checks as scripts call them, the audit's scenarios, the field reports and `springlab audit`.

mod cannot_fail;
mod command;
mod lua;
mod scenarios;

use crate::support::Sandbox;
use serde_json::Value;

/// A script of one scenario, in which `run` is a strand that was nudged. `body` starts on line 6.
fn script(body: &str) -> String {
    format!(
        r#"local lab = require("springlab")
local check = lab.check
local strand = lab.rig {{ chains = {{ {{ name = "hair", at = {{ 0, 1.5, 0 }}, links = 4, length = 0.1 }} }} }}
local function nudge(t) return {{ position = {{ 0.1 * lab.smoothstep(0, 0.5, t), 0, 0 }} }} end
lab.scenario("nudged", function() local run = lab.simulate {{ avatar = strand, root = nudge, seconds = 1 }}
{body}
end)"#
    )
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

/// Every check of the last report, with its scenario.
fn checks(sandbox: &Sandbox) -> Vec<(Value, Value)> {
    let report = sandbox.json("reports/latest/report.json");
    let of = |scenario: &Value| {
        items(&scenario["checks"]).map(|check| (scenario.clone(), check.clone())).collect::<Vec<_>>()
    };
    items(&report["scenarios"]).flat_map(of).collect()
}
