//! The solvers against trajectories from the real three-vrm, and from UniVRM's own source.

use super::run;
use crate::support::{repo, shared};
use glam::DVec3;
use springlab::mannequin;
use springlab::plan::{Actor, ClipPlay, Clock, Model, Plan};
use springlab::rig::Transform;
use springlab::trajectory::{BoneKind, Trajectory};
use springlab::vrm::LoadOptions;
use std::collections::HashMap;
use std::path::Path;

fn root(drive: &str, time: f64) -> Transform {
    match drive {
        "sway" => mannequin::sway(time),
        "jump" => mannequin::jump(time),
        _ => Transform::IDENTITY,
    }
}

/// A line of `cases.tsv`, by column.
type OracleCase<'a> = HashMap<&'a str, &'a str>;

fn three_vrm_model(case: &OracleCase) -> Option<Model> {
    Some(if case["length"] == "stock" { Model::ThreeVrm } else { Model::Vrm })
}

fn plan(case: &OracleCase, model: Model, folder: &Path) -> Plan {
    let options =
        LoadOptions { default_drag: if model == Model::Univrm { 0.5 } else { 0.4 }, ..LoadOptions::default() };
    let clock = Clock::Steady { fps: case["fps"].parse().unwrap(), steps: case["frames"].parse().unwrap() };
    let actor = Actor {
        keep_facing: true,
        root: clock.times().into_iter().map(|time| root(case["drive"], time)).collect(),
        clip: case["drive"].strip_prefix("clip:").map(|clip| ClipPlay::new(mannequin::clip(clip, folder).unwrap())),
        ..Actor::new(mannequin::avatar(case["avatar"], folder, &options).unwrap())
    };
    let mut plan = Plan { humanoid: case["flags"].contains("--humanoid"), ..Plan::new(actor, clock) };
    plan.settings.model = model;
    plan
}

/// The largest distance over `w`, `p` and `r` of every row of an oracle's file. If it is `whole`, both must have the same rows.
fn largest_error(ours: &Trajectory, file: &Path, whole: bool) -> f64 {
    let key = |bone: &springlab::trajectory::Bone| match bone.kind {
        BoneKind::Spring => format!("{}", bone.node.unwrap()),
        BoneKind::Tail => format!("{}.tail", bone.node.unwrap()),
        BoneKind::Human => format!("{}.human", bone.node.unwrap()),
    };
    let rows: HashMap<String, usize> = ours.bones.iter().map(key).zip(0..).collect();
    let text = std::io::read_to_string(flate2::read::GzDecoder::new(std::fs::File::open(file).unwrap())).unwrap();
    let their_rows = text.lines().filter(|line| line.starts_with("0,")).count();
    assert!(their_rows == ours.bones.len() || !whole, "{}", file.display());
    let error = |line: &str| {
        let cells: Vec<&str> = line.split(',').collect();
        let sample = ours.sample(cells[0].parse().unwrap(), rows[cells[2].split(':').next().unwrap()]);
        let theirs = |first: usize| DVec3::from([0, 1, 2].map(|axis| cells[first + axis].parse().unwrap()));
        [(&ours.world, 3), (&ours.parent, 6), (&ours.rigid, 9)]
            .map(|(points, first)| points[sample].as_dvec3().distance(theirs(first)))
    };
    text.lines().skip(1).flat_map(error).max_by(f64::total_cmp).unwrap()
}

/// Runs the cases of `folder/cases.tsv` that are not chaotic and have a `model`, and gives their number.
fn assert_within_tolerance(folder: &Path, assets: &Path, model: fn(&OracleCase) -> Option<Model>) -> usize {
    let table = std::fs::read_to_string(folder.join("cases.tsv")).unwrap();
    let columns = table.lines().next().unwrap().split('\t');
    let cases = table.lines().skip(1).map(|line| columns.clone().zip(line.split('\t')).collect::<HashMap<_, _>>());
    let judge = |case: OracleCase| {
        let ours = run(plan(&case, model(&case)?, assets)).trajectory;
        let error = largest_error(&ours, &folder.join(case["file"]), case.get("chains").is_none_or(|it| *it == "all"));
        println!("{}\t{error:.1e}\t{}", case["file"], case["tol_m"]);
        Some((
            error <= case["tol_m"].parse().unwrap(),
            format!("{}: {error:.1e} m against {}", case["file"], case["tol_m"]),
        ))
    };
    let results: Vec<(bool, String)> = cases.filter(|case| case["tol_m"] != "chaotic").filter_map(judge).collect();
    let missed = Vec::from_iter(results.iter().filter(|(within, _)| !within).map(|(_, said)| said));
    assert!(missed.is_empty(), "{missed:#?}");
    results.len()
}

#[test]
#[ignore = "needs corpus"]
fn every_corpus_case_is_within_its_tolerance() {
    let oracle = shared("oracle");
    assert!(assert_within_tolerance(&oracle.join("expected"), &oracle, three_vrm_model) > 100);
}

#[test]
fn the_mannequin_moves_as_its_export_does_in_three_vrm() {
    let goldens = repo("tests/lab/avatars/goldens");
    assert_eq!(assert_within_tolerance(&goldens, &goldens, three_vrm_model), 8);
}

#[test]
#[ignore = "needs corpus"]
fn every_univrm_case_is_within_its_tolerance() {
    let oracle = shared("oracle/univrm");
    let model = |case: &OracleCase| Some(if case["path"] == "classic" { Model::UnivrmClassic } else { Model::Univrm });
    assert_eq!(assert_within_tolerance(&oracle, &oracle, model), 52);
}

/// These plans go through the library's released structs, which have no field for a limit.
#[test]
#[ignore = "needs corpus"]
fn the_vrm_model_matches_univrm_on_the_rigs_that_differ_only_by_their_limits() {
    let oracle = shared("oracle/univrm");
    assert_eq!(assert_within_tolerance(&oracle, &oracle, |case| (case["limits_m"] != "-").then_some(Model::Vrm)), 15);
}
