//! Input that cannot be transferred.

use super::heads::{document, egg, face, glb, transfer};
use crate::support::{Sandbox, shared};
use glam::DVec3;
use proptest::prelude::*;
use serde_json::{Value, json};
use springlab::internals::{Allowance, Defect, Exam, FaceFile, Mesh, TransferOptions};
use springlab::vrm::Gltf;

fn refuses(template: impl AsRef<std::path::Path>, target: Vec<u8>, cause: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("head.glb", target);
    transfer(&sandbox, template, "head.glb", &[]).exits(2).says("head.glb").says(cause);
    assert!(!sandbox.path("out.glb").exists());
}

fn triangle() -> Mesh {
    Mesh { positions: vec![DVec3::ZERO, DVec3::X, DVec3::Y], triangles: vec![[0, 1, 2]] }
}

#[test]
#[ignore = "needs corpus"]
fn what_is_not_a_face_is_refused() {
    let backward = face("builtin:head").mesh.transformed(&glam::DAffine3::from_rotation_y(std::f64::consts::PI));
    let point = Mesh { positions: vec![DVec3::ONE; 3], ..triangle() };
    for template in ["builtin:face".into(), shared("faces/ict_template.glb")] {
        for mesh in [&egg(DVec3::ONE), &egg(DVec3::new(0.08, 0.11, 0.1)), &triangle(), &point, &backward] {
            refuses(&template, glb(std::slice::from_ref(mesh)), "not a face");
        }
    }
    refuses("builtin:face", Gltf::empty().to_glb().unwrap(), "no triangles");
}

#[test]
fn a_template_needs_targets() {
    transfer(&Sandbox::new(), "builtin:head", "builtin:face", &[])
        .exits(2)
        .says("builtin:head: the template has no morph targets");
}

#[test]
fn bad_indices_and_positions_are_named() {
    let stray = Mesh { triangles: vec![[0, 1, 3]], ..triangle() };
    refuses("builtin:face", glb(&[stray]), "meshes[0].primitives[0].indices: the index 3 is out of range");
    let lost = Mesh { positions: vec![DVec3::ZERO, DVec3::NAN, DVec3::Y], ..triangle() };
    refuses("builtin:face", glb(&[lost]), "element 1 is not finite");
}

#[test]
fn mistyped_options_get_the_nearest_name() {
    let refused = |more: &[&str]| transfer(&Sandbox::new(), "builtin:face", "builtin:head", more).exits(2);
    refused(&["--shapes", "jawopen"]).says("the nearest is `jawOpen`");
    refused(&["--mesh", "haed"]).says("the nearest is `head`");
    refused(&["--amplitude", "9"]).says("0.1 to 5");
}

fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter().enumerate().for_each(|(key, it)| pointers(it, format!("{at}/{key}"), all)),
        Value::Object(items) => items.iter().for_each(|(key, it)| pointers(it, format!("{at}/{key}"), all)),
        _ => {}
    }
    all.push(at);
}

proptest! {
    #![proptest_config(crate::testing::seeded(300))]

    #[test]
    fn a_mutated_document_is_read_judged_and_written_or_refused(changes in prop::collection::vec((any::<prop::sample::Index>(), 0..9_usize), 1..4)) {
        let mut gltf = super::files::dressed(&triangle());
        for (place, kind) in changes {
            let mut all = Vec::new();
            pointers(&gltf.json, String::new(), &mut all);
            let values = [json!(null), json!(-1), json!(0), json!(1), json!(5), json!(1e30), json!("x"), json!([]), json!({})];
            *gltf.json.pointer_mut(place.get::<String>(&all[..all.len() - 1])).unwrap() = values[kind].clone();
        }
        if let Ok(file) = FaceFile::new(gltf, None) {
            let exam = Exam::new(file.face.clone(), None);
            prop_assert!(Defect::ALL.iter().all(|&defect| exam.defect(defect, None, Allowance::default()).is_ok()));
            let shape = springlab::internals::Morph::new("new", vec![DVec3::X; file.face.mesh.positions.len()]);
            prop_assert!(file.to_glb(&[shape]).map_or(true, |bytes| Gltf::from_bytes(bytes, "again").is_ok()));
        }
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(40))]

    #[test]
    fn any_heap_of_triangles_gets_finite_shapes_from_itself_or_is_refused(
        points in prop::collection::vec([-2..3_i8, -2..3_i8, -2..3_i8], 8),
        triangles in prop::collection::vec([0..8_usize, 0..8_usize, 0..8_usize], 1..10),
    ) {
        let mesh = Mesh { positions: points.iter().map(|point| DVec3::from(point.map(f64::from))).collect(), triangles };
        let mut heap = FaceFile::new(document(&[mesh]), None).unwrap().face;
        heap.morphs.push(springlab::internals::Morph::new("shape", heap.mesh.positions.iter().map(|point| point * 0.1)));
        if let Ok(made) = springlab::internals::transfer(&heap, &heap, &TransferOptions::default(), &|_| ()) {
            prop_assert!(made.morphs[0].moves.iter().all(|(_, delta)| delta.is_finite()));
            prop_assert!(Exam::new(heap.clone(), None).against(&heap, &made.overlay, 1.0).is_ok());
        }
    }
}
