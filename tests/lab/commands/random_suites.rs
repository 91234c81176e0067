//! A suite has the same verdicts and exit code however it is run.

use super::*;
use crate::testing::seeded;
use proptest::prelude::*;
use serde_json::json;

/// Bodies of scenarios. Each passes unless `least` is 170.
const BODIES: [&str; 5] = [
    "check.lag(swing(), { min_degrees = least })",
    "local run = swing(); check.root_history(run); check.lag(run, { min_degrees = least })",
    "local run = swing(); check.lag(run, { min_degrees = 175, known_failure = 'it is stiff' }); holds('a', least < 1)",
    "check.that('module', require('limits').most - least, { min = 0 })",
    "sweep(least)",
];

/// With `stall`, a sweep is followed by one that takes long enough to be killed for certain.
const HELPERS: &str = "
local function swing() return lab.simulate { avatar = strand:with_joints { drag = lab.param('drag', 0.4) }, root = nudge, frames = 12 } end
local function sweep(least)
  for _, worlds in ipairs { 24, lab.param('stall', false) and 1000000 or nil } do
    lab.sweep { avatar = strand, root = nudge, frames = 12, worlds = worlds, batch = 4,
      vary = { stiffness = { from = 0.5, to = 3 } }, checks = { lag = { min_degrees = least } } }
  end
end
lab.param('stall', false)
lab.param('drag', 0.4)
";

/// Two scripts, of which the second is run twice. The last scenario sweeps, so that there is something to resume.
fn suite(bodies: &[(usize, bool)], planted: Option<usize>) -> Sandbox {
    let (sandbox, mut scripts) = (Sandbox::new(), [HELPERS; 2].map(String::from));
    for (at, &(body, split)) in bodies.iter().enumerate() {
        let (least, body) = (if planted == Some(at) { 170.0 } else { 0.1 }, BODIES[body]);
        scripts[at % 2] +=
            &format!("lab.scenario('s{at}', {{ split = {split} }}, function() local least = {least}; {body} end)\n");
    }
    ["a.lua", "b.lua"].iter().zip(scripts).for_each(|(name, text)| drop(sandbox.write(name, script(&text))));
    sandbox.write("limits.lua", "return { most = 100 }");
    sandbox.write("suite.yaml", "scenarios: [a.lua, { scripts: b.lua, matrix: { drag: [0.3, 0.5] } }]");
    sandbox
}

fn verdicts(sandbox: &Sandbox, folder: &str, ended: Ended) -> Value {
    let picked = |list: &Value, keys: &[&str]| -> Value {
        list.as_array().unwrap().iter().map(|item| Value::from_iter(keys.iter().map(|key| item[key].clone()))).collect()
    };
    let report = sandbox.json(&format!("{folder}/report.json"));
    assert_eq!(report["exit_code"], ended.code, "{}", ended.text);
    let of = |it: &Value| {
        let checks = picked(&it["checks"], &["name", "status", "measured", "detail", "extent"]);
        json!([it["name"], it["status"], it["error"], checks, picked(&it["runs"], &["digest"])])
    };
    json!([ended.code, report["summary"], Value::from_iter(scenarios(sandbox, folder).iter().map(of))])
}

/// Starts the suite, and kills it once it has kept a batch.
fn kill_midway(sandbox: &Sandbox, flags: &[&str], out: &str) {
    let mut command = sandbox.command();
    command.args(["run", "suite.yaml", "--backend", "scalar", "--set", "stall=true", "--out", out]).args(flags);
    let mut child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    let kept = format!("{}/sweeps/*/*.batch", glob::Pattern::escape(&sandbox.path(out).to_string_lossy()));
    while glob::glob(&kept).unwrap().next().is_none() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    child.kill().unwrap();
    child.wait().unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(4) })]

    #[test]
    fn whole_sharded_or_resumed_on_any_threads(
        mut bodies in prop::collection::vec((0..BODIES.len(), any::<bool>()), 1..5),
        (split, plant, shards) in (any::<bool>(), any::<prop::sample::Index>(), 2..5_usize),
    ) {
        bodies.push((BODIES.len() - 1, split));
        for planted in [None, Some(plant.index(bodies.len()))] {
            let sandbox = suite(&bodies, planted);
            let suite = |flags: &[&str], out: &str| run(&sandbox, &[&["suite.yaml", "--out", out], flags].concat());
            let whole = verdicts(&sandbox, "whole", suite(&["--threads", "1"], "whole").exits(planted.is_some().into()));
            prop_assert_eq!(&verdicts(&sandbox, "wide", suite(&["--threads", "24"], "wide")), &whole);
            for threads in ["1", "24"] {
                let (flags, out) = (["--threads", threads], format!("resumed-{threads}"));
                kill_midway(&sandbox, &flags, &out);
                prop_assert_eq!(&verdicts(&sandbox, &out, suite(&flags, &out)), &whole);
                prop_assert!(sandbox.read(&(out + "/report.json")).contains("sweep: resumed"));

                let folders: Vec<_> = (1..=shards).map(|index| format!("{threads}-{index}")).collect();
                for (index, folder) in (1..).zip(&folders) {
                    let flags = ["--threads", threads, "--shard", &format!("{index}/{shards}")];
                    if index == 1 {
                        kill_midway(&sandbox, &flags, folder);
                    }
                    suite(&flags, folder);
                }
                let merge = ["merge", "--threads", threads, "--out", "merged"].into_iter();
                let merged = sandbox.run(merge.chain(folders.iter().rev().map(String::as_str)));
                prop_assert_eq!(&verdicts(&sandbox, "merged", merged), &whole);
            }
        }
    }
}
