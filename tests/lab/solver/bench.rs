//! The benchmark reports its rows. How fast they are is no business of a test.

use crate::support::Sandbox;

fn rows(filter: &str) -> Vec<serde_json::Value> {
    let ended = Sandbox::new().run(["bench", "--json", "--seconds", "0.01", "--filter", filter]).exits(0);
    let report =
        serde_json::Deserializer::from_str(&ended.text).into_iter::<serde_json::Value>().next().unwrap().unwrap();
    report["rows"].as_array().unwrap().clone()
}

#[test]
fn a_whole_run_has_its_time_and_memory() {
    let [row] = rows("^run$").try_into().unwrap();
    assert!(["joint_steps_per_s", "seconds", "peak_mib"].iter().all(|key| row[key].as_f64() > Some(0.0)), "{row}");
}

#[test]
fn the_json_has_a_rate_for_each_row_asked_for() {
    let rows = rows("^(single|sweep-1-thread)$");
    assert_eq!(rows.iter().map(|row| row["name"].as_str().unwrap()).collect::<Vec<_>>(), ["single", "sweep-1-thread"]);
    assert!(rows.iter().all(|row| row["joint_steps_per_s"].as_f64().unwrap() > 0.0));
}
