//! Trajectory files, baselines, history and repro files.

mod baselines;
mod foreign;
mod formats;
mod history;
mod repro;
mod trajectories;

use crate::support::{Ended, Sandbox};
use serde_json::Value;

/// A strand whose root swings by `swing` metres from `from` seconds on, and whose tip must stay within 0.5 m of the axis.
const SCRIPT: &str = r#"
local lab = require("springlab")
lab.scenario(lab.param("name", "sway"), function()
  local swing, from = lab.param("swing", 0.1), lab.param("from", 0.25)
  local run = lab.simulate {
    avatar = lab.rig { chains = { { name = "hair", at = { 0, 0.4, 0 }, links = 3, length = 0.1 } } },
    root = function(t)
      return { position = { swing * math.sin(6 * math.max(t - from, 0)), 0, 0 } }
    end,
    seconds = 1,
  }
  lab.check.stable(run, { max_coordinate = 0.5 })
end)
"#;

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("hair.lua", SCRIPT);
    sandbox.write("suite.yaml", "name: nightly\nscenarios: [hair.lua]\n");
    sandbox
}

/// Runs a command that has no space within a word, on the scalar backend if it simulates.
fn lab(sandbox: &Sandbox, command: &str) -> Ended {
    let simulates = ["run", "accept", "simulate"].iter().any(|name| command.starts_with(name));
    sandbox.run(command.split(' ').chain(["--backend", "scalar"].into_iter().filter(|_| simulates)))
}

fn report(sandbox: &Sandbox) -> Value {
    sandbox.json("reports/latest/report.json")
}

/// The check of that name in the last report's first scenario; `null` if it has none.
fn check(sandbox: &Sandbox, name: &str) -> Value {
    let checks = report(sandbox)["scenarios"][0]["checks"].take();
    checks.as_array().unwrap().iter().find(|check| check["name"] == name).cloned().unwrap_or_default()
}

/// Every file below a folder of the sandbox, with its bytes.
fn contents(sandbox: &Sandbox, folder: &str) -> std::collections::BTreeMap<String, Vec<u8>> {
    let paths = glob::glob(&format!("{}/**/*", sandbox.path(folder).display())).unwrap().flatten();
    let name = |path: &std::path::Path| path.strip_prefix(sandbox.path("")).unwrap().to_str().unwrap().to_owned();
    paths.filter(|path| path.is_file()).map(|path| (name(&path), std::fs::read(&path).unwrap())).collect()
}

/// Copies a file that an earlier release wrote into the sandbox.
fn sample(sandbox: &Sandbox, name: &str) {
    sandbox.write(name, std::fs::read(crate::support::repo("tests/lab/stored/samples").join(name)).unwrap());
}
