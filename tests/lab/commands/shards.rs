//! `--shard` and `merge`.

use super::*;

const SEVEN: &str = "for i = 1, 7 do
      lab.scenario('s' .. i, function()
        local run = lab.simulate { avatar = strand:with_joints { drag = math.random() / i }, root = nudge, frames = 20 }
        check.lag(run, { min_degrees = i == 5 and 170 or 1 })
      end)
    end";

fn sharded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.lua", script(SEVEN));
    for (index, code) in [("1", 0), ("2", 1), ("3", 0)] {
        run(&sandbox, &["s.lua", "--shard", &format!("{index}/3"), "--out", index]).exits(code);
    }
    sandbox
}

/// Everything but the wall clock.
fn findings(sandbox: &Sandbox, folder: &str) -> Vec<Value> {
    let mut all = scenarios(sandbox, folder);
    all.iter_mut().for_each(|scenario| scenario["seconds"] = Value::Null);
    all
}

#[test]
fn three_shards_merged_equal_one_run_whatever_the_order_and_threads() {
    let sandbox = sharded();
    run(&sandbox, &["s.lua", "--out", "whole", "--threads", "1"]).exits(1);
    run(&sandbox, &["s.lua", "--out", "threads", "--threads", "5"]).exits(1);
    sandbox.run(["merge", "3", "1", "2", "--out", "merged"]).exits(1);
    let whole = findings(&sandbox, "whole");
    assert_eq!(whole.len(), 7);
    assert_eq!(findings(&sandbox, "merged"), whole);
    assert_eq!(findings(&sandbox, "threads"), whole);
    assert!(sandbox.path("merged").join(whole[4]["checks"][0]["plot"].as_str().unwrap()).is_file());
}

#[test]
fn missing_repeated_and_mismatched_shards_are_refused() {
    let sandbox = sharded();
    let merge = |folders: &[&str]| sandbox.run([&["merge", "--out", "merged"], folders].concat()).exits(2);
    merge(&["1", "3"]).says("shard 2/3 is missing");
    merge(&["1", "2", "3", "1"]).says("repeated");
    run(&sandbox, &["s.lua", "--out", "whole"]);
    merge(&["whole"]).says("not from `run --shard`");
    for other in [&["--shard", "3/4"][..], &["--shard", "3/3", "--fault", "drag-ignored"]] {
        run(&sandbox, &[&["s.lua", "--out", "other"], other].concat());
        merge(&["1", "2", "other"]).says("does not belong");
    }
    sandbox.write("s.lua", script(&SEVEN.replace("170", "2")));
    run(&sandbox, &["s.lua", "--shard", "2/3", "--out", "edited"]).exits(0);
    merge(&["1", "edited", "3"]).says("does not belong");
    assert!(!sandbox.path("merged").exists());
}

#[test]
fn a_shard_may_be_empty_but_not_out_of_range() {
    let sandbox = Sandbox::new();
    sandbox.write("s.lua", scenario("holds('a', true)"));
    for index in ["1", "2"] {
        run(&sandbox, &["s.lua", "--shard", &format!("{index}/2"), "--out", index]).exits(0);
    }
    sandbox.run(["merge", "1", "2"]).exits(0);
    assert_eq!(statuses(&sandbox), ["it: pass"]);
    for shard in ["0/2", "3/2", "2"] {
        run(&sandbox, &["s.lua", "--shard", shard]).exits(2);
    }
}
