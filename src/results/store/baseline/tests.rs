use super::*;
use crate::base::testing::{mutations, seeded};
use crate::results::report::Report;
use crate::results::store::testing::scenario;
use crate::trajectories::example::{LABELS, example};
use proptest::prelude::*;
use tempfile::TempDir;

fn compare(outcome: &mut Outcome, folder: &Path) {
    super::compare(outcome, &BaselineSet { folder: folder.into(), ..BaselineSet::default() });
}

/// Compares, writes the report, and accepts what it offers.
fn accept(mut outcomes: Vec<Outcome>, folder: &Path) -> Result<Vec<Acceptance>> {
    let out = tempfile::tempdir().unwrap();
    outcomes.iter_mut().for_each(|outcome| compare(outcome, folder));
    Report::new("t", None, outcomes).write(out.path())?;
    candidates(&Report::read(out.path())?, out.path(), Some(folder))?.iter().map(Candidate::accept).collect()
}

fn accepted(runs: Vec<Trajectory>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(accept(vec![scenario("sway", runs, 1.0)], folder.path()), Ok(vec![Acceptance::Added]));
    folder
}

fn judged(runs: Vec<Trajectory>, folder: &TempDir) -> Verdict {
    let mut outcome = scenario("sway", runs, 1.0);
    compare(&mut outcome, folder.path());
    outcome.checks.pop().unwrap().verdict
}

fn only_file(folder: &TempDir) -> std::path::PathBuf {
    let paths: Vec<_> = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(paths.len(), 1);
    paths[0].clone()
}

#[test]
fn a_missing_baseline_fails_and_is_not_written_by_the_run() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(judged(vec![example(9)], &folder).status, Status::Fail);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_change_gives_its_first_frame_its_worst_bone_and_a_ghost() {
    let folder = accepted(vec![example(9), example(9)]);
    assert_eq!(judged(vec![example(9), example(9)], &folder).status, Status::Pass);
    let mut moved = example(9);
    (moved.world[3 * 6 + 1].z, moved.world[6 * 6 + 4].z) = (0.001, 0.02);
    let mut outcome = scenario("sway", [example(9), moved], 1.0);
    compare(&mut outcome, folder.path());
    let Check { verdict, run, .. } = &outcome.checks[1];
    assert_eq!(
        (verdict.status, verdict.frame, verdict.bone.as_deref(), *run),
        (Status::Fail, Some(3), Some("髪"), Some(1))
    );
    assert!((verdict.measured.unwrap() - 0.02).abs() < STEP_M);
    assert_eq!(verdict.extent.as_deref(), Some("1 of 2 runs; in run 2, 2 of 6 bones"));
    assert!(outcome.runs[1].ghost.is_some() && verdict.plot.is_some());
}

#[test]
fn one_changed_bit_is_traced_to_its_frame_and_bone() {
    let folder = accepted(vec![example(9)]);
    for (row, in_rotation) in [(2, false), (3, true), (5, false)] {
        let mut moved = example(9);
        let sample = moved.sample(7, row);
        let value =
            if in_rotation { &mut moved.rotations.as_mut().unwrap()[sample].w } else { &mut moved.world[sample].y };
        *value = value.next_up();
        let verdict = judged(vec![moved], &folder);
        assert_eq!(
            (verdict.status, verdict.frame, verdict.bone.as_deref()),
            (Status::Fail, Some(7), Some(LABELS[row]))
        );
    }
}

#[test]
fn other_frames_bones_or_runs_are_named() {
    let folder = accepted(vec![example(9)]);
    for (runs, words) in [
        (vec![example(12)], "the run has 12 frames, and its baseline 9"),
        (vec![example(9).keep_rows(&[0, 1, 2, 3, 5])], "only the baseline has 髪"),
        (vec![example(9), example(9)], "makes 2 runs, and its baseline has 1"),
        (vec![], "makes 0 runs"),
    ] {
        let verdict = judged(runs, &folder);
        assert!(verdict.status == Status::Fail && verdict.detail.contains(words), "{}", verdict.detail);
    }
}

#[test]
fn a_baseline_does_not_stand_in_for_a_scenarios_own_checks() {
    let folder = accepted(vec![example(9)]);
    let mut outcome = Outcome { checks: Vec::new(), ..scenario("sway", [example(9)], 1.0) };
    compare(&mut outcome, folder.path());
    assert_eq!(outcome.exit_code(), 1);

    let mut outcome = scenario("sway", [example(9)], 1.0);
    outcome.checks[0].verdict.status = Status::NotRun;
    compare(&mut outcome, folder.path());
    assert_eq!(crate::results::outcome::Standing::of(&outcome).word(), "NOT RUN");
}

#[test]
fn a_damaged_or_later_baseline_fails_until_it_is_replaced() {
    let folder = accepted(vec![example(9)]);
    let text = std::fs::read_to_string(only_file(&folder)).unwrap();
    for (damaged, words) in
        [(&text[..200], "not a baseline"), (&text.replace("\"format\": 1", "\"format\": 2"), "format 2")]
    {
        std::fs::write(only_file(&folder), damaged).unwrap();
        assert!(judged(vec![example(9)], &folder).detail.contains(words));
        assert_eq!(accept(vec![scenario("sway", [example(9)], 1.0)], folder.path()), Ok(vec![Acceptance::Replaced]));
    }
    std::fs::write(only_file(&folder), format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    assert_eq!(judged(vec![example(9)], &folder).status, Status::Pass);
}

#[test]
fn a_run_on_the_wall_clock_is_left_out_only_if_its_baseline_was_on_it_too() {
    let on_wall_clock = |frames| {
        let mut outcome = scenario("sway", [example(9), example(frames)], 1.0);
        outcome.runs[1].faults.push(Fault::WallClockStep.to_string());
        outcome
    };
    let (sound, faulty) = (accepted(vec![example(9), example(9)]), tempfile::tempdir().unwrap());
    accept(vec![on_wall_clock(9)], faulty.path()).unwrap();
    for (folder, code) in [(sound, 1), (faulty, 0)] {
        let mut outcome = on_wall_clock(8);
        compare(&mut outcome, folder.path());
        assert_eq!(outcome.exit_code(), code);
    }
}

#[test]
fn any_names_give_different_files_within_the_folder() {
    let folder = tempfile::tempdir().unwrap();
    let outcomes = LABELS.into_iter().chain(["頭", "Sway", "sway"]).map(|name| scenario(name, [example(2)], 1.0));
    assert_eq!(accept(outcomes.collect(), folder.path()), Ok(vec![Acceptance::Added; 9]));
    assert_eq!(folder.path().read_dir().unwrap().count(), 9);
}

#[test]
fn two_scenarios_that_would_share_a_file_are_refused() {
    let namesake = Outcome { file: "elsewhere/hair.lua".into(), ..scenario("sway", [example(3)], 1.0) };
    let error = accept(vec![scenario("sway", [example(2)], 1.0), namesake], tempfile::tempdir().unwrap().path());
    assert!(error.unwrap_err().to_string().contains("rename one"));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_mutated_baseline_never_passes_a_changed_run(mutation in mutations(), inside in any::<bool>()) {
        let mut baseline = Baseline::new(&scenario("sway", [], 1.0).file, "sway", &BaselineSet::default());
        baseline.runs.push(stored(&scenario("sway", [example(5)], 1.0).runs[0], &example(5), &BaselineSet::default()));
        let text = if inside {
            use base64::prelude::*;
            let plain = crate::results::store::gunzip(&BASE64_STANDARD.decode(&baseline.runs[0].motion).unwrap(), u64::MAX);
            baseline.runs[0].motion = BASE64_STANDARD.encode(mutation.applied(plain.unwrap()));
            baseline.to_json().into_bytes()
        } else {
            mutation.applied(baseline.to_json().into_bytes())
        };
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(baseline.file_name()), text).unwrap();
        let mut moved = example(5);
        moved.world[20].z = 0.5;
        prop_assert_eq!(judged(vec![moved], &folder).status, Status::Fail);
    }
}
