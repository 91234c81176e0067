//! Real avatars, whose faces are nothing like the template's.

use super::heads::{face, transfer, verdict};
use crate::support::{Sandbox, shared, validate};
use glam::{DAffine3, DVec2, DVec3};
use serde_json::{Value, json};
use springlab::internals::{Exam, Face, FaceFile, Mesh, Morph, ShapeMeter};
use springlab::vrm::Gltf;
use std::path::PathBuf;

fn template_and(avatar: &str) -> (PathBuf, PathBuf) {
    (shared("faces/ict_template.glb"), shared(&format!("corpus/{avatar}.vrm")))
}

/// The tallest run, in metres, of rays from the front that first hit the `wanted` vertices' triangles under `shape`.
fn tallest_view(face: &Face, shape: Option<&Morph>, wanted: &[usize]) -> f64 {
    const STEP: f64 = 0.0004;
    let mesh = face.mesh.displaced(&shape.unwrap_or(&Morph::default()).deltas(face.head.len()));
    let flat = |vertex: usize| mesh.positions[vertex].truncate();
    let corner = |pick: fn(DVec2, DVec2) -> DVec2| wanted.iter().map(|&vertex| flat(vertex)).reduce(pick).unwrap();
    let (low, high) = (corner(DVec2::min), corner(DVec2::max));
    let column = |x: f64| {
        let crosses = |it: &&[usize; 3]| it.iter().any(|&at| flat(at).x < x) && it.iter().any(|&at| flat(at).x >= x);
        let near: Vec<[usize; 3]> = mesh.triangles.iter().filter(crosses).copied().collect();
        let is_seen = |row: usize| {
            let depth = |&triangle: &[usize; 3]| {
                let [a, b, c] = triangle.map(|vertex| flat(vertex) - DVec2::new(x, low.y + STEP * row as f64));
                let areas = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
                let (weights, depths) = (areas / areas.element_sum(), mesh.corners(triangle).map(|point| point.z));
                weights.cmpge(DVec3::ZERO).all().then(|| (weights.dot(depths.into()), triangle[0]))
            };
            near.iter().filter_map(depth).max_by(|a, b| a.0.total_cmp(&b.0)).is_some_and(|it| wanted.contains(&it.1))
        };
        let seen: Vec<bool> = (0..((high.y - low.y) / STEP) as usize).map(is_seen).collect();
        seen.split(|seen| !seen).map(<[bool]>::len).max().unwrap_or(0) as f64 * STEP
    };
    (1..20).map(|step| column(low.x + (high.x - low.x) * f64::from(step) / 20.0)).fold(0.0, f64::max)
}

/// Holds a transfer to every check, and looks for itself at the `irises`, which the blink must hide on one side.
fn opens_its_jaw_and_blinks(avatar: &str, irises: impl Fn(&Face) -> Vec<usize>) -> Sandbox {
    let ((template, target), sandbox) = (template_and(avatar), Sandbox::new());
    transfer(&sandbox, template, target, &[]).exits(0);
    assert_eq!(verdict(&sandbox, "closes")["status"], "pass");
    let made = face(sandbox.path("out.glb"));
    let jaw = ShapeMeter::new(&made.mesh, 1.0).measure(made.morph("jawOpen").unwrap());
    assert!(jaw.tears == 0 && jaw.cracks == 0 && (0.02..0.04).contains(&jaw.largest), "{jaw:?}");

    let (left, right): (Vec<_>, Vec<_>) = irises(&made).into_iter().partition(|&at| made.mesh.positions[at].x > 0.0);
    let blink = made.morph("eyeBlinkLeft");
    let views = [(None, &left), (blink, &left), (blink, &right)].map(|(shape, iris)| tallest_view(&made, shape, iris));
    assert!(views[0] > 0.015 && views[1] <= 0.001 && views[2] > 0.015, "{views:?}");
    sandbox
}

fn extensions(sandbox: &Sandbox) -> (Gltf, Value) {
    let gltf = Gltf::read(&sandbox.path("out.glb")).unwrap();
    let extensions = gltf.json["extensions"].clone();
    (gltf, extensions)
}

#[test]
#[ignore = "needs corpus, validator"]
fn a_vroid_face_with_no_shapes_opens_its_jaw_and_blinks_through_vrm_1_expressions() {
    let irises = |face: &Face| face.clues.on_eye_bones.clone();
    let sandbox = opens_its_jaw_and_blinks("dressed/derived_v1_dress", irises);
    let (gltf, extensions) = extensions(&sandbox);
    let binds = extensions["VRMC_vrm"]["expressions"]["custom"]["jawOpen"]["morphTargetBinds"].as_array().unwrap();
    let at = |value: &Value| value.as_u64().unwrap() as usize;
    let meshes =
        binds.iter().map(|bind| (&gltf.json["meshes"][at(&gltf.json["nodes"][at(&bind["node"])]["mesh"])], bind));
    let driven = meshes.map(|(mesh, bind)| json!([mesh["name"], mesh["extras"]["targetNames"][at(&bind["index"])]]));
    assert_eq!(Value::from_iter(driven), json!([["Body", "jawOpen"], ["Face", "jawOpen"]]));
    validate(&sandbox.path("out.glb"), "0 errors, ");
}

#[test]
#[ignore = "needs corpus"]
fn an_avatar_with_shapes_of_its_own_opens_its_jaw_and_blinks_through_vrm_0_expressions() {
    let irises = |face: &Face| {
        let moves = face.morph("lookUp").unwrap().moves.iter();
        moves.filter(|(_, delta)| delta.length() > 0.005).map(|(vertex, _)| *vertex as usize).collect()
    };
    let sandbox = opens_its_jaw_and_blinks("avatars/vipe_hero_307", irises);
    let groups = extensions(&sandbox).1["VRM"]["blendShapeMaster"]["blendShapeGroups"].clone();
    let jaw = groups.as_array().unwrap().iter().find(|group| group["name"] == "jawOpen").unwrap();
    assert!(jaw["presetName"] == "unknown" && groups.as_array().unwrap().len() == 16 + 7, "{groups}");
    assert_eq!(jaw["binds"], json!([{ "mesh": 0, "index": 16, "weight": 100 }]));
}

#[test]
#[ignore = "needs corpus"]
fn a_lash_follows_its_lid_on_a_reshaped_face_that_has_no_bones() {
    let (template, target) = template_and("dressed/derived_v0_skirt");
    let (template, avatar) = (face(template), face(target));
    let corners = [(0.03, 1.4215, 0.089), (0.045, 1.4215, 0.086), (0.038, 1.425, 0.09)];
    let lash = Mesh { positions: corners.map(DVec3::from).to_vec(), triangles: vec![[0, 1, 2]] };
    let (mut head, _) = avatar.mesh.part(|vertex| avatar.head[vertex]);
    head.extend([lash]);
    let mesh = head.transformed(&(DAffine3::from_rotation_x(0.1) * DAffine3::from_scale(DVec3::new(1.1, 0.9, 1.0))));
    let target = Face { head: vec![true; mesh.positions.len()], mesh, ..Face::default() };
    let made = springlab::internals::transfer(&template, &target, &Default::default(), &|_| ()).unwrap();
    let exam = Exam::new(Face { morphs: made.morphs, ..target }, None).against(&template, &made.overlay, 1.0).unwrap();
    let closes = exam.closes(None, 0.001).unwrap();
    assert!(closes.measured.is_some_and(|gap| gap <= 0.001), "{}", closes.detail);
    let blink = exam.face.morph("eyeBlinkLeft").unwrap().deltas(exam.face.head.len());
    // The middle of the lid travels furthest. It travels less toward the eye's corner and above the rim, and so does the lash.
    let [near_corner, middle, above] = blink.last_chunk().unwrap().map(|delta| -delta.y);
    assert!(
        middle > 0.008 && [near_corner, above].iter().all(|it| (middle / 2.0..middle).contains(it)),
        "{:?}",
        blink.last()
    );
}

#[test]
#[ignore = "needs corpus"]
fn a_face_with_no_lids_or_lips_gets_shapes_and_is_told_why_it_cannot_close() {
    for (avatar, why) in
        [("churro", "is painted on"), ("farmgurl", "is painted on"), ("godette", "lies on unbroken skin")]
    {
        let ((template, target), sandbox) = (template_and(&format!("avatars/{avatar}")), Sandbox::new());
        transfer(&sandbox, template, target, &["--shapes", "jawOpen|Blink"]).exits(1).says("lips");
        let closes = verdict(&sandbox, "closes");
        assert!(closes["status"] == "fail" && closes["detail"].as_str().unwrap().contains(why), "{closes}");
        assert!(!face(sandbox.path("out.glb")).morph("jawOpen").unwrap().moves.is_empty());
    }
}

#[test]
#[ignore = "needs corpus"]
fn an_avatar_whose_face_is_missing_is_refused_with_a_picker() {
    let ((template, target), sandbox) = (template_and("dressed/ulipsync"), Sandbox::new());
    transfer(&sandbox, template, target, &[]).exits(2).says("the face's mesh is missing").says("pick-landmarks");
    assert!(!sandbox.path("out.glb").exists());
}

#[test]
#[ignore = "needs corpus"]
fn a_shape_with_a_number_for_a_name_is_shown_as_its_expression() {
    let path = shared("corpus/avatars/vipe_hero_307.vrm");
    let exam = Exam::new(FaceFile::open(&path, None).unwrap().face, None);
    for name in ["^6$", "blinkRight"] {
        let shapes = regex::Regex::new(name).unwrap();
        let tears = exam.defect(springlab::internals::Defect::Tears, Some(&shapes), Default::default()).unwrap();
        assert!(tears.detail.starts_with("blinkRight has 39 torn edges"), "{}", tears.detail);
    }
}
