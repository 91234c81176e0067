//! YAML suites.

use super::*;
use proptest::prelude::*;

fn project(suite: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let two = "lab.scenario('swings', { tags = 'own' }, function()
          local run = lab.simulate { avatar = strand, root = nudge, seconds = 0.5 }
          check.lag(run, { min_degrees = 1 })
          check.that('fps', run.frames * 2, { min = lab.param('least', 0) })
        end)
        lab.scenario('counts', function() holds('a', true) end)";
    sandbox.write("p [1]/tests/a.lua", script(two));
    sandbox.write("p [1]/suite.yaml", suite);
    sandbox
}

const MATRIX: &str = "name: ours
params: { least: 40 }
scenarios:
  - scripts: tests/*.lua
    filter: swings
    tags: [grid]
    matrix:
      fps: [30, 60]
      fault: [none, physics-off]
    exclude: [{ fps: 30, fault: physics-off }]
    known_failures:
      - { when: { fps: 30 }, reason: too few frames }
      - { scenario: swings, when: { fault: physics-off }, reason: nothing moves }
  - tests/a.lua
";

#[test]
fn a_matrix_runs_every_combination_under_its_own_name() {
    let sandbox = project(MATRIX);
    run(&sandbox, &["p [1]/suite.yaml"]).exits(0);
    let names = ["[fps=30, fault=none]", "[fps=60, fault=none]", "[fps=60, fault=physics-off]"];
    let expected =
        [names.map(|cell| format!("swings {cell}: pass")).to_vec(), vec!["swings: pass".into(), "counts: pass".into()]];
    assert_eq!(statuses(&sandbox), expected.concat());
    let found = scenarios(&sandbox, "reports/latest");
    assert_eq!([&found[0]["runs"][0]["frames"], &found[1]["runs"][0]["frames"]], [16, 31]);
    assert_eq!([&found[0]["checks"][1]["status"], &found[2]["checks"][0]["status"]], ["known_failure"; 2]);

    run(&sandbox, &["p [1]/suite.yaml", "--tag", "own", "--list"])
        .exits(0)
        .says("a.lua:2  swings [fps=30, fault=none]  #grid  #own");
}

#[test]
fn a_failure_s_replay_command_runs_that_scenario_alone() {
    let sandbox = project(MATRIX);
    run(&sandbox, &["p [1]/suite.yaml", "--fault", "physics-off", "--set", "least=1"]).exits(1);
    let failed = scenarios(&sandbox, "reports/latest")[1].clone();
    sandbox.run(failed["replay"].as_array().unwrap().iter().skip(1).map(|word| word.as_str().unwrap())).exits(1);
    assert_eq!(statuses(&sandbox), ["swings [fps=60, fault=none]: fail"]);
    assert_eq!(scenarios(&sandbox, "reports/latest")[0]["runs"][0]["digest"], failed["runs"][0]["digest"]);
}

#[test]
fn a_known_failure_that_passes_is_news() {
    let sandbox = project("scenarios: [{ scripts: tests, known_failures: [{ scenario: counts, reason: old }] }]");
    run(&sandbox, &["p [1]/suite.yaml"]).exits(1).says("no longer a known failure");
}

#[test]
fn a_matrix_value_that_a_scenario_ignores_is_an_error() {
    let sandbox = project("scenarios: [{ scripts: tests, matrix: { model: [particle] } }]");
    run(&sandbox, &["p [1]/suite.yaml"]).exits(2).says("varies `model`");
    assert_eq!(statuses(&sandbox), ["swings [model=particle]: pass", "counts [model=particle]: error"]);
}

#[test]
fn a_script_listed_twice_runs_again_only_with_other_settings() {
    let sandbox = project("scenarios: [tests, tests/a.lua, { scripts: tests, filter: swings, params: { least: 99 } }]");
    run(&sandbox, &["p [1]/suite.yaml"]).exits(1);
    assert_eq!(statuses(&sandbox), ["swings: pass", "counts: pass", "swings #2: fail"]);
}

#[test]
fn a_second_listing_keeps_its_baselines() {
    let sandbox = project("scenarios: [tests, { scripts: tests/a.lua, baselines: kept }]");
    run(&sandbox, &["p [1]/suite.yaml"]).exits(1).says("there is no baseline in");
    assert_eq!(statuses(&sandbox), ["swings: fail", "counts: pass"]);
}

#[test]
fn a_scenario_ends_at_its_time_limit_even_inside_a_pattern_match() {
    let sandbox = project("time_limit: 0.2\nscenarios: [slow.lua]");
    sandbox.write("p [1]/slow.lua", scenario("('a'):rep(300):find(('.-'):rep(9) .. 'b')"));
    run(&sandbox, &["p [1]/suite.yaml"]).exits(2).says("time limit of 0.2 s");
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    for (from, to, line, words) in [
        ("name:", "nmae:", 1, "the nearest is `name`"),
        ("name: ours", "format: 2", 1, "format 1"),
        ("least", "laest", 2, "the nearest is `least`"),
        ("tests/*.lua", "test/*.lua", 4, "matches no file"),
        ("filter: swings", "filter: sings", 4, "selects no scenario"),
        ("filter: swings", "filter: (", 5, "unclosed group"),
        ("    tags", "\ttags", 6, "indented with a tab"),
        ("tags: [grid]", "filter: again", 6, "given twice"),
        ("[30, 60]", "[30, 0]", 8, "above 0"),
        ("[30, 60]", "[]", 8, "empty"),
        ("[none, physics-off]", "[none,\n        physics-of]", 10, "the nearest is `physics-off`"),
        ("[{ fps: 30,", "[{ fps: 31,", 10, "unknown matrix value"),
        (", reason: too few frames", "", 12, "needs a `reason`"),
        ("scenario: swings", "scenario: gone", 13, "matches no scenario"),
    ] {
        let sandbox = project(&MATRIX.replace(from, to));
        run(&sandbox, &["p [1]/suite.yaml"]).exits(2).says(&format!("suite.yaml:{line}: ")).says(words);
    }
    run(&project(""), &["p [1]/suite.yaml"]).exits(2).says("suite.yaml:1: ");
}

#[test]
fn a_suite_that_expands_without_bound_is_refused() {
    let aliases: String = (0..9)
        .map(|level| format!("a{}: &a{} [{}]\n", level + 1, level + 1, format!("*a{level}, ").repeat(9)))
        .collect();
    let axes: String = (0..9).map(|axis| format!("p{axis}: [1, 2, 3, 4, 5, 6, 7, 8, 9], ")).collect();
    for suite in [
        format!("a0: &a0 [x]\n{aliases}"),
        format!("scenarios: [{{ scripts: tests, matrix: {{ {axes} }} }}]"),
        "[".repeat(100_000),
    ] {
        run(&project(&suite), &["p [1]/suite.yaml"]).exits(2).says("suite.yaml");
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(256))]

    #[test]
    fn a_mutated_suite_is_read_or_refused_by_name(edits in prop::collection::vec((0..MATRIX.len(), "[ -.0-~\n\t]{0,2}"), 1..4)) {
        use springlab::internals::run::{Backend, RunOptions, Runner};
        use springlab::internals::{Agenda, AgendaFilter};
        let mut text = MATRIX.to_owned();
        for (at, with) in edits {
            let at = at % text.len();
            text.replace_range(at..=at, &with);
        }
        let sandbox = project(&text);
        let runner = Runner::new(RunOptions { backend: Backend::Scalar, ..RunOptions::default() }).unwrap();
        let lab = springlab::internals::Lab::new(runner, &sandbox.path("out")).into();
        match Agenda::collect(&lab, &AgendaFilter { paths: vec![sandbox.path("p [1]/suite.yaml")], ..AgendaFilter::default() }) {
            Ok(agenda) => prop_assert!(!agenda.jobs.is_empty()),
            Err(error) => prop_assert!(error.to_string().contains("suite.yaml"), "{error}"),
        }
    }
}
