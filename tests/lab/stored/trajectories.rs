use super::*;
use crate::support::shared;
use glam::DVec3;
use springlab::internals::Trajectory;
use springlab::internals::mannequin;
use springlab::internals::plan::{Actor, ClipPlay, Clock, Plan};
use springlab::internals::rig::Shape;
use springlab::internals::run::{Backend, RunOptions, Runner};
use springlab::trajectory::{Axes, BoneKind};

const SIMULATE: &str = "simulate builtin:mannequin --drive sway --frames 20";

#[test]
#[ignore = "needs corpus"]
fn every_oracle_file_loads_with_each_tail_linked_to_its_leaf() {
    let folder = shared("oracle/expected");
    let cases = std::fs::read_to_string(folder.join("cases.tsv")).unwrap();
    for case in cases.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let file = Trajectory::read(&folder.join(case[0]), Axes::Gltf).unwrap();
        let (frames, every) = (case[3].parse().unwrap(), case[11].parse().unwrap());
        assert!(file.frames.iter().copied().eq((0..=frames).step_by(every)), "{}", case[0]);
        for tail in file.bones.iter().filter(|bone| bone.kind == BoneKind::Tail) {
            assert_eq!(tail.parent.and_then(|leaf| file.bones[leaf].node), tail.node, "{}: {}", case[0], tail.label);
        }
    }
}

#[test]
#[ignore = "needs corpus"]
fn diff_tells_the_oracles_two_variants_apart() {
    let (avatar, oracle) = (shared("corpus/avatars/churro.vrm"), shared("oracle/expected"));
    let sandbox = Sandbox::new();
    sandbox.write("churro.vrm", std::fs::read(avatar).unwrap());
    lab(&sandbox, "simulate churro.vrm --drive sway --frames 120 --keep-facing --dump-bones ours.csv").exits(0);
    for (variant, code) in [("true", 0), ("stock", 1)] {
        sandbox.write("oracle.csv.gz", std::fs::read(oracle.join(format!("churro.sway.{variant}.csv.gz"))).unwrap());
        lab(&sandbox, "diff ours.csv oracle.csv.gz --tolerance 2e-5").exits(code);
        assert!(
            check(&sandbox, "same_bones")["status"] == "pass"
                && check(&sandbox, "frames_between")["status"] == "not_run"
        );
    }
}

#[test]
fn a_file_that_is_cut_short_or_filtered_does_not_match_the_whole() {
    let sandbox = Sandbox::new();
    lab(&sandbox, &format!("{SIMULATE} --dump-bones whole.parquet")).exits(0);
    lab(&sandbox, &format!("{SIMULATE} --dump-bones hair.csv --dump-bones-filter ^hair")).exits(0);
    lab(&sandbox, "diff whole.parquet hair.csv").exits(1).says("only whole.parquet has fringe1_0");
    lab(&sandbox, "diff whole.parquet hair.csv --bones ^hair --tolerance 0").exits(0);
    let hair = sandbox.read("hair.csv");
    sandbox.write("cut.csv", &hair[..=hair.find("\n20,").unwrap()]);
    lab(&sandbox, "diff cut.csv hair.csv").exits(1).says("only hair.csv has frames 20");
    lab(&sandbox, "diff hair.csv hair.csv --axes-b unity").exits(1).says("on frame 0");
}

#[test]
fn check_passes_a_sound_file_fails_a_nan_and_refuses_a_missing_row() {
    let sandbox = Sandbox::new();
    lab(&sandbox, &format!("{SIMULATE} --dump-bones run.csv")).exits(0);
    lab(&sandbox, "check run.csv").exits(0);
    assert!(check(&sandbox, "link_length")["status"] == "pass" && check(&sandbox, "clearance")["status"] == "not_run");
    let text = sandbox.read("run.csv");
    let (line, row) =
        (1..).zip(text.lines()).find(|(_, row)| row.starts_with("7,") && row.contains(",hair3_4,")).unwrap();
    let mut cells: Vec<&str> = row.split(',').collect();
    cells[4] = "nan";
    sandbox.write("nan.csv", text.replace(row, &cells.join(",")));
    lab(&sandbox, "check nan.csv").exits(1).says("hair3_4 is not finite on frame 7");
    sandbox.write("hole.csv", text.replace(&format!("{row}\n"), ""));
    lab(&sandbox, "check hole.csv").exits(2).says(&format!("hole.csv: line {line}: the row of `hair3_4` on frame 7"));
}

#[test]
fn our_parquet_shows_what_only_the_solver_knew() {
    let sandbox = Sandbox::new();
    lab(&sandbox, &format!("{SIMULATE} --dump-bones sound.parquet")).exits(0);
    lab(&sandbox, "check sound.parquet").exits(0);
    lab(&sandbox, &format!("{SIMULATE} --dump-bones broken.parquet --fault stale-step-length"));
    lab(&sandbox, "check broken.parquet").exits(1);
    assert_eq!(check(&sandbox, "substeps_add_up")["status"], "fail");
}

#[test]
fn colliders_placed_from_positions_alone_are_where_the_run_had_them() {
    let clip = springlab::mannequin::clip("builtin:run", "".as_ref()).unwrap();
    let actor = Actor { clip: Some(ClipPlay::new(clip)), ..Actor::new(mannequin::rig()) };
    let plan = Plan { humanoid: true, ..Plan::new(actor, Clock::Steady { fps: 30.0, steps: 12 }) };
    let runner = Runner::new(RunOptions { backend: Backend::Scalar, ..RunOptions::default() }).unwrap();
    let (run, sandbox) = (runner.run(plan).unwrap().trajectory, Sandbox::new());
    run.write(&sandbox.path("run.csv")).unwrap();
    let mut file = Trajectory::read(&sandbox.path("run.csv"), Axes::Gltf).unwrap();
    let left_out = springlab::internals::place_colliders(&mut file, &mannequin::rig()).unwrap();

    let ends = |shape: &Option<Shape>| match shape.unwrap() {
        Shape::Sphere { center, .. } => [center; 2],
        Shape::Capsule { from, to, .. } => [from, to],
        Shape::Plane { point, normal } => [point, normal],
    };
    let placed = file.colliders.unwrap().paths;
    for truth in &run.colliders.as_ref().unwrap().paths {
        let Some(path) = placed.iter().find(|path| path.name == truth.name) else {
            assert!(left_out.is_some() && !["head", "hips"].contains(&&*truth.name), "{}", truth.name);
            continue;
        };
        let pairs = path.shapes.iter().flat_map(ends).zip(truth.shapes.iter().flat_map(ends));
        assert!(pairs.map(|(a, b)| DVec3::distance(a, b)).all(|off| off < 1e-3), "{}", path.name);
    }
}

#[test]
fn an_avatar_shows_a_joint_inside_its_head_and_names_what_it_cannot_place() {
    let sandbox = Sandbox::new();
    lab(&sandbox, "simulate builtin:mannequin --frames 2 --dump-bones run.csv --dump-bones-filter ^hair").exits(0);
    let mut file = Trajectory::read(&sandbox.path("run.csv"), Axes::Gltf).unwrap();
    let (root, tip) = (file.bone("hair3_0").unwrap(), file.sample(2, file.bone("hair3_8").unwrap()));
    file.world[tip] = file.parent[root] + glam::Vec3::Y * 0.08;
    file.write(&sandbox.path("inside.csv")).unwrap();
    lab(&sandbox, "check inside.csv --avatar builtin:mannequin").exits(1);
    let found = check(&sandbox, "clearance");
    assert!(found["status"] == "fail" && found["bone"] == "hair3_8" && found["frame"] == 2, "{found}");
    assert_eq!(check(&sandbox, "unplaced_colliders")["status"], "not_run");
    lab(&sandbox, "check run.csv --avatar builtin:mannequin --axes unity").says("in these axes");
}

#[test]
fn a_script_reads_parquet_of_format_1_with_every_channel() {
    let sandbox = Sandbox::new();
    sample(&sandbox, "strand.parquet");
    let script = r#"
        local lab = require("springlab")
        lab.scenario("a file is a run", function()
          local run = lab.load_trajectory("strand.parquet")
          lab.check.that("digest", run.digest == "v1:5ec6cc0b6cd4beba4eb82b987b5b5657")
          lab.check.that("root", run:position("hair_0", 0).y, { min = 1.5, max = 1.5 })
          lab.check.no_push_without_overlap(run)
          lab.check.substeps_add_up(run)
          lab.check.unit_rotations(run)
        end)"#;
    sandbox.write("load.lua", script);
    lab(&sandbox, "run load.lua").exits(0);
    assert!(
        report(&sandbox)["scenarios"][0]["checks"].as_array().unwrap().iter().all(|check| check["status"] == "pass")
    );
    sandbox.write("load.lua", script.replace("parquet\")", "parquet\", { axis = \"unity\" })"));
    lab(&sandbox, "run load.lua").exits(2).says("load.lua:4").says("the nearest is `axes`");
}
