//! Scripts, suites and the command line, through the binary.

mod api;
mod authoring;
mod bad_input;
mod dataframes;
mod exhaustion;
mod manual;
mod outputs;
mod random_suites;
mod sandbox;
mod shards;
mod suites;

use crate::support::{Ended, Sandbox};
use serde_json::Value;

/// One line, so that a test's own lines count from 2.
const PRELUDE: &str = "local lab = require('springlab'); local check = lab.check; \
    local strand = lab.rig { chains = { { name = 'hair', at = { 0, 1.5, 0 }, links = 4, length = 0.1, radius = 0.02 } } }; \
    local function holds(name, value) check.that(name, value and true or false) end; \
    local function near(name, a, b) check.that(name, type(a) == 'number' and math.abs(a - b) or a:distance(b), { max = 1e-5 }) end; \
    local function nudge(t) return { position = { 0.1 * lab.smoothstep(0, 0.5, t), 0, 0 } } end; ";

/// A script whose `text` starts on line 2.
fn script(text: &str) -> String {
    format!("{PRELUDE}\n{text}\n")
}

/// A script of one scenario, whose `body` starts on line 2.
fn scenario(body: &str) -> String {
    format!("{PRELUDE}lab.scenario('it', function()\n{body}\nend)\n")
}

fn run(sandbox: &Sandbox, args: &[&str]) -> Ended {
    sandbox.run([&["run", "--backend", "scalar"], args].concat())
}

fn run_body(body: &str) -> Ended {
    let sandbox = Sandbox::new();
    sandbox.write("s.lua", scenario(body));
    run(&sandbox, &["s.lua"])
}

fn scenarios(sandbox: &Sandbox, folder: &str) -> Vec<Value> {
    sandbox.json(&format!("{folder}/report.json"))["scenarios"].as_array().unwrap().clone()
}

/// Each scenario of the last run, as `name: status`.
fn statuses(sandbox: &Sandbox) -> Vec<String> {
    let status = |it: &Value| format!("{}: {}", it["name"].as_str().unwrap(), it["status"].as_str().unwrap());
    scenarios(sandbox, "reports/latest").iter().map(status).collect()
}
