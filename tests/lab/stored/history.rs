use super::*;

fn changed(sandbox: &Sandbox, heading: &str) -> Value {
    report(sandbox)["changes"][heading][0].clone()
}

#[test]
fn a_suite_leads_with_what_changed_since_its_last_run() {
    let sandbox = project();
    lab(&sandbox, "run suite.yaml").exits(0);
    assert!(report(&sandbox)["changes"].is_null());
    for (swing, code, heading) in [(0.4, 0, "shrinking"), (0.7, 1, "newly_failing"), (0.1, 0, "newly_passing")] {
        lab(&sandbox, &format!("run suite.yaml --set swing={swing}")).exits(code);
        let change = changed(&sandbox, heading);
        assert_eq!(change["check"], "stable", "{heading}");
        assert!(
            sandbox.read(&format!("reports/latest/{}", change["trend"]["file"].as_str().unwrap())).contains("<svg")
        );
    }
    assert_eq!(contents(&sandbox, "reports/latest/history").len(), 4);
}

#[test]
fn scripts_and_shards_add_nothing_unasked_and_a_merge_adds_the_whole() {
    let sandbox = project();
    lab(&sandbox, "run hair.lua").exits(0);
    lab(&sandbox, "run suite.yaml --no-history").exits(0);
    lab(&sandbox, "run suite.yaml --filter sway").exits(0);
    lab(&sandbox, "run suite.yaml --shard 1/1 --out shard --history kept").exits(0);
    assert!(contents(&sandbox, "").keys().all(|path| !path.ends_with(".parquet")));
    lab(&sandbox, "merge shard --history kept").exits(0);
    lab(&sandbox, "run suite.yaml --set swing=1 --history kept").exits(1);
    assert_eq!(changed(&sandbox, "newly_failing")["scenario"], "sway");
}

#[test]
fn runs_at_once_all_reach_the_history() {
    let sandbox = project();
    std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(|| lab(&sandbox, "run suite.yaml").exits(0)))));
    lab(&sandbox, "run suite.yaml").exits(0);
    assert_eq!(contents(&sandbox, "reports/latest/history").len(), 4);
    assert!(changed(&sandbox, "other").is_null());
}

#[test]
fn two_reports_are_compared_without_replacing_either() {
    let sandbox = project();
    lab(&sandbox, "run hair.lua --out good").exits(0);
    lab(&sandbox, "run hair.lua --set swing=1").exits(1);
    let before = report(&sandbox);
    lab(&sandbox, "diff good reports/latest").exits(1).says("sway");
    assert_eq!(sandbox.json("reports/latest/diff/report.json")["changes"]["newly_failing"][0]["check"], "stable");
    lab(&sandbox, "diff reports/latest/report.json good/report.json").exits(0);
    assert_eq!(sandbox.json("reports/latest/diff/report.json")["changes"]["newly_passing"][0]["check"], "stable");
    assert_eq!(report(&sandbox), before);
    lab(&sandbox, "diff good hair.lua").exits(2).says("give two reports, avatars or trajectories");
}

#[test]
fn history_of_format_1_is_still_read() {
    let sandbox = project();
    sample(&sandbox, "01798201621.032642992-98f6d5a9-3b0c7fd3.parquet");
    lab(&sandbox, "run suite.yaml --set swing=1 --history .").exits(1);
    assert!(changed(&sandbox, "newly_failing")["detail"].as_str().unwrap().ends_with("(before: 400 mm)"));
}
