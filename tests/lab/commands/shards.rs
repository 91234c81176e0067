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
    for other in
        [&["--shard", "3/4"][..], &["--shard", "3/3", "--fault", "drag-ignored"], &["--shard", "3/3", "--no-baselines"]]
    {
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

/// Runs both shards of `args` into the folders `1` and `2`.
fn halves(sandbox: &Sandbox, args: &[&str]) {
    for index in ["1", "2"] {
        sandbox.run([&["run", "--shard", &format!("{index}/2"), "--out", index], args].concat());
    }
}

const SCALAR: [&str; 3] = ["s.lua", "--backend", "scalar"];

#[test]
fn a_parameter_that_no_shard_used_is_an_error_of_the_merge() {
    let sandbox = Sandbox::new();
    let text = "lab.scenario('a', function() holds('a', true) end)
        lab.scenario('b', function() holds('b', lab.param('stiffness', 1) > 0) end)";
    sandbox.write("s.lua", script(text));
    halves(&sandbox, &[&SCALAR[..], &["--set", "stiffness=2"]].concat());
    sandbox.run(["merge", "1", "2"]).exits(0);
    halves(&sandbox, &[&SCALAR[..], &["--set", "stifness=2"]].concat());
    sandbox.run(["merge", "1", "2"]).exits(2).says("`stifness`; the nearest is `stiffness`");
    assert_eq!(sandbox.json("reports/latest/report.json")["exit_code"], 2);

    run(&sandbox, &["s.lua", "--shard", "1/2", "--out", "1", "--set", "stiffness=3"]);
    sandbox.run(["merge", "1", "2"]).exits(2).says("--set is `stifness=2`, not `stiffness=3`");
}

#[test]
fn a_shard_that_read_another_version_of_any_file_is_refused() {
    let sandbox = Sandbox::new();
    let text = "require('top')
        lab.scenario('a', function() holds('a', true) end)
        lab.scenario('b', function()
          require('inner')
          check.stable(lab.simulate { avatar = 'avatar.vrm', frames = 2 })
        end)";
    sandbox.write("s.lua", "\u{feff}".to_owned() + &script(text));
    ["top.lua", "inner.lua"].iter().for_each(|name| drop(sandbox.write(name, "return {}")));
    sandbox.run(["export", "builtin:mannequin", "--out", "avatar.vrm"]).exits(0);
    for file in ["top.lua", "inner.lua", "avatar.vrm"] {
        halves(&sandbox, &SCALAR);
        sandbox.run(["merge", "1", "2"]).exits(0);
        match file {
            "avatar.vrm" => {
                drop(sandbox.run(["export", "builtin:mannequin", "--format", "bare", "--out", file]).exits(0))
            }
            _ => drop(sandbox.write(file, "return { 1 }")),
        }
        run(&sandbox, &["s.lua", "--shard", "1/2", "--out", "1"]).exits(0);
        sandbox.run(["merge", "1", "2"]).exits(2).says(file);
    }
}

#[test]
fn shards_from_two_copies_of_a_project_are_compared_file_by_file() {
    let sandbox = Sandbox::new();
    let text = "for i = 1, 2 do lab.scenario('s' .. i, function() holds('a', require('limit') > 0) end) end";
    for (limit, code) in [(1, 0), (2, 2)] {
        for (index, limit) in [(1, 1), (2, limit)] {
            let file = format!("copy{index}/s.lua");
            sandbox.write(&file, script(text));
            sandbox.write(&format!("copy{index}/limit.lua"), format!("return {limit}"));
            run(&sandbox, &[&file, "--shard", &format!("{index}/2"), "--out", &index.to_string()]).exits(0);
        }
        let ended = sandbox.run(["merge", "1", "2"]).exits(code);
        assert_eq!(ended.text.contains("the contents of copy2/limit.lua differ"), code == 2);
    }
}

#[test]
fn a_shard_that_is_incomplete_failed_to_start_or_is_of_another_build_is_refused() {
    let sandbox = sharded();
    let sound = sandbox.json("2/report.json");
    let merge = || sandbox.run(["merge", "1", "2", "3"]).exits(2);
    let edits = [
        (
            "/scenarios",
            Value::from(vec![sound["scenarios"][0].clone()]),
            "2: shard 2/3 is incomplete: it lacks number 5",
        ),
        ("/scenarios", Value::Array(Vec::new()), "it lacks number 2, 5"),
        ("/provenance/build", "0.1.0+0".into(), "springlab is `0.1.0+0`"),
        ("/provenance", Value::Null, "another version"),
    ];
    for (pointer, value, cause) in edits {
        let mut edited = sound.clone();
        *edited.pointer_mut(pointer).unwrap() = value;
        sandbox.write("2/report.json", edited.to_string());
        merge().says(cause);
    }
    run(&sandbox, &["gone.yaml", "--shard", "2/3", "--out", "2"]).exits(2);
    merge().says("2: its command ended with an error: gone.yaml");
}

#[test]
fn shards_that_record_no_provenance_still_merge() {
    let sandbox = sharded();
    for file in ["1/report.json", "2/report.json", "3/report.json"] {
        let mut report = sandbox.json(file);
        report.as_object_mut().unwrap().shift_remove("provenance");
        report["shard"]
            .as_object_mut()
            .unwrap()
            .retain(|key, _| ["index", "count", "selection"].contains(&key.as_str()));
        sandbox.write(file, report.to_string());
    }
    sandbox.run(["merge", "1", "2", "3"]).exits(1).says("7 scenarios");
}

const SPLIT: &str = "lab.scenario('w', { split = true }, function()
      lab.sweep { avatar = strand, root = nudge, seconds = 0.5, worlds = 32, batch = 8,
        vary = { stiffness = { from = 0.5, to = 4 } }, checks = { lag = { min_degrees = 0.5 } } }
      holds('after', lab.param('late', true))
    end)";

#[test]
fn a_merge_never_makes_up_for_a_shards_part_of_a_sweep() {
    let sandbox = Sandbox::new();
    sandbox.write("s.lua", script(SPLIT));
    halves(&sandbox, &[&SCALAR[..], &["--set", "late=false"]].concat());
    sandbox.run(["merge", "2", "1"]).exits(1).says("FAIL w: after");
    sandbox.write("s.lua", script(&SPLIT.replace("0.5 } } }", "0.4 } } }")));
    sandbox.run(["merge", "2", "1"]).exits(2).says("the contents of s.lua differ");
    sandbox.write("s.lua", script(SPLIT));
    std::fs::remove_dir_all(sandbox.path("2/sweeps")).unwrap();
    sandbox.run(["merge", "2", "1"]).exits(2).says("batch 1 of the sweep is missing");
}

#[test]
#[ignore = "needs gpu"]
fn a_split_sweep_is_judged_on_the_shader_that_its_shards_have_now() {
    crate::support::needs_gpu();
    let sandbox = Sandbox::new();
    sandbox.write("s.lua", script(SPLIT));
    let sound = std::fs::read_to_string(crate::support::repo("shaders/stages/predict.wgsl")).unwrap();
    let rigid = "if spring.stiffness > 1.5 && spring.stiffness < 2.5 { return rest * spring.length; }\n    let coasted";
    for (shader, code) in [(sound.clone(), 0), (sound.replacen("let coasted", rigid, 1), 1)] {
        sandbox.write("stages/predict.wgsl", shader);
        halves(&sandbox, &["s.lua", "--shader", "stages", "--backend", "gpu"]);
        sandbox.run(["merge", "1", "2"]).exits(code);
    }
    sandbox.write("stages/predict.wgsl", sound);
    sandbox.run(["merge", "1", "2"]).exits(2).says("the --shader text");
}
