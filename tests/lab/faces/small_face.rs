//! The built-in faces, through the command and through Lua.

use super::heads::{document, face, glb, transfer, vectors, verdict};
use crate::support::{Sandbox, repo};
use glam::{DAffine3, DVec3};
use serde_json::json;

#[test]
fn each_fault_fails_the_check_that_is_meant_for_it() {
    let (sandbox, script) = (Sandbox::new(), repo("scenarios/audit/faces.lua"));
    let run = |more: &[&str]| sandbox.run([&["run", script.to_str().unwrap(), "--backend", "scalar"], more].concat());
    run(&[]).exits(0);
    for (fault, check) in [
        ("nearest-vertex-seed", "frozen"),
        ("winding-ignored", "tears"),
        ("search-gives-up", "flipped"),
        ("seam-copies-left-behind", "cracks"),
        ("deltas-in-template-units", "amplitude"),
        ("contacts-ignored", "closes"),
    ] {
        run(&["--fault", fault]).exits(1);
        assert_eq!(verdict(&sandbox, check)["status"], "fail", "{fault}");
    }
}

#[test]
fn the_file_is_the_same_on_any_number_of_threads() {
    let written = ["1", "3"].map(|threads| {
        let sandbox = Sandbox::new();
        transfer(&sandbox, "builtin:face", "builtin:head", &["--threads", threads]).exits(0);
        std::fs::read(sandbox.path("out.glb")).unwrap()
    });
    assert!(written[0] == written[1]);
}

#[test]
fn landmarks_fit_a_face_that_is_refused_without_them() {
    let (sandbox, template) = (Sandbox::new(), face("builtin:face"));
    let flat = template.mesh.transformed(&DAffine3::from_scale(DVec3::new(1.2, 1.0, 0.35)));
    sandbox.write("flat.glb", glb(&[flat]));
    transfer(&sandbox, "builtin:face", "flat.glb", &[]).exits(2).says("give landmarks");
    let lips = [231, 234, 237, 240, 243, 259, 262, 265];
    let rows: String = (0..800).step_by(53).chain(lips).map(|vertex| format!("{vertex};{vertex}\r\n")).collect();
    sandbox.write("marks.csv", format!("\u{feff}Template;Target\r\n{rows}"));
    transfer(&sandbox, "builtin:face", "flat.glb", &["--landmarks", "marks.csv"]).exits(0);
}

/// The template with one shape, `jawOpen`, of these deltas.
fn with_jaw(change: impl Fn(usize, DVec3) -> DVec3) -> Vec<u8> {
    let template = face("builtin:face");
    let deltas = template.morphs[0].deltas(template.mesh.positions.len());
    let deltas: Vec<_> = deltas.into_iter().enumerate().map(|(vertex, delta)| change(vertex, delta)).collect();
    let mut gltf = document(&[template.mesh]);
    gltf.json["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": vectors(&mut gltf, &deltas) }]);
    gltf.json["meshes"][0]["extras"] = json!({ "targetNames": ["jawOpen"] });
    gltf.to_glb().unwrap()
}

/// The vertex just under the middle of the lower lip is left behind.
fn spiked() -> Vec<u8> {
    with_jaw(|vertex, delta| if vertex == 8 * 25 + 12 { DVec3::ZERO } else { delta })
}

#[test]
fn another_tools_spike_is_a_finding_alone_and_a_failure_against_a_template_or_limit() {
    let sandbox = Sandbox::new();
    sandbox.write("spiked.glb", spiked());
    sandbox.run(["check", "spiked.glb"]).exits(0).says("6 torn edges");
    assert_eq!(verdict(&sandbox, "tears")["status"], "not_run");
    sandbox.run(["check", "spiked.glb", "--max-tears", "6"]).exits(0);
    sandbox.run(["check", "spiked.glb", "--max-tears", "5"]).exits(1);
    sandbox.run(["check", "spiked.glb", "--template", "builtin:face"]).exits(1).says("1 frozen");
    let drawing = sandbox.read(&format!("reports/latest/{}", verdict(&sandbox, "tears")["plot"].as_str().unwrap()));
    assert!(drawing.contains("6 torn edges") && drawing.matches("<polygon").count() > 100);
}

#[test]
fn a_shape_of_zeros_has_no_tears_and_still_fails() {
    let sandbox = Sandbox::new();
    sandbox.write("still.glb", with_jaw(|_, _| DVec3::ZERO));
    sandbox.run(["check", "still.glb", "--template", "builtin:face"]).exits(1);
    assert_eq!(["tears", "amplitude"].map(|name| verdict(&sandbox, name)["status"].clone()), ["not_exercised", "fail"]);
}

#[test]
fn points_have_no_edges_to_tear() {
    let sandbox = Sandbox::new();
    let mut gltf = springlab::vrm::Gltf::from_bytes(spiked(), "points.glb").unwrap();
    gltf.json["meshes"][0]["primitives"][0]["mode"] = 0.into();
    sandbox.write("points.glb", gltf.to_glb().unwrap());
    assert_ne!(sandbox.run(["check", "points.glb", "--max-tears", "0"]).code, 0);
}

#[test]
fn a_script_is_told_of_the_shapes_that_a_template_leaves_unjudged() {
    let sandbox = Sandbox::new();
    sandbox.write("jaw.glb", with_jaw(|_, delta| delta));
    let script = r#"local lab = require("springlab")
        lab.scenario("jaw", function() lab.check.tears(lab.load_face("jaw.glb", { template = "builtin:face" })) end)"#;
    sandbox.write("jaw.lua", script);
    sandbox.run(["run", "jaw.lua", "--backend", "scalar"]).exits(0).says("not judged, as only it has them");
}

#[test]
fn a_script_measures_judges_and_saves_a_face() {
    let sandbox = Sandbox::new();
    sandbox.write("spiked.glb", spiked());
    let script = r#"
        local lab = require("springlab")
        lab.scenario("spike", function()
          local face = lab.load_face("spiked.glb")
          lab.check.that("tears", face:measure(face.shapes[1]).tears, { min = 6, max = 6 })
          lab.check.tears(face, { max = 6, max_worst = 0.03 })
          lab.check.tears(face, { max = 6, max_worst = 0.02, known_failure = "the spike is 24 mm" })
          lab.check.frozen(face, { known_failure = "the spike" })
          lab.check.amplitude(face, { min = 0.02 })
          face:save("copy.glb")
        end)"#;
    sandbox.write("spike.lua", script);
    sandbox.run(["run", "spike.lua", "--backend", "scalar"]).exits(0);
    let saved = sandbox.json("reports/latest/report.json")["scenarios"][0]["files"][0].clone();
    let copy = face(sandbox.path("reports/latest").join(saved.as_str().unwrap()));
    assert_eq!(copy.morphs, face(sandbox.path("spiked.glb")).morphs);
}
