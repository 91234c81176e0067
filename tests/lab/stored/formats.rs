//! Reports, scenes, sweep tables, batches and `inspect --json`, as the first release wrote them.

use super::*;
use crate::support::repo;
use std::collections::BTreeSet;
use std::io::Read;

/// A sandbox with `split.lua`, its report in `whole/`, and its only shard in `shard/`.
fn stored() -> Sandbox {
    let (sandbox, folder) = (Sandbox::new(), repo("tests/lab/stored/samples/split"));
    for path in glob::glob(&format!("{}/**/*", folder.display())).unwrap().flatten().filter(|path| path.is_file()) {
        sandbox.write(path.strip_prefix(&folder).unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
    }
    sandbox
}

fn unzipped(path: &std::path::Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}

fn parsed(bytes: &[u8]) -> Value {
    serde_json::Deserializer::from_slice(bytes).into_iter().next().unwrap().unwrap()
}

/// The path and the type of every field that is not null.
fn fields(value: &Value, path: &str) -> BTreeSet<String> {
    match value {
        Value::Object(map) => map.iter().flat_map(|(key, it)| fields(it, &format!("{path}.{key}"))).collect(),
        Value::Array(list) => list.iter().flat_map(|it| fields(it, &format!("{path}[]"))).collect(),
        Value::Null => BTreeSet::new(),
        _ => [format!("{path}: {:?}", std::mem::discriminant(value))].into(),
    }
}

fn assert_keeps_fields(then: &Value, now: &Value) {
    let (then, now) = (fields(then, ""), fields(now, ""));
    assert!(then.len() > 5);
    assert_eq!(Vec::from_iter(then.difference(&now)), Vec::<&String>::new());
}

#[test]
fn a_report_of_format_1_opens_and_todays_has_its_fields_digest_and_scene() {
    let sandbox = stored();
    sandbox.run(["run", "split.lua", "--backend", "simd"]).exits(0);
    let (then, now) = (sandbox.json("whole/report.json"), report(&sandbox));
    assert_keeps_fields(&then, &now);
    sandbox.run(["diff", "whole", "reports/latest", "--out", "changes"]).exits(0);
    let [then, now] = [&then, &now].map(|report| &report["scenarios"][0]["runs"][0]);
    assert_eq!(then["digest"], now["digest"]);
    let scene = |folder, run: &Value| unzipped(&sandbox.path(folder).join(run["scene"].as_str().unwrap()));
    let [then, now] = [scene("whole", then), scene("reports/latest", now)].map(|it| parsed(&it));
    assert_keeps_fields(&then, &now);
    assert_eq!(then["points"][2]["path"], now["points"][2]["path"]);
}

#[test]
fn a_sweep_table_of_format_1_opens_and_todays_has_its_columns() {
    let sandbox = stored();
    sandbox.run(["run", "split.lua", "--backend", "simd"]).exits(0);
    let [then, now] = ["whole", "reports/latest"].map(|folder| {
        let file = sandbox.json(&format!("{folder}/report.json"))["scenarios"][0]["files"][0].take();
        format!("{folder}/{}", file.as_str().unwrap())
    });
    let script = format!(
        r#"local lab = require("springlab")
        lab.scenario("tables", function()
          local old, new = lab.dataframe("{then}"), lab.dataframe("{now}")
          lab.check.that("rows", old.rows == 2 and #old.columns > 3)
          for _, name in ipairs(old.columns) do
            lab.check.that(name, table.concat(old:column(name):values(), " ") == table.concat(new:column(name):values(), " "))
          end
        end)"#
    );
    sandbox.write("tables.lua", script);
    lab(&sandbox, "run tables.lua --out tables").exits(0);
}

#[test]
fn a_shard_with_a_batch_of_format_1_merges_to_the_verdict_of_the_whole_run() {
    let sandbox = stored();
    sandbox.run(["merge", "shard"]).exits(0).says("batches are of format 1");
    let then = sandbox.json("whole/report.json")["scenarios"][0]["checks"][0].take();
    for field in ["status", "measured", "bone", "frame"] {
        assert_eq!(check(&sandbox, "stable")[field], then[field]);
    }
}

#[test]
fn a_batch_of_format_2_keeps_its_bytes() {
    let sandbox = stored();
    sandbox.run(["run", "split.lua", "--backend", "simd", "--shard", "1/1", "--out", "now"]);
    let batches: Vec<_> = contents(&sandbox, "now").into_iter().filter(|it| it.0.ends_with(".batch")).collect();
    assert_eq!(batches.len(), 1);
    assert_eq!(batches[0].1, std::fs::read(repo("tests/lab/stored/samples/format-2.batch")).unwrap());
}

#[test]
fn inspect_keeps_every_field_of_format_1() {
    for name in ["mannequin", "run"] {
        let then = unzipped(&repo(&format!("tests/lab/stored/samples/inspect-{name}.json.gz")));
        let now = Sandbox::new().run(["inspect", "--json", &format!("builtin:{name}")]).exits(0);
        assert_keeps_fields(&parsed(&then), &parsed(now.text.as_bytes()));
    }
}
