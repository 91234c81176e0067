//! Meshes as files hold them.

use glam::Vec3;
use serde_json::json;
use springlab::internals::mesh::{CENTROID, MeshSource, SkinnedMesh};
use springlab::internals::rig::Rig;
use springlab::internals::vrm::{self, Gltf, LoadOptions};
use std::sync::Arc;

/// A square of four vertices on one node, with a texture whose left texel is clear and whose right one is red.
fn square() -> Gltf {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, 2, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&[0, 0, 0, 0, 255, 0, 0, 255]).unwrap();
    let uri = format!("data:image/png;base64,{}", base64::Engine::encode(&base64::prelude::BASE64_STANDARD, png));
    let mut gltf = Gltf::empty();
    let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
    let attributes = json!({ "POSITION": gltf.add_floats(&corners.map(|[x, y]| [x, y, 0.0])), "TEXCOORD_0": gltf.add_floats(&corners) });
    let halves = [[0, 1, 2], [1, 3, 2]]
        .map(|it| json!({ "attributes": attributes, "indices": gltf.add_indices(&it), "material": 0 }));
    gltf.add("meshes", json!({ "primitives": halves }));
    gltf.add("nodes", json!({ "mesh": 0 }));
    gltf.add("images", json!({ "uri": uri }));
    gltf.add("textures", json!({ "source": 0 }));
    gltf.add(
        "materials",
        json!({ "alphaMode": "MASK", "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }),
    );
    gltf
}

fn read(change: impl FnOnce(&mut serde_json::Value)) -> Result<Arc<SkinnedMesh>, String> {
    let mut gltf = square();
    change(&mut gltf.json);
    let rig = vrm::from_gltf(&gltf, &LoadOptions::default()).unwrap();
    SkinnedMesh::of(&Rig { mesh: MeshSource::of(gltf.into()), ..rig }).map(Option::unwrap).map_err(|it| it.to_string())
}

fn drawn(mesh: &SkinnedMesh) -> [bool; 2] {
    [0, 1].map(|triangle| mesh.is_drawn(triangle, CENTROID))
}

#[test]
fn primitives_share_their_vertices_and_alpha_is_shape() {
    let mesh = read(|_| {}).unwrap();
    assert_eq!((mesh.positions.len(), drawn(&mesh), mesh.colour(1, CENTROID)), (4, [false, true], [255, 0, 0]));
    assert_eq!(drawn(&read(|json| json["materials"][0]["alphaMode"] = json!("OPAQUE")).unwrap()), [true; 2]);
    let colourless = read(|json| {
        (json["materials"][0]["alphaMode"], json["images"][0]["uri"]) = (json!("OPAQUE"), json!("absent.png"));
    });
    assert_eq!(drawn(&colourless.unwrap()), [true; 2]);
    let shifted = read(|json| {
        let texture = &mut json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"];
        texture["extensions"]["KHR_texture_transform"]["offset"] = json!([0.5, 0]);
    });
    assert_eq!(drawn(&shifted.unwrap()), [true, false]);
}

#[test]
fn both_triangles_of_a_strip_face_the_same_way() {
    let mesh = read(|json| {
        let attributes = json["meshes"][0]["primitives"][0]["attributes"].take();
        json["meshes"][0]["primitives"] = json!([{ "attributes": attributes, "mode": 5 }]);
    });
    let mesh = mesh.unwrap();
    let normals = mesh.triangles.iter().map(|triangle| {
        let [a, b, c] = triangle.corners.map(|corner| mesh.positions[corner as usize]);
        (b - a).cross(c - a)
    });
    assert_eq!(Vec::from_iter(normals), [Vec3::Z; 2]);
}

#[test]
fn lines_are_not_read() {
    let lines = json!({ "attributes": { "POSITION": 99 }, "mode": 1 });
    assert_eq!(read(|json| json["meshes"][0]["primitives"][1] = lines).unwrap().triangles.len(), 1);
}

#[test]
fn a_broken_mesh_is_refused_with_its_place_and_does_not_stop_the_springs_loading() {
    for (pointer, value, words) in [
        ("/accessors/0/count", json!(3), "meshes[0].primitives[1].indices: the index 3 is out of range: there are 3"),
        ("/accessors/1/count", json!(3), "TEXCOORD_0: it has 3 of 4 vertices"),
        ("/meshes/0/primitives/0/material", json!(1), "material: expected a material's index"),
        ("/images/0/uri", json!("data:image/png;base64,iVBORw0KGgo="), "images[0]: "),
        ("/textures/0", json!({ "extensions": { "EXT_texture_webp": { "source": 0 } } }), "its alpha is not read"),
        ("/nodes/0/mesh", json!(7), "meshes[7] does not exist"),
    ] {
        let error = read(|json| *json.pointer_mut(pointer).unwrap() = value).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}
