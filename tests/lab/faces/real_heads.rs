//! The ICT-FaceKit heads. Expected figures were measured on these files by an independent program.

use super::heads::{awkward, decimated, face, glb, scaled, subdivided, transfer, verdict};
use crate::support::{Sandbox, shared};
use glam::{DAffine3, DVec3};
use springlab::fault::Faults;
use springlab::internals::{Face, Measures, Mesh, Morph, Rule, ShapeMeter, TEAR_M, correspond};
use std::path::{Path, PathBuf};

const MOUTH: [&str; 2] = ["--shapes", "jawOpen|mouthClose|mouthRollLower"];

fn head(name: &str) -> PathBuf {
    shared(&format!("faces/ict_{name}.glb"))
}

fn measure(face: &Face, shape: &str) -> Measures {
    ShapeMeter::new(&face.mesh, face.likely_unit()).measure(face.morph(shape).unwrap())
}

/// Transfers onto a head whose vertices stand for the template's `origins`, and holds it to the template's figures.
fn is_as_good_as_the_template(target: &Path, origins: &[usize], tears: std::ops::RangeInclusive<usize>) {
    let (path, sandbox) = (head("template"), Sandbox::new());
    transfer(&sandbox, &path, target, &MOUTH).exits(0).says("fitting the skin");
    let (template, made) = (face(path), face(sandbox.path("out.glb")));
    let jaw = measure(&made, "jawOpen");
    assert!(tears.contains(&jaw.tears) && jaw.worst <= 0.021 && jaw.frozen == 0 && jaw.cracks == 0, "{jaw:?}");
    assert_eq!(["mouthClose", "mouthRollLower"].map(|shape| measure(&made, shape).tears), [0, 0]);

    let islands = template.mesh.islands();
    let [wanted, got] = [&template, &made].map(|face| face.morph("jawOpen").unwrap().deltas(face.mesh.positions.len()));
    let mut means = vec![DVec3::ZERO; islands.areas.len()];
    for (delta, &origin) in got.iter().zip(origins) {
        means[islands.of[origin]] += DVec3::new(wanted[origin].length(), delta.length() * made.likely_unit(), 1.0);
    }
    for (island, mean) in means.iter().map(|sum| sum / sum.z).enumerate() {
        // Islands that all but stand still are held to a twentieth of a millimetre.
        assert!((mean.y - mean.x).abs() <= (0.1 * mean.x).max(5e-5), "island {island}: {mean}");
    }
}

#[test]
#[ignore = "needs corpus"]
fn the_template_measures_as_published() {
    let template = face(head("template"));
    assert_eq!((template.mesh.edges().len(), template.mesh.islands().areas.len()), (78_850, 56));
    // Six rows of lashes continue the two tear films. No shell is fused to the skin.
    assert_eq!(ShapeMeter::new(&template.mesh, 1.0).joined.mesh.islands().areas.len(), 50);
    for (shape, tears, worst_cm) in [("jawOpen", 60, 2.054), ("mouthClose", 0, 0.507), ("eyeBlinkLeft", 0, 0.403)] {
        let found = measure(&template, shape);
        assert!(
            found.tears == tears && found.frozen == 0 && (found.worst * 100.0 - worst_cm).abs() < 5e-4,
            "{found:?}"
        );
    }
}

#[test]
#[ignore = "needs corpus"]
fn the_three_rules_tear_a_displaced_template_as_published() {
    let template = face(head("template"));
    let (mesh, gauge) = (scaled(&template.mesh, 100.0), ShapeMeter::new(&template.mesh, 1.0));
    let deltas = template.morph("jawOpen").unwrap().deltas(mesh.positions.len());
    let rows = [
        (0.02, [(112, 2.881, 2), (60, 1.967, 0), (60, 1.967, 0)]),
        (0.05, [(360, 4.059, 24), (110, 4.059, 6), (56, 1.837, 0)]),
    ];
    for (offset, cells) in rows {
        let displaced = mesh.transformed(&DAffine3::from_translation(DVec3::Z * offset));
        for (rule, (tears, worst_cm, frozen)) in [Rule::Nearest, Rule::Oriented, Rule::Weighted].into_iter().zip(cells)
        {
            let hits = correspond(&displaced, &mesh, rule, &Faults::default());
            let found = gauge.measure(&Morph::new("", hits.iter().map(|hit| hit.blend(&deltas))));
            assert_eq!((found.tears, found.frozen), (tears, frozen), "{rule:?} at {offset}");
            assert!((found.worst * 100.0 - worst_cm).abs() < 5e-4, "{rule:?} at {offset}: {found:?}");
        }
    }
}

#[test]
#[ignore = "needs corpus"]
fn the_template_against_itself_keeps_its_own_tears_and_gains_none() {
    let target = head("template");
    is_as_good_as_the_template(&target, &Vec::from_iter(0..26_719), 60..=60);
}

#[test]
#[ignore = "needs corpus"]
fn other_heads_are_as_good() {
    for target in ["identity000", "identity001"].map(head) {
        is_as_good_as_the_template(&target, &Vec::from_iter(0..26_719), 54..=66);
    }
}

#[test]
#[ignore = "needs corpus"]
fn a_reversed_shuffled_and_split_head_in_millimetres_is_as_good() {
    let (target, sandbox) = (head("identity001"), Sandbox::new());
    let (parts, origins) = awkward(&face(target).mesh);
    let parts: Vec<_> = parts.iter().map(|part| scaled(part, 1000.0)).collect();
    is_as_good_as_the_template(&sandbox.write("head.glb", glb(&parts)), &origins, 54..=66);
}

fn keeps_its_skin_whole(remesh: impl Fn(&Mesh) -> Mesh) {
    let (template, target, sandbox) = (head("template"), head("identity000"), Sandbox::new());
    let head = sandbox.write("head.glb", glb(&[remesh(&face(target).mesh)]));
    transfer(&sandbox, template, head, &[]).exits(0);
    let made = face(sandbox.path("out.glb"));
    let gauge = ShapeMeter::new(&made.mesh, 1.0);
    let islands = gauge.joined.mesh.islands();
    let skin = islands.by_area()[0];
    assert_eq!(made.morphs.len(), 7);
    for morph in &made.morphs {
        let on_skin = gauge.jumps(morph).into_iter().filter(|site| islands.of[site.corners[0]] == skin);
        assert_eq!(on_skin.filter(|site| site.value > TEAR_M).count(), 0, "{}", morph.name);
        assert_eq!(gauge.measure(morph).frozen, 0, "{}", morph.name);
    }
    assert!((measure(&made, "jawOpen").largest / 0.04199 - 1.0).abs() < 0.1);
}

#[test]
#[ignore = "needs corpus"]
fn a_subdivided_head_keeps_its_skin_whole() {
    keeps_its_skin_whole(subdivided);
}

#[test]
#[ignore = "needs corpus"]
fn a_decimated_head_keeps_its_skin_whole() {
    keeps_its_skin_whole(|mesh| decimated(mesh, Mesh::length));
}

#[test]
#[ignore = "needs corpus"]
fn a_head_that_careless_decimation_has_folded_keeps_its_skin_whole() {
    keeps_its_skin_whole(|mesh| {
        decimated(mesh, |_, [a, b]| f64::from(((a ^ b << 15) as u32).wrapping_mul(0x9E37_79B9)))
    });
}

#[test]
#[ignore = "needs corpus"]
fn a_tilted_mask_with_no_neck_mouth_or_teeth_keeps_its_skin_whole() {
    keeps_its_skin_whole(|mesh| mesh.part(|vertex| vertex < 9409).0.transformed(&DAffine3::from_rotation_x(0.2)));
}

#[test]
#[ignore = "needs corpus"]
fn the_nearest_vertex_seed_tears_a_real_head_through_the_whole_pipeline() {
    let (template, target, sandbox) = (head("template"), head("identity001"), Sandbox::new());
    transfer(&sandbox, template, target, &["--shapes", "jawOpen", "--fault", "nearest-vertex-seed"]).exits(1);
    let tears = verdict(&sandbox, "tears");
    assert!(tears["status"] == "fail" && tears["measured"].as_f64() > Some(66.0), "{tears}");
    // The template's 60 are in the gums, and excuse none in the cheeks beside them.
    assert!((54.0..=66.0).contains(&tears["limit"].as_f64().unwrap()), "{tears}");
}
