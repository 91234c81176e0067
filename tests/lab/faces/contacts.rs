//! Lids and lips that meet in the template, and landmarks that miss them.

use super::heads::{face, glb, transfer, verdict};
use crate::support::{Sandbox, shared};
use glam::DVec3;
use proptest::prelude::*;
use springlab::internals::{Exam, Face, Mesh, Morph};

/// Two vertices on the upper left lid of an ICT head, and the two below them.
const LIDS: [[usize; 2]; 2] = [[3751, 3732], [3756, 3725]];

/// `mesh` with the eyes about `centre` and its mirror image `factor` times as tall.
fn with_taller_eyes(mesh: &Mesh, centre: DVec3, factor: f64) -> Mesh {
    let stretch = |point: DVec3, side: f64| {
        let off = point - centre.with_x(side * centre.x);
        point + DVec3::Y * (factor - 1.0) * off.y * (-(off / DVec3::new(0.025, 0.015, 0.03)).length_squared()).exp()
    };
    mesh.with_positions(mesh.positions.iter().map(|&point| stretch(stretch(point, 1.0), -1.0)))
}

#[test]
#[ignore = "needs corpus"]
fn a_taller_eye_on_a_real_head_closes_and_one_that_does_not_fails() {
    let (template, head) = (shared("faces/ict_template.glb"), shared("faces/ict_identity001.glb"));
    let (sandbox, head) = (Sandbox::new(), face(head).mesh);
    let centre = LIDS.as_flattened().iter().map(|&vertex| head.positions[vertex]).sum::<DVec3>() / 4.0;
    sandbox.write("wide.glb", glb(&[with_taller_eyes(&head, centre, 1.5)]));
    let gap = |more: &[&str], code| {
        transfer(&sandbox, &template, "wide.glb", &[&["--shapes", "eyeBlinkLeft"], more].concat()).exits(code);
        let made = face(sandbox.path("out.glb"));
        let shut = made.mesh.displaced(&made.morphs[0].deltas(made.head.len())).positions;
        LIDS.iter().map(|&[upper, lower]| shut[upper].y - shut[lower].y).sum::<f64>() / 2.0
    };
    let closed = gap(&[], 0);
    assert!(closed.abs() < 0.001, "{closed}");
    let open = gap(&["--fault", "contacts-ignored"], 1);
    assert!((open - 0.0047).abs() < 0.0003 && verdict(&sandbox, "closes")["status"] == "fail", "{open}");
    sandbox
        .run(["check", "out.glb", "--template", template.to_str().unwrap()])
        .exits(1)
        .says("leaves the left eye open");
}

#[test]
fn lips_that_part_where_the_templates_stay_shut_fail() {
    let (template, head) = (face("builtin:face"), face("builtin:head"));
    let made = springlab::internals::transfer(&template, &head, &Default::default(), &|_| ()).unwrap();
    let [jaw, smile] = [0, 1].map(|shape| made.morphs[shape].deltas(head.head.len()));
    let gap = |ajar: f64| {
        let morphs = vec![Morph::new("mouthSmileLeft", smile.iter().zip(&jaw).map(|(smile, jaw)| smile + jaw * ajar))];
        let exam = Exam::new(Face { morphs, ..head.clone() }, None).against(&template, &made.overlay, 1.0).unwrap();
        exam.closes(None, 0.001).unwrap().measured.unwrap()
    };
    assert!(gap(0.0) < 0.0005 && (gap(0.1) - 0.0024).abs() < 0.0005, "{} {}", gap(0.0), gap(0.1));
}

#[test]
fn with_nothing_to_close_the_check_is_no_pass() {
    let sandbox = Sandbox::new();
    transfer(&sandbox, "builtin:blinking", "builtin:wide_eyed", &["--shapes", "jawOpen"]).exits(0);
    assert_eq!(verdict(&sandbox, "closes")["status"], "not_run");
    let alone = Exam::new(face("builtin:blinking"), None).closes(None, 0.001).unwrap();
    assert!(alone.status.fails(), "{}", alone.detail);
}

#[test]
fn a_landmark_inside_the_mouth_is_named_and_left_out() {
    let (sandbox, template) = (Sandbox::new(), face("builtin:face"));
    // The middle of the lower lip, and a tooth that is set well back behind it.
    let (lip, tooth) = (9 * 25 + 12, template.head.len() - 32);
    let mut head = template.mesh;
    head.positions[800..].iter_mut().for_each(|point| point.z -= 0.008);
    sandbox.write("head.glb", glb(&[head]));
    let run = |every: usize| {
        let rows: String = (0..800).step_by(every).map(|vertex| format!("{vertex},{vertex}\n")).collect();
        sandbox.write("marks.csv", format!("template,target\n{lip},{tooth}\n{rows}"));
        transfer(&sandbox, "builtin:face", "head.glb", &["--landmarks", "marks.csv"])
    };
    run(53).exits(0).says("landmark 1: the target's vertex is inside the mouth");
    run(310).exits(2).says("fewer than 4 remain");
}

#[test]
fn a_script_reads_where_a_vertex_is_under_any_mix_of_shapes() {
    let sandbox = Sandbox::new();
    let script = r#"
        local lab = require("springlab")
        lab.scenario("chin", function()
          local face = lab.load_face("builtin:face")
          assert(face.vertices == 1031 and not pcall(face.position, face, 1031))
          local rest = face:position(12)
          lab.check.that("at rest", rest.y, { min = -0.100001, max = -0.099999 })
          lab.check.that("open", rest.y - face:position(12, "jawOpen").y, { min = 0.023999, max = 0.024001 })
          lab.check.that("ajar", rest.y - face:position(12, { jawOpen = 0.25 }).y, { min = 0.005999, max = 0.006001 })
        end)"#;
    sandbox.write("chin.lua", script);
    sandbox.run(["run", "chin.lua", "--backend", "scalar"]).exits(0);
}

proptest! {
    #![proptest_config(crate::testing::seeded(6))]

    #[test]
    fn an_eye_of_any_height_closes(factor in 0.5..1.4_f64) {
        let (template, head) = (face("builtin:blinking"), face("builtin:wide_eyed"));
        let head = Face { mesh: with_taller_eyes(&head.mesh, DVec3::new(0.0375, 0.04, 0.055), factor), ..head };
        let made = springlab::internals::transfer(&template, &head, &Default::default(), &|_| ()).unwrap();
        let shut = head.mesh.displaced(&made.morphs[1].deltas(head.head.len())).positions;
        // The middle of the left eye, in the last row below it and the first row above.
        let lower = (13 + 16) * 49 + 34;
        prop_assert!(head.mesh.positions[lower + 49].y - head.mesh.positions[lower].y > 0.008);
        prop_assert!((shut[lower + 49].y - shut[lower].y).abs() < 0.001);
    }
}
