//! The benchmark reports its rows. How fast they are is no business of a test.

use crate::support::Sandbox;

#[test]
fn the_json_has_a_rate_for_each_row_asked_for() {
    let ended =
        Sandbox::new().run(["bench", "--json", "--seconds", "0.01", "--filter", "^(single|sweep-1-thread)$"]).exits(0);
    let report =
        serde_json::Deserializer::from_str(&ended.text).into_iter::<serde_json::Value>().next().unwrap().unwrap();
    let rows = report["rows"].as_array().unwrap();
    assert_eq!(rows.iter().map(|row| row["name"].as_str().unwrap()).collect::<Vec<_>>(), ["single", "sweep-1-thread"]);
    assert!(rows.iter().all(|row| row["joint_steps_per_s"].as_f64().unwrap() > 0.0));
}
