use super::*;
use crate::base::testing::seeded;
use crate::base::verdict::Status;
use crate::report::testing::{outcome, report};
use proptest::prelude::*;
use std::path::PathBuf;

fn written(out: &Path, name: &str) -> Report {
    let mut report = report(vec![outcome(name, Status::Fail)]);
    report.write(out).unwrap();
    report
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = glob::glob(&format!("{}/**/*", folder.display())).unwrap().flatten().filter(|path| path.is_file());
    let ours = |path: &PathBuf| path.ends_with(OURS);
    paths.filter(|it| !ours(it)).map(|it| (it.strip_prefix(folder).unwrap().into(), fs::read(&it).unwrap())).collect()
}

#[test]
fn the_json_has_the_contracts_fields() {
    let out = tempfile::tempdir().unwrap();
    written(out.path(), "a");
    let json: serde_json::Value = serde_json::from_slice(&fs::read(out.path().join("report.json")).unwrap()).unwrap();
    let expected = serde_json::json!({
        "/format": 1, "/passed": false, "/adapter/name": "a GPU", "/adapter/tier": "exact",
        "/scenarios/0/name": "a", "/scenarios/0/file": "scenarios/turn.lua", "/scenarios/0/status": "fail",
        "/scenarios/0/runs/0/model": "vrm", "/scenarios/0/runs/0/backends": ["scalar", "simd", "gpu"],
        "/scenarios/0/checks/0/name": "settles", "/scenarios/0/checks/0/status": "fail",
        "/scenarios/0/checks/0/measured": 0.0162, "/scenarios/0/checks/0/limit": 0.001,
        "/scenarios/0/checks/0/bone": "hair_2", "/scenarios/0/checks/0/frame": 7, "/scenarios/0/checks/0/line": 9,
    });
    for (pointer, value) in expected.as_object().unwrap() {
        assert_eq!(json.pointer(pointer), Some(value), "{pointer}");
    }
}

#[test]
fn a_report_that_is_read_back_writes_the_same_files() {
    let (first, second) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    written(first.path(), "髪");
    Report::read_with_files(first.path()).unwrap().write(second.path()).unwrap();
    assert!(contents(first.path()) == contents(second.path()));
}

#[test]
fn the_earlier_reports_files_go_and_the_users_stay() {
    let out = tempfile::tempdir().unwrap();
    let earlier = written(out.path(), "a");
    let theirs = ["notes.txt", "files/a/mine.svg"].map(|name| out.path().join(name));
    theirs.iter().for_each(|path| fs::write(path, "mine").unwrap());
    written(out.path(), "b");
    assert!(theirs.iter().all(|path| path.exists()));
    assert!(!out.path().join(&earlier.scenarios[0].checks[0].svg.as_ref().unwrap().path).exists());
}

#[test]
fn a_repro_file_outlives_the_report_of_its_replay() {
    let out = tempfile::tempdir().unwrap();
    let mut failed = report(vec![outcome("a", Status::Fail)]);
    failed.scenarios[0].repro = Some(Attachment::new("repro.json", *b"{}"));
    failed.write(out.path()).unwrap();
    let repro = out.path().join(&failed.scenarios[0].repro.as_ref().unwrap().path);
    let mut replay = report(vec![outcome("a", Status::Fail)]);
    replay.scenarios[0].file = repro.to_string_lossy().into();
    replay.write(out.path()).unwrap();
    assert!(repro.exists());
}

#[test]
fn a_write_that_fails_at_its_last_file_leaves_the_earlier_report() {
    let out = tempfile::tempdir().unwrap();
    written(out.path(), "a");
    let before = contents(out.path());
    fs::create_dir(out.path().join(".springlab-draft-report.json")).unwrap();
    let error = report(vec![outcome("b", Status::Pass)]).write(out.path()).unwrap_err();
    assert!(error.to_string().contains("report.json"), "{error}");
    assert!(contents(out.path()) == before);
}

#[test]
fn writers_at_once_leave_one_whole_report() {
    let out = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for name in ["first", "second", "third", "fourth"] {
            let out = out.path();
            scope.spawn(move || written(out, name));
        }
    });
    let alone = tempfile::tempdir().unwrap();
    written(alone.path(), &Report::read(out.path()).unwrap().scenarios[0].name);
    assert!(contents(out.path()) == contents(alone.path()));
}

#[test]
fn a_report_cannot_name_a_file_outside_its_folder() {
    let out = tempfile::tempdir().unwrap();
    written(out.path(), "a");
    let json = out.path().join("report.json");
    fs::write(&json, fs::read_to_string(&json).unwrap().replace("files/a/", "files/../")).unwrap();
    assert!(Report::read_with_files(out.path()).unwrap_err().to_string().contains("not a file of this report"));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_name_gives_a_path_within_the_folder(folder in "(\\.\\./|.){0,80}", name in "(\\.\\./|\\.gz|.){0,80}") {
        let path = path_for(&folder, &name, b"");
        prop_assert!(is_attachment_path(&path), "{}", path);
        prop_assert_eq!(path_for(&folder, &path, b""), path);
    }
}

/// Every place in a JSON value, as a pointer.
fn pointers(value: &serde_json::Value, at: String, found: &mut Vec<String>) {
    let members = value.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value));
    let items = value.as_array().into_iter().flatten().enumerate().map(|(index, value)| (index.to_string(), value));
    members.chain(items).for_each(|(key, value)| pointers(value, format!("{at}/{key}"), found));
    found.push(at);
}

#[test]
fn a_report_with_any_one_value_replaced_is_refused_by_name_or_shown() {
    let out = tempfile::tempdir().unwrap();
    let sound = serde_json::to_value(written(out.path(), "a")).unwrap();
    let path = out.path().join("changed.json");
    let mut places = Vec::new();
    pointers(&sound, String::new(), &mut places);
    let values = serde_json::json!([null, 4_294_967_295u32, -1e300, "", []]);
    for (place, value) in places.iter().flat_map(|place| values.as_array().unwrap().iter().map(move |it| (place, it))) {
        let mut changed = sound.clone();
        *changed.pointer_mut(place).unwrap() = value.clone();
        fs::write(&path, changed.to_string()).unwrap();
        match Report::read_with_files(&path) {
            Ok(mut report) => {
                report.condense();
                assert!(html::render(&report).is_ok() && junit::render(&report).is_ok(), "{place}");
                assert!(markdown::render(&report).starts_with("## "));
            }
            Err(error) => assert!(error.to_string().contains("changed.json"), "{place}: {error}"),
        }
    }
}
