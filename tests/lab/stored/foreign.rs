//! `check` and `diff` on files that other programs wrote: garbage fails, and rounding does not.

use super::*;
use crate::support::shared;

/// A row's `w`, `p` and `r`.
type Points = [f64; 9];

/// A sound recording, and copies of it with other numbers.
struct Recording {
    sandbox: Sandbox,
    /// Each row's first three cells, and its points.
    rows: Vec<(Vec<String>, Points)>,
    bones: usize,
}

impl Recording {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        lab(&sandbox, "simulate builtin:mannequin --drive sway --frames 20 --humanoid --dump-bones ok.csv").exits(0);
        let row = |line: &str| {
            let cells: Vec<String> = line.split(',').map(Into::into).collect();
            (cells[..3].to_vec(), std::array::from_fn(|at| cells[3 + at].parse().unwrap()))
        };
        let rows: Vec<_> = sandbox.read("ok.csv").lines().skip(1).map(row).collect();
        Self { sandbox, bones: rows.len() / 21, rows }
    }

    /// Writes `new.csv`, in which the spring rows have been through `edit` and every number through `spell`.
    fn write(&self, edit: impl Fn(usize, &mut Points), spell: impl Fn(f64) -> String) {
        let mut text = "frame,time_s,bone,wx,wy,wz,px,py,pz,rx,ry,rz\n".to_owned();
        for (index, (cells, mut points)) in self.rows.iter().cloned().enumerate() {
            if !cells[2].starts_with("human:") {
                edit(index, &mut points);
            }
            text += &format!("{},{}\n", cells.join(","), points.map(&spell).join(","));
        }
        self.sandbox.write("new.csv", text);
    }

    /// The same bone's points on `frame`, if the row comes after that.
    fn held_from(&self, frame: usize, index: usize) -> Points {
        self.rows[index.min(frame * self.bones + index % self.bones)].1
    }

    #[track_caller]
    fn fails(&self, name: &str, edit: impl Fn(usize, &mut Points)) {
        self.write(edit, |number| number.to_string());
        for flags in ["", " --avatar builtin:mannequin --max-depth 1"] {
            lab(&self.sandbox, &format!("check new.csv{flags}")).exits(1);
            let status = &check(&self.sandbox, name)["status"];
            assert!(status == "fail" || status == "not_exercised", "{name} is {status}");
        }
    }
}

fn noise(index: usize) -> f64 {
    springlab::internals::unit(1, index as u64, "noise") - 0.5
}

#[test]
fn bones_that_leave_their_parents_or_never_move_fail() {
    let file = Recording::new();
    for size in [10.0, 0.01] {
        file.fails("near_parent", |index, points| points[0] += size * noise(index));
    }
    file.fails("near_parent", |_, points| points[1] += 2.0);
    file.fails("springs_move", |_, points| *points = [0.0; 9]);
    file.fails("springs_move", |index, points| *points = file.held_from(0, index));
    for copy in [3, 6] {
        file.fails("springs_move", |index, points| {
            points[0] += noise(index);
            points.copy_within(..3, copy);
        });
    }
    for frame in [0, 10] {
        file.fails("moves_with_animation", |index, points| {
            points[..6].copy_from_slice(&file.held_from(frame, index)[..6])
        });
    }
}

#[test]
fn a_tip_that_strays_fails_although_its_rigid_position_is_a_copy_of_its_own() {
    let file = Recording::new();
    for (stray, code) in [(0.0, 0), (0.02, 1)] {
        let edit = |index: usize, points: &mut Points| {
            points[1] += stray * noise(index) * f64::from(file.rows[index].0[2] == "hair3_4");
            points.copy_within(..3, 6);
        };
        file.write(edit, |number| number.to_string());
        lab(&file.sandbox, "check new.csv").exits(code);
    }
    assert_eq!(check(&file.sandbox, "near_parent")["bone"], "hair3_4");
}

#[test]
fn with_the_avatar_a_chain_that_is_moved_whole_fails() {
    let file = Recording::new();
    file.write(
        |_, points| (points[0], points[3]) = (points[0] + 0.25, points[3] + 0.25),
        |number| format!("{number:.7}"),
    );
    lab(&file.sandbox, "check new.csv --avatar builtin:mannequin").exits(1);
    assert_eq!(check(&file.sandbox, "follows_pose")["status"], "fail");
}

#[test]
fn rounding_is_allowed_for_and_hides_no_larger_stretch() {
    let file = Recording::new();
    type Spelling = fn(f64) -> String;
    let spellings: [(Spelling, f64); 4] = [
        (|number| format!("{number:.3}"), 0.02),
        (|number| format!("{number:.4}"), 0.002),
        (|number| format!("{number:.4e}"), 0.002),
        (|number| format!("{number:.7}"), 0.0002),
    ];
    let tip = file.rows.iter().rposition(|(cells, _)| cells[2] == "hair3_4").unwrap();
    for (spell, stretch) in spellings {
        file.write(|_, _| (), spell);
        lab(&file.sandbox, "check new.csv").exits(0);
        let stretched = |index, points: &mut Points| {
            let link = glam::DVec3::from_slice(points) - glam::DVec3::from_slice(&points[3..]);
            (0..3).for_each(|axis| points[axis] += link.normalize_or_zero()[axis] * stretch * f64::from(index == tip));
        };
        file.write(stretched, spell);
        lab(&file.sandbox, "check new.csv").exits(1).says("link length error of hair3_4");
    }
}

#[test]
fn rounded_times_are_the_same_times_and_another_rate_is_not() {
    let mut file = Recording::new();
    for (fps, code) in [(60.0, 0), (59.0, 1)] {
        for (cells, _) in &mut file.rows {
            cells[1] = format!("{:.3}", cells[0].parse::<f64>().unwrap() / fps);
        }
        file.write(|_, _| (), |number| number.to_string());
        lab(&file.sandbox, "diff new.csv ok.csv").exits(code);
    }
}

#[test]
#[ignore = "needs corpus"]
fn sound_oracle_files_pass_although_their_chains_fold_or_skip_nodes() {
    let folder = shared("oracle/expected");
    let sandbox = Sandbox::new();
    for name in ["ext_plane.rest", "derived_skip_defaults.sway", "derived_v1_scaled.sway", "derived_v0_branching.jump"]
    {
        sandbox.run(["check".as_ref(), folder.join(format!("{name}.true.csv.gz")).as_os_str()]).exits(0);
    }
}

#[test]
fn text_that_is_not_utf_8_is_refused_at_its_line() {
    let sandbox = Sandbox::new();
    for (command, name, start) in
        [("inspect", "a.bvh", "HIERARCHY"), ("inspect", "a.gltf", "{"), ("run", "a.lua", "--")]
    {
        sandbox.write(name, [start.as_bytes(), b"\n\n\x8d\xb6\x90\x65\n"].concat());
        sandbox.run([command, name]).exits(2).says(&format!("{name}: line 3: ")).says("save the file as UTF-8");
    }
}

#[test]
fn a_csv_files_columns_are_found_in_any_case_and_an_odd_cell_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("lags.csv", "Bone;LAG;Note\na;2;n/a\na;1;3\n");
    let script = r#"local lab = require("springlab")
        lab.scenario("cases", function()
          local data = lab.dataframe("lags.csv")
          lab.check.that("sorted", data:sort("lag"):select({ "lag" }):column("lag"):first() == 1)
          lab.check.that("grouped", data:group("bone", { most = { "max", "lag" } }):column("most"):first() == 2)
        end)
        lab.scenario("odd", function() lab.dataframe("lags.csv"):column("note"):max() end)"#;
    sandbox.write("cases.lua", script);
    lab(&sandbox, "run cases.lua").exits(2).says("does not hold numbers: row 1 is `n/a`");
    assert_eq!(report(&sandbox)["scenarios"][0]["status"], "pass");
}

#[test]
fn time_that_falls_and_limits_for_another_kind_of_file_are_refused() {
    let sandbox = Sandbox::new();
    let row = |(frame, time): (u32, f64)| format!("{frame},{time},tip,0,0,0,0,1,0,0,0,0\n");
    let rows = (0..).zip([0.0, 0.1, 0.0, 0.1]).map(row).collect::<String>();
    sandbox.write("dump.csv", format!("frame,time_s,bone,wx,wy,wz,px,py,pz,rx,ry,rz\n{rows}"));
    lab(&sandbox, "check dump.csv").exits(2).says("line 4: the time falls from 0.1 s to 0 s");
    lab(&sandbox, "check dump.csv --max-tears 0").exits(2).says("a trajectory has no face");
    lab(&sandbox, "check builtin:mannequin --max-depth 0.0001").exits(2).says("this is an avatar");
}
